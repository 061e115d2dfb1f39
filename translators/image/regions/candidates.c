/* Goes down the calls from each function that nothing calls, and tries each outermost loop. */
#include "translators/image/regions/candidates.h"

#include "translators/clang/ast/functions.h"
#include "translators/clang/usage.h"
#include "translators/frontend/lower/lower.h"

#define MAX_CHAIN 8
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

        if ((site->region == NULL || site->region->chain == NULL) &&
            site->statement.kind == statement.kind &&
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

static Site *try_site(Walker walker, CXCursor statement)
{
    Candidates *candidates = walker.candidates;
    g_autoptr(GArray) alone =
        g_array_append_val(g_array_new(FALSE, FALSE, sizeof(CXCursor)), statement);
    g_autoptr(Region) region =
        region_new(candidates->source, walker.routine->definition, alone, candidates->settings);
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
        region->may_be_row = walker.is_nested && mode_is_one_row(mode);
        walker.routine->has_region |= !region->may_be_row;
        site->region = g_steal_pointer(&region);
    }
    g_ptr_array_add(walker.routine->sites, site);
    return site;
}

static bool is_of_standard_library(CXCursor declaration)
{
    CXCursor parent = clang_getCursorSemanticParent(declaration);
    g_autofree char *name = cursor_name(declaration);

    return (declaration.kind == CXCursor_Namespace && g_str_equal(name, "std")) ||
           (clang_isDeclaration(parent.kind) && is_of_standard_library(parent));
}

static bool is_users_functor(CXCursor argument)
{
    CXCursor bare = cursor_strip(argument);
    g_autoptr(GArray) members = class_members(type_of(bare));
    bool is = is_closure(type_of(bare)) || form_of(type_of(bare)) == FORM_FUNCTION;

    for (guint i = 0; !is && i < members->len; i++) {
        g_autofree char *name = cursor_name(g_array_index(members, CXCursor, i));

        is =
            g_str_equal(name, "operator()") && cursor_is_users(g_array_index(members, CXCursor, i));
    }
    return is;
}

/* Whether the loop of a library's function runs code of the user's, or is wanted for itself. */
static bool is_algorithm(const Settings *settings, CXCursor call)
{
    CXCursor callee = clang_getCursorReferenced(call);
    bool has_functor = counterpart_calls_functor(callee);

    for (int i = 0; !has_functor && i < clang_Cursor_getNumArguments(call); i++) {
        has_functor = is_users_functor(clang_Cursor_getArgument(call, (unsigned)i));
    }
    return is_standard(callee, "transform") || is_standard(callee, "for_each") ||
           is_standard(callee, "for_each_n") ||
           ((settings->takes_libraries || (has_functor && !is_of_standard_library(callee))) &&
            call_leads_to_loop(call));
}

static enum CXChildVisitResult add_callers_loop(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                                CXClientData sites)
{
    g_autofree char *place = cursor_repeats(cursor) ? cursor_place(cursor) : NULL;
    const GPtrArray *known = sites;

    if (place == NULL) {
        return CXChildVisit_Recurse;
    }
    if (known->len == 0 ||
        !g_str_equal(place, ((const Site *)known->pdata[known->len - 1])->place)) {
        Site site = { .statement = cursor,
                      .place = g_steal_pointer(&place),
                      .is_quiet = true,
                      .is_callers = true };

        g_ptr_array_add(sites, g_memdup2(&site, sizeof site));
    }
    return CXChildVisit_Continue;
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

/* Fuses as many of the statements, from the first on, as can be. Returns how many that is, or 1. */
static guint try_chain(Walker walker, const CXCursor *statements, guint count)
{
    const Candidates *candidates = walker.candidates;
    g_autoptr(GArray) chain =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(CXCursor)), statements, 1);
    Region *longest = NULL;

    while (chain->len < MIN(count, MAX_CHAIN)) {
        g_array_append_val(chain, statements[chain->len]);
        g_autoptr(Region) region =
            region_new(candidates->source, walker.routine->definition, chain, candidates->settings);

        if (!mode_has_nest(region_best_mode(region))) {
            break;
        }
        g_clear_pointer(&longest, region_free);
        longest = g_steal_pointer(&region);
    }
    if (longest == NULL) {
        return 1;
    }
    Site site = { .statement = statements[0],
                  .region = longest,
                  .place = cursor_place(statements[0]),
                  .is_quiet = true };

    longest->may_be_row = walker.is_nested && mode_is_one_row(region_best_mode(longest));
    g_ptr_array_add(walker.routine->sites, g_memdup2(&site, sizeof site));
    return longest->chain->len;
}

/* `filters` are statements of one block, which follow one another and each lead to a region. */
static void try_chains(Walker walker, GArray *filters)
{
    for (guint i = 0; walker.candidates->settings->fuses && i + 1 < filters->len;) {
        i += try_chain(walker, &g_array_index(filters, CXCursor, i), filters->len - i);
    }
    g_array_set_size(filters, 0);
}

/* It stops at 2. */
static int count_regions(const Routine *routine, int depth)
{
    int count = routine == NULL || depth > MAX_CHAIN ? 2 : 0;

    for (guint i = 0; count < 2 && i < routine->sites->len; i++) {
        count += ((const Site *)routine->sites->pdata[i])->region != NULL;
    }
    for (guint i = 0; count < 2 && i < routine->callees->len; i++) {
        const Routine *callee = routine->callees->pdata[i];

        count += callee->has_region ? count_regions(callee, depth + 1) : 0;
    }
    return count;
}

static bool can_be_in_chain(Walker walker, CXCursor block, CXCursor statement)
{
    return block.kind == CXCursor_CompoundStmt && walker.routine->key != NULL &&
           (routine_region_at(walker.routine, statement) != NULL ||
            count_regions(candidates_callee(walker.candidates, cursor_strip(statement)), 0) == 1) &&
           can_insert_before(block, statement) &&
           !has_openmp_before(walker.candidates->source->unit, statement);
}

static bool walk(Walker walker, CXCursor parent, CXCursor cursor);

/* Each of these returns whether it found a region. */
static bool walk_children(Walker walker, CXCursor cursor)
{
    if (cursor.kind == CXCursor_LambdaExpr) {
        clang_visitChildren(cursor, add_callers_loop, walker.routine->sites);
        return false;
    }
    g_autoptr(GArray) children = cursor_children(cursor);
    g_autoptr(GArray) filters = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    bool has_region = false;

    for (guint i = 0; i < children->len; i++) {
        CXCursor child = g_array_index(children, CXCursor, i);
        bool leads_to_region = walk(walker, cursor, child);

        has_region |= leads_to_region;
        /* A macro that ends in more statements has no place between them. */
        if (leads_to_region && can_be_in_chain(walker, cursor, child) &&
            (i + 1 == children->len ||
             can_insert_before(cursor, g_array_index(children, CXCursor, i + 1)))) {
            g_array_append_val(filters, child);
        } else {
            try_chains(walker, filters);
        }
    }
    try_chains(walker, filters);
    return has_region;
}

static bool walk_loop(Walker walker, CXCursor parent, CXCursor loop)
{
    const Unit *unit = walker.candidates->source->unit;
    Site *site = walker.routine->key != NULL && can_insert_before(parent, loop)
                     ? try_site(walker, loop)
                     : NULL;

    if (site == NULL &&
        !is_closure(type_of(clang_getCursorSemanticParent(walker.routine->definition)))) {
        add_callers_loop(loop, parent, walker.routine->sites);
    }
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
                                      : (is_statement_of(parent, statement) ||
                                         is_of_standard_library(clang_getCursorReferenced(call))) &&
                                            is_algorithm(walker.candidates->settings, call);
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
    for (guint i = 0; site != NULL && callee != NULL && i < callee->sites->len; i++) {
        site->is_quiet |= !((const Site *)callee->sites->pdata[i])->is_callers;
    }
    return has_region || (callee != NULL && callee->has_region);
}

static bool walk(Walker walker, CXCursor parent, CXCursor cursor)
{
    CXCursor call = clang_isExpression(parent.kind) ? cursor : cursor_strip(cursor);

    if (++walker.depth > MAX_DEPTH) {
        return false;
    }
    return cursor_repeats(cursor)           ? walk_loop(walker, parent, cursor)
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
