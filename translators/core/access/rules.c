/* The rules by which Feinbube's paper gives each array a kind of memory. */
#include "translators/core/access/access.h"

#include "translators/core/ir/build.h"

#define SMALL_TABLE_BYTES ((64 << 10) / MAX_CONSTANT_ARRAYS)

bool array_is_small_table(Module *module, const Var *array)
{
    const Expr *count = array->extents[0] != NULL ? expr_count(module, array) : NULL;

    return count != NULL && count->kind == EXPR_CONSTANT &&
           count->integer <= (int64_t)(SMALL_TABLE_BYTES / type_size(array->type));
}

Space placement_by_rule(Module *module, const ArrayAccess *access)
{
    if (access->spacing > 1 && access->pattern == PATTERN_LINEAR) {
        return SPACE_COMPACT;
    }
    if (access->writes) {
        return SPACE_GLOBAL;
    }
    if (access->frequency == FREQUENCY_FREQUENT && array_is_small_table(module, access->array)) {
        return SPACE_CONSTANT;
    }
    if (access->neighbor_rank == 2 ||
        (access->pattern == PATTERN_ARBITRARY && access->array->rank == 2)) {
        return SPACE_IMAGE;
    }
    return access->frequency == 1 ? SPACE_HOST : access->neighbors > 0 ? SPACE_LOCAL : SPACE_GLOBAL;
}
