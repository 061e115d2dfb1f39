// What only today's C# can say.
using System;
using System.Numerics;
using static Check;

readonly record struct Range2(int Low, int High)
{
    public int Length => High - Low;
}

static class Modern
{
    static (int Quotient, float Part) Split(int n) => (n / 7, n % 7 / 7F);

    static ref int Larger(ref int a, ref int b) => ref a > b ? ref a : ref a;

    static int Measure(in Range2 range) => range switch {
        { Low: < 0 } => -1,
        { Length: 0 or 1 } => 0,
        (var low, > 20 and < 40) when low % 2 == 0 => low,
        _ => range.Length,
    };

    // The first is just above a tie between two floats, and a double would round it to the tie.
    public static void UnsignedToSingle() => Agrees("ulong to float", run => {
        ulong[] wide = [(1UL << 63) + (1UL << 39) + 1, ulong.MaxValue, (1UL << 54) + (1UL << 30) + 1, 7];
        var narrow = new float[wide.Length];

        run(0, wide.Length, i => narrow[i] = wide[i]);
        return narrow;
    });

    // Its fields are shorter than it is.
    public static void Vectors()
    {
        Vector<int>[] from = Filled(100, i => new Vector<int>(i + 1)), to = new Vector<int>[100];
        Action<int> copy = i => to[i] = from[i];

        Hybrid.Parallel.ForGpu(0, 100, copy);
        That(to[99] == from[99], "all of a Vector<T> is copied");
    }

    public static void Syntax() => Agrees("syntax", run => {
        int[] data = Filled(200, i => i * 13 % 50 - 5), absent = null;
        var r = new double[100, 7];

        run(0, 100, i => {
            int calls = 0;
            int Next(int step) => data[2 * i] + (calls += step);
            var (quotient, part) = Split(i);
            ref int own = ref data[2 * i + 1];

            (data[2 * i], own) = (own, data[2 * i]);
            Larger(ref own, ref calls) += Next(1) * Next(2);
            r[i, 0] = quotient + part;
            r[i, 1] = Measure(new Range2(data[2 * i], i) with { High = i + 1 });
            r[i, 2] = (absent?.Length ?? 3) + (i is > 10 and < 20 or 99 ? 1 : 0) + (-i >>> 28);
            r[i, 3] = BitOperations.PopCount((uint)i * 77) + BitOperations.RotateLeft((uint)i, i);
            r[i, 4] = float.Sqrt(i) + int.Max(i, 50) + double.Abs(-i);
            r[i, 5] = Math.FusedMultiplyAdd(i, 0.1, -1) + Math.CopySign(2, -i);
            r[i, 6] = calls;
        });
        return new object[] { data, r };
    });
}
