// What other.c does for a generated program in C, as far as C# has it. It becomes part of a class.
static readonly System.Collections.Generic.List<Tuple<Array, int>> counts =
    new System.Collections.Generic.List<Tuple<Array, int>>();
static int[] contended = new int[1];
static Thread neighbour;
static int rounds;
static volatile bool isStopping;

static int other_number(int value)
{
    return value;
}

static void other_watch(Array cells, int firstByte, int pitchBytes, int rows)
{
    for (int row = 0; row < rows; row++)
        counts.Add(Tuple.Create(cells, firstByte + row * pitchBytes));
}

static void CountUp()
{
    for (; !isStopping; rounds++) {
        foreach (var count in counts)
            Buffer.SetByte(count.Item1, count.Item2, (byte)(Buffer.GetByte(count.Item1, count.Item2) + 1));
        Interlocked.Increment(ref contended[0]);
        Thread.Sleep(1);
    }
}

static void other_start()
{
    neighbour = new Thread(CountUp);
    neighbour.Start();
}

static void other_stop()
{
    int off = 0;

    isStopping = true;
    neighbour.Join();
    contended[0] -= rounds;
    foreach (var count in counts)
        off += Buffer.GetByte(count.Item1, count.Item2) != (byte)rounds ? 1 : 0;
    Console.WriteLine("counts of the second thread that are off: " + off);
}
