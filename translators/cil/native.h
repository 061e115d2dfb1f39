/*
 * native.h: what the C# library calls. library/Native.cs mirrors it; nothing else is meant to.
 *
 * All of it may be called from several threads at once. Texts are UTF-8. One that is returned lasts
 * until the same thread's next call, unless the comment says otherwise.
 */
#pragma once

#include "translators/cil/value.h"

/* A method, decompiled or refused. Once it has run, it lasts as long as the process. */
typedef struct BeCil BeCil;

/* An Input, as the library needs it to find the value. */
typedef struct {
    int32_t kind;   /* an InputKind */
    int32_t parent; /* -1 for none */
    int32_t field;  /* in the description's list; -1 for none */
    int32_t number;
    int32_t rank; /* of an array that is followed; else 0 */
    int32_t is_written;
    const char *label;
} BeCilInput;

/* What a run leads to, unless it is a Fault. */
enum {
    BE_CIL_NOT_RUN = -1,        /* nothing has been changed */
    BE_CIL_BROKEN = -2,         /* the device failed part-way */
    BE_CIL_BAD_ANNOTATION = -3, /* nothing has been changed */
    BE_CIL_THROWS = -4,         /* nor here: an iteration has come to a `throw` */
};

/* `options` is "checks=on|off", "locality=yes|no", "trace=no|yes" and those of a Distribution, or
 * poly's, with spaces between. */
BeCil *be_cil_new(const char *description, const char *options);

/* Only for a method that has never been run, or asked where it should. */
void be_cil_free(BeCil *method);

/* Returns NULL, or the method, offset and reason. The text lasts. */
const char *be_cil_refusal(const BeCil *method);

int be_cil_inputs(const BeCil *method, const BeCilInput **inputs);

/* Returns NULL, or why the selected device cannot run it. This sets OpenCL up. */
const char *be_cil_obstacle(const BeCil *method);

/* How many thread-local values suit the device. */
int be_cil_shares(void);

/* Returns a BeTarget, and starts a clock that be_cil_done() stops. It needs no addresses. */
int be_cil_choose(BeCil *method, const BeCilValue *values);
void be_cil_done(BeCil *method);

/* Runs a parallel loop on the device, or a nest through poly. `reason` may be set to NULL. */
int be_cil_run(BeCil *method, BeCilValue *values, const char **reason);

/* Likewise, but those arrays that are kept stay in `scope`, which may be NULL. */
int be_cil_run_within(BeCil *method, BeCilValue *values, BeCall *scope, const char **reason);

/* The second brings all back, and frees it. It returns NULL, or why that has failed. */
BeCall *be_cil_scope_new(void);
const char *be_cil_scope_end(BeCall *scope);

/* Does be_store_changes() for a row of a jagged array, which runs have had a copy of. */
int be_cil_store(const BeCilValue *value, void *row, const void *after, void *before,
                 int64_t size_bytes);

/* How the library runs its own share of a loop. It is called on the thread that asked. */
typedef struct {
    /* With `from` and `to` for one pair of the bounds; or as it is, if that is -1. */
    void (*run)(int pair, int64_t from, int64_t to, int workers);
    int is_whole; /* it cannot be divided */
} BeCilHost;

/* Does as be_cil_run(), but shares a parallel loop with the host. */
int be_cil_split(BeCil *method, BeCilValue *values, const BeCilHost *host, const char **reason);

/* Returns its CIL, IR and OpenCL, or else only the OpenCL. */
const char *be_cil_explain(BeCil *method, int has_all);
