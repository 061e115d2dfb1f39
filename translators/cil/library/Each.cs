// Turns the body of a ForEach into that of a For, which finds each item by its index.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Threading.Tasks;

namespace Hybrid.Counterparts
{
    internal interface IItems<T>
    {
        T At(int index);
    }

    internal struct ArrayItems<T> : IItems<T>
    {
        public T[] Source;

        public T At(int index) => Source[index];
    }

    internal struct ListItems<T> : IItems<T>
    {
        public List<T> Source;

        public T At(int index) => Source[index];
    }

    // Those of Enumerable.Range(), or of Partitioner.Create().
    internal struct Ranges : IItems<int>, IItems<Tuple<int, int>>, IItems<Tuple<long, long>>
    {
        public long From, To, Size;

        long Start(int index) => From + index * Size;
        long End(int index) => Math.Min(Start(index) + Size, To);

        int IItems<int>.At(int index) => (int)(From + index);
        Tuple<int, int> IItems<Tuple<int, int>>.At(int index) => new Tuple<int, int>((int)Start(index), (int)End(index));
        Tuple<long, long> IItems<Tuple<long, long>>.At(int index) => new Tuple<long, long>(Start(index), End(index));
    }

    internal static class Each<T, TLocal>
    {
        const long LargestBound = long.MaxValue / 4;

        static Delegate Plain<TItems>(TItems items, Action<T> body) where TItems : IItems<T> =>
            (Action<int>)(index => body(items.At(index)));
        static Delegate Stateful<TItems>(TItems items, Action<T, ParallelLoopState> body) where TItems : IItems<T> =>
            (Action<int, ParallelLoopState>)((index, state) => body(items.At(index), state));
        static Delegate Indexed<TItems>(TItems items, Action<T, ParallelLoopState, long> body) where TItems : IItems<T> =>
            (Action<int, ParallelLoopState>)((index, state) => body(items.At(index), state, index));
        static Delegate Local<TItems>(TItems items, Func<T, ParallelLoopState, TLocal, TLocal> body) where TItems : IItems<T> =>
            (Func<int, ParallelLoopState, TLocal, TLocal>)((index, state, local) => body(items.At(index), state, local));
        static Delegate IndexedLocal<TItems>(TItems items, Func<T, ParallelLoopState, long, TLocal, TLocal> body) where TItems : IItems<T> =>
            (Func<int, ParallelLoopState, TLocal, TLocal>)((index, state, local) => body(items.At(index), state, index, local));

        static Delegate Over<TItems>(TItems items, Delegate body) where TItems : IItems<T> =>
            body is Action<T> ? Plain(items, (Action<T>)body)
            : body is Action<T, ParallelLoopState> ? Stateful(items, (Action<T, ParallelLoopState>)body)
            : body is Action<T, ParallelLoopState, long> ? Indexed(items, (Action<T, ParallelLoopState, long>)body)
            : body is Func<T, ParallelLoopState, TLocal, TLocal> ? Local(items, (Func<T, ParallelLoopState, TLocal, TLocal>)body)
            : IndexedLocal(items, (Func<T, ParallelLoopState, long, TLocal, TLocal>)body);

        static Delegate OverRanges(Ranges ranges, Delegate body) =>
            (Delegate)typeof(Each<T, TLocal>).GetMethod(nameof(Over), BindingFlags.NonPublic | BindingFlags.Static)
                .MakeGenericMethod(typeof(Ranges)).Invoke(null, new object[] { ranges, body });

        // Only the ranges that Partitioner makes itself can be listed without anyone noticing.
        static bool ListsOwnRanges(object source) =>
            source is Partitioner<T> && source.GetType().DeclaringType == typeof(Partitioner) &&
            Array.Exists(source.GetType().GetFields(Layout.Members), field => field.GetValue(source)?.GetType().DeclaringType == typeof(Partitioner));

        static Tuple<long, long> Widened(T range)
        {
            var narrow = range as Tuple<int, int>;

            return narrow != null ? Tuple.Create<long, long>(narrow.Item1, narrow.Item2) : range as Tuple<long, long>;
        }

        // Returns how many there are, or 0 unless they are all of one size but for the last.
        static int Measure(Partitioner<T> source, ref Ranges ranges)
        {
            int count = 0;

            foreach (T item in source.GetDynamicPartitions()) {
                Tuple<long, long> range = Widened(item);

                if (range == null || range.Item1 < -LargestBound || range.Item2 > LargestBound || count == int.MaxValue) {
                    return 0;
                }
                ranges = count > 0 ? ranges : new Ranges { From = range.Item1, To = range.Item1, Size = range.Item2 - range.Item1 };
                if (range.Item1 != ranges.To || range.Item1 != ranges.From + count++ * ranges.Size || range.Item2 - range.Item1 > ranges.Size) {
                    return 0;
                }
                ranges.To = range.Item2;
            }
            return count;
        }

        // Returns null if the source is of no kind that a device can go through.
        public static Delegate ByIndex(object source, Delegate body, out int count)
        {
            Type type = source.GetType();
            var numbers = source as IEnumerable<int>;
            var ranges = new Ranges();
            bool mayHaveItems = typeof(T).IsValueType || InstanceLayout.Of(typeof(T)) != null;

            count = 0;
            if (mayHaveItems && type == typeof(T[])) {
                count = ((T[])source).Length;
                return Over(new ArrayItems<T> { Source = (T[])source }, body);
            }
            if (mayHaveItems && type == typeof(List<T>)) {
                count = ((List<T>)source).Count;
                return Over(new ListItems<T> { Source = (List<T>)source }, body);
            }
            if (typeof(T) == typeof(int) && type.DeclaringType == typeof(Enumerable) && type.Name.StartsWith("RangeIterator", StringComparison.Ordinal)) {
                ranges.From = numbers.FirstOrDefault();
                count = numbers.Count();
            } else if (ListsOwnRanges(source)) {
                count = Measure((Partitioner<T>)source, ref ranges);
            }
            return count > 0 ? OverRanges(ranges, body) : null;
        }
    }
}
