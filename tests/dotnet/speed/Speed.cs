// Times Hybrid.Parallel.For against the standard one, with default settings. The script beside it runs it.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Numerics;
using ParallelLoopResult = System.Threading.Tasks.ParallelLoopResult;

delegate ParallelLoopResult For(int from, int to, Action<int> body);

static class Speed
{
    const int Rounds = 9;

    static float[] Noise(int count)
    {
        var random = new Random(1);

        return Enumerable.Range(0, count).Select(unused => random.NextSingle()).ToArray();
    }

    // Each makes its data, and returns what runs the loop and gives a sample of the result.
    static Func<For, double> Options()
    {
        float[] spot = Noise(1 << 21), price = new float[spot.Length];

        return run => {
            run(0, spot.Length, i => {
                float s = 50 + 50 * spot[i], d = (MathF.Log(s / 75) + 0.07F) / 0.3F;

                price[i] = s / (1 + MathF.Exp(-1.702F * d)) - 73.5F / (1 + MathF.Exp(-1.702F * (d - 0.3F)));
            });
            return price[1234];
        };
    }

    static Func<For, double> Product()
    {
        const int n = 512;
        float[] a = Noise(n * n), b = Noise(n * n), c = new float[n * n];

        return run => {
            run(0, n, i => {
                for (int j = 0; j < n; j++) {
                    float sum = 0;

                    for (int k = 0; k < n; k++) {
                        sum += a[i * n + k] * b[k * n + j];
                    }
                    c[i * n + j] = sum;
                }
            });
            return c[1234];
        };
    }

    static Func<For, double> Bodies()
    {
        float[] noise = Noise(3 * 4096);
        Vector3[] at = Enumerable.Range(0, 4096).Select(i => new Vector3(noise.AsSpan(3 * i))).ToArray(), pull = new Vector3[4096];

        return run => {
            run(0, at.Length, i => {
                Vector3 sum = Vector3.Zero;

                foreach (Vector3 other in at) {
                    Vector3 gap = other - at[i];
                    float square = gap.LengthSquared() + 0.01F;

                    sum += gap / (square * MathF.Sqrt(square));
                }
                pull[i] = sum;
            });
            return pull[1234].X;
        };
    }

    static Func<For, double> Blur()
    {
        const int n = 1500;
        float[] from = Noise(n * n), to = new float[n * n];

        return run => {
            run(2, n - 2, y => {
                for (int x = 2; x < n - 2; x++) {
                    float sum = 0;

                    for (int j = -2; j <= 2; j++) {
                        for (int i = -2; i <= 2; i++) {
                            sum += from[(y + j) * n + x + i];
                        }
                    }
                    to[y * n + x] = sum / 25;
                }
            });
            return to[5 * n + 5];
        };
    }

    static Func<For, double> Filter()
    {
        float[] signal = Noise((1 << 20) + 64), taps = Noise(64), filtered = new float[1 << 20];

        return run => {
            run(0, filtered.Length, i => {
                float sum = 0;

                for (int k = 0; k < taps.Length; k++) {
                    sum += taps[k] * signal[i + k];
                }
                filtered[i] = sum;
            });
            return filtered[1234];
        };
    }

    static Func<For, double> Hashes()
    {
        var hashes = new uint[1 << 21];

        return run => {
            run(0, hashes.Length, i => {
                uint h = (uint)i;

                for (int round = 0; round < 16; round++) {
                    h = BitOperations.RotateLeft(h * 0xcc9e2d51, 15) ^ (h >> 7) + 0xe6546b64;
                }
                hashes[i] = h;
            });
            return hashes[1234];
        };
    }

    static Func<For, double> Clusters()
    {
        const int dims = 8, count = 32;
        float[] points = Noise(dims << 17), centres = Noise(dims * count);
        var nearest = new int[1 << 17];

        return run => {
            run(0, nearest.Length, i => {
                float least = float.MaxValue;

                for (int c = 0; c < count; c++) {
                    float distance = 0;

                    for (int d = 0; d < dims; d++) {
                        float gap = points[i * dims + d] - centres[c * dims + d];

                        distance += gap * gap;
                    }
                    if (distance < least) {
                        (least, nearest[i]) = (distance, c);
                    }
                }
            });
            return nearest[1234];
        };
    }

    static Func<For, double> Spectrum()
    {
        double[] signal = Array.ConvertAll(Noise(2048), value => (double)value), power = new double[2048];

        return run => {
            run(0, power.Length, k => {
                double re = 0, im = 0;

                for (int t = 0; t < signal.Length; t++) {
                    re += signal[t] * Math.Cos(2 * Math.PI * k * t / signal.Length);
                    im -= signal[t] * Math.Sin(2 * Math.PI * k * t / signal.Length);
                }
                power[k] = re * re + im * im;
            });
            return power[1234];
        };
    }

    static Func<For, double> Pendulums()
    {
        double[] angles = Array.ConvertAll(Noise(1 << 15), value => (double)value), ends = new double[1 << 15];

        return run => {
            run(0, angles.Length, i => {
                double angle = angles[i], speed = 0;

                for (int step = 0; step < 300; step++) {
                    speed -= 0.01 * (angle - angle * angle * angle / 6);
                    angle += 0.01 * speed;
                }
                ends[i] = angle;
            });
            return ends[1234];
        };
    }

    static Func<For, double> Mandelbrot()
    {
        const int n = 700;
        var counts = new int[n * n];

        return run => {
            run(0, n * n, i => {
                double re = i % n * 3.0 / n - 2, im = i / n * 3.0 / n - 1.5, x = 0, y = 0;
                int count = 0;

                for (; count < 200 && x * x + y * y <= 4; count++) {
                    (x, y) = (x * x - y * y + re, 2 * x * y + im);
                }
                counts[i] = count;
            });
            return counts[n * 200 + 300];
        };
    }

    static Func<For, double> ShortCalls()
    {
        float[] x = Noise(2000), y = new float[2000];

        return run => {
            for (int call = 0; call < 1000; call++) {
                run(0, x.Length, i => y[i] = 2 * x[i] + 1);
            }
            return y[1234];
        };
    }

    static double Seconds(Func<For, double> loop, For run, out double result)
    {
        long start = Stopwatch.GetTimestamp();

        result = loop(run);
        return Stopwatch.GetElapsedTime(start).TotalSeconds;
    }

    // Each takes a second to warm up, for the JIT and the scheduler. Then the two take turns.
    static double SpeedUp(Func<For, double> loop)
    {
        For[] both = { System.Threading.Tasks.Parallel.For, Hybrid.Parallel.For };
        var ratios = new List<double>();

        foreach (For run in both) {
            for (double spent = 0; spent < 1;) {
                spent += Math.Min(Seconds(loop, run, out _), 0.2);
            }
        }
        while (ratios.Count < Rounds) {
            ratios.Add(Seconds(loop, both[0], out double wanted) / Seconds(loop, both[1], out double got));
            if (!(Math.Abs(got - wanted) <= 1e-4 * Math.Abs(wanted))) {
                throw new InvalidOperationException($"a result is {got}, and not {wanted}");
            }
        }
        return ratios.Order().ElementAt(Rounds / 2);
    }

    static void Main()
    {
        Func<Func<For, double>>[] loops = { Options, Product, Bodies, Blur, Filter, Hashes, Clusters, Spectrum, Pendulums, Mandelbrot, ShortCalls };

        foreach (Func<Func<For, double>> make in loops) {
            Console.WriteLine(FormattableString.Invariant($"{make.Method.Name} {SpeedUp(make()):F2}"));
        }
    }
}
