/*
 * Emits the test of whether a whole nest is to run in place of the parallel loops in it. Its tiles
 * were chosen without the sizes, and may be too few for the device. So its host code first runs
 * dry, and counts the launches and their iterations.
 */
#include "translators/core/analysis/work.h"
#include "translators/core/emit/host.h"

static bool print_dry_expr(Printer *printer, const Expr *expr)
{
    if (expr->kind == EXPR_OP && expr->op == OP_SPREAD) {
        printer_write(printer, "(%e)", expr->operands[0]);
    } else if (expr->kind == EXPR_OP && (expr->op == OP_UNITS || expr->op == OP_GROUP_SIZE)) {
        printer_write(printer, expr->op == OP_UNITS ? "be_census.units" : "1LL");
    } else {
        return host_dialect.print_expr(printer, expr);
    }
    return true;
}

static bool print_dry_stmt(Printer *printer, const Stmt *stmt)
{
    if (stmt->kind == STMT_LAUNCH) {
        printer_write(printer, "be_count_launch(&be_census, %e);\n", stmt->limit);
    }
    return stmt->kind == STMT_LAUNCH || (stmt->kind == STMT_DECLARE && stmt->var->rank > 0);
}

void host_print_census(HostEmitter *emitter, const Offload *offload, const char *program)
{
    Module *shaped = offload->kernels.shaped[SHAPE_CPU];
    Work work = work_estimate(offload->code.module, offload->code.function->body);
    Dialect dialect = host_dialect;
    Printer dry = { &dialect, shaped, emitter->printer.out, emitter->printer.depth, NULL };

    dialect.print_expr = print_dry_expr;
    dialect.print_stmt = print_dry_stmt;
    printer_write(
        &emitter->printer,
        "BeCensus be_census = { .operations = %e, .own_launches = %e, .has_product = %s };\n"
        "if (be_fenv_obstacle() != NULL || !be_begin_census(&be_census, &%s)) return 0;\n",
        work.operations, work.launches, offload->alternative.has_product ? "1" : "0", program);
    if (offload->alternative.guard != NULL) {
        printer_write(&dry, "if (!(%e)) return 0;\n", offload->alternative.guard);
    }
    printer_write(&dry, "{\n");
    printer_block(&dry, module_entry(shaped)->body);
    printer_write(&dry, "}\nif (!be_census_favours_nest(&be_census)) return 0;\n");
}
