/*
 * A work-item takes one placement of the first three queens, which gives a GPU enough of them. It
 * keeps the current row in registers, and stacks a row only if it has squares left to try.
 */
__kernel void search(int n, __constant uint *open, __global int *counts)
{
    int task = get_global_id(0);
    uint4 stack[20];
    int rows[20];
    uint4 at = 0; /* the columns and both diagonals under attack, and the squares still to try */
    int count = 0;
    int row = 0;

    if (task >= n * n * n) {
        return;
    }
    for (int choices = n * n; row < min(3, n - 1); row++, choices /= n) {
        uint queen = open[row] & 1u << task / choices % n & ~(at.x | at.y | at.z);

        if (queen == 0) {
            return;
        }
        at.xyz = (uint3)(at.x | queen, (at.y | queen) << 1, (at.z | queen) >> 1);
    }
    at.w = n > 3 ? open[row] & ~(at.x | at.y | at.z) : 0; /* boards of 2 and 3 have no solution */
    for (int depth = 0; at.w != 0 || depth > 0;) {
        if (at.w == 0) {
            at = stack[--depth];
            row = rows[depth];
        }
        uint queen = at.w & -at.w;
        at.w -= queen;
        if (row == n - 1) {
            count++;
            continue;
        }
        stack[depth] = at;
        rows[depth] = row;
        depth += at.w != 0;
        at.xyz = (uint3)(at.x | queen, (at.y | queen) << 1, (at.z | queen) >> 1);
        at.w = open[++row] & ~(at.x | at.y | at.z);
    }
    atomic_add(counts + task / n, count);
}
