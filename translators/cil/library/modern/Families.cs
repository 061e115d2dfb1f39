// The types of today's .NET that have counterparts.
using System;
using System.Collections.Generic;
using System.Numerics;
using System.Reflection;

namespace Hybrid.Counterparts
{
    internal static partial class Catalog
    {
        static Type SpansOfArgument(MethodBase method) =>
            method.IsGenericMethod && method.GetGenericArguments().Length == 1 ? typeof(Spans<>).MakeGenericType(method.GetGenericArguments()) : null;

        static Type SearchesOfArgument(MethodBase method) =>
            method.IsGenericMethod && method.GetGenericArguments() is [Type element] && HasLanes(element) ? typeof(Searches<>).MakeGenericType(element) : null;

        static Type LanesOf(Type element)
        {
            Type lanes = typeof(Lane<>).MakeGenericType(element);

            for (int size = Layout.SizeOf(element); size < Vector<byte>.Count; size *= 2) {
                lanes = typeof(Halves<,>).MakeGenericType(lanes, element);
            }
            return lanes;
        }

        static bool HasLanes(Type element) => element.IsPrimitive && Layout.ScalarOf(element) != null && element != typeof(bool) && element != typeof(char);

        static Type VectorsOf(Type element) => element != null && HasLanes(element) ? typeof(WideVectors<,>).MakeGenericType(LanesOf(element), element) : null;

        // Some of Vector's methods are generic, and others have an overload for each type.
        static Type ElementIn(MethodBase method) =>
            method.IsGenericMethod ? method.GetGenericArguments()[0]
            : method is MethodInfo { ReturnType: { IsGenericType: true } result } ? result.GetGenericArguments()[0] : typeof(int);

        static partial void AddModern(Dictionary<string, Family> found)
        {
            foreach (string name in new[] { "Span`1", "ReadOnlySpan`1", "Memory`1", "ReadOnlyMemory`1" }) {
                found["System." + name] = FamilyOf(typeof(Window<>), typeof(Spans<>));
                found["System." + name + "+Enumerator"] = FamilyOf(typeof(WindowCursor<>), typeof(Spans<>));
            }
            found["System.Runtime.InteropServices.CollectionsMarshal"] = new Family { Holder = SpansOfArgument };
            found["System.MemoryExtensions"] = new Family { Holder = method => method.Name == "Sort" ? SearchesOfArgument(method) : SpansOfArgument(method) };
            found["System.Array"] = new Family { Holder = SearchesOfArgument };
            foreach (string name in new[] { "Vector2", "Vector3", "Vector4" }) {
                found["System.Numerics." + name] = new Family { Holder = method => typeof(ShortVectors<,>).MakeGenericType(method.DeclaringType, typeof(Shapes)) };
            }
            found["System.Numerics.Matrix4x4"] = found["System.Numerics.Matrix3x2"] = new Family { Holder = _ => typeof(Matrices) };
            found["System.Numerics.Quaternion"] = new Family { Holder = _ => typeof(Quaternions) };
            found["System.Numerics.BitOperations"] = found["System.Single"] = found["System.Double"] = found["System.Math"] = found["System.MathF"] =
                new Family { Holder = _ => typeof(Scalars) };
            found["System.Numerics.Vector"] = new Family { Holder = method => VectorsOf(ElementIn(method)) };
            found["System.Numerics.Vector`1"] = new Family {
                StandIn = type => HasLanes(type.GetGenericArguments()[0]) ? LanesOf(type.GetGenericArguments()[0]) : type,
                Holder = method => VectorsOf(method.DeclaringType.GetGenericArguments()[0]),
                Convert = (type, value) => ConvertBy(VectorsOf(type.GetGenericArguments()[0]) ?? type, type, value),
                KeepsLayout = true,
            };
        }
    }
}
