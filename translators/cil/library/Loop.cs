// A parallel loop of any form, and the choice of where it runs.
using System;
using System.Reflection;
using System.Threading.Tasks;

namespace Hybrid
{
    internal enum Demand { Any, Device, Host }

    internal abstract class Loop
    {
        static readonly ParallelLoopResult completed = System.Threading.Tasks.Parallel.For(0, 0, unused => { });

        protected static readonly ParallelOptions Unlimited = new ParallelOptions();
        static readonly ParallelOptions oneThread = new ParallelOptions { MaxDegreeOfParallelism = 1 };

        bool splits;
        Exception hostFailure;
        bool throws; // the device has found so, and has changed nothing

        public Delegate Body;
        public long[] Bounds; // from and to, in each dimension
        public ParallelOptions Options = Unlimited;

        // If `Body` only finds an item for the user's own: that, and the standard loop around it.
        public MethodInfo Written;
        public Func<ParallelOptions, ParallelLoopResult> AsWritten;

        protected abstract Form Form { get; }

        // Has System's Parallel.For run it.
        protected abstract ParallelLoopResult RunOnThreads(ParallelOptions options, bool tellsWorkItem);

        // Runs it as a plain loop, or returns false if it needs a ParallelLoopState.
        protected virtual bool RunPlainly() => false;

        // What the scheduler is shown, before there are any thread-local values.
        protected virtual object[] Arguments => new[] { Body.Target };

        protected virtual Outcome RunOnDevice(Kernel kernel, out string reason) => RunWith(kernel, Arguments, out reason);

        protected Outcome RunWith(Kernel kernel, object[] arguments, out string reason)
        {
            var call = new Call(kernel, arguments, Bounds);

            if (splits) {
                DeviceScope.Current?.Synchronize();
                call.OnHost = (bounds, options) => {
                    var slice = (Loop)MemberwiseClone();

                    slice.Bounds = bounds;
                    slice.RunOnThreads(options, kernel.UsesWorkItem);
                };
            }
            Outcome outcome = call.Run();

            reason = call.Reason;
            hostFailure = call.HostFailure;
            return outcome;
        }

        // A device cannot be limited to fewer threads than there are cores, or be stopped.
        bool IsRestricted => (Options.MaxDegreeOfParallelism != -1 && Options.MaxDegreeOfParallelism < Math.Max(Environment.ProcessorCount, 2)) || Options.CancellationToken.CanBeCanceled ||
                             (Options.TaskScheduler != null && Options.TaskScheduler != TaskScheduler.Default);

        ParallelLoopResult RunOnHost(Kernel kernel, Place place)
        {
            ParallelLoopResult result = completed;

            if (DeviceScope.Current == null) {
                return RunOutsideScopes(kernel, place);
            }
            DeviceScope.Outside(() => result = RunOutsideScopes(kernel, place));
            return result;
        }

        ParallelLoopResult RunOutsideScopes(Kernel kernel, Place place)
        {
            if (place != Place.OneCore || IsRestricted) {
                return AsWritten != null && !kernel.UsesWorkItem ? AsWritten(Options) : RunOnThreads(Options, kernel.UsesWorkItem);
            }
            try {
                if (!kernel.UsesWorkItem && RunPlainly()) {
                    return completed;
                }
            } catch (Exception error) {
                throw new AggregateException(error);
            }
            return RunOnThreads(oneThread, kernel.UsesWorkItem);
        }

        // Returns null, or why nothing has been done.
        string Offload(Kernel kernel)
        {
            string reason;
            Outcome outcome = RunOnDevice(kernel, out reason);

            if (hostFailure != null) {
                throw hostFailure as AggregateException ?? new AggregateException(hostFailure);
            }
            if (outcome == Outcome.BadAnnotation) {
                throw new InvalidOperationException(reason);
            }
            if (outcome == Outcome.Broken) {
                throw new InvalidOperationException($"{kernel.Name}: the device failed part-way: {reason}");
            }
            throws = outcome == Outcome.Throws;
            if (outcome > Outcome.Done) {
                throw new AggregateException(Call.ExceptionFor(outcome));
            }
            return outcome == Outcome.NotRun ? $"{kernel.Name}, at IL_0000: {reason}" : null;
        }

        ParallelLoopResult RunScheduled(Kernel kernel)
        {
            var call = new Call(kernel, Arguments, Bounds);
            Place place = call.Choose();
            string reason = place == Place.Device ? Offload(kernel) : call.Reason;
            ParallelLoopResult result = completed;

            if (reason != null) {
                kernel.ReportOnHost(reason);
            }
            if (place != Place.Device || reason != null || throws) {
                result = RunOnHost(kernel, place);
            }
            Native.be_cil_done(kernel.Handle);
            return result;
        }

        public ParallelLoopResult Run(Demand demand)
        {
            if (Body == null || Options == null) {
                throw new ArgumentNullException(Body == null ? "body" : "parallelOptions");
            }
            Kernel kernel = Kernel.Of(Body, Form, Written);
            Target target = demand == Demand.Device ? Target.OpenCL : demand == Demand.Host ? Target.Cpu : Settings.Target;

            if (target == Target.Cpu || target == Target.Serial) {
                return RunOnHost(kernel, target == Target.Cpu ? Place.Threads : Place.OneCore);
            }
            string reason = kernel.Objection(Body) ?? (IsRestricted ? "its ParallelOptions limit its threads, or can cancel it" : null);

            if (reason == null && (Bounds[0] >= Bounds[1] || Bounds[Bounds.Length - 2] >= Bounds[Bounds.Length - 1])) {
                return completed;
            }
            if (reason == null && target == Target.Auto) {
                return RunScheduled(kernel);
            }
            splits = target == Target.Split;
            reason = reason ?? Offload(kernel);
            if (reason == null) {
                return throws ? RunOnHost(kernel, Place.Threads) : completed;
            }
            if (demand == Demand.Device) {
                throw new NotSupportedException(reason);
            }
            kernel.ReportOnHost(reason);
            return RunOnHost(kernel, Place.Threads);
        }
    }
}
