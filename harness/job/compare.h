/* compare.h: how far one value is from another, and what to say when it is too far. */
#pragma once

#include "signature/size.h"

#include <math.h>
#include <string.h>

/* One number within an argument. */
typedef struct {
    size_t index;
    int field;
    Scalar type;
    size_t offset_bytes;
} Place;

static inline Place place_at(const Argument *argument, size_t index, int field)
{
    const Element *element = &argument->element;

    return (Place){ index, field, element->fields[field].type,
                    index * element->size_bytes + element->fields[field].offset_bytes };
}

static inline Place place_after(const Argument *argument, Place place)
{
    return place.field + 1 < argument->element.n_fields
               ? place_at(argument, place.index, place.field + 1)
               : place_at(argument, place.index + 1, 0);
}

/* Goes through the numbers of the elements from `start` to before `end`. */
#define FOR_PLACES(place, argument, start, end)                                                    \
    for (Place place = place_at(argument, start, 0); (place).index < (end);                        \
         (place) = place_after(argument, place))

static inline bool place_is_real(Place place)
{
    return place.type >= SCALAR_F32;
}

static inline double place_load(Place place, const char *values)
{
    float narrow;
    double wide;

    if (place.type == SCALAR_F32) {
        memcpy(&narrow, values + place.offset_bytes, sizeof narrow);
        return narrow;
    }
    if (place.type == SCALAR_F64) {
        memcpy(&wide, values + place.offset_bytes, sizeof wide);
        return wide;
    }
    Number number = scalar_load(place.type, values + place.offset_bytes);
    return place.type == SCALAR_U64 ? (double)(uint64_t)number.integer : number_as_real(number);
}

double compare_integers(Place place, const char *values, const char *others);

/* Never NaN: values that are not finite are either no distance apart, or an infinite one. */
static inline double compare_distance(Place place, const char *values, const char *others)
{
    if (!place_is_real(place)) {
        return compare_integers(place, values, others);
    }
    double value = place_load(place, values);
    double other = place_load(place, others);
    double distance = fabs(value - other);

    if (!isnan(distance)) {
        return distance;
    }
    return value == other || (isnan(value) && isnan(other)) ? 0 : INFINITY;
}

/* The magnitude that a tolerance is relative to; 0 for NaN and infinity. */
static inline double compare_size(Place place, const char *answer)
{
    double size = fabs(place_load(place, answer));

    return isfinite(size) ? size : 0;
}

/* Both are 0 for an integer. */
double compare_default_tolerance(Scalar type);
double compare_tolerance(const Argument *argument, Scalar type);

/* Whether the value is within the tolerance of the answer, relative to the answer's size alone. */
bool compare_is_near(const Argument *argument, Place place, const char *values, const char *answer);
bool compare_are_near(const Argument *argument, const char *values, const char *answer);

/* Sets `reason` to the place and both values. */
void compare_describe(GString *reason, const Argument *argument, Place place, const char *got,
                      const char *wanted);

/* Returns false, with such a reason, if any bit of a const array has changed. */
bool compare_input(const Argument *argument, const char *got, const char *input, GString *reason);

/* Returns, say, "'grid'" or "the return value". The caller frees the result with g_free(). */
char *compare_name(const Argument *argument);
