/* invocation.h: a subcommand's words, and how it ends. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef enum {
    EXIT_FINE = 0,
    EXIT_FAULT = 1,      /* a wrong result, a crash, a timeout, a broken build or a regression */
    EXIT_USAGE = 2,      /* bad usage or input, or nothing was measured */
    EXIT_REFUSAL = 3,    /* `translate` refused */
    EXIT_UNDECIDED = 3,  /* `gate` could not decide */
    EXIT_UNFINISHED = 3, /* `visit` ran out of time */
} ExitStatus;

/* A subcommand's words. It adds its flags, and then calls invocation_parse(). */
typedef struct {
    GOptionContext *context;
    GStrv words;       /* from the subcommand's name on; once parsed, only the operands */
    GStrv rest;        /* those after "--" */
    char *typed;       /* the whole command line, quoted for a shell */
    char *const *argv; /* as main() got it */
    GPtrArray *flags;  /* their names */
} Invocation;

/* `entries` ends with one that has no name. */
void invocation_add_flags(Invocation *invocation, const GOptionEntry *entries);

/* Fails on an unknown flag, or on fewer operands than `least` or more than `most`. */
bool invocation_parse(Invocation *invocation, guint least, guint most, GError **error);

/* Adds a section to the help, before the example. */
void invocation_describe(Invocation *invocation, const char *section);
