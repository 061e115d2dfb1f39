// How values lie in memory. Marshal gives the layout for native code, which is another.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.InteropServices;

namespace Hybrid
{
    internal static class Layout
    {
        public const BindingFlags Members = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

        const int MaxDataBytes = 1 << 15; // more than any array that a body may make

        static readonly Dictionary<Type, int> sizes = new Dictionary<Type, int>();
        static readonly ConcurrentDictionary<FieldInfo, int> offsets = new ConcurrentDictionary<FieldInfo, int>();

        // Returns the IR's name for a number's type, or null.
        public static string ScalarOf(Type type)
        {
            string[] names = { "bool", "u16", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64" };
            int index = Type.GetTypeCode(type) - TypeCode.Boolean;

            return type.IsValueType && index >= 0 && index < names.Length ? names[index] : null;
        }

        // Whether its fields are all of it, and lie apart or within an integer.
        public static bool IsPlainStruct(Type type)
        {
            StructLayoutAttribute layout = type.IsValueType && !type.IsPrimitive ? type.StructLayoutAttribute : null;

            foreach (CustomAttributeData attribute in layout != null ? type.GetCustomAttributesData() : new CustomAttributeData[0]) {
                if (Array.IndexOf(new[] { "InlineArrayAttribute", "IsByRefLikeAttribute", "UnsafeValueTypeAttribute" }, attribute.AttributeType.Name) >= 0) {
                    return false;
                }
            }
            if (layout == null || type.ContainsGenericParameters) {
                return false;
            }
            FieldInfo[] fields = type.GetFields(Members);

            return layout.Size > 1 ? fields.Length > 0 && Array.TrueForAll(fields, field => CarrierOf(field) != null)
                                   : Array.TrueForAll(fields, field => CarrierOf(field) != null) && !HasHiddenTail(type);
        }

        static int EndOf(FieldInfo field) => OffsetOf(field) + (field.FieldType.IsValueType ? SizeOf(field.FieldType) : IntPtr.Size);

        // Returns the field itself if it lies apart; else the integer that holds all that it overlaps, or null.
        public static FieldInfo CarrierOf(FieldInfo field)
        {
            if (!field.DeclaringType.IsExplicitLayout) {
                return field;
            }
            FieldInfo[] all = field.DeclaringType.GetFields(Members);
            Func<FieldInfo, FieldInfo[]> around = one => Array.FindAll(all, other => OffsetOf(other) < EndOf(one) && OffsetOf(one) < EndOf(other));

            return around(field).Length == 1 ? field : Array.Find(around(field), carrier =>
                "iu".IndexOf((ScalarOf(carrier.FieldType) ?? "-")[0]) >= 0 && Array.TrueForAll(around(carrier), other =>
                    (ScalarOf(other.FieldType) ?? "bool") != "bool" && OffsetOf(other) >= OffsetOf(carrier) && EndOf(other) <= EndOf(carrier)));
        }

        // The fields of a plain struct that make it up.
        public static List<FieldInfo> PartsOf(Type type) => new List<FieldInfo>(type.GetFields(Members)).FindAll(field => CarrierOf(field).Name == field.Name);

        // The bytes with which the compiler initialises an array.
        public static byte[] DataOf(FieldInfo field)
        {
            var data = new byte[Math.Min(SizeOf(field.FieldType), MaxDataBytes)];

            System.Runtime.CompilerServices.RuntimeHelpers.InitializeArray(data, field.FieldHandle);
            return data;
        }

        // The run time makes some types larger than their fields, as it does Vector<T>. Padding is shorter.
        static bool HasHiddenTail(Type type)
        {
            int end = 0;

            foreach (FieldInfo field in type.GetFields(Members)) {
                end = Math.Max(end, EndOf(field));
            }
            return SizeOf(type) - end >= sizeof(long);
        }

        static int Measure(Action<ILGenerator> emit)
        {
            var method = new DynamicMethod("Measure", typeof(int), Type.EmptyTypes, typeof(Layout).Module, true);
            ILGenerator code = method.GetILGenerator();

            emit(code);
            code.Emit(OpCodes.Conv_I4);
            code.Emit(OpCodes.Ret);
            return ((Func<int>)method.CreateDelegate(typeof(Func<int>)))();
        }

        public static int SizeOf(Type type)
        {
            lock (sizes) {
                int size;

                if (!sizes.TryGetValue(type, out size)) {
                    sizes[type] = size = Measure(code => code.Emit(OpCodes.Sizeof, type));
                }
                return size;
            }
        }

        public static int OffsetOf(FieldInfo field) => offsets.GetOrAdd(field, MeasureOffset);

        static int MeasureOffset(FieldInfo field) => Measure(code => {
            LocalBuilder value = code.DeclareLocal(field.DeclaringType);

            code.Emit(OpCodes.Ldloca, value);
            code.Emit(OpCodes.Ldflda, field);
            code.Emit(OpCodes.Conv_U);
            code.Emit(OpCodes.Ldloca, value);
            code.Emit(OpCodes.Conv_U);
            code.Emit(OpCodes.Sub);
        });

        // Returns a number as it lies in 8 bytes, an integer being widened.
        public static unsafe long ToBits(object number)
        {
            long bits = 0;

            if (number is int) {
                bits = (int)number;
            } else if (number is float) {
                *(float*)&bits = (float)number;
            } else if (number is double) {
                *(double*)&bits = (double)number;
            } else {
                bits = Type.GetTypeCode(number.GetType()) == TypeCode.UInt64 ? (long)Convert.ToUInt64(number) : Convert.ToInt64(number);
            }
            return bits;
        }

        public static unsafe object FromBits(long bits, Type type)
        {
            Array one = Array.CreateInstance(type, 1);

            Copy(one, (byte*)&bits, SizeOf(type), false);
            return one.GetValue(0);
        }

        // Copies all of an array of values to native memory, or back.
        public static unsafe void Copy(Array array, byte* memory, long sizeBytes, bool leavesArray)
        {
            GCHandle pin = GCHandle.Alloc(array, GCHandleType.Pinned);
            byte* elements = (byte*)pin.AddrOfPinnedObject();

            Buffer.MemoryCopy(leavesArray ? elements : memory, leavesArray ? memory : elements, sizeBytes, sizeBytes);
            pin.Free();
        }
    }
}
