/* source_options.h: the flags that belong to a workload, which a line of a suite may carry too. */
#pragma once

#include "harness/base/template.h"
#include "harness/options/invocation.h"

/* Lists end with NULL. */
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

    /* For a `main`, which is measured or from which a call is captured. */
    GStrv programs; /* the files of each, after a "" */
    char *arguments;
    char *stdin_path;
    GStrv input_files;
    GStrv results;
    GStrv ignores;
    char *time;
    gboolean captures;
    int invocation; /* from 1 on; 0 if it is not given */
    char *name;

    GStrv sizes; /* a suite's, for when the command has none */

    /* Derived by source_options_resolve(), with absolute paths. */
    GStrv cppflags;
    GStrv libs;
    GPtrArray *notes;
} SourceOptions;

/* The first adds the flags that say how to read a file, and the second those for a `main`. */
void source_options_register(SourceOptions *options, Invocation *invocation);
void source_options_register_program(SourceOptions *options, Invocation *invocation);

/* Checks the parsed values, and derives the rest. Paths start from `folder`, or ours for NULL. */
bool source_options_resolve(SourceOptions *options, const char *folder, GError **error);

/*
 * Parses `words` as a suite in `folder` has them, and then the flags of `outer`, but not its
 * programs. It sets `operands` to the words that are no flags. Any of those may be NULL. The caller
 * frees the result with source_options_free().
 */
SourceOptions *source_options_extend(const SourceOptions *outer, char *const *words,
                                     const char *folder, GStrv *operands, GError **error);

/* Returns the names in braces within --arguments and -D, each once. */
GPtrArray *source_options_placeholders(const SourceOptions *options);

/* Returns a copy, as far as building and running need it, in which those are filled in. */
SourceOptions *source_options_fill(const SourceOptions *options, const Bindings *bindings);

/* Returns the first flag that was given and is only for a `main`, or NULL. */
const char *source_options_program_flag(const SourceOptions *options);

const char *source_options_cflags(const SourceOptions *options);

/* Appends, for a shell, the flags that repeat a workload, apart from those that make notes. */
void source_options_append_flags(const SourceOptions *options, GString *command);

/* Appends a space and `word`, quoted if a shell needs that. */
void shell_append(GString *command, const char *word);

/* Appends both, unless `value` is NULL. */
void shell_append_flag(GString *command, const char *flag, const char *value);

void source_options_clear(SourceOptions *options);
void source_options_free(SourceOptions *options); /* accepts NULL */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SourceOptions, source_options_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceOptions, source_options_free)
