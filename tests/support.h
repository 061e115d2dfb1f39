/* support.h: what the tests share. They run from the top of the checkout. */
#pragma once

#include "harness/base/process.h"
#include "results/record/store.h"

#include <CUnit/CUnit.h>

#define TEST(function) { #function, function }

/* Defines a file's list of tests; main.c names it. */
#define SUITE(name, ...) CU_TestInfo name##_tests[] = { __VA_ARGS__, CU_TEST_INFO_NULL }

/* Each prints both sides if it fails. `text` may be NULL. */
#define ASSERT_TEXT(text, wanted) CU_ASSERT(text_matches(text, wanted, true))
#define ASSERT_CONTAINS(text, part) CU_ASSERT(text_matches(text, part, false))
#define ASSERT_FAILED_WITH(error, part)                                                            \
    ASSERT_CONTAINS((error) != NULL ? (error)->message : NULL, part)

/* Leaves the test if `condition` fails, with all cleanups, as CU_ASSERT_FATAL would not. */
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            CU_FAIL(condition);                                                                    \
            return;                                                                                \
        }                                                                                          \
        CU_PASS(condition);                                                                        \
    } while (0)

bool text_matches(const char *text, const char *wanted, bool is_whole);

/* Prints a diff on a mismatch. With BREAKEVEN_UPDATE_GOLDEN set, it writes the file instead. */
bool matches_golden(const char *text, const char *path);

/* Sets up the environment and the caches of all tests. */
void support_start(void);

/* The first records that a tool is missing. The second returns the last such since it was called,
 * or NULL. */
void support_note_lack(const char *what);
const char *support_take_lack(void);

/* Makes and removes a scratch folder, whose name has a space and a letter outside ASCII. */
void scratch_open(unsigned number);
void scratch_close(void);

/* Each returns a path in the scratch folder, which lasts as long as the process. */
const char *scratch_path(const char *name);
const char *scratch_write(const char *name, const char *text);

/* Returns the file's text, or "" if there is none. The caller frees it with g_free(). */
char *read_text(const char *path);

/* Runs a command line, in which '@' stands for the scratch folder. */
Outcome *run_program(const char *format, ...) G_GNUC_PRINTF(1, 2);

typedef struct {
    Outcome *outcome;
    int status;       /* -1 if it did not exit */
    const char *out;  /* the results folder */
    Results *results; /* empty if none were written */
} Run;

/* Runs breakeven likewise, giving `run` and `check` a new --out. Leading NAME=VALUEs are its
 * environment. */
Run *breakeven(const char *format, ...) G_GNUC_PRINTF(1, 2);

void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

/* Returns the last cell of `variant` or, if there is none, one whose status is `error`. */
const Result *run_cell(const Run *run, const char *variant);

/* Whether there are `count` cells, each with `status`. It prints those that differ. */
bool run_all_are(const Run *run, Status status, unsigned count);

/* Whether the run is fine, and all cells are `ok`, launched kernels and left nothing to the host.
 */
bool run_is_offloaded(const Run *run);
