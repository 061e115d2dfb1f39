/* Does what core/emit/host.c writes C for, so that a .NET program needs no C compiler. */
#include "translators/cil/method.h"

#include "translators/core/emit/cfamily.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"

typedef struct {
    BeCall *call;
    const char *prefix;
    Module *scratch;
    GHashTable *bound;  /* a constant for each scalar */
    GHashTable *arrays; /* a BeArray for each of the others */
    bool is_stuck;
} Driver;

static const Expr *ask_run_time(Module *module, const Expr *expr, void *context)
{
    const Driver *driver = context;
    size_t operands[2] = { 0, 0 };

    if (expr->kind != EXPR_OP || op_info(expr->op)->sort != SORT_LAUNCH) {
        return expr;
    }
    for (int i = 0; i < expr->n_operands; i++) {
        operands[i] = (size_t)expr_fold(module, expr->operands[i], driver->bound)->integer;
    }
    return expr_i64(
        module, (int64_t)(expr->op == OP_SPREAD
                              ? be_spread(driver->call, operands[0], operands[1]).global[0]
                          : expr->op == OP_GROUP_SIZE ? be_group(driver->call, operands[0]).local[0]
                                                      : be_units(driver->call)));
}

static const Expr *evaluate(Driver *driver, const Expr *expr)
{
    const Expr *value = expr_fold(
        driver->scratch, rewrite_expr(driver->scratch, expr, ask_run_time, driver), driver->bound);

    driver->is_stuck |= value->kind != EXPR_CONSTANT;
    return value;
}

/* Integers are little-endian, so a narrow one is the start of a wide one. */
BeArg drive_scalar(const Expr *constant, Module *scratch)
{
    float *single = constant->type == TYPE_F32 ? module_allocate(scratch, sizeof *single) : NULL;

    if (single != NULL) {
        *single = (float)constant->real;
        return BE_VALUE(*single);
    }
    return constant->type == TYPE_F64 ? BE_VALUE(constant->real)
                                      : be_value(&constant->integer, type_size(constant->type));
}

static void launch(Driver *driver, const Stmt *stmt)
{
    const Expr *call = stmt->value;
    g_autofree char *name = emit_kernel_name(driver->prefix, call->callee);
    g_autofree BeArg *arguments = g_new(BeArg, 2 * (size_t)call->n_operands + 1);
    size_t items = (size_t)evaluate(driver, stmt->limit)->integer;
    size_t count = 0;

    for (int i = 0; i < call->n_operands; i++) {
        const BeArray *array = g_hash_table_lookup(driver->arrays, call->operands[i]->var);

        if (array != NULL) {
            arguments[count++] = array->memory;
        }
        arguments[count++] =
            array != NULL ? BE_VALUE(array->offset)
                          : drive_scalar(evaluate(driver, call->operands[i]), driver->scratch);
    }
    if (!driver->is_stuck) {
        be_launch(driver->call, name, be_group(driver->call, items), count, arguments);
    }
}

static void declare_array(Driver *driver, Var *var)
{
    BeArray *array = module_allocate(driver->scratch, sizeof *array);

    *array =
        be_temporary(driver->call, evaluate(driver, expr_count(driver->scratch, var))->integer *
                                       (long long)type_size(stored_type(var)));
    g_hash_table_insert(driver->arrays, var, array);
}

static void assign(Driver *driver, Var *var, const Expr *value)
{
    g_hash_table_insert(driver->bound, var,
                        (Expr *)evaluate(driver, expr_cast(driver->scratch, var->type, value)));
}

static void run_block(Driver *driver, const Block *block);

static void run_loop(Driver *driver, const Stmt *loop)
{
    const Expr *counter = expr_var(driver->scratch, loop->var);
    const Expr *test = expr_binary(driver->scratch, loop->relation, counter, loop->limit);
    const Expr *next = expr_binary(driver->scratch, OP_ADD, counter, loop->step);

    for (assign(driver, loop->var, loop->value);
         evaluate(driver, test)->integer != 0 && !driver->is_stuck;
         assign(driver, loop->var, next)) {
        run_block(driver, loop->body);
    }
}

static void run_block(Driver *driver, const Block *block)
{
    for (guint i = 0; !driver->is_stuck && i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];

        if (stmt->kind == STMT_LAUNCH) {
            launch(driver, stmt);
        } else if (stmt_defines(stmt) != NULL) {
            assign(driver, stmt_defines(stmt), stmt->value);
        } else if (stmt->kind == STMT_DECLARE && stmt->var->rank > 0) {
            declare_array(driver, stmt->var);
        } else if (stmt->kind == STMT_IF) {
            run_block(driver,
                      evaluate(driver, stmt->value)->integer != 0 ? stmt->body : stmt->otherwise);
        } else if (stmt->kind == STMT_FOR) {
            run_loop(driver, stmt);
        } else {
            driver->is_stuck = stmt->kind != STMT_DECLARE;
        }
    }
}

bool drive_launches(BeCall *call, const Function *host, const char *prefix, GHashTable *bound,
                    const Arrays *arrays, Module *scratch)
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    Driver driver = { call, prefix, scratch, bound, places, false };

    for (guint i = 0; i < host->params->len; i++) {
        if (arrays->slots[i] >= 0) {
            g_hash_table_insert(places, host->params->pdata[i], &arrays->list[arrays->slots[i]]);
        }
    }
    run_block(&driver, host->body);
    return !driver.is_stuck;
}
