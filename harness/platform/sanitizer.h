/* sanitizer.h: runs kernels under Oclgrind, which reports on stderr and still exits 0. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define SANITIZER_BLIND_SPOTS                                                                      \
    "Oclgrind cannot see: work-items that store the same value at once (unless "                   \
    "OCLGRIND_UNIFORM_WRITES=1); races between kernels, "                                          \
    "between queues, or with the host; those that need more work-items or work-groups than this "  \
    "size has, or other data; atomics whose order decides the result; and any race outside OpenCL"

/* Takes over `environment`, and returns it with Oclgrind as the only OpenCL driver. */
GStrv sanitizer_environment(GStrv environment);

/* What Oclgrind prints when it cannot run a kernel, which is no fault of the kernel. */
#define SANITIZER_GAVE_UP "OCLGRIND FATAL ERROR"

/* Returns whether Oclgrind complained in `log`, and if so sets `reason` to its first complaint. */
bool sanitizer_complained(const char *log, GString *reason);
