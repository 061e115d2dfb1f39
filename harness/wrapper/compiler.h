/* compiler.h: runs the real compiler. */
#pragma once

#include <glib.h>

/* Returns a list of words that begins with `compiler`. It owns none of them. */
GPtrArray *compiler_command(char *const *compiler);

/*
 * Returns its exit status. It has our input and output. With a `log`, which the caller frees, its
 * diagnostics go there.
 */
int compiler_run(const GPtrArray *command, char **log);
