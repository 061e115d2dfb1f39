// Hybrid.Runner.exe: the managed half of the variants `cil`, `cil-dotnet` and `cil-poly`.
//
//     Hybrid.Runner.exe kernels|explain loops|nest ASSEMBLY ENTRY OUTPUT
//     Hybrid.Runner.exe serve loops|nest ASSEMBLY ENTRY ADDRESS
using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Reflection.Emit;

namespace Hybrid
{
    internal sealed class RefusedException : Exception
    {
        public RefusedException(string message) : base(message) { }
    }

    internal static class Tool
    {
        const int ExitRefused = 3;
        const int MaxMethods = 10000;

        static string Plain(string name) => name.Replace("_", "").Replace("-", "").ToLowerInvariant();

        // Without a name, all public static methods are meant. `VectorSum` does for `vector_sum`.
        static List<MethodInfo> FindEntries(string path, string name)
        {
            var all = new List<MethodInfo>();

            foreach (Type type in Assembly.LoadFrom(path).GetTypes()) {
                all.AddRange(type.GetMethods(BindingFlags.Public | BindingFlags.Static | BindingFlags.DeclaredOnly));
            }
            List<MethodInfo> found = all.FindAll(method => name == "" || method.Name == name);

            found = found.Count > 0 ? found : all.FindAll(method => Plain(method.Name) == Plain(name));
            if (name != "" && found.Count != 1) {
                throw new RefusedException($"the C# file needs one public static method called '{name}', and has {found.Count}");
            }
            return found;
        }

        // A body is the last delegate of its shape that is made before a call of Hybrid.Parallel.
        static void FindBodies(MethodBase method, HashSet<MethodBase> seen, List<MethodInfo> bodies, ref bool callsLibrary)
        {
            byte[] code = seen.Add(method) && seen.Count < MaxMethods ? Bytecode.BodyOf(method)?.GetILAsByteArray() : null;
            var made = new List<MethodInfo>();

            foreach (Mention mention in Bytecode.Mentions(method, code ?? new byte[0])) {
                var callee = mention.Member as MethodInfo;
                bool isLoop = callee?.DeclaringType == typeof(Parallel) && callee.Name.StartsWith("For", StringComparison.Ordinal);
                MethodInfo body = isLoop && callee.Name != "ForEach" ? made.FindLast(candidate => Suits(candidate, callee)) : null;

                callsLibrary |= isLoop || callee?.DeclaringType == typeof(Polyhedral);
                if (body != null && made.Remove(body) && !bodies.Contains(body)) {
                    bodies.Add(body);
                }
                if (mention.OpCode == OpCodes.Ldftn && callee != null) {
                    made.Add(callee);
                }
                if (mention.Member is MethodBase) {
                    FindBodies((MethodBase)mention.Member, seen, bodies, ref callsLibrary);
                }
            }
        }

        static bool Suits(MethodInfo body, MethodInfo loop)
        {
            Type wanted = Array.Find(loop.GetParameters(), parameter => parameter.Name == "body").ParameterType;

            return !body.ContainsGenericParameters && body.GetParameters().Length == wanted.GetMethod("Invoke").GetParameters().Length;
        }

        static List<Kernel> KernelsOf(List<MethodInfo> entries, bool isNest)
        {
            var bodies = new List<MethodInfo>();
            var seen = new HashSet<MethodBase>();
            bool callsLibrary = false;

            if (isNest) {
                List<Kernel> nests = entries.ConvertAll(entry => Kernel.Of(entry, Form.Nest));

                if (nests.Count > 0 && nests.TrueForAll(nest => nest.Refusal != null)) {
                    throw new RefusedException(nests[0].Refusal);
                }
                return nests;
            }
            entries.ForEach(entry => FindBodies(entry, seen, bodies, ref callsLibrary));
            if (!callsLibrary) {
                throw new RefusedException("it makes no call of Hybrid.Parallel; the variant 'cil-poly' takes sequential loops");
            }
            return bodies.ConvertAll(body => Kernel.Of(body, Parallel.FormOf(body)));
        }

        #if NET
        // What .NET's host calls, with the words of Main() as C has them.
        public static unsafe int Serve(IntPtr words, int count)
        {
            var own = new string[count];

            for (int i = 0; i < count; i++) {
                own[i] = Native.Text(((IntPtr*)words)[i]);
            }
            return Main(own);
        }
#endif

        static int Main(string[] words)
        {
#if NET
            System.Runtime.InteropServices.NativeLibrary.SetDllImportResolver(typeof(Native).Assembly, (name, assembly, paths) =>
                System.Runtime.InteropServices.NativeLibrary.Load(Path.Combine(Path.GetDirectoryName(assembly.Location), "..", name)));
#endif
            try {
                List<MethodInfo> entries = FindEntries(words[2], words[3]);

                if (words[0] == "serve") {
                    Server.Start(entries[0], words[1] == "nest", (IntPtr)long.Parse(words[4]));
                } else {
                    File.WriteAllText(words[4], string.Concat(KernelsOf(entries, words[1] == "nest").ConvertAll(kernel => kernel.Explain(words[0] == "explain"))));
                }
                return 0;
            } catch (RefusedException refusal) {
                Console.Error.WriteLine(refusal.Message);
                return ExitRefused;
            }
        }
    }
}
