// Finds the tokens in a method's CIL, which only reflection can resolve. It judges nothing: the
// decompiler decodes the bytes for itself.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using Hybrid.Counterparts;

namespace Hybrid
{
    internal struct Mention
    {
        public OpCode OpCode;
        public int Offset;
        public int Token;
        public MemberInfo Member;
    }

    internal static class Bytecode
    {
        static readonly Dictionary<short, OpCode> opCodes = ListOpCodes();

        static Dictionary<short, OpCode> ListOpCodes()
        {
            var found = new Dictionary<short, OpCode>();

            foreach (FieldInfo field in typeof(OpCodes).GetFields()) {
                var opCode = (OpCode)field.GetValue(null);

                found[opCode.Value] = opCode;
            }
            return found;
        }

        // Those types of the class library whose CIL means the same on a device, as far as it is taken at all.
        static readonly HashSet<string> portable = new HashSet<string> {
            "ArgumentNullException", "ArgumentOutOfRangeException", "ArraySegment", "BinaryPrimitives", "BitConverter", "BitOperations", "Complex", "Convert", "Half", "Index",
            "KeyValuePair", "Math", "MathF", "Nullable", "Point", "PointF", "Range", "Rectangle", "RectangleF", "Size", "SizeF", "TimeSpan", "ValueTuple",
        };

        public static bool IsOfClassLibrary(Type type)
        {
            string assembly = type.Assembly.FullName;

            return assembly.StartsWith("mscorlib,", StringComparison.Ordinal) || assembly.StartsWith("System,", StringComparison.Ordinal) ||
                   assembly.StartsWith("System.", StringComparison.Ordinal);
        }

        // The decompiler knows some of these by name.
        public static bool IsLibrary(MethodBase method)
        {
            Type owner = method.DeclaringType;

            return owner == null || owner.IsArray || IsOfClassLibrary(owner) || (owner.Assembly == typeof(Bytecode).Assembly && owner.Namespace == nameof(Hybrid));
        }

        static bool IsPortable(Type type) =>
            type != null && !type.IsArray && IsOfClassLibrary(type) &&
            (type.IsPrimitive || (type.IsInterface && type.Namespace == "System.Numerics") || portable.Contains((type.DeclaringType ?? type).Name.Split('`')[0]));

        static MethodBody AnyBodyOf(MethodBase method)
        {
            try {
                return method.GetMethodBody();
            } catch (Exception error) when (IsUnresolved(error)) {
                return null;
            }
        }

        // Returns null if it has none that can be read, or none for a device.
        public static MethodBody BodyOf(MethodBase method) => !IsLibrary(method) || IsPortable(method.DeclaringType) ? AnyBodyOf(method) : null;

        public static bool OnlyThrows(MethodBase method)
        {
            byte[] code = !IsLibrary(method) || method.Name.StartsWith("Throw", StringComparison.Ordinal) ? AnyBodyOf(method)?.GetILAsByteArray() : null;
            List<Mention> instructions = Decode(code ?? new byte[0]);

            return instructions.Exists(one => one.OpCode == OpCodes.Throw) && !instructions.Exists(one => one.OpCode == OpCodes.Ret);
        }

        // Returns where the first block with a handler starts, or null. That of a `foreach` does nothing, if its enumerator is the library's.
        public static int? FindHandler(MethodBody body, List<Mention> mentions)
        {
            foreach (ExceptionHandlingClause clause in body.ExceptionHandlingClauses) {
                Predicate<Mention> isInside = one => one.Offset >= clause.HandlerOffset && one.Offset < clause.HandlerOffset + clause.HandlerLength;
                List<Mention> named = mentions.FindAll(isInside);
                var enumerator = named.Count == 2 && named[0].OpCode == OpCodes.Constrained ? named[0].Member as Type : null;

                if (clause.Flags != ExceptionHandlingClauseOptions.Finally || enumerator == null || !named[1].Member.Name.EndsWith("Dispose", StringComparison.Ordinal) ||
                    (Catalog.StandInFor(enumerator) == enumerator && !IsPortable(enumerator)) ||
                    Decode(body.GetILAsByteArray()).FindAll(one => isInside(one) && one.OpCode != OpCodes.Nop).Count != 4) {
                    return clause.TryOffset;
                }
            }
            return null;
        }

        public static bool IsUnresolved(Exception error) => !(error is OutOfMemoryException);

        static long OperandBytes(OperandType type, byte[] code, long at)
        {
            switch (type) {
            case OperandType.InlineNone:
                return 0;
            case OperandType.ShortInlineBrTarget:
            case OperandType.ShortInlineI:
            case OperandType.ShortInlineVar:
                return 1;
            case OperandType.InlineVar:
                return 2;
            case OperandType.InlineI8:
            case OperandType.InlineR:
                return 8;
            case OperandType.InlineSwitch:
                return at + 4 <= code.Length ? 4 + 4L * BitConverter.ToUInt32(code, (int)at) : 4;
            default:
                return 4;
            }
        }

        static MemberInfo Resolve(MethodBase method, OperandType type, int token)
        {
            Type[] ofType = method.DeclaringType.IsGenericType ? method.DeclaringType.GetGenericArguments() : null;
            Type[] ofMethod = method.IsGenericMethod ? method.GetGenericArguments() : null;

            try {
                return type == OperandType.InlineField ? method.Module.ResolveField(token, ofType, ofMethod)
                     : type == OperandType.InlineType ? method.Module.ResolveType(token, ofType, ofMethod)
                     : type == OperandType.InlineTok ? method.Module.ResolveMember(token, ofType, ofMethod)
                     : method.Module.ResolveMethod(token, ofType, ofMethod);
            } catch (Exception error) when (IsUnresolved(error)) {
                return null;
            }
        }

        // Returns what a call of an interface's method comes to for that type, or else the method itself.
        static MemberInfo Implementation(Type type, MethodInfo called)
        {
            if (!called.DeclaringType.IsInterface || !(type.IsValueType || called.IsStatic)) {
                return called;
            }
            try {
                InterfaceMapping map = type.GetInterfaceMap(called.DeclaringType);
                MethodInfo found = map.TargetMethods[Array.FindIndex(map.InterfaceMethods, one => one.MetadataToken == called.MetadataToken)];

                return called.IsGenericMethod ? found.MakeGenericMethod(called.GetGenericArguments()) : found;
            } catch (Exception error) when (IsUnresolved(error)) {
                return called;
            }
        }

        // Lists the instructions, as far as they can be decoded, with their tokens.
        static List<Mention> Decode(byte[] code)
        {
            var instructions = new List<Mention>();
            OpCode opCode;

            for (long at = 0; at < code.Length; at += OperandBytes(opCode.OperandType, code, at)) {
                bool isLong = code[at] == 0xfe && at + 1 < code.Length;

                if (!opCodes.TryGetValue((short)(isLong ? 0xfe00 | code[at + 1] : code[at]), out opCode)) {
                    break;
                }
                at += opCode.Size;
                OperandType type = opCode.OperandType;
                bool names = type == OperandType.InlineField || type == OperandType.InlineMethod || type == OperandType.InlineType || type == OperandType.InlineTok;

                instructions.Add(new Mention { OpCode = opCode, Offset = (int)at - opCode.Size, Token = names && at + 4 <= code.Length ? BitConverter.ToInt32(code, (int)at) : 0 });
            }
            return instructions;
        }

        // Lists the fields, methods and types that the code names. A token that stands for two methods is left out.
        public static List<Mention> Mentions(MethodBase method, byte[] code)
        {
            var mentions = new List<Mention>();
            var meanings = new Dictionary<int, MemberInfo>();
            Mention before = default(Mention);

            foreach (Mention instruction in Decode(code)) {
                Mention mention = instruction;

                mention.Member = mention.Token != 0 ? Resolve(method, mention.OpCode.OperandType, mention.Token) : null;
                if (before.OpCode == OpCodes.Constrained && before.Member is Type && mention.Member is MethodInfo) {
                    mention.Member = Implementation((Type)before.Member, (MethodInfo)mention.Member);
                }
                if (mention.Member != null) {
                    meanings[mention.Token] = !meanings.ContainsKey(mention.Token) || mention.Member.Equals(meanings[mention.Token]) ? mention.Member : null;
                    mentions.Add(mention);
                }
                before = mention;
            }
            return mentions.FindAll(mention => meanings[mention.Token] != null);
        }
    }
}
