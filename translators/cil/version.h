/* version.h: a method as ordinary IR, for the calls that have certain facts. */
#pragma once

#include "translators/cil/facts.h"

typedef struct {
    Facts facts;
    Module *module;        /* its parameters are the method's, and then one for the fault */
    GPtrArray *conditions; /* plain bools that have to hold as well */
    int n_checks;          /* that the method has */
    int n_kept;            /* and that are still made */
    bool may_throw;        /* one of those is for a `throw` */
} Version;

typedef enum {
    PROVE_NO_MORE,
    PROVE_BY_FOOTPRINTS, /* those that the call's values allow */
    PROVE_NOTHING,       /* the checks go all the same */
} Proving;

/* Takes over `module`, which is a copy of the method's, and owns `facts`. The result lives in it.
 */
Version *version_new(const Decompiled *code, Module *module, Facts facts, Proving proving,
                     const BeCilValue *values);

/* Whether its conditions hold. */
bool version_allows(const Version *version, const Decompiled *code, const BeCilValue *values);

/* bounds.c: drops the checks that footprints prove, given `bound`, and adds what that rests on. */
bool bounds_prove(Module *module, GHashTable *bound, GPtrArray *conditions);

/* loops.c: makes reductions of shared updates, and puts the loops of a For2D in the better order.
 */
void loops_arrange(const Decompiled *code, Module *module, const Facts *facts);
