using System;

namespace Hybrid
{
    /// <summary>
    /// OpenCL's work-item functions, for the body of a loop. Each iteration is a work-item in a group
    /// of its own, on a device and on the host alike. A dimension is a constant: 0, or 1 in For2D.
    /// </summary>
    public static class WorkItem
    {
        [ThreadStatic] static long[] bounds;
        [ThreadStatic] static long x;
        [ThreadStatic] static long y;

        static long[] Bounds => bounds ?? Outside();

        static long[] Outside()
        {
            throw new InvalidOperationException("A work-item function was called outside the body of a Hybrid.Parallel loop.");
        }

        internal static void Run(long[] loop, long first, long second, Action iteration)
        {
            long[] outer = bounds;
            long outerX = x, outerY = y;

            bounds = loop;
            x = first;
            y = second;
            try {
                iteration();
            } finally {
                bounds = outer;
                x = outerX;
                y = outerY;
            }
        }

        /// <summary>1, or 2 in For2D.</summary>
        public static int get_work_dim() => Bounds.Length / 2;

        /// <summary>The loop's counter.</summary>
        public static int get_global_id(int dimension) => get_global_offset(dimension) + get_group_id(dimension);

        /// <summary>The counter's first value.</summary>
        public static int get_global_offset(int dimension) => (int)Bounds[2 * dimension];

        /// <summary>The number of iterations.</summary>
        public static int get_global_size(int dimension) => (int)(Bounds[2 * dimension + 1] - Bounds[2 * dimension]);

        /// <summary>The number of iterations before this one.</summary>
        public static int get_group_id(int dimension) => (int)((dimension == 0 ? x : y) - Bounds[2 * dimension]);

        /// <summary>The number of iterations.</summary>
        public static int get_num_groups(int dimension) => get_global_size(dimension);

        /// <summary>Always 0.</summary>
        public static int get_local_id(int dimension) => 0;

        /// <summary>Always 1.</summary>
        public static int get_local_size(int dimension) => 1;
    }
}
