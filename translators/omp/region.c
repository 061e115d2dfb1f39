/* Lowers one loop with its nest, or one piece of host code, and works out what it uses. */
#include "translators/omp/region.h"

#include "devices/breakeven.h"
#include "translators/c/usage.h"
#include "translators/core/effects.h"
#include "translators/core/plan.h"
#include "translators/omp/sharing.h"

/* Returns the loop that is all of `body`, or a null cursor. */
static CXCursor sole_loop(CXCursor body)
{
    while (body.kind == CXCursor_CompoundStmt && clang_Cursor_isNull(cursor_child(body, 1))) {
        body = cursor_child(body, 0);
    }
    return body.kind == CXCursor_ForStmt ? body : clang_getNullCursor();
}

/* Appends the loop without its body. Its counter is private, wherever it was declared. */
static Stmt *lower_parallel_head(Frame *frame, CXCursor statement, const ForParts *parts)
{
    CXCursor counter = loop_counter(parts);

    frame_locate(frame, statement);
    Stmt *loop = block_add(frame->module, frame->block, STMT_FOR);
    if (clang_Cursor_isNull(counter)) {
        refuse(frame, statement, "the loop needs a counter that only its head changes");
        return loop;
    }
    frame_enter(frame, module_list(frame->module));
    Binding *binding = lower_new_local(frame, counter);

    loop->var = binding->var;
    loop->declares = loop->is_parallel = true;
    if (loop->var->rank > 0 || !lower_loop_bounds(frame, parts, binding, loop) ||
        expr_uses(loop->value, loop->var)) {
        refuse(frame, statement,
               "the loop's bounds must be integers, without side effects or its counter");
    } else if (loop->relation == OP_NE && binding->kind == BINDING_POINTER &&
               loop->step->kind == EXPR_CONSTANT) {
        loop->relation = loop->step->integer > 0 ? OP_LT : OP_GT;
    } else if (loop->relation == OP_NE && !expr_is_integer(loop->step, 1) &&
               !expr_equal(loop->step, expr_integer(frame->module, loop->step->type, -1))) {
        refuse(frame, statement, "a loop that tests with '!=' must step by 1");
    }
    frame_enter(frame, loop->body);
    return loop;
}

static Stmt *lower_nest(Frame *frame, CXCursor statement)
{
    ForParts parts = lower_for_parts(frame, statement);
    Stmt *outermost = lower_parallel_head(frame, statement, &parts);

    for (int depth = 1; depth < frame->directive->collapse; depth++) {
        statement = sole_loop(parts.body);
        if (clang_Cursor_isNull(statement)) {
            refuse(frame, parts.body, "collapsed loops must have nothing between them");
            break;
        }
        parts = lower_for_parts(frame, statement);
        lower_parallel_head(frame, statement, &parts);
    }
    Block *body = module_list(frame->module);
    frame->privates = frame->block;
    lower_into(frame, body, parts.body);
    g_ptr_array_extend(frame->privates, body, NULL, NULL);
    return outermost;
}

int family_at_run_time(Origins *origins, int family)
{
    return origins_flags(origins, family) & ORIGIN_OUTSIDE ? BE_ANY_FAMILY : family;
}

static int family_of(Origins *origins, const Path *path)
{
    int family = origins_of_variable(origins, path->variable);

    for (int i = 0; i <= path->length; i++) {
        family = declares_pointer(i > 0 ? path->members[i - 1] : path->variable)
                     ? origins_follow(origins, family)
                     : family;
    }
    return family;
}

/* A team's copy of an array is gone when the team ends, which nothing marks in the text. */
static bool is_short_lived(const Construct *construct, const Capture *capture)
{
    g_autofree char *name = cursor_name(capture->path.variable);
    const Directive *team =
        construct != NULL && construct->team != NULL ? construct->team->directive : NULL;

    return capture->binding.kind == BINDING_BOXED ||
           (team != NULL &&
            directive_find(team, name,
                           declares_pointer(capture->path.variable) ? SHARING_REDUCTION : ~0U) !=
                NULL);
}

/* Takes over the frame's module. `construct` is NULL for host code. */
static Region *region_new(Frame *frame, Origins *origins, const Construct *construct)
{
    Module *module = frame->module;
    HostParam *params =
        module_allocate(module, (frame->function->params->len + 1) * sizeof *params);
    Region *region = g_new0(Region, 1);

    g_ptr_array_add(module->functions, frame->function);
    pass_narrow(module);
    for (guint i = 0; i < frame->captures->len; i++) {
        Capture *capture = frame->captures->pdata[i];

        capture->family = family_of(origins, &capture->path);
        for (guint k = 0; k < capture->n_params; k++) {
            params[capture->first_param + k] =
                (HostParam){ capture->text, family_at_run_time(origins, capture->family),
                             capture->first_param, is_short_lived(construct, capture) };
        }
    }
    region->code = (HostCode){ module, frame->function,
                               footprints_find(module, frame->function->body), params };
    region->captures = frame->captures;
    region->helpers_capture = frame->lowering->helpers_capture;
    return region;
}

/* An array without an extent needs a footprint that is sure to be in it, or a known allocation. */
static void check_bounds(const Source *source, Origins *origins, Construct *construct)
{
    Region *region = construct->region;

    for (guint i = 0; i < region->code.footprints->len; i++) {
        const Footprint *footprint = region->code.footprints->pdata[i];
        const Capture *capture = region_capture(region, footprint->array);
        unsigned flags = origins_flags(origins, capture->family);

        if (footprint->array->extents[0] != NULL || footprint->is_in_bounds) {
            continue;
        }
        if ((flags & ORIGIN_FOREIGN) || !(flags & (ORIGIN_HEAP | ORIGIN_STATIC))) {
            construct_refuse(construct, mark_location(source, construct->last),
                             g_strdup_printf("the size of '%s' is not known, and its subscripts do "
                                             "not show it; declare it with extents, or map it",
                                             capture->text));
            return;
        }
        region->needs_heap = true;
    }
}

void region_lower(const Source *source, Origins *origins, Construct *construct, const char *name)
{
    g_autoptr(Module) module = module_new();
    g_autoptr(GHashTable) helpers = cursor_table_new(NULL);
    Lowering lowering = { .source = source, .module = module, .helpers = helpers };
    g_autoptr(Frame) frame =
        frame_new(&lowering, function_new(module, FUNCTION_HOST, name, TYPE_VOID),
                  construct->function, construct->statement);

    frame->directive = construct->directive;
    sharing_complete_clauses(frame, construct);
    Stmt *loop = lower_nest(frame, construct->statement);

    frame_locate(frame, construct->statement);
    sharing_settle(frame, construct, loop);
    if (lowering.refusal == NULL) {
        lastprivate_lower(frame, loop);
    }
    if (lowering.refusal != NULL) {
        construct_refuse(construct, lowering.refused_at, lowering.refusal);
        return;
    }
    construct->region = region_new(frame, origins, construct);
    module = NULL;
    check_bounds(source, origins, construct);
}

/* Whether the code may write a scalar through some array, so that it is no parameter of a
 * footprint. */
static bool may_change(const Region *region, Origins *origins, const Capture *scalar)
{
    for (guint i = 0; i < region->code.footprints->len; i++) {
        const Footprint *footprint = region->code.footprints->pdata[i];
        const Capture *array = region_capture(region, footprint->array);

        if (footprint_writes(footprint) &&
            family_at_run_time(origins, array->family) ==
                family_at_run_time(origins, scalar->family) &&
            type_is_real(footprint->array->type) == type_is_real(scalar->binding.var->type)) {
            return true;
        }
    }
    return false;
}

Region *region_lower_host(const Source *source, Origins *origins, CXCursor function, CXCursor code)
{
    g_autoptr(Module) module = module_new();
    g_autoptr(GHashTable) helpers = cursor_table_new(NULL);
    Lowering lowering = {
        .source = source, .module = module, .helpers = helpers, .is_for_host = true
    };
    g_autoptr(Frame) frame = frame_new(
        &lowering, function_new(module, FUNCTION_HOST, "host", TYPE_VOID), function, code);

    lower_statement(frame, code);
    if (lowering.refusal != NULL) {
        g_free(lowering.refusal);
        return NULL;
    }
    module = NULL;
    g_autoptr(Region) region = region_new(frame, origins, NULL);

    for (guint i = 0; i < region->captures->len; i++) {
        const Capture *capture = region->captures->pdata[i];

        if (capture_is_read_from_memory(source, capture) && may_change(region, origins, capture)) {
            return NULL;
        }
    }
    return g_steal_pointer(&region);
}

void region_free(Region *region)
{
    if (region != NULL) {
        module_free(region->code.module);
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

        g_hash_table_insert(names, capture->binding.var, (char *)capture->text);
    }
    return emit_expr(region->code.module, expr, names, is_for_people);
}
