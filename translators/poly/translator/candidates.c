/*
 * Finds the scops of a file. Each is as long as can be, since loops that are optimised together can
 * be fused, and leave their arrays on a device. Where a loop cannot be one, those in it are tried.
 */
#include "translators/poly/translator/candidates.h"

#include "signature/clang/edits.h"
#include "signature/entry.h"
#include "translators/c/transfers/hooks.h"
#include "translators/clang/ast/functions.h"
#include "translators/clang/usage.h"
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/walk.h"
#include "translators/poly/translator/scratch.h"

#include <math.h>

/* Each further statement has the whole run lowered again, and adds to the pairs that isl tests. */
#define MAX_LOOPS_A_SCOP 12
#define MAX_STATEMENTS_BETWEEN 16

/* A launch takes thousands of times as long as so many iterations. */
#define MAX_TRIFLING_ITERATIONS 8

#define CHILD(children, index) g_array_index(children, CXCursor, index)

typedef struct {
    Candidates *candidates;

    GArray *functions; /* those that are to be looked at; it grows */
    CXCursor function;
    unsigned next_start; /* of the code that follows what is being searched */
} Search;

static void search_in(Search *search, CXCursor parent);

static void want_function(Search *search, CXCursor definition)
{
    for (guint i = 0; i < search->functions->len; i++) {
        if (clang_equalCursors(CHILD(search->functions, i), definition)) {
            return;
        }
    }
    if (clang_File_isEqual(cursor_span(definition).file, search->candidates->source->unit->file) &&
        g_hash_table_contains(search->candidates->program->by_definition, &definition)) {
        g_array_append_val(search->functions, definition);
    }
}

static enum CXChildVisitResult find_late(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                         CXClientData data)
{
    unsigned start = *(const unsigned *)data;
    Span span = cursor_span(cursor);

    return span.start >= start ? CXChildVisit_Break
           : span.end < start  ? CXChildVisit_Continue
                               : CXChildVisit_Recurse;
}

/* Returns where the next code after the children before `end` starts. */
static unsigned start_after(const Search *search, const GArray *children, guint end)
{
    return end < children->len ? cursor_span(CHILD(children, end)).start : search->next_start;
}

/* Whether code that comes before the child at `first` comes from its text too, as a macro's may. */
static bool shares_start(CXCursor parent, const GArray *children, guint first)
{
    unsigned start = cursor_span(CHILD(children, first)).start;
    CXCursor before = first > 0 ? CHILD(children, first - 1) : clang_getNullCursor();

    return cursor_span(parent).start >= start ||
           (first > 0 && (find_late(before, parent, &start) == CXChildVisit_Break ||
                          clang_visitChildren(before, find_late, &start) != 0));
}

static bool holds_a_name(const Unit *unit, unsigned start, unsigned end)
{
    g_auto(Tokens) tokens = tokens_read(unit->clang, unit->file, start, end);
    bool in_directive = false;

    for (unsigned i = 0; i < tokens.count && tokens_span(&tokens, i).start < end; i++) {
        in_directive =
            i == 0 || tokens_starts_line(&tokens, i) ? tokens_is(&tokens, i, "#") : in_directive;
        if (!in_directive && clang_getTokenKind(tokens.items[i]) == CXToken_Identifier) {
            return true;
        }
    }
    return false;
}

/* Nothing may come between a loop and its pragmas, nor a macro that stands for one. */
static unsigned place_before(const Source *source, CXCursor parent, const GArray *children,
                             guint index)
{
    unsigned start = source_start_of(source, CHILD(children, index));
    bool is_in_braces = parent.kind == CXCursor_CompoundStmt &&
                        source->unit->text[cursor_span(parent).start] == '{';
    unsigned after = !is_in_braces ? 0
                     : index > 0   ? statement_end(source->unit, CHILD(children, index - 1))
                                   : cursor_span(parent).start + 1;

    return after > 0 && after < start && holds_a_name(source->unit, after, start) ? after : start;
}

/* Braces around a run would hide its declarations from what follows. */
static bool declares_for_later(const Parts *parts, guint first, guint end)
{
    for (guint i = first; i < end; i++) {
        CXCursor statement = CHILD(parts->cursors, i);
        g_autoptr(GArray) declared = cursor_children(statement);

        for (guint k = 0; statement.kind == CXCursor_DeclStmt && k < declared->len; k++) {
            if (CHILD(declared, k).kind != CXCursor_VarDecl ||
                parts_next_mention(parts, clang_getCanonicalCursor(CHILD(declared, k)), end) <
                    parts->cursors->len) {
                return true;
            }
        }
    }
    return false;
}

/* Returns the scop of the children from `first` up to `end`, or NULL. */
static Scop *try_run(const Search *search, CXCursor parent, const GArray *children, guint first,
                     guint end, Leftover *refusal)
{
    const Source *source = search->candidates->source;
    g_autoptr(GArray) statements = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    unsigned end_offset = statement_end(source->unit, CHILD(children, end - 1));

    g_array_append_vals(statements, &CHILD(children, first), end - first);
    if (end_offset == 0 ||
        !clang_File_isEqual(cursor_span(CHILD(children, first)).file, source->unit->file) ||
        shares_start(parent, children, first) || start_after(search, children, end) < end_offset) {
        refusal->reason = g_strdup("it shares a macro with other code, or is in another file");
        refusal->location = clang_getCursorLocation(CHILD(children, first));
        return NULL;
    }
    if (search->candidates->source->is_cpp && hooks_obstacle(search->function) != NULL) {
        refusal->reason = g_strdup(hooks_obstacle(search->function));
        return NULL;
    }
    Scop *scop = scop_lower(search->candidates->program, search->function, statements, refusal);

    if (scop != NULL) {
        scop->start = place_before(source, parent, children, first);
        scop->construct->end = end_offset;
    }
    return scop;
}

/* A `while` may walk a pointer, or count. */
static bool is_candidate(CXCursor cursor)
{
    return cursor.kind == CXCursor_ForStmt || cursor.kind == CXCursor_CXXForRangeStmt ||
           cursor.kind == CXCursor_WhileStmt;
}

/* Returns the longest scop that starts with the same loop as `scop`, and moves `end` on. */
static Scop *extend(const Search *search, CXCursor parent, const GArray *children, guint first,
                    guint *end, Scop *scop)
{
    int n_loops = 1;

    for (guint next = *end; parent.kind == CXCursor_CompoundStmt && next < children->len &&
                            next - *end < MAX_STATEMENTS_BETWEEN && n_loops < MAX_LOOPS_A_SCOP;
         next++) {
        if (!is_candidate(CHILD(children, next))) {
            continue;
        }
        Leftover refusal = { 0 };
        g_autoptr(Scop) longer = try_run(search, parent, children, first, next + 1, &refusal);

        g_free(refusal.reason);
        if (longer == NULL) {
            break;
        }
        if (!declares_for_later(scopes_parts(search->candidates->source->scopes, parent), first,
                                next + 1)) {
            scop_free(scop);
            scop = g_steal_pointer(&longer);
            *end = next + 1;
        }
        n_loops++;
    }
    return scop;
}

/* `do { ... } while (0)` is none. */
static bool is_loop(CXCursor cursor)
{
    Number test = { 0 };

    return is_candidate(cursor) ||
           (cursor.kind == CXCursor_DoStmt &&
            !(cursor_evaluate(cursor_child(cursor, 1), &test) && test.integer == 0));
}

static void leave(Search *search, Leftover leftover)
{
    Candidates *candidates = search->candidates;
    guint n_scops = candidates->scops->len;
    guint place = candidates->leftovers->len;

    search_in(search, leftover.loop);
    leftover.holds_scops = candidates->scops->len > n_scops;

    /* One line is enough for a nest in which nothing can be done. */
    if (!leftover.holds_scops) {
        g_ptr_array_set_size(candidates->leftovers, (gint)place);
    }
    g_ptr_array_insert(candidates->leftovers, (gint)place, g_memdup2(&leftover, sizeof leftover));
}

/* Whether all that it has is one loop, of a few iterations whatever the input. */
static bool is_trifle(const Scop *scop)
{
    const GPtrArray *functions = scop->code->module->functions;
    guint n_loops = 0;
    bool is_short = false;

    for (guint i = 0; i < functions->len; i++) {
        const Block *body = ((const Function *)functions->pdata[i])->body;

        for (guint k = 0; k < body->len; k++) {
            const Stmt *stmt = body->pdata[k];

            n_loops += !block_is_loop_free(block_of(scop->code->module, (Stmt *)stmt));
            is_short |= stmt->kind == STMT_FOR && stmt->value->kind == EXPR_CONSTANT &&
                        stmt->limit->kind == EXPR_CONSTANT &&
                        fabs((double)stmt->limit->integer - (double)stmt->value->integer) <=
                            MAX_TRIFLING_ITERATIONS &&
                        loop_is_innermost(stmt);
        }
    }
    return n_loops == 1 && is_short;
}

/* Returns how many of the children it has seen to. */
static guint visit(Search *search, CXCursor parent, const GArray *children, guint index)
{
    CXCursor cursor = CHILD(children, index);
    Leftover refusal = { .loop = cursor, .location = clang_getCursorLocation(cursor) };
    Scop *scop =
        is_candidate(cursor) ? try_run(search, parent, children, index, index + 1, &refusal) : NULL;
    unsigned next_start = search->next_start;
    guint end = index + 1;

    if (scop != NULL) {
        scop = extend(search, parent, children, index, &end, scop);
        if (is_trifle(scop)) {
            refusal.reason = g_strdup("it has only a few iterations");
            refusal.is_trifle = true;
            g_ptr_array_add(search->candidates->leftovers, g_memdup2(&refusal, sizeof refusal));
            scop_free(scop);
        } else {
            scratch_mark(search->candidates->source, scop);
            g_ptr_array_add(search->candidates->scops, scop);
        }
        return end - index;
    }
    search->next_start = start_after(search, children, end);
    if (is_loop(cursor)) {
        refusal.reason =
            refusal.reason != NULL ? refusal.reason : g_strdup("it is no counted loop");
        leave(search, refusal);
    } else if (cursor.kind != CXCursor_LambdaExpr &&
               (!clang_isDeclaration(cursor.kind) || cursor.kind == CXCursor_VarDecl)) {
        want_function(search,
                      cursor.kind == CXCursor_DeclRefExpr || cursor.kind == CXCursor_CallExpr
                          ? clang_getCursorDefinition(clang_getCursorReferenced(cursor))
                          : clang_getNullCursor());
        search_in(search, cursor);
    }
    search->next_start = next_start;
    return 1;
}

static void search_in(Search *search, CXCursor parent)
{
    g_autoptr(GArray) children = cursor_children(parent);

    for (guint i = 0; i < children->len;) {
        i += visit(search, parent, children, i);
    }
}

static void leftover_free(void *leftover)
{
    g_free(((Leftover *)leftover)->reason);
    g_free(leftover);
}

static Routine *routine_of(const Candidates *candidates, const Scop *scop)
{
    return g_hash_table_lookup(candidates->program->by_definition, &scop->construct->function);
}

/* Hooks go right before a statement, and so would land within braces that open earlier. */
static void finish_program(const Candidates *candidates)
{
    for (guint i = 0; i < candidates->scops->len; i++) {
        const Scop *scop = candidates->scops->pdata[i];

        g_ptr_array_add(candidates->program->constructs, scop->construct);
        g_ptr_array_add(routine_of(candidates, scop)->constructs, scop->construct);
    }
    program_finish(candidates->program);
    for (guint i = 0; i < candidates->scops->len; i++) {
        const Scop *scop = candidates->scops->pdata[i];

        routine_of(candidates, scop)->is_planned &=
            scop->start == source_start_of(candidates->source, scop->construct->statement);
    }
}

static void note_calls_of_scops(const Candidates *candidates, Leftover *leftover)
{
    g_autoptr(GPtrArray) callees = program_callees(candidates->program, leftover->loop);

    for (guint i = 0; i < callees->len; i++) {
        leftover->holds_scops |= ((const Routine *)callees->pdata[i])->offloads;
    }
}

Candidates *candidates_new(const Source *source, const char *entry)
{
    Candidates *candidates = g_new(Candidates, 1);
    g_autoptr(GArray) all = cursor_children(clang_getTranslationUnitCursor(source->unit->clang));

    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    Search search = { candidates, functions,
                      entry != NULL ? entry_lookup(source->unit, entry) : clang_getNullCursor(),
                      G_MAXUINT };

    *candidates = (Candidates){ source, program_new(source),
                                g_ptr_array_new_with_free_func((GDestroyNotify)scop_free),
                                g_ptr_array_new_with_free_func(leftover_free) };
    want_function(&search, search.function);
    for (guint i = 0; clang_Cursor_isNull(search.function) && i < all->len; i++) {
        if (CHILD(all, i).kind == CXCursor_VarDecl) { /* which may be a table of functions */
            search_in(&search, CHILD(all, i));
        } else if (clang_isCursorDefinition(CHILD(all, i)) &&
                   (clang_getCursorLinkage(CHILD(all, i)) == CXLinkage_External ||
                    clang_Cursor_hasAttrs(CHILD(all, i)))) {
            want_function(&search, CHILD(all, i));
        }
    }
    for (guint i = 0;
         source->is_cpp && clang_Cursor_isNull(search.function) && i < source->functions->len;
         i++) {
        want_function(&search, CHILD(source->functions, i));
    }
    for (guint i = 0; i < functions->len; i++) {
        search.function = CHILD(functions, i);
        if (!function_is_constant(search.function)) {
            search_in(&search, search.function);
        }
    }
    finish_program(candidates);
    for (guint i = 0; i < candidates->leftovers->len; i++) {
        note_calls_of_scops(candidates, candidates->leftovers->pdata[i]);
    }
    return candidates;
}

void candidates_free(Candidates *candidates)
{
    if (candidates != NULL) {
        for (guint i = 0; i < candidates->scops->len; i++) {
            ((Scop *)candidates->scops->pdata[i])->construct = NULL;
        }
        program_free(candidates->program);
        g_ptr_array_unref(candidates->scops);
        g_ptr_array_unref(candidates->leftovers);
        g_free(candidates);
    }
}
