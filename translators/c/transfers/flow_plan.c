/* Marks what each step of a flow does to each family, and has the transfers planned. */
#include "translators/c/transfers/flow.h"

#include "translators/c/lower/library.h"
#include "translators/clang/usage.h"

/* Each takes a pass over the function. The run time moves the others when they are needed. */
#define MAX_PLANNED 64

typedef struct {
    const Program *program;
    Flow *flow;
    bool is_static;
    GHashTable *names; /* by family: the one name that its kernels know it by, or "" */
} Marking;

static void note_name(const Marking *marking, const Capture *capture)
{
    const char *known = g_hash_table_lookup(marking->names, GINT_TO_POINTER(capture->family));

    if (known == NULL) {
        g_array_append_val(marking->flow->families, capture->family);
    }
    g_hash_table_insert(
        marking->names, GINT_TO_POINTER(capture->family),
        (char *)(known == NULL || g_str_equal(known, capture->text) ? capture->text : ""));
}

/* One array of a family may be overwritten while another is still needed. */
static bool replaces(const Marking *marking, const Region *region, const Capture *capture)
{
    const Footprint *footprint = region_footprint(region, capture);
    bool is_alone = !declares_pointer(path_end(&capture->path)) ||
                    usage_of(marking->program->source->uses, path_end(&capture->path)) == 0;

    if (footprint == NULL || !marking->is_static) {
        return footprint != NULL && (footprint->is_overwritten || footprint->is_filled != NULL);
    }
    return footprint->is_overwritten && is_alone &&
           g_str_equal(g_hash_table_lookup(marking->names, GINT_TO_POINTER(capture->family)),
                       capture->text);
}

/* Without a step, this only collects the families and their names. */
static void mark_region(const Marking *marking, Step *step, const Region *region,
                        unsigned first_only)
{
    for (guint i = 0; i < region->captures->len; i++) {
        const Capture *capture = region->captures->pdata[i];
        unsigned uses = region_fetches(region, capture) ? 0 : region_uses(region, capture);

        if (uses != 0 && step == NULL) {
            note_name(marking, capture);
        } else if (uses != 0) {
            bool is_spent = (step_marks(step, capture->family) & first_only) != 0;

            step_mark(step, capture->family,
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
        marking->is_static || site->touches.is_opaque ? NULL : site->touches.callee;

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

static bool lives_on(const Marking *marking, int family)
{
    const Program *program = marking->program;
    CXCursor function = marking->flow->routine->definition;
    bool is_scratch = false;

    for (int i = 0; i < clang_Cursor_getNumArguments(function); i++) {
        CXCursor param = clang_Cursor_getArgument(function, (unsigned)i);

        if (cursor_is_pointer(param) &&
            origins_follow(program->origins, origins_of_variable(program->origins, param)) ==
                family) {
            if (!param_is_scratch(program->source, function, param)) {
                return true;
            }
            is_scratch = true;
        }
    }
    return !is_scratch && origins_outlives(program->origins, family, function);
}

/* No hook is needed for that, since the device cannot have the variable yet; but an upload is. */
static bool initialises(const Marking *marking, CXCursor variable, int family)
{
    Origins *origins = marking->program->origins;
    g_autofree char *allocator = cursor_name(library_allocation_of(variable));
    bool has_value = variable.kind == CXCursor_ParmDecl ||
                     !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(variable));
    int own =
        has_value && !g_str_equal(allocator, "malloc") ? origins_of_variable(origins, variable) : 0;

    return own != 0 && (declares_pointer(variable) ? origins_follow(origins, own) : own) == family;
}

static bool is_defined_on_entry(const Marking *marking, int family)
{
    CXCursor function = marking->flow->routine->definition;
    bool is_defined = origins_outlives(marking->program->origins, family, function);

    for (int i = 0; !is_defined && i < clang_Cursor_getNumArguments(function); i++) {
        is_defined = initialises(marking, clang_Cursor_getArgument(function, (unsigned)i), family);
    }
    return is_defined;
}

/* Directives find memory by its address too, but only the plan can tell them when to move it. */
static unsigned uses_under_other_names(const Marking *marking, const Touches *touches, int family)
{
    Origins *origins = marking->program->origins;
    unsigned own = origins_flags(origins, family);
    unsigned uses = 0;

    for (GTreeNode *node = g_tree_node_first(touches->families); node != NULL;
         node = g_tree_node_next(node)) {
        int other = GPOINTER_TO_INT(g_tree_node_key(node));

        if (other != family && (own & origins_flags(origins, other) & ORIGIN_OUTSIDE) &&
            (origins_may_be_foreign(origins, family) || origins_may_be_foreign(origins, other))) {
            uses |= USE_READS | (GPOINTER_TO_UINT(g_tree_node_value(node)) & USE_WRITES);
        }
    }
    return uses;
}

static void mark_host(const Marking *marking, Step *step, int family, bool is_live)
{
    const Site *site = step->source;
    const Touches *touches = &site->touches;

    if (touches->is_opaque || touches->callee != NULL) {
        step_mark(step, family, USE_READS | USE_WRITES);
    } else if (clang_Cursor_isNull(site_freed_pointer(site))) {
        step_mark(step, family,
                  GPOINTER_TO_UINT(g_tree_lookup(touches->families, GINT_TO_POINTER(family))) |
                      (marking->is_static ? uses_under_other_names(marking, touches, family) : 0));
    }
    for (guint i = 0; i < site->declared->len; i++) {
        CXCursor variable = g_array_index(site->declared, CXCursor, i);
        bool is_new = !declares_pointer(variable) || !site->in_loop;

        step_mark(step, family, is_new && initialises(marking, variable, family) ? USE_WRITES : 0);
    }
    if ((touches->reads_clock && !marking->is_static) || (is_live && site->may_return)) {
        step_mark(step, family, USE_READS);
    }
}

void flow_plan(const Program *program, Flow *flow, bool is_static)
{
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    Marking marking = { program, flow, is_static, names };

    for (guint i = 0; i < 2 * flow->steps->len; i++) {
        mark_kernels(&marking, flow->steps->pdata[i % flow->steps->len], i < flow->steps->len);
    }
    for (guint k = 0; k < MIN(flow->families->len, is_static ? G_MAXUINT : MAX_PLANNED); k++) {
        int family = g_array_index(flow->families, int, k);
        bool is_live = lives_on(&marking, family);

        for (guint i = 0; i < flow->steps->len; i++) {
            if (((const Step *)flow->steps->pdata[i])->kind == STEP_HOST) {
                mark_host(&marking, flow->steps->pdata[i], family, is_live);
            }
        }
        step_mark(flow->root->children->pdata[0], family,
                  is_defined_on_entry(&marking, family) ? USE_WRITES : 0);
        step_mark(flow->root->children->pdata[2], family, is_live ? USE_READS : 0);
        plan_object(flow->root, family);
    }
}
