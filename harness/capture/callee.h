/* callee.h: the function whose call is captured, and all that it can reach. */
#pragma once

#include "harness/capture/regions.h"
#include "harness/catalog/workload.h"

typedef struct {
    GPtrArray *units; /* its own, then those of the extra sources if they were needed */
    CXCursor function;
    char *name;
    int n_params;
    bool has_result;
    Regions *regions;
    GArray *addressed; /* of CXCursor: its globals, then the functions that pointers may lead to */
} Callee;

/* The caller frees the result with callee_free(). */
Callee *callee_read(const Workload *workload, GError **error);

static inline const Unit *callee_unit(const Callee *callee)
{
    return callee->units->pdata[0];
}

/* Returns the offset at which the declarator of a static local variable ends in the file; or 0 if
 * it is none, or is not written there. */
unsigned callee_declarator_end(const Callee *callee, CXCursor variable);

void callee_free(Callee *callee);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Callee, callee_free)
