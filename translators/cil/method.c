/* Keeps a method's versions, and finds the one for a call. */
#include "translators/cil/method.h"

#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/text.h"
#include "translators/core/ir/walk.h"

#include <stdio.h>
#include <string.h>

/* Each costs a compilation. After so many, one that proves nothing serves the rest. */
#define MAX_EDITIONS 4

bool method_has_option(const BeCil *method, const char *option)
{
    g_auto(GStrv) options = g_strsplit(method->options, " ", -1);

    return g_strv_contains((const char *const *)options, option);
}

static const char *value_among(char *const *options, const char *start, const char *otherwise)
{
    for (; *options != NULL; options++) {
        if (g_str_has_prefix(*options, start)) {
            return *options + strlen(start);
        }
    }
    return otherwise;
}

bool method_read_distribution(BeCil *method, GError **error)
{
    g_auto(GStrv) options = g_strsplit(method->options, " ", -1);

    return distribution_read(&method->distribution, value_among(options, "target=", ""),
                             value_among(options, "placement=", "auto"),
                             value_among(options, "balance=", "adaptive"), error);
}

static bool is_guarded(const Input *input)
{
    return input != NULL && (input->is_null_tested || is_guarded(input->parent));
}

char *method_check_values(const BeCil *method, const BeCilValue *values)
{
    for (guint i = 0; i < method->code->inputs->len; i++) {
        const Input *input = method->code->inputs->pdata[i];
        /* What lies behind a null that is tested is never reached. */
        bool is_behind = input->parent != NULL && values[input->parent->index].is_null &&
                         is_guarded(input->parent);

        if (values[i].is_null && input->is_followed && !input->is_null_tested && !is_behind) {
            return g_strdup_printf("'%s' is null", input->label);
        }
    }
    return NULL;
}

static Edition *add_edition(BeCil *method, const Facts *facts, bool is_last,
                            const BeCilValue *values)
{
    Module *module = module_copy(method->code->module, NULL);
    Edition *edition = module_allocate(module, sizeof *edition);
    Proving proving = method_has_option(method, "checks=off") ? PROVE_NOTHING
                      : is_last                               ? PROVE_NO_MORE
                                                              : PROVE_BY_FOOTPRINTS;

    edition->version = version_new(
        method->code, module, (is_last ? facts_least : facts_copy)(method->prover, facts, module),
        proving, values);
    g_ptr_array_add(method->editions, edition);
    if (method_has_option(method, "trace=yes")) {
        g_autofree char *text = explain_version(method, edition->version);

        fprintf(stderr, "%s: a new version.\n%s", method->name, text);
    }
    return edition;
}

Edition *method_edition(BeCil *method, const BeCilValue *values)
{
    const Facts *facts = prover_run(method->prover, values);
    bool is_full = method->editions->len >= MAX_EDITIONS;
    Edition *tolerable = NULL;

    for (guint i = 0; i < method->editions->len; i++) {
        Edition *edition = method->editions->pdata[i];
        const Version *version = edition->version;

        if (facts_imply(method->prover, facts, &version->facts) &&
            version_allows(version, method->code, values)) {
            if (facts_gain_nothing(method->prover, facts, &version->facts)) {
                return edition;
            }
            tolerable = tolerable != NULL ? tolerable : edition;
        }
    }
    return is_full && tolerable != NULL ? tolerable : add_edition(method, facts, is_full, values);
}

static bool divides_floats(const Expr *expr, void *unused G_GNUC_UNUSED)
{
    return expr->kind == EXPR_OP && expr->type == TYPE_F32 &&
           (expr->op == OP_DIV || expr->op == OP_SQRT);
}

/* Results are to be the host's, bit for bit. */
unsigned method_needs(const Module *module)
{
    unsigned needs = (module_uses_type(module, TYPE_F64) ? BE_NEEDS_FP64 : 0U) |
                     (module_uses_type(module, TYPE_F32) ? BE_NEEDS_DENORMALS32 : 0U) |
                     (module_has_wide_atomics(module) ? BE_NEEDS_ATOMICS64 : 0U);

    for (guint i = 0; i < module->functions->len; i++) {
        const Function *function = module->functions->pdata[i];

        needs |= walk_exprs(function->body, divides_floats, NULL) ? BE_NEEDS_EXACT_DIVISION32 : 0U;
    }
    return needs;
}

/* Returns whether an integer differs from the last call's. */
static bool note_sizes(const BeCil *method, const BeCilValue *values)
{
    bool has_changed = false;

    for (guint i = 0; i < method->code->params->len; i++) {
        const Param *param = method->code->params->pdata[i];
        const BeCilValue *value = &values[param->input->index];
        int64_t size = param->kind == PARAM_EXTENT ? value->extents[param->dim]
                       : param->kind == PARAM_VALUE && !type_is_real(param->input->type->scalar)
                           ? value->bits
                           : 0;

        has_changed |= size != method->sizes[i];
        method->sizes[i] = size;
    }
    return has_changed;
}

/* All versions do about the same work, so the first stands for them. */
BeWork method_work(BeCil *method, const BeCilValue *values)
{
    if (!note_sizes(method, values) && method->estimated != NULL) {
        return method->work;
    }
    if (method->estimated == NULL) {
        method->estimated = method_edition(method, values);
        Module *module = method->estimated->version->module;

        method->estimate = work_estimate(module, module_entry(module)->body);
        method->work = (BeWork){ .launches = 1,
                                 .private_bytes = method->estimate.private_bytes,
                                 .needs = method_needs(module) };
    }
    g_autoptr(Module) scratch = module_new();
    g_autoptr(GHashTable) bound =
        facts_bind(method->code, module_entry(method->estimated->version->module), values, scratch);
    const Work *estimate = &method->estimate;

    method->work.operations = expr_estimate(scratch, estimate->operations, bound, 0);
    method->work.slow_operations = expr_estimate(scratch, estimate->slow_operations, bound, 0);
    method->work.branches = expr_estimate(scratch, estimate->branches, bound, 0);
    method->work.accessed_bytes = expr_estimate(scratch, estimate->accessed_bytes, bound, 0);
    method->work.iterations = expr_estimate(scratch, estimate->iterations, bound, 0);
    return method->work;
}
