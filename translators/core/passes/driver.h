/* driver.h: runs a table of passes. Nothing else calls one. */
#pragma once

#include "translators/core/ir/ir.h"

/* It has one of `run`, `run_with` and `repeats`. A table ends with END_OF_PASSES. */
typedef struct Pass {
    const char *name;
    bool (*run)(Module *module);
    bool (*run_with)(void *context); /* a front end's own, whose `context` leads to the module */
    void *context;
    const struct Pass *repeats; /* a table, which is run until it changes nothing */
    int max_rounds;
    enum {
        WHEN_ALWAYS,
        WHEN_UNCHANGED, /* so far, by the passes before it in its table */
        WHEN_CHANGED,
    } when;
} Pass;

// clang-format off
#define PASS(pass) { .name = #pass, .run = pass_##pass }
#define PASS_WHEN(condition, pass) { .name = #pass, .run = pass_##pass, .when = (condition) }
#define REPEAT(rounds, table) { .name = #table, .repeats = (table), .max_rounds = (rounds) }
#define END_OF_PASSES { .name = NULL }
// clang-format on

/*
 * Validates the IR before the first pass, and after each that changes it. If `trace` is not NULL,
 * the IR is appended to it at the same points, and at the end the time that each pass took.
 */
bool passes_run(Module *module, const Pass *passes, GString *trace, GError **error);
