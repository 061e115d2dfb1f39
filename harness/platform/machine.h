/* machine.h: facts about the host. */
#pragma once

#include "results/record/record.h"

#define MAX_THREADS 4096

/* Counts the cores that this process may run on, within any quota on its CPU time. */
int machine_cores(void);

/* Returns the memory that could be had now, within the limits of our control group. */
size_t machine_free_bytes(void);

/* Each returns a string that lasts as long as the process. */
const char *machine_cpu_name(void);
const char *machine_cpu_features(void);

/* Returns OpenBLAS's name for the best kernels that this CPU can run, or "" to let it choose. */
const char *machine_openblas_core(void);

/* Returns the words of $CC, or else "cc". The caller frees them with g_strfreev(). */
GStrv machine_compiler(void);

/* Likewise, of $CXX or "c++". */
GStrv machine_cxx_compiler(void);

/* Describes the host for a results file. */
json_t *machine_describe(void);
