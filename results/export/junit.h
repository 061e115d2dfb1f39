/* junit.h: JUnit XML, for `export` and the gate. */
#pragma once

#include <glib.h>

typedef enum {
    JUNIT_PASSED,
    JUNIT_FAILURE,
    JUNIT_ERROR,
    JUNIT_SKIPPED,
    N_JUNIT_OUTCOMES
} JunitOutcome;

typedef struct {
    GString *cases;
    guint counts[N_JUNIT_OUTCOMES];
    double total_s;
} Junit;

Junit junit_start(void);

/* `time_ns` may be NAN. The message's first line is its summary. */
void junit_add(Junit *junit, const char *class, const char *name, double time_ns,
               JunitOutcome outcome, const char *message);

/* Appends the document, and frees what `junit` holds. */
void junit_finish(Junit *junit, const char *suite, GString *out);
