// The counterparts of Vector<T>. Its stand-in is halves of halves, down to as many lanes as this
// process's vectors have.
using System.Numerics;
using System.Runtime.CompilerServices;

namespace Hybrid.Counterparts
{
    internal interface ILanes<T>
    {
        static abstract int Count { get; }

        T At(int index);
        T Sum();
        void Fill(T value);
        void Load(T[] array, int at);
        void Store(T[] array, int at);
    }

    internal interface ILanes<TSelf, T> : ILanes<T> where TSelf : ILanes<TSelf, T>
    {
        void Apply<TOperation>(ref TSelf other) where TOperation : IOperation<T>;
    }

    internal struct Lane<T> : ILanes<Lane<T>, T>
    {
        public T Value;

        public static int Count => 1;

        public T At(int index) => Value;
        public T Sum() => Value;
        public void Fill(T value) => Value = value;
        public void Load(T[] array, int at) => Value = array[at];
        public void Store(T[] array, int at) => array[at] = Value;
        public void Apply<TOperation>(ref Lane<T> other) where TOperation : IOperation<T> => Value = TOperation.Apply(Value, other.Value);
    }

    internal struct Halves<THalf, T> : ILanes<Halves<THalf, T>, T> where THalf : struct, ILanes<THalf, T> where T : IBinaryNumber<T>
    {
        public THalf Low, High;

        [Constant] public static int Count => 2 * THalf.Count;

        public T At(int index) => index < THalf.Count ? Low.At(index) : High.At(index - THalf.Count);
        public T Sum() => Low.Sum() + High.Sum();

        public void Fill(T value)
        {
            Low.Fill(value);
            High.Fill(value);
        }

        public void Load(T[] array, int at)
        {
            Low.Load(array, at);
            High.Load(array, at + THalf.Count);
        }

        public void Store(T[] array, int at)
        {
            Low.Store(array, at);
            High.Store(array, at + THalf.Count);
        }

        public void Apply<TOperation>(ref Halves<THalf, T> other) where TOperation : IOperation<T>
        {
            Low.Apply<TOperation>(ref other.Low);
            High.Apply<TOperation>(ref other.High);
        }
    }

    internal static class WideVectors<V, T> where V : struct, ILanes<V, T> where T : struct, IBinaryNumber<T>
    {
        public static V Convert(Vector<T> vector) => Unsafe.As<Vector<T>, V>(ref vector);

        [Constant] public static bool IsHardwareAccelerated => Vector.IsHardwareAccelerated;

        static V Zip<TOperation>(V a, V b) where TOperation : IOperation<T>
        {
            a.Apply<TOperation>(ref b);
            return a;
        }

        public static V Create(T value)
        {
            V all = default;

            all.Fill(value);
            return all;
        }

        public static void Construct(ref V self, T value) => self.Fill(value);
        public static void Construct(ref V self, T[] array) => Construct(ref self, array, 0);
        public static void Construct(ref V self, T[] array, int index) => Construct(ref self, Spans<T>.AsSpan(array, index, V.Count));
        public static void Construct(ref V self, Window<T> span) => self.Load(span.Items, Spans<T>.Slice(ref span, 0, V.Count).Start);
        public static void CopyTo(ref V self, T[] array) => CopyTo(ref self, array, 0);
        public static void CopyTo(ref V self, T[] array, int index) => CopyTo(ref self, Spans<T>.AsSpan(array, index, V.Count));
        public static void CopyTo(ref V self, Window<T> span) => self.Store(span.Items, Spans<T>.Slice(ref span, 0, V.Count).Start);
        public static int get_Count() => V.Count;
        public static V get_Zero() => default;
        public static V get_One() => Create(T.One);

        public static T get_Item(ref V self, int index)
        {
            Lists<T>.Require((uint)index < V.Count);
            return self.At(index);
        }

        public static V op_Addition(V a, V b) => Zip<Addition<T>>(a, b);
        public static V op_Subtraction(V a, V b) => Zip<Subtraction<T>>(a, b);
        public static V op_Multiply(V a, V b) => Zip<Multiplication<T>>(a, b);
        public static V op_Multiply(V a, T b) => op_Multiply(a, Create(b));
        public static V op_Multiply(T a, V b) => op_Multiply(b, Create(a));
        public static V op_Division(V a, V b) => Zip<Division<T>>(a, b);
        public static V op_Division(V a, T b) => op_Division(a, Create(b));
        public static V op_UnaryNegation(V a) => Zip<Negation<T>>(a, a);
        public static V op_BitwiseAnd(V a, V b) => Zip<Conjunction<T>>(a, b);
        public static V op_BitwiseOr(V a, V b) => Zip<Disjunction<T>>(a, b);
        public static V op_ExclusiveOr(V a, V b) => Zip<Difference<T>>(a, b);
        public static V op_OnesComplement(V a) => Zip<Complement<T>>(a, a);
        public static V Add(V a, V b) => op_Addition(a, b);
        public static V Subtract(V a, V b) => op_Subtraction(a, b);
        public static V Multiply(V a, V b) => op_Multiply(a, b);
        public static V Multiply(V a, T b) => op_Multiply(a, b);
        public static V Divide(V a, V b) => op_Division(a, b);
        public static V Abs(V a) => Zip<Magnitude<T>>(a, a);
        public static V SquareRoot(V a) => Zip<Root<T>>(a, a);
        public static V Min(V a, V b) => Zip<Least<T>>(a, b);
        public static V Max(V a, V b) => Zip<Greatest<T>>(a, b);
        public static V Equals(V a, V b) => Zip<Equality<T>>(a, b);
        public static V LessThan(V a, V b) => Zip<Below<T>>(a, b);
        public static V LessThanOrEqual(V a, V b) => Zip<NotAbove<T>>(a, b);
        public static V GreaterThan(V a, V b) => LessThan(b, a);
        public static V GreaterThanOrEqual(V a, V b) => LessThanOrEqual(b, a);
        public static V ConditionalSelect(V mask, V yes, V no) => op_BitwiseOr(op_BitwiseAnd(mask, yes), op_BitwiseAnd(op_OnesComplement(mask), no));
        public static T Sum(V a) => a.Sum();
        public static T Dot(V a, V b) => Sum(op_Multiply(a, b));
    }
}
