using System;
using Hybrid;

public static class Ripple
{
    public static void ripple(int height, int width, float centreY, float centreX, float[,] output)
    {
        Parallel.For2D(0, height, 0, width, (y, x) => {
            float dy = y - centreY * height;
            float dx = x - centreX * width;
            float phase = MathF.Sqrt(dy * dy + dx * dx) / 10;

            output[y, x] = (1 + MathF.Cos(phase) / (1 + phase)) / 2;
        });
    }
}
