/* record.h: the lines of results.jsonl. docs/results.md describes each field. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

#define RESULTS_FORMAT 1

#define RESULTS_ERROR (results_error_quark())
GQuark results_error_quark(void);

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

/* One cell. It owns what it points to. A number that is not known is NAN here, and null in JSON. */
typedef struct {
    char *workload;
    char *variant;
    char *device;
    char *device_kind;
    char *target;
    char *memory;
    json_t *size; /* the value of each scalar, by name */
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
    bool cold;
    double load_ns;
    double translate_ns;
    double phases_ns[N_PHASES];
    double counters[N_COUNTERS];

    double threads;
    double processes;
    double warmup;
    double rounds;
    double batch;
    bool over_budget; /* the three counts above are below what was asked for */

    double max_error;
    double compared; /* values in each call */
    bool excused;
    bool partly_on_host;
    bool rebuilds;
    double flops;
} Result;

/* Returns an `ok` cell of which nothing is known. The caller frees it with result_free(). */
Result *result_new(void);

void result_free(Result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_free)

json_t *result_to_json(const Result *result);

/* Ignores fields that it does not know. */
Result *result_from_json(const json_t *line, GError **error);

/* Returns the size as in "n=100,steps=5". The caller frees the result with g_free(). */
char *result_size_text(const Result *result);

const char *status_name(Status status);

/* Whether the status is a fault of the variant, rather than something it never tried. */
bool status_is_failure(Status status);

/* Returns a JSON string, with any bytes that are not UTF-8 replaced. NULL gives "". */
json_t *json_from_text(const char *text);

/* Returns null for NaN and infinity, and an integer where the value is one. */
json_t *json_from_number(double value);

/* Returns the string at `key`, or "" if there is none. */
const char *json_text_at(const json_t *object, const char *key);
