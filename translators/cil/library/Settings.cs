// What the environment chooses. docs/cil.md lists it.
using System;

namespace Hybrid
{
    internal enum Target { Auto, OpenCL, Cpu, Serial }

    internal static class Settings
    {
        public static readonly Target Target = (Target)Choose("TARGET", "auto", "opencl", "cpu", "serial");

        public static readonly string Options = string.Join(" ",
            Option("checks", "on", "off"), Option("locality", "yes", "no"), Option("trace", "no", "yes"),
            Option("reassociate", "yes", "no"), "target=" + Target.ToString().ToLowerInvariant());

        static string Option(string name, params string[] choices) =>
            name + "=" + choices[Choose(name.ToUpperInvariant(), choices)];

        static int Choose(string name, params string[] choices)
        {
            string variable = "BREAKEVEN_CIL_" + name;
            string value = Environment.GetEnvironmentVariable(variable);
            int index = string.IsNullOrEmpty(value) ? 0 : Array.IndexOf(choices, value);

            if (index < 0) {
                Console.Error.WriteLine($"Hybrid.Parallel: warning: {variable} is '{value}'; the choices are {string.Join(", ", choices)}");
            }
            return Math.Max(index, 0);
        }
    }
}
