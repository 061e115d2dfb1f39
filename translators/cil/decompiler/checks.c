/* Makes checks, and spells out those that could not be proved. */
#include "translators/cil/decompiler/checks.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

static Function *new_helper(Module *module, const char *name, const GPtrArray *arguments)
{
    static const char *const hints[2][3] = { { "index", "length" }, { "value", "holds", "fault" } };
    Function *helper =
        function_new(module, FUNCTION_HELPER, name, ((const Expr *)arguments->pdata[0])->type);

    for (guint i = 0; i < arguments->len; i++) {
        g_ptr_array_add(helper->params, var_new(module, hints[arguments->len - 2][i],
                                                ((const Expr *)arguments->pdata[i])->type));
    }
    block_add(module, helper->body, STMT_RETURN)->value =
        expr_var(module, helper->params->pdata[0]);
    g_ptr_array_insert(module->functions, 0, helper);
    return helper;
}

/* `last` may be NULL. */
static const Expr *call_helper(Module *module, const char *name, const Expr *first,
                               const Expr *second, const Expr *last)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();

    g_ptr_array_add(arguments, (Expr *)first);
    g_ptr_array_add(arguments, (Expr *)second);
    if (last != NULL) {
        g_ptr_array_add(arguments, (Expr *)last);
    }
    for (guint i = 0; i < module->functions->len; i++) {
        Function *helper = module->functions->pdata[i];

        if (helper->kind == FUNCTION_HELPER && helper->result == first->type &&
            helper->params->len == arguments->len) {
            return expr_call(module, helper, arguments);
        }
    }
    return expr_call(module, new_helper(module, name, arguments), arguments);
}

const Expr *check_within(Module *module, const Expr *index, const Expr *length)
{
    return call_helper(module, "within", index, expr_cast(module, index->type, length), NULL);
}

const Expr *check_require(Module *module, const Expr *value, const Expr *holds, Fault fault)
{
    return call_helper(module, "require", value, holds, expr_integer(module, TYPE_I32, fault));
}

typedef struct {
    Module *module;
    Var *fault;
    Var *has_failed; /* carries a failure out of the loops within an iteration */
    int depth;       /* of those loops, and of switches */
    int count;
} Speller;

static void add_leaving(const Speller *speller, Block *block)
{
    block_add(speller->module, block, speller->depth > 0 ? STMT_BREAK : STMT_CONTINUE);
}

static const Expr *name_value(Module *module, Block *block, const Expr *value)
{
    return value->kind == EXPR_VAR || value->kind == EXPR_CONSTANT
               ? value
               : block_let(module, block, "checked", value);
}

static const Expr *add_test(Speller *speller, Block *block, const Expr *call)
{
    Module *module = speller->module;
    const Expr *value = name_value(module, block, call->operands[0]);
    Type bits = type_size(value->type) == 8 ? TYPE_U64 : TYPE_U32;

    module->position = call->position;
    Block *failure =
        block_if(module, block,
                 check_is_within(call) ? expr_binary(module, OP_GE, expr_cast(module, bits, value),
                                                     expr_cast(module, bits, call->operands[1]))
                                       : expr_not(module, call->operands[1]))
            ->body;

    block_assign(module, failure, expr_element(module, speller->fault, expr_i64(module, 0)),
                 check_is_within(call) ? expr_i64(module, FAULT_INDEX) : call->operands[2]);
    if (speller->depth > 0) {
        block_assign(module, failure, expr_var(module, speller->has_failed),
                     expr_i64(module, true));
    }
    add_leaving(speller, failure);
    speller->count++;
    return value;
}

static const Expr *lift_checks(Speller *speller, Block *block, const Expr *expr);

/* An operand that may not be evaluated gets a branch of its own. */
static const Expr *lift_from_choice(Speller *speller, Block *block, const Expr *choice)
{
    Module *module = speller->module;
    const Expr *test = lift_checks(speller, block, choice->operands[0]);
    const Expr *shortcut = expr_integer(module, TYPE_BOOL, choice->op == OP_OR);
    const Expr *yes = choice->op == OP_OR ? shortcut : choice->operands[1];
    const Expr *no = choice->op == OP_AND ? shortcut : choice->operands[choice->n_operands - 1];
    Var *chosen = var_new(module, "chosen", choice->type);

    block_declare(module, block, chosen, NULL);
    const Stmt *branch = block_if(module, block, test);

    block_assign(module, branch->body, expr_var(module, chosen),
                 lift_checks(speller, branch->body, yes));
    block_assign(module, branch->otherwise, expr_var(module, chosen),
                 lift_checks(speller, branch->otherwise, no));
    return expr_var(module, chosen);
}

/* Appends the tests that `expr`, which may be NULL, holds; and returns it without them. */
static const Expr *lift_checks(Speller *speller, Block *block, const Expr *expr)
{
    if (!expr_has_call(expr)) {
        return expr;
    }
    if (expr->kind == EXPR_OP &&
        (expr->op == OP_SELECT || expr->op == OP_AND || expr->op == OP_OR)) {
        return lift_from_choice(speller, block, expr);
    }
    Expr *copy = expr_clone(speller->module, expr);

    for (int i = 0; i < expr->n_operands; i++) {
        copy->operands[i] = lift_checks(speller, block, expr->operands[i]);
    }
    return copy->kind == EXPR_CALL ? add_test(speller, block, copy) : copy;
}

static Block *spell_block(Speller *speller, const Block *block);

static void spell_inside(Speller *speller, Stmt *stmt, Block *out)
{
    bool catches = !stmt->is_parallel && (stmt->kind == STMT_FOR || stmt->kind == STMT_WHILE ||
                                          stmt->kind == STMT_SWITCH);
    int before = speller->count;

    speller->depth += catches;
    stmt->body = spell_block(speller, stmt->body);
    stmt->otherwise = spell_block(speller, stmt->otherwise);
    speller->depth -= catches;
    g_ptr_array_add(out, stmt);
    if (catches && speller->count > before) {
        add_leaving(
            speller,
            block_if(speller->module, out, expr_var(speller->module, speller->has_failed))->body);
    } else if (stmt->is_parallel && !block_declares(stmt->body, speller->has_failed) &&
               stmt_uses(stmt, speller->has_failed)) {
        block_declare_first(speller->module, stmt->body, speller->has_failed);
        ((Stmt *)stmt->body->pdata[0])->value = expr_integer(speller->module, TYPE_BOOL, false);
    }
}

static Block *spell_block(Speller *speller, const Block *block)
{
    Block *out = module_list(speller->module);

    for (guint i = 0; i < block->len; i++) {
        Stmt *stmt = block->pdata[i];

        speller->module->position = stmt->position;

        stmt->target = lift_checks(speller, out, stmt->target);
        stmt->value = lift_checks(speller, out, stmt->value);
        spell_inside(speller, stmt, out);
    }
    return out;
}

int checks_spell_out(Module *module, Function *function, Var *fault)
{
    Speller speller = { module, fault, var_new(module, "failed", TYPE_BOOL), 0, 0 };

    function->body = spell_block(&speller, function->body);
    g_ptr_array_remove_range(module->functions, 0, module->functions->len - 1);
    return speller.count;
}
