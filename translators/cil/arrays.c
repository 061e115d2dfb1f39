/* Describes a call's memory to the run time. */
#include "translators/cil/method.h"

#include "translators/core/build.h"
#include "translators/core/fold.h"
#include "translators/core/footprint.h"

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
                   .host = input->kind == INPUT_ARRAY || input->kind == INPUT_LENGTHS
                               ? value->address
                               : &value->bits,
                   .size_bytes = size_of(input, values) };
    return (int)arrays->count++;
}

/* Returns false if any element may be meant. */
static bool add_boxes(BeArray *array, void (*widen)(BeArray *, long long, long long, size_t),
                      const GPtrArray *boxes, Type type, GHashTable *bound, Module *scratch)
{
    long long count = array->size_bytes / (long long)type_size(type);

    for (guint i = 0; boxes != NULL && i < boxes->len; i++) {
        const Box *box = boxes->pdata[i];

        if (expr_is_integer(expr_fold(scratch, box->when, bound), false)) {
            continue;
        }
        const Expr *first = expr_fold(scratch, box->first, bound);
        const Expr *end = expr_fold(scratch, box->end, bound);

        if (first->kind != EXPR_CONSTANT || end->kind != EXPR_CONSTANT) {
            return false;
        }
        widen(array, CLAMP(first->integer, 0, count), CLAMP(end->integer, 0, count),
              type_size(type));
    }
    return boxes != NULL;
}

static void add_footprint(BeArray *array, const Footprint *footprint, bool may_be_filled,
                          GHashTable *bound, Module *scratch)
{
    Type type = footprint->array->type;

    array->flags |=
        add_boxes(array, be_reads, footprint->reads, type, bound, scratch) ? 0 : BE_READS_ANY;
    array->flags |=
        add_boxes(array, be_writes, footprint->writes, type, bound, scratch) ? 0 : BE_WRITES_ANY;
    array->is_filled = may_be_filled && !(array->flags & BE_WRITES_ANY) &&
                       footprint->is_filled != NULL &&
                       expr_is_integer(expr_fold(scratch, footprint->is_filled, bound), true);
}

static void add_footprints(const Decompiled *code, const Edition *edition, const BeCilValue *values,
                           Arrays *arrays, Module *scratch)
{
    const Function *function = module_entry(edition->version->module);
    g_autoptr(GHashTable) bound = facts_bind(code, function, values, scratch);
    g_autofree int *n_views = g_new0(int, arrays->count + 1);

    for (guint i = 0; i < code->params->len; i++) {
        const Footprint *footprint = footprint_of(edition->footprints, function->params->pdata[i]);
        int slot = arrays->slots[i];

        if (footprint != NULL) {
            /* An iteration that fails leaves its elements as they were. */
            add_footprint(&arrays->list[slot], footprint,
                          n_views[slot]++ == 0 && edition->version->n_kept == 0, bound, scratch);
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
    add_footprints(code, edition, values, arrays, scratch);
    arrays->slots[n_params] = (int)arrays->count;
    arrays->list[arrays->count++] =
        (BeArray){ .name = "fault",
                   .host = &arrays->fault,
                   .size_bytes = sizeof arrays->fault,
                   .flags = edition->version->n_kept > 0 ? BE_READS_ANY | BE_WRITES_ANY : 0 };
    return arrays;
}

double arrays_count_bytes(const Decompiled *code, const BeCilValue *values, double *used_bytes)
{
    double written_bytes = 0;

    *used_bytes = 0;
    for (guint i = 0; i < code->inputs->len; i++) {
        const Input *input = code->inputs->pdata[i];
        double size_bytes =
            input->is_followed && input->rank > 0 ? (double)size_of(input, values) : 0;

        *used_bytes += size_bytes;
        written_bytes += input->is_written ? size_bytes : 0;
    }
    return *used_bytes + written_bytes;
}
