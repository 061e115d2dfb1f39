/*
 * breakeven-calibrate: measures the host and the device for the scheduler, and prints the result.
 * It is a program of its own so that a process that stays on the host never starts OpenCL.
 *
 *     breakeven-calibrate THREADS [--time-any-device]
 */
#include "devices/calibrate/calibrate.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* A process is waiting for us, and a driver may hang. */
#define TIMEOUT_S 20

int main(int argc, char **argv)
{
    bool times_any = argc == 3 && g_str_equal(argv[2], "--time-any-device");
    guint64 threads = 0;

    if (argc != 2 + times_any ||
        !g_ascii_string_to_unsigned(argv[1], 10, 1, G_MAXUINT16, &threads, NULL)) {
        fputs("usage: breakeven-calibrate THREADS [--time-any-device]\n", stderr);
        return 2;
    }
    Calibration calibration = calibration_default((unsigned)threads);
    int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

    dup2(STDERR_FILENO, STDOUT_FILENO); /* what a driver prints stays out of the answer */
    alarm(TIMEOUT_S);
    calibrate_host(&calibration, (unsigned)threads);
    if (!calibrate_device(&calibration, times_any)) {
        return 1;
    }
    g_autofree char *text = calibration_to_text(&calibration);

    return write(output, text, strlen(text)) != (ssize_t)strlen(text);
}
