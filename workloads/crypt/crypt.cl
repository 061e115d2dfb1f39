/* A CPU encrypts 16 blocks in the lanes of two vectors. */
#define ENCRYPT(x, y) \
    _Pragma("unroll") for (int r = 0; r < 27; r++) { \
        x = ((x >> 8 | x << 24) + y) ^ keys[r]; \
        y = (y << 3 | y >> 29) ^ x; \
    }

__kernel void encrypt(int n, __constant uint *keys, __global const uint16 *restrict plain,
                      __global uint16 *restrict cipher)
{
    int groups = BE_CPU_SHAPE ? n / 16 : 0;

    FOR_SHARE(i, groups) {
        uint16 x = (uint16)(plain[2 * i].even, plain[2 * i + 1].even);
        uint16 y = (uint16)(plain[2 * i].odd, plain[2 * i + 1].odd);
        uint16 low;
        uint16 high;

        ENCRYPT(x, y)
        low.even = x.lo;
        low.odd = y.lo;
        high.even = x.hi;
        high.odd = y.hi;
        cipher[2 * i] = low;
        cipher[2 * i + 1] = high;
    }
    FOR_SHARE(i, n - 16 * groups) {
        uint2 block = ((__global const uint2 *)plain)[16 * groups + i];

        ENCRYPT(block.x, block.y)
        ((__global uint2 *)cipher)[16 * groups + i] = block;
    }
}
