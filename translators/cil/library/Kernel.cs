// A method as the decompiler has it. It lasts as long as the process.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Reflection;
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
            public InstanceLayout Layout; // of the objects in an array; or null
            public bool IsCopy;
            public bool MayNotBeNull;
        }

        static readonly ConcurrentDictionary<MethodInfo, bool> reported = new ConcurrentDictionary<MethodInfo, bool>();

        readonly MethodInfo method, written;
        readonly Form form;
        readonly List<Receiver> receivers = new List<Receiver>();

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
            this.written = written;
            Name = NameOf(written);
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

        Reading ReadingOf(NativeInput input, FieldInfo field) =>
            ReadingOf(input, field, input.Kind == InputKind.Holder && input.Number == 0 ? receivers.Find(receiver => receiver.Field == field)?.Kind : null);

        static Reading ReadingOf(NativeInput input, FieldInfo field, MemberInfo kind) => new Reading {
            Kind = kind,
            Convert = field != null ? Catalog.ConverterFor(kind as Type ?? field.FieldType) : null,
            Layout = field != null && input.Rank > 0 ? InstanceLayout.OfElements(field.FieldType) : null,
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

        static string NameOf(MethodInfo method) => (method.DeclaringType != null ? Description.NameOf(method.DeclaringType) + "." : "") + method.Name;

        // Once for each body.
        public static void ReportOnHost(MethodInfo body, string reason)
        {
            if (reported.TryAdd(body, true)) {
                Console.Error.WriteLine($"{NameOf(body)}: warning: this loop runs on the host: {reason}");
            }
        }

        // `reason` starts with a place.
        public void ReportOnHost(string reason) => ReportOnHost(written, reason);
    }
}
