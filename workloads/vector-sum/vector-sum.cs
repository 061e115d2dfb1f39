using Hybrid;

public static class VectorSum
{
    public static void vector_sum(int n, float[] a, float[] b, float[] sum)
    {
        Parallel.For(0, n, i => sum[i] = a[i] + b[i]);
    }
}
