/* Each group leaves one partial sum, and the host adds them up. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#if BE_CPU_SHAPE

/* Four streams a vector keep more loads in flight than one, and break the chain of additions. */
__kernel void partial_sums(int n, __global const double *a, __global const double *b,
                           __global double *sums)
{
    int start = share_start(n);
    int end = share_end(n);
    int part = (end - start) / 32 * 8;
    double8 lanes[4] = { 0, 0, 0, 0 };

    for (int i = start; i < start + part; i += 8) {
#pragma unroll
        for (int s = 0; s < 4; s++) {
            lanes[s] += vload8(0, a + i + s * part) * vload8(0, b + i + s * part);
        }
    }
    double8 all = lanes[0] + lanes[1] + lanes[2] + lanes[3];
    double sum = dot(all.lo + all.hi, (double4)1);
    for (int i = start + 4 * part; i < end; i++) {
        sum += a[i] * b[i];
    }
    sums[get_group_id(0)] = sum;
}

#else

__kernel void partial_sums(int n, __global const double *a, __global const double *b,
                           __global double *sums)
{
    __local double lanes[256];
    int lane = get_local_id(0);
    double sum = 0;

    FOR_SHARE(i, n) {
        sum += a[i] * b[i];
    }
    lanes[lane] = sum;
    for (int width = get_local_size(0) / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < width) {
            lanes[lane] += lanes[lane + width];
        }
    }
    if (lane == 0) {
        sums[get_group_id(0)] = lanes[0];
    }
}

#endif
