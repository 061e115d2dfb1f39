// The forms of loop, each with its ways to run on the host.
using System;
using System.Threading.Tasks;
using Standard = System.Threading.Tasks.Parallel;

namespace Hybrid
{
    // The body takes an int or a long, and perhaps a ParallelLoopState.
    internal sealed class PlainLoop : Loop
    {
        protected override Form Form => Form.For;

        void Invoke(long index, ParallelLoopState state)
        {
            (Body as Action<int>)?.Invoke((int)index);
            (Body as Action<long>)?.Invoke(index);
            (Body as Action<int, ParallelLoopState>)?.Invoke((int)index, state);
            (Body as Action<long, ParallelLoopState>)?.Invoke(index, state);
        }

        protected override ParallelLoopResult RunOnThreads(ParallelOptions options, bool tellsWorkItem)
        {
            long from = Bounds[0], to = Bounds[1];

            return tellsWorkItem ? Standard.For(from, to, options, (index, state) => WorkItem.Run(Bounds, index, 0, () => Invoke(index, state)))
                 : Body is Action<int> ? Standard.For((int)from, (int)to, options, (Action<int>)Body)
                 : Body is Action<long> ? Standard.For(from, to, options, (Action<long>)Body)
                 : Body is Action<int, ParallelLoopState> ? Standard.For((int)from, (int)to, options, (Action<int, ParallelLoopState>)Body)
                 : Standard.For(from, to, options, (Action<long, ParallelLoopState>)Body);
        }

        protected override bool RunPlainly()
        {
            var narrow = Body as Action<int>;
            var wide = Body as Action<long>;

            for (int index = (int)Bounds[0], end = narrow != null ? (int)Bounds[1] : index; index < end; index++) {
                narrow(index);
            }
            for (long index = Bounds[0], end = wide != null ? Bounds[1] : index; index < end; index++) {
                wide(index);
            }
            return narrow != null || wide != null;
        }
    }

    internal sealed class GridLoop : Loop
    {
        protected override Form Form => Form.For2D;

        void RunRow(int x)
        {
            var body = (Action<int, int>)Body;

            for (int y = (int)Bounds[2], end = (int)Bounds[3]; y < end; y++) {
                body(x, y);
            }
        }

        void TellRow(int x)
        {
            for (int y = (int)Bounds[2]; y < Bounds[3]; y++) {
                WorkItem.Run(Bounds, x, y, () => ((Action<int, int>)Body)(x, y));
            }
        }

        protected override ParallelLoopResult RunOnThreads(ParallelOptions options, bool tellsWorkItem) =>
            Standard.For((int)Bounds[0], (int)Bounds[1], options, tellsWorkItem ? (Action<int>)TellRow : RunRow);

        protected override bool RunPlainly()
        {
            for (int x = (int)Bounds[0]; x < Bounds[1]; x++) {
                RunRow(x);
            }
            return true;
        }
    }

    // On a device, each of some thread-local values takes a share of the iterations.
    internal sealed class LocalLoop<TLocal> : Loop
    {
        const int SomeShares = 64;

        static readonly TLocal[] standIns = new TLocal[typeof(TLocal).IsValueType ? SomeShares : 0];

        public Func<TLocal> Start;
        public Action<TLocal> Finish;

        protected override Form Form => Form.Local;

        protected override object[] Arguments => new[] { Body.Target, standIns };

        TLocal Tell(long index, ParallelLoopState state, TLocal local)
        {
            var narrow = Body as Func<int, ParallelLoopState, TLocal, TLocal>;
            var wide = Body as Func<long, ParallelLoopState, TLocal, TLocal>;

            WorkItem.Run(Bounds, index, 0, () => local = narrow != null ? narrow((int)index, state, local) : wide(index, state, local));
            return local;
        }

        protected override ParallelLoopResult RunOnThreads(ParallelOptions options, bool tellsWorkItem)
        {
            var narrow = Body as Func<int, ParallelLoopState, TLocal, TLocal>;

            return narrow != null && !tellsWorkItem ? Standard.For((int)Bounds[0], (int)Bounds[1], options, Start, narrow, Finish)
                 : Standard.For(Bounds[0], Bounds[1], options, Start, tellsWorkItem ? Tell : (Func<long, ParallelLoopState, TLocal, TLocal>)Body, Finish);
        }

        static void AsParallelForWould(Action action)
        {
            try {
                action();
            } catch (Exception error) {
                throw new AggregateException(error);
            }
        }

        // A value that was made is finished, even if it has had no iteration.
        protected override Outcome RunOnDevice(Kernel kernel, out string reason)
        {
            var locals = new TLocal[Math.Min((ulong)Native.be_cil_shares(), (ulong)(Bounds[1] - Bounds[0]))];

            AsParallelForWould(() => {
                for (int i = 0; i < locals.Length; i++) {
                    locals[i] = Start();
                }
            });
            Outcome outcome = RunWith(kernel, new[] { Body.Target, locals }, out reason);

            AsParallelForWould(() => Array.ForEach(locals, Finish));
            return outcome;
        }
    }
}
