/* Builds and runs C# programs with Mono. */
#include "tests/cil/program.h"

bool program_build(const char *sources)
{
    g_autoptr(Outcome) built =
        run_program("mcs -warn:0 -langversion:latest -r:build/lib/Hybrid.Parallel.dll "
                    "tests/cil/fixtures/Check.cs %s -out:@cases.exe",
                    sources);

    return outcome_succeeded(built) || text_matches(built->err, "no error", true);
}

Outcome *program_run(const char *settings, const char *suites)
{
    return run_program("env MONO_PATH=build/lib BREAKEVEN_LEARN=process %s mono @cases.exe %s",
                       settings, suites);
}
