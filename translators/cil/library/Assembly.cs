using System.Runtime.CompilerServices;

[assembly: InternalsVisibleTo("Hybrid.Runner")]
