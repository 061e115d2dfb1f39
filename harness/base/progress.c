/* Tells stderr how far a run is, and how long the rest may take. */
#include "harness/base/progress.h"

#include "devices/base/clock.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define LOG_EVERY_NS INT64_C(15000000000)
#define CLEAR_LINE "\r\033[K"

Progress progress_new(void)
{
    bool is_terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;

    return (Progress){ .is_terminal = is_terminal };
}

void progress_skip(Progress *progress, guint count)
{
    progress->n_steps -= count;
}

static void append_time_left(GString *line, const Progress *progress, double done)
{
    double elapsed_s = clock_since_ns(progress->start_ns) * 1e-9;
    double left_s = ceil(elapsed_s / done * (progress->n_steps - done));

    if (left_s < 100) {
        g_string_append_printf(line, ", about %.0f s left", left_s);
    } else {
        g_string_append_printf(line, ", about %.0f min left", left_s / 60);
    }
}

void progress_show(Progress *progress, double fraction, const char *what)
{
    g_autoptr(GString) line = g_string_new(NULL);

    progress->start_ns = progress->start_ns != 0 ? progress->start_ns : clock_ns();
    g_string_printf(line, "[%u/%u] %s", progress->n_done + 1, progress->n_steps, what);
    if (progress->n_done + fraction > 0) {
        append_time_left(line, progress, progress->n_done + fraction);
    }
    progress_tell(progress, line->str);
}

void progress_tell(Progress *progress, const char *text)
{
    struct winsize window = { 0 };

    if (progress->is_terminal) {
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
        fprintf(stderr, CLEAR_LINE "%.*s", window.ws_col > 0 ? window.ws_col - 1 : 79, text);
    } else if (progress->last_line_ns == 0 || clock_ns() - progress->last_line_ns > LOG_EVERY_NS) {
        progress->last_line_ns = clock_ns();
        fprintf(stderr, "%s\n", text);
    }
}

void progress_begin(Progress *progress, const char *what)
{
    progress->last_line_ns = 0;
    progress_show(progress, 0, what);
}

void progress_say(const Progress *progress, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    progress_end(progress);
    fprintf(stderr, "%s\n", text);
}

void progress_end(const Progress *progress)
{
    if (progress->is_terminal) {
        fputs(CLEAR_LINE, stderr);
    }
}
