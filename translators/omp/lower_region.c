/* Lowers one OpenMP loop with its nest. */
#include "translators/core/ir/effects.h"
#include "translators/omp/constructs.h"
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

    lowerer_locate(frame->lowerer, statement);
    Stmt *loop = block_add(frame->module, frame->lowerer->block, STMT_FOR);
    if (clang_Cursor_isNull(counter)) {
        refuse(frame, statement, "the loop needs a counter that only its head changes");
        return loop;
    }
    lowerer_enter(frame->lowerer, module_list(frame->module));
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
    lowerer_enter(frame->lowerer, loop->body);
    return loop;
}

static Stmt *lower_nest(Frame *frame, CXCursor statement)
{
    ForParts parts = lower_for_parts(frame->lowerer, statement);
    Stmt *outermost = lower_parallel_head(frame, statement, &parts);

    for (int depth = 1; depth < frame->directive->collapse; depth++) {
        statement = sole_loop(parts.body);
        if (clang_Cursor_isNull(statement)) {
            refuse(frame, parts.body, "collapsed loops must have nothing between them");
            break;
        }
        parts = lower_for_parts(frame->lowerer, statement);
        lower_parallel_head(frame, statement, &parts);
    }
    Block *body = module_list(frame->module);
    frame->privates = frame->lowerer->block;
    lower_into(frame->lowerer, body, parts.body);
    sharing_check_copies(frame, body);
    g_ptr_array_extend(frame->privates, body, NULL, NULL);
    return outermost;
}

/* An array without an extent needs subscripts that bound it, or a known allocation. */
static void check_bounds(const Source *source, PointsTo *points_to, Construct *construct)
{
    Region *region = construct->region;

    for (guint i = 0; i < region->code.footprints->len; i++) {
        const Footprint *footprint = region->code.footprints->pdata[i];
        const Capture *capture = region_capture(region, footprint->array);

        if (footprint->array->extents[0] != NULL || footprint->is_in_bounds) {
            continue;
        }
        if (points_to_is_on_record(points_to, capture->alias_class)) {
            ((HostParam *)region->code.params)[capture->first_param].is_on_heap = true;
            region->needs_heap = true;
        } else if (!footprint_is_bounded(footprint)) {
            construct_refuse(construct, mark_location(source, construct->last),
                             g_strdup_printf(UNKNOWN_SIZE ", or map it", capture->text));
            return;
        }
    }
}

void region_lower(const Source *source, PointsTo *points_to, Construct *construct, const char *name,
                  bool is_for_directives)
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

    lowerer_locate(frame->lowerer, construct->statement);
    sharing_classify(frame, construct, loop);
    if (lowering.refusal == NULL) {
        lastprivate_lower(frame, loop);
    }
    if (lowering.refusal != NULL) {
        construct_refuse(construct, lowering.refused_at, lowering.refusal);
        return;
    }
    ForParts parts = lower_for_parts(frame->lowerer, construct->statement);
    g_autofree char *counter = cursor_name(loop_counter(&parts));

    construct->region = region_new(frame, points_to, construct, NULL);
    construct->region->counter = module_printf(module, "%s", counter);
    module = NULL;
    if (is_for_directives) {
        region_adopt_declared_extents(construct->region);
    }
    check_bounds(source, points_to, construct);
}
