/*
 * Emits C for the host's own threads. A kernel is a function of its work-item, and a launch has
 * OpenMP's threads take the items from be_take(). Only a parameter can be `restrict` to GCC, which
 * is one more reason for kernels to be functions.
 */
#include "translators/core/build.h"
#include "translators/core/effects.h"
#include "translators/core/emit_host.h"
#include "translators/core/loops.h"
#include "translators/core/updates.h"

/* Enough to even out unequal iterations, and few enough for each to be long. */
#define ITEMS_PER_THREAD 8

/* Several vectors at once hide the latency of adding into one. */
#define REDUCTION_BYTES 128

static const char heading[] =
    "#include <breakeven.h>\n"
    "#include <tgmath.h>\n"
    "#define min(a, b) ({ __auto_type x = (a); __auto_type y = (b); x < y ? x : y; })\n"
    "#define max(a, b) ({ __auto_type x = (a); __auto_type y = (b); x > y ? x : y; })\n"
    "#define popcount(a) (sizeof(a) == 8 ? __builtin_popcountll(a) : __builtin_popcount(a))\n"
    "#define VECTOR(T, n) T __attribute__((vector_size(n * sizeof(T))))\n"
    "#define AT(n, p) (*({ typedef VECTOR(__typeof__(+*(p)), n) "
    "__attribute__((aligned(1), may_alias)) V; (V *)(p); }))\n"
    "int omp_get_thread_num(void);\n";

typedef struct {
    Printer printer;
    const Expr *threads;
} Emitter;

static bool print_expr(Printer *printer, const Expr *expr)
{
    const Expr *threads = ((const Emitter *)printer)->threads;

    if (expr->kind == EXPR_CALL) {
        printer_write(printer, "be_%s_", expr->callee->name);
        printer_arguments(printer, expr);
    } else if (expr->kind == EXPR_OP && expr->op == OP_SPREAD) {
        printer_write(printer, "%e",
                      expr_binary(printer->module, OP_MIN, expr->operands[0],
                                  expr_i64(printer->module, threads->integer * ITEMS_PER_THREAD)));
    } else if (expr->kind == EXPR_OP && op_info(expr->op)->sort == SORT_LAUNCH) {
        g_assert(expr->op == OP_ITEM || expr->op == OP_ITEMS);
        printer_write(printer, "be_%s", op_info(expr->op)->name);
    } else {
        return false;
    }
    return true;
}

static void print_launch(Printer *printer, const Stmt *launch)
{
    const Expr *threads = ((const Emitter *)printer)->threads;

    printer_write(printer, "if (%e > 0) {\nBeShare be_shares[%e];\nbe_deal(be_shares, %e, %e);\n",
                  launch->limit, threads, threads, launch->limit);
    printer_write(printer, "#pragma omp parallel num_threads(%e) if(%e > 1)\n", threads,
                  launch->limit);
    printer_write(printer,
                  "for (long long be_item; (be_item = be_take(be_shares, %e, "
                  "omp_get_thread_num())) >= 0;) {\n",
                  threads);
    printer_write(printer, "be_%s_(be_item, %e", launch->value->callee->name, launch->limit);
    for (int i = 0; i < launch->value->n_operands; i++) {
        printer_write(printer, ", %e", launch->value->operands[i]);
    }
    printer_write(printer, ");\n}\n}\n");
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

    if (stmt->kind == STMT_LAUNCH) {
        print_launch(printer, stmt);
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
    }
    return false;
}

static void print_function(Printer *printer, const Function *function)
{
    bool is_kernel = function->kind == FUNCTION_KERNEL;

    printer_write(printer, "\nstatic %s%t be_%s_(%s", is_kernel ? "__attribute__((noinline)) " : "",
                  function->result, function->name,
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

char *emit_thread_functions(Module *module, int threads)
{
    Dialect dialect = host_dialect;
    Emitter emitter = { { &dialect, module, g_string_new(NULL), 0, NULL },
                        expr_integer(module, TYPE_I32, threads) };

    dialect.vector = "VECTOR(%t, %s)";
    dialect.print_expr = print_expr;
    dialect.print_stmt = print_stmt;
    for (guint i = 0; i < module->functions->len; i++) {
        print_function(&emitter.printer, module->functions->pdata[i]);
    }
    return g_string_free(emitter.printer.out, FALSE);
}

char *emit_threads(Module *module, int threads)
{
    g_autofree char *functions = emit_thread_functions(module, threads);
    GString *out = g_string_new(heading);

    for (int lanes = 2; lanes <= 16; lanes *= 2) {
        g_string_append_printf(
            out,
            "#define vload%d(zero, p) AT(%d, p)\n#define vstore%d(v, zero, p) (AT(%d, p) = (v))\n",
            lanes, lanes, lanes, lanes);
    }
    return g_string_free(g_string_append(out, functions), FALSE);
}
