/* cell.h: one variant on one case, measured a process at a time. */
#pragma once

#include "harness/check/reference.h"
#include "harness/dispatch/sample.h"
#include "harness/platform/load.h"

typedef struct {
    const Plan *plan;
    const Case *measured;
    const Variant *variant;
    const Build *build;
    bool is_finished;
    Status status;
    GString *reason;
    Schedule schedule;
    bool has_fitted_schedule; /* the schedule has been fitted to the budget */
    bool is_open_ended;       /* only a failure finishes it */
    bool needs_priming;       /* its next process only fills the program caches */
    GArray *samples;          /* of Sample */
    double spent_ns;
    unsigned fresh_number; /* of the last fresh set that it has seen */
    int n_processes;       /* that ended `ok`, timed or not */
    int n_replayed;        /* those of them that looked so */
    bool replays;
    bool is_checked_smaller;
    LoadReading load_before;
    LoadReading load_after;

    /* Over all processes. */
    GPtrArray *doubts; /* about the check; those that make it weak start with MARK_WEAK */
    json_t *warnings;  /* that its workers printed */
    char *excuse;      /* NULL unless a value was excused */
    bool has_report;
    bool has_launched;
    bool has_fallen_back;
    MeterDevice device;
    Blindness blindness;
    bool misses_bytes;
    bool misses_times;
    double max_error;
    double compared;
    double counters[N_COUNTERS];
    double device_bytes;
    double resident_bytes;
    json_t *shares; /* the last process's, as in a Result; or NULL */
} Cell;

/* A cell whose build failed is finished from the start. The caller ends with cell_free(). */
Cell *cell_new(const Plan *plan, const Case *measured, guint variant_index);

/* Returns what was asked for, before it was fitted to the budget. */
const Schedule *cell_wanted_schedule(const Cell *cell);

/* Runs the cell's next process. An interrupted one leaves the cell as it was. */
void cell_step(Cell *cell, Reference *reference);

/* Finishes it with a status other than `ok`. */
void cell_fail(Cell *cell, Status status, const char *reason);

/* Whether it is the user's own choice that the meter does not see it. */
bool cell_forgoes_meter(const Cell *cell);

/* Has a cell that ended `ok` run as many processes again. */
void cell_prolong(Cell *cell);

void cell_free(Cell *cell);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cell, cell_free)

/* Sums a finished cell up. The caller frees the result with result_free(). */
Result *cell_result(const Cell *cell);
