// For, left to itself in a new project, comes to use the device for a loop that gains from it.
using System;
using static Check;

static class Scheduled
{
    // An array in a scope comes back only when it is asked for, which shows where the loop has run.
    public static void ChoosesTheDevice()
    {
        float[] from = Filled(1 << 20, i => i % 100 / 100F);
        bool hasOffloaded = false;

        for (int call = 0; call < 400 && !hasOffloaded; call++) {
            var to = new float[from.Length];

            using (new Hybrid.DeviceScope(to)) {
                Hybrid.Parallel.For(0, from.Length, i => {
                    float x = from[i];

                    for (int k = 0; k < 8; k++) {
                        x = MathF.Sin(x) + 0.5F;
                    }
                    to[i] = x;
                });
                hasOffloaded = to[7] == 0;
            }
            That(to[7] > 0.5F, "the loop has run");
        }
        That(hasOffloaded, "the scheduler has chosen the device");
    }
}
