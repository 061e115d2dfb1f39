/* progress.h: tells stderr how far a run is: on one line for a terminal, else a line a case. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool is_terminal;
    int64_t start_ns;
    int64_t last_line_ns;
    guint n_steps; /* the most that there will be */
    guint n_done;
} Progress;

Progress progress_new(void);

/* Says that the next step begins. */
void progress_begin(Progress *progress, const char *what);

/* Says that `fraction` of it is done. A log hears of that only now and then. */
void progress_show(Progress *progress, double fraction, const char *what);

/* Shows a line of its own in the same way, for work that has no steps. */
void progress_tell(Progress *progress, const char *text);

/* Takes out steps that turn out not to be needed. */
void progress_skip(Progress *progress, guint count);

/* Prints a line that stays. */
void progress_say(const Progress *progress, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Clears a terminal's line. */
void progress_end(const Progress *progress);
