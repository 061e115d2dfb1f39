/*
 * Finds the loops of OpenACC's compute constructs, outermost first. The code between them runs on
 * the host, and the plan takes the place of the data directives, which only give sizes.
 */
#include "translators/clang/usage.h"
#include "translators/omp/regions/constructs.h"

/* What stands around a statement. */
typedef struct Context {
    const struct Context *outer;
    CXCursor statement;
    const GPtrArray *marks;
} Context;

typedef struct {
    Program *program;
    Routine *routine;
    LoopAttempt attempt;
    const void *data;
    const Context *context;
} Search;

static const Directive *find_on(const Context *context, const char *words)
{
    for (guint i = 0; i < context->marks->len; i++) {
        const Directive *directive = ((const Mark *)context->marks->pdata[i])->openacc;

        if (directive != NULL && directive_says(directive, words)) {
            return directive;
        }
    }
    return NULL;
}

static const Directive *find_around(const Context *context, const char *words)
{
    while (context != NULL && find_on(context, words) == NULL) {
        context = context->outer;
    }
    return context != NULL ? find_on(context, words) : NULL;
}

/* A `parallel` region that marks none of its loops leaves the choice to us, as `kernels` does. */
static bool is_offered(const Source *source, const Context *context)
{
    const Context *region = context;

    while (region != NULL && find_on(region, "parallel|kernels") == NULL) {
        region = region->outer;
    }
    if (region == NULL || find_on(context, "seq") != NULL) {
        return false;
    }
    g_autoptr(GPtrArray) marks = source_marks_of(source, region->statement);

    bool marks_loops = find_on(&(Context){ .marks = marks }, "loop") != NULL;
    return !marks_loops || find_on(region, "kernels") != NULL || find_on(context, "loop") != NULL;
}

static Marker find_marker(const Source *source, const Context *context)
{
    for (; context != NULL; context = context->outer) {
        for (guint i = 0; i < context->marks->len; i++) {
            if (((const Mark *)context->marks->pdata[i])->marker != MARKER_NONE) {
                return ((const Mark *)context->marks->pdata[i])->marker;
            }
        }
    }
    return source->has_chosen ? MARKER_UNCHOSEN : MARKER_NONE;
}

/* Whether a name means at the loop what it did at the start of a region around it. */
static bool is_kept(const Source *source, const Construct *loop, CXCursor region, const char *name)
{
    CXCursor variable = scopes_resolve(source->scopes, loop->function, loop->statement, name);
    g_autoptr(GHashTable) uses = usage_table_new();

    usage_scan(uses, region);
    return !clang_Cursor_isNull(variable) && !cursor_contains(region, variable) &&
           usage_of(clang_Cursor_hasVarDeclGlobalStorage(variable) == 1 ? source->uses : uses,
                    variable) == 0 &&
           !(usage_of(source->uses, variable) & USE_ADDRESSED);
}

static bool are_kept(const Source *source, const Construct *loop, CXCursor region,
                     const Formula *formula)
{
    bool are =
        formula == NULL || formula->name == NULL || is_kept(source, loop, region, formula->name);

    for (size_t i = 0; are && formula != NULL && i < G_N_ELEMENTS(formula->operands); i++) {
        are = are_kept(source, loop, region, formula->operands[i]);
    }
    return are;
}

static bool gives_size(const Source *source, const Construct *loop, CXCursor region,
                       const Clause *clause)
{
    return clause->sections[0].count != NULL && is_kept(source, loop, region, clause->name) &&
           are_kept(source, loop, region, clause->sections[0].count);
}

/* `private` on a region is about its gangs, and not about the iterations of a loop in it. */
static void take_clauses(const Source *source, Construct *loop, const Context *context, bool is_own)
{
    for (guint i = 0; i < context->marks->len; i++) {
        const Directive *given = ((const Mark *)context->marks->pdata[i])->openacc;

        for (guint k = 0; given != NULL && k < given->clauses->len; k++) {
            Clause *clause = given->clauses->pdata[k];
            bool applies = clause->sharing == SHARING_MAP
                               ? directive_says(given, "data|parallel|kernels") &&
                                     !directive_says(given, "enter|exit") &&
                                     gives_size(source, loop, context->statement, clause)
                               : is_own || (clause->sharing == SHARING_REDUCTION &&
                                            directive_says(given, "parallel") &&
                                            !directive_says(given, "loop"));

            if (applies && directive_find(loop->directive, clause->name, clause->sharing) == NULL) {
                g_ptr_array_add(loop->directive->clauses, g_rc_box_acquire(clause));
            }
        }
    }
}

static Construct *loop_new(const Search *search, const Context *context, bool collapses)
{
    const Source *source = search->program->source;
    const Directive *own = find_on(context, "loop");
    Span span = cursor_span(context->statement);
    Mark mark = { .file = span.file,
                  .pragma = { .line = span.line,
                              .start = source_start_of(source, context->statement),
                              .next = span.start },
                  .directive = directive_parse("parallel for") };
    Construct *loop = g_new(Construct, 1);

    mark.pragma.end = mark.pragma.start;
    *loop = (Construct){ .function = search->routine->definition,
                         .statement = context->statement,
                         .first = g_memdup2(&mark, sizeof mark),
                         .directive = directive_parse("parallel for"),
                         .is_openacc = true,
                         .is_vouched_for = own != NULL && !directive_says(own, "auto") &&
                                           (directive_says(own, "independent") ||
                                            find_around(context, "parallel") != NULL) };
    loop->last = loop->first;
    loop->directive->collapse = own != NULL && collapses ? own->collapse : 1;
    loop->directive->obstacle = own != NULL ? g_strdup(own->obstacle) : NULL;
    for (const Context *around = context; around != NULL; around = around->outer) {
        take_clauses(source, loop, around, around == context);
    }
    return loop;
}

/* Returns the loop with its region or its reason. It is in the program only in the first case. */
static Construct *try_loop(const Search *search, const Context *context, CXCursor parent,
                           bool collapses)
{
    const Source *source = search->program->source;
    Construct *loop = loop_new(search, context, collapses);
    Span span = cursor_span(loop->statement);
    bool is_written_out =
        g_str_has_prefix(source->unit->text +
                             (clang_File_isEqual(span.file, source->unit->file) ? span.start : 0),
                         "for") &&
        span.start > cursor_span(parent).start;

    construct_obey_marker(source, loop, find_marker(source, context));
    const char *obstacle = construct_find_obstacle(source, loop);

    if (obstacle != NULL || !is_written_out) {
        construct_refuse(loop, mark_location(source, loop->first),
                         g_strdup(obstacle != NULL ? obstacle : "a macro makes the loop"));
    }
    g_ptr_array_add(search->program->constructs, loop);
    if (loop->reason == NULL) {
        search->attempt(search->data, loop);
    }
    if (loop->region == NULL) {
        g_ptr_array_steal_index(search->program->constructs, search->program->constructs->len - 1);
    } else {
        g_ptr_array_add(search->routine->constructs, loop);
    }
    return loop;
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    const Search *search = data;
    g_autoptr(GPtrArray) marks = source_marks_on(search->program->source, cursor);
    Context context = { search->context, cursor, marks };
    Search inside = { search->program, search->routine, search->attempt, search->data, &context };
    bool is_candidate =
        cursor.kind == CXCursor_ForStmt && is_offered(search->program->source, &context);
    Construct *loop = is_candidate ? try_loop(search, &context, parent, true) : NULL;
    guint n_before = search->program->constructs->len;

    if (loop != NULL && loop->region == NULL && loop->directive->collapse > 1) {
        construct_free(loop);
        loop = try_loop(search, &context, parent, false);
    }
    if (loop != NULL && loop->region != NULL) {
        return CXChildVisit_Continue;
    }
    if (loop != NULL) {
        g_ptr_array_add(search->program->outer_loops, loop);
    }
    if (clang_isStatement(cursor.kind)) {
        clang_visitChildren(cursor, visit, &inside);
    }
    if (loop != NULL) { /* under `kernels`, it is for the compiler to choose among a nest's loops */
        loop->is_by_choice |= !loop->is_vouched_for && search->program->constructs->len > n_before;
    }
    return CXChildVisit_Continue;
}

void openacc_decide(Program *program, Routine *routine, LoopAttempt attempt, const void *data)
{
    clang_visitChildren(cursor_last_child(routine->definition), visit,
                        &(Search){ program, routine, attempt, data, NULL });
}
