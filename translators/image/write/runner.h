/* runner.h: what the files that write the function behind a stub share. */
#pragma once

#include "translators/image/write/write.h"

typedef struct {
    Prologue *prologue;
    Region *region;
    Printer printer;
    GHashTable *needed; /* of Var and of Storage */
} Runner;

/* runner.c. The first two have the function load what they are given. */
void runner_need(const Runner *runner, const Expr *expr);
void runner_need_storage(const Runner *runner, const Storage *storage);
const char *runner_address(const Runner *runner, const Storage *storage);
void runner_decline(Runner *runner, const char *place, const char *reason);

/* Prints a BeScalar, and returns 1. */
int runner_print_scalar(Runner *runner, const char *label, const Storage *storage,
                        const Expr *offset, const Expr *size_bytes, bool is_written);

/* checks.c and folds.c. Each that prints tables does so as BeScalars, and returns how many. */
void checks_need(const Runner *runner, const Mode *mode);
void checks_print_rows(Runner *runner, const Mode *mode);
void checks_print_estimates(Runner *runner, const Mode *mode);
void checks_print_strides(Runner *runner, const Mode *mode);
int checks_print_tables(Runner *runner, const Mode *mode);

void folds_need(const Runner *runner, const Mode *mode);
void folds_print_scratch(Runner *runner, const Mode *mode);
int folds_print_tables(Runner *runner, const Mode *mode);
void folds_print(Runner *runner, const Mode *mode);
