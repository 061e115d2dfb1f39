/* Answers the questions of mod/ref from points-to sets. */
#include "translators/c/transfers/aliases.h"

#include "translators/clang/usage.h"

int alias_class_if_held(const Program *program, int alias_class)
{
    return program_may_hold(program, alias_class) ? alias_class : NO_ALIAS_CLASS;
}

bool variable_may_be_held(const Program *program, CXCursor variable)
{
    bool is_object = !program->source->is_cpp ||
                     (!is_reference(type_of(variable)) && !declares_pointer(variable) &&
                      (cursor_is_record(variable) || cursor_is_pointer(variable) ||
                       (usage_of(program->source->uses, variable) & USE_ADDRESSED)));

    return is_object &&
           program_may_hold(program, points_to_of_variable(program->points_to, variable));
}

/* A reference may keep a temporary alive. */
bool variable_may_free(const Program *program, CXCursor variable)
{
    CXCursor initialiser = clang_Cursor_getVarDeclInitializer(variable);
    bool may_bind_temporary = is_reference(type_of(variable)) &&
                              initialiser.kind == CXCursor_UnexposedExpr &&
                              cursor_strip(initialiser).kind != CXCursor_DeclRefExpr;

    return program->source->is_cpp &&
           (variable.kind == CXCursor_VarDecl || variable.kind == CXCursor_UnexposedDecl) &&
           clang_Cursor_hasVarDeclGlobalStorage(variable) != 1 &&
           (may_bind_temporary ||
            classes_may_define(program->source->classes, type_of(variable), SPECIAL_DESTRUCTOR));
}

/* The device never has a pointer variable, nor changes a pointer that is stored in a struct. */
static int class_of_place(const void *context, CXCursor function G_GNUC_UNUSED, CXCursor place,
                          bool is_written)
{
    const Program *program = context;
    CXCursor variable = usage_variable(place);
    bool is_in_memory = place.kind != CXCursor_DeclRefExpr || cursor_is_record(place) ||
                        is_reference(type_of(variable)) ||
                        clang_getCursorReferenced(place).kind == CXCursor_UnexposedDecl ||
                        (!clang_Cursor_isNull(variable) && !cursor_is_pointer(place) &&
                         (usage_of(program->source->uses, variable) & USE_ADDRESSED));

    return is_in_memory && type_of(place).kind != CXType_FunctionProto &&
                   clang_getCursorReferenced(place).kind != CXCursor_CXXMethod &&
                   (!cursor_is_pointer(place) || is_written)
               ? alias_class_if_held(program, points_to_of_place(program->points_to, place))
               : NO_ALIAS_CLASS;
}

static int class_of_target(const void *context, CXCursor pointer)
{
    const Program *program = context;

    return alias_class_if_held(program, points_to_of_target(program->points_to, pointer));
}

/* C++ keeps much of its library in headers, where it can be followed. */
static Callee callee_of(const void *context, CXCursor call)
{
    const Program *program = context;
    const Routine *routine = program_callee(program, call);
    CXCursor definition = clang_getCursorDefinition(clang_getCursorReferenced(call));
    const Routine *other = g_hash_table_lookup(program->by_definition, &definition);

    return routine != NULL
               ? (Callee){ true, routine->offloads ? routine : NULL, routine->is_planned, false }
               : (Callee){ .is_followed =
                               program->source->is_cpp && (other == NULL || !other->offloads),
                           .is_elsewhere = program_calls_out(program, call) };
}

ModRefAnalysis *program_mod_ref(const Program *program)
{
    return mod_ref_analysis_new(program->source,
                                (Aliases){ program, class_of_place, class_of_target, callee_of,
                                           program->has_foreign, program->has_streamed });
}
