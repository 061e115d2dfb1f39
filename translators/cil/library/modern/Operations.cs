// What the class library's vectors do in each lane. Those of one operand ignore the second.
using System;
using System.Numerics;

namespace Hybrid.Counterparts
{
    internal interface IOperation<T>
    {
        static abstract T Apply(T a, T b);
    }

    internal struct Addition<T> : IOperation<T> where T : IBinaryNumber<T> { public static T Apply(T a, T b) => a + b; }
    internal struct Subtraction<T> : IOperation<T> where T : IBinaryNumber<T> { public static T Apply(T a, T b) => a - b; }
    internal struct Multiplication<T> : IOperation<T> where T : IBinaryNumber<T> { public static T Apply(T a, T b) => a * b; }
    internal struct Division<T> : IOperation<T> where T : IBinaryNumber<T> { public static T Apply(T a, T b) => a / b; }
    internal struct Conjunction<T> : IOperation<T> where T : IBinaryNumber<T> { public static T Apply(T a, T b) => a & b; }
    internal struct Disjunction<T> : IOperation<T> where T : IBinaryNumber<T> { public static T Apply(T a, T b) => a | b; }
    internal struct Difference<T> : IOperation<T> where T : IBinaryNumber<T> { public static T Apply(T a, T b) => a ^ b; }
    internal struct Complement<T> : IOperation<T> where T : IBinaryNumber<T> { public static T Apply(T a, T b) => ~a; }
    internal struct Equality<T> : IOperation<T> where T : IBinaryNumber<T> { public static T Apply(T a, T b) => a == b ? T.AllBitsSet : T.Zero; }
    internal struct Below<T> : IOperation<T> where T : IBinaryNumber<T> { public static T Apply(T a, T b) => a < b ? T.AllBitsSet : T.Zero; }
    internal struct NotAbove<T> : IOperation<T> where T : IBinaryNumber<T> { public static T Apply(T a, T b) => a <= b ? T.AllBitsSet : T.Zero; }

    internal struct Negation<T> : IOperation<T> where T : IBinaryNumber<T>
    {
        public static T Apply(T a, T b) => Scalars.FollowsNine ? -a : T.Zero - a;
    }

    // The least integer stays as it is, where Math.Abs would throw.
    internal struct Magnitude<T> : IOperation<T> where T : IBinaryNumber<T>
    {
        public static T Apply(T a, T b) => typeof(T) == typeof(float) || typeof(T) == typeof(double) ? T.Abs(a) : a < T.Zero ? T.Zero - a : a;
    }

    internal struct Root<T> : IOperation<T> where T : IBinaryNumber<T>
    {
        public static T Apply(T a, T b) =>
            typeof(T) == typeof(float) ? (T)(object)MathF.Sqrt((float)(object)a)
            : typeof(T) == typeof(double) ? (T)(object)Math.Sqrt((double)(object)a) : throw new NotSupportedException();
    }

    internal struct Least<T> : IOperation<T> where T : IBinaryNumber<T>
    {
        public static T Apply(T a, T b) => Scalars.FollowsNine ? T.Min(a, b) : a < b ? a : b;
    }

    internal struct Greatest<T> : IOperation<T> where T : IBinaryNumber<T>
    {
        public static T Apply(T a, T b) => Scalars.FollowsNine ? T.Max(a, b) : a > b ? a : b;
    }
}
