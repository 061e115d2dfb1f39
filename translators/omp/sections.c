/* The sections that directives of any form name, and what no directive can do. */
#include "translators/clang/usage.h"
#include "translators/omp/atomic_updates.h"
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

void mapping_append_section(GString *out, const Named *array)
{
    g_autofree char *first = NULL;
    g_autofree char *count = NULL;

    g_string_append(out, array->capture->text);
    if (cursor_is_pointer(array->capture->path.variable)) {
        mapping_rows(array, &first, &count);
        g_string_append_printf(out, "[%s:%s]", first, count);
    }
}

char *mapping_all_sections(const Mapping *mapping)
{
    GString *out = g_string_new(NULL);

    for (guint i = 0; i < mapping->arrays->len; i++) {
        g_string_append(out, i > 0 ? ", " : "");
        mapping_append_section(out, &g_array_index(mapping->arrays, Named, i));
    }
    return g_string_free(out, FALSE);
}

void mapping_append_reduction(GString *out, const Named *array)
{
    const Reduction *reduction = array->capture->reduction;
    const OpInfo *op = op_info(reduction->op);
    const Var *var = reduction->array;
    Module *module = array->region->code.module;

    g_string_append_printf(out, " reduction(%s: %s", op->symbol != NULL ? op->symbol : op->name,
                           array->capture->text);
    if (array->capture->binding.kind == BINDING_ARRAY) {
        const Expr *one = expr_i64(module, 1);
        const Expr *row = expr_offset(module, var->rank, var->extents, 1, &one);
        g_autofree char *first =
            region_text(array->region, expr_binary(module, OP_DIV, reduction->first, row), false);
        g_autofree char *count =
            region_text(array->region, expr_binary(module, OP_DIV, reduction->count, row), false);

        g_string_append_printf(out, "[%s:%s]", first, count);
    }
    g_string_append_c(out, ')');
}

bool mapping_callee_has_directive(const Program *program, const Construct *construct)
{
    g_autoptr(GPtrArray) callees = program_reach(program, construct->statement);
    bool has = false;

    for (guint i = 0; i < callees->len; i++) {
        g_autoptr(GPtrArray) marks = source_marks_of(
            program->source, cursor_last_child(((const Routine *)callees->pdata[i])->definition));

        for (guint k = 0; k < marks->len; k++) {
            const Directive *directive = ((const Mark *)marks->pdata[k])->directive;

            has |= directive != NULL && directive->kind != DIRECTIVE_HINT;
        }
    }
    return has;
}

/* Nothing tests at run time whether two arrays are one. */
static const Capture *find_alias(const Region *region, const Capture *capture)
{
    for (guint i = 0; (region_uses(region, capture) & USE_WRITES) && i < region->captures->len;
         i++) {
        const Capture *other = region->captures->pdata[i];

        if (other != capture && other->alias_class == capture->alias_class &&
            region_uses(region, other) != 0) {
            return other;
        }
    }
    return NULL;
}

bool mapping_needs_input(const Named *array)
{
    const Footprint *footprint = region_footprint(array->region, array->capture);

    return footprint == NULL || !footprint->is_overwritten || footprint_reads(footprint);
}

char *mapping_check_capture(const Program *program, const Construct *construct,
                            const Capture *capture, bool needs_atomics)
{
    const Directive *directive = construct->directive;
    g_autoptr(GArray) updates =
        needs_atomics
            ? atomic_updates_find(program->source, construct->statement, capture->path.variable)
            : NULL;

    if (needs_atomics && updates == NULL) {
        return g_strdup_printf("a GPU cannot reduce into the array '%s' unless each "
                               "update is a statement like 'a[i] += x'",
                               capture->text);
    }
    if (capture->is_made_atomic) {
        return g_strdup_printf("a critical section does not guard '%s' against other teams",
                               capture->text);
    }
    if (capture->is_conditional ||
        (capture->kind == CAPTURE_RESULT &&
         directive_find(directive, capture->text, SHARING_FIRSTPRIVATE) != NULL)) {
        return g_strdup_printf("teams cannot hand back '%s' unless the last iteration sets it",
                               capture->text);
    }
    if (capture->binding.kind == BINDING_ARRAY && declares_pointer(capture->path.variable) &&
        (capture->is_privatised ||
         directive_find(directive, capture->text, SHARING_COPIED) != NULL)) {
        return g_strdup_printf("the pointer '%s' cannot be both mapped and private", capture->text);
    }
    return NULL;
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
        if (construct->is_openacc && !construct->is_vouched_for &&
            find_alias(region, capture) != NULL) {
            return g_strdup_printf(
                "'%s' and '%s' may be one array, and the loop is not marked independent",
                capture->text, find_alias(region, capture)->text);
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

    for (guint i = 0; i < program->source->marks->len; i++) { /* the plan takes their place */
        const Mark *mark = program->source->marks->pdata[i];

        if (mark->openacc != NULL && mark->directive == NULL &&
            clang_File_isEqual(mark->file, program->source->unit->file)) {
            edits_remove(edits, mark->pragma.start, mark->pragma.end);
        }
    }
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
