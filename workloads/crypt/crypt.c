/*
 * Encryption of 64-bit blocks, each on its own, with the cipher Speck64/128.
 * Words stand in the order in which its authors print them: Beaulieu and others, "The SIMON and
 * SPECK Families of Lightweight Block Ciphers", 2013. This is a benchmark, not a way to keep
 * secrets.
 */
#include "speck.h"

// clang-format off
#pragma breakeven size mini n=200
#pragma breakeven size small n=5000
#pragma breakeven size medium n=250000
#pragma breakeven size large n=4000000
#pragma breakeven size xlarge n=25000000
#pragma breakeven range key=0:0xffffffff plain=0:0xffffffff
// clang-format on

void crypt_blocks(int n, const uint32_t key[restrict 4], const uint32_t plain[restrict n][2],
                  uint32_t cipher[restrict n][2])
{
    uint32_t keys[ROUNDS];

    expand_key(key, keys);
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        uint32_t x = plain[i][0];
        uint32_t y = plain[i][1];

        for (int round = 0; round < ROUNDS; round++) {
            x = (rotate_left(x, 24) + y) ^ keys[round];
            y = rotate_left(y, 3) ^ x;
        }
        cipher[i][0] = x;
        cipher[i][1] = y;
    }
}
