using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Hybrid
{
    /// <summary>
    /// Lets some arrays stay on the device from loop to loop, until it is disposed of. Meanwhile only
    /// this thread's loops may use them, except right after <see cref="Synchronize"/>.
    /// </summary>
    public sealed class DeviceScope : IDisposable
    {
        [ThreadStatic] internal static DeviceScope Current;

        readonly List<GCHandle> pins = new List<GCHandle>();
        readonly DeviceScope outer = Current;
        IntPtr call;
        bool isDisposed;

        /// <param name="arrays">Each holds numbers or plain structs; it is not jagged.</param>
        public DeviceScope(params Array[] arrays)
        {
            foreach (Array array in arrays ?? new Array[1]) {
                if (array == null || !array.GetType().GetElementType().IsValueType) {
                    throw new ArgumentException("each has to be an array of numbers or plain structs", nameof(arrays));
                }
            }
            try {
                Array.ForEach(arrays, array => pins.Add(GCHandle.Alloc(array, GCHandleType.Pinned)));
            } catch (ArgumentException) {
                pins.ForEach(pin => pin.Free());
                throw;
            }
            Current = this;
        }

        // Nested scopes share the outermost one's call, which begins with the first loop that needs it.
        internal IntPtr Call => outer != null ? outer.Call : call = call != IntPtr.Zero ? call : Native.be_cil_scope_new();

        internal bool Keeps(object array) => pins.Exists(pin => pin.Target == array) || outer?.Keeps(array) == true;

        // Runs code of the host's, whose own loops have no part in the scope.
        internal static void Outside(Action action)
        {
            DeviceScope scope = Current;

            scope?.Synchronize();
            Current = null;
            try {
                action();
            } finally {
                Current = scope;
            }
        }

        /// <summary>Brings the arrays back, so that C# can read or change them before the next loop.</summary>
        public void Synchronize()
        {
            IntPtr begun = call;

            if (!isDisposed && !IsOpenHere) {
                throw new InvalidOperationException("a DeviceScope can be used only by the thread that opened it, and not from a loop's body");
            }
            outer?.Synchronize();
            call = IntPtr.Zero;
            string failure = begun != IntPtr.Zero ? Native.Text(Native.be_cil_scope_end(begun)) : null;

            if (failure != null) {
                throw new InvalidOperationException("the device failed, and its results are lost: " + failure);
            }
        }

        bool IsOpenHere
        {
            get {
                DeviceScope scope = Current;

                while (scope != null && scope != this) {
                    scope = scope.outer;
                }
                return scope == this;
            }
        }

        /// <summary>Brings the arrays back for good.</summary>
        public void Dispose()
        {
            if (isDisposed) {
                return;
            }
            if (Current != this) {
                throw new InvalidOperationException("a DeviceScope has to be disposed of by the thread that opened it, after those inside it");
            }
            try {
                Synchronize();
            } finally {
                isDisposed = true;
                Current = outer;
                pins.ForEach(pin => pin.Free());
            }
        }
    }
}
