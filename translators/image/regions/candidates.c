/* Goes down the calls from each function that nothing calls, and tries each outermost loop. */
#include "translators/image/regions/candidates.h"

#include "translators/clang/ast/functions.h"
#include "translators/clang/usage.h"
#include "translators/core/analysis/loops.h"

#define MAX_DEPTH 2000 /* of statements, expressions and calls together */

typedef struct {
    Candidates *candidates;
    Routine *routine;
    bool is_nested; /* in a loop that stays on the host */
    int depth;
} Walker;

static Routine *visit_function(Walker walker, CXCursor definition);

static void site_free(void *data)
{
    Site *site = data;

    g_clear_pointer(&site->region, region_free);
    g_free(site->place);
    g_free(site->reason);
    g_free(site);
}

static void routine_free(void *data)
{
    Routine *routine = data;

    g_free(routine->key);
    g_free(routine->own_key);
    g_ptr_array_unref(routine->sites);
    g_ptr_array_unref(routine->callees);
    g_free(routine);
}

Routine *candidates_callee(const Candidates *candidates, CXCursor call)
{
    CXCursor definition = definition_called(call);

    return clang_CXXMethod_isVirtual(definition)
               ? NULL
               : g_hash_table_lookup(candidates->by_definition, &definition);
}

const Region *routine_region_at(const Routine *routine, CXCursor statement)
{
    for (guint i = 0; i < routine->sites->len; i++) {
        const Site *site = routine->sites->pdata[i];

        if (site->statement.kind == statement.kind &&
            site->statement.data[1] == statement.data[1]) {
            return site->region;
        }
    }
    return NULL;
}

/* This is the paper's potentially parallel assignment, or a call that may have one. */
static enum CXChildVisitResult find_store(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                          CXClientData unused G_GNUC_UNUSED)
{
    bool assigns = cursor.kind == CXCursor_CompoundAssignOperator ||
                   cursor_binary(cursor) == CXBinaryOperator_Assign ||
                   cursor_unary(cursor) == CXUnaryOperator_PostInc ||
                   cursor_unary(cursor) == CXUnaryOperator_PreInc;
    CXCursor target = cursor_child(cursor, 0);
    CXCursor callee = clang_getCursorReferenced(cursor);
    bool is_plain = target.kind == CXCursor_DeclRefExpr &&
                    !is_reference(type_of(clang_getCursorReferenced(target)));

    return (assigns && !is_plain) ||
                   (cursor.kind == CXCursor_CallExpr &&
                    (clang_CXXMethod_isCopyAssignmentOperator(callee) ||
                     clang_CXXMethod_isMoveAssignmentOperator(callee) ||
                     (cursor_is_users(callee) && !clang_CXXMethod_isConst(callee)) ||
                     type_of(cursor).kind == CXType_Void))
               ? CXChildVisit_Break
               : CXChildVisit_Recurse;
}

static bool is_one_row(const Mode *mode)
{
    const Stmt *loop = mode->function->body->pdata[0];

    return mode->depth == 1 && loop_is_innermost(loop) &&
           (loop->limit->kind != EXPR_OP || loop->limit->op != OP_MUL);
}

static Site *try_site(Walker walker, CXCursor statement)
{
    Candidates *candidates = walker.candidates;
    g_autoptr(Region) region =
        region_new(candidates->source, walker.routine->definition, statement, candidates->settings);
    const Mode *mode = region_best_mode(region);
    Site *site = g_new0(Site, 1);

    *site = (Site){ .statement = statement, .place = cursor_place(statement), .is_quiet = true };
    if (mode->refusal != NULL) {
        site->reason = g_str_equal(mode->refusal->place, site->place)
                           ? g_strdup(mode->refusal->reason)
                           : g_strdup_printf("%s: %s", mode->refusal->place, mode->refusal->reason);
        site->is_quiet =
            walker.is_nested ||
            (cursor_is_loop(statement) && clang_visitChildren(statement, find_store, NULL) == 0);
        walker.routine->is_stranded |= mode->refusal->needs_caller;
    } else if (mode->is_small) {
        site->reason = g_strdup("it is too short");
    } else {
        region->may_be_row = walker.is_nested && is_one_row(mode);
        walker.routine->has_region |= !region->may_be_row;
        site->region = g_steal_pointer(&region);
    }
    g_ptr_array_add(walker.routine->sites, site);
    return site;
}

static bool is_algorithm(CXCursor callee)
{
    return is_standard(callee, "transform") || is_standard(callee, "for_each") ||
           is_standard(callee, "for_each_n");
}

bool is_statement_of(CXCursor parent, CXCursor child)
{
    CXCursor last = cursor_child(parent, 0);

    if (parent.kind != CXCursor_DoStmt) {
        last = cursor_last_child(parent);
    }
    return parent.kind == CXCursor_CompoundStmt ||
           (clang_isStatement(parent.kind) && parent.kind != CXCursor_ReturnStmt &&
            (last.data[1] == child.data[1] ||
             (parent.kind == CXCursor_IfStmt && type_of(child).kind == CXType_Void)));
}

static bool walk(Walker walker, CXCursor parent, CXCursor cursor);

/* Each of these returns whether it found a region. */
static bool walk_children(Walker walker, CXCursor cursor)
{
    g_autoptr(GArray) children = cursor.kind != CXCursor_LambdaExpr
                                     ? cursor_children(cursor)
                                     : g_array_new(FALSE, FALSE, sizeof(CXCursor));
    bool has_region = false;

    for (guint i = 0; i < children->len; i++) {
        has_region |= walk(walker, cursor, g_array_index(children, CXCursor, i));
    }
    return has_region;
}

static bool walk_loop(Walker walker, CXCursor parent, CXCursor loop)
{
    const Unit *unit = walker.candidates->source->unit;
    Site *site = walker.routine->key != NULL && can_insert_before(parent, loop)
                     ? try_site(walker, loop)
                     : NULL;

    walker.routine->is_stranded |= site == NULL;
    walker.is_nested = true;
    if (site != NULL && (site->region != NULL || has_openmp_before(unit, loop))) {
        return site->region != NULL && !site->region->may_be_row;
    }
    bool has_region = walk_children(walker, loop);

    if (site != NULL) {
        site->is_quiet |= has_region;
    }
    return has_region;
}

/* A call that stays where it is leaves the reason to its loop, if that has given one. */
static bool walk_call(Walker walker, CXCursor parent, CXCursor statement, CXCursor call)
{
    CXCursor definition = definition_called(call);
    bool has_region = walk_children(walker, call);
    Routine *callee = !clang_Cursor_isNull(definition) ? visit_function(walker, definition) : NULL;
    bool is_stranded = callee != NULL ? callee->is_stranded && !callee->has_region
                                      : is_algorithm(clang_getCursorReferenced(call));
    bool can_try = walker.routine->key != NULL && is_statement_of(parent, statement) &&
                   can_insert_before(parent, statement);
    Site *site = is_stranded && can_try ? try_site(walker, statement) : NULL;

    walker.routine->is_stranded |= is_stranded && !can_try;
    if (site != NULL && site->region != NULL) {
        return !site->region->may_be_row;
    }
    if (callee != NULL) {
        g_ptr_array_add(walker.routine->callees, callee);
        walker.routine->has_region |= callee->has_region;
    }
    if (site != NULL && callee != NULL && callee->sites->len > 0) {
        site->is_quiet = true;
    }
    return has_region || (callee != NULL && callee->has_region);
}

static bool walk(Walker walker, CXCursor parent, CXCursor cursor)
{
    CXCursor call = clang_isExpression(parent.kind) ? cursor : cursor_strip(cursor);

    if (++walker.depth > MAX_DEPTH) {
        return false;
    }
    return cursor_is_loop(cursor)           ? walk_loop(walker, parent, cursor)
           : call.kind == CXCursor_CallExpr ? walk_call(walker, parent, cursor, call)
                                            : walk_children(walker, cursor);
}

static Routine *visit_function(Walker walker, CXCursor definition)
{
    Routine *routine = g_hash_table_lookup(walker.candidates->by_definition, &definition);

    if (routine == NULL) {
        routine = walker.routine = g_new0(Routine, 1);
        *routine = (Routine){ .definition = definition,
                              .text = cursor_span(cursor_last_child(definition)),
                              .sites = g_ptr_array_new_with_free_func(site_free),
                              .callees = g_ptr_array_new() };
        Keys keys = function_keys(definition);

        routine->key = keys.outside;
        routine->own_key = keys.inside;
        cursor_table_insert(walker.candidates->by_definition, definition, routine);
        walk_children(walker, definition);
        g_ptr_array_add(walker.candidates->routines, routine);
    }
    return routine;
}

static bool is_in_template(CXCursor cursor)
{
    CXCursor owner = clang_getCursorSemanticParent(cursor);

    return owner.kind == CXCursor_ClassTemplate ||
           owner.kind == CXCursor_ClassTemplatePartialSpecialization ||
           (clang_isDeclaration(owner.kind) && is_in_template(owner));
}

/* A virtual function may be called from anywhere. Others in headers matter only if they are called.
 */
static enum CXChildVisitResult add_definition(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                              CXClientData found)
{
    bool is_function = cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
                       cursor.kind == CXCursor_Constructor;
    bool is_scope = cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec ||
                    cursor.kind == CXCursor_ClassDecl || cursor.kind == CXCursor_StructDecl ||
                    cursor.kind == CXCursor_UnexposedDecl; /* as libclang 17 calls `extern "C"` */

    if (is_function && cursor_is_users(cursor) &&
        cursor_last_child(cursor).kind == CXCursor_CompoundStmt && !is_in_template(cursor) &&
        (clang_CXXMethod_isVirtual(cursor) ||
         (clang_Location_isFromMainFile(clang_getCursorLocation(cursor)) &&
          !clang_Cursor_isFunctionInlined(cursor)))) {
        g_array_append_val((GArray *)found, cursor);
    }
    return is_scope && cursor_is_users(cursor) ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

static void reach(Routine *routine)
{
    if (!routine->is_reached) {
        routine->is_reached = true;
        for (guint i = 0; i < routine->callees->len; i++) {
            reach(routine->callees->pdata[i]);
        }
    }
}

Candidates *candidates_new(const Source *source, const Settings *settings)
{
    Candidates *candidates = g_new(Candidates, 1);
    g_autoptr(GArray) definitions = g_array_new(FALSE, FALSE, sizeof(CXCursor));

    *candidates = (Candidates){ source, settings, g_ptr_array_new_with_free_func(routine_free),
                                cursor_table_new(NULL) };
    clang_visitChildren(clang_getTranslationUnitCursor(source->unit->clang), add_definition,
                        definitions);
    g_autoptr(GHashTable) called = calls_scan(candidates->source->classes, definitions);

    for (guint i = 0; i < definitions->len; i++) {
        CXCursor definition = g_array_index(definitions, CXCursor, i);

        if (!g_hash_table_contains(called, &definition) || clang_CXXMethod_isVirtual(definition)) {
            reach(visit_function((Walker){ .candidates = candidates }, definition));
        }
    }
    return candidates;
}

void candidates_free(Candidates *candidates)
{
    g_ptr_array_unref(candidates->routines);
    g_hash_table_unref(candidates->by_definition);
    g_free(candidates);
}
