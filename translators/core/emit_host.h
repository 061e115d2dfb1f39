/* emit_host.h: what the files that emit host code share. */
#pragma once

#include "translators/core/cfamily.h"
#include "translators/core/emit.h"

typedef struct {
    Printer printer;
    const HostCode *code;
    const bool *is_taken; /* for each parameter; NULL if all are */
    bool moves_whole;
} HostEmitter;

extern const Dialect host_dialect;

/* Prints a function's head and its opening brace. */
void host_print_head(HostEmitter *emitter, const char *result, const char *name);

/* Declares `be_arrays`, and a pointer into it for each array. Returns how many there are. */
const Expr *host_print_arrays(HostEmitter *emitter);

/* Declares `be_work`, the scheduler's estimate of the code, as one launch. */
void host_print_work(HostEmitter *emitter);
