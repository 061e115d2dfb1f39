/* host.h: what the files that emit host code share. */
#pragma once

#include "translators/core/emit/cfamily.h"
#include "translators/core/emit/emit.h"

typedef struct {
    Printer printer;
    const HostCode *code;
    const bool *is_taken; /* for each parameter; NULL if all are */
    bool moves_whole;
    const ArrayPlace *places; /* may be NULL */
    const char *prefix;       /* of the kernels that are being launched */
} HostEmitter;

extern const Dialect host_dialect;

/* Prints a function's head and its opening brace. */
void host_print_head(HostEmitter *emitter, const char *result, const char *name);

/* Declares `be_arrays`, and a pointer into it for each array. Returns how many there are. */
const Expr *host_print_arrays(HostEmitter *emitter);

/* Prints a return from the function if arithmetic has to stay on the thread that has called it. */
void host_print_fenv_test(Printer *printer, const char *place);

/* Declares `be_work`, the scheduler's estimate of the code, as one launch. */
void host_print_work(HostEmitter *emitter);

/* Prints the launches of the kernels that suit the device and the arrays' places. */
void host_print_launches(HostEmitter *emitter, const Kernels *kernels);

/* Declares a pointer into a given `be_arrays` for each array that is used. */
void host_print_pointers(HostEmitter *emitter);

/* Prints ", ARGUMENT" for each of the first `count` parameters that host_print_head() takes. */
void host_print_arguments(HostEmitter *emitter, guint count);

/* Returns how many BeArrays the code has. */
const Expr *host_count_arrays(const HostEmitter *emitter);

/* Prints a string that differs if the code does. */
void host_print_key(Printer *printer, const HostCode *code, const Kernels *kernels);

/* Unless `text` is NULL, prints a call of be_remark() for the region whose name has these two
 * parts. */
void host_print_remark(Printer *printer, const char *name, const char *member, const char *text);

/* preamble.c: each prints nothing unless the code has such a part. They come in this order, and the
 * first two before `be_arrays`. */
void host_print_chunk(HostEmitter *emitter);
void host_print_rows(HostEmitter *emitter, const char *place);
void host_print_scout(HostEmitter *emitter, const Offload *offload);

/* alternative.c: prints a return from the function unless its nest is to run whole. */
void host_print_census(HostEmitter *emitter, const Offload *offload, const char *program);

/* steps.c: prints the slice of an Offload as a BeStep, and a function of its name that runs
 * it. */
void host_print_step(GString *out, const Offload *offload, const char *program);
