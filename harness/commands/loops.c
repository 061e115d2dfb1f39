/* breakeven loops: lists what the wrappers have made of each loop of a build. */
#include "harness/base/error.h"
#include "harness/base/paths.h"
#include "harness/commands/commands.h"
#include "harness/wrapper/fates.h"

#include <string.h>

static void print_fates(const GArray *fates)
{
    g_autofree char *here = paths_absolute(".");
    g_autofree char *prefix = g_strconcat(here, "/", NULL);
    unsigned n_loops = 0;
    unsigned n_offloaded = 0;

    for (guint i = 0; i < fates->len; i++) {
        const Fate *fate = &g_array_index(fates, Fate, i);

        fputs(fate->path + (g_str_has_prefix(fate->path, prefix) ? strlen(prefix) : 0), stdout);
        if (fate->line > 0) {
            printf(":%u", fate->line);
        }
        printf(": %s\n", fate->text);
        n_loops += fate->line > 0;
        n_offloaded += fate->is_offloaded;
    }
    printf("\n%u of %u offloaded\n", n_offloaded, n_loops);
}

ExitStatus cmd_loops(Invocation *invocation, GError **error)
{
    if (!invocation_parse(invocation, 0, 1, error)) {
        return EXIT_USAGE;
    }
    const char *folder = invocation->words[0] != NULL ? invocation->words[0] : ".";
    g_autoptr(GArray) fates = fates_list(folder);

    if (fates->len == 0) {
        harness_fail(error, "no loop under '%s' has been through 'breakeven cc' or 'breakeven c++'",
                     folder);
        return EXIT_USAGE;
    }
    print_fates(fates);
    return EXIT_FINE;
}
