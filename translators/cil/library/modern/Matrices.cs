// The counterparts of Matrix4x4, Matrix3x2 and Quaternion.
using System;
using System.Numerics;

namespace Hybrid.Counterparts
{
    internal static class Matrices
    {
        static Matrix4x4 Of(Vector4 a, Vector4 b, Vector4 c, Vector4 d) => new Matrix4x4 {
            M11 = a.X, M12 = a.Y, M13 = a.Z, M14 = a.W, M21 = b.X, M22 = b.Y, M23 = b.Z, M24 = b.W,
            M31 = c.X, M32 = c.Y, M33 = c.Z, M34 = c.W, M41 = d.X, M42 = d.Y, M43 = d.Z, M44 = d.W,
        };

        static Vector4 Row(float x, float y, float z, float w) => new Vector4 { X = x, Y = y, Z = z, W = w };
        static Vector4 First(in Matrix4x4 m) => Row(m.M11, m.M12, m.M13, m.M14);
        static Vector4 Second(in Matrix4x4 m) => Row(m.M21, m.M22, m.M23, m.M24);
        static Vector4 Third(in Matrix4x4 m) => Row(m.M31, m.M32, m.M33, m.M34);
        static Vector4 Fourth(in Matrix4x4 m) => Row(m.M41, m.M42, m.M43, m.M44);

        public static void Construct(ref Matrix4x4 self, float m11, float m12, float m13, float m14, float m21, float m22, float m23, float m24,
                                     float m31, float m32, float m33, float m34, float m41, float m42, float m43, float m44) =>
            self = Of(Row(m11, m12, m13, m14), Row(m21, m22, m23, m24), Row(m31, m32, m33, m34), Row(m41, m42, m43, m44));

        public static void Construct(ref Matrix3x2 self, float m11, float m12, float m21, float m22, float m31, float m32) =>
            self = new Matrix3x2 { M11 = m11, M12 = m12, M21 = m21, M22 = m22, M31 = m31, M32 = m32 };

        public static Matrix4x4 get_Identity() => CreateScale(1);
        public static Vector3 get_Translation(ref Matrix4x4 self) => new Vector3 { X = self.M41, Y = self.M42, Z = self.M43 };
        public static Matrix4x4 CreateScale(float scale) => CreateScale(scale, scale, scale);
        public static Matrix4x4 CreateScale(Vector3 scales) => CreateScale(scales.X, scales.Y, scales.Z);
        public static Matrix4x4 CreateScale(float x, float y, float z) => new Matrix4x4 { M11 = x, M22 = y, M33 = z, M44 = 1 };
        public static Matrix4x4 CreateTranslation(Vector3 by) => CreateTranslation(by.X, by.Y, by.Z);
        public static Matrix4x4 CreateTranslation(float x, float y, float z) => new Matrix4x4 { M11 = 1, M22 = 1, M33 = 1, M41 = x, M42 = y, M43 = z, M44 = 1 };

        public static Matrix4x4 CreateRotationX(float angle) =>
            new Matrix4x4 { M11 = 1, M22 = MathF.Cos(angle), M23 = MathF.Sin(angle), M32 = -MathF.Sin(angle), M33 = MathF.Cos(angle), M44 = 1 };
        public static Matrix4x4 CreateRotationY(float angle) =>
            new Matrix4x4 { M11 = MathF.Cos(angle), M13 = -MathF.Sin(angle), M22 = 1, M31 = MathF.Sin(angle), M33 = MathF.Cos(angle), M44 = 1 };
        public static Matrix4x4 CreateRotationZ(float angle) =>
            new Matrix4x4 { M11 = MathF.Cos(angle), M12 = MathF.Sin(angle), M21 = -MathF.Sin(angle), M22 = MathF.Cos(angle), M33 = 1, M44 = 1 };

        public static Matrix4x4 op_Addition(Matrix4x4 a, Matrix4x4 b) => Of(First(a) + First(b), Second(a) + Second(b), Third(a) + Third(b), Fourth(a) + Fourth(b));
        public static Matrix4x4 op_Subtraction(Matrix4x4 a, Matrix4x4 b) => Of(First(a) - First(b), Second(a) - Second(b), Third(a) - Third(b), Fourth(a) - Fourth(b));
        public static Matrix4x4 op_Multiply(Matrix4x4 a, float b) => Of(First(a) * b, Second(a) * b, Third(a) * b, Fourth(a) * b);

        public static Matrix4x4 op_Multiply(Matrix4x4 a, Matrix4x4 b) =>
            Of(Vector4.Transform(First(a), b), Vector4.Transform(Second(a), b), Vector4.Transform(Third(a), b), Vector4.Transform(Fourth(a), b));

        public static Matrix4x4 Add(Matrix4x4 a, Matrix4x4 b) => op_Addition(a, b);
        public static Matrix4x4 Subtract(Matrix4x4 a, Matrix4x4 b) => op_Subtraction(a, b);
        public static Matrix4x4 Multiply(Matrix4x4 a, float b) => op_Multiply(a, b);
        public static Matrix4x4 Multiply(Matrix4x4 a, Matrix4x4 b) => op_Multiply(a, b);

        public static Matrix4x4 Transpose(Matrix4x4 m) =>
            Of(Row(m.M11, m.M21, m.M31, m.M41), Row(m.M12, m.M22, m.M32, m.M42), Row(m.M13, m.M23, m.M33, m.M43), Row(m.M14, m.M24, m.M34, m.M44));
    }

    internal static class Quaternions
    {
        static Vector4 Lanes(Quaternion q) => new Vector4 { X = q.X, Y = q.Y, Z = q.Z, W = q.W };
        static Quaternion Of(Vector4 v) => new Quaternion { X = v.X, Y = v.Y, Z = v.Z, W = v.W };

        public static void Construct(ref Quaternion self, float x, float y, float z, float w) => self = new Quaternion { X = x, Y = y, Z = z, W = w };
        public static void Construct(ref Quaternion self, Vector3 v, float w) => Construct(ref self, v.X, v.Y, v.Z, w);
        public static Quaternion get_Identity() => new Quaternion { W = 1 };
        public static Quaternion op_Addition(Quaternion a, Quaternion b) => Of(Lanes(a) + Lanes(b));
        public static Quaternion op_Subtraction(Quaternion a, Quaternion b) => Of(Lanes(a) - Lanes(b));
        public static Quaternion op_Multiply(Quaternion a, float b) => Of(Lanes(a) * b);
        public static Quaternion Conjugate(Quaternion q) => new Quaternion { X = -q.X, Y = -q.Y, Z = -q.Z, W = q.W };
        public static float Dot(Quaternion a, Quaternion b) => Vector4.Dot(Lanes(a), Lanes(b));
        public static float LengthSquared(ref Quaternion self) => Dot(self, self);
        public static float Length(ref Quaternion self) => MathF.Sqrt(Dot(self, self));
        public static Quaternion Normalize(Quaternion q) => Of(Vector4.Normalize(Lanes(q)));

        // Along the shorter arc; or along the chord, where they all but coincide.
        public static Quaternion Slerp(Quaternion a, Quaternion b, float amount)
        {
            float cosine = Dot(a, b), sign = cosine < 0 ? -1 : 1, first = 1 - amount, second = amount;

            if (sign * cosine <= 1 - 1e-6F) {
                float angle = MathF.Acos(sign * cosine), scale = 1 / MathF.Sin(angle);

                (first, second) = (MathF.Sin(first * angle) * scale, MathF.Sin(second * angle) * scale);
            }
            return Of(Lanes(a) * first + Lanes(b) * (sign * second));
        }
    }
}
