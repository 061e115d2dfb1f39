using System.Threading;
using Hybrid;

public static class Histogram
{
    // As in histogram.c, each thread counts for itself: Interlocked would be too easy to beat.
    public static void histogram(int n, byte[] data, int[] bins)
    {
        System.Array.Clear(bins, 0, 256);
        Parallel.For(0, n, () => new int[256], (i, state, own) => {
            own[data[i]]++;
            return own;
        }, own => {
            for (int value = 0; value < 256; value++) {
                Interlocked.Add(ref bins[value], own[value]);
            }
        });
    }
}
