// What the decompiler is shown in the place of those parts of the class library whose own CIL uses
// pointers or a processor's instructions. A type has a stand-in, with plain fields. A method has a
// counterpart: a static one of the same name, which takes `this` first. One that throws has the host
// run the loop, so it may do so for any case that it leaves out.
using System;
using System.Collections.Generic;
using System.Reflection;

namespace Hybrid.Counterparts
{
    // The getter gives the same number all through a process, and so is called while describing.
    [AttributeUsage(AttributeTargets.Property)]
    internal sealed class ConstantAttribute : Attribute { }

    internal sealed class Family
    {
        public Func<Type, Type> StandIn; // may be null
        public Func<Type, object, object> Convert; // to the stand-in, of a value that a field holds
        public Func<MethodBase, Type> Holder; // of the counterparts; either may be null
        public bool KeepsLayout { get; set; }
    }

    internal static partial class Catalog
    {
        const BindingFlags Statics = BindingFlags.Public | BindingFlags.Static;

        static readonly Dictionary<string, Family> families = ListFamilies();

        static partial void AddModern(Dictionary<string, Family> found);

        static Dictionary<string, Family> ListFamilies()
        {
            var found = new Dictionary<string, Family> {
                ["System.Collections.Generic.List`1"] = FamilyOf(typeof(ListParts<>), typeof(Lists<>)),
                ["System.Collections.Generic.List`1+Enumerator"] = FamilyOf(typeof(ListCursor<>), typeof(Lists<>)),
                ["System.String"] = new Family {
                    StandIn = type => typeof(char[]), Holder = method => typeof(Strings), KeepsLayout = true,
                    Convert = (type, value) => Strings.Convert((string)value),
                },
                ["System.Tuple`2"] = FamilyOf(typeof(Couple<,>), typeof(Couples<,>)),
                ["System.TupleExtensions"] = new Family {
                    Holder = method => method.GetGenericArguments().Length == 2 ? typeof(Couples<,>).MakeGenericType(method.GetGenericArguments()) : null,
                },
            };

            AddModern(found);
            return found;
        }

        // A holder's Convert() makes the stand-in of each type that a field can hold.
        static Family FamilyOf(Type standIn, Type holder) => new Family {
            StandIn = type => standIn.MakeGenericType(type.GetGenericArguments()),
            Holder = method => holder.MakeGenericType(method.DeclaringType.GetGenericArguments()),
            Convert = (type, value) => ConvertBy(holder.MakeGenericType(type.GetGenericArguments()), type, value),
        };

        static object ConvertBy(Type holder, Type type, object value)
        {
            MethodInfo convert = holder.GetMethod("Convert", new[] { type });

            if (convert == null) {
                throw new ArgumentException($"a {type.Name} cannot be captured");
            }
            return convert.Invoke(null, new[] { value });
        }

        static Family FamilyOf(Type type)
        {
            string name = type == null || type.HasElementType || type.IsGenericParameter || !Bytecode.IsOfClassLibrary(type) ? null
                        : (type.IsGenericType ? type.GetGenericTypeDefinition() : type).FullName;
            Family family;

            return name != null && families.TryGetValue(name, out family) ? family : null;
        }

        public static Type StandInFor(Type type) =>
            type.IsByRef ? StandInFor(type.GetElementType()).MakeByRefType() : FamilyOf(type)?.StandIn?.Invoke(type) ?? type;

        public static bool IsStandIn(Type type) => type.Namespace == typeof(Catalog).Namespace && !type.Name.Contains("<");

        // Whether its description says truly how it lies in an array.
        public static bool KeepsLayout(Type type) =>
            FamilyOf(type)?.StandIn != null ? FamilyOf(type).KeepsLayout
            : !type.IsValueType || Layout.ScalarOf(type) != null || type.IsPrimitive ||
              Array.TrueForAll(type.GetFields(Layout.Members), field => !field.FieldType.IsValueType || KeepsLayout(field.FieldType));

        // Returns null if values of the type are used as they are.
        public static Func<object, object> ConverterFor(Type type)
        {
            Family family = FamilyOf(type);

            return type == typeof(string[]) ? value => Array.ConvertAll((string[])value, Strings.Convert)
                : family?.Convert == null ? null : (Func<object, object>)(value => family.Convert(type, value));
        }

        // The memory of `stackalloc` comes as an array.
        static bool Takes(ParameterInfo own, Type original) =>
            original.IsPointer ? own.ParameterType.IsArray && own.Name == "stackMemory"
                               : own.ParameterType == StandInFor(original) && own.Name != "stackMemory";

        static bool Matches(MethodInfo candidate, MethodBase method)
        {
            var wanted = new List<ParameterInfo>(method.GetParameters()).ConvertAll(parameter => parameter.ParameterType);
            ParameterInfo[] own = candidate.GetParameters();
            Type self = StandInFor(method.DeclaringType);

            if (!method.IsStatic) {
                wanted.Insert(0, method.DeclaringType.IsValueType || (method.IsConstructor && self.IsValueType) ? self.MakeByRefType() : self);
            }
            return own.Length == wanted.Count && Array.TrueForAll(own, parameter => Takes(parameter, wanted[parameter.Position])) &&
                   candidate.ReturnType == StandInFor((method as MethodInfo)?.ReturnType ?? typeof(void));
        }

        // Returns null if it has none.
        public static MethodInfo CounterpartOf(MethodBase method)
        {
            Type holder = FamilyOf(method.DeclaringType)?.Holder?.Invoke(method);
            string name = method.IsConstructor ? "Construct" : method.Name;

            return holder == null ? null : Array.Find(holder.GetMethods(Statics), candidate => candidate.Name == name && Matches(candidate, method));
        }

        // Returns null unless it is the getter of a constant.
        public static int? ConstantOf(MethodBase method)
        {
            PropertyInfo property = method.IsStatic && method.IsSpecialName && method.Name.StartsWith("get_", StringComparison.Ordinal) && IsStandIn(method.DeclaringType)
                ? method.DeclaringType.GetProperty(method.Name.Substring(4), Statics) : null;

            return property?.IsDefined(typeof(ConstantAttribute), false) == true ? System.Convert.ToInt32(method.Invoke(null, null)) : (int?)null;
        }
    }
}
