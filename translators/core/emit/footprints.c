/* Emits the C that describes arrays, their footprints and the work on them to the run time. */
#include "translators/core/analysis/updates.h"
#include "translators/core/analysis/work.h"
#include "translators/core/emit/host.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

static const Var *param_at(const HostEmitter *emitter, guint index)
{
    return emitter->code->function->params->pdata[index];
}

static bool is_taken(const HostEmitter *emitter, guint index)
{
    return emitter->is_taken == NULL || emitter->is_taken[index];
}

/* Whether the parameter gets a BeArray of its own. */
static bool is_storage(const HostEmitter *emitter, guint index)
{
    return param_at(emitter, index)->rank > 0 && is_taken(emitter, index) &&
           emitter->code->params[index].storage == index;
}

void host_print_head(HostEmitter *emitter, const char *result, const char *name)
{
    printer_write(&emitter->printer, "\nstatic %s %s(BeCall *be_call", result, name);
    for (guint i = 0; i < emitter->code->function->params->len; i++) {
        const Var *param = param_at(emitter, i);

        if (is_storage(emitter, i)) {
            printer_write(&emitter->printer, ", const void *%vhost", param);
        } else if (param->rank == 0 && is_taken(emitter, i)) {
            printer_write(&emitter->printer, ", %t %v", param->type, param);
        }
    }
    printer_write(&emitter->printer, ")\n{\n");
}

/* Returns the footprints of the parameters whose memory is that of the one at `storage`. */
static GPtrArray *footprints_in(const HostEmitter *emitter, guint storage)
{
    GPtrArray *found = g_ptr_array_new();

    for (guint i = storage; i < emitter->code->function->params->len; i++) {
        const Footprint *footprint = footprint_of(emitter->code->footprints, param_at(emitter, i));

        if (footprint != NULL && emitter->code->params[i].storage == storage) {
            g_ptr_array_add(found, (Footprint *)footprint);
        }
    }
    return found;
}

/* Boxes that may reach past the array hold other objects, whose changes nobody would tell. */
static bool are_loose(const GPtrArray *footprints, const HostParam *param)
{
    bool is_in_bounds = true;
    bool is_loose = !param->is_on_heap;

    for (guint i = 0; i < footprints->len; i++) {
        const Footprint *footprint = footprints->pdata[i];

        is_in_bounds &= footprint->is_in_bounds;
        is_loose &= footprint->array->extents[0] == NULL && footprint_is_bounded(footprint);
    }
    return is_loose && !is_in_bounds;
}

static void print_flags(Printer *printer, const GPtrArray *footprints, const HostParam *param)
{
    bool is_in_bounds = true;
    bool is_loose = are_loose(footprints, param);
    bool reads_any = false;
    bool writes_any = false;

    for (guint i = 0; i < footprints->len; i++) {
        const Footprint *footprint = footprints->pdata[i];

        is_in_bounds &= footprint->is_in_bounds;
        reads_any |= footprint->reads == NULL;
        writes_any |= footprint->writes == NULL;
    }
    is_in_bounds &= !reads_any && !writes_any; /* whoever vouched for the boxes, there are none */
    printer_write(printer, ", .flags = %s%s%s%s", is_in_bounds || is_loose ? "BE_IN_BOUNDS" : "0",
                  reads_any ? " | BE_READS_ANY" : "", writes_any ? " | BE_WRITES_ANY" : "",
                  param->is_fetched || is_loose ? " | BE_FETCHED" : "");
}

BeOperator host_operator(Op op)
{
    static const BeOperator operators[N_OPS] = {
        [OP_ADD] = BE_ADD,         [OP_MUL] = BE_MUL,       [OP_BIT_AND] = BE_BIT_AND,
        [OP_BIT_XOR] = BE_BIT_XOR, [OP_BIT_OR] = BE_BIT_OR, [OP_AND] = BE_AND,
        [OP_OR] = BE_OR,           [OP_MIN] = BE_MIN,       [OP_MAX] = BE_MAX,
    };

    return operators[op];
}

/* What a product has been multiplied by cannot be told from its two values. */
BeUpdate host_find_update(const HostCode *code, guint index)
{
    const Var *array = code->function->params->pdata[index];
    Op op = OP_ADD;
    bool commutes =
        block_only_updates(block_without_atomics(code->module, code->function->body, array), array,
                           &op) &&
        op != OP_MUL;

    for (guint i = 0; i < code->function->params->len; i++) {
        commutes &= i == index || code->params[i].storage != code->params[index].storage ||
                    footprint_of(code->footprints, code->function->params->pdata[i]) == NULL;
    }
    return (BeUpdate){ commutes ? host_operator(op) : BE_NO_REDUCTION, (BeType)array->type };
}

static void print_update(HostEmitter *emitter, guint storage)
{
    Printer *printer = &emitter->printer;

    for (guint i = storage; i < emitter->code->function->params->len; i++) {
        if (emitter->code->params[i].storage == storage && emitter->code->params[i].is_atomic) {
            BeUpdate update = host_find_update(emitter->code, i);

            printer_write(printer, "%v->flags |= BE_ATOMIC;\n%v->update.op = (BeOperator)%e;\n",
                          param_at(emitter, i), param_at(emitter, i),
                          expr_integer(printer->module, TYPE_I32, update.op));
            printer_write(printer, "%v->update.type = (BeType)%e;\n", param_at(emitter, i),
                          expr_integer(printer->module, TYPE_I32, update.type));
        }
    }
}

G_STATIC_ASSERT((int)TYPE_BOOL == (int)BE_BOOL && (int)TYPE_F64 == (int)BE_F64);
G_STATIC_ASSERT((int)SPACE_COMPACT == (int)BE_COMPACT);

static void print_array(HostEmitter *emitter, guint index)
{
    static const char *const spaces[] = { "BE_GLOBAL", "BE_HOST",  "BE_CONSTANT",
                                          "BE_LOCAL",  "BE_IMAGE", "BE_COMPACT" };
    Printer *printer = &emitter->printer;
    const Var *array = param_at(emitter, index);
    const HostParam *param = &emitter->code->params[index];
    g_autoptr(GPtrArray) footprints = footprints_in(emitter, index);

    printer_write(printer, "{ .name = ");
    printer_string(printer, param->label);
    printer_write(printer, ", .host = %vhost, .size_bytes = ", array);
    if (array->extents[0] != NULL) {
        printer_write(printer, "(%e) * (long long)sizeof(%t)", expr_count(printer->module, array),
                      array->type);
    } else {
        printer_write(printer, param->is_on_heap ? "BE_SIZE_ON_HEAP"
                               : param->is_sought && !are_loose(footprints, param)
                                   ? "BE_SIZE_IN_PROCESS"
                                   : "BE_SIZE_UNKNOWN");
    }
    printer_write(printer, ", .family = %e",
                  expr_integer(printer->module, TYPE_I32, param->family));
    print_flags(printer, footprints, param);
    printer_write(printer, emitter->moves_whole ? " | BE_MOVES_WHOLE" : "");
    if (emitter->places != NULL && emitter->places[index].space != SPACE_GLOBAL) {
        const ArrayPlace *place = &emitter->places[index];

        printer_write(printer, ",\n    .place = { %s, (BeType)%e, %e, %e, %s }",
                      spaces[place->space], expr_integer(printer->module, TYPE_I32, array->type),
                      place->pitch, expr_i64(printer->module, place->phase),
                      place->is_on_trial ? "1" : "0");
    }
    printer_write(printer, " },\n");
}

static void print_boxes(Printer *printer, const char *function, const Footprint *footprint,
                        const GPtrArray *boxes)
{
    const Var *array = footprint->array;

    for (guint i = 0; boxes != NULL && i < boxes->len; i++) {
        const Box *box = boxes->pdata[i];
        const Expr *rows = box_count_rows(printer->module, footprint, box);

        printer_write(printer, "if (%e) %s%s(%v, %e, %e, ", box->when, function,
                      rows != NULL ? "_rows" : "", array, box->first, box->end);
        if (rows != NULL) {
            printer_write(printer, "%e, %e, ", rows, footprint->strides[0]);
        }
        printer_write(printer, "sizeof(%t));\n", array->type);
    }
}

/* Returns how many BeArrays come before that of the parameter at `end`. */
static const Expr *count_before(const HostEmitter *emitter, guint end)
{
    int count = 0;

    for (guint i = 0; i < end; i++) {
        count += is_storage(emitter, i);
    }
    return expr_integer(emitter->printer.module, TYPE_I32, count);
}

const Expr *host_count_arrays(const HostEmitter *emitter)
{
    return count_before(emitter, emitter->code->function->params->len);
}

/* Returns NULL unless the parameter is used, and has a BeArray. */
static const Footprint *footprint_at(const HostEmitter *emitter, guint index)
{
    const Footprint *footprint = footprint_of(emitter->code->footprints, param_at(emitter, index));

    return footprint != NULL && is_storage(emitter, emitter->code->params[index].storage)
               ? footprint
               : NULL;
}

void host_print_pointers(HostEmitter *emitter)
{
    for (guint i = 0; i < emitter->code->function->params->len; i++) {
        if (footprint_at(emitter, i) != NULL) {
            printer_write(&emitter->printer,
                          "BE_MAY_BE_UNUSED __typeof__(&be_arrays[0]) %v = &be_arrays[%e];\n",
                          param_at(emitter, i),
                          count_before(emitter, emitter->code->params[i].storage));
        }
    }
}

void host_print_arguments(HostEmitter *emitter, guint count)
{
    for (guint i = 0; i < count; i++) {
        if (is_storage(emitter, i) || param_at(emitter, i)->rank == 0) {
            printer_write(&emitter->printer, param_at(emitter, i)->rank > 0 ? ", %vhost" : ", %v",
                          param_at(emitter, i));
        }
    }
}

static void print_fact(Printer *printer, const Footprint *footprint, const char *member,
                       const Expr *value)
{
    if (value != NULL) {
        printer_write(printer, "%v->%s = %e;\n", footprint->array, member, value);
    }
}

static void print_footprints(HostEmitter *emitter, guint storage)
{
    Printer *printer = &emitter->printer;
    g_autoptr(GPtrArray) footprints = footprints_in(emitter, storage);
    size_t narrowest_bytes = sizeof(double) + 1;

    for (guint i = 0; i < footprints->len; i++) {
        const Footprint *footprint = footprints->pdata[i];

        print_boxes(printer, "be_reads", footprint, footprint->reads);
        print_boxes(printer, "be_writes", footprint, footprint->writes);
        if (footprint_writes(footprint) && type_size(footprint->array->type) < narrowest_bytes) {
            narrowest_bytes = type_size(footprint->array->type);
            print_fact(printer, footprint, "element_bytes",
                       expr_integer(printer->module, TYPE_I32, (int64_t)narrowest_bytes));
        }
        if (footprints->len == 1) {
            print_fact(printer, footprint, "is_filled", footprint->is_filled);
            print_fact(printer, footprint, "uses_pieces", footprint->uses_boxes);
            print_fact(printer, footprint, "fills_pieces", footprint->fills_boxes);
        }
        if (footprint->is_true != NULL) {
            printer_write(printer, "if (!(%e)) be_loses_track(%v);\n", footprint->is_true,
                          footprint->array);
        }
    }
    if (emitter->code->params[storage].is_sought &&
        are_loose(footprints, &emitter->code->params[storage])) {
        printer_write(printer, "be_seek_block(%v, BE_IN_BOUNDS%s);\n",
                      ((const Footprint *)footprints->pdata[0])->array,
                      emitter->code->params[storage].is_fetched ? "" : " | BE_FETCHED");
    }
}

const Expr *host_print_arrays(HostEmitter *emitter)
{
    Printer *printer = &emitter->printer;
    guint n_params = emitter->code->function->params->len;
    const Expr *count = host_count_arrays(emitter);

    printer_write(printer, "BeArray be_arrays[] = {\n");
    for (guint i = 0; i < n_params; i++) {
        if (is_storage(emitter, i)) {
            print_array(emitter, i);
        }
    }
    printer_write(printer, count->integer > 0 ? "};\n" : "{ .name = NULL },\n};\n");
    host_print_pointers(emitter);
    for (guint i = 0; i < n_params; i++) {
        if (is_storage(emitter, i)) {
            print_footprints(emitter, i);
            print_update(emitter, i);
        }
    }
    return count;
}

void host_print_work(HostEmitter *emitter)
{
    const Module *module = emitter->code->module;
    Work work = work_estimate(emitter->printer.module, emitter->code->function->body);

    printer_write(&emitter->printer,
                  "BeWork be_work = {\n.operations = %e,\n.slow_operations = %e,\n"
                  ".accessed_bytes = %e,\n.iterations = %e,\n.launches = 1,\n.needs = %s%s,\n"
                  ".branches = %e,\n.private_bytes = %e,\n.chained = %e,\n};\n",
                  work.operations, work.slow_operations, work.accessed_bytes, work.iterations,
                  module_uses_type(module, TYPE_F64) ? "BE_NEEDS_FP64" : "0",
                  module_has_wide_atomics(module) ? " | BE_NEEDS_ATOMICS64" : "", work.branches,
                  expr_real(emitter->printer.module, TYPE_F64, work.private_bytes), work.chained);
}

typedef struct {
    const Function *function;
    bool *is_taken;
} Taking;

static bool take_scalar(const Expr *expr, void *context)
{
    const Taking *taking = context;
    guint index = 0;

    if (expr->kind == EXPR_VAR && g_ptr_array_find(taking->function->params, expr->var, &index)) {
        taking->is_taken[index] = true;
    }
    return false;
}

static void take_for_boxes(Taking *taking, const Footprint *footprint, const GPtrArray *boxes)
{
    walk_expr(footprint->strides[0], take_scalar, taking);
    for (guint i = 0; boxes != NULL && i < boxes->len; i++) {
        const Box *box = boxes->pdata[i];

        walk_expr(box->when, take_scalar, taking);
        walk_expr(box->low[0], take_scalar, taking);
        walk_expr(box->high[0], take_scalar, taking);
        walk_expr(box->first, take_scalar, taking);
        walk_expr(box->end, take_scalar, taking);
    }
}

char *emit_notice(const HostCode *code, const char *name, const char *callee, bool *is_taken)
{
    HostEmitter emitter = { .printer = { &host_dialect, code->module, g_string_new(NULL), 0, NULL },
                            .code = code,
                            .is_taken = is_taken };
    Taking taking = { code->function, is_taken };

    for (guint i = 0; i < code->function->params->len; i++) {
        const Var *array = param_at(&emitter, i);
        const Footprint *footprint = footprint_of(code->footprints, array);

        for (int dim = 0; is_taken[code->params[i].storage] && dim < array->rank; dim++) {
            walk_expr(array->extents[dim], take_scalar, &taking);
        }
        if (footprint != NULL && is_taken[code->params[i].storage]) {
            take_for_boxes(&taking, footprint, footprint->reads);
            take_for_boxes(&taking, footprint, footprint->writes);
            walk_expr(footprint->is_filled, take_scalar, &taking);
            walk_expr(footprint->uses_boxes, take_scalar, &taking);
            walk_expr(footprint->fills_boxes, take_scalar, &taking);
            walk_expr(footprint->is_true, take_scalar, &taking);
        }
    }
    host_print_head(&emitter, "void", name);
    const Expr *count = host_print_arrays(&emitter);

    printer_write(&emitter.printer, "%s(be_call, %e, be_arrays);\n}\n", callee, count);
    return g_string_free(emitter.printer.out, FALSE);
}
