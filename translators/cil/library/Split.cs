// The host's share of a call under target=split. The C side has copies of jagged arrays, so those
// are brought in step around it.
using System;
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
        bool IsCopied(int index) => kernel.Inputs[index].IsWritten != 0 && jagged?[index] != null && kernel.Fields[index] != null;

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
                    jagged[i].StoreChanges(values[i]);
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
                if (IsCopied(i)) {
                    jagged[i].Load();
                }
            }
        }

        // A packed array is copied as a whole, so only one side at a time can have it.
        Outcome Split(NativeValue* first, out IntPtr reason)
        {
            SliceRunner runner = RunSlice;
            var host = new NativeHost { Run = Marshal.GetFunctionPointerForDelegate(runner) };

            for (int i = 0; i < held.Length; i++) {
                host.IsWhole |= IsCopied(i) ? 1 : 0;
            }
            Outcome outcome = Native.be_cil_split(kernel.Handle, first, &host, out reason);

            GC.KeepAlive(runner);
            return outcome;
        }
    }
}
