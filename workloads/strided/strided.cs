using Hybrid;

public static class Strided
{
    public static void strided(int n, float[] input, float[] output)
    {
        Parallel.For(0, n, i => output[i] = 2 * input[8 * i]);
    }
}
