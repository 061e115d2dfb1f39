/* Compares values, and describes their differences. */
#include "harness/job/compare.h"

#define HALF_TOLERANCE 4e-3 /* four units in the last place */
#define FLOAT_TOLERANCE 1e-4
#define DOUBLE_TOLERANCE 1e-10

#define RESULT_NAME "the return value"

double compare_integers(Place place, const char *values, const char *others)
{
    int64_t value = scalar_load(place.type, values + place.offset_bytes).integer;
    int64_t other = scalar_load(place.type, others + place.offset_bytes).integer;
    bool is_less = place.type == SCALAR_U64 ? (uint64_t)value < (uint64_t)other : value < other;

    return (double)(is_less ? (uint64_t)other - (uint64_t)value
                            : (uint64_t)value - (uint64_t)other);
}

double compare_default_tolerance(Scalar type)
{
    return type == SCALAR_F16   ? HALF_TOLERANCE
           : type == SCALAR_F32 ? FLOAT_TOLERANCE
           : type == SCALAR_F64 ? DOUBLE_TOLERANCE
                                : 0;
}

double compare_tolerance(const Argument *argument, Scalar type)
{
    return argument->tolerance >= 0 && scalar_is_real(type) ? argument->tolerance
                                                            : compare_default_tolerance(type);
}

bool compare_is_near(const Argument *argument, Place place, const char *values, const char *answer)
{
    double distance = compare_distance(place, values, answer);

    return distance == 0 ||
           (isfinite(distance) &&
            distance <= compare_tolerance(argument, place.type) * compare_size(place, answer));
}

bool compare_are_near(const Argument *argument, const char *values, const char *answer)
{
    if (memcmp(values, answer, argument->size_bytes) == 0) {
        return true;
    }
    FOR_PLACES (place, argument, 0, argument->count) {
        if (!compare_is_near(argument, place, values, answer)) {
            return false;
        }
    }
    return true;
}

/* Appends it as in "grid[3][7]" or "bodies[5].x". */
static void append_place(GString *out, const Argument *argument, Place place)
{
    size_t stride = argument->count;

    g_string_append(out, argument->role == ROLE_RESULT ? RESULT_NAME : argument->name);
    for (int dim = 0; dim < argument->rank; dim++) {
        stride /= argument->extents[dim];
        g_string_append_printf(out, "[%zu]", place.index / stride);
        place.index %= stride;
    }
    g_string_append(out, argument->element.fields[place.field].path);
}

void compare_describe(GString *reason, const Argument *argument, Place place, const char *got,
                      const char *wanted)
{
    g_string_assign(reason, argument->role == ROLE_INPUT ? "it changes a const input: " : "");
    append_place(reason, argument, place);
    g_string_append_printf(reason, " is %s, expected %s",
                           scalar_to_text(place.type, got + place.offset_bytes).text,
                           scalar_to_text(place.type, wanted + place.offset_bytes).text);
}

bool compare_input(const Argument *argument, const char *got, const char *input, GString *reason)
{
    if (memcmp(got, input, argument->size_bytes) == 0) {
        return true;
    }
    FOR_PLACES (place, argument, 0, argument->count) {
        size_t at = place.offset_bytes;

        if (memcmp(got + at, input + at, scalar_size(place.type)) != 0) {
            compare_describe(reason, argument, place, got, input);
            return false;
        }
    }
    return true; /* only padding differs */
}

char *compare_name(const Argument *argument)
{
    return argument->role == ROLE_RESULT ? g_strdup(RESULT_NAME)
                                         : g_strdup_printf("'%s'", argument->name);
}
