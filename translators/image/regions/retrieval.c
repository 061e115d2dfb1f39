/*
 * Describes each function that leads to a region to the shared planner, with all images as one
 * object, and turns the downloads that it plans into hooks. The run time goes by address, so a hook
 * moves only what the device has changed.
 */
#include "translators/image/regions/retrieval.h"

#include "translators/clang/usage.h"
#include "translators/core/offload/plan.h"
#include "translators/image/regions/holdings.h"

#define IMAGES 0

/* A step's source. */
typedef struct {
    CXCursor parent;
    CXCursor statement;
} Place;

typedef struct {
    const Candidates *candidates;
    ModRefAnalysis *mod_ref;
    GHashTable *planned; /* of Routine */
    const Routine *routine;
    GPtrArray *places;
    GPtrArray *hooks;
    GString *kernels; /* the offset of each, by which instances are compared */
    bool fails;
} Planner;

static void hook_free(void *data)
{
    Hook *hook = data;

    g_free(hook->name);
    g_free(hook->ending);
    g_free(hook);
}

static Hook *add_hook(Planner *planner, HookKind kind, Place place)
{
    Hook *hook = g_new0(Hook, 1);
    bool is_in_block = place.parent.kind == CXCursor_CompoundStmt ||
                       place.parent.kind == CXCursor_CaseStmt ||
                       place.parent.kind == CXCursor_DefaultStmt;

    *hook = (Hook){
        kind, planner->routine, place.statement, !is_in_block || kind == HOOK_LEND, NULL, NULL, 0
    };
    planner->fails |= kind != HOOK_SCOPE && !can_insert_before(place.parent, place.statement);
    g_ptr_array_add(planner->hooks, hook);
    return hook;
}

/* Returns the planned function that the statement does nothing but call, or NULL. */
static const Routine *lendee_of(const Planner *planner, CXCursor statement)
{
    CXCursor call = cursor_strip(statement);
    const Routine *callee = candidates_callee(planner->candidates, call);
    g_autoptr(GArray) children = cursor_children(call);
    bool ok = callee != NULL && g_hash_table_contains(planner->planned, callee) &&
              callee->definition.kind != CXCursor_Constructor &&
              form_of(type_of(call)) != FORM_CLASS;

    for (guint i = 0; ok && i < children->len; i++) {
        ok = !may_access_pixels(planner->mod_ref, g_array_index(children, CXCursor, i));
    }
    for (int i = 0; ok && i < clang_Cursor_getNumArguments(callee->definition); i++) {
        CXCursor parameter = clang_Cursor_getArgument(callee->definition, (unsigned)i);

        ok = i + 1 < (int)children->len ||
             !may_access_pixels(planner->mod_ref, parameter); /* its default */
    }
    return ok ? callee : NULL;
}

static bool has_kernel(const Planner *planner, CXCursor parent, CXCursor cursor)
{
    if (routine_region_at(planner->routine, cursor) != NULL) {
        return true;
    }
    if (clang_isExpression(cursor.kind)) {
        return is_statement_of(parent, cursor) && lendee_of(planner, cursor) != NULL;
    }
    g_autoptr(GArray) children = cursor_children(cursor);
    bool has = false;

    for (guint i = 0; !has && clang_isStatement(cursor.kind) && i < children->len; i++) {
        has = has_kernel(planner, cursor, g_array_index(children, CXCursor, i));
    }
    return has;
}

static Step *add_step(Planner *planner, Step *parent, StepKind kind, Place place)
{
    g_ptr_array_add(planner->places, g_memdup2(&place, sizeof place));
    return step_add(parent, kind, planner->places->pdata[planner->places->len - 1]);
}

static enum CXChildVisitResult find_mortal(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                           CXClientData classes)
{
    bool returns_object = cursor.kind == CXCursor_ReturnStmt &&
                          form_of(type_of(cursor_child(cursor, 0))) == FORM_CLASS;

    return returns_object || (cursor.kind == CXCursor_VarDecl &&
                              classes_may_define(classes, type_of(cursor), SPECIAL_DESTRUCTOR))
               ? CXChildVisit_Break
               : CXChildVisit_Recurse;
}

/* An object that is returned may be a variable that seems to die. */
static bool needs_images(const Planner *planner, CXCursor statement)
{
    Classes *classes = planner->candidates->source->classes;

    return may_access_pixels(planner->mod_ref, statement) ||
           (statement.kind != CXCursor_DeclStmt &&
            (find_mortal(statement, statement, classes) == CXChildVisit_Break ||
             clang_visitChildren(statement, find_mortal, classes) != 0));
}

static void add_endings(Planner *planner, Place place)
{
    g_autoptr(GArray) variables = cursor_children(place.statement);

    for (guint i = 0; i < variables->len; i++) {
        CXCursor variable = g_array_index(variables, CXCursor, i);
        CXType type = type_of(variable);
        bool is_extended =
            is_reference(type) &&
            cursor_strip(cursor_last_child(variable)).kind != CXCursor_DeclRefExpr &&
            cursor_holds(variable, CXCursor_CallExpr) &&
            clang_isConstQualifiedType(pointee_of(type)) + (type.kind == CXType_RValueReference) >
                0;
        g_autoptr(GArray) holdings = variable.kind == CXCursor_VarDecl && !is_extended
                                         ? holdings_of(planner->candidates->source->classes, type)
                                         : NULL;
        bool is_mortal =
            classes_may_define(planner->candidates->source->classes,
                               is_extended ? pointee_of(type) : type, SPECIAL_DESTRUCTOR) &&
            (variable.kind == CXCursor_VarDecl || variable.kind == CXCursor_UnexposedDecl) &&
            clang_Cursor_hasVarDeclGlobalStorage(variable) != 1;

        for (guint k = 0; is_mortal && k < (holdings != NULL ? holdings->len : 1); k++) {
            Hook *hook = add_hook(planner, HOOK_ENDING, place);

            hook->name = holdings != NULL ? cursor_name(variable) : NULL;
            hook->ending =
                g_strdup(holdings != NULL ? g_array_index(holdings, Holding, k).kind : "ANYTHING");
            hook->offset = holdings != NULL ? g_array_index(holdings, Holding, k).offset : 0;
            planner->fails |= place.parent.kind != CXCursor_CompoundStmt;
        }
    }
}

static void add_statement(Planner *planner, Step *parent, Place place);

static void add_parts(Planner *planner, Step *step, CXCursor statement)
{
    g_autoptr(GArray) children = cursor_children(statement);

    step->has_jumps = step->kind != STEP_SEQUENCE;
    for (guint i = 0; i < children->len; i++) {
        CXCursor child = g_array_index(children, CXCursor, i);
        bool is_part = is_statement_of(statement, child) ||
                       (statement.kind == CXCursor_IfStmt && clang_isStatement(child.kind) &&
                        child.kind != CXCursor_DeclStmt) ||
                       (statement.kind == CXCursor_IfStmt && i > 0 && i + 2 == children->len &&
                        clang_isExpression(cursor_child(statement, i - 1).kind));

        if (is_part) {
            add_statement(planner, step, (Place){ statement, child });
        } else { /* no hook can stand in the head of a loop or a branch */
            planner->fails |= may_access_pixels(planner->mod_ref, child) ||
                              clang_visitChildren(child, find_mortal,
                                                  planner->candidates->source->classes) != 0 ||
                              find_mortal(child, child, planner->candidates->source->classes) ==
                                  CXChildVisit_Break;
        }
    }
}

static void add_statement(Planner *planner, Step *parent, Place place)
{
    CXCursor statement = place.statement;
    bool is_region = routine_region_at(planner->routine, statement) != NULL;
    bool is_label = statement.kind == CXCursor_CaseStmt || statement.kind == CXCursor_DefaultStmt;

    if (!is_label && !has_kernel(planner, place.parent, statement)) {
        step_mark(add_step(planner, parent, STEP_HOST, place), IMAGES,
                  needs_images(planner, statement) ? USE_READS | USE_WRITES : 0);
        if (statement.kind == CXCursor_DeclStmt) {
            add_endings(planner, place);
        }
    } else if (is_region || clang_isExpression(statement.kind)) {
        step_mark(add_step(planner, parent, STEP_KERNEL, place), IMAGES, USE_READS | USE_WRITES);
        g_string_append_printf(planner->kernels, "%u ", cursor_span(statement).start);
        if (!is_region) {
            add_hook(planner, HOOK_LEND, place);
        }
    } else if (is_label) { /* control may come here from before any download */
        step_mark(add_step(planner, parent, STEP_KERNEL, place), IMAGES, USE_WRITES);
        add_statement(planner, parent, (Place){ statement, cursor_last_child(statement) });
    } else {
        bool is_branch = statement.kind == CXCursor_IfStmt || statement.kind == CXCursor_SwitchStmt;

        planner->fails |=
            !is_branch && !cursor_is_loop(statement) && statement.kind != CXCursor_CompoundStmt;
        add_parts(planner,
                  add_step(planner, parent,
                           is_branch                   ? STEP_BRANCH
                           : cursor_is_loop(statement) ? STEP_LOOP
                                                       : STEP_SEQUENCE,
                           place),
                  statement);
    }
}

static void add_retrievals(Planner *planner, const Step *step)
{
    if ((step_marks(step, IMAGES) & PLAN_DOWNLOAD) && step->source != NULL) {
        add_hook(planner, HOOK_RETRIEVE, *(const Place *)step->source);
    }
    for (guint i = 0; i < step->children->len; i++) {
        add_retrievals(planner, step->children->pdata[i]);
    }
}

/* A caller may have lent it images that are on the device already. */
static void plan_routine(Planner *planner)
{
    const Routine *routine = planner->routine;
    CXCursor body = cursor_last_child(routine->definition);
    g_autoptr(Step) root = step_add(NULL, STEP_SEQUENCE, NULL);

    planner->fails = cursor_holds(body, CXCursor_GotoStmt) ||
                     has_openmp(planner->candidates->source->unit, routine->text) ||
                     !has_kernel(planner, routine->definition, body);
    add_hook(planner, HOOK_SCOPE, (Place){ routine->definition, body });
    step_mark(step_add(root, STEP_KERNEL, NULL), IMAGES, USE_WRITES);
    add_parts(planner, root, body);
    plan_object(root, IMAGES);
    add_retrievals(planner, root);
}

static gboolean is_same_hook(const void *first, const void *second)
{
    const Hook *a = first;
    const Hook *b = second;

    return a->kind == b->kind &&
           is_same_place(cursor_span(a->statement), cursor_span(b->statement)) &&
           g_strcmp0(a->name, b->name) == 0 && g_strcmp0(a->ending, b->ending) == 0 &&
           a->offset == b->offset;
}

/* Instances share their text, and so their hooks. Only retrieving is harmless where it is not
 * needed. */
static bool join_hooks(GPtrArray *all, GPtrArray *own, bool is_first)
{
    guint n_shared = 0;
    guint n_wanted = 0;

    for (guint i = 0; i < all->len; i++) {
        n_wanted += ((const Hook *)all->pdata[i])->kind != HOOK_RETRIEVE;
    }
    for (guint i = 0; i < own->len;) {
        const Hook *hook = own->pdata[i];
        bool is_known = g_ptr_array_find_with_equal_func(all, hook, is_same_hook, NULL);

        n_shared += is_known && hook->kind != HOOK_RETRIEVE;
        if (!is_known && (is_first || hook->kind == HOOK_RETRIEVE)) {
            g_ptr_array_add(all, g_ptr_array_steal_index(own, i));
        } else if (!is_known) {
            return false;
        } else {
            i++;
        }
    }
    return is_first || n_shared == n_wanted;
}

/* Returns the hooks for the text of `first`, or NULL if it cannot be planned. */
static GPtrArray *plan_text(Planner planner, const Routine *first)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(hook_free);
    g_autofree char *kernels = NULL;

    for (guint i = 0; i < planner.candidates->routines->len; i++) {
        g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GPtrArray) hooks = g_ptr_array_new_with_free_func(hook_free);
        g_autoptr(GString) own_kernels = g_string_new(NULL);

        planner.routine = planner.candidates->routines->pdata[i];
        if (planner.routine->key == NULL || !planner.routine->is_reached ||
            !is_same_place(planner.routine->text, first->text)) {
            continue;
        }
        planner.places = places;
        planner.hooks = hooks;
        planner.kernels = own_kernels;
        plan_routine(&planner);
        if (planner.fails || !join_hooks(all, hooks, kernels == NULL) ||
            (kernels != NULL && !g_str_equal(kernels, own_kernels->str))) {
            return NULL;
        }
        kernels = kernels != NULL ? kernels : g_strdup(own_kernels->str);
    }
    return g_steal_pointer(&all);
}

/* Returns NULL after taking a function out of the plan, since its callers then differ. */
static GPtrArray *try_plan(Planner planner)
{
    const GPtrArray *routines = planner.candidates->routines;
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(hook_free);

    for (guint i = 0; i < routines->len; i++) {
        const Routine *routine = routines->pdata[i];
        GPtrArray *hooks =
            g_hash_table_contains(planner.planned, routine) ? plan_text(planner, routine) : NULL;

        if (hooks == NULL && g_hash_table_remove(planner.planned, routine)) {
            return NULL;
        }
        if (hooks != NULL && ((const Hook *)hooks->pdata[0])->routine == routine) {
            g_ptr_array_extend_and_steal(all, hooks);
        } else if (hooks != NULL) {
            g_ptr_array_unref(hooks);
        }
    }
    return g_steal_pointer(&all);
}

GPtrArray *retrieval_plan(const Candidates *candidates)
{
    Pixels pixels;
    g_autoptr(ModRefAnalysis) mod_ref = pixels_mod_ref(candidates, &pixels);
    g_autoptr(GHashTable) planned = g_hash_table_new(NULL, NULL);
    GPtrArray *hooks = NULL;

    for (guint i = 0; candidates->settings->plans_transfers && i < candidates->routines->len; i++) {
        Routine *routine = candidates->routines->pdata[i];

        if (routine->key != NULL && routine->is_reached && routine->has_region) {
            g_hash_table_add(planned, routine);
        }
    }
    while (hooks == NULL) {
        hooks =
            try_plan((Planner){ .candidates = candidates, .mod_ref = mod_ref, .planned = planned });
    }
    return hooks;
}
