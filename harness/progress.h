/* progress.h: tells stderr how far a run is: on one line for a terminal, else a line a case. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool is_terminal;
    int64_t start_ns;
    int64_t last_line_ns;
    guint n_cases;
} Progress;

Progress progress_start(guint n_cases);

/* Says that `fraction` of case `index` is done. A log hears of 0, and of the rest now and then. */
void progress_show(Progress *progress, guint index, double fraction, const char *what);

/* Prints a line that stays. */
void progress_say(const Progress *progress, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Clears a terminal's line. */
void progress_end(const Progress *progress);
