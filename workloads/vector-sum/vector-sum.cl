__kernel void add(int n, __global const float *restrict a, __global const float *restrict b,
                  __global float *restrict sum)
{
    FOR_SHARE(i, n) {
        sum[i] = a[i] + b[i];
    }
}
