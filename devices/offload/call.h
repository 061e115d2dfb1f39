/* call.h: the inside of a BeCall. */
#pragma once

#include "devices/include/breakeven.h"
#include "devices/memory/buffer.h"
#include "devices/memory/claim.h"
#include "devices/model/predict.h"

/* The kinds of BeArg. The `data` of an array is its Buffer, or NULL if it is empty. */
enum {
    ARG_VALUE,
    ARG_BUFFER,
    ARG_WRITTEN, /* a buffer, all of which a launch is taken to write */
};

/* Where a call's heavy steps have been dividing their arrays. */
typedef struct {
    double shares[MAX_DEVICES];
    double iteration_bytes; /* that an iteration of the last one writes; 0 if there has been none */
    double regret_ns; /* what larger shares would have gained since, less what smaller would */
} Boundary;

struct BeCall {
    const Runtime *runtime; /* NULL until the device is needed, and if there is none */
    BeProgram *program;
    GPtrArray *buffers;
    Claim *claim;
    Regret regret;
    GHashTable *ends; /* where each array of a region is known to end, by its start; may be NULL */
    int n_borrowers;  /* the scopes that have joined it and not yet left */
    BeCall *peers[MAX_DEVICES]; /* for the team's other devices, from 1 on; each may be NULL */
    size_t member;              /* which of the team's devices is its own */
    Grain grain;                /* of the region's transfers; each array's own if it is the hull */
    size_t moved_bytes;         /* for regions, in either direction */
    Boundary boundary;
    GPtrArray *step_profiles; /* of the steps that have had a turn in it, whose runs end with it; or
                                 NULL */
    Ranges *compacted;        /* may be NULL */
    struct Trial *trial;      /* which is timing this region; or NULL */
    long long n_brief;        /* regions, since the last that was not */
    unsigned group_halvings;  /* of the largest work-group, as a trial has found best */
    bool is_placed;
    GError *error;      /* the first failure */
    bool is_busy;       /* work has been queued since the last wait */
    bool has_launched;  /* in this region */
    bool has_stored;    /* a region that has failed has changed the host's memory */
    bool is_one_region; /* be_region() made it, and it ends with that region */
    bool is_quiet;
    bool is_tentative; /* its kernels work on copies, even where they could share the host's memory
                        */
};

static inline bool call_shares_memory(const BeCall *call)
{
    return call->runtime->shares_memory && !call->is_tentative;
}

/* Builds `program` and makes it the one whose kernels are launched. */
void call_use_program(BeCall *call, BeProgram *program);

/* Waits for all that has been queued. */
bool call_wait(BeCall *call, GError **error);

/* Brings the host up to date with `buffer`, or with all buffers if it is NULL, and waits. */
bool call_download(BeCall *call, Buffer *buffer, GError **error);

/* Returns the call itself, or the peer for another of the team's devices, which it makes if need
 * be. */
BeCall *call_for_device(BeCall *call, size_t index);

/* Prints why the call failed, and ends the process. */
G_GNUC_NORETURN void call_exit(const BeCall *call);
