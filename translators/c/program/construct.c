/* Answers simple questions about a construct, and frees it. */
#include "translators/c/program/construct.h"

#include "translators/c/program/region.h"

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

void construct_refuse(Construct *construct, CXSourceLocation location, char *reason)
{
    g_clear_pointer(&construct->region, region_free);
    construct->is_serial = false;
    if (construct->reason == NULL) {
        construct->reason = g_steal_pointer(&reason);
        construct->reason_at = location;
    }
    g_free(reason);
}

void construct_free(Construct *construct)
{
    region_free(construct->region);
    directive_free(construct->directive);
    g_free(construct->reason);
    g_free(construct);
}
