// A method as the decompiler has it. It lasts as long as the process.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Reflection;
using System.Threading;
using Hybrid.Counterparts;

namespace Hybrid
{
    internal sealed unsafe class Kernel
    {
        // For one body. Each has other targets for its virtual calls and delegates.
        const int MaxKernels = 8;

        static readonly ConcurrentDictionary<MethodInfo, List<Kernel>> kernels = new ConcurrentDictionary<MethodInfo, List<Kernel>>();

        // How an input's value is made ready for the C side.
        public struct Reading
        {
            public Func<object, object> Convert; // to its stand-in; or null
            public MemberInfo Kind; // that it has to be of; or null
            public bool IsCopy;
            public bool MayNotBeNull;
        }

        readonly MethodInfo method;
        readonly Form form;
        readonly List<Receiver> receivers = new List<Receiver>();
        int hasReported;

        public readonly string Name;
        public readonly IntPtr Handle;
        public readonly string Refusal; // null unless no device can run it
        public readonly bool UsesWorkItem;
        public readonly NativeInput[] Inputs = new NativeInput[0];
        public readonly FieldInfo[] Fields; // of each input, or null
        public readonly Reading[] Readings;

        public static Kernel Of(MethodInfo method, Form form) => Of(method, null, form, method);

        // `written` is the user's own body, if this one only calls that.
        public static Kernel Of(Delegate body, Form form, MethodInfo written = null) => Of(body.Method, body.Target, form, written ?? body.Method);

        static Kernel Of(MethodInfo method, object target, Form form, MethodInfo written)
        {
            List<Kernel> known = kernels.GetOrAdd(written, unused => new List<Kernel>());

            lock (known) {
                int count = 0;

                foreach (Kernel kernel in known) {
                    if (kernel.method == method && kernel.form == form && (kernel.Suits(target) || ++count == MaxKernels)) {
                        return kernel;
                    }
                }
                known.Add(new Kernel(method, target, form, written));
                return known[known.Count - 1];
            }
        }

        bool Suits(object target)
        {
            foreach (Receiver receiver in receivers) {
                if (!receiver.IsAsBefore(target)) {
                    return false;
                }
            }
            return true;
        }

        Kernel(MethodInfo method, object target, Form form, MethodInfo written)
        {
            this.method = method;
            this.form = form;
            Name = (written.DeclaringType != null ? Description.NameOf(written.DeclaringType) + "." : "") + written.Name;
            try {
                var description = new Description(method, target, form);

                receivers = description.Receivers;
                UsesWorkItem = description.UsesWorkItem;
                Handle = Native.be_cil_new(Native.Bytes(description.Json), Native.Bytes(Settings.Options));
                Refusal = Native.Text(Native.be_cil_refusal(Handle));
                Inputs = ListInputs(Handle);
                Fields = Array.ConvertAll(Inputs, input => input.Field >= 0 ? description.Fields[input.Field] : null);
                Readings = Array.ConvertAll(Inputs, input => ReadingOf(input, input.Field >= 0 ? description.Fields[input.Field] : null));
            } catch (DllNotFoundException) {
                Refusal = Name + ": libbreakeven-cil.so, or a library that it needs, cannot be loaded";
            } catch (Exception error) when (Bytecode.IsUnresolved(error)) {
                Refusal = $"{Name}, at IL_0000: reflection cannot describe it: {error.Message}";
            }
        }

        Reading ReadingOf(NativeInput input, FieldInfo field) => new Reading {
            Kind = input.Kind == InputKind.Holder && input.Number == 0 ? receivers.Find(receiver => receiver.Field == field)?.Kind : null,
            Convert = field != null ? Catalog.ConverterFor(field.FieldType) : null,
            IsCopy = field != null && input.Kind == InputKind.Scalar && (Catalog.IsStandIn(field.DeclaringType) || Nullable.GetUnderlyingType(field.DeclaringType) != null),
            MayNotBeNull = field != null && !field.FieldType.IsValueType && Catalog.StandInFor(field.FieldType).IsValueType,
        };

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
