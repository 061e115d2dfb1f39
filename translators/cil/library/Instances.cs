// An array of objects goes to the device as one of structs, which hold their numbers and plain structs.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

namespace Hybrid
{
    // What such an array's elements are described as.
    internal static class Instance<T> { }

    internal sealed unsafe class InstanceLayout
    {
        const int MaxBytes = 1 << 12;

        static readonly ConcurrentDictionary<Type, InstanceLayout> layouts = new ConcurrentDictionary<Type, InstanceLayout>();

        public delegate void Mover(object instance, byte* place);

        readonly Dictionary<FieldInfo, int> offsets = new Dictionary<FieldInfo, int>();

        public readonly List<FieldInfo> Fields = new List<FieldInfo>();
        public readonly int SizeBytes;

        // A class's own fields follow those of its base, so that each field has one offset.
        InstanceLayout(Type type)
        {
            InstanceLayout inherited = type.BaseType != null && !Bytecode.IsOfClassLibrary(type.BaseType) ? layouts.GetOrAdd(type.BaseType, parent => new InstanceLayout(parent)) : null;

            foreach (FieldInfo field in inherited?.Fields ?? Fields) {
                offsets[field] = inherited.offsets[field];
            }
            Fields.AddRange(inherited?.Fields ?? new List<FieldInfo>());
            SizeBytes = inherited?.SizeBytes ?? 0;
            foreach (FieldInfo field in Array.FindAll(type.GetFields(Layout.Members | BindingFlags.DeclaredOnly), one => IsPlain(one.FieldType))) {
                int size = Layout.SizeOf(field.FieldType), alignment = Math.Min(size & -size, sizeof(long));

                Fields.Add(field);
                offsets[field] = (SizeBytes + alignment - 1) / alignment * alignment;
                SizeBytes = offsets[field] + size;
            }
            SizeBytes = (SizeBytes + sizeof(long) - 1) / sizeof(long) * sizeof(long);
        }

        static bool IsPlain(Type type) =>
            Layout.ScalarOf(type) != null || (Layout.IsPlainStruct(type) && Array.TrueForAll(type.GetFields(Layout.Members), field => IsPlain(field.FieldType)));

        // Returns null unless it is a class of the user's, and has such fields.
        public static InstanceLayout Of(Type type)
        {
            InstanceLayout layout = type != null && type.IsClass && !type.HasElementType && !type.ContainsGenericParameters && !type.IsExplicitLayout && !Bytecode.IsOfClassLibrary(type)
                ? layouts.GetOrAdd(type, own => new InstanceLayout(own)) : null;

            return layout?.SizeBytes > 0 && layout.SizeBytes <= MaxBytes ? layout : null;
        }

        public static InstanceLayout OfElements(Type array) => array.IsArray && array.GetArrayRank() == 1 ? Of(array.GetElementType()) : null;

        // Returns null for a field that is left out.
        public int? OffsetOf(FieldInfo field) => offsets.ContainsKey(field) ? offsets[field] : (int?)null;

        static readonly ConcurrentDictionary<Tuple<FieldInfo, bool>, Mover> movers = new ConcurrentDictionary<Tuple<FieldInfo, bool>, Mover>();

        public static Mover MoverFor(FieldInfo field, bool stores) => movers.GetOrAdd(Tuple.Create(field, stores), unused => {
            var method = new DynamicMethod("Move", typeof(void), new[] { typeof(object), typeof(byte*) }, typeof(InstanceLayout).Module, true);
            ILGenerator code = method.GetILGenerator();

            if (!stores) {
                code.Emit(OpCodes.Ldarg_1);
            }
            code.Emit(OpCodes.Ldarg_0);
            code.Emit(OpCodes.Castclass, field.DeclaringType);
            code.Emit(OpCodes.Ldflda, field);
            if (stores) {
                code.Emit(OpCodes.Ldarg_1);
            }
            code.Emit(OpCodes.Cpobj, field.FieldType);
            code.Emit(OpCodes.Ret);
            return (Mover)method.CreateDelegate(typeof(Mover));
        });
    }

    internal sealed class SameObject : IEqualityComparer<object>
    {
        bool IEqualityComparer<object>.Equals(object a, object b) => a == b;
        int IEqualityComparer<object>.GetHashCode(object one) => RuntimeHelpers.GetHashCode(one);
    }

    // The copy of one array's objects, during a call.
    internal sealed unsafe class Instances
    {
        readonly InstanceLayout layout;
        readonly long[] before;

        public readonly object[] Objects;
        public readonly long[] Block;

        public Instances(object[] objects, InstanceLayout layout, bool isWritten)
        {
            this.layout = layout;
            Objects = objects;
            Block = new long[checked(objects.Length * (layout.SizeBytes / sizeof(long)))];
            fixed (long* first = Block) {
                foreach (FieldInfo field in layout.Fields) {
                    InstanceLayout.Mover load = InstanceLayout.MoverFor(field, false);
                    byte* place = (byte*)first + layout.OffsetOf(field).Value;

                    for (int i = 0; i < objects.Length; i++, place += layout.SizeBytes) {
                        load(objects[i], place);
                    }
                }
            }
            before = isWritten ? (long[])Block.Clone() : null;
        }

        static bool Differ(byte* a, byte* b, int size)
        {
            while (size > 0 && a[size - 1] == b[size - 1]) {
                size--;
            }
            return size > 0;
        }

        // A field that the loop has left as it was may be another thread's.
        public void StoreChanges()
        {
            fixed (long* now = Block, then = before) {
                foreach (FieldInfo field in layout.Fields) {
                    InstanceLayout.Mover store = InstanceLayout.MoverFor(field, true);
                    int size = Layout.SizeOf(field.FieldType);

                    for (long i = 0, at = layout.OffsetOf(field).Value; i < Objects.Length; i++, at += layout.SizeBytes) {
                        if (Differ((byte*)now + at, (byte*)then + at, size)) {
                            store(Objects[i], (byte*)now + at);
                        }
                    }
                }
            }
        }
    }

    internal sealed partial class Call
    {
        Instances[] copies;

        void CopyObjects(int index)
        {
            var objects = (object[])held[index];

            copies = copies ?? new Instances[held.Length];
            if (OnHost != null) {
                Object(index, "holds objects, and so cannot be shared with the host");
            } else if (Array.FindIndex(objects, one => one == null) >= 0) {
                Object(index, "has an element that is null");
            } else if (FirstOf(index) != index && kernel.Readings[FirstOf(index)].Layout != kernel.Readings[index].Layout) {
                Object(index, "is also used as an array of another class");
            } else {
                copies[index] = copies[FirstOf(index)] ?? new Instances(objects, kernel.Readings[index].Layout, IsWritten(index));
            }
        }

        // An object that is written must be in one place only, since the others would not see it.
        void FindSharedObjects()
        {
            var written = new HashSet<object>(new SameObject());

            for (int i = 0; i < held.Length; i++) {
                if (copies[i] != null && FirstOf(i) == i && IsWritten(i) && !Array.TrueForAll(copies[i].Objects, written.Add)) {
                    Object(i, "has an object that is written, and is also somewhere else");
                }
            }
            for (int i = 0; i < held.Length; i++) {
                if (kernel.Inputs[i].Kind == InputKind.Holder && held[i] != null && written.Contains(held[i])) {
                    Object(i, "is also an element of an array, and is written");
                }
            }
            for (int i = 0; i < held.Length; i++) {
                int owner = i;

                while (kernel.Inputs[i].Kind == InputKind.Scalar && kernel.Inputs[i].IsWritten != 0 && owner >= 0 && held[owner] is ValueType) {
                    owner = kernel.Inputs[owner].Parent;
                }
                if (owner != i && owner >= 0 && held[owner] != null) {
                    FindAmongCopies(i, held[owner]);
                }
                if (copies[i] != null && !IsWritten(i) && written.Count > 0 && Array.Exists(copies[i].Objects, written.Contains)) {
                    Object(i, "has an object that is written, and is also somewhere else");
                }
            }
        }

        void FindAmongCopies(int index, object owner)
        {
            if (Array.Exists(copies, copy => copy != null && Array.Exists(copy.Objects, one => one == owner))) {
                Object(index, "is written, and belongs to an element of an array");
            }
        }
    }
}
