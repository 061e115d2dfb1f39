/* Finds and keeps the values that miss their answers. */
#include "harness/worker/misses.h"

#include "harness/worker/compare.h"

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
                     (Calls *)(void *)start };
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

double misses_add(Misses misses, const Argument *argument, const char *got, const char *answer,
                  int call)
{
    size_t element_bytes = argument->element.size_bytes;
    double worst = 0;

    for (size_t start = 0; start < argument->count; start += BLOCK_ELEMENTS) {
        /* Blocks that match to the bit, as most do, need no arithmetic. */
        bool differs = memcmp(got + start * element_bytes, answer + start * element_bytes,
                              MIN(BLOCK_ELEMENTS, argument->count - start) * element_bytes) != 0;

        for (int field = 0; differs && field < argument->element.n_fields; field++) {
            worst = add_field(misses, argument, place_at(argument, start, field), got, answer, call,
                              worst);
        }
    }
    return worst;
}
