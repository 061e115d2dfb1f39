/*
 * Emits the C that drives a module's kernels through <breakeven.h>. Within it, an array is a BeArg,
 * so only launches can touch one.
 */
#include "translators/core/build.h"
#include "translators/core/cfamily.h"
#include "translators/core/effects.h"
#include "translators/core/emit.h"

#include <string.h>

static bool print_expr(Printer *printer, const Expr *expr)
{
    g_assert(expr->kind != EXPR_ELEMENT);
    if (expr->kind != EXPR_OP || expr->op != OP_SPREAD) {
        return false;
    }
    printer_write(printer, "(long long)be_spread(be_call, (size_t)(%e), (size_t)(%e)).global[0]",
                  expr->operands[0], expr->operands[1]);
    return true;
}

static void print_bytes(Printer *printer, const Var *array)
{
    printer_write(printer, "(size_t)(%e) * sizeof(%t)", expr_count(printer->module, array),
                  array->type);
}

static void print_launch(Printer *printer, const Stmt *launch)
{
    const Expr *call = launch->value;

    printer_write(printer,
                  "be_launch(be_call, \"%s" KERNEL_SUFFIX "\", be_group(be_call, (size_t)%e), ",
                  call->callee->name, launch->limit);
    g_autofree char *count = g_strdup_printf("%d", call->n_operands);
    printer_write(printer, call->n_operands > 0 ? "%s, (BeArg[]){\n" : "%s, NULL);\n", count);
    for (int i = 0; i < call->n_operands; i++) {
        printer_write(printer, call->operands[i]->kind == EXPR_SLICE ? "%v,\n" : "BE_VALUE(%v),\n",
                      call->operands[i]->var);
    }
    printer_write(printer, call->n_operands > 0 ? "});\n" : "");
}

static bool print_stmt(Printer *printer, const Stmt *stmt)
{
    if (stmt->kind == STMT_LAUNCH) {
        print_launch(printer, stmt);
    } else if (stmt->kind == STMT_FETCH) {
        printer_write(printer, "be_fetch(be_call, %v);\n", stmt->var);
    } else if (stmt->kind == STMT_DECLARE && stmt->var->rank > 0) {
        printer_write(printer, "BeArg %v = be_scratch(be_call, ", stmt->var);
        print_bytes(printer, stmt->var);
        printer_write(printer, ");\n");
    } else {
        return false;
    }
    return true;
}

static const Dialect host = {
    .types = { "void", "_Bool", "signed char", "unsigned char", "short", "unsigned short", "int",
               "unsigned", "long long", "unsigned long long", "float", "double" },
    .long_suffix = "LL",
    .infinity = "__builtin_inff()",
    .nan = "__builtin_nanf(\"\")",
    .print_expr = print_expr,
    .print_stmt = print_stmt,
};

static void print_program(Printer *printer, const char *name, const char *origin)
{
    g_autofree char *source = emit_opencl(printer->module);
    g_auto(GStrv) lines = g_strsplit(g_strstrip(source), "\n", -1);

    printer_write(printer, "static BeProgram %s_program = {\n", name);
    printer_string(printer, origin);
    printer_write(printer, ",\n");
    for (char **line = lines; *line != NULL; line++) {
        g_autofree char *ended = g_strconcat(*line, "\n", NULL);

        printer_string(printer, ended);
        printer_write(printer, line[1] != NULL ? "\n" : ",\n");
    }
    printer_write(printer, "%s%s,\nNULL,\n};\n",
                  module_uses_type(printer->module, TYPE_F64) ? "BE_NEEDS_FP64" : "0",
                  module_has_wide_atomics(printer->module) ? " | BE_NEEDS_ATOMICS64" : "");
}

/* What a kernel writes is uploaded too, since it may write only a part. */
static void print_arrays(Printer *printer, const Function *function)
{
    for (guint i = 0; i < function->params->len; i++) {
        const Var *param = function->params->pdata[i];

        if (param->rank > 0) {
            printer_write(printer, "BeArg %v = be_%s(be_call, %vhost, ", param,
                          block_writes(function->body, param) ? "inout" : "in", param);
            print_bytes(printer, param);
            printer_write(printer, ");\n");
        }
    }
}

static void print_function(Printer *printer, const Function *function, const char *program)
{
    printer_write(printer, "\nstatic int %s(BeCall *be_call", function->name);
    for (guint i = 0; i < function->params->len; i++) {
        const Var *param = function->params->pdata[i];

        if (param->rank == 0) {
            printer_write(printer, ", %t %v", param->type, param);
        } else {
            printer_write(printer, ", %svoid *%vhost",
                          block_writes(function->body, param) ? "" : "const ", param);
        }
    }
    printer_write(printer, ")\n{\nbe_region(be_call, &%s_program);\n", program);
    print_arrays(printer, function);
    printer_block(printer, function->body);
    printer_write(printer, "return be_region_end(be_call);\n}\n");
}

char *emit_host(Module *module, const char *origin)
{
    Printer printer = { &host, module, g_string_new(NULL), 0 };
    const char *program = NULL;

    for (guint i = 0; i < module->functions->len; i++) {
        const Function *function = module->functions->pdata[i];

        if (function->kind == FUNCTION_HOST && program == NULL) {
            program = function->name;
            print_program(&printer, program, origin);
        }
        if (function->kind == FUNCTION_HOST) {
            print_function(&printer, function, program);
        }
    }
    return g_string_free(printer.out, FALSE);
}
