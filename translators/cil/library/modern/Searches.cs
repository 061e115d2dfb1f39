// The counterparts of sorting and searching among numbers.
using System;
using System.Numerics;

namespace Hybrid.Counterparts
{
    internal static class Searches<T> where T : INumber<T>
    {
        const int LongestSorted = 256;

        // By insertion. Only NaN and the two zeros could show which way the host would have taken.
        public static void Sort(Window<T> span)
        {
            Lists<T>.Require(span.Length <= LongestSorted);
            for (int i = 0; i < span.Length; i++) {
                T value = span.Items[span.Start + i];
                int at = span.Start + i;

                Lists<T>.Require(!T.IsNaN(value) && !(value == T.Zero && T.IsNegative(value)));
                for (; at > span.Start && span.Items[at - 1] > value; at--) {
                    span.Items[at] = span.Items[at - 1];
                }
                span.Items[at] = value;
            }
        }

        public static void Sort(T[] array) => Sort(Spans<T>.AsSpan(array));

        public static int BinarySearch(T[] array, T value)
        {
            int low = 0, high = Spans<T>.AsSpan(array).Length - 1;

            while (low <= high) {
                int middle = low + (high - low) / 2, order = array[middle].CompareTo(value);

                if (order == 0) {
                    return middle;
                }
                (low, high) = order < 0 ? (middle + 1, high) : (low, middle - 1);
            }
            return ~low;
        }
    }
}
