/* calibration.h: how fast a machine's host and device are, and the text that says so. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Of one place to run code. */
typedef struct {
    double operations_per_ns;
    double slow_operations_per_ns;
    double bytes_per_ns; /* from memory, not from a cache */
    double start_ns;     /* of a team of threads, or of a kernel */
    double width;        /* the iterations that it takes to reach these rates */
    double cache_bytes;
} Rates;

typedef struct {
    Rates one_core;
    Rates threads;
    Rates device;
    char kind[16]; /* "none", or as in a Device */
    bool has_fp64;
    bool has_atomics64;
    bool shares_memory; /* so nothing has to move */
    double fp64_cost;   /* how many times as long its arithmetic takes in double */
    double memory_bytes;
    double max_buffer_bytes;
    double transfer_bytes_per_ns;
    double transfer_start_ns;
    double setup_ns; /* of OpenCL and a first program, once a process */
} Calibration;

/* Returns OMP_NUM_THREADS if it is set, and else the cores that this process may use. */
unsigned calibration_threads(void);

/* Returns an ordinary machine with that many threads, and no device. */
Calibration calibration_default(unsigned threads);

/* The caller frees the result with g_free(). */
char *calibration_to_text(const Calibration *calibration);

/*
 * Sets what `text` names, which has to be everything if it `is_whole`. On failure, it changes
 * nothing.
 */
bool calibration_from_text(Calibration *calibration, const char *text, bool is_whole,
                           GError **error);
