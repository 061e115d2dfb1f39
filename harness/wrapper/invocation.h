/* invocation.h: one call of the compiler wrapper. */
#pragma once

#include "harness/build/additions.h"
#include "harness/wrapper/command_line.h"

typedef struct {
    char *const *compiler; /* the real one */
    const CommandLine *line;
    Recipe recipe; /* for no source yet */
} Wrapper;
