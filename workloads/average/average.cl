/* The two ends are done apart, which leaves a loop without conditions. */
__kernel void average(int n, __global const float *restrict in, __global float *restrict out)
{
    FOR_SHARE(i, max(n - 2, 0)) {
        out[i + 1] = (in[i] + in[i + 1] + in[i + 2]) / 3;
    }
    if (get_global_id(0) == 0) {
        out[0] = (in[n - 1] + in[0] + in[1 % n]) / 3;
        out[n - 1] = (in[max(n - 2, 0)] + in[n - 1] + in[0]) / 3;
    }
}
