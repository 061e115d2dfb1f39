using Hybrid;

public static class Matmul
{
    public static void matmul(int rows, int columns, int depth, double[,] a, double[,] b, double[,] c)
    {
        Parallel.For(0, rows, i => {
            for (int j = 0; j < columns; j++) {
                c[i, j] = 0;
            }
            for (int k = 0; k < depth; k++) {
                for (int j = 0; j < columns; j++) {
                    c[i, j] += a[i, k] * b[k, j];
                }
            }
        });
    }
}
