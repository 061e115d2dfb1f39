// Finds which methods a body's virtual calls and delegates run, from the objects that it has captured.
using System;
using System.Collections.Generic;
using System.Linq.Expressions;
using System.Reflection;

namespace Hybrid
{
    // What a delegate is read as.
    internal sealed class Closure
    {
        public static readonly FieldInfo TargetField = typeof(Closure).GetField(nameof(Target));

        public object Target;
    }

    // An object that a body can reach. Its kind is its type or, for a delegate, its method.
    internal sealed class Receiver
    {
        const int MaxObjects = 256;

        public FieldInfo[] Path; // from the body's target, or from a static field
        public object Value; // only while a method is described
        public MemberInfo Kind;

        public FieldInfo Field => Path.Length > 0 ? Path[Path.Length - 1] : null;

        // Returns null for no object, and for a delegate that is more than one plain call.
        public static MemberInfo KindOf(object value)
        {
            var function = value as Delegate;

            return function == null ? value?.GetType()
                 : function.GetInvocationList().Length == 1 && function.Method.IsStatic == (function.Target == null) && !(function.Target is ValueType)
                     ? function.Method : (MemberInfo)null;
        }

        static object Follow(FieldInfo field, object holder)
        {
            try {
                return field == Closure.TargetField ? (holder as Delegate)?.Target
                     : field.IsStatic || field.DeclaringType.IsInstanceOfType(holder) ? field.GetValue(holder) : null;
            } catch (Exception error) when (Bytecode.IsUnresolved(error)) {
                return null; // the call will say why
            }
        }

        public bool IsAsBefore(object target)
        {
            foreach (FieldInfo field in Path) {
                target = Follow(field, target);
            }
            return KindOf(target) == Kind;
        }

        static bool MayLeadOn(FieldInfo field) => !field.FieldType.IsArray && !field.FieldType.IsPrimitive && !field.FieldType.IsEnum && !field.FieldType.IsPointer;

        public static List<Receiver> FindAll(object target, List<FieldInfo> fields)
        {
            var found = new List<Receiver> { new Receiver { Path = new FieldInfo[0], Value = target, Kind = KindOf(target) } };
            List<FieldInfo> links = fields.FindAll(MayLeadOn);

            for (int i = 0; i < found.Count; i++) {
                foreach (FieldInfo field in links) {
                    object value = found.Count < MaxObjects && (!field.IsStatic || i == 0) && Array.IndexOf(found[i].Path, field) <= PlaceOfRepeat(field, found[i].Path)
                        ? Follow(field, found[i].Value) : null;

                    if (value != null) {
                        found.Add(new Receiver { Path = new List<FieldInfo>(found[i].Path) { field }.ToArray(), Value = value, Kind = KindOf(value) });
                    }
                }
            }
            return found;
        }

        // A chain such as `next.next` is not followed. Only delegates may come one after another.
        static int PlaceOfRepeat(FieldInfo field, FieldInfo[] path) => field == Closure.TargetField ? path.Length : -1;

        // Returns null if the call does not apply to it, or there is no telling.
        public MethodInfo TargetOf(MethodInfo called)
        {
            if (Kind == null || Value is ValueType || Value is Array || called.DeclaringType == typeof(object) || !called.DeclaringType.IsInstanceOfType(Value)) {
                return null;
            }
            if (Value is Delegate) {
                return called.Name == "Invoke" ? (MethodInfo)Kind : null;
            }
            var types = new List<ParameterInfo>(called.GetParameters()).ConvertAll(parameter => parameter.ParameterType);

            types.Add(called.ReturnType);
            try { // the run time alone knows all the rules of overriding
                return Delegate.CreateDelegate(Expression.GetDelegateType(types.ToArray()), Value, called).Method;
            } catch (Exception error) when (Bytecode.IsUnresolved(error)) {
                return null;
            }
        }
    }
}
