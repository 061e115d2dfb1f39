/* emit.h: the emitters. Each result is text that the caller frees with g_free(). */
#pragma once

#include "devices/include/breakeven.h"
#include "translators/core/offload/host_code.h"

/* Returns OpenCL C 1.2 for the kernels of a shaped module. Each is called PREFIX_NAME there. */
char *emit_opencl(Module *module, const char *prefix);

/* Returns the name that it gives a kernel. The caller frees it. */
char *emit_kernel_name(const char *prefix, const Function *kernel);

/*
 * Returns C, with OpenMP, for a module that has been through passes_for_threads. It needs
 * <breakeven.h>, and is C++ as well unless it has vectors. Each function is static, and called
 * PREFIX_NAME there. `threads` is C for how many there are.
 */
char *emit_threads(Module *module, const char *prefix, const char *threads);

/*
 * Returns C that needs <breakeven-steps.h>. It holds the kernels and, for each Offload,
 *
 *     static int NAME(BeCall *, PARAMETERS...);
 *
 * which returns whether the device did the work. One that is scheduled has NAME_kernel too, for
 * be_chosen_done().
 */
char *emit_offloads(const GPtrArray *offloads);

/*
 * Returns a C function like those, but void and called `name`, that hands the footprints of `code`
 * to the run time's `callee`. It takes the parameters for which `is_taken` is set: the caller
 * chooses the arrays, and this adds the scalars that they need.
 */
char *emit_notice(const HostCode *code, const char *name, const char *callee, bool *is_taken);

/*
 * Returns a plain expression as C. `names` has the text of each Var. With `is_for_people` it has
 * no casts, and may call min() and max().
 */
char *emit_expr(Module *module, const Expr *expr, GHashTable *names, bool is_for_people);

BeOperator host_operator(Op op);

/* Returns how the code updates the parameter at `index`, which is atomic. */
BeUpdate host_find_update(const HostCode *code, guint index);
