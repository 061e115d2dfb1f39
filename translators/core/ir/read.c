/*
 * Reads the IR from text. The first error sticks and ends the input, so the functions here go on
 * with stand-ins rather than test every step.
 */
#include "translators/core/ir/build.h"
#include "translators/core/ir/text.h"
#include "translators/core/ir/validate.h"

#include <errno.h>
#include <string.h>

#define WORD_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.+-"

typedef struct {
    Module *module;
    const char *text;
    const char *at;
    int depth;
    GHashTable *vars;      /* of the current function, by name */
    GHashTable *functions; /* by name */
    GError *error;
} Reader;

static const Expr *read_expr(Reader *reader);
static void read_block(Reader *reader, Block *block);

static void fail(Reader *reader, const char *what, const char *detail)
{
    unsigned line = 1;

    if (reader->error != NULL) {
        return;
    }
    for (const char *letter = reader->text; letter < reader->at; letter++) {
        line += *letter == '\n';
    }
    ir_fail(&reader->error, "line %u: %s '%.40s'", line, what, detail);
    reader->at += strlen(reader->at);
}

static char peek(Reader *reader)
{
    reader->at += strspn(reader->at, " \t\r");
    return *reader->at;
}

/* Takes a punctuation mark or a whole word, if it comes next. */
static bool accept(Reader *reader, const char *token)
{
    size_t length = strlen(token);

    if (peek(reader) != *token || strncmp(reader->at, token, length) != 0 ||
        (g_ascii_isalpha(*token) && strspn(reader->at, WORD_LETTERS) != length)) {
        return false;
    }
    reader->at += length;
    return true;
}

static void expect(Reader *reader, const char *token)
{
    if (!accept(reader, token)) {
        fail(reader, "expected", *token == '\n' ? "the end of the line" : token);
    }
}

static void skip_empty_lines(Reader *reader)
{
    reader->at += strspn(reader->at, " \t\r\n");
}

/* The word belongs to the module. */
static const char *read_word(Reader *reader)
{
    size_t length = peek(reader) != '\0' ? strspn(reader->at, WORD_LETTERS) : 0;
    char *word = module_allocate(reader->module, length + 1);

    memcpy(word, reader->at, length);
    reader->at += length;
    return word;
}

static const char *read_name(Reader *reader, const char *sigil)
{
    expect(reader, sigil);
    const char *name = read_word(reader);
    if (!g_ascii_isalpha(*name) || strpbrk(name, ".+-") != NULL) {
        fail(reader, "expected a name, not", name);
    }
    return module_keep_name(reader->module, name);
}

static guint read_keyword(Reader *reader, const char *const *keywords, guint count)
{
    const char *word = read_word(reader);

    for (guint i = 0; i < count; i++) {
        if (g_str_equal(keywords[i], word)) {
            return i;
        }
    }
    fail(reader, "unexpected", word);
    return 0;
}

static bool type_by_name(const char *name, Type *type)
{
    for (*type = TYPE_VOID; *type < N_TYPES; (*type)++) {
        if (g_str_equal(type_name(*type), name)) {
            return true;
        }
    }
    *type = TYPE_I32;
    return false;
}

static Type read_type(Reader *reader)
{
    const char *word = read_word(reader);
    Type type;

    if (!type_by_name(word, &type)) {
        fail(reader, "unknown type", word);
    }
    return type;
}

static Op op_called(Reader *reader, const char *name)
{
    Op op;

    if (!op_by_name(name, &op)) {
        fail(reader, "unknown operator", name);
        return OP_ITEM;
    }
    return op;
}

static Var *declare(Reader *reader, const char *name, Type type)
{
    Var *var = module_allocate(reader->module, sizeof *var);

    *var = (Var){ .name = name, .type = type };
    g_hash_table_insert(reader->vars, (char *)name, var);
    return var;
}

static Var *find_var(Reader *reader, const char *name)
{
    Var *var = g_hash_table_lookup(reader->vars, name);

    if (var == NULL) {
        fail(reader, "undeclared variable", name);
    }
    return var != NULL ? var : declare(reader, name, TYPE_I32);
}

/* Returns how many there are. With `may_be_empty`, "[]" gives NULL. */
static int read_subscripts(Reader *reader, const Expr **subscripts, bool may_be_empty)
{
    int count = 0;

    while (count < IR_MAX_RANK && accept(reader, "[")) {
        subscripts[count++] = may_be_empty && peek(reader) == ']' ? NULL : read_expr(reader);
        expect(reader, "]");
    }
    return count;
}

static Var *read_declaration(Reader *reader)
{
    const char *name = read_name(reader, "%");

    expect(reader, ":");
    Var *var = declare(reader, name, read_type(reader));
    var->rank = read_subscripts(reader, var->extents, true);
    var->is_local = accept(reader, "local");
    var->is_vector = !var->is_local && accept(reader, "vector");
    var->is_scratch = !var->is_local && !var->is_vector && accept(reader, "scratch");
    return var;
}

static const Expr *read_access(Reader *reader)
{
    bool is_slice = accept(reader, "&");
    Var *var = find_var(reader, read_name(reader, "%"));
    const Expr *subscripts[IR_MAX_RANK];
    int count = read_subscripts(reader, subscripts, false);

    return expr_access(reader->module,
                       is_slice    ? EXPR_SLICE
                       : count > 0 ? EXPR_ELEMENT
                                   : EXPR_VAR,
                       var, count, subscripts);
}

static const Expr *read_constant(Reader *reader, const char *digits)
{
    Type type = accept(reader, ":") ? read_type(reader) : TYPE_I32;
    char *end = NULL;

    errno = 0;
    const Expr *constant =
        type_is_real(type)
            ? expr_real(reader->module, type, g_ascii_strtod(digits, &end))
            : expr_integer(reader->module, type,
                           type == TYPE_U64 ? (int64_t)g_ascii_strtoull(digits, &end, 10)
                                            : g_ascii_strtoll(digits, &end, 10));

    if (*digits == '\0' || *end != '\0' || (!type_is_real(type) && errno == ERANGE)) {
        fail(reader, "expected a value, not", digits);
    }
    return constant;
}

static GPtrArray *read_operands(Reader *reader)
{
    GPtrArray *operands = module_list(reader->module);

    expect(reader, "(");
    while (peek(reader) != ')' && reader->error == NULL) {
        if (operands->len > 0) {
            expect(reader, ",");
        }
        g_ptr_array_add(operands, (Expr *)read_expr(reader));
    }
    expect(reader, ")");
    return operands;
}

/* Reads a cast or an operator. Nothing is folded, so that the text comes back as it was. */
static const Expr *read_application(Reader *reader, const char *name)
{
    Type type;
    bool is_cast = type_by_name(name, &type);
    Op op = is_cast ? OP_NEG : op_called(reader, name);
    GPtrArray *operands = read_operands(reader);

    if (operands->len != (guint)op_info(op)->arity) {
        fail(reader, "wrong number of operands for", name);
        return expr_integer(reader->module, TYPE_I32, 0);
    }
    g_ptr_array_set_size(operands, 3);
    if (!is_cast) {
        return expr_op(reader->module, op, operands->pdata[0], operands->pdata[1],
                       operands->pdata[2]);
    }
    Expr *cast = expr_new(reader->module, EXPR_CAST, type, 1);
    cast->operands[0] = operands->pdata[0];
    return cast;
}

static const Expr *read_call(Reader *reader)
{
    const char *name = read_name(reader, "$");
    Function *callee = g_hash_table_lookup(reader->functions, name);

    if (callee == NULL) {
        fail(reader, "undefined function", name);
        return expr_integer(reader->module, TYPE_I32, 0);
    }
    return expr_call(reader->module, callee, read_operands(reader));
}

static void descend(Reader *reader)
{
    if (++reader->depth > IR_MAX_DEPTH) {
        fail(reader, "nesting is limited to", G_STRINGIFY(IR_MAX_DEPTH));
    }
}

static const Expr *read_expr(Reader *reader)
{
    const Expr *expr = NULL;

    descend(reader);
    if (peek(reader) == '%' || peek(reader) == '&') {
        expr = read_access(reader);
    } else if (peek(reader) == '$') {
        expr = read_call(reader);
    } else {
        const char *word = read_word(reader);

        expr =
            g_ascii_isalpha(*word) ? read_application(reader, word) : read_constant(reader, word);
    }
    reader->depth--;
    return expr;
}

static const Expr *read_after(Reader *reader, const char *token)
{
    expect(reader, token);
    return read_expr(reader);
}

static void read_loop_head(Reader *reader, Stmt *loop)
{
    const char *name = read_name(reader, "%");

    loop->declares = accept(reader, ":");
    loop->var = loop->declares ? declare(reader, name, read_type(reader)) : find_var(reader, name);
    loop->value = read_after(reader, "=");
    loop->relation = op_called(reader, read_word(reader));
    loop->limit = read_expr(reader);
    loop->step = read_after(reader, "step");
    loop->is_parallel = accept(reader, "parallel");
    loop->may_reorder = accept(reader, "reorder");
    loop->is_simd = accept(reader, "simd");
    while (accept(reader, "reduce")) {
        Reduction *reduction = module_allocate(reader->module, sizeof *reduction);

        reduction->op = op_called(reader, read_word(reader));
        reduction->array = find_var(reader, read_name(reader, "%"));
        reduction->first = read_after(reader, "from");
        reduction->count = read_after(reader, "count");
        g_ptr_array_add(loop->reductions, reduction);
    }
}

static void read_head(Reader *reader, Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_DECLARE:
        stmt->var = read_declaration(reader);
        stmt->value = accept(reader, "=") ? read_expr(reader) : NULL;
        break;
    case STMT_ASSIGN:
    case STMT_ATOMIC:
        stmt->target = read_expr(reader);
        if (stmt->kind == STMT_ATOMIC) {
            expect(reader, "as");
            stmt->var = declare(reader, read_name(reader, "%"), stmt->target->type);
        }
        stmt->value = read_after(reader, "=");
        break;
    case STMT_FOR:
        read_loop_head(reader, stmt);
        break;

    default:
        stmt->value = strchr("@{\n", peek(reader)) == NULL ? read_expr(reader) : NULL;
        stmt->limit = stmt->kind == STMT_LAUNCH ? read_after(reader, "on") : NULL;
        break;
    }
}

/* The position ends its line, but the expressions before it are to have it too. */
static Position position_ahead(const Reader *reader)
{
    const char *mark = reader->at + strcspn(reader->at, "@\n");
    Position position = { 0, 0 };
    char *end = NULL;

    if (*mark == '@') {
        position.line = (unsigned)g_ascii_strtoull(mark + 1, &end, 10);
        position.column = *end == ':' ? (unsigned)g_ascii_strtoull(end + 1, NULL, 10) : 0;
    }
    return position;
}

static void read_stmt(Reader *reader, Block *block)
{
    reader->module->position = position_ahead(reader);
    Stmt *stmt = block_add(reader->module, block,
                           read_keyword(reader, stmt_keywords, G_N_ELEMENTS(stmt_keywords)));
    read_head(reader, stmt);
    if (accept(reader, "@")) {
        reader->at += strspn(reader->at, G_CSET_DIGITS ":");
    }
    if (stmt->kind >= STMT_IF && stmt->kind <= STMT_CASE) {
        read_block(reader, stmt->body);
    }
    if (stmt->kind == STMT_IF && accept(reader, "else")) {
        read_block(reader, stmt->otherwise);
    }
    expect(reader, "\n");
}

static void read_block(Reader *reader, Block *block)
{
    descend(reader);
    expect(reader, "{");
    for (skip_empty_lines(reader); strchr("}", peek(reader)) == NULL; skip_empty_lines(reader)) {
        read_stmt(reader, block);
    }
    expect(reader, "}");
    reader->depth--;
}

static void read_function(Reader *reader)
{
    Function *function = function_new(reader->module, FUNCTION_HOST, "", TYPE_VOID);

    g_hash_table_remove_all(reader->vars);
    function->kind = read_keyword(reader, function_keywords, G_N_ELEMENTS(function_keywords));
    function->name = read_name(reader, "$");
    expect(reader, "(");
    while (peek(reader) == '%') {
        g_ptr_array_add(function->params, read_declaration(reader));
        accept(reader, ",");
    }
    expect(reader, ")");
    expect(reader, ":");
    function->result = read_type(reader);
    read_block(reader, function->body);
    g_ptr_array_add(reader->module->functions, function);
    g_hash_table_insert(reader->functions, (char *)function->name, function);
}

Module *module_from_text(const char *text, GError **error)
{
    g_autoptr(Module) module = module_new();
    g_autoptr(GHashTable) vars = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) functions = g_hash_table_new(g_str_hash, g_str_equal);
    Reader reader = { module, text, text, 0, vars, functions, NULL };

    for (skip_empty_lines(&reader); peek(&reader) != '\0'; skip_empty_lines(&reader)) {
        read_function(&reader);
    }
    if (reader.error != NULL) {
        g_propagate_error(error, reader.error);
        return NULL;
    }
    return module_validate(module, error) ? g_steal_pointer(&module) : NULL;
}

Module *module_copy(const Module *module, GError **error)
{
    g_autofree char *text = module_to_text(module);

    return module_from_text(text, error);
}
