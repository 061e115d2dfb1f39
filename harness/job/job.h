/*
 * job.h: what the harness asks of a worker process, and what it hears back. Both lie in memory that
 * the two share, so a worker makes no system call to report, and wakes nobody between rounds.
 */
#pragma once

#include "devices/base/meter.h"
#include "harness/job/data.h"
#include "results/record/record.h"

#include <limits.h>
#include <stdatomic.h>

/* The descriptors that a worker inherits: its Exchange, its case's data (see data.h), and any
 * prelude's. */
#define WORKER_EXCHANGE_FD 3
#define WORKER_DATA_FD 4
#define WORKER_PRELUDE_FD 5

#define MAX_ROUNDS 100000

/* The worker prints this before it calls a variant on mixed data. */
#define MARK_MIXED_CALL "breakeven: the call on mixed data\n"

typedef enum {
    JOB_REFERENCE, /* make the inputs of a data set, and the answers to them */
    JOB_RERUN,     /* compute a data set's answers again, with something changed */
    JOB_WIDENED,   /* likewise, by the source widened to double */
    JOB_MEASURE,   /* call a variant, and check and time each call */
} JobKind;

/* What a rerun changes. Its fences always differ from those that the answers were made with. */
typedef enum {
    CHANGE_NOTHING,
    CHANGE_SHIFT,   /* moves each real input by about SHIFT, relatively */
    CHANGE_DISTURB, /* moves each by a few ulps */
    CHANGE_ROUND_UP,
    CHANGE_ROUND_DOWN,
    CHANGE_REPLACE,  /* gives one argument the values of the second data set */
    CHANGE_WITHHOLD, /* puts one argument where it cannot be touched */
} Change;

/* Far beyond rounding, so that an answer's move is its slope; and short of most thresholds. */
#define SHIFT 0x1p-13

/* What a job that calls the reference works on. */
typedef struct {
    DataSet set;     /* JOB_REFERENCE makes both standing sets for SET_FIRST */
    unsigned number; /* which fresh set, which draw of a change, or which argument */
    Change change;
    bool is_partial;            /* the fresh set is the second, with a part of it drawn anew */
    uint8_t traits[MAX_PARAMS]; /* of the mixed set; see fill.h */
    bool moves_whole_numbers;   /* in that of a captured call; see fill_vary() */
    double cpu_limit_ns;        /* on the call; 0 for none */
} Task;

typedef struct {
    int processes;
    int warmup;
    int rounds;
    int batch; /* calls in each timed round */
} Schedule;

typedef struct {
    JobKind kind;
    char object[PATH_MAX];
    char caller[PATH_MAX];      /* see harness/job/caller.h */
    char init_object[PATH_MAX]; /* "" if there is no init function */
    char meter[PATH_MAX];       /* "" to run unmetered */
    char entry[256];
    char init[256];
    uint64_t seed;
    Size size;
    bool has_prelude; /* a call at this other size comes before the first */
    Size prelude;
    Schedule schedule;
    bool fits_schedule; /* this is the cell's first process: it fits the budget and the batch */
    double budget_ns;
    bool cold;
    bool flushes;          /* the caches, before each call */
    unsigned fresh_number; /* from 1 on; 0 if there is no fresh set */
    bool calls_mixed;      /* one call on the mixed set follows the rounds */
    Task task;
} Job;

/* Per call, where a round is a batch. */
typedef struct {
    double elapsed_ns;
    double phases_ns[N_PHASES];
    double marshal_ns; /* beside `elapsed_ns`; NAN without hooks */
    Consumption consumption;
} Round;

typedef enum { STAGE_PREPARING, STAGE_LOADING, STAGE_INIT, STAGE_CALLING } Stage;

typedef struct {
    /* The harness watches these, to enforce the timeout and to say where a crash was. */
    _Atomic Stage stage;
    _Atomic int64_t stage_start_ns;
    _Atomic int calls;
    _Atomic DataSet set; /* of the last call */

    _Atomic bool is_complete; /* written last; nothing below but `reason` counts without it */
    Status status;
    char reason[1024];
    int exceptions; /* the floating-point ones that the reference raised */

    Schedule schedule;
    double load_ns;
    double first_ns;
    double max_error; /* among the values that are no misses */
    double compared;
    int fresh_round; /* the one that ran on the fresh set, or -1 */
    Blindness blindness;

    bool has_launched;
    bool has_fallen_back; /* as in a MeterReading */
    MeterDevice device;
    bool has_real_device; /* one that is not Oclgrind */
    bool misses_bytes;
    bool misses_times;
    double counters[N_COUNTERS]; /* the most in any warm call */
    double device_bytes;
    double resident_bytes;
    MeterShares shares; /* of the last round */
    Round rounds[MAX_ROUNDS];
} Report;

typedef struct {
    Job job;
    Report report;
    _Alignas(8) char misses[]; /* see misses.h; a prelude's follow the job's own */
} Exchange;
