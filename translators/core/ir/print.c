/* Prints the IR as text. */
#include "translators/core/ir/text.h"

#include <inttypes.h>
#include <math.h>

const char *const stmt_keywords[] = {
    [STMT_DECLARE] = "let",       [STMT_ASSIGN] = "set",      [STMT_ATOMIC] = "atomic",
    [STMT_CALL] = "call",         [STMT_IF] = "if",           [STMT_FOR] = "for",
    [STMT_WHILE] = "while",       [STMT_SWITCH] = "switch",   [STMT_CASE] = "case",
    [STMT_BREAK] = "break",       [STMT_RETURN] = "return",   [STMT_LAUNCH] = "launch",
    [STMT_CONTINUE] = "continue", [STMT_BARRIER] = "barrier",
};

const char *const function_keywords[] = {
    [FUNCTION_HOST] = "host",
    [FUNCTION_KERNEL] = "kernel",
    [FUNCTION_HELPER] = "helper",
};

static void print_expr(GString *out, const Expr *expr);
static void print_block(GString *out, const Block *block, int depth);

void text_append_real(GString *out, Type type, double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE] = "";

    for (int precision = 6; precision <= 17; precision++) {
        char format[8];

        g_snprintf(format, sizeof format, "%%.%dg", precision);
        g_ascii_formatd(digits, sizeof digits, format, value);
        double read = g_ascii_strtod(digits, NULL);
        if (type == TYPE_F32 ? (float)read == (float)value : read == value) {
            break;
        }
    }
    g_string_append(out, digits);
}

static void print_constant(GString *out, const Expr *expr)
{
    if (!type_is_real(expr->type)) {
        g_string_append_printf(out, "%" PRId64, expr->integer);
    } else if (isfinite(expr->real)) {
        text_append_real(out, expr->type, expr->real);
    } else {
        g_string_append_printf(out, "%c%s", signbit(expr->real) ? '-' : '+',
                               isnan(expr->real) ? "nan" : "inf");
    }
    if (expr->type != TYPE_I32) {
        g_string_append_printf(out, ":%s", type_name(expr->type));
    }
}

static void print_operands(GString *out, const char *name, const Expr *expr)
{
    g_string_append_printf(out, "%s(", name);
    for (int i = 0; i < expr->n_operands; i++) {
        g_string_append(out, i > 0 ? ", " : "");
        print_expr(out, expr->operands[i]);
    }
    g_string_append_c(out, ')');
}

static void print_subscripts(GString *out, const Expr *const *subscripts, int count)
{
    for (int i = 0; i < count; i++) {
        g_string_append_c(out, '[');
        if (subscripts[i] != NULL) {
            print_expr(out, subscripts[i]);
        }
        g_string_append_c(out, ']');
    }
}

static void print_expr(GString *out, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_CONSTANT:
        print_constant(out, expr);
        break;
    case EXPR_VAR:
    case EXPR_ELEMENT:
    case EXPR_SLICE:
        g_string_append_printf(out, "%s%%%s", expr->kind == EXPR_SLICE ? "&" : "", expr->var->name);
        print_subscripts(out, expr->operands, expr->n_operands);
        break;
    case EXPR_CAST:
        print_operands(out, type_name(expr->type), expr);
        break;
    case EXPR_OP:
        print_operands(out, op_info(expr->op)->name, expr);
        break;
    case EXPR_CALL:
        g_string_append_c(out, '$');
        print_operands(out, expr->callee->name, expr);
        break;
    }
}

static void print_declaration(GString *out, const Var *var)
{
    g_string_append_printf(out, "%%%s: %s", var->name, type_name(var->type));
    print_subscripts(out, var->extents, var->rank);
    g_string_append(out, var->is_local     ? " local"
                         : var->is_vector  ? " vector"
                         : var->is_scratch ? " scratch"
                                           : "");
}

/* Prints nothing if `expr` is NULL. */
static void print_after(GString *out, const char *words, const Expr *expr)
{
    if (expr != NULL) {
        g_string_append(out, words);
        print_expr(out, expr);
    }
}

static void print_loop_head(GString *out, const Stmt *loop)
{
    g_string_append_printf(out, " %%%s", loop->var->name);
    if (loop->declares) {
        g_string_append_printf(out, ": %s", type_name(loop->var->type));
    }
    print_after(out, " = ", loop->value);
    g_string_append_printf(out, " %s", op_info(loop->relation)->name);
    print_after(out, " ", loop->limit);
    print_after(out, " step ", loop->step);
    g_string_append(out, loop->is_parallel ? " parallel" : "");
    g_string_append(out, loop->may_reorder ? " reorder" : "");
    g_string_append(out, loop->is_simd ? " simd" : "");
    for (guint i = 0; i < loop->reductions->len; i++) {
        const Reduction *reduction = loop->reductions->pdata[i];

        g_string_append_printf(out, " reduce %s %%%s", op_info(reduction->op)->name,
                               reduction->array->name);
        print_after(out, " from ", reduction->first);
        print_after(out, " count ", reduction->count);
    }
}

static void print_head(GString *out, const Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_DECLARE:
        g_string_append_c(out, ' ');
        print_declaration(out, stmt->var);
        print_after(out, " = ", stmt->value);
        break;
    case STMT_ASSIGN:
    case STMT_ATOMIC:
        print_after(out, " ", stmt->target);
        if (stmt->kind == STMT_ATOMIC) {
            g_string_append_printf(out, " as %%%s", stmt->var->name);
        }
        print_after(out, " = ", stmt->value);
        break;
    case STMT_FOR:
        print_loop_head(out, stmt);
        break;

    default:
        print_after(out, " ", stmt->value);
        print_after(out, " on ", stmt->limit);
        break;
    }
}

static void print_stmt(GString *out, const Stmt *stmt, int depth)
{
    g_string_append_printf(out, "%*s%s", 4 * depth, "", stmt_keywords[stmt->kind]);
    print_head(out, stmt);
    if (stmt->position.line > 0) {
        g_string_append_printf(out, " @%u:%u", stmt->position.line, stmt->position.column);
    }
    if (stmt->kind >= STMT_IF && stmt->kind <= STMT_CASE) {
        print_block(out, stmt->body, depth);
    }
    if (stmt->otherwise->len > 0) {
        g_string_append(out, " else");
        print_block(out, stmt->otherwise, depth);
    }
    g_string_append_c(out, '\n');
}

static void print_block(GString *out, const Block *block, int depth)
{
    g_string_append(out, " {\n");
    for (guint i = 0; i < block->len; i++) {
        print_stmt(out, block->pdata[i], depth + 1);
    }
    g_string_append_printf(out, "%*s}", 4 * depth, "");
}

char *module_to_text(const Module *module)
{
    GString *out = g_string_new(NULL);

    for (guint i = 0; i < module->functions->len; i++) {
        const Function *function = module->functions->pdata[i];

        g_string_append_printf(out, "%s%s $%s(", i > 0 ? "\n" : "",
                               function_keywords[function->kind], function->name);
        for (guint k = 0; k < function->params->len; k++) {
            g_string_append(out, k > 0 ? ", " : "");
            print_declaration(out, function->params->pdata[k]);
        }
        g_string_append_printf(out, "): %s", type_name(function->result));
        print_block(out, function->body, 0);
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, FALSE);
}
