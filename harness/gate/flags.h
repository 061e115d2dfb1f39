/* flags.h: the flags of `gate`, and those that `calibrate` shares. */
#pragma once

#include "harness/options/invocation.h"
#include "harness/options/options.h"
#include "results/gate/referee.h"

#define DEFAULT_MARGIN "5"
#define DEFAULT_TIME_LIMIT "480"

typedef struct {
    char *bases;
    char *candidates;
    char *both;
    char *base_ref;
    char *prepare;
    gboolean base_workloads;
    char *margin;
    char *time_limit;
    gboolean uses_all_time;
    char *metric;
    char *accept;
    char *undecided;
    char *markdown;
    char *junit;
    Terms terms; /* derived by gate_flags_resolve() */
} GateFlags;

void gate_flags_register(GateFlags *flags, Invocation *invocation);
bool gate_flags_resolve(GateFlags *flags, const Options *options, GError **error);

void gate_flags_clear(GateFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GateFlags, gate_flags_clear)

/* Reads "5", "5%" or "0.05" as the ratio 1.05. */
bool read_percentage(const char *flag, const char *text, double *ratio, GError **error);

/* Reads "480", "480s" or "8m". */
bool read_time_limit(const char *text, double *limit_ns, GError **error);
