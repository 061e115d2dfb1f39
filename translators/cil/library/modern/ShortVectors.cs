// The counterparts of Vector2, Vector3 and Vector4. Each is worked out in four lanes, of which the
// compiler drops those that are not needed.
using System;
using System.Numerics;
using static Hybrid.Counterparts.Scalars;

namespace Hybrid.Counterparts
{
    internal interface IShape<V>
    {
        static abstract int Count { get; }
        static abstract Vector4 Wide(in V v);
        static abstract V Of(float x, float y, float z, float w);
    }

    internal struct Shapes : IShape<Vector2>, IShape<Vector3>, IShape<Vector4>
    {
        static int IShape<Vector2>.Count => 2;
        static int IShape<Vector3>.Count => 3;
        static int IShape<Vector4>.Count => 4;
        static Vector4 IShape<Vector2>.Wide(in Vector2 v) => new Vector4 { X = v.X, Y = v.Y };
        static Vector4 IShape<Vector3>.Wide(in Vector3 v) => new Vector4 { X = v.X, Y = v.Y, Z = v.Z };
        static Vector4 IShape<Vector4>.Wide(in Vector4 v) => v;
        static Vector2 IShape<Vector2>.Of(float x, float y, float z, float w) => new Vector2 { X = x, Y = y };
        static Vector3 IShape<Vector3>.Of(float x, float y, float z, float w) => new Vector3 { X = x, Y = y, Z = z };
        static Vector4 IShape<Vector4>.Of(float x, float y, float z, float w) => new Vector4 { X = x, Y = y, Z = z, W = w };
    }

    internal static class ShortVectors<V, TShape> where TShape : IShape<V>
    {
        static V All(float value) => TShape.Of(value, value, value, value);

        static V Zip<TOperation>(V left, V right) where TOperation : IOperation<float>
        {
            Vector4 a = TShape.Wide(left), b = TShape.Wide(right);

            return TShape.Of(TOperation.Apply(a.X, b.X), TOperation.Apply(a.Y, b.Y), TOperation.Apply(a.Z, b.Z), TOperation.Apply(a.W, b.W));
        }

        public static V MultiplyAddEstimate(V left, V right, V addend)
        {
            Vector4 a = TShape.Wide(left), b = TShape.Wide(right), c = TShape.Wide(addend);

            return TShape.Of(Scalars.MultiplyAddEstimate(a.X, b.X, c.X), Scalars.MultiplyAddEstimate(a.Y, b.Y, c.Y),
                      Scalars.MultiplyAddEstimate(a.Z, b.Z, c.Z), Scalars.MultiplyAddEstimate(a.W, b.W, c.W));
        }

        public static void Construct(ref V self, float value) => self = All(value);
        public static void Construct(ref V self, float x, float y) => self = TShape.Of(x, y, 0, 0);
        public static void Construct(ref V self, float x, float y, float z) => self = TShape.Of(x, y, z, 0);
        public static void Construct(ref V self, float x, float y, float z, float w) => self = TShape.Of(x, y, z, w);
        public static void Construct(ref V self, Vector2 v, float z) => self = TShape.Of(v.X, v.Y, z, 0);
        public static void Construct(ref V self, Vector2 v, float z, float w) => self = TShape.Of(v.X, v.Y, z, w);
        public static void Construct(ref V self, Vector3 v, float w) => self = TShape.Of(v.X, v.Y, v.Z, w);
        public static V get_Zero() => All(0);
        public static V get_One() => All(1);
        public static V get_UnitX() => TShape.Of(1, 0, 0, 0);
        public static V get_UnitY() => TShape.Of(0, 1, 0, 0);
        public static V get_UnitZ() => TShape.Of(0, 0, 1, 0);
        public static V get_UnitW() => TShape.Of(0, 0, 0, 1);

        public static float get_Item(ref V self, int index)
        {
            Vector4 v = TShape.Wide(self);

            Lists<V>.Require((uint)index < TShape.Count);
            return index == 0 ? v.X : index == 1 ? v.Y : index == 2 ? v.Z : v.W;
        }

        public static V op_Addition(V a, V b) => Zip<Addition<float>>(a, b);
        public static V op_Subtraction(V a, V b) => Zip<Subtraction<float>>(a, b);
        public static V op_Multiply(V a, V b) => Zip<Multiplication<float>>(a, b);
        public static V op_Multiply(V a, float b) => op_Multiply(a, All(b));
        public static V op_Multiply(float a, V b) => op_Multiply(b, All(a));
        public static V op_Division(V a, V b) => Zip<Division<float>>(a, b);
        public static V op_Division(V a, float b) => op_Division(a, All(b));
        public static V op_UnaryNegation(V a) => Zip<Negation<float>>(a, a);
        public static bool op_Inequality(V a, V b) => !op_Equality(a, b);
        public static V Add(V a, V b) => op_Addition(a, b);
        public static V Subtract(V a, V b) => op_Subtraction(a, b);
        public static V Multiply(V a, V b) => op_Multiply(a, b);
        public static V Multiply(V a, float b) => op_Multiply(a, b);
        public static V Multiply(float a, V b) => op_Multiply(a, b);
        public static V Divide(V a, V b) => op_Division(a, b);
        public static V Divide(V a, float b) => op_Division(a, b);
        public static V Negate(V a) => op_UnaryNegation(a);
        public static V Abs(V a) => Zip<Magnitude<float>>(a, a);
        public static V SquareRoot(V a) => Zip<Root<float>>(a, a);
        public static V Min(V a, V b) => Zip<Least<float>>(a, b);
        public static V Max(V a, V b) => Zip<Greatest<float>>(a, b);
        public static V Clamp(V value, V least, V greatest) => Min(Max(value, least), greatest);
        public static V Lerp(V a, V b, float amount) => MultiplyAddEstimate(a, All(1 - amount), op_Multiply(b, amount));
        public static float LengthSquared(ref V self) => Dot(self, self);
        public static float Length(ref V self) => MathF.Sqrt(Dot(self, self));
        public static float DistanceSquared(V a, V b) => Dot(op_Subtraction(a, b), op_Subtraction(a, b));
        public static float Distance(V a, V b) => MathF.Sqrt(DistanceSquared(a, b));
        public static V Normalize(V v) => op_Division(v, Length(ref v));
        public static V Reflect(V v, V normal) => MultiplyAddEstimate(All(-2 * Dot(v, normal)), normal, v);

        public static bool op_Equality(V left, V right)
        {
            Vector4 a = TShape.Wide(left), b = TShape.Wide(right);

            return a.X == b.X & a.Y == b.Y & a.Z == b.Z & a.W == b.W;
        }

        public static float Dot(V left, V right)
        {
            Vector4 a = TShape.Wide(left), b = TShape.Wide(right);

            return (a.X * b.X + a.Y * b.Y) + (a.Z * b.Z + a.W * b.W);
        }

        public static V Cross(V left, V right)
        {
            Vector4 a = TShape.Wide(left), b = TShape.Wide(right);

            return TShape.Of(a.Y * b.Z - a.Z * b.Y, a.Z * b.X - a.X * b.Z, a.X * b.Y - a.Y * b.X, 0);
        }

        static V AddRow(V sum, float factor, float x, float y, float z, float w) => MultiplyAddEstimate(TShape.Of(x, y, z, w), All(factor), sum);

        public static V TransformNormal(Vector2 v, Matrix3x2 m) => AddRow(op_Multiply(TShape.Of(m.M11, m.M12, 0, 0), v.X), v.Y, m.M21, m.M22, 0, 0);
        public static V TransformNormal(Vector2 v, Matrix4x4 m) => AddRow(op_Multiply(TShape.Of(m.M11, m.M12, m.M13, m.M14), v.X), v.Y, m.M21, m.M22, m.M23, m.M24);
        public static V TransformNormal(Vector3 v, Matrix4x4 m) => AddRow(TransformNormal(new Vector2 { X = v.X, Y = v.Y }, m), v.Z, m.M31, m.M32, m.M33, m.M34);
        public static V Transform(Vector2 v, Matrix3x2 m) => op_Addition(TransformNormal(v, m), TShape.Of(m.M31, m.M32, 0, 0));
        public static V Transform(Vector2 v, Matrix4x4 m) => op_Addition(TransformNormal(v, m), TShape.Of(m.M41, m.M42, m.M43, m.M44));
        public static V Transform(Vector3 v, Matrix4x4 m) => op_Addition(TransformNormal(v, m), TShape.Of(m.M41, m.M42, m.M43, m.M44));
        public static V Transform(Vector4 v, Matrix4x4 m) => AddRow(TransformNormal(new Vector3 { X = v.X, Y = v.Y, Z = v.Z }, m), v.W, m.M41, m.M42, m.M43, m.M44);
    }
}
