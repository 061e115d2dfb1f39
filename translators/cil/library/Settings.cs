// What the environment chooses. docs/cil.md lists it.
using System;
using System.Globalization;

namespace Hybrid
{
    internal enum Target { Auto, OpenCL, Cpu, Serial, Split }

    internal static class Settings
    {
        public static readonly Target Target = (Target)Choose("TARGET", "auto", "opencl", "cpu", "serial", "split");

        public static readonly string Options = string.Join(" ",
            Option("checks", "on", "off"), Option("locality", "yes", "no"), Option("trace", "no", "yes"),
            Option("reassociate", "no", "yes"), "target=" + Target.ToString().ToLowerInvariant(),
            Option("placement", "auto", "global", "host", "constant", "local", "image"), Balance());

        static string Balance()
        {
            string text = Environment.GetEnvironmentVariable("BREAKEVEN_CIL_BALANCE");
            double share;

            return double.TryParse(text, NumberStyles.AllowDecimalPoint, CultureInfo.InvariantCulture, out share) && share <= 1
                ? "balance=" + text : Option("balance", "adaptive", "fitted");
        }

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
