using System.Threading;
using Hybrid;

public static class Queens
{
    // The state of the search in one row: what is attacked, and what is yet to be tried.
    struct Row
    {
        public uint Columns, Lefts, Rights, Untried;

        public Row(uint open, uint columns, uint lefts, uint rights)
        {
            Columns = columns;
            Lefts = lefts;
            Rights = rights;
            Untried = open & ~(columns | lefts | rights);
        }
    }

    // Searches depth first from row 2. A device cannot allocate, so each search has its rows in `stacks`.
    static int Complete(int n, uint[] open, Row[,] stacks, int search, Row first)
    {
        int count = n == 2 ? 1 : 0;

        stacks[search, 0] = first;
        for (int depth = 0; depth >= 0;) {
            Row row = stacks[search, depth];
            uint queen = row.Untried & (0 - row.Untried);

            stacks[search, depth].Untried -= queen;
            if (queen == 0) {
                depth--;
            } else if (depth == n - 3) {
                count++;
            } else {
                depth++;
                stacks[search, depth] = new Row(open[depth + 2], row.Columns | queen, (row.Lefts | queen) << 1, (row.Rights | queen) >> 1);
            }
        }
        return count;
    }

    public static long nqueens(int n, byte[,] blocked, int[,] counts)
    {
        var open = new uint[n + 1];
        var stacks = new Row[n * n, n];
        long total = 0;

        for (int y = 0; y < n; y++) {
            for (int x = 0; x < n; x++) {
                open[y] |= blocked[y, x] != 0 ? 0 : 1U << x;
            }
        }
        Parallel.For2D(0, n, 0, n, (a, b) => {
            uint first = open[0] & 1U << a;
            uint second = open[1] & 1U << b & ~(first | first << 1 | first >> 1);
            var row = new Row(open[2], first | second, first << 2 | second << 1, first >> 2 | second >> 1);

            counts[a, b] = first == 0 || second == 0 ? 0 : Complete(n, open, stacks, a * n + b, row);
            Interlocked.Add(ref total, counts[a, b]);
        });
        return total;
    }
}
