/*
 * job.h: what the harness asks of a worker process, and what it hears back. Both lie in memory that
 * the two share, so a worker makes no system call to report, and wakes nobody between rounds.
 */
#pragma once

#include "devices/meter/meter.h"
#include "results/record.h"
#include "signature/size.h"

#include <limits.h>
#include <stdatomic.h>

/* The descriptors that a worker inherits: its Exchange, its case's data (see data.h), and any
 * prelude's. */
#define WORKER_EXCHANGE_FD 3
#define WORKER_DATA_FD 4
#define WORKER_PRELUDE_FD 5

#define MAX_ROUNDS 100000

typedef enum {
    JOB_REFERENCE, /* make the inputs, and the answers to them */
    JOB_WIDENED,   /* add the answers of the source widened to double */
    JOB_MEASURE,   /* call a variant, and check and time each call */
} JobKind;

typedef struct {
    int processes;
    int warmup;
    int rounds;
    int batch; /* calls in each timed round */
} Schedule;

typedef struct {
    JobKind kind;
    char object[PATH_MAX];
    char caller[PATH_MAX];      /* see harness/caller.h */
    char init_object[PATH_MAX]; /* "" if there is no init function */
    char meter[PATH_MAX];       /* "" to run unmetered */
    char entry[256];
    char init[256];
    uint64_t seed;
    Size size;
    bool has_prelude; /* a call at this other size comes before the first */
    Size prelude;
    Schedule schedule;
    bool settles_schedule; /* this is the cell's first process: it fits the budget and the batch */
    double budget_ns;
    bool cold;
    bool may_excuse; /* the widened answers are there */
} Job;

/* Per call, where a round is a batch. */
typedef struct {
    double elapsed_ns;
    double phases_ns[N_PHASES];
    double marshal_ns; /* beside `elapsed_ns`; NAN without hooks */
} Round;

typedef enum { STAGE_PREPARING, STAGE_LOADING, STAGE_INIT, STAGE_CALLING } Stage;

/* Why a check may prove less than it seems to. */
typedef struct {
    bool same_answers; /* for both data sets */
    bool unchanged;    /* every output equals its input */
    int not_finite;    /* an output with NaN or infinity in it, or -1 */
} Doubts;

typedef struct {
    /* The harness watches these, to enforce the timeout and to say where a crash was. */
    _Atomic Stage stage;
    _Atomic int64_t stage_start_ns;
    _Atomic int calls;

    _Atomic bool is_complete; /* written last; nothing below but `reason` counts without it */
    Status status;
    char reason[1024];
    bool is_float_miss; /* the kind of `wrong` that a widened reference might excuse */
    Doubts doubts;

    Schedule schedule;
    double load_ns;
    double first_ns;
    double max_error;
    double compared;
    bool excused;
    bool uses_opencl;
    bool uses_other_device; /* through an interface that the meter does not see */

    bool has_launched;
    MeterRenderer renderer;
    bool misses_bytes;
    bool misses_times;
    double counters[N_COUNTERS]; /* the most in any warm call */
    double device_bytes;
    MeterShares shares; /* of the last round */
    Round rounds[MAX_ROUNDS];
} Report;

typedef struct {
    Job job;
    Report report;
} Exchange;
