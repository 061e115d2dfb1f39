using Hybrid;

public static class Life
{
    static int CountThree(int width, byte[,] grid, int y, int x)
    {
        return (x > 0 ? grid[y, x - 1] : 0) + grid[y, x] + (x < width - 1 ? grid[y, x + 1] : 0);
    }

    public static void life(int height, int width, int steps, byte[,] grid, byte[,] next)
    {
        for (int step = 0; step < steps; step++) {
            Parallel.For2D(0, height, 0, width, (y, x) => {
                int block = (y > 0 ? CountThree(width, grid, y - 1, x) : 0) + CountThree(width, grid, y, x) +
                            (y < height - 1 ? CountThree(width, grid, y + 1, x) : 0);

                // `block` counts the cell itself too.
                next[y, x] = (byte)(block == 3 || (block == 4 && grid[y, x] != 0) ? 1 : 0);
            });
            Parallel.For2D(0, height, 0, width, (y, x) => grid[y, x] = next[y, x]);
        }
    }
}
