/* program.h: builds each BeProgram once a process, and launches its kernels. Thread-safe. */
#pragma once

#include "devices/include/breakeven.h"
#include "devices/opencl/runtime.h"

/* A kernel argument as clSetKernelArg() takes it. */
typedef struct {
    size_t size_bytes;
    const void *value;
} KernelArg;

/* A program that failed to build fails again, without another attempt. */
bool program_build(BeProgram *program, const Runtime *runtime, GError **error);

/* Queues the kernel called `name`. The program must be built. */
bool program_launch(BeProgram *program, const Runtime *runtime, const char *name,
                    const BeRange *range, size_t n_args, const KernelArg *args, GError **error);

bool program_has_cpu_shape(const BeProgram *program, const Runtime *runtime);
