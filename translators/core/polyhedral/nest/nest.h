/*
 * nest.h: a block as the polyhedral model has it: statements, the iterations in which each runs,
 * and the dependences among those.
 *
 * A statement is any run of code that is moved as a whole. So it may hold conditions on data, loops
 * that are not affine, and variables of its own.
 */
#pragma once

#include "translators/core/polyhedral/nest/sizes.h"
#include "translators/core/polyhedral/nest/watchdog.h"

/* Past this, the dependences alone would take seconds. */
#define MAX_STATEMENTS 96

typedef struct Contraction Contraction;

/* All that a statement reads, or writes, of an array in one way. */
typedef struct {
    const Var *array;
    bool is_write;
    bool is_own;         /* it is of what the statement stores to, in order to update that */
    Op op;               /* with which that may be done in any order, or N_OPS */
    const Expr *element; /* NULL if there are several */
    unsigned dims;       /* a bit for each counter that the element moves with */
    isl_map *relation;
} Use;

typedef struct {
    guint index;
    Block *code;
    int depth;
    const Stmt *loops[AFFINE_MAX_DEPTH];
    int directions[AFFINE_MAX_DEPTH]; /* 1 or -1 */
    isl_set *domain;                  /* its tuple's isl_id points here */
    GArray *uses;
    const Contraction *contraction; /* NULL if it is none */

    /* Guesses. */
    double spans[AFFINE_MAX_DEPTH]; /* from a counter's least value to its greatest */
    double trips[AFFINE_MAX_DEPTH]; /* of a loop, halfway through those around it */
    double cost_ns;
} Statement;

typedef enum { DEPENDENCE_FLOW, DEPENDENCE_ANTI, DEPENDENCE_OUTPUT } DependenceKind;

/* The pairs of iterations that meet at an element of `array`, the earlier one first. */
typedef struct {
    const Statement *from;
    const Statement *to;
    const Var *array;
    DependenceKind kind;
    bool is_own; /* both uses are */
    Op op;       /* both are updates by this, and so may change places; else N_OPS */
    isl_map *relation;
} Dependence;

typedef struct {
    Module *module;
    Goal goal;
    Model *model;
    isl_ctx *isl;
    Watchdog *watchdog;
    GPtrArray *statements; /* in the order of the code */
    GArray *dependences;
    const Expr *guard; /* see Optimised */
    const char *note;
    GPtrArray *sets; /* that are to be freed with it */
} Nest;

/* On failure it returns NULL, and sets `note`. The caller frees the result with nest_free(). */
Nest *nest_new(Module *module, const Block *block, const Goal *goal, const char **note);
void nest_free(Nest *nest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Nest, nest_free)

/* Starts a phase. Once one has failed, isl's answers mean nothing. */
void nest_renew(const Nest *nest);
bool nest_has_failed(const Nest *nest);

/* Has the nest free `set`, and returns it. */
__isl_keep isl_set *nest_keep(const Nest *nest, __isl_take isl_set *set);

/* Whether the statements in `stmt` can be moved apart, as it is an affine loop or branch. */
bool stmt_is_open(const Model *model, const Stmt *stmt);

/* Whether `stmt` holds a loop that is worth moving, rather than leaving to be unrolled. */
bool stmt_has_long_loop(const Model *model, const Goal *goal, const Stmt *stmt);

/* Returns the index of the last statement that uses what the one at `index` declares. */
guint block_last_use(const Block *block, guint index);

int statements_common_depth(const Statement *a, const Statement *b);

/* uses.c */
void nest_find_uses(Nest *nest);
void nest_find_dependences(Nest *nest);
GArray *dependences_new(void);

/* contraction.c: returns NULL if the statement is none, or a small one. The module owns the result.
 */
const Contraction *contraction_find(const Nest *nest, const Statement *statement);
