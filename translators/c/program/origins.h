/*
 * origins.h: sorts a file's memory into families, by what its pointers may point to. Two things
 * that one pointer ever points to are of one family, so different families do not overlap, unless
 * both can be reached from outside the file.
 */
#pragma once

#include "signature/clang/unit.h"

typedef struct Origins Origins;

typedef enum {
    ORIGIN_OUTSIDE = 1, /* other files may have pointers to it, or it may be theirs */
    ORIGIN_FOREIGN = 2, /* it is likely to be theirs, or the file has no main() */
    ORIGIN_STATIC = 4,
    ORIGIN_HEAP = 8,

    ORIGIN_KEPT = 16,     /* a static variable may point to it */
    ORIGIN_ESCAPED = 32,  /* the file hands it to other code, which may free it */
    ORIGIN_STREAMED = 64, /* it is the buffer of a FILE, so any I/O may use it */
} OriginFlag;

/* The caller frees the result with origins_free(). */
Origins *origins_new(const Unit *unit);
void origins_free(Origins *origins);

/* Each returns a family, which is a positive number. */
int origins_of_variable(Origins *origins, CXCursor variable);
int origins_of_place(Origins *origins, CXCursor lvalue);
int origins_of_target(Origins *origins, CXCursor pointer_expression);
int origins_follow(Origins *origins, int family); /* of what the pointers in it point to */

unsigned origins_flags(Origins *origins, int family);

/* Whether it may be memory that the file has neither defined nor allocated. */
bool origins_may_be_foreign(Origins *origins, int family);

/*
 * Whether a record of the file's allocations and static arrays is likely to have it, and cannot
 * mistake other memory for it.
 */
bool origins_is_on_record(Origins *origins, int family);

/* Whether it may exist before `function` is called, or be used after that has returned. */
bool origins_outlives(Origins *origins, int family, CXCursor function);
