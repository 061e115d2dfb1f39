// The class library's spans, lists and numbers in a body. Each case runs on the device and as plain C#.
using System;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.InteropServices;
using static Check;

static class Library
{
    static float Real(int i) => (i * 7919 % 2003 - 1000) / 37F;

    static float Sum(ReadOnlySpan<float> values)
    {
        float sum = 0;

        foreach (float value in values) {
            sum += value;
        }
        return sum;
    }

    public static void Spans() => Agrees("spans", run => {
        float[] image = Filled(40 * 12, Real), r = new float[40 * 12], sums = new float[40];
        float[][] rows = Filled(40, i => Filled(3 + i % 5, Real));

        run(0, 40, y => {
            ReadOnlySpan<float> row = image.AsSpan(12 * y, 12);
            var to = new Span<float>(r, 12 * y, 12);

            row[2..^3].CopyTo(to);
            to[..4].CopyTo(to[1..]);
            to[1..6].CopyTo(to);
            to[^2..].Fill(y);
            foreach (ref float value in to.Slice(7, 3)) {
                value++;
            }
            sums[y] = Sum(row) + Sum(rows[y]) + row[^1] + (row[12..].IsEmpty ? 1 : 0) + Sum(image.AsSpan(y..(y + 2)));
        });
        return new object[] { r, sums };
    });

    public static void Memories() => Agrees("Memory<T>", run => {
        float[] all = Filled(300, Real);
        ReadOnlyMemory<float> from = all.AsMemory(7, 100);
        Memory<float> to = all.AsMemory(150);
        var part = new ArraySegment<float>(Filled(200, Real), 50, 120);

        run(0, 100, i => to.Span[i] = from.Span[i] * from.Length + Sum(from.Slice(i / 2, 3).Span) + part[i]);
        return all;
    });

    public static void Lists() => Agrees("lists", run => {
        var from = new List<int>(Filled(90, i => i * i));
        var points = new List<Vector2>(Filled(90, i => new Vector2(i, -i)));
        List<int> to = new(new int[90]), alias = to;

        run(0, from.Count, i => {
            foreach (int value in from) {
                to[i] += value % (i + 1);
            }
            alias[i] += CollectionsMarshal.AsSpan(from)[i] + from[^1];
            points[i] *= 2;
        });
        return new object[] { to.ToArray(), points.ToArray() };
    });

    public static void StackMemory() => Agrees("stackalloc and constants", run => {
        var r = new int[70];

        run(0, 70, i => {
            Span<int> counts = stackalloc int[8];
            Span<(int A, short B)> pairs = stackalloc (int, short)[2];
            ReadOnlySpan<int> weights = [3, 1, 4, 1, 5, 9, 2, 6];

            for (int k = 0; k < i; k++) {
                counts[k * k % 8] += weights[k % weights.Length];
            }
            pairs[i % 2] = (i, 3);
            r[i] = counts[i % 8] + 7 * counts[1] + pairs[0].A + pairs[1].B;
        });
        return r;
    });

    static T Horner<T>(T[] terms, T x) where T : INumber<T>
    {
        T sum = T.Zero;

        for (int k = 0; k < terms.Length; k++) {
            sum = T.Clamp(sum * x + terms[k] / T.CreateChecked(k + 1), -T.CreateSaturating(1e4), T.CreateTruncating(10000L));
        }
        return sum > T.One ? T.Abs(sum - T.One) : -sum;
    }

    public static void GenericMath() => Agrees("generic math", run => {
        float[] singles = Filled(5, Real);
        long[] longs = Filled(5, i => 9L * i - 7);
        var r = new double[60, 2];

        run(0, 60, i => (r[i, 0], r[i, 1]) = (Horner(singles, i / 20F), Horner(longs, i - 30)));
        return r;
    });

    public static void Bits() => Agrees("bits", run => {
        ulong[] words = Filled(130, i => i == 0 ? 0 : 0x9e3779b97f4a7c15 * (ulong)i >> i % 64 << i / 2 % 64);
        var r = new long[130, 8];

        run(0, 130, i => {
            (r[i, 0], r[i, 1]) = (BitOperations.LeadingZeroCount(words[i]), BitOperations.LeadingZeroCount((uint)words[i]));
            (r[i, 2], r[i, 3]) = (BitOperations.TrailingZeroCount(words[i]), BitOperations.TrailingZeroCount((int)words[i]));
            (r[i, 4], r[i, 5]) = (BitOperations.Log2(words[i]), BitOperations.RoundUpToPowerOf2((uint)i));
            r[i, 6] = BitConverter.SingleToUInt32Bits(Real(i)) + (BitOperations.IsPow2(i) ? 1 : 0) + int.Log2(i);
            r[i, 7] = Math.DivRem(i - 60, 7).Remainder + Real(i).CompareTo(3F) + (long)double.Lerp(1, 1e9, i / 130.0);
        });
        return r;
    });

    public static void Searches() => Agrees("sorting and searching", run => {
        float[] data = Filled(100, Real), table = Filled(20, i => i / 2 * 5F - 25), r = new float[90];

        run(0, 90, i => {
            Span<float> window = stackalloc float[9];

            data.AsSpan(i, 9).CopyTo(window);
            window.Sort();
            r[i] = window[4] + window[0] / 8 + 100 * Array.BinarySearch(table, MathF.Round(data[i]));
        });
        return r;
    });

    public static void Rotations() => Agrees("rotations", run => {
        Quaternion[] turns = Filled(40, i => Quaternion.CreateFromYawPitchRoll(i / 2 * 0.9F, 1, 2));
        var r = new float[39];

        run(0, 39, i => {
            Quaternion between = Quaternion.Slerp(turns[i], turns[i + 1], 0.3F);
            var (sine, cosine) = MathF.SinCos(i);

            r[i] = 20 + between.X + 2 * between.W + sine - 3 * cosine + Vector3.Transform(Vector3.One, Matrix4x4.CreateRotationY(i)).X;
        });
        return r;
    }, 1e-6);

    public static void Halves() => Agrees("Half", run => {
        Half[] from = Filled(300, i => BitConverter.UInt16BitsToHalf((ushort)(i * 219))), r = new Half[300];
        var wide = new float[300];

        run(0, 300, i => {
            r[i] = Half.IsNaN(from[i]) ? Half.One : from[i] * (Half)Real(i) + (Half)(i * 1e-6);
            wide[i] = (float)from[i];
        });
        return new object[] { Array.ConvertAll(r, BitConverter.HalfToUInt16Bits), wide };
    });

    public static void Complexes() => Agrees("Complex", run => {
        Complex[] z = Filled(80, i => new Complex(Real(i), Real(i + 9))), r = new Complex[80];
        Complex shift = new(0.25, -3);

        run(0, 80, i => r[i] = Complex.Conjugate(z[i] * z[i] + shift) / z[i] - 2 * Complex.ImaginaryOne * z[i].Magnitude);
        return r;
    });

    public static void ShortVectors() => Agrees("short vectors", run => {
        Vector3[] a = Filled(50, i => new Vector3(Real(i), Real(i + 1), Real(3 * i)));
        Vector3[,] r = new Vector3[50, 9];
        var flat = new Vector2[50];
        var wide = new Vector4[50];
        Matrix4x4 turn = Matrix4x4.CreateFromYawPitchRoll(1, 2, 3) * Matrix4x4.CreateTranslation(4, 5, 6);
        Vector3 light = Vector3.Normalize(new Vector3(1, 2, 3));

        run(0, 50, i => {
            r[i, 0] = Vector3.Normalize(a[i]) * Vector3.Dot(a[i], light) - a[49 - i] / 3;
            r[i, 1] = Vector3.Cross(a[i], light);
            r[i, 2] = Vector3.Reflect(a[i], light);
            r[i, 3] = Vector3.Transform(a[i], turn);
            r[i, 4] = Vector3.Lerp(a[i], light, i / 50F);
            r[i, 5] = Vector3.Clamp(-a[i], -Vector3.One, 5 * Vector3.UnitY);
            r[i, 6] = Vector3.SquareRoot(Vector3.Abs(a[i])) * Vector3.Distance(a[i], light);
            r[i, 8] = new Vector3(a[i][i % 3], a[i] == a[3] ? 1 : 0, a[i].LengthSquared());
            flat[i] = Vector2.Transform(new Vector2(a[i].X, i), new Matrix3x2(1, 2, 3, 4, 5, i)) / new Vector2(a[i].Y, 2).Length();
            wide[i] = Vector4.Transform(new Vector4(a[i], 2), turn) + Vector4.Transform(a[i], turn);
        });
        run(0, 50, i => r[i, 7] = Vector3.TransformNormal(a[i], Matrix4x4.Transpose(turn * Matrix4x4.CreateScale(a[i]) + turn)));
        return new object[] { r, flat, wide };
    });

    public static void WideVectors() => Agrees("Vector<T>", run => {
        int width = Vector<float>.Count;
        float[] a = Filled(20 * width, Real), r = new float[20 * width], sums = new float[20];
        int[] counts = Filled(20 * width, i => i == 5 ? int.MinValue : 77 - i);
        var gain = new Vector<float>(a, 3);

        run(0, 20, i => {
            var x = new Vector<float>(a, i * Vector<float>.Count);
            var n = new Vector<int>(counts.AsSpan(i * width));

            (Vector.Max(x * gain, -x) + Vector.SquareRoot(Vector.Abs(x)) * 2).CopyTo(r, i * width);
            Vector.ConditionalSelect(Vector.GreaterThan(n, Vector<int>.One), n * n, Vector.Abs(n)).CopyTo(counts, i * width);
            sums[i] = Vector.Dot(x, gain) + x[i % width] + Vector.Sum(n);
        });
        return new object[] { r, counts, sums };
    });

    static int Kind(int i) => (i % 3) switch { 0 => 5, 1 => 7, 2 => i, _ => throw new InvalidOperationException($"no {i}") };

    public static void Throws()
    {
        Agrees("a switch expression that does not throw", run => {
            var r = new int[40];

            run(0, 40, i => {
                ArgumentOutOfRangeException.ThrowIfNegative(i);
                r[i] = Kind(i);
            });
            return r;
        });
        float[] a = new float[10];
        var list = new List<int>(16) { 1, 2 };

        That(Thrown(() => Hybrid.Parallel.ForGpu(0, 9, i => a[i] = a.AsSpan(i, 3)[0]))?.InnerException is ArgumentOutOfRangeException, "a slice that is too long");
        That(Thrown(() => Hybrid.Parallel.ForGpu(0, 3, i => a[i] = a.AsSpan(0, 2)[i]))?.InnerException is IndexOutOfRangeException, "an index past a span");
        That(Thrown(() => Hybrid.Parallel.ForGpu(0, 3, i => a[i] = list[i]))?.InnerException is ArgumentOutOfRangeException, "an index past a list's count");
    }

    public static void WhatLiesOtherwiseInAnArray()
    {
        Memory<int>[] memories = Filled(9, i => new int[20].AsMemory(i));
        Tuple<int, int>[] tuples = Filled(9, i => Tuple.Create(i, 1));
        ReadOnlyMemory<char> text = "abcdefghi".AsMemory();
        var r = new int[9];

        That(!Hybrid.Parallel.CanRunOnGpu(i => r[i] = memories[i].Length, out _), "an array of Memory<T>");
        That(!Hybrid.Parallel.CanRunOnGpu(i => r[i] = tuples[i].Item1, out _), "an array of Tuple");
        That(Thrown(() => Hybrid.Parallel.ForGpu(0, 9, i => r[i] = text.Span[i]))?.Message.Contains("is no array") == true, "a string's memory");
    }
}
