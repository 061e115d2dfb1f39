/* method.h: a decompiled method with its versions, and the ways to run one. */
#pragma once

#include "devices/include/breakeven-steps.h"
#include "translators/cil/native.h"
#include "translators/cil/version.h"
#include "translators/core/analysis/work.h"
#include "translators/core/emit/emit.h"
#include "translators/core/offload/offload.h"
#include "translators/poly/breakeven-poly.h"

/* A version, and what is made from it when it is first needed. */
typedef struct {
    const Version *version;
    HostCode code; /* its footprints are NULL until then */
    Kernels kernels;
    Shape shape;
    bool may_fault;    /* it keeps a check */
    BeUpdate *updates; /* for each parameter that is atomic */

    int sliced; /* the pair of bounds that the parallel loop has, or -1 if it cannot be divided */
    BeStep streamed;
    BeStep split;
    BeProgram program;
    BeRegion region;
    BeNest nest;
    char *failure;           /* why it could not be made */
    bool has_bad_annotation; /* which is then why */
} Edition;

struct BeCil {
    Metadata *metadata;
    Decompiled *code; /* NULL if it is refused */
    char *refusal;
    char *name;
    char *digest; /* of its description */
    char *options;
    Distribution distribution;
    BeCilInput *inputs;

    BeKernel kernel;

    GMutex lock; /* for the rest */
    Prover *prover;
    GPtrArray *editions;
    const Edition *estimated; /* whose work `estimate` is */
    Work estimate;
    BeWork work; /* for the values in `sizes` */
    int64_t *sizes;
};

/* Whether the options have this "name=value". */
bool method_has_option(const BeCil *method, const char *option);

/* Sets its `distribution` from them. */
bool method_read_distribution(BeCil *method, GError **error);

/* Returns NULL, or why the method cannot run with these values. The caller frees it. */
char *method_check_values(const BeCil *method, const BeCilValue *values);

/* These need the lock. The first makes an edition if none suits. */
Edition *method_edition(BeCil *method, const BeCilValue *values);
BeWork method_work(BeCil *method, const BeCilValue *values);

/* What a device has to have. */
unsigned method_needs(const Module *module);

/* arrays.c: each input that has memory, and last the fault, with its footprints. */
typedef struct {
    size_t count;
    BeArray *list;
    int *slots; /* for each parameter, its place in the list, or -1 */
    int32_t fault;
} Arrays;

/* Sets their footprints anew, as they are with the scalars in `bound`. */
void arrays_describe(Arrays *arrays, const Decompiled *code, const Edition *edition,
                     GHashTable *bound, Module *scratch);

Arrays *arrays_new(const Decompiled *code, const Edition *edition, BeCilValue *values,
                   Module *scratch);

/* Returns the bytes that would go up and come down if whole arrays did, and sets those of the
 * arrays. */
double arrays_count_bytes(const Decompiled *code, const BeCilValue *values, double *used_bytes);

/* kernels.c: gives an edition that has its version its code, annotations included. */
bool edition_describe(const BeCil *method, Edition *edition, GError **error);

/* Then gives it kernels of its shape, and returns their source, which the caller frees; or NULL. */
char *edition_shape(const BeCil *method, Edition *edition, GError **error);

/* Runs the kernels for arrays that are on the device. Returns false if they cannot be worked out.
 */
bool edition_launch(const Edition *edition, BeCall *call, GHashTable *bound, const Arrays *arrays,
                    Module *scratch);

/* shares.c: improves the footprints and accesses of a loop with thread-local values. */
void shares_describe(const Decompiled *decompiled, HostCode *code);
bool shares_hold_locals(const Decompiled *code, const Input *input);

/* steps.c: sets up the edition's two steps. */
void steps_prepare(const BeCil *method, Edition *edition);

/* Runs one of them, and returns whether it did. `host` is NULL for the one that streams. */
bool steps_run(BeCil *method, Edition *edition, BeCall *call, const BeCilValue *values,
               Arrays *arrays, const BeCilHost *host);

/* offload.c and nest.c: each returns what be_cil_run() does. The caller frees the reason. */
int offload_run(BeCil *method, BeCilValue *values, const BeCilHost *host, BeCall *scope,
                char **reason);
int nest_run(BeCil *method, BeCilValue *values, char **reason);

/* drive.c: runs a host function that only launches. Returns false if it holds anything else. */
bool drive_launches(BeCall *call, const Function *host, const char *prefix, GHashTable *bound,
                    const Arrays *arrays, Module *scratch);

/* Returns a constant as it lies in memory. */
BeArg drive_scalar(const Expr *constant, Module *scratch);

/* explain.c: the caller frees each result. */
char *explain_method(BeCil *method, bool has_all);
char *explain_version(const BeCil *method, const Version *version);
