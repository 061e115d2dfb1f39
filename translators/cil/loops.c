/* Says in the IR what Parallel.For leaves open: the order of iterations, and so of shared updates.
 */
#include "translators/core/analysis/loops.h"
#include "translators/cil/version.h"
#include "translators/core/analysis/updates.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

/* Without Interlocked, `total += x` may lose updates; but it need not. */
static void try_reduction(Module *module, Stmt *loop, Var *array, int count, GPtrArray *reductions)
{
    Block *plain = block_without_atomics(module, loop->body, array);
    Reduction *reduction = module_allocate(module, sizeof *reduction);

    if (block_only_updates(plain, array, &reduction->op) && reduction->op != OP_AND &&
        reduction->op != OP_OR) {
        *reduction =
            (Reduction){ reduction->op, array, expr_i64(module, 0), expr_i64(module, count) };
        loop->body = plain;
        g_ptr_array_add(reductions, reduction);
    }
}

static void find_reductions(const Decompiled *code, Module *module, const Facts *facts, Stmt *loop)
{
    GPtrArray *reductions = module_list(module);

    for (guint i = 0; i < code->params->len; i++) {
        const Param *param = code->params->pdata[i];
        const Input *input = param->input;
        int count = input->kind == INPUT_SCALAR ? 1
                    : input->kind == INPUT_ARRAY && input->element->kind == KIND_NUMBER
                        ? facts->inputs[input->index].count
                        : 0;

        if (param->kind == PARAM_MEMORY && count > 0) {
            try_reduction(module, loop, module_entry(module)->params->pdata[i], count, reductions);
        }
    }
    loop->reductions = reductions;
}

/* The inner loop is the one that steps through memory. */
static void order_two(Stmt *outer, Stmt *inner)
{
    if (loop_count_leaps(inner->body, outer->var) < loop_count_leaps(inner->body, inner->var)) {
        Stmt first = *outer;

        outer->var = inner->var;
        outer->value = inner->value;
        outer->limit = inner->limit;
        outer->step = inner->step;
        inner->var = first.var;
        inner->value = first.value;
        inner->limit = first.limit;
        inner->step = first.step;
    }
}

/* How iterations are shared among thread-local sums is not specified, so neither is their order. */
static void free_sums(const Block *share)
{
    for (guint i = 0; i < share->len; i++) {
        Stmt *loop = share->pdata[i];
        g_autoptr(GPtrArray) used = block_free_vars(loop->body);
        bool only_sums = loop->kind == STMT_FOR;
        Op op = OP_ADD;

        for (guint k = 0; only_sums && k < used->len; k++) {
            const Var *var = used->pdata[k];

            only_sums =
                !block_writes(loop->body, var) ||
                (var->rank == 0 && block_only_updates(loop->body, var, &op) && op == OP_ADD);
        }
        loop->may_reorder = only_sums;
    }
}

void loops_arrange(const Decompiled *code, Module *module, const Facts *facts)
{
    const Block *body = module_entry(module)->body;
    Stmt *loop = body->len == 1 ? body->pdata[0] : NULL;

    if (loop == NULL || !loop->is_parallel) {
        return;
    }
    if (code->form == FORM_FOR2D) {
        order_two(loop, loop->body->pdata[0]);
    } else if (code->form == FORM_LOCAL) {
        free_sums(loop->body);
    }
    find_reductions(code, module, facts, loop);
}
