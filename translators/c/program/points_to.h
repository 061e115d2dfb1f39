/*
 * points_to.h: sorts a file's memory into alias classes, by what its pointers may point to. Two
 * things that one pointer ever points to are of one alias class, so different alias classes do not
 * overlap, unless both can be reached from outside the file.
 */
#pragma once

#include "signature/clang/unit.h"
#include "translators/clang/source.h"

typedef struct PointsTo PointsTo;

typedef enum {
    CLASS_OUTSIDE = 1, /* other files may have pointers to it, or it may be theirs */
    CLASS_FOREIGN = 2, /* it is likely to be theirs, or the file has no main() */
    CLASS_STATIC = 4,
    CLASS_HEAP = 8,

    CLASS_KEPT = 16,     /* a static variable may point to it */
    CLASS_ESCAPED = 32,  /* the file hands it to other code, which may free it */
    CLASS_STREAMED = 64, /* it is the buffer of a FILE, so any I/O may use it */
} ClassFlag;

/* The caller frees the result with points_to_free(). */
PointsTo *points_to_new(const Source *source);
void points_to_free(PointsTo *points_to);

/* Each returns an alias class, which is a positive number. */
int points_to_of_variable(PointsTo *points_to, CXCursor variable);
int points_to_of_place(PointsTo *points_to, CXCursor lvalue);
int points_to_of_target(PointsTo *points_to, CXCursor pointer_expression);
int points_to_follow(PointsTo *points_to,
                     int alias_class); /* of what the pointers in it point to */

unsigned points_to_flags(PointsTo *points_to, int alias_class);

/* Whether it may be memory that the file has neither defined nor allocated. */
bool points_to_may_be_foreign(PointsTo *points_to, int alias_class);

/*
 * Whether a record of the file's allocations and static arrays is likely to have it, and cannot
 * mistake other memory for it.
 */
bool points_to_is_on_record(PointsTo *points_to, int alias_class);

/* Whether it may exist before `function` is called, or be used after that has returned. */
bool points_to_outlives(PointsTo *points_to, int alias_class, CXCursor function);
