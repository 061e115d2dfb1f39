// The C side of the library; ../native.h has the contracts.
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Hybrid
{
    internal enum InputKind { Holder, Scalar, Array, Lengths, Bound, Result }

    internal enum Place { OneCore, Threads, Device }

    internal enum Outcome
    {
        Throws = -4, BadAnnotation, Broken, NotRun, Done, Index, Division, Overflow, Null, Arithmetic, Argument, FalseAnnotation
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct NativeInput
    {
        public InputKind Kind;
        public int Parent, Field, Number, Rank, IsWritten;
        public IntPtr Label;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct NativeValue
    {
        public long Bits;
        public IntPtr Address;
        public fixed int Extents[8];
        public int IsNull, IsKept, IsAtomic, ElementBytes, UpdateOperator, UpdateType;
    }

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    internal delegate void SliceRunner(int pair, long from, long to, int workers);

    [StructLayout(LayoutKind.Sequential)]
    internal struct NativeHost
    {
        public IntPtr Run;
        public int IsWhole;
    }

    internal static unsafe class Native
    {
        const string Library = "libbreakeven-cil.so";

        [DllImport(Library)] public static extern IntPtr be_cil_new(byte[] description, byte[] options);
        [DllImport(Library)] public static extern IntPtr be_cil_refusal(IntPtr method);
        [DllImport(Library)] public static extern int be_cil_inputs(IntPtr method, out NativeInput* inputs);
        [DllImport(Library)] public static extern IntPtr be_cil_obstacle(IntPtr method);
        [DllImport(Library)] public static extern int be_cil_shares();
        [DllImport(Library)] public static extern Place be_cil_choose(IntPtr method, NativeValue* values);
        [DllImport(Library)] public static extern void be_cil_done(IntPtr method);
        [DllImport(Library)] public static extern Outcome be_cil_run_within(IntPtr method, NativeValue* values, IntPtr scope, out IntPtr reason);
        [DllImport(Library)] public static extern IntPtr be_cil_scope_new();
        [DllImport(Library)] public static extern IntPtr be_cil_scope_end(IntPtr scope);
        [DllImport(Library)] public static extern Outcome be_cil_split(IntPtr method, NativeValue* values, NativeHost* host, out IntPtr reason);
        [DllImport(Library)] public static extern int be_cil_store(NativeValue* value, IntPtr row, byte* after, byte* before, long sizeBytes);
        [DllImport(Library)] public static extern IntPtr be_cil_explain(IntPtr method, int hasAll);

        public static byte[] Bytes(string text) => Encoding.UTF8.GetBytes(text + "\0");

        public static string Text(IntPtr bytes)
        {
            int length = 0;

            while (bytes != IntPtr.Zero && ((byte*)bytes)[length] != 0) {
                length++;
            }
            return bytes != IntPtr.Zero ? Encoding.UTF8.GetString((byte*)bytes, length) : null;
        }
    }
}
