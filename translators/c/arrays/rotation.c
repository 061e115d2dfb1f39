/* Finds the pointers that a loop rotates, and unrolls it until they are back in their places. */
#include "translators/c/arrays/rotation.h"

#include "signature/clang/edits.h"
#include "translators/clang/usage.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

#include <string.h>

#define MAX_POINTERS 16
#define MAX_PERIOD 4

typedef struct {
    int count;
    CXCursor variables[MAX_POINTERS];
    int holds[MAX_POINTERS]; /* the variable whose earlier value each now has */
} Moves;

struct Rotation {
    const Source *source;
    CXCursor loop;
    CXCursor body;
    GArray *statements; /* of the body */
    guint n_kept;       /* before the moves */
    Moves moves;
    int period;
    int phase; /* of the copy that is being lowered */
};

#define STATEMENT(rotation, index) g_array_index((rotation)->statements, CXCursor, index)

static int index_of(const Moves *moves, CXCursor variable)
{
    for (int i = 0; i < moves->count; i++) {
        if (clang_equalCursors(moves->variables[i], variable)) {
            return i;
        }
    }
    return -1;
}

/* Returns -1 unless it is a pointer like the others. Rows of variable length might differ. */
static int admit(Moves *moves, CXCursor variable)
{
    if (clang_Cursor_isNull(variable) || !declares_pointer(variable) ||
        is_reference(type_of(variable)) || clang_isVolatileQualifiedType(type_of(variable))) {
        return -1;
    }
    variable = clang_getCanonicalCursor(variable);
    if (index_of(moves, variable) < 0 && moves->count < MAX_POINTERS) {
        moves->variables[moves->count] = variable;
        moves->holds[moves->count] = moves->count;
        moves->count++;
    }
    return index_of(moves, variable);
}

static bool move(Moves *moves, CXCursor to, CXCursor from)
{
    int target = admit(moves, to);
    int origin = admit(moves, usage_variable(from));

    if (target >= 0 && origin >= 0) {
        moves->holds[target] = moves->holds[origin];
    }
    return target >= 0 && origin >= 0;
}

static bool is_standard_swap(CXCursor call)
{
    g_autofree char *name = cursor_name(call);

    return call.kind == CXCursor_CallExpr && g_str_equal(name, "swap") &&
           clang_Cursor_getNumArguments(call) == 2 &&
           clang_Location_isInSystemHeader(
               clang_getCursorLocation(clang_getCursorReferenced(call)));
}

static bool swap(Moves *moves, CXCursor call)
{
    int a = admit(moves, usage_variable(clang_Cursor_getArgument(call, 0)));
    int b = admit(moves, usage_variable(clang_Cursor_getArgument(call, 1)));

    if (a >= 0 && b >= 0) {
        int held = moves->holds[a];

        moves->holds[a] = moves->holds[b];
        moves->holds[b] = held;
    }
    return a >= 0 && b >= 0;
}

/* Returns false unless all that `code` does is to move pointers from variable to variable. */
static bool follow(Moves *moves, CXCursor code)
{
    code = cursor_strip(code);
    g_autoptr(GArray) children = cursor_children(code);
    Number test = { 0 };
    bool is_list = code.kind == CXCursor_CompoundStmt || code.kind == CXCursor_DeclStmt ||
                   code.kind == CXCursor_NullStmt || cursor_binary(code) == CXBinaryOperator_Comma;
    bool ok = is_list;

    for (guint i = 0; ok && i < children->len; i++) {
        ok = follow(moves, g_array_index(children, CXCursor, i));
    }
    if (code.kind == CXCursor_DoStmt) { /* as a macro has it */
        return cursor_evaluate(cursor_child(code, 1), &test) && test.integer == 0 &&
               follow(moves, cursor_child(code, 0));
    }
    if (code.kind == CXCursor_VarDecl) {
        return clang_Cursor_hasVarDeclGlobalStorage(code) != 1 &&
               move(moves, code, clang_Cursor_getVarDeclInitializer(code));
    }
    if (cursor_binary(code) == CXBinaryOperator_Assign) {
        return move(moves, usage_variable(cursor_child(code, 0)), cursor_child(code, 1));
    }
    return is_standard_swap(code) ? swap(moves, code) : ok;
}

/* Returns after how many turns the pointer is back; or 0 if it is only a go-between. */
static int period_of(const Moves *moves, int index)
{
    int at = moves->holds[index];

    for (int turns = 1; turns <= moves->count; turns++, at = moves->holds[at]) {
        if (at == index) {
            return turns;
        }
    }
    return 0;
}

/* Whether the two point to the same type, in rows whose lengths are written alike. */
static bool are_alike(CXCursor a, CXCursor b)
{
    Declarator first = cursor_declarator(a);
    Declarator second = cursor_declarator(b);
    bool are = first.rank == second.rank && is_same_type(first.element, second.element);

    for (int dim = 1; are && dim < first.rank; dim++) {
        const Dimension *own = &first.dimensions[dim];
        const Dimension *other = &second.dimensions[dim];

        are = own->kind == other->kind &&
              (own->kind == DIMENSION_CONSTANT
                   ? own->constant == other->constant
                   : own->kind == DIMENSION_VARIABLE &&
                         !clang_Cursor_isNull(usage_variable(own->expression)) &&
                         clang_equalCursors(usage_variable(own->expression),
                                            usage_variable(other->expression)));
    }
    return are;
}

static enum CXChildVisitResult find_name(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                         CXClientData variable)
{
    return cursor.kind == CXCursor_DeclRefExpr &&
                   clang_equalCursors(usage_variable(cursor), *(const CXCursor *)variable)
               ? CXChildVisit_Break
               : CXChildVisit_Recurse;
}

static bool is_named_in(CXCursor code, CXCursor variable)
{
    return !clang_Cursor_isNull(code) && clang_visitChildren(code, find_name, &variable) != 0;
}

/* Only the moves may change it or, if it is a go-between, use it. */
static bool is_left_alone(const Rotation *rotation, CXCursor function, const ForParts *parts,
                          int index)
{
    const Source *source = rotation->source;
    CXCursor variable = rotation->moves.variables[index];
    bool is_global = clang_Cursor_hasVarDeclGlobalStorage(variable) == 1;
    bool rotates = period_of(&rotation->moves, index) > 0;
    g_autoptr(GHashTable) uses = usage_table_new();
    unsigned all = source->is_cpp && !is_global
                       ? usage_in_cpp(function, STATEMENT(rotation, rotation->n_kept), variable)
                       : usage_of(source->uses, variable);
    bool is = !(all & (USE_ADDRESSED | USE_LENT)) && (rotates || !is_global) &&
              !is_named_in(parts->init, variable) && !is_named_in(parts->condition, variable) &&
              !is_named_in(parts->step, variable);

    for (guint i = 0; is && i < rotation->n_kept; i++) {
        usage_scan(uses, STATEMENT(rotation, i));
        is = (rotates || !is_named_in(STATEMENT(rotation, i), variable)) &&
             !cursor_contains(STATEMENT(rotation, i), variable);
    }
    return is && usage_of(uses, variable) == 0 &&
           (!rotates ||
            are_alike(variable, rotation->moves.variables[rotation->moves.holds[index]]));
}

/* The head and the moves are copied as text, so they have to stand apart from the rest. */
static bool can_be_copied(const Rotation *rotation)
{
    const Unit *unit = rotation->source->unit;
    Span body = cursor_span(rotation->body);
    unsigned start = cursor_span(rotation->loop).start;
    unsigned kept_end = statement_end(unit, STATEMENT(rotation, rotation->n_kept - 1));
    unsigned moves = cursor_span(STATEMENT(rotation, rotation->n_kept)).start;

    return clang_File_isEqual(body.file, unit->file) &&
           g_str_has_prefix(unit->text + start, "for") && start < body.start &&
           unit->text[body.start] == '{' && unit->text[body.end - 1] == '}' && kept_end != 0 &&
           kept_end <= moves && moves < body.end &&
           memchr(unit->text + start, '#', body.start - start) == NULL &&
           memchr(unit->text + moves, '#', body.end - moves) == NULL;
}

Rotation *rotation_find(const Source *source, CXCursor function, CXCursor loop)
{
    ForParts parts;

    if (loop.kind != CXCursor_ForStmt || !cursor_for_parts(loop, &parts) ||
        parts.body.kind != CXCursor_CompoundStmt) {
        return NULL;
    }
    g_autoptr(Rotation) rotation = g_new(Rotation, 1);

    *rotation = (Rotation){ source, loop, parts.body, cursor_children(parts.body), .period = 1 };
    rotation->n_kept = rotation->statements->len;
    while (rotation->n_kept > 0 &&
           follow(&(Moves){ 0 }, STATEMENT(rotation, rotation->n_kept - 1))) {
        rotation->n_kept--;
    }
    bool ok = rotation->n_kept > 0 && rotation->n_kept < rotation->statements->len;

    for (guint i = rotation->n_kept; ok && i < rotation->statements->len; i++) {
        ok = follow(&rotation->moves, STATEMENT(rotation, i));
    }
    for (int i = 0; ok && i < rotation->moves.count; i++) {
        int own = MAX(period_of(&rotation->moves, i), 1);

        for (int before = rotation->period; rotation->period % own != 0;) {
            rotation->period += before;
        }
        ok = rotation->period <= MAX_PERIOD && is_left_alone(rotation, function, &parts, i);
    }
    return ok && rotation->period > 1 && !cursor_holds(loop, CXCursor_LabelStmt) &&
                   can_be_copied(rotation)
               ? g_steal_pointer(&rotation)
               : NULL;
}

void rotation_free(Rotation *rotation)
{
    if (rotation != NULL) {
        g_array_unref(rotation->statements);
        g_free(rotation);
    }
}

CXCursor rotation_resolve(const Rotation *rotation, CXCursor variable)
{
    int index =
        rotation != NULL ? index_of(&rotation->moves, clang_getCanonicalCursor(variable)) : -1;

    for (int turn = 0; index >= 0 && turn < rotation->phase; turn++) {
        index = rotation->moves.holds[index];
    }
    return index >= 0 ? rotation->moves.variables[index] : variable;
}

bool rotation_lower_body(Frame *frame, CXCursor body, Stmt *loop)
{
    Rotation *rotation = frame->rotation;
    Module *module = frame->module;

    if (rotation == NULL || !clang_equalCursors(body, rotation->body)) {
        return false;
    }
    const Expr *counter = expr_var(module, loop->var);
    bool counts_up = expr_is_integer(loop->step, 1) &&
                     (loop->relation == OP_LT || loop->relation == OP_LE) &&
                     type_size(loop->var->type) >= 4;

    for (rotation->phase = 0; rotation->phase < rotation->period; rotation->phase++) {
        const Expr *step = expr_binary(module, OP_ADD, counter,
                                       expr_integer(module, counter->type, rotation->phase));
        Block *copy =
            block_if(module, loop->body, expr_binary(module, loop->relation, step, loop->limit))
                ->body;

        for (guint i = 0; i < rotation->n_kept; i++) {
            lower_into(frame->lowerer, copy, STATEMENT(rotation, i));
        }
        if (!counts_up || block_may_leave(copy) || block_writes(copy, loop->var)) {
            refuse(frame, rotation->loop, "it swaps pointers, and does not count plainly up by 1");
        }
        block_replace_expr(module, copy, counter, step);
    }
    rotation->phase = 0;
    loop->step = expr_integer(module, loop->step->type, rotation->period);
    frame->has_rotated = true;
    return true;
}

static void append_tokens(GString *out, const Unit *unit, unsigned start, unsigned end)
{
    g_auto(Tokens) tokens = tokens_read(unit->clang, unit->file, start, end);

    for (unsigned i = 0; i < tokens.count && tokens_span(&tokens, i).start < end; i++) {
        g_autofree char *text = tokens_text(&tokens, i);

        if (clang_getTokenKind(tokens.items[i]) != CXToken_Comment) {
            g_string_append_printf(out, "%s ", text);
        }
    }
}

char *rotation_text(const Rotation *rotation)
{
    const Unit *unit = rotation->source->unit;
    Span body = cursor_span(rotation->body);
    GString *out = g_string_new(NULL);

    append_tokens(out, unit, cursor_span(rotation->loop).start, body.start + 1);
    append_tokens(out, unit, cursor_span(STATEMENT(rotation, rotation->n_kept)).start, body.end);
    return g_string_free(out, FALSE);
}
