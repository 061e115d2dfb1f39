/* options.h: the flags that the measuring commands share. */
#pragma once

#include "harness/data/inputs.h"
#include "harness/job/job.h"
#include "harness/options/source_options.h"
#include "harness/platform/emulation.h"

/* How long a command of a manifest's step may take, unless a flag says otherwise. */
#define BUILD_TIMEOUT_S 600

typedef enum { PURPOSE_CHECK, PURPOSE_RUN, PURPOSE_SWEEP, PURPOSE_GATE, PURPOSE_FUZZ } Purpose;

/* The commands' names, by Purpose. Ends with NULL. */
extern const char *const purpose_names[];

typedef struct {
    Purpose purpose;
    bool is_timed; /* all but `check` and `fuzz` are */
    const Invocation *invocation;
    SourceOptions source;
    GStrv variants;
    char *baseline;
    GStrv sizes;
    char *memory;
    Emulation emulation;
    char *out;
    char *resume;
    char *shard_text;
    Schedule schedule;
    Schedule program_schedule; /* in which each round is a process */
    double budget_s;
    double timeout_s;
    double build_timeout_s;
    gint64 seed;
    gboolean cold;
    gboolean flush_cache;
    gboolean resized;
    gboolean strict;
    gboolean no_meter;
    gboolean sanitize;
    gboolean roofline;
    gboolean dry_run;
    GStrv device_texts;
    GStrv thread_texts;
    GStrv input_texts;
    GStrv save_texts;

    /* Derived from those. */
    bool is_auto_size;
    guint shard;           /* from 1 on */
    guint n_shards;        /* 0 without --shard */
    GPtrArray *devices;    /* at least one; NULL stands for the default */
    GArray *thread_counts; /* of int; at least one */
    GArray *inputs;        /* of NamedFile */
    GArray *saves;
} Options;

/* Adds the flags of `purpose` to those that the invocation has, parses all, and checks ours. */
bool options_parse(Options *options, Purpose purpose, Invocation *invocation, GError **error);

bool options_check_count(const char *flag, int value, int least, int most, GError **error);

bool options_check_seconds(const char *flag, double value, GError **error);

/* Returns the distinct items of a flag that may be repeated, and may list them with commas. */
GPtrArray *options_split(char *const *texts);

/* Appends, for a shell, the flags that repeat a cell, apart from its workload's. */
void options_append_flags(const Options *options, const char *device, int threads,
                          GString *command);

void options_clear(Options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)
