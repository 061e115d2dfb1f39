/* flow.h: a function's control flow, as the tree of steps that transfers are planned on. */
#pragma once

#include "translators/c/transfers/aliases.h"
#include "translators/core/offload/plan.h"

/* Where a step is in the text. It is the `source` of each step but the first and the last. */
typedef struct {
    CXCursor code;
    CXCursor statement; /* that it is, or is a part of */
    unsigned start;     /* of its statement, with the pragmas that are bound to that */
    unsigned
        after; /* where the next statement of its block starts, or that ends; 0 outside a block */
    enum {
        SITE_STATEMENT,
        SITE_SEVERAL, /* the statements of one macro */
        SITE_CLAUSES, /* those of a team */
        SITE_HEAD,    /* an expression that runs once, before the rest of its statement */
        SITE_TEST,    /* one that runs for each turn of a loop */
    } kind;
    bool in_loop;
    bool may_return;
    GArray *declared;           /* the cursors of what it declares for the rest of its block */
    ModRef mod_ref;             /* of host code */
    const Construct *construct; /* of an offloaded loop */
} Site;

typedef struct {
    const Routine *routine;
    Step *root;            /* the entry, the body, and the exit */
    GPtrArray *steps;      /* all that are in the body, in order */
    GArray *alias_classes; /* of int: those that its kernels use, or those of the functions that it
                              calls */
} Flow;

/*
 * Returns the flow of a planned function, with its uses marked and its transfers planned. Unless
 * it `is_static`, data stays on the device across calls, and the run time can make up for what a
 * kernel does not overwrite after all. The caller frees the result with flow_free().
 */
Flow *flow_new(ModRefAnalysis *analysis, const Program *program, const Routine *routine,
               bool is_static);
void flow_free(Flow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flow, flow_free)

/* flow_plan.c: the second half of flow_new(). */
void flow_plan(const Program *program, Flow *flow, bool is_static);

/* Returns the pointer if the site does nothing but free() one that has a name, or a null cursor. */
CXCursor site_freed_pointer(const Site *site);

/* Whether `#pragma breakeven scratch` names this parameter of `function`. */
bool param_is_scratch(const Source *source, CXCursor function, CXCursor param);
