// Sequential, and on jagged arrays, as in Lebedev's paper. The variant cil-poly finds the parallelism.
public static class LuKij
{
    public static void lu_kij(int n, double[][] a)
    {
        for (int k = 0; k < n; k++) {
            for (int j = k + 1; j < n; j++) {
                a[j][k] /= a[k][k];
            }
            for (int i = k + 1; i < n; i++) {
                for (int j = k + 1; j < n; j++) {
                    a[i][j] -= a[i][k] * a[k][j];
                }
            }
        }
    }
}
