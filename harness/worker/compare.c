/* The rule by which a call is right or wrong. */
#include "harness/worker/compare.h"

#include <math.h>
#include <string.h>

#define FLOAT_TOLERANCE 1e-4
#define DOUBLE_TOLERANCE 1e-10
#define EXCUSE_FACTOR 4

/* Blocks that match to the bit, as most do, need no arithmetic. */
#define BLOCK_ELEMENTS ((size_t)1024)

static double load_real(Scalar type, const char *address)
{
    float narrow;
    double wide;

    if (type == SCALAR_F32) {
        memcpy(&narrow, address, sizeof narrow);
        return narrow;
    }
    memcpy(&wide, address, sizeof wide);
    return wide;
}

static size_t offset_of(const Argument *argument, size_t index, int field)
{
    return index * argument->element.size_bytes + argument->element.fields[field].offset_bytes;
}

/* Appends a place as in "grid[3][7]" or "bodies[5].x". */
static void append_place(GString *out, const Argument *argument, size_t index, int field)
{
    size_t stride = argument->count;

    g_string_append(out, argument->role == ROLE_RESULT ? "the return value" : argument->name);
    for (int dim = 0; dim < argument->rank; dim++) {
        stride /= argument->extents[dim];
        g_string_append_printf(out, "[%zu]", index / stride);
        index %= stride;
    }
    g_string_append(out, argument->element.fields[field].path);
}

/* Never NaN: values that are not finite are either no error at all, or an infinite one. */
static double error_of(double got, double ref, double rms)
{
    if (got == ref || (isnan(got) && isnan(ref))) {
        return 0;
    }
    if (!isfinite(got) || !isfinite(ref)) {
        return INFINITY;
    }
    return fabs(got / 2 - ref / 2) / (fabs(ref) / 2 + rms / 2 + DBL_TRUE_MIN);
}

static double tolerance_of(const Argument *argument, Scalar type)
{
    if (argument->tolerance >= 0) {
        return argument->tolerance;
    }
    return type == SCALAR_F32 ? FLOAT_TOLERANCE : DOUBLE_TOLERANCE;
}

static bool is_excused(const Expected *expected, size_t offset, int field, double got)
{
    const Scale *scale = &expected->scales[field];

    return expected->widened != NULL &&
           error_of(got, load_real(SCALAR_F32, expected->widened + offset), scale->rms) <=
               EXCUSE_FACTOR * scale->reference_error;
}

/* Returns the first wrong index in [start, end), or `end`. */
static size_t first_wrong_real(const Argument *argument, int field, const char *got,
                               const Expected *expected, size_t start, size_t end, Tally *tally)
{
    Scalar type = argument->element.fields[field].type;
    double tolerance = tolerance_of(argument, type);
    double rms = expected->scales[field].rms;
    double worst = tally->max_error;
    size_t index = start;

    for (; index < end; index++) {
        size_t offset = offset_of(argument, index, field);
        double value = load_real(type, got + offset);
        double error = error_of(value, load_real(type, expected->answer + offset), rms);

        worst = error > worst ? error : worst;
        if (error > tolerance) {
            tally->is_float_miss = type == SCALAR_F32 && isfinite(error);
            if (!tally->is_float_miss || !is_excused(expected, offset, field, value)) {
                break;
            }
            tally->excused = true;
        }
    }
    tally->max_error = worst;
    return index;
}

static size_t first_different(const Argument *argument, int field, const char *got,
                              const char *wanted, size_t start, size_t end)
{
    size_t size_bytes = scalar_size(argument->element.fields[field].type);

    for (; start < end; start++) {
        size_t offset = offset_of(argument, start, field);

        if (memcmp(got + offset, wanted + offset, size_bytes) != 0) {
            break;
        }
    }
    return start;
}

static void describe_difference(GString *reason, const Argument *argument, size_t index, int field,
                                const char *got, const char *wanted)
{
    Scalar type = argument->element.fields[field].type;
    size_t offset = offset_of(argument, index, field);

    g_string_assign(reason, argument->role == ROLE_INPUT ? "it changes a const input: " : "");
    append_place(reason, argument, index, field);
    g_string_append_printf(reason, " is %s, expected %s", scalar_to_text(type, got + offset).text,
                           scalar_to_text(type, wanted + offset).text);
}

static bool compare_block(const Argument *argument, const char *got, const Expected *expected,
                          size_t start, size_t end, Tally *tally, GString *reason)
{
    for (int field = 0; field < argument->element.n_fields; field++) {
        bool is_real = scalar_is_real(argument->element.fields[field].type);
        size_t wrong = is_real
                           ? first_wrong_real(argument, field, got, expected, start, end, tally)
                           : first_different(argument, field, got, expected->answer, start, end);

        if (wrong < end) {
            tally->is_float_miss = tally->is_float_miss && is_real;
            describe_difference(reason, argument, wrong, field, got, expected->answer);
            return false;
        }
    }
    return true;
}

bool compare_output(const Argument *argument, const char *got, const Expected *expected,
                    Tally *tally, GString *reason)
{
    size_t element_bytes = argument->element.size_bytes;

    for (size_t start = 0; start < argument->count; start += BLOCK_ELEMENTS) {
        size_t count = MIN(BLOCK_ELEMENTS, argument->count - start);

        if (memcmp(got + start * element_bytes, expected->answer + start * element_bytes,
                   count * element_bytes) != 0 &&
            !compare_block(argument, got, expected, start, start + count, tally, reason)) {
            return false;
        }
        tally->compared += count * (size_t)argument->element.n_fields;
    }
    return true;
}

bool compare_input(const Argument *argument, const char *got, const char *input, GString *reason)
{
    if (memcmp(got, input, argument->size_bytes) == 0) {
        return true;
    }
    for (int field = 0; field < argument->element.n_fields; field++) {
        size_t changed = first_different(argument, field, got, input, 0, argument->count);

        if (changed < argument->count) {
            describe_difference(reason, argument, changed, field, got, input);
            return false;
        }
    }
    return true; /* only padding differs */
}

bool compare_find_scales(const Argument *argument, const char *answer, Scale *scales)
{
    bool all_finite = true;

    for (int field = 0; field < argument->element.n_fields; field++) {
        Scalar type = argument->element.fields[field].type;
        long double sum = 0; /* the square of a double may not fit in one */
        size_t n_finite = 0;

        if (!scalar_is_real(type)) {
            continue;
        }
        for (size_t index = 0; index < argument->count; index++) {
            double value = load_real(type, answer + offset_of(argument, index, field));

            if (isfinite(value)) {
                sum += (long double)value * value;
                n_finite++;
            }
        }
        scales[field].rms = n_finite > 0 ? (double)sqrtl(sum / (long double)n_finite) : 0;
        all_finite = all_finite && n_finite == argument->count;
    }
    return all_finite;
}

void compare_find_reference_errors(const Argument *argument, const char *answer,
                                   const char *widened, Scale *scales)
{
    for (int field = 0; field < argument->element.n_fields; field++) {
        if (argument->element.fields[field].type != SCALAR_F32) {
            continue;
        }
        for (size_t index = 0; index < argument->count; index++) {
            size_t offset = offset_of(argument, index, field);
            double error = error_of(load_real(SCALAR_F32, answer + offset),
                                    load_real(SCALAR_F32, widened + offset), scales[field].rms);

            if (isfinite(error)) {
                scales[field].reference_error = fmax(scales[field].reference_error, error);
            }
        }
    }
}
