/* Describes a call's memory to the run time. */
#include "translators/cil/method.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"

#include <string.h>

static long long size_of(const Input *input, const BeCilValue *values)
{
    const Input *array = input->kind == INPUT_LENGTHS ? input->parent : input;
    const CilType *element = input->kind == INPUT_ARRAY ? input->element : input->type;
    long long size_bytes = input->kind == INPUT_LENGTHS   ? (long long)sizeof(int32_t)
                           : element->kind == KIND_STRUCT ? element->size_bytes
                                                          : (long long)type_size(element->scalar);

    for (int dim = 0; dim < (input->kind == INPUT_LENGTHS ? input->number : input->rank); dim++) {
        size_bytes *= values[array->index].extents[dim];
    }
    return size_bytes;
}

/* Returns the place in the list of the array that the parameter at `index` is in, and adds it if it
 * is new. */
static int slot_for(Arrays *arrays, const Decompiled *code, const Facts *facts, guint index,
                    BeCilValue *values)
{
    const Input *input = ((const Param *)code->params->pdata[index])->input;
    BeCilValue *value = &values[input->index];

    for (guint i = 0; i < index; i++) {
        const Input *other = ((const Param *)code->params->pdata[i])->input;

        if (arrays->slots[i] >= 0 && facts_first_of(facts, other) == facts_first_of(facts, input)) {
            return arrays->slots[i];
        }
    }
    arrays->list[arrays->count] =
        (BeArray){ .name = input->label,
                   .host = input->kind == INPUT_ARRAY || input->kind == INPUT_LENGTHS ||
                                   value->address != NULL
                               ? value->address
                               : &value->bits,
                   .size_bytes = size_of(input, values) };
    return (int)arrays->count++;
}

typedef struct {
    const Edition *edition;
    Arrays *arrays;
    GHashTable *bound;
    Module *scratch;
} Describer;

/* The range of an annotation may read an array of integers, which is still on the host. */
static const Expr *load(Module *module, const Expr *expr, void *context)
{
    const Describer *describer = context;
    const Expr *index =
        expr->kind == EXPR_ELEMENT ? expr_fold(module, expr->operands[0], describer->bound) : NULL;
    guint at = 0;
    int64_t bits = 0;

    if (index == NULL || index->kind != EXPR_CONSTANT ||
        !g_ptr_array_find(describer->edition->code.function->params, expr->var, &at)) {
        return expr;
    }
    const BeArray *array = &describer->arrays->list[describer->arrays->slots[at]];
    size_t size_bytes = type_size(expr->type);

    if (index->integer < 0 || index->integer >= array->size_bytes / (long long)size_bytes) {
        return expr;
    }
    memcpy(&bits, (const char *)array->host + (size_t)index->integer * size_bytes, size_bytes);
    return expr_integer(module, expr->type, bits);
}

static const Expr *evaluate(const Describer *describer, const Expr *expr)
{
    bool may_load = describer->edition->code.annotations != NULL;

    return expr_fold(describer->scratch,
                     may_load ? rewrite_expr(describer->scratch, expr, load, (Describer *)describer)
                              : expr,
                     describer->bound);
}

typedef void (*Widener)(BeArray *, long long, long long, long long, long long, size_t);

/* Returns false if any element may be meant. */
static bool add_boxes(const Describer *describer, BeArray *array, Widener widen,
                      const Footprint *footprint, const GPtrArray *boxes)
{
    size_t element_bytes = type_size(footprint->array->type);
    long long count = array->size_bytes / (long long)element_bytes;

    for (guint i = 0; boxes != NULL && i < boxes->len; i++) {
        const Box *box = boxes->pdata[i];

        if (expr_is_integer(evaluate(describer, box->when), false)) {
            continue;
        }
        const Expr *first = evaluate(describer, box->first);
        const Expr *end = evaluate(describer, box->end);

        if (first->kind != EXPR_CONSTANT || end->kind != EXPR_CONSTANT) {
            return false;
        }
        const Expr *rows = first->integer >= 0 && end->integer <= count
                               ? box_count_rows(describer->scratch, footprint, box)
                               : NULL;

        widen(array, CLAMP(first->integer, 0, count), CLAMP(end->integer, 0, count),
              (long long)expr_estimate(describer->scratch, rows, describer->bound, 1),
              (long long)expr_estimate(describer->scratch, footprint->strides[0], describer->bound,
                                       0),
              element_bytes);
    }
    return boxes != NULL;
}

static bool holds(const Describer *describer, const Expr *fact)
{
    return fact != NULL && expr_is_integer(evaluate(describer, fact), true);
}

static void add_footprint(const Describer *describer, BeArray *array, const Footprint *footprint,
                          bool may_be_sure)
{
    int element_bytes = (int)type_size(footprint->array->type);

    array->flags |=
        add_boxes(describer, array, be_reads_rows, footprint, footprint->reads) ? 0 : BE_READS_ANY;
    array->flags |= add_boxes(describer, array, be_writes_rows, footprint, footprint->writes)
                        ? 0
                        : BE_WRITES_ANY;
    may_be_sure &= !(array->flags & (BE_READS_ANY | BE_WRITES_ANY));
    array->is_filled = may_be_sure && holds(describer, footprint->is_filled);
    array->uses_pieces = may_be_sure && holds(describer, footprint->uses_boxes);
    array->fills_pieces = may_be_sure && holds(describer, footprint->fills_boxes);
    if (footprint_writes(footprint) &&
        (array->element_bytes == 0 || element_bytes < array->element_bytes)) {
        array->element_bytes = element_bytes;
    }
}

void arrays_describe(Arrays *arrays, const Decompiled *code, const Edition *edition,
                     GHashTable *bound, Module *scratch)
{
    const Describer describer = { edition, arrays, bound, scratch };
    const ArrayPlace *places = edition->kernels.places;
    g_autofree int *n_views = g_new0(int, arrays->count);

    for (BeArray *array = arrays->list; array < arrays->list + arrays->count; array++) {
        *array =
            (BeArray){ .name = array->name, .host = array->host, .size_bytes = array->size_bytes };
    }
    arrays->list[arrays->count - 1].flags = edition->may_fault ? BE_READS_ANY | BE_WRITES_ANY : 0;
    for (guint i = 0; i < code->params->len; i++) {
        const Var *param = edition->code.function->params->pdata[i];
        const Footprint *footprint = footprint_of(edition->code.footprints, param);
        int slot = arrays->slots[i];

        if (footprint != NULL) {
            /* An iteration that fails leaves its elements as they were. */
            add_footprint(&describer, &arrays->list[slot], footprint,
                          n_views[slot]++ == 0 && !edition->may_fault);
        }
        if (edition->code.params[i].is_atomic) {
            arrays->list[slot].flags |= BE_ATOMIC;
            arrays->list[slot].update = edition->updates[i];
        }
        if (places != NULL && places[i].space != SPACE_GLOBAL) {
            arrays->list[slot].place = (BePlace){ (BeSpace)places[i].space, (BeType)param->type,
                                                  evaluate(&describer, places[i].pitch)->integer,
                                                  places[i].phase, places[i].is_on_trial };
        }
    }
}

Arrays *arrays_new(const Decompiled *code, const Edition *edition, BeCilValue *values,
                   Module *scratch)
{
    guint n_params = code->params->len;
    Arrays *arrays = module_allocate(scratch, sizeof *arrays);

    arrays->list = module_allocate(scratch, (n_params + 1) * sizeof *arrays->list);
    arrays->slots = module_allocate(scratch, (n_params + 1) * sizeof *arrays->slots);
    for (guint i = 0; i < n_params; i++) {
        const Param *param = code->params->pdata[i];

        arrays->slots[i] = param->kind == PARAM_MEMORY
                               ? slot_for(arrays, code, &edition->version->facts, i, values)
                               : -1;
    }
    arrays->slots[n_params] = (int)arrays->count;
    arrays->list[arrays->count++] =
        (BeArray){ .name = "fault", .host = &arrays->fault, .size_bytes = sizeof arrays->fault };
    g_autoptr(GHashTable) bound = facts_bind(code, edition->code.function, values, scratch);

    arrays_describe(arrays, code, edition, bound, scratch);
    for (guint i = 0; i < n_params; i++) {
        const Input *input = ((const Param *)code->params->pdata[i])->input;

        if (arrays->slots[i] >= 0) {
            values[input->index].element_bytes = arrays->list[arrays->slots[i]].element_bytes;
            values[input->index].is_atomic =
                (arrays->list[arrays->slots[i]].flags & BE_ATOMIC) != 0;
            values[input->index].update = arrays->list[arrays->slots[i]].update;
        }
    }
    return arrays;
}

double arrays_count_bytes(const Decompiled *code, const BeCilValue *values, double *used_bytes)
{
    double moved_bytes = 0;

    *used_bytes = 0;
    for (guint i = 0; i < code->inputs->len; i++) {
        const Input *input = code->inputs->pdata[i];
        double size_bytes =
            input->is_followed && input->rank > 0 ? (double)size_of(input, values) : 0;

        *used_bytes += size_bytes;
        moved_bytes += values[i].is_kept ? 0 : input->is_written ? 2 * size_bytes : size_bytes;
    }
    return moved_bytes;
}
