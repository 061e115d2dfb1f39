using Hybrid;

public static class Heat
{
    public static void heat(int n, int steps, float[,] grid, float[,] next, float[,] sources)
    {
        for (int step = 0; step < steps; step++) {
            Parallel.For2D(1, n - 1, 1, n - 1, (y, x) => {
                float around = grid[y - 1, x] + grid[y + 1, x] + grid[y, x - 1] + grid[y, x + 1];

                next[y, x] = grid[y, x] + 0.125F * (around - 4 * grid[y, x] + sources[y, x]);
            });
            Parallel.For2D(1, n - 1, 1, n - 1, (y, x) => grid[y, x] = next[y, x]);
        }
    }
}
