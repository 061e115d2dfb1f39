// The host's share of a call under target=split. The C side has copies of fields and of jagged
// arrays, so those are brought in step around it.
using System;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Threading.Tasks;

namespace Hybrid
{
    internal sealed unsafe partial class Call
    {
        // Runs the loop within other bounds. It is null unless the call is split.
        public Action<long[], ParallelOptions> OnHost;

        public Exception HostFailure;

        // The thread-local values are the device's alone.
        bool IsCopied(int index) => kernel.Inputs[index].IsWritten != 0 &&
                                    (kernel.Inputs[index].Kind == InputKind.Scalar || (jagged?[index] != null && kernel.Fields[index] != null));

        // A field that the host has left alone may be the device's to write.
        void TakeIn(int index)
        {
            NativeInput input = kernel.Inputs[index];
            object parent = input.Parent >= 0 ? held[input.Parent] : null;
            FieldInfo field = kernel.Fields[index];

            if (field == null || held[index] == null || !(input.Kind == InputKind.Holder || IsCopied(index))) {
                return;
            }
            object before = held[index];

            held[index] = field.GetValue(parent);
            jagged?[index]?.Copy(true);
            if (input.Kind == InputKind.Scalar && Layout.ToBits(held[index]) != Layout.ToBits(before)) {
                values[index].Bits = Layout.ToBits(held[index]);
            }
        }

        void HandOut(int index)
        {
            if (kernel.Inputs[index].Kind == InputKind.Scalar && held[index] != null) {
                held[index] = Layout.FromBits(values[index].Bits, held[index].GetType());
                Store(index, held[index]);
            }
            jagged?[index]?.Copy(false);
        }

        // No exception may pass through the C side.
        void RunSlice(int pair, long from, long to, int workers)
        {
            var own = (long[])bounds.Clone();

            if (pair >= 0) {
                own[2 * pair] = from;
                own[2 * pair + 1] = to;
            }
            for (int i = 0; i < held.Length; i++) {
                if (IsCopied(i)) {
                    HandOut(i);
                }
            }
            try {
                if (HostFailure == null) {
                    OnHost(own, new ParallelOptions { MaxDegreeOfParallelism = workers });
                }
            } catch (Exception error) {
                HostFailure = error;
            }
            for (int i = 0; i < held.Length; i++) {
                TakeIn(i);
            }
        }

        // A packed array is copied as a whole, so only one side at a time can have it.
        Outcome Split(NativeValue* first, out IntPtr reason)
        {
            SliceRunner runner = RunSlice;
            var host = new NativeHost { Run = Marshal.GetFunctionPointerForDelegate(runner) };

            for (int i = 0; i < held.Length; i++) {
                host.IsWhole |= IsCopied(i) && kernel.Inputs[i].Kind != InputKind.Scalar ? 1 : 0;
            }
            Outcome outcome = Native.be_cil_split(kernel.Handle, first, &host, out reason);

            GC.KeepAlive(runner);
            return outcome;
        }
    }
}
