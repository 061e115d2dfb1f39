using System;
using System.Threading.Tasks;

namespace Hybrid
{
    /// <summary>
    /// Parallel loops that may run on an OpenCL device. <c>For</c> takes what the standard one does,
    /// and chooses the place. <c>ForGpu</c> insists on the selected device, whatever its kind, and
    /// throws <see cref="NotSupportedException"/> if that cannot be. <c>ForCpus</c> stays on threads.
    /// </summary>
    public static partial class Parallel
    {
        static readonly ParallelOptions none = new ParallelOptions();

        static ParallelLoopResult Run(Demand demand, long from, long to, ParallelOptions options, Delegate body) =>
            new PlainLoop { Bounds = new[] { from, to }, Options = options, Body = body }.Run(demand);

        static ParallelLoopResult Run(Demand demand, int fromX, int toX, int fromY, int toY, Delegate body) =>
            new GridLoop { Bounds = new long[] { fromX, toX, fromY, toY }, Options = none, Body = body }.Run(demand);

        static ParallelLoopResult Run<TLocal>(Demand demand, long from, long to, ParallelOptions options, Func<TLocal> localInit, Delegate body, Action<TLocal> localFinally)
        {
            if (localInit == null || localFinally == null) {
                throw new ArgumentNullException(localInit == null ? nameof(localInit) : nameof(localFinally));
            }
            return new LocalLoop<TLocal> { Bounds = new[] { from, to }, Options = options, Body = body, Start = localInit, Finish = localFinally }.Run(demand);
        }

        public static ParallelLoopResult For(int fromInclusive, int toExclusive, Action<int> body) =>
            Run(Demand.Any, fromInclusive, toExclusive, none, body);
        public static ParallelLoopResult For(int fromInclusive, int toExclusive, Action<int, ParallelLoopState> body) =>
            Run(Demand.Any, fromInclusive, toExclusive, none, body);
        public static ParallelLoopResult For<TLocal>(int fromInclusive, int toExclusive, Func<TLocal> localInit,
            Func<int, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            Run(Demand.Any, fromInclusive, toExclusive, none, localInit, body, localFinally);
        public static ParallelLoopResult For(long fromInclusive, long toExclusive, Action<long> body) =>
            Run(Demand.Any, fromInclusive, toExclusive, none, body);
        public static ParallelLoopResult For(long fromInclusive, long toExclusive, Action<long, ParallelLoopState> body) =>
            Run(Demand.Any, fromInclusive, toExclusive, none, body);
        public static ParallelLoopResult For<TLocal>(long fromInclusive, long toExclusive, Func<TLocal> localInit,
            Func<long, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            Run(Demand.Any, fromInclusive, toExclusive, none, localInit, body, localFinally);
        public static ParallelLoopResult For(int fromInclusive, int toExclusive, ParallelOptions parallelOptions, Action<int> body) =>
            Run(Demand.Any, fromInclusive, toExclusive, parallelOptions, body);
        public static ParallelLoopResult For(int fromInclusive, int toExclusive, ParallelOptions parallelOptions, Action<int, ParallelLoopState> body) =>
            Run(Demand.Any, fromInclusive, toExclusive, parallelOptions, body);
        public static ParallelLoopResult For<TLocal>(int fromInclusive, int toExclusive, ParallelOptions parallelOptions, Func<TLocal> localInit,
            Func<int, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            Run(Demand.Any, fromInclusive, toExclusive, parallelOptions, localInit, body, localFinally);
        public static ParallelLoopResult For(long fromInclusive, long toExclusive, ParallelOptions parallelOptions, Action<long> body) =>
            Run(Demand.Any, fromInclusive, toExclusive, parallelOptions, body);
        public static ParallelLoopResult For(long fromInclusive, long toExclusive, ParallelOptions parallelOptions, Action<long, ParallelLoopState> body) =>
            Run(Demand.Any, fromInclusive, toExclusive, parallelOptions, body);
        public static ParallelLoopResult For<TLocal>(long fromInclusive, long toExclusive, ParallelOptions parallelOptions, Func<TLocal> localInit,
            Func<long, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            Run(Demand.Any, fromInclusive, toExclusive, parallelOptions, localInit, body, localFinally);

        public static ParallelLoopResult ForGpu(int fromInclusive, int toExclusive, Action<int> body) =>
            Run(Demand.Device, fromInclusive, toExclusive, none, body);
        public static ParallelLoopResult ForGpu(int fromInclusive, int toExclusive, Action<int, ParallelLoopState> body) =>
            Run(Demand.Device, fromInclusive, toExclusive, none, body);
        public static ParallelLoopResult ForGpu<TLocal>(int fromInclusive, int toExclusive, Func<TLocal> localInit,
            Func<int, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            Run(Demand.Device, fromInclusive, toExclusive, none, localInit, body, localFinally);
        public static ParallelLoopResult ForGpu(long fromInclusive, long toExclusive, Action<long> body) =>
            Run(Demand.Device, fromInclusive, toExclusive, none, body);
        public static ParallelLoopResult ForGpu(long fromInclusive, long toExclusive, Action<long, ParallelLoopState> body) =>
            Run(Demand.Device, fromInclusive, toExclusive, none, body);
        public static ParallelLoopResult ForGpu<TLocal>(long fromInclusive, long toExclusive, Func<TLocal> localInit,
            Func<long, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            Run(Demand.Device, fromInclusive, toExclusive, none, localInit, body, localFinally);

        public static ParallelLoopResult ForCpus(int fromInclusive, int toExclusive, Action<int> body) =>
            Run(Demand.Host, fromInclusive, toExclusive, none, body);
        public static ParallelLoopResult ForCpus(int fromInclusive, int toExclusive, Action<int, ParallelLoopState> body) =>
            Run(Demand.Host, fromInclusive, toExclusive, none, body);
        public static ParallelLoopResult ForCpus<TLocal>(int fromInclusive, int toExclusive, Func<TLocal> localInit,
            Func<int, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            Run(Demand.Host, fromInclusive, toExclusive, none, localInit, body, localFinally);
        public static ParallelLoopResult ForCpus(long fromInclusive, long toExclusive, Action<long> body) =>
            Run(Demand.Host, fromInclusive, toExclusive, none, body);
        public static ParallelLoopResult ForCpus(long fromInclusive, long toExclusive, Action<long, ParallelLoopState> body) =>
            Run(Demand.Host, fromInclusive, toExclusive, none, body);
        public static ParallelLoopResult ForCpus<TLocal>(long fromInclusive, long toExclusive, Func<TLocal> localInit,
            Func<long, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            Run(Demand.Host, fromInclusive, toExclusive, none, localInit, body, localFinally);
        public static ParallelLoopResult ForCpus(int fromInclusive, int toExclusive, ParallelOptions parallelOptions, Action<int> body) =>
            Run(Demand.Host, fromInclusive, toExclusive, parallelOptions, body);
        public static ParallelLoopResult ForCpus(int fromInclusive, int toExclusive, ParallelOptions parallelOptions, Action<int, ParallelLoopState> body) =>
            Run(Demand.Host, fromInclusive, toExclusive, parallelOptions, body);
        public static ParallelLoopResult ForCpus<TLocal>(int fromInclusive, int toExclusive, ParallelOptions parallelOptions, Func<TLocal> localInit,
            Func<int, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            Run(Demand.Host, fromInclusive, toExclusive, parallelOptions, localInit, body, localFinally);
        public static ParallelLoopResult ForCpus(long fromInclusive, long toExclusive, ParallelOptions parallelOptions, Action<long> body) =>
            Run(Demand.Host, fromInclusive, toExclusive, parallelOptions, body);
        public static ParallelLoopResult ForCpus(long fromInclusive, long toExclusive, ParallelOptions parallelOptions, Action<long, ParallelLoopState> body) =>
            Run(Demand.Host, fromInclusive, toExclusive, parallelOptions, body);
        public static ParallelLoopResult ForCpus<TLocal>(long fromInclusive, long toExclusive, ParallelOptions parallelOptions, Func<TLocal> localInit,
            Func<long, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            Run(Demand.Host, fromInclusive, toExclusive, parallelOptions, localInit, body, localFinally);

        /// <summary>Calls the body with each x and y, in the place of two nested loops.</summary>
        public static ParallelLoopResult For2D(int fromX, int toX, int fromY, int toY, Action<int, int> body) =>
            Run(Demand.Any, fromX, toX, fromY, toY, body);
        public static ParallelLoopResult For2DGpu(int fromX, int toX, int fromY, int toY, Action<int, int> body) =>
            Run(Demand.Device, fromX, toX, fromY, toY, body);
        public static ParallelLoopResult For2DCpus(int fromX, int toX, int fromY, int toY, Action<int, int> body) =>
            Run(Demand.Host, fromX, toX, fromY, toY, body);

        internal static Form FormOf(System.Reflection.MethodInfo method)
        {
            System.Reflection.ParameterInfo[] parameters = method.GetParameters();

            return method.ReturnType != typeof(void) ? Form.Local
                 : parameters.Length == 2 && parameters[1].ParameterType == typeof(int) ? Form.For2D : Form.For;
        }

        /// <summary>Whether the selected device can run the body of a loop, and if not, why not.</summary>
        public static bool CanRunOnGpu(Delegate body, out string reason)
        {
            Kernel kernel = Kernel.Of(body, FormOf(body.Method));

            reason = kernel.Objection(body) ?? Native.Text(Native.be_cil_obstacle(kernel.Handle));
            return reason == null;
        }
        public static bool CanRunOnGpu(Action<int> body, out string reason) => CanRunOnGpu((Delegate)body, out reason);
        public static bool CanRunOnGpu(Action<int, int> body, out string reason) => CanRunOnGpu((Delegate)body, out reason);

        /// <summary>Returns the CIL, the IR and the OpenCL of the body of a loop.</summary>
        public static string Explain(Delegate body) => Kernel.Of(body, FormOf(body.Method)).Explain(true);
    }
}
