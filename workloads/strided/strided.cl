__kernel void pick(int n, __global const float *restrict in, __global float *restrict out)
{
    FOR_SHARE(i, n) {
        out[i] = 2 * in[8L * i];
    }
}
