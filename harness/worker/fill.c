/* Makes seeded inputs. */
#include "harness/worker/fill.h"

#include <math.h>
#include <string.h>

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
