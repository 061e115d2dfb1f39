/*
 * Builds a function's tree of steps. It goes into blocks and branches, and into the loops that have
 * kernels in them. What it cannot go into, because a macro made it, is one piece of host code.
 */
#include "translators/c/transfers/flow.h"

#include "translators/c/transfers/aliases.h"
#include "translators/clang/usage.h"
#include "translators/frontend/analysis/library.h"

typedef struct {
    ModRefAnalysis *analysis;
    const Program *program;
    Flow *flow;
    bool in_loop;
    bool in_team; /* at most one thread runs here while anything is on the device */
} Builder;

static void add_statement(Builder builder, Step *parent, CXCursor statement, unsigned after);

static Step *add_step(Builder builder, Step *parent, StepKind kind, CXCursor code, unsigned after)
{
    Site *site = g_new(Site, 1);
    Step *step = step_add(parent, kind, site);

    *site = (Site){ .code = code,
                    .statement = code,
                    .declared = g_array_new(FALSE, FALSE, sizeof(CXCursor)),
                    .start = source_start_of(builder.program->source, code),
                    .after = after,
                    .in_loop = builder.in_loop,
                    .mod_ref = mod_ref_new() };
    g_ptr_array_add(builder.flow->steps, step);
    return step;
}

static bool holds_region(const Builder *builder, CXCursor code)
{
    const GPtrArray *constructs = builder->flow->routine->constructs;

    for (guint i = routine_construct_from(builder->flow->routine, cursor_span(code).start);
         i < constructs->len; i++) {
        const Construct *construct = constructs->pdata[i];

        if (!cursor_contains(code, construct->statement) || construct->region != NULL) {
            return cursor_contains(code, construct->statement);
        }
    }
    return false;
}

/* A region in host code makes a call of its own, which would wait for what the scope has claimed.
 */
static void add_code(Builder builder, Site *site, CXCursor code)
{
    g_autoptr(GArray) children = cursor_children(code);

    mod_ref_add(builder.analysis, &site->mod_ref, code, builder.in_team);
    site->mod_ref.is_opaque |= holds_region(&builder, code);
    site->may_return |= cursor_holds(code, CXCursor_ReturnStmt);
    if (code.kind == CXCursor_DeclStmt) {
        g_array_append_vals(site->declared, children->data, children->len);
    }
}

static Site *add_host(Builder builder, Step *parent, CXCursor code, unsigned after)
{
    Site *site = add_step(builder, parent, STEP_HOST, code, after)->source;
    bool may_repeat = clang_isStatement(code.kind) && code.kind != CXCursor_DeclStmt &&
                      code.kind != CXCursor_ReturnStmt;

    add_code(builder, site, code);
    site->mod_ref.is_opaque |=
        mod_ref_lends(&site->mod_ref) && (may_repeat || cursor_holds(code, CXCursor_StmtExpr));
    return site;
}

static enum CXChildVisitResult find_offloading_call(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                                    CXClientData program)
{
    const Routine *callee =
        cursor.kind == CXCursor_CallExpr ? program_callee(program, cursor) : NULL;

    return (callee != NULL && callee->offloads) || program_calls_out(program, cursor)
               ? CXChildVisit_Break
               : CXChildVisit_Recurse;
}

static bool holds_kernels(const Builder *builder, CXCursor statement)
{
    return holds_region(builder, statement) ||
           clang_visitChildren(statement, find_offloading_call, (Program *)builder->program) != 0;
}

/* Whether the pragmas on a statement let other code be put before it and in it. */
static bool has_plain_marks(const Builder *builder, CXCursor statement, const Construct *construct)
{
    g_autoptr(GPtrArray) marks = source_marks_on(builder->program->source, statement);

    for (guint i = 0; i < marks->len; i++) {
        const Mark *mark = marks->pdata[i];
        DirectiveKind kind = mark->directive != NULL ? mark->directive->kind : DIRECTIVE_OTHER;
        bool is_own = construct != NULL && (construct->first == NULL ||
                                            mark->pragma.start >= construct->first->pragma.start);

        if (mark->binds_next && !is_own && kind != DIRECTIVE_DATA &&
            !(builder->in_team && (kind == DIRECTIVE_ONCE || kind == DIRECTIVE_CRITICAL))) {
            return false;
        }
    }
    return true;
}

/* Whether it is written out, and so is each of its parts, rather than made by a macro. */
static bool is_written_out(const Builder *builder, CXCursor statement, const GArray *parts)
{
    static const char *const keywords[] = { "if",     "for",  "while",   "do",
                                            "switch", "case", "default", NULL };
    const Unit *unit = builder->program->source->unit;
    Span span = cursor_span(statement);
    const char *text = clang_File_isEqual(span.file, unit->file) ? unit->text + span.start : "";
    g_autofree char *word = formula_scan_name(&text);
    bool is_block = statement.kind == CXCursor_CompoundStmt;
    bool holds = is_block ? word == NULL && *text == '{' && unit->text[span.end - 1] == '}'
                          : word != NULL && g_strv_contains(keywords, word);

    for (guint i = 0, end = span.start + 1; holds && i < parts->len; i++) {
        Span part = cursor_span(g_array_index(parts, CXCursor, i));

        holds = clang_File_isEqual(part.file, unit->file) && (is_block || part.start >= end);
        end = part.end;
    }
    return holds;
}

static void add_block(Builder builder, Step *parent, CXCursor block, const GArray *items)
{
    const CXCursor *item = (const CXCursor *)items->data;

    for (guint first = 0, next = 1; first < items->len; first = next++) {
        const Construct *construct = routine_construct_on(builder.flow->routine, item[first]);
        unsigned run_end = construct != NULL ? construct->end : 0;

        while (next < items->len &&
               cursor_span(item[next]).start < MAX(cursor_span(item[next - 1]).end, run_end)) {
            next++;
        }
        unsigned after = next < items->len ? source_start_of(builder.program->source, item[next])
                                           : cursor_span(block).end - 1;

        if (next == first + 1 || run_end > 0) {
            add_statement(builder, parent, item[first], after);
            continue;
        }
        Site *site = add_host(builder, parent, item[first], after);

        site->kind = SITE_SEVERAL;
        for (guint i = first + 1; i < next; i++) {
            add_code(builder, site, item[i]);
        }
        site->mod_ref.is_opaque |= mod_ref_lends(&site->mod_ref);
    }
}

static void add_head(Builder builder, Step *parent, CXCursor part, bool repeats)
{
    const Site *whole = parent->source;
    Site *site = add_host(builder, parent, part, whole->after);

    site->statement = whole->statement;
    site->start = whole->start;
    g_array_set_size(site->declared, 0);
    site->kind = repeats ? SITE_TEST : SITE_HEAD;
}

/* A switch is taken for a loop with jumps: its statements may run, or not, in any order. */
static void add_loop(Builder builder, Step *parent, CXCursor statement, const GArray *parts,
                     unsigned after)
{
    guint body = statement.kind == CXCursor_DoStmt ? 0 : parts->len - 1;
    Step *whole = add_step(builder, parent, STEP_SEQUENCE, statement, after);

    for (guint i = 0; i < parts->len; i++) {
        CXCursor part = g_array_index(parts, CXCursor, i);

        if (i != body) {
            add_head(builder, whole, part,
                     statement.kind != CXCursor_SwitchStmt && part.kind != CXCursor_DeclStmt);
        }
    }
    Step *loop = add_step(builder, whole, STEP_LOOP, statement, after);

    loop->has_jumps = statement.kind == CXCursor_SwitchStmt ||
                      cursor_holds(statement, CXCursor_BreakStmt) ||
                      cursor_holds(statement, CXCursor_ContinueStmt);
    builder.in_loop = true;
    add_statement(builder, loop, g_array_index(parts, CXCursor, body), 0);
}

static void add_branch(Builder builder, Step *parent, CXCursor statement, const GArray *parts,
                       unsigned after)
{
    Step *whole = add_step(builder, parent, STEP_SEQUENCE, statement, after);

    add_head(builder, whole, cursor_child(statement, 0), false);
    Step *branch = add_step(builder, whole, STEP_BRANCH, statement, after);

    for (guint i = 1; i < parts->len; i++) {
        add_statement(builder, branch, g_array_index(parts, CXCursor, i), 0);
    }
}

static enum CXChildVisitResult find_buried_case(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                                CXClientData unused G_GNUC_UNUSED)
{
    bool is_label = cursor.kind == CXCursor_CaseStmt || cursor.kind == CXCursor_DefaultStmt;

    return is_label                             ? CXChildVisit_Break
           : cursor.kind == CXCursor_SwitchStmt ? CXChildVisit_Continue
                                                : CXChildVisit_Recurse;
}

/* Whether a switch may jump into the middle of one of its statements, and so past a hook. */
static bool buries_case(const GArray *statements)
{
    for (guint i = 0; i < statements->len; i++) {
        CXCursor statement = g_array_index(statements, CXCursor, i);

        while (statement.kind == CXCursor_CaseStmt || statement.kind == CXCursor_DefaultStmt) {
            statement = cursor_last_child(statement);
        }
        if (statement.kind != CXCursor_SwitchStmt &&
            clang_visitChildren(statement, find_buried_case, NULL) != 0) {
            return true;
        }
    }
    return false;
}

/* There is no place to say when memory ends that is declared in a loop's head, or between cases. */
static bool declares_resident(const Builder *builder, const GArray *statements)
{
    for (guint i = 0; i < statements->len; i++) {
        CXCursor statement = g_array_index(statements, CXCursor, i);
        g_autoptr(GArray) variables = cursor_children(statement);

        for (guint k = 0; statement.kind == CXCursor_DeclStmt && k < variables->len; k++) {
            if (variable_may_be_held(builder->program, g_array_index(variables, CXCursor, k)) ||
                variable_may_free(builder->program, g_array_index(variables, CXCursor, k))) {
                return true;
            }
        }
    }
    return false;
}

/* A team's clauses copy variables as it starts, and reduce into them as it ends. */
static void add_team_clauses(Builder builder, Step *parent, const Construct *team)
{
    Site *site =
        add_step(builder, parent, STEP_HOST, team->statement, ((const Site *)parent->source)->after)
            ->source;
    PointsTo *points_to = builder.program->points_to;

    site->kind = SITE_CLAUSES;
    for (guint i = 0; i < team->directive->clauses->len; i++) {
        const Clause *clause = team->directive->clauses->pdata[i];
        CXCursor variable = scopes_resolve(builder.program->source->scopes, team->function,
                                           team->statement, clause->name);

        if (clause->sharing != SHARING_PRIVATE && !clang_Cursor_isNull(variable)) {
            int alias_class = points_to_of_variable(points_to, variable);
            bool reduces = clause->sharing == SHARING_REDUCTION;

            alias_class = reduces && declares_pointer(variable)
                              ? points_to_follow(points_to, alias_class)
                              : alias_class;
            mod_ref_add_alias_class(&site->mod_ref,
                                    alias_class_if_held(builder.program, alias_class),
                                    reduces ? USE_READS | USE_WRITES : USE_READS);
        }
    }
}

/* No hook can stand in a range, a declared condition, or the test of an `if constexpr`. */
static bool has_head_of_cpp(CXCursor statement, const GArray *parts)
{
    Span span = cursor_span(statement);
    bool has = statement.kind == CXCursor_CXXForRangeStmt;

    if (statement.kind == CXCursor_IfStmt || statement.kind == CXCursor_SwitchStmt) {
        g_auto(Tokens) tokens =
            tokens_read(clang_Cursor_getTranslationUnit(statement), span.file, span.start,
                        cursor_span(g_array_index(parts, CXCursor, 1)).start);

        for (unsigned i = 1; i + 1 < tokens.count; i++) {
            has |= tokens_is(&tokens, i, ";") || tokens_is(&tokens, i, "constexpr");
        }
    }
    for (guint i = 0; statement.kind != CXCursor_CompoundStmt && i < parts->len; i++) {
        has |= g_array_index(parts, CXCursor, i).kind == CXCursor_VarDecl;
    }
    return has;
}

/* Returns false if it is to be one piece of host code. */
static bool add_parts(Builder builder, Step *parent, CXCursor statement, unsigned after)
{
    g_autoptr(GArray) parts = cursor_children(statement);
    g_autoptr(GArray) cases =
        cursor_children(statement.kind == CXCursor_SwitchStmt ? cursor_last_child(statement)
                                                              : clang_getNullCursor());

    if (!is_written_out(&builder, statement, parts) ||
        (builder.program->source->is_cpp && has_head_of_cpp(statement, parts))) {
        return false;
    }
    switch (statement.kind) {
    case CXCursor_CompoundStmt:
        add_block(builder, add_step(builder, parent, STEP_SEQUENCE, statement, after), statement,
                  parts);
        return true;
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
        add_statement(builder, parent, cursor_last_child(statement), 0);
        return true;
    case CXCursor_IfStmt:
        add_branch(builder, parent, statement, parts, after);
        return true;
    default:
        if (!holds_kernels(&builder, statement) || declares_resident(&builder, parts) ||
            declares_resident(&builder, cases) || buries_case(cases)) {
            return false;
        }
        add_loop(builder, parent, statement, parts, after);
        return true;
    }
}

static void add_statement(Builder builder, Step *parent, CXCursor statement, unsigned after)
{
    const Construct *construct = routine_construct_on(builder.flow->routine, statement);
    bool is_open =
        (construct == NULL || (construct->region != NULL && !construct_is_per_thread(construct)) ||
         construct->is_serial) &&
        has_plain_marks(&builder, statement, construct);

    if (is_open && construct != NULL && construct->region != NULL) {
        ((Site *)add_step(builder, parent, STEP_KERNEL, statement, after)->source)->construct =
            construct;
        return;
    }
    if (is_open && construct != NULL) {
        parent = add_step(builder, parent, STEP_SEQUENCE, statement, after);
        add_team_clauses(builder, parent, construct);
        builder.in_team = true;
    }
    if (!is_open || !add_parts(builder, parent, statement, after)) {
        add_host(builder, parent, statement, after);
    }
}

CXCursor site_freed_pointer(const Site *site)
{
    CXCursor call = cursor_strip(site->code);
    CXCursor pointer = clang_Cursor_getArgument(call, 0);
    Path path;

    return site->kind == SITE_STATEMENT && call.kind == CXCursor_CallExpr &&
                   library_kind(call) == LIBRARY_FREES && path_of(pointer, &path) &&
                   (!variable_is_in_namespace(path.variable) ||
                    clang_isTranslationUnit(clang_getCursorSemanticParent(path.variable).kind))
               ? pointer
               : clang_getNullCursor();
}

bool param_is_scratch(const Source *source, CXCursor function, CXCursor param)
{
    g_autofree char *name = cursor_name(param);

    return param.kind == CXCursor_ParmDecl && cursor_is_pointer(param) &&
           clang_equalCursors(function, source->entry) &&
           notes_find(source->notes, NOTE_SCRATCH, name, NULL) != NULL;
}

Flow *flow_new(ModRefAnalysis *analysis, const Program *program, const Routine *routine,
               bool is_static)
{
    Flow *flow = g_new(Flow, 1);

    *flow = (Flow){ routine, step_add(NULL, STEP_SEQUENCE, NULL), g_ptr_array_new(),
                    g_array_new(FALSE, FALSE, sizeof(int)) };
    step_add(flow->root, STEP_HOST, NULL);
    add_statement((Builder){ .analysis = analysis,
                             .program = program,
                             .flow = flow,
                             .in_team = routine_shares_work(program, routine) },
                  flow->root, cursor_last_child(routine->definition), 0);
    step_add(flow->root, STEP_HOST, NULL);
    flow_plan(program, flow, is_static);
    return flow;
}

void flow_free(Flow *flow)
{
    for (guint i = 0; i < flow->steps->len; i++) {
        Site *site = ((Step *)flow->steps->pdata[i])->source;

        mod_ref_clear(&site->mod_ref);
        g_array_unref(site->declared);
        g_free(site);
    }
    step_free(flow->root);
    g_ptr_array_unref(flow->steps);
    g_array_unref(flow->alias_classes);
    g_free(flow);
}
