/* Works out what lowered code uses, and lowers host code just for that. */
#include "translators/c/program/region.h"

#include "devices/include/breakeven.h"
#include "translators/clang/usage.h"

#include "translators/core/analysis/updates.h"
#include "translators/core/offload/plan.h"
#include "translators/core/passes/pipelines.h"

int alias_class_at_run_time(PointsTo *points_to, int alias_class)
{
    return points_to_flags(points_to, alias_class) & CLASS_OUTSIDE ? BE_ANY_FAMILY : alias_class;
}

static int alias_class_of(PointsTo *points_to, const Path *path)
{
    int alias_class = points_to_of_variable(points_to, path->variable);

    for (int i = 0; i <= path->length; i++) {
        alias_class = declares_pointer(i > 0 ? path->members[i - 1] : path->variable)
                          ? points_to_follow(points_to, alias_class)
                          : alias_class;
    }
    return alias_class;
}

/* A team's copy of an array is gone when the team ends, which nothing marks in the text. */
static bool is_short_lived(const Construct *construct, const Capture *capture)
{
    g_autofree char *name = cursor_name(capture->path.variable);
    const Directive *team =
        construct != NULL && construct->team != NULL ? construct->team->directive : NULL;

    return capture->binding.kind == BINDING_BOXED ||
           (construct != NULL && construct_is_per_thread(construct)) ||
           (team != NULL &&
            directive_find(team, name,
                           declares_pointer(capture->path.variable) ? SHARING_REDUCTION : ~0U) !=
                NULL);
}

Region *region_new(Frame *frame, PointsTo *points_to, const Construct *construct, const Block *also)
{
    Module *module = frame->module;
    HostParam *params =
        module_allocate(module, (frame->function->params->len + 1) * sizeof *params);
    Region *region = g_new0(Region, 1);
    Block *all = module_list(module);

    frame->lowering->module = NULL;
    passes_run(module, (Pass[]){ PASS(sink), END_OF_PASSES }, NULL,
               NULL); /* shaping reports a fault */
    for (guint i = 0; i < frame->captures->len; i++) {
        Capture *capture = frame->captures->pdata[i];

        capture->alias_class = capture->kind == CAPTURE_ROWS
                                   ? points_to_follow(points_to, capture->table->alias_class)
                                   : alias_class_of(points_to, &capture->path);
        for (guint k = 0; k < capture->n_params; k++) {
            params[capture->first_param + k] = (HostParam){
                .label = capture->text,
                .family = alias_class_at_run_time(points_to, capture->alias_class),
                .storage = capture->first_param,
                .is_sought = construct != NULL,
                .is_fetched = is_short_lived(construct, capture),
                .is_atomic =
                    construct != NULL &&
                    (capture->is_guarded ||
                     block_has_atomic(frame->function->body,
                                      frame->function->params->pdata[capture->first_param + k])),
            };
        }
    }
    if (also != NULL) {
        g_ptr_array_extend(all, (Block *)also, NULL, NULL);
    }
    g_ptr_array_extend(all, frame->function->body, NULL, NULL);
    region->code = (HostCode){ .module = module,
                               .function = frame->function,
                               .footprints = footprints_find(module, all),
                               .params = params };
    region->captures = frame->captures;
    region->helpers_capture = frame->lowering->helpers_capture;
    return region;
}

static void set_extent(Capture *capture, const Expr *extent)
{
    capture->binding.view.extents[0] = capture->binding.var->extents[0] = extent;
}

void region_adopt_declared_extents(Region *region)
{
    g_autoptr(GPtrArray) tried = g_ptr_array_new();
    HostCode *code = &region->code;

    for (guint i = 0; i < region->captures->len; i++) {
        Capture *capture = region->captures->pdata[i];
        const Footprint *footprint = region_footprint(region, capture);

        if (capture->binding.view.declared != NULL && capture->binding.view.record == NULL &&
            footprint != NULL && footprint->is_in_bounds) {
            set_extent(capture, capture->binding.view.declared);
            g_ptr_array_add(tried, capture);
        }
    }
    code->footprints = footprints_find(code->module, code->function->body);
    for (guint i = 0; i < tried->len; i++) {
        Footprint *footprint = (Footprint *)region_footprint(region, tried->pdata[i]);

        if (!footprint->is_within_extent) {
            set_extent(tried->pdata[i], NULL);
            footprint->is_overwritten = false;
        }
    }
}

/* Whether the code may write a scalar through some array, so that it is no parameter of a
 * footprint. */
static bool may_change(const Region *region, PointsTo *points_to, const Capture *scalar)
{
    for (guint i = 0; i < region->code.footprints->len; i++) {
        const Footprint *footprint = region->code.footprints->pdata[i];
        const Capture *array = region_capture(region, footprint->array);

        if (footprint_writes(footprint) &&
            alias_class_at_run_time(points_to, array->alias_class) ==
                alias_class_at_run_time(points_to, scalar->alias_class) &&
            type_is_real(footprint->array->type) == type_is_real(scalar->binding.var->type)) {
            return true;
        }
    }
    return false;
}

Region *region_lower_host(const Source *source, PointsTo *points_to, CXCursor function,
                          CXCursor code)
{
    g_auto(Lowering) lowering =
        lowering_new(source, LOWER_FOR_HOST | (source->is_cpp ? LOWER_INLINING : 0));

    do {
        lower_statement(lowering_begin(&lowering, "host", function, code)->lowerer, code);
        lowering_finish(&lowering);
    } while (lowering_goes_on(&lowering));
    if (lowering.refusal != NULL) {
        return NULL;
    }
    g_autoptr(Region) region = region_new(lowering.frame, points_to, NULL, NULL);

    for (guint i = 0; i < region->captures->len; i++) {
        const Capture *capture = region->captures->pdata[i];

        if (capture_is_read_from_memory(source, capture) &&
            may_change(region, points_to, capture)) {
            return NULL;
        }
    }
    return g_steal_pointer(&region);
}

void region_free(Region *region)
{
    if (region != NULL) {
        module_free(region->code.module);
        module_free(region->scout.module);
        g_free(region);
    }
}

const Capture *region_capture(const Region *region, const Var *param)
{
    guint index = 0;
    guint at = 0;

    g_ptr_array_find(region->code.function->params, param, &index);
    while (at + 1 < region->captures->len &&
           ((const Capture *)region->captures->pdata[at + 1])->first_param <= index) {
        at++;
    }
    return region->captures->pdata[at];
}

unsigned region_uses(const Region *region, const Capture *capture)
{
    unsigned uses = 0;

    for (guint k = 0; k < capture->n_params; k++) {
        const Footprint *footprint =
            footprint_of(region->code.footprints,
                         region->code.function->params->pdata[capture->first_param + k]);

        uses |= footprint != NULL && footprint_reads(footprint) ? USE_READS : 0;
        uses |= footprint != NULL && footprint_writes(footprint) ? USE_WRITES : 0;
    }
    return uses;
}

const Footprint *region_footprint(const Region *region, const Capture *capture)
{
    return capture->n_params == 1 ? footprint_of(region->code.footprints, capture->binding.var)
                                  : NULL;
}

bool region_fetches(const Region *region, const Capture *capture)
{
    return region->code.params[capture->first_param].is_fetched;
}

char *region_text(const Region *region, const Expr *expr, bool is_for_people)
{
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < region->captures->len; i++) {
        const Capture *capture = region->captures->pdata[i];

        g_hash_table_insert(names, capture->binding.var,
                            (char *)(is_for_people ? capture->label : capture->text));
    }
    return emit_expr(region->code.module, expr, names, is_for_people);
}

void construct_refuse(Construct *construct, CXSourceLocation location, char *reason)
{
    g_clear_pointer(&construct->region, region_free);
    construct->is_serial = false;
    if (construct->reason == NULL) {
        construct->reason = g_steal_pointer(&reason);
        construct->reason_at = location;
    }
    g_free(reason);
}

void construct_free(Construct *construct)
{
    region_free(construct->region);
    directive_free(construct->directive);
    if (construct->is_by_hand || construct->is_openacc) {
        directive_free(construct->first->directive);
        g_free((Mark *)construct->first);
    }
    g_free(construct->why_threads);
    g_free(construct->reason);
    g_free(construct);
}
