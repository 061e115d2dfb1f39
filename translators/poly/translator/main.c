/* breakeven-poly: the program behind the manifest poly.ini. */
#include "devices/base/protocol.h"
#include "translators/clang/command.h"
#include "translators/poly/settings.h"
#include "translators/poly/translator/candidates.h"

#include <stdio.h>

/* A loop around others that are translated only calls them, and is no work to speak of. */
static void report(const Candidates *candidates)
{
    for (guint i = 0; i < candidates->leftovers->len; i++) {
        const Leftover *leftover = candidates->leftovers->pdata[i];
        g_autofree char *message =
            g_strdup_printf("the loop of line %u " MARK_ON_HOST "%s",
                            cursor_span(leftover->loop).line, leftover->reason);
        g_autofree char *warning =
            unit_diagnostic(candidates->source->unit, leftover->location, "warning", message);

        if (!leftover->holds_scops && !leftover->is_trifle) {
            fprintf(stderr, "%s\n", warning);
        }
    }
}

static char *translate(const Command *command, const Source *source, int *status, GError **error)
{
    if (!command_read_distribution(command, OPTION_TARGET, OPTION_PLACEMENT, OPTION_BALANCE,
                                   &(Distribution){ 0 }, status, error)) {
        return NULL;
    }
    g_autofree char *settings = settings_to_text(command->values);
    g_autoptr(Candidates) candidates = candidates_new(source, command->entry);

    if (command->explains) {
        return candidates_explain(candidates, settings);
    }
    report(candidates);
    for (guint i = 0; command->lists_loops && i < candidates->scops->len; i++) {
        unsigned line =
            cursor_span(((const Scop *)candidates->scops->pdata[i])->construct->statement).line;

        fprintf(stderr, "%s:%u: note: the nest of line %u %s\n", source->unit->path, line, line,
                command_describe_taken(command, OPTION_TARGET));
    }
    if (command->lists_loops && candidates->scops->len == 0) {
        *status = EXIT_REFUSED;
        return NULL;
    }
    return candidates_write(candidates, settings);
}

int main(int argc, char **argv)
{
    static const Translator poly = { "poly", poly_options, N_OPTIONS, LANGUAGE_C, translate };

    return command_main(&poly, argc, argv);
}
