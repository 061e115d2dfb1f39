/* printout.h: a run's outputs, without what is not compared. */
#pragma once

#include "harness/program/execution.h"

typedef struct {
    char *text;
    guint number; /* in the output as it was written, from 1 on */
} Line;

typedef struct {
    const char *name; /* "stdout", "stderr" or the file's */
    GBytes *bytes;    /* NULL if the file was not written */
    GArray *lines;    /* of Line; NULL unless it is text */
    char *buffer;     /* which they point into */
} Output;

typedef struct {
    int code;
    GArray *outputs;
    char *remarks;  /* the lines of stderr that our run times wrote */
    double time_ns; /* the sum of what --time matched; NAN if it matched nothing */
} Printout;

/* The run must be `ok`. The caller frees the result with printout_free(). */
Printout *printout_new(const Execution *run, const SourceOptions *source);

static inline const Output *printout_at(const Printout *printout, guint index)
{
    return &g_array_index(printout->outputs, Output, index);
}

void printout_free(Printout *printout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Printout, printout_free)
