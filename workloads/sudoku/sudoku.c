/*
 * Counts the violations in each row, column and box of a Sudoku of side n = k * k.
 * A cell holds 1 to n, or 0 for a blank. It is a violation in a unit if it repeats the value of an
 * earlier cell there, and in all three of its units if it holds anything else. Boxes are numbered
 * row by row. The result is the sum of all counts, so 0 means that the grid is valid.
 */
// clang-format off
#pragma breakeven size mini n=9
#pragma breakeven size small n=100
#pragma breakeven size medium n=900
#pragma breakeven size large n=2500
#pragma breakeven size xlarge n=8100
#pragma breakeven let k = isqrt(n)
#pragma breakeven require k * k == n
#pragma breakeven scratch seen
// clang-format on

static void forget(int n, unsigned char seen[n])
{
    for (int i = 0; i < n; i++) {
        seen[i] = 0;
    }
}

/* Notes `value`, and returns 1 if it was seen before. */
static int repeats(int n, unsigned char seen[n], int value)
{
    if (value < 1 || value > n) {
        return 0;
    }
    int before = seen[value - 1];
    seen[value - 1] = 1;
    return before;
}

int sudoku(int n, int k, const int grid[restrict n][n], int rows[restrict n],
           int columns[restrict n], int boxes[restrict n], unsigned char seen[restrict n][n])
{
    int total = 0;

#pragma omp parallel for
    for (int y = 0; y < n; y++) {
        int count = 0;

        forget(n, seen[y]);
        for (int x = 0; x < n; x++) {
            count += repeats(n, seen[y], grid[y][x]);
        }
        rows[y] = count;
    }
#pragma omp parallel for
    for (int x = 0; x < n; x++) {
        int count = 0;

        forget(n, seen[x]);
        for (int y = 0; y < n; y++) {
            count += repeats(n, seen[x], grid[y][x]);
        }
        columns[x] = count;
    }
#pragma omp parallel for collapse(2)
    for (int band = 0; band < k; band++) {
        for (int stack = 0; stack < k; stack++) {
            int box = band * k + stack;
            int count = 0;

            forget(n, seen[box]);
            for (int y = band * k; y < band * k + k; y++) {
                for (int x = stack * k; x < stack * k + k; x++) {
                    count += repeats(n, seen[box], grid[y][x]);
                }
            }
            boxes[box] = count;
        }
    }
#pragma omp parallel for
    for (int y = 0; y < n; y++) {
        for (int x = 0; x < n; x++) {
            if (grid[y][x] < 0 || grid[y][x] > n) {
                rows[y]++;
#pragma omp atomic
                columns[x]++;
#pragma omp atomic
                boxes[y / k * k + x / k]++;
            }
        }
    }
#pragma omp parallel for reduction(+ : total)
    for (int unit = 0; unit < n; unit++) {
        total += rows[unit] + columns[unit] + boxes[unit];
    }
    return total;
}

/*
 * Makes a solved grid and spoils it here and there, as the random numbers (0 to 999) already in it
 * decide. The first row is spoilt in data set 1 alone, so the two answers always differ.
 */
void sudoku_init(int n, int k, int grid[n][n], int rows[n], int columns[n], int boxes[n],
                 unsigned char seen[n][n], unsigned data_set)
{
    (void)rows, (void)columns, (void)boxes, (void)seen;
    for (int y = 0; y < n; y++) {
        for (int x = 0; x < n; x++) {
            int luck = y > 0 ? grid[y][x] : 999;
            int solved = (y % k * k + y / k + x) % n + 1;

            grid[y][x] = luck < 1    ? n + 1
                         : luck < 2  ? -1
                         : luck < 30 ? (solved + luck * luck) % n + 1
                         : luck < 50 ? 0
                                     : solved;
        }
    }
    if (n > 0 && data_set == 1) {
        grid[0][0] = n + 1;
    }
}
