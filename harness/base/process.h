/* process.h: runs other programs, without a shell, and leaves none of them behind. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char *const *argv;
    const char *folder;       /* NULL for ours */
    char *const *environment; /* NULL for ours */
    const int *fds;           /* the child has these as 3, 4 and so on */
    size_t n_fds;
    const int *streams;   /* NULL, or a program's standard three, of which -1 is the usual */
    bool fixes_addresses; /* it is not laid out at random, if the system allows that */
    double timeout_s;
    /* If not NULL, it replaces `timeout_s`. It is asked ten times a second. */
    bool (*is_overdue)(void *context);
    void *context;
} Launch;

typedef enum { END_EXITED, END_SIGNALLED, END_TIMED_OUT, END_INTERRUPTED, END_NOT_STARTED } End;

typedef struct {
    End end;
    int code;           /* the exit status or the signal */
    char *out;          /* long output keeps its start and its end */
    char *err;          /* or why it did not start */
    int64_t elapsed_ns; /* from its exec() to its end */
} Outcome;

/* From now on, SIGINT, SIGTERM and SIGHUP end the running children and set process_interrupt(). */
void process_catch_interrupts(void);

/* Returns the signal that was caught, or 0. */
int process_interrupt(void);

/* Has the time limit's end count as an interrupt. */
void process_interrupt_after(double seconds);

/* Drops the time limit, and forgets an interrupt that has been dealt with. */
void process_carry_on(void);

/* Waits for the child, then kills all that it started. The caller ends with outcome_free(). */
Outcome *process_run(const Launch *launch);

/* Raises the limit on this process's stack, and has it dump no core. */
void process_prepare_for_foreign_code(void);

/* Kills descendants that left their process group. No process_run() may be under way. */
void process_kill_strays(void);

/* Returns the first line that a quick command prints, or NULL if it fails. */
char *process_first_line(char *const *argv, const char *folder);

bool outcome_succeeded(const Outcome *outcome);

/* Returns, say, "exited with status 2". The caller frees the result with g_free(). */
char *outcome_describe(const Outcome *outcome);

void outcome_free(Outcome *outcome);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outcome, outcome_free)
