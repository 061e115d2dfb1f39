// A jagged array as one dense block, whose shorter rows are padded, and the lengths of its rows.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Hybrid
{
    internal sealed unsafe class Rows : IDisposable
    {
        // Padding may take this many times the elements themselves, and this much besides.
        const double MaxPadding = 16, FreeElements = 1 << 20;

        // Threads that write neighbouring rows then share no line of the cache, if the rows fill theirs.
        const long Alignment = 128;

        readonly Array array;
        readonly int rank;
        readonly int[][] lengths;
        readonly List<Array> leaves = new List<Array>();
        readonly List<long> offsets = new List<long>(); // of each leaf in the block, in elements
        int elementBytes;
        IntPtr allocation;
        byte* before; // what the block held when it was last in step with the rows, if it is written

        public readonly int[] Longest, Shortest; // at each level
        public readonly string Flaw; // null unless it cannot be packed
        public IntPtr Block;

        public List<Array> Leaves => leaves;

        public Rows(Array array, int rank)
        {
            double count = 0, padded = 1;

            this.array = array;
            this.rank = rank;
            lengths = new int[rank][];
            Longest = new int[rank];
            Shortest = Array.ConvertAll(Longest, unused => int.MaxValue);
            bool hasAll = Measure(array, 0, ref count);

            for (int level = 0; level < rank; level++) {
                Shortest[level] = Math.Min(Shortest[level], Longest[level]);
                padded *= Math.Max(Longest[level], 1);
            }
            Flaw = !hasAll ? "has a row that is null" : padded > MaxPadding * count + FreeElements ? "has rows of very different lengths" : null;
        }

        bool Measure(Array row, int level, ref double count)
        {
            if (row == null) {
                return false;
            }
            Longest[level] = Math.Max(Longest[level], row.Length);
            Shortest[level] = Math.Min(Shortest[level], row.Length);
            count += row.Length;
            foreach (object inner in level + 1 < rank ? (object[])row : Array.Empty<object>()) {
                if (!Measure((Array)inner, level + 1, ref count)) {
                    return false;
                }
            }
            return true;
        }

        void Gather(Array row, int level, long index)
        {
            lengths[level][index] = row.Length;
            if (level + 1 == rank) {
                leaves.Add(row);
                offsets.Add(index * Longest[level]);
            }
            for (int i = 0; level + 1 < rank && i < row.Length; i++) {
                Gather((Array)((object[])row)[i], level + 1, index * Longest[level] + i);
            }
        }

        public int[] LengthsAt(int level) => lengths[level];

        public void Pack(bool isWritten)
        {
            Type element = array.GetType();
            long count = 1;

            for (int level = 0; level < rank; level++) {
                lengths[level] = new int[count];
                count *= Longest[level];
                element = element.GetElementType();
            }
            elementBytes = Layout.SizeOf(element);
            Gather(array, 0, 0);
            allocation = Marshal.AllocHGlobal((IntPtr)((isWritten ? 2 : 1) * count * elementBytes + Alignment));
            Block = (IntPtr)(((long)allocation + Alignment - 1) & -Alignment);
            before = isWritten ? (byte*)Block + count * elementBytes : null;
            Load();
        }

        public void Load()
        {
            for (int i = 0; i < leaves.Count; i++) {
                long at = offsets[i] * elementBytes, sizeBytes = (long)leaves[i].Length * elementBytes;

                Layout.Copy(leaves[i], (byte*)Block + at, sizeBytes, true);
                if (before != null) {
                    Buffer.MemoryCopy((byte*)Block + at, before + at, sizeBytes, sizeBytes);
                }
            }
        }

        // Other threads may have been at work on the rest. Returns false if that has spoilt an atomic update.
        public bool StoreChanges(NativeValue value)
        {
            bool isMerged = true;

            for (int i = 0; i < leaves.Count; i++) {
                GCHandle pin = GCHandle.Alloc(leaves[i], GCHandleType.Pinned);
                long at = offsets[i] * elementBytes;

                isMerged &= Native.be_cil_store(&value, pin.AddrOfPinnedObject(), (byte*)Block + at, before + at, (long)leaves[i].Length * elementBytes) != 0;
                pin.Free();
            }
            return isMerged;
        }

        public void Dispose() => Marshal.FreeHGlobal(allocation);
    }
}
