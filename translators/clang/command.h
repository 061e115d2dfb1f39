/* command.h: the command line of a translator's program, as its manifest writes it. */
#pragma once

#include "translators/clang/choice.h"
#include "translators/clang/source.h"
#include "translators/core/access/distribution.h"

enum { EXIT_FAULT = 1, EXIT_BAD_INPUT = 2, EXIT_REFUSED = 3 };

typedef struct Command Command;

typedef struct {
    const char *name;
    const Choice *options;
    size_t n_options;
    Language language;

    /* Returns the output. On failure it returns NULL, and may set `status`, which is a fault. */
    char *(*translate)(const Command *command, const Source *source, int *status, GError **error);
} Translator;

struct Command {
    const Translator *translator;
    char **values;  /* of each option */
    char *entry;    /* NULL if none was named */
    char *measured; /* likewise: the one that the harness is going to call */
    char *output;
    gboolean explains;
    bool lists_loops; /* see ENV_LIST_LOOPS */
    GStrv operands;   /* the file, then the compiler's flags */
};

bool command_chose(const Command *command, size_t option, const char *value);

/* Returns what a list of loops says of one that is taken, by the option at index `target`. */
const char *command_describe_taken(const Command *command, size_t target);

/* Does all of main()'s work, and returns its status. */
int command_main(const Translator *translator, int argc, char **argv);

/* Reads the three options at those indices. On failure, it sets `status` too. */
bool command_read_distribution(const Command *command, size_t target, size_t placement,
                               size_t balance, Distribution *distribution, int *status,
                               GError **error);
