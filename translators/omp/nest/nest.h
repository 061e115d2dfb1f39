/* nest.h: an OpenMP loop while it is being lowered, and the steps of that. */
#pragma once

#include "translators/c/program/region.h"

typedef struct {
    Frame *frame;
    const Construct *construct;
    Stmt *loop;         /* the outermost. An iteration's statements are the frame's `privates` */
    GPtrArray *heads;   /* copies of the collapsed loops, as they were written */
    const Expr *number; /* of an iteration, in their order */
    const Expr *total;  /* NULL if that is not known before the loop */
    Chunk *chunk;       /* NULL unless it goes by chunks */
} Nest;

#define PASSES_VALUES                                                                              \
    "'%s' may be each thread's own, and pass values from one of its iterations to the next"

/* nest.c */

/* Appends the loops without their body. With `chunk`, which may be NULL, they run between its ends.
 */
Nest nest_open(Frame *frame, const Construct *construct, Chunk *chunk);
/* Returns the statement that an iteration runs, which may be of a loop further in. */
CXCursor nest_body(Frame *frame, CXCursor statement);
/* Appends statements of an iteration, and refuses them if they pass values on in a private copy.
 * With `is_resumed`, they are not the first, so no copy has a value. */
void nest_fill(const Nest *nest, const CXCursor *statements, guint count, bool is_resumed);
/* Appends to the function a loop of one iteration, since only a kernel can store to an array. */
Block *nest_add_once(const Nest *nest);
/* Appends to an iteration what only the last one does. The nest has a `total`. */
Block *nest_add_if_last(const Nest *nest);
/* Declares an array, first in the function, that is on the device alone. */
Var *nest_add_temporary(const Nest *nest, const char *hint, Type type, const Expr *extent);
/* Adds the parameter to which a variable's value after the loop goes. */
Capture *nest_add_result(const Nest *nest, CXCursor variable);
CXCursor nest_resolve(const Nest *nest, const char *name);

/* lastprivate.c: has the final iteration hand its `lastprivate` variables on. */
void lastprivate_lower(const Nest *nest);

/* privatise.c: gives each iteration its own copy of an array that none reads before it writes. */
bool privatise_array(const Nest *nest, Capture *capture, Var *array);

/* strips.c */

/* Runs of consecutive iterations, each of which one work-item does in order. */
typedef struct {
    Block *before; /* what it does first */
    Block *after;
    const Expr *index;
    const Expr *count;
} NestStrips;

/* Has the parallel loop go over strips. It refuses a loop that cannot be cut. */
NestStrips nest_strip_mine(const Nest *nest);
/* Puts `before` and `after` in, once they are filled. */
void nest_close_strips(const Nest *nest, const NestStrips *strips);

/* declared.c: the reductions that `declare reduction` gives a meaning. The first comes before the
 * body is lowered, and returns NULL if there are none. The second takes over its result. */
GArray *declared_begin(const Nest *nest);
void declared_end(const Nest *nest, GArray *declared);

/* extremes.c: makes a reduction of a minimum or a maximum that is kept with its index. */
void extremes_reduce(const Nest *nest);

/* scan.c: if the loop has a `scan`, this lowers all of it, and returns its two Nests. */
bool scan_lower(Frame *frame, const Construct *construct, Nest nests[2]);

/* scout.c: takes the error paths out of the function, and returns a module that only seeks them. */
Module *scout_split_off(Frame *frame);
