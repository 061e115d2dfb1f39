using Hybrid;

public static class Average
{
    public static void average(int n, float[] input, float[] output)
    {
        Parallel.For(0, n, i => {
            float left = i > 0 ? input[i - 1] : input[n - 1];
            float right = i < n - 1 ? input[i + 1] : input[0];

            output[i] = (left + input[i] + right) / 3;
        });
    }
}
