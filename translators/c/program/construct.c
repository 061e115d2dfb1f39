/* Answers simple questions about a construct. */
#include "translators/c/program/construct.h"
#include "translators/clang/usage.h"

bool construct_is_loop(const Construct *construct)
{
    return construct->directive == NULL || construct->directive->kind == DIRECTIVE_PARALLEL_FOR ||
           construct->directive->kind == DIRECTIVE_FOR;
}

bool construct_is_orphan(const Construct *construct)
{
    return construct->directive != NULL && construct->directive->kind == DIRECTIVE_FOR &&
           construct->team == NULL;
}

bool construct_is_per_thread(const Construct *construct)
{
    return construct->is_by_chunks || construct->is_by_hand;
}

bool construct_gives_each_thread(const Construct *construct, CXCursor variable)
{
    g_autofree char *name = cursor_name(variable);
    const Construct *team = construct->team;
    bool is_automatic = (variable.kind == CXCursor_VarDecl || variable.kind == CXCursor_ParmDecl) &&
                        clang_Cursor_hasVarDeclGlobalStorage(variable) != 1;

    if (construct->directive->kind != DIRECTIVE_FOR) {
        return false;
    }
    return team == NULL ? is_automatic || variable.kind == CXCursor_CXXMethod
                        : (is_automatic && cursor_contains(team->statement, variable)) ||
                              directive_find(team->directive, name, SHARING_COPIED) != NULL;
}
