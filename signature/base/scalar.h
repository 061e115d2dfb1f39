/* scalar.h: the C arithmetic types that a workload's data may have, and values of them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    SCALAR_BOOL,
    SCALAR_I8,
    SCALAR_U8,
    SCALAR_I16,
    SCALAR_U16,
    SCALAR_I32,
    SCALAR_U32,
    SCALAR_I64,
    SCALAR_U64,
    SCALAR_F32,
    SCALAR_F64,
    SCALAR_F16,
} Scalar;

/* A value that is exact whichever kind it is. Only the member named by `is_real` is meaningful. */
typedef struct {
    bool is_real;
    int64_t integer;
    double real;
} Number;

/* Holds any number or scalar as text. */
typedef struct {
    char text[40];
} NumberText;

size_t scalar_size(Scalar type);
const char *scalar_c_name(Scalar type);
bool scalar_is_real(Scalar type);

/* The largest finite value of a real type. */
double scalar_largest(Scalar type);

/* Converts `number` in place. Returns false if `type` cannot hold it. */
bool scalar_convert(Scalar type, Number *number);

/* `address` need not be aligned. A stored number must have passed scalar_convert(). */
void scalar_store(Scalar type, void *address, Number number);
Number scalar_load(Scalar type, const void *address);

/* Prints the value at `address` with enough digits to tell it from its neighbours. */
NumberText scalar_to_text(Scalar type, const void *address);

Number number_integer(int64_t value);
Number number_real(double value);
double number_as_real(Number number);
NumberText number_to_text(Number number);
