// Finds the tokens in a method's CIL, which only reflection can resolve. It judges nothing: the
// decompiler decodes the bytes for itself.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;

namespace Hybrid
{
    internal struct Mention
    {
        public OpCode OpCode;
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

        // The class library's methods are known by name. Its tuples are plain structs like any other.
        public static bool IsLibrary(MethodBase method)
        {
            Type owner = method.DeclaringType;
            string assembly = method.Module.Assembly.GetName().Name;

            return owner == null || owner.IsArray || owner.Assembly == typeof(Bytecode).Assembly ||
                   ((assembly == "mscorlib" || assembly == "System" || assembly.StartsWith("System.", StringComparison.Ordinal)) &&
                    !owner.Name.StartsWith("ValueTuple`", StringComparison.Ordinal));
        }

        // Returns null if it has none that can be read.
        public static MethodBody BodyOf(MethodBase method)
        {
            try {
                return IsLibrary(method) ? null : method.GetMethodBody();
            } catch (Exception error) when (IsUnresolved(error)) {
                return null;
            }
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
                     : (MemberInfo)method.Module.ResolveMethod(token, ofType, ofMethod);
            } catch (Exception error) when (IsUnresolved(error)) {
                return null;
            }
        }

        // Lists the fields, methods and types that the code names, as far as it can be decoded.
        public static List<Mention> Mentions(MethodBase method, byte[] code)
        {
            var mentions = new List<Mention>();
            OpCode opCode;

            for (long at = 0; at < code.Length; at += OperandBytes(opCode.OperandType, code, at)) {
                bool isLong = code[at] == 0xfe && at + 1 < code.Length;

                if (!opCodes.TryGetValue((short)(isLong ? 0xfe00 | code[at + 1] : code[at]), out opCode)) {
                    break;
                }
                at += opCode.Size;
                OperandType type = opCode.OperandType;
                bool names = type == OperandType.InlineField || type == OperandType.InlineMethod || type == OperandType.InlineType;
                int token = names && at + 4 <= code.Length ? BitConverter.ToInt32(code, (int)at) : 0;
                MemberInfo member = token != 0 ? Resolve(method, type, token) : null;

                if (member != null) {
                    mentions.Add(new Mention { OpCode = opCode, Token = token, Member = member });
                }
            }
            return mentions;
        }
    }
}
