// The counterparts of those methods of numbers that are a processor's instructions.
using System;
using System.Numerics;

namespace Hybrid.Counterparts
{
    internal static class Scalars
    {
        // From this version on, the class library's vectors fuse what the processor can, and keep NaN in Min and Max.
        [Constant] public static bool FollowsNine => Environment.Version.Major >= 9;
        [Constant] public static bool Fuses => FollowsNine && (System.Runtime.Intrinsics.X86.Fma.IsSupported || System.Runtime.Intrinsics.Arm.AdvSimd.IsSupported);

        public static float MultiplyAddEstimate(float a, float b, float c) => Fuses ? MathF.FusedMultiplyAdd(a, b, c) : a * b + c;
        public static double MultiplyAddEstimate(double a, double b, double c) => Fuses ? Math.FusedMultiplyAdd(a, b, c) : a * b + c;

        public static (double, double) SinCos(double angle) => (Math.Sin(angle), Math.Cos(angle));
        public static (float, float) SinCos(float angle) => (MathF.Sin(angle), MathF.Cos(angle));

        public static int TrailingZeroCount(uint value) => BitOperations.PopCount(~value & (value - 1));
        public static int TrailingZeroCount(ulong value) => BitOperations.PopCount(~value & (value - 1));
        public static int LeadingZeroCount(uint value) => BitOperations.PopCount(~Smeared(value));
        public static int LeadingZeroCount(ulong value) => BitOperations.PopCount(~Smeared(value));
        public static int Log2(uint value) => BitOperations.PopCount(Smeared(value | 1)) - 1;
        public static int Log2(ulong value) => BitOperations.PopCount(Smeared(value | 1)) - 1;
        public static int TrailingZeroCount(int value) => TrailingZeroCount((uint)value);
        public static int TrailingZeroCount(long value) => TrailingZeroCount((ulong)value);

        // Sets all bits below the highest.
        static uint Smeared(uint value)
        {
            value |= value >> 1;
            value |= value >> 2;
            value |= value >> 4;
            value |= value >> 8;
            return value | value >> 16;
        }

        static ulong Smeared(ulong value) => value >> 32 != 0 ? (ulong)Smeared((uint)(value >> 32)) << 32 | uint.MaxValue : Smeared((uint)value);
    }
}
