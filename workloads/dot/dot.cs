using Hybrid;

public static class Dot
{
    public static double dot(int n, double[] a, double[] b)
    {
        var gate = new object();
        double sum = 0;

        Parallel.For(0, n, () => 0.0, (i, state, part) => part + a[i] * b[i], part => {
            lock (gate) {
                sum += part;
            }
        });
        return sum;
    }
}
