/*
 * breakeven-image.h: what shaders, and the code that the translator `image` writes, need beyond
 * <breakeven.h>. OpenGL runs through headless EGL, in a context of its own. Its memory is kept
 * coherent by the same calls as OpenCL's, but one BeCall serves only one of the two.
 *
 * The environment may set BREAKEVEN_GL_DEVICE, an index among EGL's devices; BREAKEVEN_GL_LIMIT,
 * the most texels that a tile may see of one array; and BREAKEVEN_GL_REQUIRED, with which the
 * process ends if there is no OpenGL.
 */
#ifndef BREAKEVEN_IMAGE_H
#define BREAKEVEN_IMAGE_H

#include "breakeven.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { BE_REALS, BE_SIGNED, BE_UNSIGNED } BeElements;

/* How a shader sees an array: as a buffer texture. Elements of 8 bytes are two unsigned ones. */
typedef struct {
    size_t array; /* among the BeArrays */
    BeElements elements;
    unsigned element_bytes;
    unsigned components; /* of a texel: 1, 2 or 4 */
    int is_stored; /* it is an image, and else a sampler; each kind counts its bindings from 0 */
} BeView;

/*
 * GLSL 4.50 without its `#version`, in static storage. It is built with these macros:
 *
 *     BE_GROUP_X, BE_GROUP_Y   the size of a compute shader's groups
 *     BE_IS_ALIGNED            0 if some array begins within a texel; views then have 1 component
 *     BE_ZEROS                 a uint, in which bit i is set only if value i is 0
 *     BE_IS_IEEE               1 if floats keep their denormals, and `/` and sqrt() round correctly
 *
 * Uniform block 0, laid out as std140, has an ivec4 with the tile's first column and row and their
 * ends; then for each view an int, the texel at which its array begins; and then the values.
 */
typedef struct {
    BeProgram *program;
    int is_fragment;
    size_t n_views;
    const BeView *views;
} BeShader;

/* Where a fragment shader's colours go: its pixels are floats, and follow one another in a row. */
typedef struct {
    size_t array;
    unsigned components;
    long long origin; /* of the pixel in row 0 and column 0, in floats */
    long long stride;
} BeColours;

/*
 * Runs a shader for each row and column, in as many tiles as the device's limits need:
 *
 *     BeFrame frame = be_frame(call, &region, &shader, rows, columns, trips);
 *
 *     while (be_next_tile(&frame)) {
 *         BeArray arrays[] = ...;   with what the tile reads and writes
 *         be_shade(&frame, ...);
 *     }
 *     return be_frame_end(&frame);
 *
 * The first tile is the whole frame, and only places the arrays: what it describes is what moves.
 * `call` may be NULL. `trips` bounds those of all loops in one invocation together. A result of 0
 * means what it does of be_region_end().
 */
typedef struct {
    long long first_row, end_row, first_column, end_column;
    void *state; /* the library's */
} BeFrame;

BeFrame be_frame(BeCall *call, BeRegion *region, const BeShader *shader, long long rows,
                 long long columns, double trips);
int be_next_tile(BeFrame *frame);
void be_shade(BeFrame *frame, size_t n_arrays, const BeArray *arrays, size_t n_values,
              const BeArg *values, size_t n_colours, const BeColours *colours);
int be_frame_end(BeFrame *frame);

/* A number that the host reads before a loop, or stores after it. */
typedef struct {
    const char *name;
    const void *host;
    size_t size_bytes;
    int is_written;
} BeScalar;

/*
 * Returns NULL, or why a loop has to run as it was written: things overlap, or an array is null.
 * The text lasts until the thread asks again.
 */
const char *be_check_images(size_t n_arrays, const BeArray *arrays, size_t n_scalars,
                            const BeScalar *scalars);

enum { BE_MAX_LOOPS = 6 };

/* The elements at `origin` plus a multiple of each stride, from 0 up to its count. */
typedef struct {
    int is_write;
    long long origin;
    struct {
        long long stride, count;
    } loops[BE_MAX_LOOPS];
} BeAccess;

/*
 * Whether two iterations of the first `n_parallel` loops, which all accesses share, may use one
 * element that is written.
 */
int be_accesses_meet(size_t n_parallel, size_t n_accesses, const BeAccess *accesses);

/*
 * Whether the pointers at `field` in a table's first `count` entries, which are `entry_bytes`
 * apart, go up in equal steps. It sets that step, unless it has been set to other than 0.
 */
int be_rows_are_even(const void *table, long long entry_bytes, long long field, long long count,
                     long long *pitch_bytes);

/* The values that a variable may have, by interval arithmetic. It is empty if `low > high`. */
typedef struct {
    double low, high;
    int may_be_nan;
} BeInterval;

typedef enum {
    BE_INTERVAL_ADD,
    BE_INTERVAL_SUB,
    BE_INTERVAL_MUL,
    BE_INTERVAL_DIV,
    BE_INTERVAL_MIN,
    BE_INTERVAL_MAX,
    BE_INTERVAL_JOIN,
    BE_INTERVAL_AT_MOST, /* the values of `a` for which `a <= b` can hold */
    BE_INTERVAL_AT_LEAST,
    BE_INTERVAL_NOT_ABOVE, /* and those for which `a > b` can fail */
    BE_INTERVAL_NOT_BELOW,
    BE_INTERVAL_PROVIDED, /* `a`, unless `b` has no value at all */
    BE_INTERVAL_WIDEN,    /* by the relative error `b` */
    BE_INTERVAL_WRAP,     /* `a` if it lies within `b`, and else `b`. NaN is left out */
    BE_INTERVAL_ABS,      /* the rest take only `a` */
    BE_INTERVAL_SQRT,
    BE_INTERVAL_EXP,
    BE_INTERVAL_FLOOR,
    BE_INTERVAL_CEIL,
    BE_INTERVAL_ROUND,
    BE_INTERVAL_TRUNC
} BeIntervalOp;

BeInterval be_interval_of(double low, double high, int may_be_nan);
BeInterval be_interval(BeIntervalOp op, BeInterval a, BeInterval b);

/* Each returns an end of an interval of integers. Those of an empty one are 0 and -1. */
long long be_interval_low(BeInterval a);
long long be_interval_high(BeInterval a);

/* What a stub remembers of its last calls. */
typedef struct {
    long long address, step, row_step;
} BeCalls;

/* Whether the calls go through an image a row at a time, and this is not its first row. */
int be_is_next_row(BeCalls *calls, size_t n_arrays, const BeArray *arrays);

/* Comes after a loop. Nothing tells when an array on the stack dies, so it goes back at once. */
void be_return_stack(BeCall *call, size_t n_arrays, const BeArray *arrays);

/* Each comes before the host does that. The last is told which functions `new` calls. */
void be_host_writes(BeCall *call, const void *host, size_t size_bytes);
void be_host_drops(BeCall *call, const void *first, const void *end);
void be_host_deletes(BeCall *call, const void *block, const void *new_array,
                     const void *new_object);

/* Comes after the call that be_lend() was for. */
void be_lent(void);

#ifdef __cplusplus
}

namespace breakeven
{
/* The loop might not have followed a pointer that is null, so what lies behind one is 0. */
template <class T> T load(BeCall *call, const void *object, long long offset)
{
    T value = T();

    if (object != nullptr) {
        be_host_reads(call, (const char *)object + offset, sizeof value);
        __builtin_memcpy(&value, (const char *)object + offset, sizeof value);
    }
    return value;
}

template <class T> void store(BeCall *call, const void *object, long long offset, T value)
{
    T old = load<T>(call, object, offset);

    if (object != nullptr && __builtin_memcmp(&old, &value, sizeof value) != 0) {
        be_host_writes(call, (const char *)object + offset, sizeof value);
        __builtin_memcpy((char *)const_cast<void *>(object) + offset, &value, sizeof value);
    }
}

/* Returns what adding `step` so many times, one after the other, makes of a real. */
template <class T> T count_up(T value, T step, long long times)
{
    const T exact = T(1 << 23);

    if (value >= 0 && step >= 0 && value + step * T(times) < exact && value == T(int(value)) &&
        step == T(int(step))) {
        return value + step * T(times);
    }
    while (times-- > 0) {
        value += step;
    }
    return value;
}

/*
 * Stands after a variable, and so ends just before it. It tells the device of memory that the
 * variable will free unread or, if there is no telling what its destructor does, brings all back.
 */
struct Ending {
    enum Kind { ANYTHING, VECTOR, NEW, MALLOC };

    BeCall *call;
    Kind kind;
    Address object;
    long long offset; /* of the vector, or of the pointer */

    ~Ending()
    {
        const void *block =
            kind != ANYTHING ? load<const void *>(nullptr, object, offset) : nullptr;

        if (kind == VECTOR) {
            be_host_drops(
                call, block,
                load<const void *>(nullptr, object, offset + 2 * (long long)sizeof block));
        } else if (kind == ANYTHING) {
            be_host_anything(call);
        } else if (kind == MALLOC) {
            be_host_frees(call, block);
        } else {
            typedef void *(*New)(size_t);

            be_host_deletes(call, block, (const void *)(New)::operator new[],
                            (const void *)(New)::operator new);
        }
    }
};

} // namespace breakeven
#endif

#endif
