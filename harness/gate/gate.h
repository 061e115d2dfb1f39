/* gate.h: checks every duel of a plan, times them until the referee is done, and records it all. */
#pragma once

#include "harness/gate/duel.h"
#include "harness/measure/campaign.h"

typedef struct {
    Terms terms;
    Metric metric;
    const GPtrArray *waivers;
} GateRules;

/* Records the cells and their verdicts, appends those to `cells` too, and fills in the gate's
 * `line`. */
bool gate_run(Campaign *campaign, const GateRules *rules, json_t *cells, json_t *line,
              GError **error);
