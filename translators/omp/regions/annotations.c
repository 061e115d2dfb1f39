/* Gives each `#pragma breakeven access` to the loop that it stands on. */
#include "translators/omp/regions/constructs.h"

static Construct *loop_under(const Program *program, const Mark *mark)
{
    for (guint i = 0; i < program->constructs->len; i++) {
        Construct *construct = program->constructs->pdata[i];

        if (construct_is_loop(construct) && construct->last->pragma.next == mark->pragma.next &&
            clang_File_isEqual(construct->last->file, mark->file)) {
            return construct;
        }
    }
    return NULL;
}

bool program_bind_annotations(const Program *program, GError **error)
{
    const Source *source = program->source;

    for (guint i = 0; i < source->marks->len; i++) {
        const Mark *mark = source->marks->pdata[i];
        const Construct *construct = mark->wording != NULL ? loop_under(program, mark) : NULL;
        g_autoptr(GError) cause = NULL;

        if (mark->wording != NULL && construct == NULL) {
            return mark_fail(source, mark,
                             "this annotation must stand right before the '#pragma omp' of a loop",
                             error);
        }
        /* A loop that stays on the host has no analysis to hold it against. */
        if (construct != NULL && construct->region != NULL &&
            !wording_bind(mark->wording, &construct->region->code, construct->region->counter,
                          &cause)) {
            return mark_fail(source, mark, cause->message, error);
        }
    }
    return true;
}
