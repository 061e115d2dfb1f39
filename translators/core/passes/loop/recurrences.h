/* recurrences.h: what one trip of a loop does to the integers that it carries to the next. */
#pragma once

#include "translators/core/ir/ir.h"

typedef struct {
    Var *var;
    const Expr *head; /* a new variable, for what `var` holds as a trip begins */
    const Expr *next; /* what it holds as the trip ends, or NULL if there is no telling */
    const Expr *step; /* NULL, or what every trip adds; the caller sets it */
} Carried;

/* The module owns all of it. */
typedef struct {
    const Stmt *loop;
    GPtrArray *carried;
    Block *body; /* a copy, in terms of the heads */
    guint test;  /* the place in that of the first statement that may leave: `if (...) break` */
} Trip;

/* For a loop whose trips all reach the end of its body. `test` is not set. */
void trip_run(Module *module, const Stmt *loop, Trip *trip);

/* Sets the step of each variable to which every trip adds the same. */
void trip_find_steps(Module *module, const Trip *trip);

/* Returns false unless `loop` is a `while (true)` that has such a test, and no `continue`. */
bool trip_follow(Module *module, const Stmt *loop, Trip *trip);

/* Whether `expr` has one value all through the loop. */
bool trip_keeps(const Trip *trip, const Expr *expr);

/*
 * Returns how often the test lets the loop go on, given the steps, as an i32 or an i64 that is not
 * negative; or NULL. It is to be worked out just before the loop.
 */
const Expr *trip_count(Module *module, const Trip *trip);

/* Appends declarations that keep what each carried variable holds, and returns their values. */
GPtrArray *trip_keep_firsts(Module *module, const Trip *trip, Block *block);

/* Returns what is in a variable that held `first`, after `count` of its steps. */
const Expr *carried_after(Module *module, const Carried *carried, const Expr *first,
                          const Expr *count);
