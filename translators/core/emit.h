/* emit.h: the emitters. They need a module that has been through passes_for_opencl. */
#pragma once

#include "translators/core/ir.h"

/* Returns OpenCL C 1.2 for the module's kernels. The caller frees it with g_free(). */
char *emit_opencl(Module *module);

/* Appended to a kernel's name in that source. */
#define KERNEL_SUFFIX "_kernel"

/*
 * Returns C for the module's host functions, with the kernels embedded. `origin` names the source
 * in the run time's messages. The code needs <breakeven.h>, and each function is
 *
 *     static int NAME(BeCall *, PARAMETERS...);
 *
 * which returns whether the device did the work. The caller frees the result with g_free().
 */
char *emit_host(Module *module, const char *origin);
