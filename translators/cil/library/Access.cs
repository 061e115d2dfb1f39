// Says how a loop uses an array, where that cannot be derived. docs/distribution.md has the terms.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Hybrid
{
    public enum Pattern { Derived, Linear, Complex, Arbitrary }

    public enum Access { Derived, ReadOnly, WriteOnly, ReadWrite }

    public enum Frequency { Derived, Never, Once, Seldom, Frequent }

    public enum OutOfBoundsValues { Derived, Ignore, Ring, NextDimension, RepeatLast, Fixed }

    /// <summary>On a loop's body, it is about that loop. On a method, it is about each of its lambdas that uses the array.</summary>
    [AttributeUsage(AttributeTargets.Method, AllowMultiple = true)]
    public sealed class AccessAttribute : Attribute
    {
        internal readonly string Array, File;
        internal readonly int Line;

        public AccessAttribute(string array, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
        {
            Array = array;
            File = System.IO.Path.GetFileName(file);
            Line = line;
        }

        public Pattern Pattern { get; set; }
        public Access Access { get; set; }
        public Frequency Frequency { get; set; }
        public int[] Stride { get; set; }
        public int[] Neighbors { get; set; }
        public OutOfBoundsValues OutOfBoundsValues { get; set; }

        /// <summary>The first subscripts that one iteration uses, as in "starts[i]:starts[i + 1]".</summary>
        public string Range { get; set; }

        static string Term(string name, Enum value) => Convert.ToInt32(value) == 0 ? ""
            : " " + name + "=" + string.Concat(System.Array.ConvertAll(value.ToString().ToCharArray(),
                  letter => char.IsUpper(letter) ? "-" + char.ToLowerInvariant(letter) : letter.ToString())).TrimStart('-');

        static string Term(string name, int[] values) => values == null ? ""
            : " " + name + "=" + string.Join(",", System.Array.ConvertAll(values, Description.Number));

        internal string Text => Array + Term("pattern", Pattern) + Term("access", Access) + Term("frequency", Frequency) + Term("stride", Stride) +
                                Term("neighbors", Neighbors) + Term("border", OutOfBoundsValues) + (Range != null ? " range=" + Range : "");

        internal static AccessAttribute[] On(MethodInfo method) => (AccessAttribute[])method.GetCustomAttributes(typeof(AccessAttribute), false);

        // Compilers name a lambda, or the class of its closure, after the method that it stands in: "<Method>...".
        internal static List<MethodInfo> MethodsAround(MethodInfo lambda)
        {
            string name = lambda.Name.StartsWith("<>", StringComparison.Ordinal) ? lambda.DeclaringType.Name : lambda.Name;
            int end = name.IndexOf('>');
            Type owner = lambda.DeclaringType;

            while (owner != null && owner.Name.StartsWith("<", StringComparison.Ordinal)) {
                owner = owner.DeclaringType;
            }
            return owner == null || !name.StartsWith("<", StringComparison.Ordinal) || end < 2 ? new List<MethodInfo>()
                : new List<MethodInfo>(owner.GetMethods(Layout.Members | BindingFlags.Static | BindingFlags.DeclaredOnly)).FindAll(method => method.Name == name.Substring(1, end - 1));
        }

        // Whether the method has something of the array's name, which another of its loops may use.
        internal bool MayBeIn(MethodInfo method)
        {
            const BindingFlags all = Layout.Members | BindingFlags.Static;
            string name = (Array ?? "").Split('.')[0];

            return System.Array.Exists(method.GetParameters(), parameter => parameter.Name == name) || method.DeclaringType.GetField(name, all) != null ||
                   System.Array.Exists(method.DeclaringType.GetNestedTypes(all), closure => closure.GetField(name, all) != null);
        }
    }
}
