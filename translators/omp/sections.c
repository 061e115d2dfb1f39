/* The sections that directives of any form name, and what no directive can do. */
#include "translators/omp/mapping.h"

#include <string.h>

/* Finds the rows that a pointer without an extent is used in. `low` is left NULL for 0. */
static void find_used_rows(const Named *array, const Expr **low, const Expr **high)
{
    Module *module = array->region->code.module;
    const View *view = &array->capture->binding.view;
    const Footprint *footprint = region_footprint(array->region, array->capture);
    const Expr *item =
        expr_i64(module, MAX(view->item_bytes / (int64_t)type_size(view->array->type), 1));
    const Expr *row = expr_offset(module, view->rank, view->extents, 1, &item);

    footprint_hull(module, footprint, low, high);
    bool starts_at_0 = expr_is_integer(
        (*low)->kind == EXPR_OP && (*low)->op == OP_SELECT ? (*low)->operands[1] : *low, 0);
    *high = expr_binary(module, OP_MAX, *high, expr_i64(module, 0));

    *high = expr_divide_up(module, *high, row);
    *low = starts_at_0 ? NULL
                       : expr_binary(module, OP_MIN, expr_divide_down(module, *low, row), *high);
}

void mapping_rows(const Named *array, char **first, char **count)
{
    const Expr *low = NULL;
    const Expr *high = array->capture->binding.view.extents[0];
    bool needs_no_casts =
        high != NULL && (high->kind == EXPR_CAST ? high->operands[0] : high)->n_operands == 0;

    if (high == NULL) {
        find_used_rows(array, &low, &high);
    }
    *first = low != NULL ? region_text(array->region, low, false) : g_strdup("0");
    *count =
        region_text(array->region,
                    low != NULL ? expr_binary(array->region->code.module, OP_SUB, high, low) : high,
                    needs_no_casts);
}

bool mapping_needs_input(const Named *array)
{
    const Footprint *footprint = region_footprint(array->region, array->capture);

    return footprint == NULL || !footprint->is_overwritten || footprint_reads(footprint);
}

char *mapping_check(const Program *program, const Construct *construct)
{
    const Region *region = construct->region;

    if (construct->is_by_hand || construct->directive->needs_threads) {
        return g_strdup("it tells its threads apart");
    }
    if (region->helpers_capture) {
        return g_strdup("a function that it calls uses a global, or a struct's pointers, which "
                        "directives cannot pass");
    }
    if (construct_is_orphan(construct) && program_calls_in_parallel(program, construct->function)) {
        return g_strdup(
            "it is called from a parallel region, whose threads directives cannot stop");
    }
    for (guint i = 0; i < region->captures->len; i++) {
        const Capture *capture = region->captures->pdata[i];
        const Footprint *footprint = region_footprint(region, capture);

        if (capture->kind == CAPTURE_ADDRESS) {
            return g_strdup_printf(
                "the address in a pointer, as in '%s', means nothing on a device", capture->text);
        }
        if (capture->path.length > 0) {
            return g_strdup_printf("directives cannot name the member '%s'", capture->text);
        }
        if (capture->binding.kind == BINDING_ARRAY && region_uses(region, capture) != 0 &&
            capture->binding.view.extents[0] == NULL &&
            (footprint == NULL || !footprint_is_bounded(footprint) ||
             !(footprint->is_in_bounds || capture->reduction != NULL))) {
            return g_strdup_printf("directives need the size of '%s'; give it a shape, or map it",
                                   capture->text);
        }
    }
    return NULL;
}

char *mapping_assemble(const Program *program, Edits *edits, const char *form)
{
    const char *text = program->source->unit->text;
    g_autofree char *name = g_path_get_basename(program->source->unit->path);
    g_autofree char *escaped = g_strescape(name, NULL);
    GString *out = g_string_new(NULL);
    bool keeps_lines = strstr(text, "__LINE__") != NULL || strstr(text, "__FILE__") != NULL;

    g_string_printf(
        out,
        "/*\n * %s, by Breakeven's translator `omp`. The directives hold if arrays that come from "
        "other files\n * do not overlap in part, and if one thread at a time comes to each loop.\n "
        "*/\n",
        form);
    if (keeps_lines) {
        g_string_append_printf(out, "#line 1 \"%s\"\n", escaped);
    }
    edits_apply(edits, text, keeps_lines, out);
    return g_string_free(out, FALSE);
}
