/* The job that computes a case's answers again, from its source with `float` read as `double`. */
#include "harness/worker/worker.h"

/* Lays the element out as the compiler does a struct of the widened fields. */
static void widen(Argument *argument)
{
    Element *element = &argument->element;
    size_t end = 0;
    size_t alignment = 1;

    for (Field *field = element->fields; field < element->fields + element->n_fields; field++) {
        field->type = field->type == SCALAR_F32 ? SCALAR_F64 : field->type;
        size_t size = scalar_size(field->type);
        field->offset_bytes = (end + size - 1) / size * size;
        end = field->offset_bytes + size;
        alignment = MAX(alignment, size);
    }
    element->size_bytes = (end + alignment - 1) / alignment * alignment;
    argument->size_bytes = argument->count * element->size_bytes;
}

static void convert(const Element *to, char *target, const Element *from, const char *source,
                    size_t count)
{
    for (size_t i = 0; i < count; i++, target += to->size_bytes, source += from->size_bytes) {
        for (int k = 0; k < to->n_fields; k++) {
            scalar_store(to->fields[k].type, target + to->fields[k].offset_bytes,
                         scalar_load(from->fields[k].type, source + from->fields[k].offset_bytes));
        }
    }
}

static void compute(Worker *worker, const Size *wide, DataSet set)
{
    const Argument *narrow = worker->job->size.arguments;
    void **arguments = arena_arguments(worker->arena, 0);

    for (int i = 0; i < wide->n_arguments; i++) {
        convert(&wide->arguments[i].element, arguments[i], &narrow[i].element,
                worker->data.inputs[set][i], narrow[i].count);
    }
    worker_call_reference(worker);
    for (int i = 0; i < wide->n_arguments; i++) {
        if (role_is_checked(narrow[i].role)) {
            convert(&narrow[i].element, worker->data.rerun[i], &wide->arguments[i].element,
                    arguments[i], narrow[i].count);
        }
    }
}

bool job_widened(Worker *worker)
{
    static Size wide;

    wide = worker->job->size;
    for (int i = 0; i < wide.n_arguments; i++) {
        widen(&wide.arguments[i]);
    }
    if (!worker_make_arena(worker, &wide, 1)) {
        return false;
    }
    compute(worker, &wide, worker->job->task.set);
    return true;
}
