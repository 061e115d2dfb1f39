// Finds the address of a field, and keeps the collector from moving it. A GCHandle pins only some objects.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;

namespace Hybrid
{
    internal static class Pins
    {
        static readonly Dictionary<object, Action<object, Action<IntPtr>>> holders = new Dictionary<object, Action<object, Action<IntPtr>>>();

        static Action<object, Action<IntPtr>> HolderFor(List<FieldInfo> path)
        {
            var method = new DynamicMethod("Hold", typeof(void), new[] { typeof(object), typeof(Action<IntPtr>) }, typeof(Pins).Module, true);
            ILGenerator code = method.GetILGenerator();
            LocalBuilder pinned = code.DeclareLocal(path[path.Count - 1].FieldType.MakeByRefType(), true);

            if (!path[0].IsStatic) {
                code.Emit(OpCodes.Ldarg_0);
                code.Emit(path[0].DeclaringType.IsValueType ? OpCodes.Unbox : OpCodes.Castclass, path[0].DeclaringType);
            }
            path.ForEach(field => code.Emit(field.IsStatic ? OpCodes.Ldsflda : OpCodes.Ldflda, field));
            code.Emit(OpCodes.Stloc, pinned);
            code.Emit(OpCodes.Ldarg_1);
            code.Emit(OpCodes.Ldloc, pinned);
            code.Emit(OpCodes.Conv_I);
            code.Emit(OpCodes.Callvirt, typeof(Action<IntPtr>).GetMethod("Invoke"));
            code.Emit(OpCodes.Ret);
            return (Action<object, Action<IntPtr>>)method.CreateDelegate(typeof(Action<object, Action<IntPtr>>));
        }

        // `path` leads from `owner`, or from a static field, through structs to a number.
        public static void Hold(object owner, List<FieldInfo> path, Action<IntPtr> use)
        {
            Action<object, Action<IntPtr>> holder;
            object key = null;

            path.ForEach(field => key = Tuple.Create(key, field));
            lock (holders) {
                if (!holders.TryGetValue(key, out holder)) {
                    holders[key] = holder = HolderFor(path);
                }
            }
            holder(owner, use);
        }
    }
}
