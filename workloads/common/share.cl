/* How a work-item finds its share of a loop that was launched with be_spread(). */

/* The bounds of its contiguous share of `count` iterations, as a CPU wants. */
int share_start(int count)
{
    return (long)count * get_global_id(0) / get_global_size(0);
}

int share_end(int count)
{
    return (long)count * (get_global_id(0) + 1) / get_global_size(0);
}

/* On a GPU, neighbouring work-items take neighbouring iterations instead. */
#if BE_CPU_SHAPE
#define FOR_SHARE(i, count) for (int i = share_start(count), end = share_end(count); i < end; i++)
#else
#define FOR_SHARE(i, count) for (long i = get_global_id(0); i < (count); i += get_global_size(0))
#endif

/*
 * The cells of a grid that was launched with grid_range(): bands of rows for a CPU, and a
 * work-item a cell for a GPU. FOR_COLUMNS runs inside FOR_ROWS, over [first, last).
 */
#if BE_CPU_SHAPE
#define FOR_ROWS(y, height) FOR_SHARE(y, height)
#define FOR_COLUMNS(x, first, last) for (int x = (first); x < (last); x++)
#else
#define FOR_ROWS(y, height) for (int y = get_global_id(1); y < (height); y = INT_MAX)
#define FOR_COLUMNS(x, first, last) \
    for (int x = get_global_id(0); x >= (first) && x < (last); x = INT_MAX)
#endif

/* Whether a row of FOR_ROWS is the first, or the last, that this work-item has. */
#define STARTS_BAND(y, height) (!BE_CPU_SHAPE || (y) == share_start(height))
#define ENDS_BAND(y, height) (!BE_CPU_SHAPE || (y) == share_end(height) - 1)
