// The counterparts of Span<T>, Memory<T> and their read-only forms, where those are parts of arrays.
using System;
using System.Runtime.InteropServices;

namespace Hybrid.Counterparts
{
    // The decompiler knows the order of these fields.
    internal struct Window<T>
    {
        public T[] Items;
        public int Start, Length;
    }

    internal struct WindowCursor<T>
    {
        public Window<T> Window;
        public int Index;
    }

    internal static class Spans<T>
    {
        public static Window<T> Convert(Memory<T> memory) => Convert((ReadOnlyMemory<T>)memory);

        public static Window<T> Convert(ReadOnlyMemory<T> memory) =>
            MemoryMarshal.TryGetArray(memory, out ArraySegment<T> part) && part.Array.GetType() == typeof(T[])
                ? op_Implicit(part) : throw new ArgumentException("its memory is no array");

        static void Require(bool holds) => Lists<T>.Require(holds);

        public static Window<T> AsSpan(T[] array)
        {
            Require(array != null);
            return new Window<T> { Items = array, Length = array.Length };
        }

        public static Window<T> Slice(ref Window<T> self, int start, int length)
        {
            Require(start >= 0);
            Require(length >= 0);
            Require((long)start + length <= self.Length);
            return new Window<T> { Items = self.Items, Start = self.Start + start, Length = length };
        }

        public static ref T get_Item(ref Window<T> self, int index)
        {
            Require(index >= 0);
            Require(index < self.Length);
            return ref self.Items[self.Start + index];
        }

        static Window<T> Part(Window<T> whole, int start, int length) => Slice(ref whole, start, length);

        public static Window<T> Slice(ref Window<T> self, int start) => Slice(ref self, start, self.Length - start);
        public static Window<T> AsSpan(T[] array, int start) => Part(AsSpan(array), start, array.Length - start);
        public static Window<T> AsSpan(T[] array, int start, int length) => Part(AsSpan(array), start, length);
        public static Window<T> AsSpan(T[] array, Index start) => Part(AsSpan(array), start.GetOffset(array.Length), array.Length - start.GetOffset(array.Length));
        public static Window<T> AsSpan(ArraySegment<T> part) => AsSpan(part.Array, part.Offset, part.Count);

        public static Window<T> AsSpan(T[] array, Range range)
        {
            Window<T> whole = AsSpan(array);
            (int start, int length) = range.GetOffsetAndLength(whole.Length);

            return Part(whole, start, length);
        }

        public static Window<T> AsSpan(ListParts<T> list)
        {
            Require(list != null);
            return AsSpan(list.Items, 0, list.Count);
        }

        public static Window<T> AsMemory(T[] array) => AsSpan(array);
        public static Window<T> AsMemory(T[] array, int start) => AsSpan(array, start);
        public static Window<T> AsMemory(T[] array, int start, int length) => AsSpan(array, start, length);
        public static Window<T> op_Implicit(T[] array) => AsSpan(array);
        public static Window<T> op_Implicit(ArraySegment<T> part) => AsSpan(part);
        public static Window<T> op_Implicit(Window<T> window) => window;
        public static Window<T> get_Span(ref Window<T> self) => self;
        public static void Construct(ref Window<T> self, T[] array) => self = AsSpan(array);
        public static void Construct(ref Window<T> self, T[] array, int start, int length) => self = AsSpan(array, start, length);
        public static void Construct(ref Window<T> self, T[] stackMemory, int length) => self = AsSpan(stackMemory, 0, length);
        public static int get_Length(ref Window<T> self) => self.Length;
        public static bool get_IsEmpty(ref Window<T> self) => self.Length == 0;
        public static void Clear(ref Window<T> self) => Fill(ref self, default);

        public static void Fill(ref Window<T> self, T value)
        {
            for (int i = 0; i < self.Length; i++) {
                self.Items[self.Start + i] = value;
            }
        }

        // If they are parts of one array, no element is overwritten before it has been read.
        public static void CopyTo(ref Window<T> self, Window<T> to)
        {
            Require(self.Length <= to.Length);
            if (to.Start <= self.Start) {
                for (int i = 0; i < self.Length; i++) {
                    to.Items[to.Start + i] = self.Items[self.Start + i];
                }
            } else {
                for (int i = self.Length - 1; i >= 0; i--) {
                    to.Items[to.Start + i] = self.Items[self.Start + i];
                }
            }
        }

        public static WindowCursor<T> GetEnumerator(ref Window<T> self) => new WindowCursor<T> { Window = self, Index = -1 };
        public static ref T get_Current(ref WindowCursor<T> self) => ref get_Item(ref self.Window, self.Index);

        public static bool MoveNext(ref WindowCursor<T> self)
        {
            if (self.Index + 1 >= self.Window.Length) {
                return false;
            }
            self.Index++;
            return true;
        }
    }
}
