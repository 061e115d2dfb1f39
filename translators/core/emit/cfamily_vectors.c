/*
 * Prints a loop over the lanes of vectors as statements on whole vectors:
 *
 *     for %l = 0 lt 4 step 1 simd { set %v[%l] = mul(%x, %a[add(%at, %l)]) }
 *     v = x * vload4(0, &a[at]);
 *
 * Such a loop holds only assignments, of arithmetic on one type, and its counter steps through
 * memory one element at a time.
 */
#include "translators/core/emit/cfamily.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

#include <inttypes.h>

typedef struct {
    Printer printer;
    const Dialect *scalar; /* the dialect that this one adds to */
    Printer *outer;
    const Stmt *loop;
    const char *lanes;
} LanePrinter;

static const Expr *at_first_lane(const LanePrinter *lanes, const Expr *element)
{
    Module *module = lanes->printer.module;

    return expr_replace(module, element, expr_var(module, lanes->loop->var), lanes->loop->value);
}

static bool print_whole(Printer *printer, const Expr *expr)
{
    const LanePrinter *lanes = (const LanePrinter *)printer;

    if (!expr_uses(expr, lanes->loop->var)) {
        return lanes->scalar->print_expr(lanes->outer, expr);
    }
    if (expr->kind != EXPR_ELEMENT) {
        return false;
    }
    if (expr->var->is_vector) {
        printer_write(printer, "%v", expr->var);
    } else {
        printer_write(printer, "vload%s(0, &%e)", lanes->lanes, at_first_lane(lanes, expr));
    }
    return true;
}

static void print_lanes(Printer *printer, const Stmt *loop)
{
    g_autofree char *count = g_strdup_printf("%" PRId64, loop->limit->integer);
    Dialect dialect = *printer->dialect;
    LanePrinter lanes = { *printer, printer->dialect, printer, loop, count };

    dialect.print_expr = print_whole;
    lanes.printer.dialect = &dialect;
    for (guint i = 0; i < loop->body->len; i++) {
        const Stmt *store = loop->body->pdata[i];

        if (store->target->var->is_vector) {
            printer_plain_stmt(&lanes.printer, store);
        } else {
            printer_write(&lanes.printer, "vstore%s(%e, 0, &%e);\n", count, store->value,
                          at_first_lane(&lanes, store->target));
        }
    }
}

static bool is_vector(const Expr *expr, void *unused G_GNUC_UNUSED)
{
    return expr->var != NULL && expr->var->is_vector;
}

bool printer_vector_stmt(Printer *printer, const Stmt *stmt)
{
    if (stmt->kind == STMT_DECLARE && stmt->var->is_vector) {
        g_autofree char *count = g_strdup_printf("%" PRId64, stmt->var->extents[0]->integer);

        printer_write(printer, printer->dialect->vector, stmt->var->type, count);
        printer_write(printer, " %v;\n", stmt->var);
        return true;
    }
    if (stmt->is_simd && stmt->body->len > 0 &&
        walk_own_exprs(stmt->body->pdata[0], is_vector, NULL)) {
        print_lanes(printer, stmt);
        return true;
    }
    return false;
}
