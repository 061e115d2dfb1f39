/*
 * Follows what all threads of a team run, into the functions that they call. With one thread it
 * runs once, so it must not count; and that thread's variables get what would have been spread over
 * many, so they may only be combined.
 */
#include "translators/omp/regions/team.h"

#include "translators/clang/usage.h"
#include "translators/core/offload/plan.h"
#include "translators/frontend/analysis/library.h"
#include "translators/frontend/analysis/liveness.h"
#include "translators/omp/regions/constructs.h"

typedef struct {
    const Program *program;
    Construct *team;
    GPtrArray *routines;           /* that every thread enters */
    GPtrArray *loops;              /* the Constructs with a region that they come to */
    GHashTable *own;               /* the variables that each thread has */
    GHashTable *own_alias_classes; /* the memory of those, and what each thread allocates */
    GHashTable *partials;
    GHashTable *one_sided; /* own variables that only one thread sets */
    CXCursor function;
    CXCursor statement; /* that is run once, while its assignments are sought */
} Study;

static void depend_on(const Study *study, CXCursor where, const char *name)
{
    construct_refuse(study->team, clang_getCursorLocation(where),
                     *name != '\0'
                         ? g_strdup_printf("what becomes of '%s' depends on its threads", name)
                         : g_strdup("what this does may depend on its threads"));
}

static void depend_on_variable(const Study *study, CXCursor where, CXCursor variable)
{
    g_autofree char *name = cursor_name(variable);

    depend_on(study, where, name);
}

static bool has_directive(const Study *study, CXCursor cursor, DirectiveKind kind)
{
    return source_directive_on(study->program->source, cursor, kind) != NULL;
}

/* Returns NULL unless `cursor` is a loop that the team shares out, and that has been lowered. */
static const Construct *lowered_loop(const Study *study, CXCursor cursor)
{
    const Construct *loop =
        cursor_is_loop(cursor)
            ? routine_construct_on(
                  g_hash_table_lookup(study->program->by_definition, &study->function), cursor)
            : NULL;

    return loop != NULL && loop->region != NULL && loop->directive->kind == DIRECTIVE_FOR ? loop
                                                                                          : NULL;
}

/* So does each iteration of a loop that stays on the host. */
static bool runs_once(const Study *study, CXCursor cursor)
{
    return has_directive(study, cursor, DIRECTIVE_ONCE) ||
           has_directive(study, cursor, DIRECTIVE_FOR);
}

static void add_own(const Study *study, CXCursor variable)
{
    cursor_table_insert(study->own, clang_getCanonicalCursor(variable), NULL);
    g_hash_table_add(study->own_alias_classes,
                     GINT_TO_POINTER(points_to_of_variable(study->program->points_to, variable)));
}

static enum CXChildVisitResult note_one_sided(CXCursor cursor, CXCursor parent, CXClientData data)
{
    const Study *study = data;
    CXCursor root = cursor_is_assignment(cursor) || cursor_is_step(cursor) ||
                            cursor_unary(cursor) == CXUnaryOperator_AddrOf
                        ? cursor_child(cursor, 0)
                    : parent.kind == CXCursor_CallExpr && cursor_is_pointer(cursor)
                        ? cursor
                        : clang_getNullCursor();
    bool is_whole = !clang_Cursor_isNull(usage_variable(root)) && parent.kind != CXCursor_CallExpr;

    while (!clang_Cursor_isNull(root) && clang_Cursor_isNull(usage_variable(root))) {
        root = cursor_child(root, 0);
    }
    CXCursor variable = usage_variable(root);

    if (!clang_Cursor_isNull(variable) && !cursor_contains(study->statement, variable) &&
        g_hash_table_contains(study->own, &variable) &&
        (is_whole ? liveness_is_live_after(study->program->source->scopes, study->function,
                                           study->statement, variable) ||
                        (usage_of(study->program->source->uses, variable) & USE_ADDRESSED)
                  : !declares_pointer(variable) ||
                        !clang_Cursor_isNull(library_allocation_of(variable)))) {
        cursor_table_insert(study->one_sided, variable, NULL);
    }
    return CXChildVisit_Recurse;
}

static void gather_call(const Study *study, CXCursor call)
{
    Routine *callee = program_callee(study->program, call);
    g_autofree char *name = cursor_name(call);
    LibraryKind kind = library_kind(call);

    if (callee != NULL && !g_ptr_array_find(study->routines, callee, NULL)) {
        g_ptr_array_add(study->routines, callee);
    } else if (kind == LIBRARY_ALLOCATES) {
        g_hash_table_add(study->own_alias_classes,
                         GINT_TO_POINTER(points_to_of_target(study->program->points_to, call)));
    } else if (callee == NULL && !library_is_repeatable(call)) {
        construct_refuse(study->team, clang_getCursorLocation(call),
                         g_strdup_printf("each of its threads calls '%s'", name));
    }
}

static enum CXChildVisitResult gather(CXCursor cursor, CXCursor parent, CXClientData data)
{
    Study *study = data;
    bool is_statement = !clang_isExpression(parent.kind);
    const Construct *loop = lowered_loop(study, cursor);
    CXCursor variable = usage_variable(cursor);

    if (loop != NULL) {
        g_ptr_array_add(study->loops, (Construct *)loop);
        return CXChildVisit_Continue;
    }
    if (is_statement && runs_once(study, cursor)) {
        study->statement = cursor;
        note_one_sided(cursor, parent, study);
        clang_visitChildren(cursor, note_one_sided, study);
        return CXChildVisit_Continue;
    }
    if ((cursor.kind == CXCursor_VarDecl || cursor.kind == CXCursor_ParmDecl) &&
        clang_Cursor_hasVarDeclGlobalStorage(cursor) != 1) {
        add_own(study, cursor);
        if (classes_may_define(study->program->source->classes, type_of(cursor),
                               SPECIAL_DESTRUCTOR)) {
            depend_on_variable(study, cursor, cursor);
        }
    } else if (cursor.kind == CXCursor_CallExpr) {
        gather_call(study, cursor);
    } else if (cursor.kind == CXCursor_DeclRefExpr && !clang_Cursor_isNull(variable) &&
               source_is_threadprivate(study->program->source, variable)) {
        depend_on_variable(study, cursor, variable);
    } else if (cursor_may_synchronise(cursor) ||
               (is_statement && (has_directive(study, cursor, DIRECTIVE_PARALLEL_FOR) ||
                                 has_directive(study, cursor, DIRECTIVE_OTHER)))) {
        depend_on(study, cursor, "");
    }
    return CXChildVisit_Recurse;
}

static void add_partial(const Study *study, CXCursor variable, Partial partial)
{
    Partial *known = g_hash_table_lookup(study->partials, &variable);

    if (known == NULL) {
        cursor_table_insert(study->partials, variable, g_memdup2(&partial, sizeof partial));
    } else if (known->op != partial.op) {
        known->op = N_OPS;
    }
}

static void add_clauses(const Study *study)
{
    const Construct *team = study->team;

    for (guint i = 0; i < team->directive->clauses->len; i++) {
        const Clause *clause = team->directive->clauses->pdata[i];
        CXCursor variable = scopes_resolve(study->program->source->scopes, team->function,
                                           team->statement, clause->name);

        if (clang_Cursor_isNull(variable) || clause->sharing == SHARING_MAP) {
            continue;
        }
        if (clause->sharing != SHARING_REDUCTION) {
            add_own(study, variable);
        } else if (clause->op == N_OPS ||
                   cursor_declarator(variable).element.kind == CXType_Record) {
            depend_on(study, team->statement, clause->name);
        } else {
            add_partial(study, variable, (Partial){ clause->op, true });
        }
    }
}

static void find_partials(const Study *study, const Construct *loop)
{
    for (guint i = 0; i < loop->region->captures->len; i++) {
        const Capture *capture = loop->region->captures->pdata[i];
        CXCursor variable = capture->path.variable;
        bool is_own =
            g_hash_table_contains(study->own, &variable) &&
            (capture->alias_class == points_to_of_variable(study->program->points_to, variable) ||
             !clang_Cursor_isNull(library_allocation_of(variable)));

        if (!(region_uses(loop->region, capture) & USE_WRITES) ||
            capture->kind == CAPTURE_DERIVED) {
            continue;
        }
        if (is_own) {
            add_partial(
                study, variable,
                (Partial){ capture->reduction != NULL ? capture->reduction->op : N_OPS, false });
        } else if (g_hash_table_contains(study->own_alias_classes,
                                         GINT_TO_POINTER(capture->alias_class)) &&
                   capture->alias_class !=
                       points_to_of_variable(study->program->points_to, variable)) {
            depend_on(study, loop->statement, capture->text);
        }
    }
}

static void check_loop(const Study *study, const Construct *loop)
{
    for (guint i = 0; i < loop->region->captures->len; i++) {
        const Capture *capture = loop->region->captures->pdata[i];
        const Partial *partial = g_hash_table_lookup(study->partials, &capture->path.variable);
        bool is_read = capture->binding.kind == BINDING_SCALAR
                           ? capture->kind == CAPTURE_PLAIN
                           : region_uses(loop->region, capture) & USE_READS;

        if (is_read &&
            (partial != NULL ? capture->reduction == NULL || capture->reduction->op != partial->op
                             : g_hash_table_contains(study->one_sided, &capture->path.variable))) {
            depend_on(study, loop->statement, capture->text);
        }
    }
}

typedef struct {
    GHashTable *table;
    CXCursor found;
} Mention;

static enum CXChildVisitResult find_mention(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                            CXClientData data)
{
    Mention *mention = data;
    CXCursor variable = usage_variable(cursor);

    if (cursor.kind == CXCursor_UnaryExpr ||
        (cursor.kind == CXCursor_CallExpr && library_kind(cursor) == LIBRARY_FREES)) {
        return CXChildVisit_Continue;
    }
    mention->found = g_hash_table_contains(mention->table, &variable) ? variable : mention->found;
    return clang_Cursor_isNull(mention->found) ? CXChildVisit_Recurse : CXChildVisit_Break;
}

/* Returns a variable of the table that `code` names, or a null cursor. */
static CXCursor mentioned_in(CXCursor code, GHashTable *table)
{
    Mention mention = { table, clang_getNullCursor() };

    if (find_mention(code, code, &mention) == CXChildVisit_Recurse) {
        clang_visitChildren(code, find_mention, &mention);
    }
    return mention.found;
}

static void forbid_mention(const Study *study, CXCursor code, GHashTable *table)
{
    CXCursor variable = mentioned_in(code, table);

    if (!clang_Cursor_isNull(variable)) {
        depend_on_variable(study, code, variable);
    }
}

static bool is_neutral(Op op, CXCursor value)
{
    g_autoptr(GArray) items = cursor_children(value);
    bool is = value.kind == CXCursor_InitListExpr && combining_is_neutral(op, 0);
    Number number;

    for (guint i = 0; is && i < items->len; i++) {
        is = is_neutral(op, g_array_index(items, CXCursor, i));
    }
    if (value.kind == CXCursor_VarDecl) {
        CXCursor initialiser = clang_Cursor_getVarDeclInitializer(value);
        g_autofree char *allocator = cursor_name(library_allocation_of(value));

        return clang_Cursor_isNull(initialiser) || g_str_equal(allocator, "malloc") ||
               (g_str_equal(allocator, "calloc") ? combining_is_neutral(op, 0)
                                                 : is_neutral(op, initialiser));
    }
    return is ||
           (cursor_evaluate(value, &number)
                ? combining_is_neutral(op, number.is_real ? number.real : (double)number.integer)
                : combining_is_neutral(op, -1));
}

static bool holds_directives(const Study *study, CXCursor cursor)
{
    g_autoptr(GPtrArray) marks = source_marks_of(study->program->source, cursor);
    bool holds = false;

    for (guint i = 0; i < marks->len; i++) {
        const Directive *directive = ((const Mark *)marks->pdata[i])->directive;

        holds |= directive != NULL && directive->kind != DIRECTIVE_HINT;
    }
    return holds;
}

static enum CXChildVisitResult check(CXCursor cursor, CXCursor parent, CXClientData data)
{
    const Study *study = data;
    const Partial *partial = g_hash_table_lookup(study->partials, &cursor);
    bool is_locked = has_directive(study, cursor, DIRECTIVE_CRITICAL) ||
                     has_directive(study, cursor, DIRECTIVE_ATOMIC);

    if (lowered_loop(study, cursor) != NULL) {
        return CXChildVisit_Continue;
    }
    if (runs_once(study, cursor)) {
        forbid_mention(study, cursor, study->partials);
        return CXChildVisit_Continue;
    }
    if (!is_locked && (cursor.kind == CXCursor_CompoundStmt || cursor.kind == CXCursor_DeclStmt ||
                       holds_directives(study, cursor))) {
        return CXChildVisit_Recurse;
    }
    forbid_mention(study, cursor, study->one_sided);
    if (cursor.kind == CXCursor_VarDecl) {
        forbid_mention(study, cursor, study->partials);
        if (partial != NULL && partial->op != N_OPS && !is_neutral(partial->op, cursor)) {
            depend_on_variable(study, cursor, cursor);
        }
    } else if (is_locked || !clang_Cursor_isNull(mentioned_in(cursor, study->partials))) {
        bool is_test = clang_isExpression(cursor.kind) && parent.kind != CXCursor_CompoundStmt &&
                       !cursor_is_assignment(cursor) && !cursor_is_step(cursor);
        g_autofree char *culprit = is_test
                                       ? cursor_name(mentioned_in(cursor, study->partials))
                                       : combining_check(study->program, study->function, cursor,
                                                         is_locked, study->partials, study->own);

        if (culprit != NULL) {
            depend_on(study, cursor, culprit);
        }
    }
    return CXChildVisit_Continue;
}

/* Each thread starts from the original, so that is counted once for each. */
static void check_copies(const Study *study)
{
    const Construct *team = study->team;
    GHashTableIter partials;
    void *key = NULL;
    void *value = NULL;

    g_hash_table_iter_init(&partials, study->partials);
    while (g_hash_table_iter_next(&partials, &key, &value)) {
        CXCursor variable = *(const CXCursor *)key;
        g_autofree char *name = cursor_name(variable);
        Op op = ((const Partial *)value)->op;
        bool is_copied = variable.kind == CXCursor_ParmDecl ||
                         directive_find(team->directive, name, SHARING_FIRSTPRIVATE) != NULL;

        if (is_copied && op != N_OPS && !((const Partial *)value)->is_clauses &&
            !combining_is_neutral(op, -1) &&
            (variable.kind == CXCursor_ParmDecl ||
             clang_Cursor_hasVarDeclGlobalStorage(variable) == 1 || !is_neutral(op, variable) ||
             usage_is_named_outside(team->function, team->statement, variable))) {
            depend_on(study, team->statement, name);
        }
    }
}

static void visit_all(Study *study, CXCursorVisitor visit)
{
    CXCursor body = study->team->statement;

    study->function = study->team->function;
    if (visit(body, clang_getNullCursor(), study) == CXChildVisit_Recurse) {
        clang_visitChildren(body, visit, study);
    }
    for (guint i = 0; i < study->routines->len; i++) {
        study->function = ((const Routine *)study->routines->pdata[i])->definition;
        if (source_is_unsure(study->program->source, study->function)) {
            depend_on(study, study->function, "");
        }
        clang_visitChildren(study->function, visit, study);
    }
}

void team_check(const Program *program, Construct *team)
{
    g_autoptr(GPtrArray) routines = g_ptr_array_new();
    g_autoptr(GPtrArray) loops = g_ptr_array_new();
    g_autoptr(GHashTable) own = cursor_table_new(NULL);
    g_autoptr(GHashTable) own_alias_classes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) partials = cursor_table_new(g_free);
    g_autoptr(GHashTable) one_sided = cursor_table_new(NULL);
    Study study = { .program = program,
                    .team = team,
                    .routines = routines,
                    .loops = loops,
                    .own = own,
                    .own_alias_classes = own_alias_classes,
                    .partials = partials,
                    .one_sided = one_sided };

    add_clauses(&study);
    visit_all(&study, gather);
    for (guint i = 0; i < loops->len; i++) {
        find_partials(&study, loops->pdata[i]);
    }
    for (guint i = 0; i < loops->len; i++) {
        check_loop(&study, loops->pdata[i]);
    }
    check_copies(&study);
    visit_all(&study, check);
}
