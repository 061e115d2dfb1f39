// The rest of the standard Parallel, so that a program needs to change only its `using`.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Threading.Tasks;
using Hybrid.Counterparts;
using Standard = System.Threading.Tasks.Parallel;

namespace Hybrid
{
    public static partial class Parallel
    {
        // `standard` runs it on the host, and complains of any argument that is null.
        static ParallelLoopResult RunEach<T, TLocal>(object source, ParallelOptions options, Delegate body, Loop loop, Func<ParallelOptions, ParallelLoopResult> standard)
        {
            int count = 0;
            Delegate byIndex = source != null && options != null && body != null && loop != null ? Each<T, TLocal>.ByIndex(source, body, out count) : null;

            if (byIndex == null) {
                var result = default(ParallelLoopResult);

                if (source != null && body != null && Settings.Target != Target.Cpu && Settings.Target != Target.Serial) {
                    Kernel.ReportOnHost(body.Method, "its items are not the numbers, structs or plain objects of an array or a list, nor ranges");
                }
                DeviceScope.Outside(() => result = standard(options));
                return result;
            }
            loop.Bounds = new long[] { 0, count };
            loop.Options = options;
            loop.Body = byIndex;
            loop.Written = body.Method;
            loop.AsWritten = standard;
            return loop.Run(Demand.Any);
        }

        static ParallelLoopResult RunEach<T>(object source, ParallelOptions options, Delegate body, Func<ParallelOptions, ParallelLoopResult> standard) =>
            RunEach<T, T>(source, options, body, new PlainLoop(), standard);

        static ParallelLoopResult RunEach<T, TLocal>(object source, ParallelOptions options, Func<TLocal> localInit, Delegate body, Action<TLocal> localFinally,
            Func<ParallelOptions, ParallelLoopResult> standard) =>
            RunEach<T, TLocal>(source, options, body, localInit != null && localFinally != null ? new LocalLoop<TLocal> { Start = localInit, Finish = localFinally } : null, standard);

        public static ParallelLoopResult ForEach<TSource>(IEnumerable<TSource> source, Action<TSource> body) => ForEach(source, none, body);
        public static ParallelLoopResult ForEach<TSource>(IEnumerable<TSource> source, ParallelOptions parallelOptions, Action<TSource> body) =>
            RunEach<TSource>(source, parallelOptions, body, options => Standard.ForEach(source, options, body));
        public static ParallelLoopResult ForEach<TSource>(IEnumerable<TSource> source, Action<TSource, ParallelLoopState> body) => ForEach(source, none, body);
        public static ParallelLoopResult ForEach<TSource>(IEnumerable<TSource> source, ParallelOptions parallelOptions, Action<TSource, ParallelLoopState> body) =>
            RunEach<TSource>(source, parallelOptions, body, options => Standard.ForEach(source, options, body));
        public static ParallelLoopResult ForEach<TSource>(IEnumerable<TSource> source, Action<TSource, ParallelLoopState, long> body) => ForEach(source, none, body);
        public static ParallelLoopResult ForEach<TSource>(IEnumerable<TSource> source, ParallelOptions parallelOptions, Action<TSource, ParallelLoopState, long> body) =>
            RunEach<TSource>(source, parallelOptions, body, options => Standard.ForEach(source, options, body));
        public static ParallelLoopResult ForEach<TSource, TLocal>(IEnumerable<TSource> source, Func<TLocal> localInit,
            Func<TSource, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) => ForEach(source, none, localInit, body, localFinally);
        public static ParallelLoopResult ForEach<TSource, TLocal>(IEnumerable<TSource> source, ParallelOptions parallelOptions, Func<TLocal> localInit,
            Func<TSource, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            RunEach<TSource, TLocal>(source, parallelOptions, localInit, body, localFinally, options => Standard.ForEach(source, options, localInit, body, localFinally));
        public static ParallelLoopResult ForEach<TSource, TLocal>(IEnumerable<TSource> source, Func<TLocal> localInit,
            Func<TSource, ParallelLoopState, long, TLocal, TLocal> body, Action<TLocal> localFinally) => ForEach(source, none, localInit, body, localFinally);
        public static ParallelLoopResult ForEach<TSource, TLocal>(IEnumerable<TSource> source, ParallelOptions parallelOptions, Func<TLocal> localInit,
            Func<TSource, ParallelLoopState, long, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            RunEach<TSource, TLocal>(source, parallelOptions, localInit, body, localFinally, options => Standard.ForEach(source, options, localInit, body, localFinally));

        public static ParallelLoopResult ForEach<TSource>(Partitioner<TSource> source, Action<TSource> body) => ForEach(source, none, body);
        public static ParallelLoopResult ForEach<TSource>(Partitioner<TSource> source, ParallelOptions parallelOptions, Action<TSource> body) =>
            RunEach<TSource>(source, parallelOptions, body, options => Standard.ForEach(source, options, body));
        public static ParallelLoopResult ForEach<TSource>(Partitioner<TSource> source, Action<TSource, ParallelLoopState> body) => ForEach(source, none, body);
        public static ParallelLoopResult ForEach<TSource>(Partitioner<TSource> source, ParallelOptions parallelOptions, Action<TSource, ParallelLoopState> body) =>
            RunEach<TSource>(source, parallelOptions, body, options => Standard.ForEach(source, options, body));
        public static ParallelLoopResult ForEach<TSource, TLocal>(Partitioner<TSource> source, Func<TLocal> localInit,
            Func<TSource, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) => ForEach(source, none, localInit, body, localFinally);
        public static ParallelLoopResult ForEach<TSource, TLocal>(Partitioner<TSource> source, ParallelOptions parallelOptions, Func<TLocal> localInit,
            Func<TSource, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            RunEach<TSource, TLocal>(source, parallelOptions, localInit, body, localFinally, options => Standard.ForEach(source, options, localInit, body, localFinally));

        public static ParallelLoopResult ForEach<TSource>(OrderablePartitioner<TSource> source, Action<TSource, ParallelLoopState, long> body) => ForEach(source, none, body);
        public static ParallelLoopResult ForEach<TSource>(OrderablePartitioner<TSource> source, ParallelOptions parallelOptions, Action<TSource, ParallelLoopState, long> body) =>
            RunEach<TSource>(source, parallelOptions, body, options => Standard.ForEach(source, options, body));
        public static ParallelLoopResult ForEach<TSource, TLocal>(OrderablePartitioner<TSource> source, Func<TLocal> localInit,
            Func<TSource, ParallelLoopState, long, TLocal, TLocal> body, Action<TLocal> localFinally) => ForEach(source, none, localInit, body, localFinally);
        public static ParallelLoopResult ForEach<TSource, TLocal>(OrderablePartitioner<TSource> source, ParallelOptions parallelOptions, Func<TLocal> localInit,
            Func<TSource, ParallelLoopState, long, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            RunEach<TSource, TLocal>(source, parallelOptions, localInit, body, localFinally, options => Standard.ForEach(source, options, localInit, body, localFinally));

        public static void Invoke(params Action[] actions) => Invoke(none, actions);

        public static void Invoke(ParallelOptions parallelOptions, params Action[] actions) =>
            DeviceScope.Outside(() => Standard.Invoke(parallelOptions, actions));
    }
}
