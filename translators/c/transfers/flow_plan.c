/* Marks what each step of a flow does to each alias class, and has the transfers planned. */
#include "translators/c/transfers/flow.h"

#include "translators/clang/usage.h"
#include "translators/frontend/analysis/library.h"

/* Each takes a pass over the function. The run time moves the others when they are needed. */
#define MAX_PLANNED 64

typedef struct {
    const Program *program;
    Flow *flow;
    bool is_static;
    GHashTable *names; /* by alias class: the one name that its kernels know it by, or "" */
} Marking;

static void note_name(const Marking *marking, const Capture *capture)
{
    const char *known = g_hash_table_lookup(marking->names, GINT_TO_POINTER(capture->alias_class));

    if (known == NULL) {
        g_array_append_val(marking->flow->alias_classes, capture->alias_class);
    }
    g_hash_table_insert(
        marking->names, GINT_TO_POINTER(capture->alias_class),
        (char *)(known == NULL || g_str_equal(known, capture->text) ? capture->text : ""));
}

/* One array of an alias class may be overwritten while another is still needed. */
static bool replaces(const Marking *marking, const Region *region, const Capture *capture)
{
    const Footprint *footprint = region_footprint(region, capture);
    bool is_alone = !declares_pointer(path_end(&capture->path)) ||
                    usage_of(marking->program->source->uses, path_end(&capture->path)) == 0;

    if (footprint == NULL || !marking->is_static) {
        return footprint != NULL && (footprint->is_overwritten || footprint->is_filled != NULL);
    }
    return footprint->is_overwritten && is_alone &&
           g_str_equal(g_hash_table_lookup(marking->names, GINT_TO_POINTER(capture->alias_class)),
                       capture->text);
}

/* Without a step, this only collects the alias classes and their names. */
static void mark_region(const Marking *marking, Step *step, const Region *region,
                        unsigned first_only)
{
    for (guint i = 0; i < region->captures->len; i++) {
        const Capture *capture = region->captures->pdata[i];
        unsigned uses = region_fetches(region, capture) ? 0 : region_uses(region, capture);

        if (uses != 0 && step == NULL) {
            note_name(marking, capture);
        } else if (uses != 0) {
            bool is_spent = (step_marks(step, capture->alias_class) & first_only) != 0;

            step_mark(step, capture->alias_class,
                      is_spent ? uses & USE_WRITES
                               : uses | (replaces(marking, region, capture) ? USE_REPLACES : 0));
        }
    }
}

/* A call that keeps data on the device is like one kernel, which does what all the callee's do. */
static void mark_kernels(const Marking *marking, Step *step, bool only_collects)
{
    const Site *site = step->source;
    const Routine *callee =
        marking->is_static || site->mod_ref.is_opaque ? NULL : site->mod_ref.callee;

    if (site->construct != NULL) {
        mark_region(marking, only_collects ? NULL : step, site->construct->region, 0);
    }
    for (guint i = 0; callee != NULL && i < callee->reach->len; i++) {
        const GPtrArray *constructs = ((const Routine *)callee->reach->pdata[i])->constructs;

        step->kind = STEP_KERNEL;
        for (guint k = 0; k < constructs->len; k++) {
            const Region *region = ((const Construct *)constructs->pdata[k])->region;

            if (region != NULL) {
                mark_region(marking, only_collects ? NULL : step, region, USE_REPLACES);
            }
        }
    }
}

static bool lives_on(const Marking *marking, int alias_class)
{
    const Program *program = marking->program;
    CXCursor function = marking->flow->routine->definition;
    bool is_scratch = false;

    for (int i = 0; i < clang_Cursor_getNumArguments(function); i++) {
        CXCursor param = clang_Cursor_getArgument(function, (unsigned)i);

        if (cursor_is_pointer(param) &&
            points_to_follow(program->points_to,
                             points_to_of_variable(program->points_to, param)) == alias_class) {
            if (!param_is_scratch(program->source, function, param)) {
                return true;
            }
            is_scratch = true;
        }
    }
    return !is_scratch && points_to_outlives(program->points_to, alias_class, function);
}

/* No hook is needed for that, since the device cannot have the variable yet; but an upload is. */
static bool initialises(const Marking *marking, CXCursor variable, int alias_class)
{
    PointsTo *points_to = marking->program->points_to;
    g_autofree char *allocator = cursor_name(library_allocation_of(variable));
    bool has_value = variable.kind == CXCursor_ParmDecl ||
                     !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(variable));
    int own = has_value && !g_str_equal(allocator, "malloc")
                  ? points_to_of_variable(points_to, variable)
                  : 0;

    return own != 0 &&
           (declares_pointer(variable) ? points_to_follow(points_to, own) : own) == alias_class;
}

static bool is_defined_on_entry(const Marking *marking, int alias_class)
{
    CXCursor function = marking->flow->routine->definition;
    bool is_defined = points_to_outlives(marking->program->points_to, alias_class, function);

    for (int i = 0; !is_defined && i < clang_Cursor_getNumArguments(function); i++) {
        is_defined =
            initialises(marking, clang_Cursor_getArgument(function, (unsigned)i), alias_class);
    }
    return is_defined;
}

/* Directives find memory by its address too, but only the plan can tell them when to move it. */
static unsigned uses_under_other_names(const Marking *marking, const ModRef *mod_ref,
                                       int alias_class)
{
    PointsTo *points_to = marking->program->points_to;
    unsigned own = points_to_flags(points_to, alias_class);
    unsigned uses = 0;

    for (GTreeNode *node = g_tree_node_first(mod_ref->alias_classes); node != NULL;
         node = g_tree_node_next(node)) {
        int other = GPOINTER_TO_INT(g_tree_node_key(node));

        if (other != alias_class && (own & points_to_flags(points_to, other) & CLASS_OUTSIDE) &&
            (points_to_may_be_foreign(points_to, alias_class) ||
             points_to_may_be_foreign(points_to, other))) {
            uses |= USE_READS | (GPOINTER_TO_UINT(g_tree_node_value(node)) & USE_WRITES);
        }
    }
    return uses;
}

static void mark_host(const Marking *marking, Step *step, int alias_class, bool is_live)
{
    const Site *site = step->source;
    const ModRef *mod_ref = &site->mod_ref;

    if (mod_ref->is_opaque || mod_ref_lends(mod_ref)) {
        step_mark(step, alias_class, USE_READS | USE_WRITES);
    } else if (clang_Cursor_isNull(site_freed_pointer(site))) {
        step_mark(
            step, alias_class,
            GPOINTER_TO_UINT(g_tree_lookup(mod_ref->alias_classes, GINT_TO_POINTER(alias_class))) |
                (marking->is_static ? uses_under_other_names(marking, mod_ref, alias_class) : 0));
    }
    for (guint i = 0; i < site->declared->len; i++) {
        CXCursor variable = g_array_index(site->declared, CXCursor, i);
        bool is_new = !declares_pointer(variable) || !site->in_loop;

        step_mark(step, alias_class,
                  is_new && initialises(marking, variable, alias_class) ? USE_WRITES : 0);
    }
    if ((mod_ref->reads_clock && !marking->is_static) || (is_live && site->may_return)) {
        step_mark(step, alias_class, USE_READS);
    }
}

void flow_plan(const Program *program, Flow *flow, bool is_static)
{
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    Marking marking = { program, flow, is_static, names };

    for (guint i = 0; i < 2 * flow->steps->len; i++) {
        mark_kernels(&marking, flow->steps->pdata[i % flow->steps->len], i < flow->steps->len);
    }
    for (guint k = 0; k < MIN(flow->alias_classes->len, is_static ? G_MAXUINT : MAX_PLANNED); k++) {
        int alias_class = g_array_index(flow->alias_classes, int, k);
        bool is_live = lives_on(&marking, alias_class);

        for (guint i = 0; i < flow->steps->len; i++) {
            if (((const Step *)flow->steps->pdata[i])->kind == STEP_HOST) {
                mark_host(&marking, flow->steps->pdata[i], alias_class, is_live);
            }
        }
        step_mark(flow->root->children->pdata[0], alias_class,
                  is_defined_on_entry(&marking, alias_class) ? USE_WRITES : 0);
        step_mark(flow->root->children->pdata[2], alias_class, is_live ? USE_READS : 0);
        plan_object(flow->root, alias_class);
    }
}
