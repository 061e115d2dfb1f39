/*
 * A matrix applied to one vector, and its transpose to another, for the host's both_ways():
 *
 *     by_row = A * x        by_column = A' * w,  where w[i] = WEIGHT(given[i], (A * x)[i])
 *
 * The workload's own file defines WEIGHT, and ADDS as 1 if both results are added to what is there.
 */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define STORE(place, value) ((place) = ADDS ? (place) + (value) : (value))

#if BE_CPU_SHAPE

/* Each row serves both products while it is in the cache. A work-item sums into its own `parts`. */
__kernel void rows(int height, int width, __global const double *restrict A,
                   __global const double *restrict x, __global const double *restrict given,
                   __global double *restrict by_row, __global double *restrict parts)
{
    __global double *own = parts + get_global_id(0) * width;

    for (int j = 0; j < width; j++) {
        own[j] = 0;
    }
    FOR_SHARE(i, height) {
        __global const double *row = A + (long)i * width;
        double product = 0;

#pragma clang loop vectorize_width(8) interleave_count(4)
        for (int j = 0; j < width; j++) {
            product += row[j] * x[j];
        }
        STORE(by_row[i], product);
        double weight = WEIGHT(given[i], product);
        for (int j = 0; j < width; j++) {
            own[j] += weight * row[j];
        }
    }
}

/* The first work-item's row of `parts` collects the others. */
__kernel void columns(int height, int width, int n_parts, __global const double *A,
                      __global double *parts, __global double *restrict by_column)
{
    for (long part = 1; part < n_parts; part++) {
        FOR_SHARE(j, width) {
            parts[j] += parts[part * width + j];
        }
    }
    FOR_SHARE(j, width) {
        STORE(by_column[j], n_parts > 0 ? parts[j] : 0);
    }
}

#else

/* A group of 64 takes a row, and leaves its weight in `parts`. */
__kernel void rows(int height, int width, __global const double *A, __global const double *x,
                   __global const double *given, __global double *by_row, __global double *parts)
{
    __local double lanes[64];
    int lane = get_local_id(0);
    long i = get_group_id(0);
    double sum = 0;

    for (int j = lane; j < width; j += 64) {
        sum += A[i * width + j] * x[j];
    }
    lanes[lane] = sum;
    for (int count = 32; count > 0; count /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < count) {
            lanes[lane] += lanes[lane + count];
        }
    }
    if (lane == 0) {
        STORE(by_row[i], lanes[0]);
        parts[i] = WEIGHT(given[i], lanes[0]);
    }
}

__kernel void columns(int height, int width, int n_parts, __global const double *A,
                      __global const double *parts, __global double *by_column)
{
    FOR_SHARE(j, width) {
        double sum = 0;

        for (long i = 0; i < height; i++) {
            sum += parts[i] * A[i * width + j];
        }
        STORE(by_column[j], sum);
    }
}

#endif
