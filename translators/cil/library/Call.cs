// One call of a kernel: reads what its inputs hold, hands that to the C side, and writes back.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.InteropServices;

namespace Hybrid
{
    internal sealed unsafe partial class Call
    {
        readonly Kernel kernel;
        readonly object[] arguments; // the delegate's target, then a nest's own or the thread-local values
        readonly long[] bounds;
        readonly object[] held;
        readonly NativeValue[] values;
        readonly DeviceScope scope = DeviceScope.Current;
        Rows[] jagged;

        public string Reason; // why it has not run, or has failed
        public long Result;

        public Call(Kernel kernel, object[] arguments, long[] bounds)
        {
            this.kernel = kernel;
            this.arguments = arguments;
            this.bounds = bounds;
            held = new object[kernel.Inputs.Length];
            values = new NativeValue[held.Length + 1];
        }

        void Object(int input, string flaw) => Reason = Reason ?? $"'{kernel.LabelOf(input)}' {flaw}";

        void Measure(int index, Array array)
        {
            int rank = kernel.Inputs[index].Rank;

            if (rank > array.Rank) {
                jagged = jagged ?? new Rows[held.Length];
                int same = Array.IndexOf(held, array);

                jagged[index] = same < index && jagged[same] != null ? jagged[same] : new Rows(array, rank);
                if (jagged[index].Flaw != null) {
                    Object(index, jagged[index].Flaw);
                }
            }
            fixed (int* extents = values[index].Extents) {
                for (int dim = 0; dim < rank; dim++) {
                    extents[dim] = rank > array.Rank ? jagged[index].Longest[dim] : array.GetLength(dim);
                    if (dim < array.Rank && array.GetLowerBound(dim) != 0) {
                        Object(index, "does not start at 0");
                    }
                }
            }
        }

        // A Nullable comes boxed as its value, or as null.
        static object ValueOf(FieldInfo field, object parent) =>
            Nullable.GetUnderlyingType(field.DeclaringType) == null ? (parent != null || field.IsStatic ? field.GetValue(parent) : null)
            : field.Name == "value" ? parent ?? Activator.CreateInstance(field.FieldType) : parent != null;

        object StandIn(int index, object value)
        {
            Kernel.Reading reading = kernel.Readings[index];

            if (reading.Kind != null && value != null && Receiver.KindOf(value) != reading.Kind) {
                Object(index, "runs other code than the loop was translated for");
            }
            if (reading.IsCopy && kernel.Inputs[index].IsWritten != 0) {
                Object(index, "is written, and is part of a value that can only be read");
            }
            if (value == null && reading.MayNotBeNull) {
                Object(index, "is null");
            }
            return value is Delegate ? new Closure { Target = ((Delegate)value).Target } : value != null && reading.Convert != null ? reading.Convert(value) : value;
        }

        void Read(int index)
        {
            NativeInput input = kernel.Inputs[index];
            FieldInfo field = kernel.Fields[index];
            object parent = input.Parent >= 0 ? held[input.Parent] : null;

            if (input.Kind == InputKind.Bound) {
                values[index].Bits = bounds[input.Number];
            } else if (input.Kind == InputKind.Lengths) {
                values[index].Bits = parent != null ? jagged[input.Parent].Shortest[input.Number] : 0;
            } else if (input.Kind != InputKind.Result) {
                held[index] = StandIn(index, field == null ? arguments[input.Number] : ValueOf(field, parent));
                values[index].IsNull = held[index] == null ? 1 : 0;
                values[index].IsKept = input.Rank > 0 && scope?.Keeps(held[index]) == true ? 1 : 0;
            }
            if (held[index] != null && input.Kind == InputKind.Scalar) {
                values[index].Bits = Layout.ToBits(held[index]);
            } else if (held[index] is object[] && input.Rank == 1 && kernel.Readings[index].Layout == null) {
                Object(index, "holds objects, and is no field");
            } else if (held[index] != null && input.Rank > 0) {
                Measure(index, (Array)held[index]);
            }
        }

        bool ReadAll()
        {
            for (int i = 0; i < held.Length; i++) {
                try {
                    Read(i);
                } catch (Exception error) when (error is ArgumentException || error is TargetInvocationException || error is TypeInitializationException || error is InvalidCastException) {
                    Object(i, "cannot be read: " + (error.InnerException ?? error).Message);
                }
            }
            return Reason == null;
        }

        // Asks the scheduler, which then times the call until be_cil_done().
        public Place Choose()
        {
            fixed (NativeValue* first = values) {
                return ReadAll() ? Native.be_cil_choose(kernel.Handle, first) : Place.Threads;
            }
        }

        // Whether two inputs are one field of one object. A struct is a copy, so its holder is asked.
        bool AreSame(int a, int b)
        {
            int aParent = kernel.Inputs[a].Parent, bParent = kernel.Inputs[b].Parent;

            return a == b || (kernel.Fields[a] != null && kernel.Fields[a] == kernel.Fields[b] && aParent >= 0 && bParent >= 0 &&
                              (held[aParent] is ValueType ? AreSame(aParent, bParent) : ReferenceEquals(held[aParent], held[bParent])));
        }

        void FindSharedFields()
        {
            for (int i = 0; i < held.Length; i++) {
                for (int k = 0; kernel.Inputs[i].Kind == InputKind.Scalar && kernel.Inputs[i].IsWritten != 0 && k < held.Length; k++) {
                    if (k != i && AreSame(i, k)) {
                        Object(i, $"is written, and is the same field as '{kernel.LabelOf(k)}'");
                    }
                }
            }
        }

        // Packing copies each row, so one that is written must be in no other place.
        void FindSharedRows()
        {
            var owners = new Dictionary<Array, int>();

            for (int i = 0; i < held.Length; i++) {
                bool isFirst = kernel.Inputs[i].Rank > 0 && held[i] != null && FirstOf(i) == i;

                foreach (Array row in !isFirst ? new List<Array>() : jagged[i]?.Leaves ?? new List<Array> { (Array)held[i] }) {
                    if (row.Length > 0 && owners.ContainsKey(row) && (IsWritten(i) || IsWritten(owners[row]))) {
                        Object(i, "has a row that is written, and is also somewhere else");
                    }
                    owners[row] = i;
                }
            }
        }

        // Returns the first input that is this same array, and is used.
        int FirstOf(int index)
        {
            int first = 0;

            while (held[first] != held[index] || kernel.Inputs[first].Rank == 0) {
                first++;
            }
            return first;
        }

        bool IsWritten(int index)
        {
            bool isWritten = false;

            for (int i = 0; i < held.Length; i++) {
                isWritten |= held[i] == held[index] && kernel.Inputs[i].IsWritten != 0;
            }
            return isWritten;
        }

        void Provide(int index, List<GCHandle> pins)
        {
            NativeInput input = kernel.Inputs[index];
            if (kernel.Readings[index].Layout != null && held[index] != null) {
                CopyObjects(index);
            }
            Rows rows = jagged?[input.Kind == InputKind.Lengths ? input.Parent : index];
            object dense = input.Kind == InputKind.Lengths ? rows?.LengthsAt(input.Number)
                         : kernel.Readings[index].Layout != null ? copies?[index]?.Block : input.Rank > 0 && rows == null ? held[index] : null;


            if (dense != null) {
                pins.Add(GCHandle.Alloc(dense, GCHandleType.Pinned));
                values[index].Address = pins[pins.Count - 1].AddrOfPinnedObject();
            } else if (rows != null) {
                if (rows.Block == IntPtr.Zero) {
                    rows.Pack(IsWritten(input.Kind == InputKind.Lengths ? input.Parent : index));
                }
                values[index].Address = rows.Block;
            }
        }

        // Returns false if another thread's updates could not be merged with the loop's.
        bool WriteBack(int index)
        {
            if (kernel.Inputs[index].Kind == InputKind.Result) {
                Result = values[index].Bits;
            }
            copies?[index]?.StoreChanges();
            return jagged?[index]?.StoreChanges(values[index]) ?? true;
        }

        // The C side gets the very field that is written, as it does an array's elements.
        Outcome RunWithFieldsFrom(int index)
        {
            while (index < held.Length && !(kernel.Inputs[index].Kind == InputKind.Scalar && kernel.Inputs[index].IsWritten != 0 &&
                                            kernel.Fields[index] != null && held[index] != null)) {
                index++;
            }
            if (index == held.Length) {
                IntPtr reason;

                fixed (NativeValue* first = values) {
                    Outcome result = OnHost != null ? Split(first, out reason) : Native.be_cil_run_within(kernel.Handle, first, scope?.Call ?? IntPtr.Zero, out reason);

                    Reason = Native.Text(reason);
                    return result;
                }
            }
            var path = new List<FieldInfo>();
            int owner = index;
            Outcome outcome = Outcome.NotRun;

            do {
                path.Insert(0, kernel.Fields[owner]);
                owner = kernel.Inputs[owner].Parent;
            } while (owner >= 0 && held[owner] is ValueType && kernel.Fields[owner] != null);
            Pins.Hold(owner >= 0 ? held[owner] : null, path, address => {
                values[index].Address = address;
                outcome = RunWithFieldsFrom(index + 1);
            });
            return outcome;
        }

        Outcome RunPinned(List<GCHandle> pins)
        {
            for (int i = 0; i < held.Length; i++) {
                try {
                    Provide(i, pins);
                } catch (ArgumentException) {
                    Object(i, "cannot be pinned");
                }
            }
            FindSharedFields();
            if (jagged != null) {
                FindSharedRows();
            }
            if (copies != null) {
                FindSharedObjects();
            }
            if (Reason != null) {
                return Outcome.NotRun;
            }
            Outcome outcome = RunWithFieldsFrom(0);

            for (int i = 0; outcome >= Outcome.Done && i < held.Length; i++) {
                if (kernel.Inputs[i].IsWritten != 0 && !WriteBack(i)) {
                    Object(i, "was changed by another thread while the device was using its values");
                    outcome = Outcome.Broken;
                }
            }
            return outcome;
        }

        public Outcome Run()
        {
            var pins = new List<GCHandle>();

            jagged = null;
            copies = null;
            Array.Clear(held, 0, held.Length);
            try {
                return ReadAll() ? RunPinned(pins) : Outcome.NotRun;
            } finally {
                pins.ForEach(pin => pin.Free());
                for (int i = 0; jagged != null && i < jagged.Length; i++) {
                    if (Array.IndexOf(jagged, jagged[i]) == i) {
                        jagged[i]?.Dispose();
                    }
                }
            }
        }

        // Returns what .NET throws for a fault, or null.
        public static Exception ExceptionFor(Outcome outcome)
        {
            switch (outcome) {
            case Outcome.Index: return new IndexOutOfRangeException();
            case Outcome.Division: return new DivideByZeroException();
            case Outcome.Overflow: return new OverflowException();
            case Outcome.Null: return new NullReferenceException();
            case Outcome.Arithmetic: return new ArithmeticException();
            case Outcome.FalseAnnotation: return new InvalidOperationException("An Access attribute is false: the loop uses an element outside its range, or the range does not move one way.");
            case Outcome.Argument: return new ArgumentException("The least value is greater than the greatest.");
            default: return null;
            }
        }
    }
}
