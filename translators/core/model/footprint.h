/*
 * footprint.h: what a block of IR reads, may write and must write in each array, as expressions in
 * the scalars that it does not change. The answers are conservative.
 */
#pragma once

#include "translators/core/ir/ir.h"

/* The least box around some elements. All its expressions are plain. */
typedef struct {
    const Expr *when;             /* a bool; without it the box is empty */
    const Expr *low[IR_MAX_RANK]; /* of each coordinate, inclusive */
    const Expr *high[IR_MAX_RANK];
    const Expr *first; /* as offsets into the array, up to `end` */
    const Expr *end;
} Box;

typedef struct {
    const Var *array;
    int rank;
    const Expr *strides[IR_MAX_RANK]; /* of the coordinates */
    bool is_as_declared;              /* the coordinates are the array's subscripts */

    /* Lists of Box, each NULL if any element may be meant. */
    GPtrArray *reads; /* those that may see what the array held before */
    GPtrArray *writes;
    GPtrArray *sure_writes; /* never NULL */

    bool is_in_bounds; /* all between the ends of the boxes exists, even if the extent is not known
                        */
    const Expr *is_filled;   /* NULL, or a bool: all between the ends of `writes` is written */
    bool is_certain;         /* all that it may use, it is sure to */
    const Expr *uses_boxes;  /* NULL, or a bool: the rows of `reads` are sure to be used, whole */
    const Expr *fills_boxes; /* likewise: those of `writes` are sure to be written */
    const Expr *is_true;     /* NULL, or a bool without which a subscript may wrap round */
    bool is_within_extent;   /* no subscript can pass an extent, and the first is known */
    bool is_overwritten;     /* every element of the array is, whatever the scalars hold */
    bool is_by_data;         /* inputs.h found a subscript that is made from data */
} Footprint;

/* Returns a Footprint for each array that `block` uses. All of it belongs to the module. */
GPtrArray *footprints_find(Module *module, const Block *block);

/* Returns NULL if the block does not use `array`. */
const Footprint *footprint_of(const GPtrArray *footprints, const Var *array);

bool footprint_reads(const Footprint *footprint);
bool footprint_writes(const Footprint *footprint);

/* Whether both `reads` and `writes` have boxes. */
bool footprint_is_bounded(const Footprint *footprint);

/* Sets the offsets between which all boxes of a bounded footprint lie. Without any, `first` is not
 * below `end`. */
void footprint_hull(Module *module, const Footprint *footprint, const Expr **first,
                    const Expr **end);

/* Returns how many rows of `strides[0]` a box has, or NULL if it is plainly one range. */
const Expr *box_count_rows(Module *module, const Footprint *footprint, const Box *box);
