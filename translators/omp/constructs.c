/* Finds the constructs of a function, and the obstacles to them that can be seen without lowering.
 */
#include "translators/omp/constructs.h"

#include "devices/base/protocol.h"
#include "translators/clang/usage.h"
#include "translators/frontend/analysis/library.h"

typedef struct {
    const Source *source;
    CXCursor function;
    GPtrArray *constructs;
    Construct *team;
} Search;

bool construct_gives_each_thread(const Construct *construct, CXCursor variable)
{
    g_autofree char *name = cursor_name(variable);
    const Construct *team = construct->team;
    bool is_automatic = clang_Cursor_hasVarDeclGlobalStorage(variable) != 1;

    if (construct->directive->kind != DIRECTIVE_FOR) {
        return false;
    }
    return team == NULL ? is_automatic
                        : (is_automatic && cursor_contains(team->statement, variable)) ||
                              directive_find(team->directive, name, SHARING_COPIED) != NULL;
}

static bool starts_construct(const Mark *mark)
{
    return mark->directive != NULL &&
           (mark->directive->kind <= DIRECTIVE_TARGET || mark->directive->kind == DIRECTIVE_OTHER);
}

typedef struct {
    const Source *source;
    const Construct *construct;
    CXCursor variable;
    bool is_found;
} Mention;

static enum CXChildVisitResult find_mention(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                            CXClientData data)
{
    Mention *mention = data;

    /* An orphan may have a single thread, which is then sure to see in one loop what it left in
     * another. */
    bool is_exempt = cursor.kind == CXCursor_ForStmt &&
                     (construct_is_orphan(mention->construct)
                          ? cursor_contains(mention->construct->statement, cursor)
                          : source_directive_on(mention->source, cursor, DIRECTIVE_FOR) != NULL);

    if (is_exempt || (cursor.kind == CXCursor_CallExpr && library_kind(cursor) == LIBRARY_FREES) ||
        cursor.kind == CXCursor_UnaryExpr) {
        return CXChildVisit_Continue;
    }
    mention->is_found = cursor.kind == CXCursor_DeclRefExpr &&
                        clang_equalCursors(usage_variable(cursor), mention->variable);
    return mention->is_found ? CXChildVisit_Break : CXChildVisit_Recurse;
}

bool construct_shows_outside_loops(const Source *source, const Construct *construct,
                                   CXCursor variable)
{
    Mention mention = { source, construct, variable, false };

    clang_visitChildren(construct->team != NULL ? construct->team->statement : construct->function,
                        find_mention, &mention);
    return mention.is_found;
}

/* `target`, then `parallel`, then `for` on one statement mean what their combined form does. */
static Directive *combine(const GPtrArray *marks, guint first, guint last)
{
    const Directive *innermost = ((const Mark *)marks->pdata[last])->directive;
    Directive *combined = directive_parse(innermost->text);

    for (guint i = last; i-- > first;) {
        const Directive *outer = ((const Mark *)marks->pdata[i])->directive;

        directive_inherit(combined, outer, ~0U);
        combined->kind = combined->kind == DIRECTIVE_FOR ? DIRECTIVE_PARALLEL_FOR : combined->kind;
    }
    return combined;
}

/* The loops of a team reduce into its one thread's copies, and obey its `if`. */
static void take_from_team(const Source *source, Construct *construct)
{
    const Construct *team = construct->team;
    g_autoptr(GHashTable) uses = usage_table_new();

    directive_inherit(construct->directive, team->directive,
                      construct->directive->kind == DIRECTIVE_FOR ? SHARING_REDUCTION : 0);
    if (team->directive->condition != NULL) {
        usage_scan(uses, team->statement);
    }
    for (const char *text = team->directive->condition; text != NULL && *text != '\0';) {
        g_autofree char *name = formula_scan_name(&text);
        CXCursor variable = name != NULL ? scopes_resolve(source->scopes, construct->function,
                                                          construct->statement, name)
                                         : clang_getNullCursor();

        text += name == NULL && *text != '\0';
        if (!clang_Cursor_isNull(variable) &&
            (usage_of(uses, variable) != 0 || cursor_contains(team->statement, variable) ||
             directive_find(team->directive, name, SHARING_PRIVATE) != NULL)) {
            construct_refuse(
                construct, clang_getCursorLocation(construct->statement),
                g_strdup_printf("'%s' is not here what it was in the 'if' clause", name));
        }
    }
}

static const char *find_obstacle(const Search *search, const Construct *construct,
                                 bool is_last_mark)
{
    const Directive *directive = construct->directive;

    if (directive->obstacle != NULL) {
        return directive->obstacle;
    }
    if (!clang_File_isEqual(construct->first->file, search->source->unit->file)) {
        return "it is in a header, which is not rewritten";
    }
    if (g_hash_table_contains(search->source->unsure, &search->function)) {
        return "a macro or _Pragma makes an OpenMP directive in this function";
    }
    if (construct_is_loop(construct)) {
        return construct->statement.kind != CXCursor_ForStmt || !is_last_mark
                   ? "another pragma stands on its loop"
                   : NULL;
    }
    if (directive->kind == DIRECTIVE_TARGET || construct->first != construct->last ||
        g_str_has_prefix(directive->name, "target")) {
        return "only a loop that stands right under 'target' or 'teams' is translated";
    }
    return search->team != NULL ? "it stands in another parallel region" : NULL;
}

static void apply_markers(const Search *search, Construct *construct, const GPtrArray *marks)
{
    Marker marker = search->team != NULL         ? MARKER_OFFLOAD
                    : search->source->has_chosen ? MARKER_UNCHOSEN
                                                 : MARKER_NONE;

    for (guint i = 0; i < marks->len; i++) {
        Marker own = ((const Mark *)marks->pdata[i])->marker;

        marker = own != MARKER_NONE ? own : marker;
    }
    if (marker == MARKER_HOST || marker == MARKER_UNCHOSEN) {
        construct->is_by_choice = true;
        construct_refuse(construct, mark_location(search->source, construct->first),
                         g_strdup(marker == MARKER_HOST
                                      ? "it is marked 'breakeven host'"
                                      : "it is not marked 'breakeven offload', as others are"));
    }
}

/* Returns NULL if no construct starts at `statement`. */
static Construct *add_construct(const Search *search, CXCursor statement)
{
    g_autoptr(GPtrArray) marks = source_marks_on(search->source, statement);
    guint first = 0;

    while (first < marks->len && !starts_construct(marks->pdata[first])) {
        first++;
    }
    guint last = first;

    while (last + 1 < marks->len && starts_construct(marks->pdata[last + 1]) &&
           ((const Mark *)marks->pdata[last])->directive->kind != DIRECTIVE_OTHER) {
        last++;
    }
    const Construct *previous =
        search->constructs->len > 0 ? search->constructs->pdata[search->constructs->len - 1] : NULL;

    /* A macro may make several statements, which all start at the same place. */
    if (first == marks->len || (previous != NULL && previous->first == marks->pdata[first])) {
        return NULL;
    }
    Construct *construct = g_new(Construct, 1);

    *construct = (Construct){ .function = search->function,
                              .statement = statement,
                              .first = marks->pdata[first],
                              .last = marks->pdata[last],
                              .directive = combine(marks, first, last),
                              .team = search->team };
    g_ptr_array_add(search->constructs, construct);
    apply_markers(search, construct, marks);
    if (search->team != NULL) {
        take_from_team(search->source, construct);
    }
    const char *obstacle = find_obstacle(
        search, construct,
        last + 1 == marks->len || !((const Mark *)marks->pdata[marks->len - 1])->binds_next);

    if (obstacle != NULL) {
        construct_refuse(construct, mark_location(search->source, construct->first),
                         g_strdup(obstacle));
    }
    return construct;
}

/* What is inside a loop shares its fate, so the search stops there. */
static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    const Search *search = data;

    Construct *construct = clang_isStatement(cursor.kind) || !clang_isExpression(parent.kind)
                               ? add_construct(search, cursor)
                               : NULL;

    if (construct != NULL && !construct_is_loop(construct) && construct->reason == NULL) {
        Search inside = { search->source, search->function, search->constructs, construct };

        clang_visitChildren(cursor, visit, &inside);
    }
    return construct == NULL ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

void constructs_find(const Source *source, CXCursor function, GPtrArray *constructs)
{
    g_autoptr(GPtrArray) marks = source_marks_of(source, cursor_last_child(function));

    if (marks->len > 0) {
        clang_visitChildren(cursor_last_child(function), visit,
                            &(Search){ source, function, constructs, NULL });
    }
}

char *construct_warning(const Source *source, const Construct *construct)
{
    g_autofree char *message =
        g_strdup_printf("'omp %s' of line %u " MARK_ON_HOST "%s", construct->last->directive->name,
                        construct->last->pragma.line, construct->reason);

    return unit_diagnostic(source->unit, construct->reason_at,
                           construct->is_by_choice ? "note" : "warning", message);
}
