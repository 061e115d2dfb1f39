/* Finds the stretches of host code over which arrays can stay on the device. */
#include "translators/omp/residency.h"

#include "translators/omp/lower.h"
#include "translators/omp/usage.h"

typedef struct {
    const Source *source;
    const GPtrArray *regions;
    bool widened;
    GPtrArray *stretches;
} Survey;

static void survey_statement(const Survey *survey, CXCursor statement);

/* Two cursors for one statement may differ, so this goes by the place. */
static Region *region_at(const Survey *survey, CXCursor statement)
{
    unsigned start = statement.kind == CXCursor_ForStmt ? cursor_span(statement).start : 0;

    for (guint i = 0; i < survey->regions->len; i++) {
        Region *region = survey->regions->pdata[i];

        if (region->mark->pragma.next == start) {
            return region;
        }
    }
    return NULL;
}

/* Adds the regions in `statement` to `found`, and returns whether there were any. */
static bool collect_regions(const Survey *survey, CXCursor statement, GPtrArray *found)
{
    Span span = cursor_span(statement);
    bool any = false;

    for (guint i = 0; i < survey->regions->len; i++) {
        Region *region = survey->regions->pdata[i];
        unsigned start = region->mark->pragma.next;

        if (start == span.start ? statement.kind == CXCursor_ForStmt
                                : start > span.start && start < span.end) {
            any = true;
            if (found != NULL) {
                g_ptr_array_add(found, region);
            }
        }
    }
    return any;
}

/* Whether the node itself, apart from its children, neither touches memory nor leaves the stretch.
 */
static bool is_quiet_node(const Survey *survey, CXCursor node, bool in_loop)
{
    switch (node.kind) {
    case CXCursor_BreakStmt:
    case CXCursor_ContinueStmt:
        return in_loop;
    case CXCursor_UnaryOperator:
        return clang_getCursorUnaryOperatorKind(node) != CXUnaryOperator_Deref;
    case CXCursor_CallExpr:
        return call_is_math(node);
    case CXCursor_VarDecl: /* an array of its own would be gone before it is downloaded */
        return clang_getArrayElementType(clang_getCanonicalType(clang_getCursorType(node))).kind ==
               CXType_Invalid;
    case CXCursor_DeclRefExpr: /* an array on the device may be this very variable */
        return !(usage_of(survey->source->uses, clang_getCursorReferenced(node)) & USE_ADDRESSED) &&
               clang_getCanonicalType(clang_getCursorType(node)).kind != CXType_Record;
    case CXCursor_CompoundStmt:
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
    case CXCursor_IfStmt:
    case CXCursor_NullStmt:
    case CXCursor_DeclStmt:
    case CXCursor_TypeRef:
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_ParenExpr:
    case CXCursor_CStyleCastExpr:
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
    case CXCursor_ConditionalOperator:
        return true;
    case CXCursor_UnexposedExpr: /* a conversion */
        return clang_Cursor_isNull(cursor_child(node, 1));
    default:
        return false;
    }
}

static bool is_quiet_tree(const Survey *survey, CXCursor node, bool in_loop)
{
    if (region_at(survey, node) != NULL) {
        return true;
    }
    g_autoptr(GArray) children = cursor_children(node);
    bool is_loop = node.kind == CXCursor_ForStmt || node.kind == CXCursor_WhileStmt ||
                   node.kind == CXCursor_DoStmt;
    bool is_quiet = is_quiet_node(survey, node, in_loop);
    for (guint i = 0; is_quiet && i < children->len; i++) {
        is_quiet = is_quiet_tree(survey, g_array_index(children, CXCursor, i), in_loop || is_loop);
    }
    return is_quiet;
}

static bool is_in_region(const Survey *survey, const Mark *mark)
{
    for (guint i = 0; i < survey->regions->len; i++) {
        const Region *region = survey->regions->pdata[i];

        if (mark == region->mark || (mark->pragma.start > region->mark->pragma.next &&
                                     mark->pragma.start < cursor_span(region->loop).end)) {
            return true;
        }
    }
    return false;
}

/* Code can be put before a statement only if it is written out and no other pragma is bound to it.
 */
static bool is_quiet(const Survey *survey, CXCursor statement)
{
    g_autoptr(GPtrArray) marks = source_marks_of(survey->source, statement);

    for (guint i = 0; i < marks->len; i++) {
        const Mark *mark = marks->pdata[i];

        if (mark->binds_next && !is_in_region(survey, mark)) {
            return false;
        }
    }
    return survey->widened && is_quiet_tree(survey, statement, false);
}

static bool can_start_stretch(const Survey *survey, CXCursor statement)
{
    const char *text = survey->source->unit->text + cursor_span(statement).start;
    g_autofree char *word = formula_scan_name(&text);

    return region_at(survey, statement) != NULL || *text == '{' ||
           (word != NULL &&
            g_strv_contains((const char *[]){ "for", "while", "do", "if", NULL }, word));
}

/* Returns the offset after the `;` or `}` that ends a statement before `limit`, or 0. */
static unsigned find_end(const Survey *survey, CXCursor statement, unsigned limit)
{
    const Unit *unit = survey->source->unit;
    unsigned least = 0;
    int depth = 0;

    /* libclang's extent leaves out a last `;`, and may end inside a macro's arguments. */
    clang_getFileLocation(clang_getRangeEnd(clang_getCursorExtent(statement)), NULL, NULL, NULL,
                          &least);
    g_auto(Tokens) tokens =
        tokens_read(unit->clang, unit->file, cursor_span(statement).start, limit);
    for (unsigned i = 0; i < tokens.count && tokens_span(&tokens, i).end <= limit; i++) {
        depth += tokens_is(&tokens, i, "(") - tokens_is(&tokens, i, ")");
        if (depth == 0 && tokens_span(&tokens, i).end >= least &&
            (tokens_is(&tokens, i, ";") || tokens_is(&tokens, i, "}"))) {
            return tokens_span(&tokens, i).end;
        }
    }
    return 0;
}

static Stretch *add_stretch(const Survey *survey, CXCursor first)
{
    const Region *region = region_at(survey, first);
    Stretch *stretch = g_new0(Stretch, 1);

    stretch->start = region != NULL ? region->mark->pragma.start : cursor_span(first).start;
    stretch->line = region != NULL ? region->mark->pragma.line : cursor_span(first).line;
    stretch->regions = g_ptr_array_new();
    collect_regions(survey, first, stretch->regions);
    g_ptr_array_add(survey->stretches, stretch);
    return stretch;
}

/* Makes a stretch of the siblings from `first` on, if it can. Returns the last that it took. */
static guint survey_run(const Survey *survey, CXCursor block, const GArray *siblings, guint first)
{
    const CXCursor *items = (const CXCursor *)siblings->data;
    guint last = first;

    for (guint i = first; i < siblings->len && is_quiet(survey, items[i]); i++) {
        last = collect_regions(survey, items[i], NULL) ? i : last;
    }
    unsigned limit =
        last + 1 < siblings->len ? cursor_span(items[last + 1]).start : cursor_span(block).end - 1;
    unsigned end = last > first && can_start_stretch(survey, items[first])
                       ? find_end(survey, items[last], limit)
                       : 0;
    if (end == 0) {
        survey_statement(survey, items[first]);
        return first;
    }
    Stretch *stretch = add_stretch(survey, items[first]);
    stretch->end = end;
    for (guint i = first + 1; i <= last; i++) {
        collect_regions(survey, items[i], stretch->regions);
    }
    return last;
}

static void survey_statement(const Survey *survey, CXCursor statement)
{
    if (region_at(survey, statement) != NULL ||
        (statement.kind != CXCursor_CompoundStmt && can_start_stretch(survey, statement) &&
         is_quiet(survey, statement))) {
        add_stretch(survey, statement);
        return;
    }
    g_autoptr(GArray) children = cursor_children(statement);
    for (guint i = 0; i < children->len; i++) {
        if (!collect_regions(survey, g_array_index(children, CXCursor, i), NULL)) {
            continue;
        }
        if (statement.kind == CXCursor_CompoundStmt) {
            i = survey_run(survey, statement, children, i);
        } else {
            survey_statement(survey, g_array_index(children, CXCursor, i));
        }
    }
}

void residency_find(const Source *source, CXCursor function, const GPtrArray *regions, bool widened,
                    GPtrArray *stretches)
{
    survey_statement(&(Survey){ source, regions, widened, stretches }, cursor_last_child(function));
}

void stretch_free(Stretch *stretch)
{
    g_ptr_array_unref(stretch->regions);
    g_free(stretch);
}
