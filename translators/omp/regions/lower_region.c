/* Lowers one OpenMP loop with its nest. */
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/effects.h"
#include "translators/omp/regions/constructs.h"
#include "translators/omp/regions/sharing.h"

static bool is_in_function(const Nest *nest)
{
    return g_ptr_array_find(nest->frame->function->body, nest->loop, NULL);
}

static void lower_plain_nest(Frame *frame, const Construct *construct, Nest *nest)
{
    *nest =
        nest_open(frame, construct,
                  construct->is_by_chunks ? module_allocate(frame->module, sizeof(Chunk)) : NULL);
    GArray *declared = declared_begin(nest);
    CXCursor body = nest_body(frame, construct->statement);

    nest_fill(nest, &body, 1, false);
    lastprivate_lower(nest);
    declared_end(nest, declared);
}

/* No compiler has checked the form of such a loop. */
static void check_form(const Nest *nest)
{
    if (block_leaves_by(nest->loop->body, STMT_BREAK) ||
        !loop_can_be_cut(nest->frame->module, nest->loop)) {
        refuse(nest->frame, nest->frame->body, "its iterations are not known before it");
    }
}

/* Returns the region, or NULL after a refusal or a lesson. */
static Region *try_lowering(Lowering *lowering, PointsTo *points_to, const Construct *construct,
                            const char *name)
{
    Frame *frame = lowering_begin(lowering, name, construct->function, construct->statement);
    Nest nests[2] = { 0 };

    frame->directive = construct->directive;
    if (!scan_lower(frame, construct, nests)) {
        lower_plain_nest(frame, construct, &nests[0]);
    }
    lowering_finish(lowering);
    for (size_t i = 0; i < G_N_ELEMENTS(nests) && nests[i].loop != NULL &&
                       lowering_is_sound(lowering) && is_in_function(&nests[i]);
         i++) {
        if (construct->is_by_hand || construct->is_openacc) {
            check_form(&nests[i]);
        }
        extremes_reduce(&nests[i]);
        sharing_classify(&nests[i]);
    }
    const char *dropped =
        lowering_is_sound(lowering) ? sharing_find_dropped(construct, frame) : NULL;

    if (dropped != NULL) {
        refuse(frame, frame->body, "it writes '%s', which its 'target' does not map", dropped);
    }
    if (lowering_is_sound(lowering) && frame->function->body->len == 0) {
        refuse(frame, frame->body, "it changes nothing");
    }
    const GPtrArray *rows = lowering_is_sound(lowering) ? rows_describe(frame, false) : NULL;
    g_autoptr(Module) scout = lowering_is_sound(lowering) ? scout_split_off(frame) : NULL;
    Region *region =
        lowering_is_sound(lowering) ? region_new(frame, points_to, construct, NULL) : NULL;

    if (region != NULL) {
        region->code.rows = rows;
        region->code.chunk = nests[0].chunk;
        region->scout.module = g_steal_pointer(&scout);
        region->failed = frame->failed != NULL ? frame->failed->binding.var : NULL;
    }
    return region;
}

/* An array without an extent needs subscripts that bound it, or a known allocation. */
static void seek_allocations(PointsTo *points_to, Region *region, const HostCode *code)
{
    for (guint i = 0; i < code->footprints->len; i++) {
        const Footprint *footprint = code->footprints->pdata[i];
        guint index = 0;

        g_ptr_array_find(code->function->params, footprint->array, &index);
        const Capture *capture =
            region_capture(region, region->code.function->params->pdata[index]);

        if (footprint->array->extents[0] == NULL && !footprint->is_in_bounds) {
            ((HostParam *)code->params)[capture->first_param].is_on_heap =
                points_to_is_on_record(points_to, capture->alias_class);
            region->needs_heap |= points_to_is_on_record(points_to, capture->alias_class);
            region->needs_statics |=
                (points_to_flags(points_to, capture->alias_class) & CLASS_STATIC) != 0;
        }
    }
}

static void describe_scout(Region *region)
{
    Module *module = region->scout.module;
    const Function *function = module_entry(module);
    HostParam *params = module_allocate(module, (function->params->len + 1) * sizeof *params);

    for (guint i = 0; i < function->params->len; i++) {
        params[i] = region->code.params[i];
        params[i].is_atomic = false;
    }
    region->scout = (HostCode){ .module = module,
                                .function = function,
                                .footprints = footprints_find(module, function->body),
                                .params = params };
}

void region_lower(const Source *source, PointsTo *points_to, Construct *construct, const char *name,
                  bool is_for_directives)
{
    g_auto(Lowering) lowering = lowering_new(
        source, is_for_directives ? 0 : LOWER_INLINING | LOWER_FAILURES | LOWER_THREADS);
    Region *region = NULL;
    ForParts parts = { 0 };

    sharing_infer_clauses(source, construct);
    do {
        region = try_lowering(&lowering, points_to, construct, name);
    } while (region == NULL && lowering_goes_on(&lowering));
    if (region == NULL) {
        construct_refuse(construct, lowering.refused_at, g_steal_pointer(&lowering.refusal));
        return;
    }
    g_autofree char *counter = cursor_name(construct->statement.kind == CXCursor_ForStmt &&
                                                   cursor_for_parts(construct->statement, &parts)
                                               ? loop_counter(&parts)
                                               : clang_getNullCursor());

    construct->region = region;
    region->counter = module_printf(region->code.module, "%s", counter);
    if (is_for_directives) {
        region_adopt_declared_extents(region);
    }
    if (region->scout.module != NULL) {
        describe_scout(region);
        seek_allocations(points_to, region, &region->scout);
    }
    seek_allocations(points_to, region, &region->code);
}
