/* Prints the IR in what C and its relatives have in common. */
#include "translators/core/emit/cfamily.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define UNARY_PRECEDENCE 12
#define PRIMARY_PRECEDENCE 13

static void print_expr(Printer *printer, const Expr *expr);

static void append_letter(Printer *printer, char letter)
{
    GString *out = printer->out;
    const char *end = out->str + out->len;

    if (letter == '\n' && out->len > 0 && end[-1] == '{') {
        printer->depth++;
    } else if (letter != '\n' && out->len > 0 && end[-1] == '\n') {
        printer->depth -= letter == '}';
        g_string_append_printf(out, "%*s", letter == '#' ? 0 : 4 * printer->depth, "");
    }
    g_string_append_c(out, letter);
}

static void append_text(Printer *printer, const char *text)
{
    for (; *text != '\0'; text++) {
        append_letter(printer, *text);
    }
}

/* No keyword, built-in function or macro of any dialect ends in a single '_', so names do. */
static void print_name(Printer *printer, const Var *var)
{
    const char *given = printer->names != NULL ? g_hash_table_lookup(printer->names, var) : NULL;

    append_text(printer, given != NULL ? given : var->name);
    append_text(printer, given != NULL ? "" : "_");
}

void printer_write(Printer *printer, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    for (; *format != '\0'; format++) {
        switch (*format == '%' ? *++format : '\0') {
        case 's':
            append_text(printer, va_arg(args, const char *));
            break;
        case 'e':
            print_expr(printer, va_arg(args, const Expr *));
            break;
        case 'v':
            print_name(printer, va_arg(args, const Var *));
            break;
        case 't':
            append_text(printer, printer->dialect->types[va_arg(args, Type)]);
            break;
        default:
            append_letter(printer, *format);
            break;
        }
    }
    va_end(args);
}

void printer_string(Printer *printer, const char *text)
{
    g_autofree char *escaped = g_strescape(text, NULL);
    g_autoptr(GString) literal = g_string_new(escaped);

    g_string_replace(literal, "??", "?\\?", 0); /* no trigraphs */
    printer_write(printer, "\"%s\"", literal->str);
}

void printer_lines(Printer *printer, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

    for (char **line = lines; *line != NULL && (**line != '\0' || line[1] != NULL); line++) {
        g_autofree char *ended = g_strconcat(*line, "\n", NULL);

        printer_write(printer, line != lines ? "\n" : "");
        printer_string(printer, ended);
    }
}

static void print_real(Printer *printer, const Expr *constant)
{
    g_autoptr(GString) digits = g_string_new(NULL);
    double value = constant->real;

    if (!isfinite(value)) {
        printer_write(printer, "(%t)%s%s", constant->type, signbit(value) ? "-" : "",
                      isnan(value) ? printer->dialect->nan : printer->dialect->infinity);
        return;
    }
    text_append_real(digits, constant->type, value);
    printer_write(printer, "%s%s%s", digits->str, strpbrk(digits->str, ".e") == NULL ? ".0" : "",
                  constant->type == TYPE_F32 ? "f" : "");
}

static void print_integer(Printer *printer, const Expr *constant)
{
    Type type = constant->type;
    bool is_long = type_size(type) == 8;
    /* C has no negative literals, and the negation of the least value overflows. */
    bool is_least = type_is_signed(type) && constant->integer == (is_long ? INT64_MIN : INT32_MIN);
    g_autofree char *digits = type_is_signed(type)
                                  ? g_strdup_printf("%" PRId64, constant->integer + is_least)
                                  : g_strdup_printf("%" PRIu64, (uint64_t)constant->integer);

    printer_write(printer, is_least ? "(%s%s%s - 1)" : "%s%s%s", digits,
                  type == TYPE_U32 || type == TYPE_U64 ? "U" : "",
                  is_long ? printer->dialect->long_suffix : "");
}

static int precedence_of(const Expr *expr)
{
    if (expr->kind == EXPR_OP && op_info(expr->op)->symbol != NULL) {
        return op_info(expr->op)->precedence;
    }
    bool is_prefixed = expr->kind == EXPR_CAST || expr->kind == EXPR_SLICE ||
                       (expr->kind == EXPR_CONSTANT && (expr->integer < 0 || signbit(expr->real)));
    return is_prefixed ? UNARY_PRECEDENCE : PRIMARY_PRECEDENCE;
}

/* Parenthesises an operand that binds less tightly than `least`. */
static void print_operand(Printer *printer, const Expr *operand, int least)
{
    printer_write(printer, precedence_of(operand) < least ? "(%e)" : "%e", operand);
}

void printer_arguments(Printer *printer, const Expr *expr)
{
    printer_write(printer, "(");
    for (int i = 0; i < expr->n_operands; i++) {
        printer_write(printer, "%s%e", i > 0 ? ", " : "", expr->operands[i]);
    }
    printer_write(printer, ")");
}

static void print_op(Printer *printer, const Expr *expr)
{
    const OpInfo *info = op_info(expr->op);
    /* Among comparisons, bit operators and `||`, compilers warn of what C's precedence implies. */
    bool is_unclear =
        info->sort == SORT_COMPARISON || (info->sort == SORT_INTEGER && expr->op != OP_REM);
    int least = expr->op == OP_OR               ? op_info(OP_AND)->precedence + 1
                : info->sort == SORT_COMPARISON ? op_info(OP_ADD)->precedence
                : is_unclear                    ? UNARY_PRECEDENCE
                                                : info->precedence;

    if (info->symbol == NULL) {
        printer_write(printer, "%s", info->name);
        printer_arguments(printer, expr);
    } else if (info->arity == 1) {
        printer_write(printer, "%s", info->symbol);
        print_operand(printer, expr->operands[0], PRIMARY_PRECEDENCE);
    } else {
        print_operand(printer, expr->operands[0], info->arity == 3 ? least + 1 : least);
        for (int i = 1; i < info->arity; i++) {
            printer_write(printer, " %s ", i == 1 ? info->symbol : ":");
            print_operand(printer, expr->operands[i], MAX(least, info->precedence + 1));
        }
    }
}

static void print_expr(Printer *printer, const Expr *expr)
{
    if (printer->dialect->print_expr(printer, expr)) {
        return;
    }
    switch (expr->kind) {
    case EXPR_CONSTANT:
        (type_is_real(expr->type) ? print_real : print_integer)(printer, expr);
        break;
    case EXPR_VAR:
        printer_write(printer, "%v", expr->var);
        break;
    case EXPR_ELEMENT:
    case EXPR_SLICE:
        g_assert(expr->n_operands == 1);
        printer_write(printer, "%s%v[%e]", expr->kind == EXPR_SLICE ? "&" : "", expr->var,
                      expr->operands[0]);
        break;
    case EXPR_CAST:
        printer_write(printer, "(%t)", expr->type);
        print_operand(printer, expr->operands[0], UNARY_PRECEDENCE);
        break;
    case EXPR_OP:
        print_op(printer, expr);
        break;
    case EXPR_CALL:
        printer_write(printer, "%s", expr->callee->name);
        printer_arguments(printer, expr);
        break;
    }
}

Type stored_type(const Var *var)
{
    return var->type == TYPE_BOOL ? TYPE_U8 : var->type;
}

static void print_declaration(Printer *printer, const Stmt *stmt)
{
    const Var *var = stmt->var;

    if (var->rank > 0) {
        printer_write(printer, "%t %v[%e];\n", stored_type(var), var,
                      expr_count(printer->module, var));
    } else {
        printer_write(printer, stmt->value != NULL ? "%t %v = %e;\n" : "%t %v;\n", var->type, var,
                      stmt->value);
    }
}

static void print_loop_head(Printer *printer, const Stmt *loop)
{
    const Expr *counter = expr_var(printer->module, loop->var);

    printer_write(printer, loop->declares ? "for (%t " : "for (", loop->var->type);
    printer_write(printer, "%v = %e; %e; ", loop->var, loop->value,
                  expr_binary(printer->module, loop->relation, counter, loop->limit));
    printer_write(printer, expr_is_integer(loop->step, 1) ? "%v++)" : "%v += %e)", loop->var,
                  loop->step);
}

static void print_braced(Printer *printer, const Stmt *stmt)
{
    printer_write(printer, " {\n");
    printer_block(printer, stmt->body);
    if (stmt->otherwise->len > 0) {
        printer_write(printer, "} else {\n");
        printer_block(printer, stmt->otherwise);
    }
    printer_write(printer, "}\n");
}

void printer_plain_stmt(Printer *printer, const Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_DECLARE:
        print_declaration(printer, stmt);
        break;
    case STMT_ASSIGN:
        printer_write(printer, "%e = %e;\n", stmt->target, stmt->value);
        break;
    case STMT_CALL:
        printer_write(printer, "%e;\n", stmt->value);
        break;
    case STMT_FOR:
        print_loop_head(printer, stmt);
        print_braced(printer, stmt);
        break;
    case STMT_IF:
    case STMT_WHILE:
    case STMT_SWITCH:
        printer_write(printer, "%s (%e)", stmt_keywords[stmt->kind], stmt->value);
        print_braced(printer, stmt);
        break;
    case STMT_CASE:
        printer_write(printer, stmt->value != NULL ? "case %e:" : "default:", stmt->value);
        print_braced(printer, stmt);
        break;
    case STMT_BREAK:
    case STMT_CONTINUE:
    case STMT_RETURN:
        printer_write(printer, stmt->value != NULL ? "%s %e;\n" : "%s;\n",
                      stmt_keywords[stmt->kind], stmt->value);
        break;
    default:
        g_assert_not_reached(); /* C has no such statement, so the dialect must */
    }
}

void printer_block(Printer *printer, const Block *block)
{
    for (guint i = 0; i < block->len; i++) {
        if (!printer_vector_stmt(printer, block->pdata[i]) &&
            !printer->dialect->print_stmt(printer, block->pdata[i])) {
            printer_plain_stmt(printer, block->pdata[i]);
        }
    }
}
