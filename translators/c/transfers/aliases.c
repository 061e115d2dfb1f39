/* Answers the questions of mod/ref from points-to sets. */
#include "translators/c/transfers/aliases.h"

#include "translators/clang/usage.h"

int alias_class_if_held(const Program *program, int alias_class)
{
    return program_may_hold(program, alias_class) ? alias_class : NO_ALIAS_CLASS;
}

/* The device never has a pointer variable, nor changes a pointer that is stored in a struct. */
static int class_of_place(const void *context, CXCursor function G_GNUC_UNUSED, CXCursor place,
                          bool is_written)
{
    const Program *program = context;
    CXCursor variable = usage_variable(place);
    bool is_in_memory = place.kind != CXCursor_DeclRefExpr || cursor_is_record(place) ||
                        (!clang_Cursor_isNull(variable) && !cursor_is_pointer(place) &&
                         (usage_of(program->source->uses, variable) & USE_ADDRESSED));

    return is_in_memory && (!cursor_is_pointer(place) || is_written)
               ? alias_class_if_held(program, points_to_of_place(program->points_to, place))
               : NO_ALIAS_CLASS;
}

static int class_of_target(const void *context, CXCursor pointer)
{
    const Program *program = context;

    return alias_class_if_held(program, points_to_of_target(program->points_to, pointer));
}

static Callee callee_of(const void *program, CXCursor call)
{
    const Routine *routine = program_callee(program, call);

    return routine != NULL
               ? (Callee){ true, routine->offloads ? routine : NULL, routine->is_planned }
               : (Callee){ 0 };
}

ModRefAnalysis *program_mod_ref(const Program *program)
{
    return mod_ref_analysis_new(program->source,
                                (Aliases){ program, class_of_place, class_of_target, callee_of,
                                           program->has_foreign, program->has_streamed });
}
