/* Folds each claim of a method, one way or the other, and brings the IR into the passes' form. */
#include "translators/cil/version.h"

#include "translators/cil/decompiler/checks.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/pipelines.h"

#define MAX_SHORT_ROW 4

typedef struct {
    Version *version;
    bool drops_checks;
    guint count;
} Folding;

static const Expr *wrap_round(Module *module, const Expr *expr)
{
    Type bits = type_with_sign(expr->type, false);
    const Expr *last = expr_cast(module, bits, expr->operands[expr->n_operands - 1]);

    return expr_cast(
        module, expr->type,
        expr_op(module, expr->op, expr_cast(module, bits, expr->operands[0]), last, NULL));
}

static const Expr *fold_claim(Module *module, const Expr *expr, void *context)
{
    Folding *folding = context;

    if (!facts_is_claim(expr)) {
        return expr;
    }
    bool holds = folding->version->facts.holds[folding->count++];

    if (expr->kind == EXPR_OP) {
        return holds ? expr : wrap_round(module, expr);
    }
    folding->version->n_checks++;
    return holds || (folding->drops_checks && !check_is_for_throw(expr)) ? expr->operands[0] : expr;
}

static Var *find_param(const Decompiled *code, const Function *function, Param wanted, Type type)
{
    for (guint i = 0; i < code->params->len; i++) {
        const Param *param = code->params->pdata[i];
        Var *var = function->params->pdata[i];

        if (param->kind == wanted.kind && param->input == wanted.input &&
            param->dim == wanted.dim && var->type == type) {
            return var;
        }
    }
    return NULL;
}

static const Expr *replace_elements(Module *module, const Expr *expr, void *context)
{
    Var **pair = context;

    return expr->var == pair[0] ? expr_var(module, pair[1]) : expr;
}

/* Returns the first parameter before `end` that is the same members of the same array, or NULL. */
static Var *find_twin(const Decompiled *code, const Function *function, const Facts *facts,
                      guint end)
{
    const Input *own = ((const Param *)code->params->pdata[end])->input;

    for (guint i = 0; i < end; i++) {
        const Param *param = code->params->pdata[i];
        Var *var = function->params->pdata[i];

        if (param->kind == PARAM_MEMORY &&
            var->type == ((const Var *)function->params->pdata[end])->type &&
            facts_first_of(facts, param->input) == facts_first_of(facts, own)) {
            return var;
        }
    }
    return NULL;
}

static void merge_arrays(const Decompiled *code, const Version *version)
{
    Module *module = version->module;
    const Function *function = module_entry(module);

    for (guint i = 0; i < code->params->len; i++) {
        const Param *param = code->params->pdata[i];
        const Input *input = param->input;
        Var *var = function->params->pdata[i];
        Var *twin =
            param->kind == PARAM_MEMORY ? find_twin(code, function, &version->facts, i) : NULL;

        if (version->facts.inputs[input->index].is_uniform) {
            Var *extent = find_param(
                code, function, (Param){ PARAM_EXTENT, input->parent, input->number }, TYPE_I32);

            rewrite_exprs(module, function->body, replace_elements,
                          (void *)(Var *[]){ var, extent });
        } else if (twin != NULL) {
            block_redirect(module, function->body, var, twin, NULL);
        }
    }
}

static bool note_record(const Expr *expr, void *lengths)
{
    int last = expr->n_operands - 1;

    if (expr->kind == EXPR_ELEMENT && last > 0 && expr->operands[last]->kind == EXPR_CONSTANT &&
        expr->var->extents[last]->kind == EXPR_CAST) {
        g_hash_table_add(lengths, expr->var->extents[last]->operands[0]->var);
    }
    return false;
}

/* Short rows with constant subscripts are pairs or pixels. They vectorise if their length is known.
 */
static void fix_short_rows(const Version *version, GHashTable *bound)
{
    Module *module = version->module;
    Function *function = module_entry(module);
    g_autoptr(GHashTable) lengths = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) fixed = g_hash_table_new(NULL, NULL);

    walk_exprs(function->body, note_record, lengths);
    for (guint i = 0; i < function->params->len; i++) {
        Var *length = function->params->pdata[i];
        Expr *value = g_hash_table_lookup(bound, length);

        if (g_hash_table_contains(lengths, length) && value->integer > 0 &&
            value->integer <= MAX_SHORT_ROW) {
            g_hash_table_insert(fixed, length, value);
            g_ptr_array_add(version->conditions,
                            (Expr *)expr_binary(module, OP_EQ, expr_var(module, length), value));
        }
    }
    if (g_hash_table_size(fixed) > 0) {
        function_fold(module, function, fixed);
    }
}

static bool is_for_throw(const Expr *expr, void *unused G_GNUC_UNUSED)
{
    return check_is_for_throw(expr);
}

/* A fault here shows again when the version is shaped, which refuses it. */
static void find_loops(Module *module)
{
    static const Pass passes[] = { CLEAN_UP, PASS(count_loops), PASS(sink), END_OF_PASSES };

    passes_run(module, passes, NULL, NULL);
}

Version *version_new(const Decompiled *code, Module *module, Facts facts, Proving proving,
                     const BeCilValue *values)
{
    Version *version = module_allocate(module, sizeof *version);
    Function *function = module_entry(module);
    g_autoptr(GHashTable) bound = facts_bind(code, function, values, module);
    Var *fault = var_new_array(module, "fault", TYPE_I32, expr_i64(module, 1));

    *version = (Version){ .facts = facts, .module = module, .conditions = module_list(module) };
    rewrite_exprs(module, function->body, fold_claim,
                  &(Folding){ version, proving == PROVE_NOTHING, 0 });
    merge_arrays(code, version);
    find_loops(module);
    if (proving == PROVE_BY_FOOTPRINTS && bounds_prove(module, bound, version->conditions)) {
        find_loops(module);
    }
    if (proving == PROVE_BY_FOOTPRINTS) {
        fix_short_rows(version, bound);
    }
    loops_arrange(code, module, &facts);
    g_ptr_array_add(function->params, fault);
    version->may_throw = walk_exprs(function->body, is_for_throw, NULL);
    version->n_kept = checks_spell_out(module, function, fault);
    return version;
}

bool version_allows(const Version *version, const Decompiled *code, const BeCilValue *values)
{
    if (version->conditions->len == 0) {
        return true;
    }
    g_autoptr(Module) scratch = module_new();
    g_autoptr(GHashTable) bound = facts_bind(code, module_entry(version->module), values, scratch);
    bool allows = true;

    for (guint i = 0; allows && i < version->conditions->len; i++) {
        allows = expr_is_integer(expr_fold(scratch, version->conditions->pdata[i], bound), true);
    }
    return allows;
}
