/* Finds and keeps the values that miss their answers. */
#include "harness/job/misses.h"

#include "harness/job/compare.h"

static size_t argument_bytes(const Argument *argument)
{
    size_t size_bytes = misses_count_blocks(argument) * sizeof(Calls) + argument->size_bytes;

    return role_is_checked(argument->role) ? (size_bytes / sizeof(Calls) + 1) * sizeof(Calls) : 0;
}

static size_t bytes_before(const Size *size, int argument)
{
    size_t total = 0;

    for (int i = 0; i < argument; i++) {
        total += argument_bytes(&size->arguments[i]);
    }
    return total;
}

size_t misses_bytes(const Size *size)
{
    return N_DATA_SETS * bytes_before(size, size->n_arguments);
}

Misses misses_in(char *memory, const Size *size, DataSet set, int argument)
{
    char *start =
        memory + set * bytes_before(size, size->n_arguments) + bytes_before(size, argument);

    return (Misses){ start + misses_count_blocks(&size->arguments[argument]) * sizeof(Calls),
                     (Calls *)start };
}

static void keep(Misses misses, const Argument *argument, Place place, const char *got,
                 const char *answer, int call)
{
    Calls *calls = &misses.blocks[place.index / BLOCK_ELEMENTS];

    if (calls->first == 0) {
        size_t start = place.index / BLOCK_ELEMENTS * BLOCK_ELEMENTS;
        size_t element_bytes = argument->element.size_bytes;

        memcpy(misses.values + start * element_bytes, answer + start * element_bytes,
               MIN(BLOCK_ELEMENTS, argument->count - start) * element_bytes);
        calls->first = call;
    }
    if (compare_distance(place, got, answer) > compare_distance(place, misses.values, answer)) {
        memcpy(misses.values + place.offset_bytes, got + place.offset_bytes,
               scalar_size(place.type));
        calls->last = call;
    }
}

/* Goes down one field of a block. Returns `worst`, raised by the values that are no misses. */
static double add_field(Misses misses, const Argument *argument, Place place, const char *got,
                        const char *answer, int call, double worst)
{
    size_t end = MIN(place.index + BLOCK_ELEMENTS, argument->count);
    double tolerance = compare_tolerance(argument, place.type);

    for (; place.index < end; place.index++, place.offset_bytes += argument->element.size_bytes) {
        double distance = compare_distance(place, got, answer);
        double size = compare_size(place, answer);

        if (distance > tolerance * size || isinf(distance)) {
            keep(misses, argument, place, got, answer, call);
        } else if (distance > worst * size) {
            worst = distance / size;
        }
    }
    return worst;
}

/* Each is false for infinity and NaN. They are plain enough for the compiler to vectorise. */
static bool floats_are_within(const float *got, const float *answer, float bound)
{
    int n_within = 0;

    for (size_t i = 0; i < BLOCK_ELEMENTS; i++) {
        n_within += fabsf(got[i] - answer[i]) - bound * fabsf(answer[i]) <= 0;
    }
    return n_within == BLOCK_ELEMENTS;
}

static bool doubles_are_within(const double *got, const double *answer, double bound)
{
    int n_within = 0;

    for (size_t i = 0; i < BLOCK_ELEMENTS; i++) {
        n_within += fabs(got[i] - answer[i]) - bound * fabs(answer[i]) <= 0;
    }
    return n_within == BLOCK_ELEMENTS;
}

/* Most blocks match to the bit, or have no error beyond the worst so far. */
static bool has_news(const Argument *argument, const void *got, const void *answer, size_t count,
                     double worst)
{
    const Element *element = &argument->element;
    Scalar type = element->fields[0].type;
    double bound = fmin(worst, compare_tolerance(argument, type));

    if (memcmp(got, answer, count * element->size_bytes) == 0) {
        return false;
    }
    if (count < BLOCK_ELEMENTS || element->size_bytes != scalar_size(type) ||
        !scalar_is_real(type) || type == SCALAR_F16) {
        return true;
    }
    return type == SCALAR_F32 ? !floats_are_within(got, answer, (float)bound)
                              : !doubles_are_within(got, answer, bound);
}

double misses_add(Misses misses, const Argument *argument, const char *got, const char *answer,
                  int call, double worst)
{
    for (size_t start = 0; start < argument->count; start += BLOCK_ELEMENTS) {
        size_t offset = start * argument->element.size_bytes;
        bool is_new = has_news(argument, got + offset, answer + offset,
                               MIN(BLOCK_ELEMENTS, argument->count - start), worst);

        for (int field = 0; is_new && field < argument->element.n_fields; field++) {
            worst = add_field(misses, argument, place_at(argument, start, field), got, answer, call,
                              worst);
        }
    }
    return worst;
}
