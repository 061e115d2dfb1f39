/* breakeven: runs the subcommand, prints its error, and decides the exit status. */
#include "harness/base/error.h"
#include "harness/base/libraries.h"
#include "harness/base/process.h"
#include "harness/build/cache.h"
#include "harness/commands/commands.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>

static void print_error(const GError *error)
{
    /* A diagnostic about source code names its own place and severity. */
    bool is_located =
        g_regex_match_simple("^[^\\n]*:\\d+:\\d+: error: ", error->message, G_REGEX_RAW, 0);

    fprintf(stderr, "%s%s\n", is_located ? "" : "breakeven: error: ", error->message);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;

    setlocale(LC_CTYPE, ""); /* numbers keep their point in every locale */
    if (argc < 2 || g_strv_contains((const char *[]){ "--help", "-h", "help", NULL }, argv[1])) {
        commands_print_usage(argc < 2 ? stderr : stdout);
        return argc < 2 ? EXIT_USAGE : EXIT_FINE;
    }
    if (g_str_equal(argv[1], "--version")) {
        puts("breakeven " BREAKEVEN_VERSION);
        return EXIT_FINE;
    }
    libraries_publish_own(); /* this also finds our own place, while we are sure to be there */

    signal(SIGXFSZ, SIG_IGN); /* so that a limit on files is an error like a full disk */
    ExitStatus status = commands_run(argv, &error);
    cache_leave();
    process_kill_strays();
    if (fflush(stdout) != 0 && error == NULL) {
        harness_fail(&error, "cannot write to standard output");
        status = EXIT_USAGE;
    }
    if (process_interrupt() != 0) {
        signal(process_interrupt(), SIG_DFL);
        raise(process_interrupt());
    }
    if (error != NULL) {
        print_error(error);
    }
    return (int)status;
}
