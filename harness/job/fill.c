/* Makes seeded inputs. */
#include "harness/job/fill.h"

#include "harness/job/compare.h"

#include <float.h>

/* A part is this many times shorter than its array. */
#define PARTS 32

/* Mixed reals reach this many powers of two from 1, either way. */
#define REAL_OCTAVES 10
/* Mixed integers reach past what a float holds exactly. */
#define INTEGER_BITS 26

/* Steele, Lea and Flood's SplitMix64. GRand is many times slower, which shows on a gigabyte. */
static uint64_t next_random(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);

    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

uint64_t fill_mix(uint64_t state, uint64_t more)
{
    return next_random(&state) ^ more;
}

static void default_range(Scalar type, Number *low, Number *high)
{
    int64_t span = scalar_size(type) <= 2 ? INT64_C(1) << (8 * scalar_size(type)) : 1000;
    int64_t first = type == SCALAR_I8 || type == SCALAR_I16 ? -span / 2 : 0;

    *low = scalar_is_real(type) ? number_real(0.5) : number_integer(first);
    *high = scalar_is_real(type) ? number_real(1.5)
                                 : number_integer(type == SCALAR_BOOL ? 1 : first + span - 1);
}

/* Reals lie in [low, high), also after rounding. */
static void fill_reals(char *at, size_t count, size_t stride, Scalar type, Number low, Number high,
                       uint64_t state)
{
    for (size_t i = 0; i < count; i++, at += stride) {
        double fraction = (double)(next_random(&state) >> 11) * 0x1p-53;
        double value = low.real + (high.real - low.real) * fraction;

        if (type == SCALAR_F32) {
            float narrow = (float)value < (float)high.real ? (float)value : (float)low.real;

            memcpy(at, &narrow, sizeof narrow);
        } else if (type == SCALAR_F16) {
            scalar_store(type, at, number_real(value));
            scalar_store(type, at,
                         scalar_load(type, at).real < high.real ? number_real(value) : low);
        } else {
            value = value < high.real ? value : low.real;
            memcpy(at, &value, sizeof value);
        }
    }
}

/* Integers include both ends. */
static void fill_integers(char *at, size_t count, size_t stride, Scalar type, Number low,
                          Number high, uint64_t state)
{
    uint64_t span = (uint64_t)high.integer - (uint64_t)low.integer + 1;

    for (size_t i = 0; i < count; i++, at += stride) {
        uint64_t offset = span != 0 ? next_random(&state) % span : next_random(&state);

        scalar_store(type, at, number_integer((int64_t)((uint64_t)low.integer + offset)));
    }
}

void fill_random(void *memory, size_t count, const Argument *argument, uint64_t seed,
                 unsigned stream)
{
    const Element *element = &argument->element;
    uint64_t state = fill_mix(fill_mix(seed, stream), g_str_hash(argument->name));

    for (int i = 0; i < element->n_fields; i++) {
        Scalar type = element->fields[i].type;
        Number low = argument->low;
        Number high = argument->high;

        if (!argument->has_range) {
            default_range(type, &low, &high);
        }
        scalar_convert(type, &low);
        scalar_convert(type, &high);
        (scalar_is_real(type) ? fill_reals : fill_integers)(
            (char *)memory + element->fields[i].offset_bytes, count, element->size_bytes, type, low,
            high, fill_mix(fill_mix(state, (uint64_t)i), 0));
    }
}

static uint64_t state_for(const Argument *argument, uint64_t seed)
{
    return fill_mix(fill_mix(~seed, g_str_hash(argument->name)), 0);
}

void fill_part(char *memory, const Argument *argument, uint64_t seed, unsigned stream)
{
    size_t count = argument->count / PARTS + 1;
    uint64_t state = state_for(argument, fill_mix(seed, stream));

    if (argument->count > count + 1) {
        size_t start = 1 + next_random(&state) % (argument->count - count - 1);

        fill_random(memory + start * argument->element.size_bytes, count, argument, seed, stream);
    }
}

/*
 * Of sixteen values, one is zero, three are small and two large. Large ones drown the rest in sums
 * and maxima, so an array's first quarter has none; its integers are all small, and so often equal.
 */
static unsigned draw_trait(const Argument *argument, Place place, uint64_t bits)
{
    bool is_calm = place.index < argument->count / 4;
    unsigned lot = bits % 16;
    unsigned sign = bits >> 63 ? TRAIT_SIGNS : 0;

    /* A lone number that is zero or tiny could switch off all that it multiplies. */
    if (argument->count == 1) {
        return TRAIT_SIGNS;
    }
    return sign | (lot < 1                                         ? TRAIT_ZEROS
                   : lot < 4 || (is_calm && !place_is_real(place)) ? TRAIT_SMALL
                   : lot < 6 && !is_calm                           ? TRAIT_LARGE
                                                                   : 0);
}

static Number mix_real(double value, unsigned traits, uint64_t bits)
{
    int octaves = 1 + (int)(bits % REAL_OCTAVES);

    value = traits & TRAIT_ZEROS   ? 0
            : traits & TRAIT_SMALL ? ldexp(value, -octaves)
            : traits & TRAIT_LARGE ? ldexp(value, octaves)
                                   : value;
    return number_real(traits & TRAIT_SIGNS ? 0 - value : value);
}

/* Narrow types start with all their values, so they only gain more of the small ones. */
static Number mix_integer(Scalar type, int64_t value, unsigned traits, uint64_t bits)
{
    bool is_wide = scalar_size(type) > 2;
    bool is_signed = type == SCALAR_I32 || type == SCALAR_I64;

    if (traits & TRAIT_ZEROS) {
        value = 0;
    } else if (traits & TRAIT_SMALL) {
        value = 1 + (int64_t)(bits % 4);
    } else if (traits & TRAIT_LARGE && is_wide) {
        value += (int64_t)((bits >> 8) % (UINT64_C(1) << INTEGER_BITS) >> bits % 16);
    }
    return number_integer(traits & TRAIT_SIGNS && is_signed ? -value : value);
}

void fill_traits(char *memory, const Argument *argument, uint64_t seed, unsigned traits)
{
    uint64_t state = state_for(argument, seed);

    FOR_PLACES (place, argument, 0, traits != 0 ? argument->count : 0) {
        uint64_t bits = next_random(&state);
        char *at = memory + place.offset_bytes;
        Number value = scalar_load(place.type, at);
        unsigned own = traits & draw_trait(argument, place, bits);

        if (place.type != SCALAR_BOOL) {
            scalar_store(place.type, at,
                         value.is_real ? mix_real(value.real, own, bits >> 4)
                                       : mix_integer(place.type, value.integer, own, bits >> 4));
        }
    }
}

/* A half has 13 bits fewer than a float, and so moves further, but by no more than four of its
 * ulps. */
#define FLOAT_ULPS_PER_HALF_ULP 0x1p13
#define MOST_FOR_HALF 0x1p-8

void fill_disturb(char *memory, const Argument *argument, uint64_t seed, double float_amount,
                  double double_amount)
{
    uint64_t state = state_for(argument, seed);

    FOR_PLACES (place, argument, 0, argument->count) {
        if (!place_is_real(place)) {
            continue;
        }
        double amount = place.type == SCALAR_F64 ? double_amount
                        : place.type == SCALAR_F32
                            ? float_amount
                            : fmin(float_amount * FLOAT_ULPS_PER_HALF_ULP, MOST_FOR_HALF);
        double draw = (double)(next_random(&state) >> 11) * 0x1p-53 - 0.5;
        double value = place_load(place, memory) * (1 + (draw + copysign(0.5, draw)) * amount);

        if (fabs(value) <= scalar_largest(place.type)) {
            scalar_store(place.type, memory + place.offset_bytes, number_real(value));
        }
    }
}

#define VARIATION 0x1p-4

void fill_vary(char *memory, const Argument *argument, uint64_t seed, bool moves_whole_numbers)
{
    uint64_t state = state_for(argument, seed);

    FOR_PLACES (place, argument, 0, argument->count) {
        double value = place_is_real(place) ? place_load(place, memory) : NAN;
        double move = VARIATION * (double)(next_random(&state) >> 11) * 0x1p-53;

        if (isfinite(value) && (value != trunc(value) || moves_whole_numbers)) {
            scalar_store(place.type, memory + place.offset_bytes,
                         number_real(value != trunc(value) ? value * (1 - move)
                                                           : value + copysign(move, value)));
        }
    }
}
