/* What the native hosts of our workloads share. */
#pragma once

#include <breakeven.h>

/* Each gives the device an array of `rows` elements or rows, sized by its declaration. */
#define IN(call, array, rows) be_in(call, array, (size_t)(rows) * sizeof(array)[0])
#define OUT(call, array, rows) be_out(call, array, (size_t)(rows) * sizeof(array)[0])
#define INOUT(call, array, rows) be_inout(call, array, (size_t)(rows) * sizeof(array)[0])
#define SCRATCH_LIKE(call, array, rows) be_scratch(call, (size_t)(rows) * sizeof(array)[0])

/* For kernels that loop with share.cl's FOR_SHARE. */
static inline BeRange share_range(const BeCall *call, int count)
{
    return be_spread(call, (size_t)count, 0);
}

/* For kernels that loop with its FOR_ROWS and FOR_COLUMNS. */
static inline BeRange grid_range(const BeCall *call, int height, int width)
{
    return be_cpu_shape(call) ? share_range(call, height)
                              : be_range2((size_t)width, (size_t)height, 32, 4);
}

/* For kernels that call product.cl's product() on a result of this shape. */
static inline BeRange product_range(const BeCall *call, int rows, int columns)
{
    return be_cpu_shape(call)
               ? be_range(((size_t)columns + 15) / 16, 1)
               : be_range2(((size_t)columns + 3) / 4, ((size_t)rows + 3) / 4, 16, 16);
}

/* Launches the kernels of both-ways.cl, which describes the arguments. */
static inline void both_ways(BeCall *call, int height, int width, BeArg a, BeArg x, BeArg given,
                             BeArg by_row, BeArg by_column)
{
    BeRange range =
        be_cpu_shape(call) ? share_range(call, height) : be_range(64 * (size_t)height, 64);
    int n_parts = (int)(range.global[0] / range.local[0]);
    BeArg parts = be_scratch(call, (size_t)n_parts * (be_cpu_shape(call) ? (size_t)width : 1) *
                                       sizeof(double));

    BE_LAUNCH(call, "rows", range, BE_VALUE(height), BE_VALUE(width), a, x, given, by_row, parts);
    BE_LAUNCH(call, "columns", share_range(call, width), BE_VALUE(height), BE_VALUE(width),
              BE_VALUE(n_parts), a, parts, by_column);
}
