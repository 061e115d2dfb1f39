/*
 * facts.h: what is true of a method in one call: which checks cannot fail, which signed arithmetic
 * cannot wrap, and how its arrays lie. A version rests on some facts, and serves all calls that
 * have them.
 */
#pragma once

#include "translators/cil/decompiler/decompiled.h"
#include "translators/cil/value.h"

/* Of one Input. 0 says nothing. */
typedef struct {
    int same_as;    /* 1 + the first input that is this very array; 0 if that makes no difference */
    int is_uniform; /* INPUT_LENGTHS: they are all equal */
    int count;      /* the elements of a small array that is updated atomically */
} InputFacts;

typedef struct {
    bool *holds; /* for each claim, in the order in which rewrite_exprs() meets them */
    InputFacts *inputs;
} Facts;

/* Returns the index of the first input that is taken to be the same memory. */
static inline int facts_first_of(const Facts *facts, const Input *input)
{
    return facts->inputs[input->index].same_as > 0 ? facts->inputs[input->index].same_as - 1
                                                   : input->index;
}

/* It keeps state, so one thread uses it at a time. */
typedef struct Prover Prover;

/* Whether there is something to prove about this node. */
bool facts_is_claim(const Expr *expr);

/* The result borrows `code`, and lasts as long as the process. */
Prover *prover_new(const Decompiled *code);

/* Frees what is not in the code's memory. */
void prover_clear(Prover *prover);

/* The result lasts until the next call.  */
const Facts *prover_run(Prover *prover, const BeCilValue *values);

/* Each copies into memory that `module` owns. The second keeps only what cannot be done without. */
Facts facts_copy(const Prover *prover, const Facts *facts, Module *module);
Facts facts_least(const Prover *prover, const Facts *facts, Module *module);

/* Whether all that `assumed` says is so in `found`; and whether it also proves as many checks. */
bool facts_imply(const Prover *prover, const Facts *found, const Facts *assumed);
bool facts_gain_nothing(const Prover *prover, const Facts *found, const Facts *assumed);

/* Returns a constant Expr for each scalar parameter of `function`, which is a copy of the method's.
 */
GHashTable *facts_bind(const Decompiled *code, const Function *function, const BeCilValue *values,
                       Module *module);
