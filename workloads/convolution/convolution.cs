using Hybrid;

public static class Convolution
{
    const float Outside = 5;

    public static void convolution(int height, int width, float[] weights, float[,] input, float[,] output)
    {
        Parallel.For2D(0, height, 0, width, (y, x) => {
            float above = y > 0 ? input[y - 1, x] : Outside;
            float left = x > 0 ? input[y, x - 1] : Outside;
            float right = x < width - 1 ? input[y, x + 1] : Outside;
            float below = y < height - 1 ? input[y + 1, x] : Outside;

            output[y, x] = weights[0] * above + weights[1] * left + weights[2] * input[y, x] +
                           weights[3] * right + weights[4] * below;
        });
    }
}
