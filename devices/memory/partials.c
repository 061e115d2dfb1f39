/* Makes and combines partial reductions, on the host. */
#include "devices/memory/partials.h"

#include "devices/memory/twin.h"

#include <math.h>
#include <string.h>

/* An integer is in `bits`, extended as its type is. */
typedef struct {
    uint64_t bits;
    double real;
} Number;

static bool is_signed(BeType type)
{
    return type == BE_I8 || type == BE_I16 || type == BE_I32 || type == BE_I64;
}

/* Integers are little-endian, so a narrow one is the start of a wide one. */
static Number load(BeType type, const char *at)
{
    uint64_t sign = is_signed(type) ? UINT64_C(1) << (8 * type_bytes(type) - 1) : 0;
    Number number = { 0, 0 };
    float single = 0;

    memcpy(type == BE_F32   ? (void *)&single
           : type == BE_F64 ? (void *)&number.real
                            : (void *)&number.bits,
           at, type_bytes(type));
    return (Number){ (number.bits ^ sign) - sign, type == BE_F32 ? single : number.real };
}

static void store(BeType type, char *at, Number number)
{
    float single = (float)number.real;

    number.bits = type == BE_BOOL ? number.bits != 0 : number.bits;
    memcpy(at,
           type == BE_F32   ? (void *)&single
           : type == BE_F64 ? (void *)&number.real
                            : (void *)&number.bits,
           type_bytes(type));
}

static Number identity(BeOperator op, BeType type)
{
    uint64_t least = is_signed(type) ? UINT64_C(1) << (8 * type_bytes(type) - 1) : 0;

    switch (op) {
    case BE_MIN:
        return (Number){ least - 1, INFINITY };
    case BE_MAX:
        return (Number){ least, -INFINITY };
    case BE_BIT_AND:
        return (Number){ UINT64_MAX, 0 };
    default:
        return op == BE_MUL || op == BE_AND ? (Number){ 1, 1 } : (Number){ 0, 0 };
    }
}

static bool is_less(BeType type, Number a, Number b)
{
    return type >= BE_F32    ? a.real < b.real
           : is_signed(type) ? (int64_t)a.bits < (int64_t)b.bits
                             : a.bits < b.bits;
}

static Number truth(bool holds)
{
    return (Number){ holds, holds };
}

static Number combine(BeOperator op, BeType type, Number total, Number part)
{
    bool has_total = total.bits != 0 || total.real != 0;
    bool has_part = part.bits != 0 || part.real != 0;

    switch (op) {
    case BE_ADD:
        return (Number){ total.bits + part.bits, total.real + part.real };
    case BE_MUL:
        return (Number){ total.bits * part.bits, total.real * part.real };
    case BE_BIT_AND:
        return (Number){ total.bits & part.bits, 0 };
    case BE_BIT_XOR:
        return (Number){ total.bits ^ part.bits, 0 };
    case BE_BIT_OR:
        return (Number){ total.bits | part.bits, 0 };
    case BE_AND:
        return truth(has_total && has_part);
    case BE_OR:
        return truth(has_total || has_part);
    default:
        return (op == BE_MIN ? is_less(type, part, total) : is_less(type, total, part)) ? part
                                                                                        : total;
    }
}

static ptrdiff_t offset_of(const BeReduction *reduction, long long index)
{
    return (reduction->first + index) * (long long)type_bytes(reduction->type);
}

Partial partial_new(const BeArray *array)
{
    const BeReduction *reduction = &array->reduction;
    uintptr_t host = (uintptr_t)array->host;
    Footprint footprint;

    if (reduction->op == BE_NO_REDUCTION || array->host == NULL || reduction->count <= 0) {
        return (Partial){ .block = NULL };
    }
    footprint_locate(array, &footprint);
    Range range = range_hull(footprint.whole,
                             (Range){ host + (uintptr_t)offset_of(reduction, 0),
                                      host + (uintptr_t)offset_of(reduction, reduction->count) });
    char *block = g_malloc0(range_size(range));
    Partial partial = { *reduction, (char *)array->host,
                        (char *)((uintptr_t)block + host - range.start), block,
                        range_of(block, range_size(range)) };

    g_autoptr(Ranges) read = ranges_of(footprint.read);

    twin_take(block, range.start, read, (Range){ 0 }, NULL); /* what is not there is not read */
    for (long long i = 0; i < reduction->count; i++) {
        store(reduction->type, partial.copy + offset_of(reduction, i),
              identity(reduction->op, reduction->type));
    }
    return partial;
}

/* The copy is in no block that the heap knows, so it has to show its own bounds. */
void partial_redirect(const Partial *partial, BeArray *array)
{
    if (partial->block != NULL) {
        long long first = partial->block - partial->copy;

        *array = (BeArray){ .name = array->name,
                            .host = partial->copy,
                            .size_bytes = -1,
                            .flags = BE_IN_BOUNDS,
                            .reduction = array->reduction };
        be_reads(array, first, first + (long long)range_size(partial->range), 1);
        be_writes(array, first, first + (long long)range_size(partial->range), 1);
        array->uses_pieces = array->fills_pieces = true; /* all of it is ours */
    }
}

#define EXCHANGE(Element)                                                                          \
    __atomic_compare_exchange((Element *)place, (Element *)&old, (Element *)&new, false,           \
                              __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

bool element_exchange(void *place, void *expected, const void *wanted, size_t size_bytes)
{
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } old, new;

    memcpy(&old, expected, size_bytes);
    memcpy(&new, wanted, size_bytes);
    bool is_done = size_bytes == 1   ? EXCHANGE(uint8_t)
                   : size_bytes == 2 ? EXCHANGE(uint16_t)
                   : size_bytes == 4 ? EXCHANGE(uint32_t)
                                     : EXCHANGE(uint64_t);

    memcpy(expected, &old, size_bytes);
    return is_done;
}

static void fold_atomically(BeUpdate update, char *place, Number part)
{
    char seen[sizeof(uint64_t)] = { 0 };
    char wanted[sizeof seen];

    do {
        store(update.type, wanted, combine(update.op, update.type, load(update.type, seen), part));
    } while (!element_exchange(place, seen, wanted, type_bytes(update.type)));
}

void element_redo(BeUpdate update, char *place, const char *before, const char *after)
{
    Number old = load(update.type, before);
    Number new = load(update.type, after);

    fold_atomically(update, place,
                    update.op == BE_ADD       ? (Number){ new.bits - old.bits, new.real - old.real }
                    : update.op == BE_BIT_XOR ? (Number){ new.bits ^ old.bits, 0 }
                                              : new);
}

/* An element that no iteration has updated may be another thread's. */
void partial_combine(const Partial *partial)
{
    const BeReduction *reduction = &partial->reduction;
    char untouched[sizeof(uint64_t)];

    store(reduction->type, untouched, identity(reduction->op, reduction->type));
    for (long long i = 0; partial->block != NULL && i < reduction->count; i++) {
        const char *part = partial->copy + offset_of(reduction, i);

        if (memcmp(part, untouched, type_bytes(reduction->type)) != 0) {
            fold_atomically((BeUpdate){ reduction->op, reduction->type },
                            partial->original + offset_of(reduction, i),
                            load(reduction->type, part));
        }
    }
}

void partial_clear(Partial *partial)
{
    g_clear_pointer(&partial->block, g_free);
}
