// The asynchronous loops of the standard Parallel, which always run on the host.
using System;
using System.Collections.Generic;
using System.Numerics;
using System.Threading;
using System.Threading.Tasks;
using Standard = System.Threading.Tasks.Parallel;

namespace Hybrid
{
    public static partial class Parallel
    {
        static Task Start(Func<Task> loop)
        {
            Task started = null;

            DeviceScope.Outside(() => started = loop());
            return started;
        }

        public static Task ForAsync<T>(T fromInclusive, T toExclusive, Func<T, CancellationToken, ValueTask> body)
            where T : notnull, IBinaryInteger<T> => Start(() => Standard.ForAsync(fromInclusive, toExclusive, body));
        public static Task ForEachAsync<TSource>(IEnumerable<TSource> source, Func<TSource, CancellationToken, ValueTask> body) =>
            Start(() => Standard.ForEachAsync(source, body));
        public static Task ForEachAsync<TSource>(IAsyncEnumerable<TSource> source, Func<TSource, CancellationToken, ValueTask> body) =>
            Start(() => Standard.ForEachAsync(source, body));
        public static Task ForAsync<T>(T fromInclusive, T toExclusive, CancellationToken cancellationToken, Func<T, CancellationToken, ValueTask> body)
            where T : notnull, IBinaryInteger<T> => Start(() => Standard.ForAsync(fromInclusive, toExclusive, cancellationToken, body));
        public static Task ForEachAsync<TSource>(IEnumerable<TSource> source, CancellationToken cancellationToken, Func<TSource, CancellationToken, ValueTask> body) =>
            Start(() => Standard.ForEachAsync(source, cancellationToken, body));
        public static Task ForEachAsync<TSource>(IAsyncEnumerable<TSource> source, CancellationToken cancellationToken, Func<TSource, CancellationToken, ValueTask> body) =>
            Start(() => Standard.ForEachAsync(source, cancellationToken, body));
        public static Task ForAsync<T>(T fromInclusive, T toExclusive, ParallelOptions parallelOptions, Func<T, CancellationToken, ValueTask> body)
            where T : notnull, IBinaryInteger<T> => Start(() => Standard.ForAsync(fromInclusive, toExclusive, parallelOptions, body));
        public static Task ForEachAsync<TSource>(IEnumerable<TSource> source, ParallelOptions parallelOptions, Func<TSource, CancellationToken, ValueTask> body) =>
            Start(() => Standard.ForEachAsync(source, parallelOptions, body));
        public static Task ForEachAsync<TSource>(IAsyncEnumerable<TSource> source, ParallelOptions parallelOptions, Func<TSource, CancellationToken, ValueTask> body) =>
            Start(() => Standard.ForEachAsync(source, parallelOptions, body));
    }
}
