/*
 * breakeven-launcher OBJECT METER WHICH: runs a generated program, which a manifest has built as a
 * shared object, from its start to its exit. Then it says whether a kernel was launched.
 */
#include "devices/base/meter.h"
#include "harness/job/launcher.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static MeterRead read_meter;

static void report_launches(void)
{
    MeterReading reading;

    read_meter(&reading);
    if (reading.commands[METER_KERNEL] > 0) {
        fputs(MARK_LAUNCHED "\n", stderr);
    }
}

int main(int argc, char **argv)
{
    void *meter = argc == 4 && *argv[2] != '\0' ? dlopen(argv[2], RTLD_NOW) : NULL;

    read_meter = meter != NULL ? (MeterRead)dlsym(meter, METER_READ) : NULL;
    if (argc != 4 || (read_meter != NULL && atexit(report_launches) != 0)) {
        fputs("breakeven-launcher is for `breakeven fuzz --whole` to run\n", stderr);
        return 2;
    }
    void *object = dlopen(argv[1], RTLD_NOW);
    int (*start)(int, char **) =
        object != NULL ? (int (*)(int, char **))dlsym(object, "main") : NULL;
    void (*entry)(int, int *) = object != NULL ? (void (*)(int, int *))dlsym(object, FUZZED) : NULL;
    int status = 1;

    if (entry == NULL) {
        fprintf(stderr, "%s\n", dlerror());
    } else if (start != NULL) {
        status = start(2, argv + 2);
    } else { /* C# has only the entry */
        entry((int)strtol(argv[3], NULL, 10), &status);
    }
    return status;
}
