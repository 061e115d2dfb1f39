/* The C arithmetic types that a workload's data may have, and values of them. */
#include "signature/base/scalar.h"

#include <float.h>
#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *c_name;
    size_t size;
    int64_t min;
    int64_t max;
} scalars[] = {
    [SCALAR_BOOL] = { "_Bool", 1, 0, 1 },
    [SCALAR_I8] = { "signed char", 1, INT8_MIN, INT8_MAX },
    [SCALAR_U8] = { "unsigned char", 1, 0, UINT8_MAX },
    [SCALAR_I16] = { "short", 2, INT16_MIN, INT16_MAX },
    [SCALAR_U16] = { "unsigned short", 2, 0, UINT16_MAX },
    [SCALAR_I32] = { "int", 4, INT32_MIN, INT32_MAX },
    [SCALAR_U32] = { "unsigned", 4, 0, UINT32_MAX },
    [SCALAR_I64] = { "long long", 8, INT64_MIN, INT64_MAX },
    [SCALAR_U64] = { "unsigned long long", 8, 0, INT64_MAX },
    [SCALAR_F32] = { "float", 4, 0, 0 },
    [SCALAR_F64] = { "double", 8, 0, 0 },
    [SCALAR_F16] = { "_Float16", 2, 0, 0 },
};

typedef union {
    int8_t i8;
    uint8_t u8;
    int16_t i16;
    uint16_t u16;
    int32_t i32;
    uint32_t u32;
    int64_t i64;
    _Float16 f16;
    float f32;
    double f64;
} Bits;

size_t scalar_size(Scalar type)
{
    return scalars[type].size;
}

const char *scalar_c_name(Scalar type)
{
    return scalars[type].c_name;
}

bool scalar_is_real(Scalar type)
{
    return type >= SCALAR_F32;
}

double scalar_largest(Scalar type)
{
    return type == SCALAR_F16 ? 65504 : type == SCALAR_F32 ? FLT_MAX : DBL_MAX;
}

bool scalar_convert(Scalar type, Number *number)
{
    if (scalar_is_real(type)) {
        *number = number_real(number_as_real(*number));
        return fabs(number->real) <= scalar_largest(type);
    }
    if (number->is_real) {
        if (number->real != floor(number->real) || fabs(number->real) >= 0x1p63) {
            return false;
        }
        *number = number_integer((int64_t)number->real);
    }
    return number->integer >= scalars[type].min && number->integer <= scalars[type].max;
}

void scalar_store(Scalar type, void *address, Number number)
{
    Bits bits = { .i64 = number.integer };

    if (type == SCALAR_F32) {
        bits.f32 = (float)number.real;
    } else if (type == SCALAR_F64) {
        bits.f64 = number.real;
    } else if (type == SCALAR_F16) {
        bits.f16 = (_Float16)number.real;
    } else if (scalar_size(type) == 1) {
        bits.u8 = (uint8_t)number.integer;
    } else if (scalar_size(type) == 2) {
        bits.u16 = (uint16_t)number.integer;
    } else if (scalar_size(type) == 4) {
        bits.u32 = (uint32_t)number.integer;
    }
    memcpy(address, &bits, scalar_size(type));
}

Number scalar_load(Scalar type, const void *address)
{
    Bits bits = { .i64 = 0 };

    memcpy(&bits, address, scalar_size(type));
    switch (type) {
    case SCALAR_I8:
        return number_integer(bits.i8);
    case SCALAR_BOOL:
    case SCALAR_U8:
        return number_integer(bits.u8);
    case SCALAR_I16:
        return number_integer(bits.i16);
    case SCALAR_U16:
        return number_integer(bits.u16);
    case SCALAR_I32:
        return number_integer(bits.i32);
    case SCALAR_U32:
        return number_integer(bits.u32);
    case SCALAR_F16:
        return number_real((double)bits.f16);
    case SCALAR_F32:
        return number_real(bits.f32);
    case SCALAR_F64:
        return number_real(bits.f64);
    default:
        return number_integer(bits.i64);
    }
}

NumberText scalar_to_text(Scalar type, const void *address)
{
    Number number = scalar_load(type, address);
    NumberText result = number_to_text(number);

    if (type == SCALAR_F32 || type == SCALAR_F16) {
        g_ascii_formatd(result.text, sizeof result.text, type == SCALAR_F16 ? "%.5g" : "%.9g",
                        number.real);
    } else if (type == SCALAR_U64) {
        g_snprintf(result.text, sizeof result.text, "%" PRIu64, (uint64_t)number.integer);
    }
    return result;
}

Number number_integer(int64_t value)
{
    return (Number){ .integer = value };
}

Number number_real(double value)
{
    return (Number){ .is_real = true, .real = value };
}

double number_as_real(Number number)
{
    return number.is_real ? number.real : (double)number.integer;
}

NumberText number_to_text(Number number)
{
    NumberText result;

    if (!number.is_real) {
        g_snprintf(result.text, sizeof result.text, "%" PRId64, number.integer);
        return result;
    }
    g_ascii_formatd(result.text, sizeof result.text, "%.15g", number.real);
    if (g_ascii_strtod(result.text, NULL) != number.real) {
        g_ascii_formatd(result.text, sizeof result.text, "%.17g", number.real);
    }
    return result;
}
