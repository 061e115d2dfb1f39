/* Shows an argument as a flat list of values, as all formats see it. */
#include "harness/data/format.h"

#include <string.h>

size_t value_count(const Argument *argument)
{
    return argument->count * (size_t)argument->element.n_fields;
}

Scalar value_type(const Argument *argument, size_t index)
{
    return argument->element.fields[index % (size_t)argument->element.n_fields].type;
}

size_t value_offset(const Argument *argument, size_t index)
{
    const Element *element = &argument->element;
    size_t n_fields = (size_t)element->n_fields;

    return index / n_fields * element->size_bytes + element->fields[index % n_fields].offset_bytes;
}

int value_shape(const Argument *argument, size_t shape[MAX_RANK + 1])
{
    memcpy(shape, argument->extents, sizeof argument->extents);
    shape[argument->rank] = (size_t)argument->element.n_fields;
    return argument->rank + (argument->element.n_fields > 1);
}

char *shape_to_text(int rank, const size_t *shape)
{
    GString *text = g_string_new(rank > 0 ? "" : "a single number");

    for (int dim = 0; dim < rank; dim++) {
        g_string_append_printf(text, "%s%zu", dim > 0 ? " x " : "", shape[dim]);
    }
    return g_string_free(text, FALSE);
}

bool element_check_uniform(const Element *element, GError **error)
{
    for (int i = 1; i < element->n_fields; i++) {
        if (element->fields[i].type != element->fields[0].type) {
            return harness_fail(error,
                                "the struct's fields differ in type; use a text file, with a "
                                "line for each struct");
        }
    }
    return true;
}
