// Hybrid.Parallel in the place of the standard one.
using System;
using System.Linq;
using System.Reflection;
using static Check;

static class DropIn
{
    static string[] Signatures(Type type) => type.GetMethods(BindingFlags.Public | BindingFlags.Static)
        .Select(method => method + string.Concat(method.GetParameters().Select(parameter => " " + parameter.Name))).ToArray();

    public static void HasEveryOverload() =>
        That(!Signatures(typeof(System.Threading.Tasks.Parallel)).Except(Signatures(typeof(Hybrid.Parallel))).Any(),
             "it lacks " + Signatures(typeof(System.Threading.Tasks.Parallel)).Except(Signatures(typeof(Hybrid.Parallel))).FirstOrDefault());

    public static void RunsAsynchronousLoops()
    {
        var r = new int[9];

        Hybrid.Parallel.ForAsync(0, 9, async (i, _) => r[i] = await System.Threading.Tasks.Task.FromResult(i)).Wait();
        Hybrid.Parallel.ForEachAsync(Enumerable.Range(0, 9), async (i, _) => r[i] += await System.Threading.Tasks.Task.FromResult(1)).Wait();
        That(r.Sum() == 45, "ForAsync and ForEachAsync");
    }
}
