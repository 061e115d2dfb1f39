using System.Threading;
using Hybrid;

public static class Sudoku
{
    static void Forget(int n, byte[,] seen, int unit)
    {
        for (int i = 0; i < n; i++) {
            seen[unit, i] = 0;
        }
    }

    // Notes `value`, and returns 1 if it was seen before.
    static int Repeats(int n, byte[,] seen, int unit, int value)
    {
        if (value < 1 || value > n) {
            return 0;
        }
        int before = seen[unit, value - 1];
        seen[unit, value - 1] = 1;
        return before;
    }

    public static int sudoku(int n, int k, int[,] grid, int[] rows, int[] columns, int[] boxes, byte[,] seen)
    {
        int total = 0;

        Parallel.For(0, n, y => {
            int count = 0;

            Forget(n, seen, y);
            for (int x = 0; x < n; x++) {
                count += Repeats(n, seen, y, grid[y, x]);
            }
            rows[y] = count;
        });
        Parallel.For(0, n, x => {
            int count = 0;

            Forget(n, seen, x);
            for (int y = 0; y < n; y++) {
                count += Repeats(n, seen, x, grid[y, x]);
            }
            columns[x] = count;
        });
        Parallel.For2D(0, k, 0, k, (band, stack) => {
            int box = band * k + stack;
            int count = 0;

            Forget(n, seen, box);
            for (int y = band * k; y < band * k + k; y++) {
                for (int x = stack * k; x < stack * k + k; x++) {
                    count += Repeats(n, seen, box, grid[y, x]);
                }
            }
            boxes[box] = count;
        });
        Parallel.For(0, n, y => {
            for (int x = 0; x < n; x++) {
                if (grid[y, x] < 0 || grid[y, x] > n) {
                    rows[y]++;
                    Interlocked.Increment(ref columns[x]);
                    Interlocked.Increment(ref boxes[y / k * k + x / k]);
                }
            }
        });
        Parallel.For(0, n, unit => Interlocked.Add(ref total, rows[unit] + columns[unit] + boxes[unit]));
        return total;
    }
}
