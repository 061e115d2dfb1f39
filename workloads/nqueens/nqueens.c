/*
 * The ways to place n queens on a board with some squares blocked.
 * counts[a][b] is for those with the first row's queen in column a and the second's in column b,
 * and the result is their sum. A blocked square takes no queen, but does not stop an attack.
 */
// clang-format off
#pragma breakeven size mini n=7
#pragma breakeven size small n=10
#pragma breakeven size medium n=12
#pragma breakeven size large n=14
#pragma breakeven size xlarge n=16
#pragma breakeven require n >= 2 && n <= 20
// clang-format on

#define MAX_SIDE 20

/* Searches depth first from row 2, given the column and diagonals that rows 0 and 1 attack. */
static int complete(int n, const unsigned open[MAX_SIDE], unsigned column, unsigned left,
                    unsigned right)
{
    unsigned columns[MAX_SIDE] = { column };
    unsigned lefts[MAX_SIDE] = { left };
    unsigned rights[MAX_SIDE] = { right };
    unsigned untried[MAX_SIDE] = { n > 2 ? open[2] & ~(column | left | right) : 0 };
    int count = n == 2;

    for (int depth = 0; depth >= 0;) {
        unsigned queen = untried[depth] & -untried[depth];

        untried[depth] -= queen;
        if (queen == 0) {
            depth--;
        } else if (depth == n - 3) {
            count++;
        } else {
            depth++;
            columns[depth] = columns[depth - 1] | queen;
            lefts[depth] = (lefts[depth - 1] | queen) << 1;
            rights[depth] = (rights[depth - 1] | queen) >> 1;
            untried[depth] = open[depth + 2] & ~(columns[depth] | lefts[depth] | rights[depth]);
        }
    }
    return count;
}

long nqueens(int n, const unsigned char blocked[restrict n][n], int counts[restrict n][n])
{
    unsigned open[MAX_SIDE] = { 0 };
    long total = 0;

    for (int y = 0; y < n; y++) {
        for (int x = 0; x < n; x++) {
            open[y] |= blocked[y][x] ? 0 : 1U << x;
        }
    }
#pragma omp parallel for collapse(2) schedule(dynamic) reduction(+ : total)
    for (int a = 0; a < n; a++) {
        for (int b = 0; b < n; b++) {
            unsigned first = open[0] & 1U << a;
            unsigned second = open[1] & 1U << b & ~(first | first << 1 | first >> 1);

            counts[a][b] = first == 0 || second == 0
                               ? 0
                               : complete(n, open, first | second, first << 2 | second << 1,
                                          first >> 2 | second >> 1);
            total += counts[a][b];
        }
    }
    return total;
}

/* The random bytes block one square in each row, so both data sets take about as long. */
void nqueens_init(int n, unsigned char blocked[n][n], int counts[n][n])
{
    (void)counts;
    for (int y = 0; y < n; y++) {
        int chosen = blocked[y][0] % n;

        for (int x = 0; x < n; x++) {
            blocked[y][x] = x == chosen;
        }
    }
}
