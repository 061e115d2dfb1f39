/* sides.h: a gate's variants. In its plan, each base is followed by its candidate. */
#pragma once

#include "harness/gate/checkout.h"
#include "harness/plan/plan.h"

typedef enum { SIDE_BASE, SIDE_CANDIDATE, N_SIDES } Side;

/* Pairs the two lists off in order. With a `checkout`, the bases are taken from that. */
GPtrArray *sides_parse(const char *bases, const char *candidates, const Checkout *checkout,
                       GError **error);

/*
 * Has the bases built from the checkout's workloads, as far as it has them with the same signature.
 * Returns those Workloads, which must outlive the plan's use; `warnings` gets the others.
 */
GPtrArray *sides_use_base_workloads(Plan *plan, const Checkout *checkout, GPtrArray *warnings);

/* Returns the path and hash of each side's tools. `warnings`, unless NULL, hears of identical
 * sides. */
json_t *sides_describe_tools(const Plan *plan, GPtrArray *warnings);
