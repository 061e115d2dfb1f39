/* resume.h: `--resume`, which completes a run that was cut short. */
#pragma once

#include "harness/plan/plan.h"
#include "results/record/results.h"

/*
 * Becomes the command that `folder` holds the results of, in the folder where that was given, with
 * the present flags added. It returns only on failure.
 */
bool resume_repeat_command(const char *folder, Purpose purpose, char *const *argv, GError **error);

/* Fails if the plan would not measure what `earlier` did: on another machine, or from other
 * sources. */
bool resume_check(Plan *plan, const Results *earlier, GError **error);

/* Returns `argv`, from the subcommand on, without --out and --resume. */
json_t *resume_describe_command(char *const *argv);
