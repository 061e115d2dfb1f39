/* record.h: the lines of results.jsonl. docs/results.md describes each field. */
#pragma once

#include "results/base/error.h"
#include "results/base/json.h"
#include "results/record/origin.h"

#define RESULTS_FORMAT 1

/* A warning that starts with this says why a wrong variant could have passed. */
#define MARK_WEAK "weak check: "

typedef enum {
    STATUS_OK,
    STATUS_WRONG,
    STATUS_CRASH,
    STATUS_TIMEOUT,
    STATUS_ERROR,
    STATUS_UNSUPPORTED,
    STATUS_UNAVAILABLE,
    N_STATUSES,
} Status;

typedef enum {
    PHASE_SETUP,
    PHASE_UPLOAD,
    PHASE_KERNEL,
    PHASE_DOWNLOAD,
    PHASE_HOST,
    N_PHASES
} Phase;

typedef enum {
    COUNTER_BUILDS,
    COUNTER_LAUNCHES,
    COUNTER_UPLOADS,
    COUNTER_UPLOAD_BYTES,
    COUNTER_DOWNLOADS,
    COUNTER_DOWNLOAD_BYTES,
    N_COUNTERS,
} Counter;

typedef enum { MODE_WARM, MODE_FIRST, MODE_RESIZED } Mode;

/* Those that a sweep answers for. */
#define N_MODES 2

/* Of one call. */
typedef struct {
    double cpu_ns;   /* of all threads */
    double energy_j; /* of the processors and their memory */
    double gpu_energy_j;
} Consumption;

/* One cell. It owns what it points to, but for `origin`. A number that is not known is NAN here,
 * and null in JSON. */
typedef struct {
    char *workload;
    char *variant;
    char *device;
    char *device_kind;
    char *target;
    char *memory;
    char *emulated_link; /* "" if the link is real */
    json_t *size;        /* the value of each scalar, by name */
    Status status;
    char *reason;
    char *reproduce;

    double median_ns;
    double ci_low_ns;
    double ci_high_ns;
    double ci_level;
    json_t *samples_ns; /* a list for each process */
    double first_ns;
    json_t *first_samples_ns;
    double resized_ns; /* the first call after one at another size */
    json_t *resized_samples_ns;
    bool cold;
    bool flushed; /* the processors' caches were, before each call */
    double load_ns;
    double marshal_ns;
    double translate_ns;
    double phases_ns[N_PHASES];
    double counters[N_COUNTERS];
    double device_bytes;   /* the most that one device had allocated */
    double resident_bytes; /* the most that the process had */
    Consumption consumption;
    json_t *shares; /* for each loop that was split: its place, and the offloaded shares by turn */

    double threads;
    double processes;
    double warmup;
    double rounds;
    double batch;
    bool over_budget; /* the three counts above are below what was asked for */

    double max_error;
    double compared; /* values in each call */
    bool excused;
    bool weak;
    bool partly_on_host;
    bool rebuilds;
    double flops;
    double array_bytes;
    json_t *code; /* by file name, the digests of the source and of what was generated from it */

    json_t *steps;       /* by step, its commands, each a list of words */
    json_t *tools;       /* each with its path, version and digest */
    json_t *environment; /* of the workers, as far as it was set for them or steers them */
    json_t *warnings;    /* of the check, the steps and the workers */
    double other_load;   /* the cores that other work took meanwhile */
    bool busy;           /* so many that the times are in doubt */

    const Origin *origin; /* set once it is among Results */
} Result;

/* Returns an `ok` cell of which nothing is known. The caller frees it with result_free(). */
Result *result_new(void);

void result_free(Result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_free)

json_t *result_to_json(const Result *result);

/* Ignores fields that it does not know. */
Result *result_from_json(const json_t *line, GError **error);

/* Each returns the size as in "n=100,steps=5". The caller frees the result with g_free(). */
char *result_size_text(const Result *result);
char *json_size_text(const json_t *size);

/* Returns NAN if the cell is NULL, or has no such timing. */
double result_time_ns(const Result *result, Mode mode);

const char *status_name(Status status);
const char *mode_name(Mode mode);
const char *phase_name(Phase phase);

/* As tables show it: the status's name, and whether the check was weak. */
const char *result_status_text(const Result *result);

/* Whether the status is a fault of the variant, rather than something it never tried. */
bool status_is_failure(Status status);

/* Returns, say, "heat/omp/n=100,steps=5", and then any emulated link. The caller frees the result
 * with g_free(). */
char *result_name(const Result *result);
