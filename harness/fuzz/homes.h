/* homes.h: where the arrays of a whole program live. */
#pragma once

#include "harness/fuzz/writer.h"

/* How the code names an array. */
typedef enum {
    HOLDER_PARAMETER,
    HOLDER_UNDERSTATED, /* a parameter that is declared with one row */
    HOLDER_OBJECT,      /* a static array */
    HOLDER_EXTERNAL,    /* an array that the other file defines */
    HOLDER_POINTER,     /* a static pointer */
    HOLDER_MEMBER,      /* a pointer in a struct */
    HOLDER_TRAILING,    /* the last member of a struct, declared with one element */
} Holder;

typedef enum { MEMORY_OWN, MEMORY_FOREIGN, MEMORY_MAPPED } Memory;

/* With a guard, only the first half of the rows exist, and each use is under a condition. */
typedef enum { GUARD_NONE, GUARD_DATA, GUARD_AFFINE } Guard;

/* Who prints its hash. The last two do so at exit. */
typedef enum { REPORT_AT_ONCE, REPORT_BY_HANDLER, REPORT_BY_OTHER } Reporter;

struct Home {
    Holder holder;
    Memory memory;
    Guard guard;
    Reporter report;
    Layout layout;
    bool is_padded;  /* a second thread writes behind each row */
    bool hides_size; /* so its subscripts are affine, for a translator to find that from */
    bool has_helpers;
    bool is_used;
    int rows;
    int columns;
    const char *pitch;
    const char *spelling; /* NULL if it is the variable's name */
};

/* `array` is one of fuzzed_arrays. */
Home home_choose(Writer *writer, Gene gene, const Variable *array, bool has_aliases);

bool home_is_at_file_scope(const Home *home);

/* Each writes what the array needs, if anything: at file scope, and before its first use. */
void home_declare(Writer *writer, const Variable *array);
void home_allocate(Writer *writer, const Variable *array);

/* Returns the declaration of `name`, as something that can refer to the array. */
const char *spell_pointer(Writer *writer, const Variable *array, const char *name);
const char *spell_parameter(Writer *writer, const Variable *array);
