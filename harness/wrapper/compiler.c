/* Runs the real compiler in our own process group, as make would have. */
#include "harness/wrapper/compiler.h"

#include <stdio.h>
#include <sys/wait.h>

/* As a shell has them. */
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNALLED 128

GPtrArray *compiler_command(char *const *compiler)
{
    GPtrArray *command = g_ptr_array_new();

    for (; *compiler != NULL; compiler++) {
        g_ptr_array_add(command, *compiler);
    }
    return command;
}

int compiler_run(const GPtrArray *command, char **log)
{
    g_autoptr(GPtrArray) words = g_ptr_array_copy((GPtrArray *)command, NULL, NULL);
    g_autoptr(GError) error = NULL;
    int status = 0;

    g_ptr_array_add(words, NULL);
    if (g_spawn_sync(NULL, (char **)words->pdata, NULL,
                     G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN |
                         G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                     NULL, NULL, NULL, log, &status, &error)) {
        return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNALLED + WTERMSIG(status);
    }
    if (log != NULL) {
        *log = g_strdup("");
    } else {
        fprintf(stderr, "breakeven: error: %s\n", error->message);
    }
    return STATUS_NOT_FOUND;
}
