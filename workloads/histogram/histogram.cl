/* Counts are gathered near the processor, and added to `bins` once. */
#if BE_CPU_SHAPE

/* With four sets of counts, a run of equal bytes does not wait on one counter. */
__kernel void count(int n, __global const uchar *data, __global int *bins)
{
    int counts[4][256] = { { 0 } };
    int i = share_start(n);
    int end = share_end(n);

    for (; i <= end - 8; i += 8) {
#pragma unroll
        for (int k = 0; k < 8; k++) {
            counts[k % 4][data[i + k]]++;
        }
    }
    for (; i < end; i++) {
        counts[0][data[i]]++;
    }
    for (int value = 0; value < 256; value++) {
        atomic_add(bins + value,
                   counts[0][value] + counts[1][value] + counts[2][value] + counts[3][value]);
    }
}

#else

__kernel void count(int n, __global const uchar *data, __global int *bins)
{
    __local int counts[256];

    for (int value = get_local_id(0); value < 256; value += get_local_size(0)) {
        counts[value] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_SHARE(i, n) {
        atomic_inc(counts + data[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int value = get_local_id(0); value < 256; value += get_local_size(0)) {
        atomic_add(bins + value, counts[value]);
    }
}

#endif
