// Calls a workload's method for C, with copies of C's arrays. ../host/breakeven-managed.h has the other side.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.InteropServices;

namespace Hybrid
{
    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct Argument
    {
        public byte* Address;
        public long ElementBytes, Kind, Rank;
        public fixed long Extents[8];
    }

    internal static unsafe class Server
    {
        enum Step { In, Call, Out }

        const long KindReal = 1, KindStruct = 2;

        delegate int Handler(Step step, Argument* arguments, int count);

        // A batch of calls is copied in, then made, then copied out, each in the same order.
        static readonly Queue<object[]> waiting = new Queue<object[]>(), done = new Queue<object[]>();
        static readonly Handler handler = Handle;
        static MethodInfo entry;
        static bool isNest;

        public static void Start(MethodInfo method, bool nest, IntPtr address)
        {
            entry = method;
            isNest = nest;
            *(IntPtr*)address = Marshal.GetFunctionPointerForDelegate(handler);
        }

        static void Check(string name, Type type, Argument* argument)
        {
            Type element = type;
            int rank = 0;

            for (; element.IsArray; element = element.GetElementType()) {
                rank += element.GetArrayRank();
            }
            string scalar = Layout.ScalarOf(element);
            long kind = scalar == null ? KindStruct : scalar[0] == 'f' ? KindReal : 0;

            if (!element.IsValueType || kind != argument->Kind || Layout.SizeOf(element) != argument->ElementBytes ||
                (rank != argument->Rank && (rank != 1 || argument->Rank == 0))) {
                throw new RefusedException($"'{name}' is {type.Name} in C#, but in C it has rank {argument->Rank}, and " +
                    $"{(argument->Kind == KindStruct ? "structs" : argument->Kind == KindReal ? "reals" : "integers")} of {argument->ElementBytes} bytes");
            }
        }

        static long BytesFrom(Argument* argument, int dim) =>
            dim == argument->Rank ? argument->ElementBytes : argument->Extents[dim] * BytesFrom(argument, dim + 1);

        // The array stands for the dimensions from `dim` on. One of rank 1 may stand for several.
        static Array Make(Type type, Argument* argument, int dim)
        {
            Type element = type.GetElementType();
            var extents = new long[type.GetArrayRank()];

            for (int i = 0; i < extents.Length; i++) {
                extents[i] = extents.Length == 1 && !element.IsArray ? BytesFrom(argument, dim) / argument->ElementBytes : argument->Extents[dim + i];
            }
            Array array = Array.CreateInstance(element, extents);

            for (int i = 0; element.IsArray && i < array.Length; i++) {
                array.SetValue(Make(element, argument, dim + 1), i);
            }
            return array;
        }

        static void Copy(Array array, Argument* argument, int dim, byte* address, bool leavesArray)
        {
            var rows = array as Array[];

            if (rows == null) {
                Layout.Copy(array, address, Math.Min(BytesFrom(argument, dim), array.LongLength * argument->ElementBytes), leavesArray);
            }
            for (int i = 0; rows != null && i < rows.Length; i++) {
                Copy(rows[i], argument, dim + 1, address + i * BytesFrom(argument, dim + 1), leavesArray);
            }
        }

        static object CopyIn(ParameterInfo parameter, Argument* argument)
        {
            Type type = parameter.ParameterType;

            Check(parameter.Name, type, argument);
            Array array = type.IsArray ? Make(type, argument, 0) : Array.CreateInstance(type, 1);

            Copy(array, argument, 0, argument->Address, false);
            return type.IsArray ? array : array.GetValue(0);
        }

        // After the parameters comes the result, whose size is 0 if there is none.
        static object[] CopyAllIn(Argument* arguments, int count)
        {
            ParameterInfo[] parameters = entry.GetParameters();
            var values = new object[count];

            if (parameters.Length != count || (entry.ReturnType == typeof(void)) != (arguments[count].ElementBytes == 0)) {
                throw new RefusedException($"'{entry.Name}' has to have the {count} parameters, and the result, that it has in C");
            }
            if (entry.ReturnType != typeof(void)) {
                Check("the result", entry.ReturnType, &arguments[count]);
            }
            for (int i = 0; i < count; i++) {
                values[i] = CopyIn(parameters[i], &arguments[i]);
            }
            return values;
        }

        static void Call(object[] values, Argument* result)
        {
            object returned = isNest ? Polyhedral.Invoke(entry, values) : entry.Invoke(null, values);

            if (returned != null) {
                long bits = Layout.ToBits(returned);

                Buffer.MemoryCopy(&bits, result->Address, result->ElementBytes, result->ElementBytes);
            }
            done.Enqueue(values);
        }

        static void CopyAllOut(object[] values, Argument* arguments)
        {
            for (int i = 0; i < values.Length; i++) {
                if (values[i] is Array) {
                    Copy((Array)values[i], &arguments[i], 0, arguments[i].Address, true);
                }
            }
        }

        // Returns 0, or else the status with which the process is to end.
        static int Handle(Step step, Argument* arguments, int count)
        {
            bool isAlone = step == Step.Call && waiting.Count == 0; // its caller does not use the hooks

            try {
                if (step == Step.In || isAlone) {
                    waiting.Enqueue(CopyAllIn(arguments, count));
                }
                if (step == Step.Call) {
                    Call(waiting.Dequeue(), &arguments[count]);
                }
                if (step == Step.Out || isAlone) {
                    CopyAllOut(done.Dequeue(), arguments);
                    GC.Collect(); // or it would be a timed call that pays for these copies
                }
                return 0;
            } catch (Exception error) {
                Exception cause = error is TargetInvocationException ? error.InnerException : error;

                cause = (cause as AggregateException)?.InnerException ?? cause;
                Console.Error.WriteLine(cause is RefusedException ? cause.Message : $"{entry.Name} threw {cause.GetType().Name}: {cause.Message}");
                return 1;
            }
        }
    }
}
