/*
 * A unit's violations are its filled cells less its distinct valid values, so cells only set marks
 * and nothing waits to read one.
 */
#if BE_CPU_SHAPE

/* `marks` has a byte for each valid value, after one that takes all the others. */
int mark(__global uchar *marks, int n, int value)
{
    marks[(uint)value <= n ? value : 0] = 1;
    return value != 0;
}

int count_and_clear(__global uchar *marks, int n)
{
    int distinct = 0;

    for (int value = 1; value <= n; value++) {
        distinct += marks[value];
        marks[value] = 0;
    }
    return distinct;
}

/* Each work-item has 16 sets of marks, to walk down 16 columns at once and use whole cache lines. */
__kernel void count(int n, int k, __global const int *restrict grid, __global int *restrict rows,
                    __global int *restrict columns, __global int *restrict boxes,
                    __global uchar *restrict scratch)
{
    __global uchar *marks = scratch + get_global_id(0) * 16 * (n + 1);

    for (int i = 0; i < 16 * (n + 1); i++) {
        marks[i] = 0;
    }
    FOR_SHARE(unit, n) {
        __global const int *row = grid + (long)unit * n;
        __global const int *box = grid + (long)(unit / k * k) * n + unit % k * k;
        int filled = 0;

        for (int x = 0; x < n; x++) {
            filled += mark(marks, n, row[x]);
        }
        rows[unit] = filled - count_and_clear(marks, n);
        filled = 0;
        for (int y = 0; y < k; y++) {
            for (int x = 0; x < k; x++) {
                filled += mark(marks, n, box[(long)y * n + x]);
            }
        }
        boxes[unit] = filled - count_and_clear(marks, n);
    }
    FOR_SHARE(strip, (n + 15) / 16) {
        int width = min(16, n - 16 * strip);
        int filled[16] = { 0 };

        for (int y = 0; y < n; y++) {
            for (int x = 0; x < width; x++) {
                filled[x] += mark(marks + x * (n + 1), n, grid[(long)y * n + 16 * strip + x]);
            }
        }
        for (int x = 0; x < width; x++) {
            columns[16 * strip + x] = filled[x] - count_and_clear(marks + x * (n + 1), n);
        }
    }
}

#else

/* A group takes one unit, with a bit for each value in local memory. The host limits n to match. */
__kernel void count(int n, int k, __global const int *grid, __global int *rows,
                    __global int *columns, __global int *boxes, __global uchar *unused)
{
    __local uint marks[65536 / 32];
    __local int violations;
    int unit = get_group_id(0);
    int kind = get_group_id(1);
    int own = 0;

    for (int word = get_local_id(0); word <= (n - 1) / 32; word += get_local_size(0)) {
        marks[word] = 0;
    }
    if (get_local_id(0) == 0) {
        violations = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i < n; i += get_local_size(0)) {
        int y = kind == 0 ? unit : kind == 1 ? i : unit / k * k + i / k;
        int x = kind == 0 ? i : kind == 1 ? unit : unit % k * k + i % k;
        int value = grid[(long)y * n + x];

        if (value >= 1 && value <= n) {
            uint bit = 1u << (value - 1) % 32;

            own += (atomic_or(marks + (value - 1) / 32, bit) & bit) != 0;
        } else {
            own += value != 0;
        }
    }
    atomic_add(&violations, own);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        (kind == 0 ? rows : kind == 1 ? columns : boxes)[unit] = violations;
    }
}

#endif
