// A method as the decompiler has it. There is one for each method and form, for the whole process.
using System;
using System.Collections.Concurrent;
using System.Reflection;
using System.Threading;

namespace Hybrid
{
    internal sealed unsafe class Kernel
    {
        static readonly ConcurrentDictionary<MethodInfo, Kernel[]> kernels = new ConcurrentDictionary<MethodInfo, Kernel[]>();

        int hasReported;

        public readonly string Name;
        public readonly IntPtr Handle;
        public readonly string Refusal; // null unless no device can run it
        public readonly bool UsesWorkItem;
        public readonly NativeInput[] Inputs = new NativeInput[0];
        public readonly FieldInfo[] Fields; // of each input, or null

        public static Kernel Of(MethodInfo method, Form form)
        {
            Kernel[] forms = kernels.GetOrAdd(method, unused => new Kernel[(int)Form.Nest + 1]);

            lock (forms) {
                return forms[(int)form] ?? (forms[(int)form] = new Kernel(method, form));
            }
        }

        Kernel(MethodInfo method, Form form)
        {
            Name = (method.DeclaringType != null ? Description.NameOf(method.DeclaringType) + "." : "") + method.Name;
            try {
                var description = new Description(method, form);

                UsesWorkItem = description.UsesWorkItem;
                Handle = Native.be_cil_new(Native.Bytes(description.Json), Native.Bytes(Settings.Options));
                Refusal = Native.Text(Native.be_cil_refusal(Handle));
                Inputs = ListInputs(Handle);
                Fields = Array.ConvertAll(Inputs, input => input.Field >= 0 ? description.Fields[input.Field] : null);
            } catch (DllNotFoundException) {
                Refusal = Name + ": libbreakeven-cil.so, or a library that it needs, cannot be loaded";
            } catch (Exception error) when (Bytecode.IsUnresolved(error)) {
                Refusal = $"{Name}, at IL_0000: reflection cannot describe it: {error.Message}";
            }
        }

        static NativeInput[] ListInputs(IntPtr handle)
        {
            NativeInput* listed;
            var inputs = new NativeInput[Native.be_cil_inputs(handle, out listed)];

            for (int i = 0; i < inputs.Length; i++) {
                inputs[i] = listed[i];
            }
            return inputs;
        }

        // Returns null, or why this delegate for the method cannot run on a device.
        public string Objection(Delegate body) =>
            Refusal ?? (body.GetInvocationList().Length > 1 ? Name + ", at IL_0000: its delegate calls several methods"
                      : body.Method.IsStatic && body.Target != null ? Name + ", at IL_0000: its delegate is bound to an argument" : null);

        public string LabelOf(int input) => Native.Text(Inputs[input].Label);

        public string Explain(bool hasAll) => Handle != IntPtr.Zero ? Native.Text(Native.be_cil_explain(Handle, hasAll ? 1 : 0)) : Refusal + "\n";

        // `reason` starts with a place.
        public void ReportOnHost(string reason)
        {
            if (Interlocked.Exchange(ref hasReported, 1) == 0) {
                Console.Error.WriteLine($"{Name}: warning: this loop runs on the host: {reason}");
            }
        }
    }
}
