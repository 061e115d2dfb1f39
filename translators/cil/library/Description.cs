// Writes what reflection knows of a method, and of all that it may call, as the decompiler's JSON.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Text;
using Hybrid.Counterparts;

namespace Hybrid
{
    internal enum Form { For, For2D, Local, Nest }

    // Things in the order in which they were first mentioned.
    internal sealed class Numbering<T>
    {
        readonly Dictionary<T, int> numbers = new Dictionary<T, int>();

        public readonly List<T> Items = new List<T>();

        public string NumberOf(T item)
        {
            if (!numbers.ContainsKey(item)) {
                numbers[item] = Items.Count;
                Items.Add(item);
            }
            return Description.Number(numbers[item]);
        }
    }

    internal sealed class Description
    {
        // Generic code can mention ever new methods and types. Those past this stay undescribed.
        const int MaxOpened = 1000;

        readonly Numbering<Type> types = new Numbering<Type>();
        readonly Numbering<FieldInfo> fields = new Numbering<FieldInfo>();
        readonly Numbering<MethodBase> methods = new Numbering<MethodBase>();

        readonly List<string> dispatches = new List<string>();
        readonly HashSet<Tuple<FieldInfo, MethodBase>> dispatched = new HashSet<Tuple<FieldInfo, MethodBase>>();

        public readonly string Json;
        public readonly List<Receiver> Receivers = new List<Receiver>(); // on whose kinds it relies

        public List<FieldInfo> Fields => fields.Items;

        public bool UsesWorkItem => methods.Items.Exists(method => method.DeclaringType == typeof(WorkItem));

        public Description(MethodInfo method, object target, Form form)
        {
            methods.NumberOf(method);
            string locals = types.NumberOf(form == Form.Local ? method.ReturnType.MakeArrayType() : typeof(void));
            var methodTexts = new List<string>();
            var fieldTexts = new List<string>();
            var typeTexts = new List<string>();

            while (Extend(methodTexts, methods.Items, DescribeMethod) | Extend(fieldTexts, fields.Items, DescribeField) |
                   Extend(typeTexts, types.Items, DescribeType) || Dispatch(target)) {
            }
            Receivers.ForEach(receiver => receiver.Value = null);
            Json = Object("form", Text(form.ToString().ToLowerInvariant()), "locals", locals,
                          "saturates", Flag(Truncate(1e30) > 0), "orders_zeros", Flag(1 / Largest(0.0, -1 / double.PositiveInfinity) > 0),
                          "rounds_once", Flag(Narrow(0x8000008000000001) > Narrow(0x8000000000000000)),
                          "methods", List(methodTexts), "fields", List(fieldTexts), "types", List(typeTexts),
                          "dispatches", List(dispatches), "work_item", Flag(UsesWorkItem), "annotations", DescribeAnnotations(method));
        }

        static bool IsVirtual(MethodBase method) =>
            method.IsVirtual && !method.IsFinal && !method.IsStatic && (!method.DeclaringType.IsSealed || method.DeclaringType.IsSubclassOf(typeof(Delegate)));

        // Finds the targets of the virtual calls that have been met. Returns whether there are new ones.
        bool Dispatch(object target)
        {
            List<MethodBase> calls = methods.Items.FindAll(method => IsVirtual(method) && method.DeclaringType != typeof(object));
            List<Receiver> all = calls.Count > 0 && methods.Items.Count < MaxOpened ? Receiver.FindAll(target, fields.Items) : new List<Receiver>();
            int count = dispatches.Count;

            foreach (Receiver receiver in all) {
                foreach (MethodInfo called in calls.FindAll(call => !dispatched.Contains(Tuple.Create(receiver.Field, call)))) {
                    MethodInfo found = receiver.TargetOf(called);

                    if (found != null && all.TrueForAll(other => other.Field != receiver.Field || other.Kind == receiver.Kind)) {
                        dispatched.Add(Tuple.Create(receiver.Field, (MethodBase)called));
                        Receivers.Add(receiver);
                        dispatches.Add(Object("field", receiver.Field != null ? NumberOf(receiver.Field) : null, "called", methods.NumberOf(called),
                                              "target", methods.NumberOf(found), "closure", receiver.Value is Delegate ? NumberOf(Closure.TargetField) : null));
                    }
                }
            }
            return dispatches.Count > count;
        }

        string NumberOf(Type type) => types.NumberOf(Catalog.StandInFor(type));

        static string Describe(AccessAttribute attribute, bool isShared) =>
            Object("text", Text(attribute.Text), "file", Text(attribute.File), "line", Number(attribute.Line), "shared", Flag(isShared));

        static string DescribeAnnotations(MethodInfo body)
        {
            var texts = new List<string>();

            foreach (AccessAttribute attribute in body.DeclaringType != null ? AccessAttribute.On(body) : new AccessAttribute[0]) {
                texts.Add(Describe(attribute, false));
            }
            foreach (MethodInfo around in AccessAttribute.MethodsAround(body)) {
                texts.AddRange(Array.ConvertAll(AccessAttribute.On(around), attribute => Describe(attribute, attribute.MayBeIn(around))));
            }
            return texts.Count > 0 ? List(texts) : null;
        }

        // Run times differ in these, so this one is asked.
        [MethodImpl(MethodImplOptions.NoInlining)] static int Truncate(double real) => (int)real;
        [MethodImpl(MethodImplOptions.NoInlining)] static float Narrow(ulong integer) => integer;
        [MethodImpl(MethodImplOptions.NoInlining)] static double Largest(double a, double b) => Math.Max(a, b);

        static bool Extend<T>(List<string> texts, List<T> items, Func<T, bool, string> describe)
        {
            bool isBehind = texts.Count < items.Count;

            while (texts.Count < items.Count) {
                texts.Add(describe(items[texts.Count], texts.Count < MaxOpened));
            }
            return isBehind;
        }

        public static string Number(int value) => value.ToString(System.Globalization.CultureInfo.InvariantCulture);

        static string Flag(bool value) => value ? "true" : null;

        static string List(List<string> texts) => "[" + string.Join(",", texts) + "]";

        static string Text(string text)
        {
            var quoted = new StringBuilder("\"");

            foreach (char letter in text ?? "") {
                quoted.Append(letter < ' ' || letter == '"' || letter == '\\' ? '?' : letter);
            }
            return quoted.Append('"').ToString();
        }

        // Takes each key and then its value. One whose value is null is left out.
        static string Object(params string[] pairs)
        {
            var members = new List<string>();

            for (int i = 0; i < pairs.Length; i += 2) {
                if (pairs[i + 1] != null) {
                    members.Add(Text(pairs[i]) + ":" + pairs[i + 1]);
                }
            }
            return "{" + string.Join(",", members) + "}";
        }

        public static string NameOf(Type type) =>
            type.HasElementType || type.IsGenericParameter ? type.Name
            : type.IsNested ? NameOf(type.DeclaringType) + "." + type.Name
            : type.Namespace != null ? type.Namespace + "." + type.Name : type.Name;

        string DescribeInstance(Type type) =>
            Object("name", Text(NameOf(type)), "kind", Text("struct"), "instance", Flag(true), "size", Number(InstanceLayout.Of(type).SizeBytes),
                   "fields", List(InstanceLayout.Of(type).Fields.ConvertAll(NumberOf)));

        static Type ElementOf(Type type) =>
            InstanceLayout.OfElements(type) != null ? typeof(Instance<>).MakeGenericType(type.GetElementType())
            : type.IsArray && !Catalog.KeepsLayout(type.GetElementType()) ? typeof(object) : type.GetElementType();

        string DescribeType(Type type, bool mayOpen)
        {
            if (type.IsGenericType && type.GetGenericTypeDefinition() == typeof(Instance<>)) {
                return DescribeInstance(type.GetGenericArguments()[0]);
            }
            string scalar = Layout.ScalarOf(type);
            bool isStruct = scalar == null && type != typeof(void) && mayOpen && Layout.IsPlainStruct(type);
            bool hasElement = type.IsByRef || type.IsArray;
            string kind = type == typeof(void) ? "void" : scalar != null ? "number" : isStruct ? "struct" : type.IsArray ? "array"
                        : type.IsByRef ? "pointer" : type.IsValueType || type.IsPointer || type.IsGenericParameter ? "other" : "object";

            return Object("name", Text(NameOf(type)), "kind", Text(kind), "scalar", scalar != null ? Text(scalar) : null,
                          "element", hasElement ? NumberOf(ElementOf(type)) : null,
                          "rank", type.IsArray ? Number(type.GetArrayRank()) : null,
                          "size", isStruct ? Number(Layout.SizeOf(type)) : null,
                          "fields", isStruct ? List(Layout.PartsOf(type).ConvertAll(NumberOf)) : null);
        }

        // The same field may have several FieldInfos, as it is reached from this type or that.
        string NumberOf(FieldInfo field) => fields.NumberOf(field.DeclaringType.GetField(field.Name,
            Layout.Members | BindingFlags.Static | BindingFlags.DeclaredOnly));

        string DescribeField(FieldInfo field, bool mayOpen)
        {
            bool isInStruct = !field.IsStatic && Layout.ScalarOf(field.DeclaringType) == null && Layout.IsPlainStruct(field.DeclaringType);
            int? offset = isInStruct ? Layout.OffsetOf(field) : InstanceLayout.Of(field.DeclaringType)?.OffsetOf(field);
            FieldInfo carrier = isInStruct ? Layout.CarrierOf(field) : field;

            return Object("name", Text(field.Name), "type", NumberOf(field.FieldType), "owner", NumberOf(field.DeclaringType),
                          "static", Flag(field.IsStatic), "per_thread", Flag(field.IsStatic && field.IsDefined(typeof(ThreadStaticAttribute), false)),
                          "offset", offset != null ? Number(offset.Value) : null, "carrier", carrier != field ? NumberOf(carrier) : null,
                          "data", (field.Attributes & FieldAttributes.HasFieldRVA) != 0 ? Text(Convert.ToBase64String(Layout.DataOf(field))) : null);
        }

        string Tokens<T>(List<Mention> mentions, Func<T, string> numberOf) where T : MemberInfo
        {
            var pairs = new List<string>();

            foreach (Mention mention in mentions) {
                if (mention.Member is T && mention.OpCode != OpCodes.Ldftn) {
                    pairs.Add(mention.Token.ToString("x"));
                    pairs.Add(numberOf((T)mention.Member));
                }
            }
            return Object(pairs.ToArray());
        }

        string DescribeMethod(MethodBase method, bool mayOpen)
        {
            Type owner = method.DeclaringType ?? typeof(object);
            MethodBase source = (mayOpen ? Catalog.CounterpartOf(method) : null) ?? method;
            int? constant = Catalog.ConstantOf(source);
            bool onlyThrows = Bytecode.OnlyThrows(source);
            MethodBody body = mayOpen && constant == null && (!onlyThrows || method == methods.Items[0]) ? Bytecode.BodyOf(source) : null;
            byte[] code = body?.GetILAsByteArray();
            List<Mention> mentions = Bytecode.Mentions(source, code ?? new byte[0]);
            int? handled = body != null ? Bytecode.FindHandler(body, mentions) : null;
            var parameters = new List<string>();
            var names = new List<string>();
            var locals = new List<string>();

            if (!source.IsStatic) {
                parameters.Add(NumberOf(owner.IsValueType ? owner.MakeByRefType() : owner));
                names.Add(Text("this"));
            }
            foreach (ParameterInfo parameter in source.GetParameters()) {
                parameters.Add(NumberOf(parameter.ParameterType));
                names.Add(Text(parameter.Name));
            }
            foreach (LocalVariableInfo local in body != null ? body.LocalVariables : new LocalVariableInfo[0]) {
                locals.Add(NumberOf(local.LocalType));
            }
            return Object("owner", source != method ? NumberOf(owner) : types.NumberOf(owner), "name", Text(method.Name), "this", Flag(!method.IsStatic),
                          "virtual", Flag(source == method && IsVirtual(method)), "library", Flag(source == method && Bytecode.IsLibrary(method)),
                          "only_throws", Flag(onlyThrows), "constant", constant != null ? Number(constant.Value) : null,
                          "params", List(parameters), "names", List(names), "locals", List(locals),
                          "result", NumberOf((source as MethodInfo)?.ReturnType ?? typeof(void)),
                          "handled", handled != null ? Number(handled.Value) : null,
                          "code", code != null ? Text(Convert.ToBase64String(code)) : null,
                          "types", Tokens<Type>(mentions, NumberOf), "fields", Tokens<FieldInfo>(mentions, NumberOf),
                          "methods", Tokens<MethodBase>(mentions, methods.NumberOf));
        }
    }
}
