using System;
using System.Reflection;

namespace Hybrid
{
    /// <summary>
    /// Runs sequential loop nests through Breakeven's polyhedral compiler, which finds for itself what
    /// may run in parallel. It needs a C compiler. What it cannot take runs as it was written.
    /// </summary>
    public static class Polyhedral
    {
        /// <summary>Runs the loops in <paramref name="nest"/>.</summary>
        public static void Run(Action nest)
        {
            Kernel kernel = Kernel.Of(nest, Form.Nest);
            long unused;

            if (!TryRun(kernel, kernel.Objection(nest), new[] { nest.Target }, out unused)) {
                nest();
            }
        }

        internal static object Invoke(MethodInfo method, object[] arguments)
        {
            Kernel kernel = Kernel.Of(method, Form.Nest);
            var all = new object[arguments.Length + 1];
            long result;

            arguments.CopyTo(all, 1);
            if (!TryRun(kernel, kernel.Refusal, all, out result)) {
                return method.Invoke(null, arguments);
            }
            return method.ReturnType != typeof(void) ? Layout.FromBits(result, method.ReturnType) : null;
        }

        static bool TryRun(Kernel kernel, string objection, object[] arguments, out long result)
        {
            DeviceScope.Current?.Synchronize();
            var call = new Call(kernel, arguments, null);
            bool hasRun = objection == null && Settings.Target != Target.Serial && call.Run() == Outcome.Done;

            if (!hasRun && (objection ?? call.Reason) != null) {
                kernel.ReportOnHost(objection ?? call.Reason);
            }
            result = call.Result;
            return hasRun;
        }
    }
}
