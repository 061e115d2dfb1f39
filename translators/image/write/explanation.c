/* Says what became of each loop, in the user's names. */
#include "translators/image/write/write.h"

#include "translators/clang/usage.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/walk.h"

#include <string.h>

static char *text_of(const Region *region, const Mode *mode, const Expr *expr)
{
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    const GPtrArray *params = region->lowered->function->params;

    for (guint i = 0; i < params->len; i++) {
        g_hash_table_insert(names, params->pdata[i], (char *)label_of(params->pdata[i]));
    }
    for (guint i = 0; i < mode->derived->len; i++) {
        const Stmt *derived = mode->derived->pdata[i];

        expr = expr_replace(region->module, expr, expr_var(region->module, derived->var),
                            derived->value);
    }
    return emit_expr(region->module, expr, names, true);
}

/* Of a chain of tests for cases, the last says enough. */
static const Expr *gist_of(const Expr *when)
{
    const Expr *last = when->kind == EXPR_OP && when->op == OP_AND ? when->operands[1] : when;

    return last->kind == EXPR_OP && last->op == OP_EQ ? last : when;
}

static void explain_arrays(GString *out, const Mode *mode)
{
    for (guint i = 0; i < mode->code.footprints->len; i++) {
        const Footprint *footprint = mode->code.footprints->pdata[i];
        const View *view =
            mode->shader != NULL ? shader_view(mode->shader, footprint->array) : NULL;
        bool writes = footprint_writes(footprint);

        g_string_append_printf(out, "      %s '%s' (%s%s)",
                               !writes                      ? "reads"
                               : footprint_reads(footprint) ? "updates"
                                                            : "writes",
                               label_of(footprint->array), type_name(footprint->array->type),
                               footprint->is_by_data ? ", by data" : "");
        if (view != NULL) {
            g_string_append_printf(out, ", %d at a time", MAX(view->components, view->n_parts));
        }
        g_string_append(out, writes && footprint->is_filled == NULL ? "; what it skips is kept\n"
                                                                    : "\n");
    }
}

static void explain_nest(GString *out, const Region *region, const Mode *mode)
{
    const Stmt *loop = mode->function->body->pdata[0];

    g_string_append(out, mode->shader == NULL        ? "a kernel"
                         : mode->shader->is_fragment ? "a fragment shader"
                                                     : "a compute shader");
    for (int dim = 0; dim < mode->depth; dim++, loop = loop->body->pdata[0]) {
        g_autofree char *extent = text_of(region, mode, loop->limit);

        g_string_append_printf(out, "%s (%s)", dim == 0 ? " over" : " by", extent);
    }
    g_string_append_printf(
        out, mode->shader != NULL && mode->shader->note != NULL ? ", since %s\n" : "\n",
        mode->shader != NULL ? mode->shader->note : "");
    explain_arrays(out, mode);
    offload_append_accesses(out, "      ",
                            &(HostCode){ .module = mode->code.module,
                                         .function = mode->code.function,
                                         .footprints = mode->code.footprints,
                                         .params = mode->code.params });
    if (region->may_be_row) {
        g_string_append(out,
                        "      left to the host below " G_STRINGIFY(
                            LONGER_THAN_A_ROW) " iterations, since a loop around it stays there\n");
    }
    for (guint i = 0; i < mode->unstored->len; i++) {
        g_string_append_printf(out, "      '%s' is not stored, since nothing else can read it\n",
                               label_of(mode->unstored->pdata[i]));
    }
    for (guint i = 0; i < mode->folds->len; i++) {
        g_string_append_printf(out, "      the host then folds the partial results into '%s'\n",
                               ((const Fold *)mode->folds->pdata[i])->label);
    }
    for (guint i = 0; i < mode->row_ranges->len; i++) {
        g_string_append_printf(
            out, "      left to the host unless the rows that '%s' points to are evenly spaced\n",
            ((const RowRange *)mode->row_ranges->pdata[i])->table->storage->label);
    }
    if (mode->stride_tests->len > 0) {
        g_string_append(out, "      left to the host if the strides make two iterations meet\n");
    }
    for (guint i = 0; i < mode->outputs->len; i++) {
        const Output *output = mode->outputs->pdata[i];

        g_string_append_printf(
            out, "      the host then sets '%s'\n",
            storage_label(region->module, output->cell->storage, output->cell->offset));
    }
    for (guint i = 0; i < mode->guards->len; i++) {
        const Guard *guard = mode->guards->pdata[i];
        g_autofree char *test = text_of(region, mode, expr_not(region->module, guard->holds));

        g_string_append_printf(out, "      left to the host if %s: %s\n", test,
                               guard->unsupported->reason);
    }
}

static void explain_site(GString *out, const Site *site)
{
    const Region *region = site->region;

    if (site->is_callers) {
        g_string_append_printf(out,
                               "  %s: the loop goes where the code around it goes, since no stub "
                               "can stand before it\n",
                               site->place);
        return;
    }
    if (region != NULL && region->chain != NULL) {
        g_string_append_printf(
            out, "  %s: the %u statements from here on are fused, or else run one by one\n",
            site->place, region->chain->len);
    } else {
        g_string_append_printf(out, "  %s: the %s %s%s\n", site->place,
                               cursor_is_loop(site->statement) ? "loop" : "call",
                               region != NULL ? "is offloaded" : "stays on the host: ",
                               region != NULL ? "" : site->reason);
    }
    for (guint i = 0; region != NULL && i < region->modes->len; i++) {
        const Mode *mode = region->modes->pdata[i];
        g_autofree char *when = text_of(region, mode, gist_of(mode->when));

        g_string_append_printf(out,
                               region->modes->len == 1      ? "    "
                               : i + 1 < region->modes->len ? "    if %s: "
                                                            : "    otherwise: ",
                               when);
        if (mode_has_nest(mode)) {
            explain_nest(out, region, mode);
        } else if (mode->refusal != NULL) {
            g_string_append_printf(out, "left to the host: %s: %s\n", mode->refusal->place,
                                   mode->refusal->reason);
        } else {
            g_string_append(out, "nothing worth a kernel\n");
        }
    }
}

static void explain_hook(GString *out, const Hook *hook)
{
    g_autofree char *place = cursor_place(hook->statement);

    if (hook->kind == HOOK_LEND) {
        g_string_append_printf(out, "  %s: images stay on the device across this call\n", place);
    } else if (hook->kind == HOOK_RETRIEVE) {
        g_string_append_printf(out, "  %s: images are retrieved, since this may touch a pixel\n",
                               place);
    } else if (hook->kind == HOOK_ENDING && hook->name != NULL) {
        g_string_append_printf(out, "  %s: what '%s' holds is not retrieved as it dies\n", place,
                               hook->name);
    } else if (hook->kind == HOOK_ENDING) {
        g_string_append_printf(
            out, "  %s: images are retrieved before this variable's destructor\n", place);
    }
}

char *write_explanation(const Candidates *candidates, const GPtrArray *hooks)
{
    GString *out = g_string_new(NULL);

    for (guint i = 0; i < candidates->routines->len; i++) {
        const Routine *routine = candidates->routines->pdata[i];
        g_autoptr(GString) lines = g_string_new(NULL);
        g_autofree char *name = string_take(clang_getCursorDisplayName(routine->definition));
        g_autofree char *class =
            type_spelled(type_of(clang_getCursorSemanticParent(routine->definition)), false);

        for (guint k = 0; routine->is_reached && k < routine->sites->len; k++) {
            explain_site(lines, routine->sites->pdata[k]);
        }
        for (guint k = 0; k < hooks->len; k++) {
            if (((const Hook *)hooks->pdata[k])->routine == routine) {
                explain_hook(lines, hooks->pdata[k]);
            }
        }
        if (lines->len > 0) {
            name[strcspn(name + 1, "(") + 1] = '\0';
            g_string_append_printf(out, "In %s%s%s():\n%s", class != NULL ? class : "",
                                   class != NULL ? "::" : "", name, lines->str);
        }
    }
    return g_string_free(out, FALSE);
}
