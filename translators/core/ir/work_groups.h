/* work_groups.h: what all code needs that has a GPU's work-groups cooperate. */
#pragma once

#include "translators/core/ir/ir.h"

/* The most work-items in a group; see be_group(). */
#define MAX_LANES 256

/* Local memory has so many banks, which a warp of as many work-items uses at once. */
#define N_BANKS 32
#define BANK_BYTES 4

/*
 * Applies `div` or `rem` to two i64 that lie from 0 up to 2^32. A GPU has no instruction for
 * either, and 64 bits take it several times as long.
 */
const Expr *expr_divide_32(Module *module, Op op, const Expr *a, const Expr *b);

/* In a kernel: this work-group, and the number of them. */
const Expr *expr_group(Module *module);
const Expr *expr_groups(Module *module);

/* Appends a loop from 0 up to `count`, whose iterations the lanes of a group take in turn. */
Stmt *block_count_by_lanes(Module *module, Block *block, const char *hint, const Expr *count);
