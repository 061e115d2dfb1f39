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
