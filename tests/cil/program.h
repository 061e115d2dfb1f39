/* program.h: builds and runs a C# program of test cases, with fixtures/Check.cs as its main. */
#pragma once

#include "tests/support.h"

/* `sources` may have flags for mcs among them. */
bool program_build(const char *sources);

/* `settings` are NAME=VALUEs, and `suites` the classes whose public methods are run. */
Outcome *program_run(const char *settings, const char *suites);
