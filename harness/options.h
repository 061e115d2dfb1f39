/* options.h: the flags that the measuring commands share. */
#pragma once

#include "harness/inputs.h"
#include "harness/worker/job.h"

/* How to read and compile a workload's source. Lists end with NULL. */
typedef struct {
    char *entry;
    char *init;
    GStrv includes;
    GStrv defines;
    GStrv extra_sources;
    GStrv library_folders;
    GStrv libraries;
    char *cflags;
    GStrv shapes;
    GStrv scratches;
    GStrv ranges;
    GStrv tolerances;
    GStrv sets;

    /* Derived by source_options_settle(), with absolute paths. */
    GStrv cppflags;
    GStrv libs;
    GPtrArray *notes;
} SourceOptions;

typedef struct {
    bool is_timed; /* `run`, rather than `check` */
    SourceOptions source;
    GStrv variants;
    GStrv sizes;
    char *device;
    char *memory;
    char *out;
    int threads;
    Schedule schedule;
    double budget_s;
    double timeout_s;
    gint64 seed;
    gboolean cold;
    gboolean strict;
    gboolean no_meter;
    gboolean sanitize;
    gboolean dry_run;
    GStrv input_texts;
    GStrv save_texts;

    /* Derived by options_settle(). */
    bool is_auto_size;
    GArray *inputs; /* of NamedFile */
    GArray *saves;
} Options;

/* Each adds flags to `context`, and sets `options` to their defaults. */
void source_options_register(SourceOptions *options, GOptionContext *context);
void options_register(Options *options, bool is_timed, GOptionContext *context);

/* Each checks the parsed values, and derives the rest. */
bool source_options_settle(SourceOptions *options, GError **error);
bool options_settle(Options *options, GError **error);

const char *source_options_cflags(const SourceOptions *options);

/* Each appends, for a shell, the flags that repeat a cell, apart from those that make notes. */
void source_options_append_flags(const SourceOptions *options, GString *command);
void options_append_flags(const Options *options, GString *command);

/* Appends a space and `word`, quoted if a shell needs that. */
void shell_append(GString *command, const char *word);

/* Appends both, unless `value` is NULL. */
void shell_append_flag(GString *command, const char *flag, const char *value);

void source_options_clear(SourceOptions *options);
void options_clear(Options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SourceOptions, source_options_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)
