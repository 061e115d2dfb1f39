/* Answers simple questions about a construct. */
#include "translators/c/program/construct.h"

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
