/* Finds the constructs of a function, and the obstacles to them that can be seen without lowering.
 */
#include "translators/omp/regions/constructs.h"

#include "devices/base/protocol.h"
#include "translators/c/transfers/hooks.h"
#include "translators/clang/usage.h"
#include "translators/frontend/analysis/library.h"
#include "translators/omp/regions/uniform.h"

typedef struct {
    const Source *source;
    CXCursor function;
    GPtrArray *constructs;
    Construct *team;
    bool is_alone; /* one thread at a time runs this */
} Search;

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
    bool is_exempt = cursor_is_loop(cursor) &&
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

const char *construct_find_obstacle(const Source *source, const Construct *construct)
{
    if (construct->directive->obstacle != NULL) {
        return construct->directive->obstacle;
    }
    if (!clang_File_isEqual(construct->first->file, source->unit->file)) {
        return "it is in a header, which is not rewritten";
    }
    if (source_is_unsure(source, construct->function)) {
        return "a macro makes an OpenMP directive, with other code, in this function";
    }
    return source->is_cpp ? hooks_obstacle(construct->function) : NULL;
}

static const char *find_obstacle(const Search *search, const Construct *construct,
                                 bool is_last_mark)
{
    const Directive *directive = construct->directive;
    const char *obstacle = construct_find_obstacle(search->source, construct);

    if (obstacle != NULL) {
        return obstacle;
    }
    if (construct_is_loop(construct)) {
        return (construct->statement.kind != CXCursor_ForStmt &&
                construct->statement.kind != CXCursor_CXXForRangeStmt) ||
                       !is_last_mark
                   ? "another pragma stands on its loop"
                   : NULL;
    }
    if (directive->kind == DIRECTIVE_TARGET || construct->first != construct->last ||
        g_str_has_prefix(directive->name, "target")) {
        return "only a loop that stands right under 'target' or 'teams' is translated";
    }
    return search->team != NULL ? "it stands in another parallel region" : NULL;
}

void construct_obey_marker(const Source *source, Construct *construct, Marker marker)
{
    if (marker == MARKER_HOST || marker == MARKER_UNCHOSEN) {
        construct->is_by_choice = true;
        construct_refuse(construct, mark_location(source, construct->first),
                         g_strdup(marker == MARKER_HOST
                                      ? "it is marked 'breakeven host'"
                                      : "it is not marked 'breakeven offload', as others are"));
    }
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
    construct_obey_marker(search->source, construct, marker);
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

static enum CXChildVisitResult find_thread_number(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                                  CXClientData unused G_GNUC_UNUSED)
{
    g_autofree char *name = cursor.kind == CXCursor_CallExpr ? cursor_name(cursor) : NULL;

    return g_strcmp0(name, "omp_get_thread_num") == 0 ? CXChildVisit_Break : CXChildVisit_Recurse;
}

/* A plain loop of a team's whose bounds are each thread's own has been shared out by hand. */
static Construct *add_by_hand(const Search *search, CXCursor parent, CXCursor statement)
{
    const Source *source = search->source;
    g_autoptr(GPtrArray) marks = source_marks_of(source, statement);
    Span span = cursor_span(statement);
    ForParts parts;

    for (guint i = 0; i < marks->len; i++) {
        const Directive *directive = ((const Mark *)marks->pdata[i])->directive;

        if (directive != NULL &&
            (directive->kind != DIRECTIVE_HINT && directive->kind != DIRECTIVE_ATOMIC)) {
            return NULL;
        }
    }
    if (!cursor_for_parts(statement, &parts) ||
        !g_str_has_prefix(source->unit->text + span.start, "for") ||
        span.start <= cursor_span(parent).start ||
        clang_visitChildren(search->team->statement, find_thread_number, NULL) == 0) {
        return NULL;
    }
    Mark mark = { .file = span.file,
                  .pragma = { .line = span.line,
                              .start = source_start_of(source, statement),
                              .next = span.start },
                  .directive = directive_parse("for") };
    Construct construct = { .function = search->function,
                            .statement = statement,
                            .directive = mark.directive,
                            .team = search->team,
                            .is_by_hand = true };

    if (!loop_is_split_by_hand(source, &construct, &parts)) {
        directive_free(mark.directive);
        return NULL;
    }
    construct.first = construct.last = g_memdup2(&mark, sizeof mark);
    construct.directive = directive_parse("for");
    take_from_team(source, &construct);
    g_ptr_array_add(search->constructs, g_memdup2(&construct, sizeof construct));
    return search->constructs->pdata[search->constructs->len - 1];
}

static bool runs_alone(const Source *source, CXCursor statement)
{
    return source_directive_on(source, statement, DIRECTIVE_ONCE) != NULL ||
           source_directive_on(source, statement, DIRECTIVE_CRITICAL) != NULL;
}

/* What is inside a loop shares its fate, so the search stops there. */
static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    const Search *search = data;

    Construct *construct = clang_isStatement(cursor.kind) || !clang_isExpression(parent.kind)
                               ? add_construct(search, cursor)
                               : NULL;

    if (construct == NULL && search->team != NULL && !search->is_alone &&
        runs_alone(search->source, cursor)) {
        clang_visitChildren(
            cursor, visit,
            &(Search){ search->source, search->function, search->constructs, search->team, true });
        return CXChildVisit_Continue;
    }
    if (construct == NULL && search->team != NULL && !search->is_alone &&
        cursor.kind == CXCursor_ForStmt) {
        construct = add_by_hand(search, parent, cursor);
    }
    if (construct != NULL && !construct_is_loop(construct) && construct->reason == NULL) {
        Search inside = { search->source, search->function, search->constructs, construct, false };

        clang_visitChildren(cursor, visit, &inside);
    }
    return construct == NULL ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

void constructs_find(const Source *source, CXCursor function, GPtrArray *constructs)
{
    g_autoptr(GPtrArray) marks = source_marks_of(source, cursor_last_child(function));

    if (marks->len > 0) {
        clang_visitChildren(cursor_last_child(function), visit,
                            &(Search){ source, function, constructs, NULL, false });
    }
}

char *construct_describe(const Construct *construct)
{
    return construct->is_by_hand || construct->is_openacc
               ? g_strdup_printf("the loop of line %u", construct->last->pragma.line)
               : g_strdup_printf("'omp %s' of line %u", construct->last->directive->name,
                                 construct->last->pragma.line);
}

char *construct_warning(const Source *source, const Construct *construct)
{
    g_autofree char *subject = construct_describe(construct);
    g_autofree char *message = g_strdup_printf("%s " MARK_ON_HOST "%s", subject, construct->reason);

    return unit_diagnostic(source->unit, construct->reason_at,
                           construct->is_by_choice ? "note" : "warning", message);
}
