/*
 * Emits C for the host's own threads. A kernel is a function of its work-item, and a launch has
 * OpenMP's threads take the items from be_take(). Only a parameter can be `restrict` to GCC, which
 * is one more reason for kernels to be functions.
 */
#include "translators/core/analysis/loops.h"
#include "translators/core/analysis/updates.h"
#include "translators/core/emit/host.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

/* Enough to even out unequal iterations, and few enough for each to be long. */
#define ITEMS_PER_THREAD 8

/* Several vectors at once hide the latency of adding into one. */
#define REDUCTION_BYTES 128

typedef struct {
    Printer printer;
    const char *prefix;
    const char *threads;
} Emitter;

/* The code may stand in a user's file, so it names no header's function and keeps no macro. */
static void print_function_of(Printer *printer, const Expr *expr)
{
    const OpInfo *info = op_info(expr->op);

    if (expr->op == OP_REINTERPRET) {
        printer_write(printer,
                      "__extension__({ union { %t from; %t to; } be_bits = { %e }; be_bits.to; })",
                      expr->operands[0]->type, expr->type, expr->operands[0]);
        return;
    }
    if (expr->op == OP_MIN || expr->op == OP_MAX) {
        printer_write(printer,
                      "__extension__({ %t be_a = %e; %t be_b = %e; be_a %s be_b ? be_a : be_b; })",
                      expr->type, expr->operands[0], expr->type, expr->operands[1],
                      expr->op == OP_MIN ? "<" : ">");
        return;
    }
    printer_write(printer, "%s__builtin_%s%s", info->sort == SORT_CLASS ? "!!" : "", info->name,
                  info->sort == SORT_MATH && expr->type == TYPE_F32       ? "f"
                  : expr->op == OP_POPCOUNT && type_size(expr->type) == 8 ? "ll"
                                                                          : "");
    printer_arguments(printer, expr);
}

static bool print_expr(Printer *printer, const Expr *expr)
{
    const Emitter *emitter = (const Emitter *)printer;

    if (expr->kind == EXPR_CALL) {
        printer_write(printer, "%s_%s", emitter->prefix, expr->callee->name);
        printer_arguments(printer, expr);
    } else if (expr->kind == EXPR_OP && expr->op == OP_SPREAD) {
        printer_write(printer, "be_min(%e, " G_STRINGIFY(ITEMS_PER_THREAD) "LL * %s)",
                      expr->operands[0], emitter->threads);
    } else if (expr->kind == EXPR_OP && expr->op == OP_UNITS) {
        printer_write(printer, "(long long)%s", emitter->threads);
    } else if (expr->kind == EXPR_OP && op_info(expr->op)->sort == SORT_LAUNCH) {
        g_assert(expr->op == OP_ITEM || expr->op == OP_ITEMS);
        printer_write(printer, "be_%s", op_info(expr->op)->name);
    } else if (expr->kind == EXPR_OP && op_info(expr->op)->symbol == NULL) {
        print_function_of(printer, expr);
    } else {
        return false;
    }
    return true;
}

static void print_launch(Printer *printer, const Stmt *launch)
{
    const Emitter *emitter = (const Emitter *)printer;

    printer_write(printer,
                  "if (%e > 0) {\nconst int be_threads = %s;\nBeShare "
                  "be_shares[be_threads];\nbe_deal(be_shares, be_threads, %e);\n",
                  launch->limit, emitter->threads, launch->limit);
    printer_write(printer, "#pragma omp parallel num_threads(be_threads) if(%e > 1)\n",
                  launch->limit);
    printer_write(printer, "for (long long be_item; (be_item = be_take(be_shares, be_threads, "
                           "be_thread_number())) >= 0;) {\n");
    printer_write(printer, "%s_%s(be_item, %e", emitter->prefix, launch->value->callee->name,
                  launch->limit);
    for (int i = 0; i < launch->value->n_operands; i++) {
        printer_write(printer, ", %e", launch->value->operands[i]);
    }
    printer_write(printer, ");\n}\n}\n");
}

static void print_atomic(Printer *printer, const Stmt *stmt)
{
    Type type = stored_type(stmt->target->var);

    printer_write(printer, "%t %v;\n{\n%t *be_place = &%e;\n%t be_new;\n", type, stmt->var, type,
                  stmt->target, type);
    printer_write(printer, "__atomic_load(be_place, &%v, __ATOMIC_RELAXED);\ndo {\nbe_new = %e;\n",
                  stmt->var, stmt->value);
    printer_write(printer,
                  "} while (!__atomic_compare_exchange(be_place, &%v, &be_new, 1, "
                  "__ATOMIC_SEQ_CST, __ATOMIC_RELAXED));\n}\n",
                  stmt->var);
}

/* GCC would take their terms in vectors, and lose more in taking those apart again. */
static bool has_strip_of_sums(const Stmt *loop)
{
    guint n_sums = 0;

    for (guint i = 0; loop->kind == STMT_FOR && i < loop->body->len; i++) {
        n_sums += stmt_accumulates(loop->body->pdata[i], loop);
    }
    return n_sums >= STRIP_ROWS && loop->declares && loop->relation == OP_LT &&
           loop_is_innermost(loop) && loop_keeps(loop, loop->limit) && !block_may_leave(loop->body);
}

static void print_simd(Printer *printer, const Stmt *loop)
{
    static const char *const names[N_OPS] = { [OP_MIN] = "min", [OP_MAX] = "max" };
    g_autoptr(GPtrArray) used = block_free_vars(loop->body);
    size_t widest = 1;

    printer_write(printer, loop->may_reorder ? "#pragma omp simd" : "#pragma GCC ivdep");
    for (guint i = 0; loop->may_reorder && i < used->len; i++) {
        const Var *var = used->pdata[i];
        Op op = OP_ADD;

        if (var->rank == 0 && block_writes(loop->body, var) &&
            block_only_updates(loop->body, var, &op)) {
            printer_write(printer, " reduction(%s : %v)",
                          names[op] != NULL ? names[op] : op_info(op)->symbol, var);
            widest = MAX(widest, type_is_real(var->type) ? type_size(var->type) : 1);
        }
    }

    /* Gathering costs more than the one cycle by which a sum of integers holds a loop up. */
    bool stays_scalar =
        loop->may_reorder && widest == 1 && loop_count_leaps(loop->body, loop->var) > 0;

    printer_write(
        printer,
        stays_scalar ? " simdlen(1)\n"
        : widest > 1 ? " simdlen(%e)\n"
                     : "\n",
        expr_integer(printer->module, TYPE_I32, (int64_t)(REDUCTION_BYTES / MAX(widest, 1))));
}

static bool is_large(Module *module, const Var *array)
{
    const Expr *count = expr_count(module, array);

    return count->kind != EXPR_CONSTANT ||
           count->integer > (int64_t)(MAX_PRIVATE_BYTES / type_size(array->type));
}

static bool print_stmt(Printer *printer, const Stmt *stmt)
{
    const Var *var = stmt->var;

    if (stmt->kind == STMT_LAUNCH || stmt->kind == STMT_ATOMIC) {
        (stmt->kind == STMT_LAUNCH ? print_launch : print_atomic)(printer, stmt);
        return true;
    }
    if (stmt->kind == STMT_DECLARE && var->rank > 0 && is_large(printer->module, var)) {
        printer_write(printer, "BE_BORROWED(%t, %v, %e);\n", stored_type(var), var,
                      expr_count(printer->module, var));
        return true;
    }
    if (stmt->kind == STMT_DECLARE && var->rank > 0) {
        /* GCC 12 may store vectors to it as if it were so aligned, without making it so. */
        printer_write(printer, "__attribute__((aligned(64))) ");
    }
    if (stmt->is_simd && loop_is_innermost(stmt)) {
        print_simd(printer, stmt);
    } else if (has_strip_of_sums(stmt)) {
        printer_write(printer, "#pragma omp simd safelen(1) simdlen(1)\n");
    }
    return false;
}

static void print_function(Printer *printer, const Function *function)
{
    bool is_kernel = function->kind == FUNCTION_KERNEL;

    printer_write(printer, "\nstatic %s%t %s_%s(%s", is_kernel ? "__attribute__((noinline)) " : "",
                  function->result, ((const Emitter *)printer)->prefix, function->name,
                  is_kernel                    ? "long long be_item, long long be_items"
                  : function->params->len == 0 ? "void"
                                               : "");
    for (guint i = 0; i < function->params->len; i++) {
        const Var *param = function->params->pdata[i];

        printer_write(printer, i > 0 || is_kernel ? ", " : "");
        printer_write(printer,
                      param->rank == 0                    ? "%t %v"
                      : function->kind == FUNCTION_HELPER ? "%t *%v"
                                                          : "%t *__restrict %v",
                      param->rank > 0 ? stored_type(param) : param->type, param);
    }
    printer_write(printer, ")\n{\n");
    printer_block(printer, function->body);
    printer_write(printer, "}\n");
}

static bool declares_vector(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    return stmt->kind == STMT_DECLARE && stmt->var->is_vector;
}

static void append_vector_macros(GString *out, const Module *module, bool defines)
{
    bool has_vectors = false;

    for (guint i = 0; i < module->functions->len; i++) {
        has_vectors |= walk_stmts(((const Function *)module->functions->pdata[i])->body,
                                  declares_vector, NULL);
    }
    for (int lanes = 2; has_vectors && lanes <= 16; lanes *= 2) {
        if (defines) {
            g_string_append_printf(out,
                                   "#define vload%d(zero, p) BE_VECTOR_AT(%d, p)\n#define "
                                   "vstore%d(v, zero, p) (BE_VECTOR_AT(%d, p) = (v))\n",
                                   lanes, lanes, lanes, lanes);
        } else {
            g_string_append_printf(out, "#undef vload%d\n#undef vstore%d\n", lanes, lanes);
        }
    }
}

char *emit_threads(Module *module, const char *prefix, const char *threads)
{
    Dialect dialect = host_dialect;
    Emitter emitter = { { &dialect, module, g_string_new(NULL), 0, NULL }, prefix, threads };

    dialect.vector = "BE_VECTOR(%t, %s)";
    dialect.print_expr = print_expr;
    dialect.print_stmt = print_stmt;
    append_vector_macros(emitter.printer.out, module, true);
    for (guint i = 0; i < module->functions->len; i++) {
        print_function(&emitter.printer, module->functions->pdata[i]);
    }
    append_vector_macros(emitter.printer.out, module, false);
    return g_string_free(emitter.printer.out, FALSE);
}
