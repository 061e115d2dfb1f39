/* region.h: a statement of C++ that has been made into parallel nests, one for each of its modes.
 */
#pragma once

#include "translators/core/offload/offload.h"
#include "translators/core/passes/driver.h"
#include "translators/core/shader/shader.h"
#include "translators/image/storage/storage.h"

/* No image is so wide. */
#define LONGER_THAN_A_ROW 65536

typedef enum { TARGET_GLSL, TARGET_OPENCL, TARGET_CPU, TARGET_AUTO } Target;

typedef struct {
    Target target;
    bool is_fragment;
    bool unswitches;
    bool plans_transfers;
    bool shapes[N_SHAPES];
    int threads;
    Distribution distribution; /* target=split is TARGET_OPENCL, but for this */
    GString *trace;            /* NULL, or where the IR goes after each stage */
} Settings;

/* A number or half of a pointer in the host's memory, which the loops use as a scalar. */
typedef struct {
    const Storage *storage;
    int64_t offset;
    int part;
    Var *
        var; /* an input's parameter; or the array of one to which an output is stored at the end */
} Cell;

/* What the host stores once the nest has run. */
typedef struct {
    const Cell *cell;
    const Expr *value;
    const Storage *pointee; /* NULL, or what `value` is an offset into */
} Output;

/* What has to hold as the nest starts, or else the host runs the loops. */
typedef struct {
    const Expr *holds;
    const Unsupported *unsupported; /* for the user, if it does not */
} Guard;

typedef struct {
    const Expr *when;
    Function *function; /* one nest, whose outer loops are parallel */
    GPtrArray *guards;
    Block *derived; /* declares the parameters that are not inputs */
    GPtrArray *outputs;
    const Unsupported *refusal; /* NULL, or why there is no nest */
    bool is_small; /* there is none, or none worth the name, and nothing to say about it */
    int depth;     /* of the parallel loops */
    HostCode code;
    Shader *shader;
} Mode;

typedef struct {
    const Source *source;
    Lowered *lowered;
    Module *module;
    CXCursor function;
    CXCursor statement;
    const Settings *settings;
    GPtrArray *inputs;   /* of Cell */
    GHashTable *outputs; /* of Cell, by Var */
    const Expr *lost;    /* the value of a variable that merging spans has lost track of */
    GPtrArray *modes;    /* the first whose `when` holds is the one to run */
    bool may_be_row;     /* a loop on the host may come to it for every row, so it has to be long */
} Region;

/* The caller frees the result with region_free(). */
Region *region_new(const Source *source, CXCursor function, CXCursor statement,
                   const Settings *settings);
void region_free(Region *region);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Region, region_free)

/* Returns the first mode that has a nest; else the first that has a refusal; else the first. */
const Mode *region_best_mode(const Region *region);
bool mode_has_nest(const Mode *mode);

/* Whether it is plain, and uses only parameters. */
bool region_keeps(const Region *region, const Expr *expr);

void mode_add_guard(const Region *region, Mode *mode, const Expr *holds,
                    const Unsupported *unsupported);

/* Returns an unsupported construct that stands for no statement, and is about the region as a
 * whole. */
const Unsupported *region_unsupported(const Region *region, const char *reason);

/* Gives the mode a refusal, unless it has one, and returns false. */
bool mode_refuse(const Region *region, Mode *mode, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Returns the user's name for a variable, or for an array's storage. */
const char *label_of(const Var *var);

/* The steps, a file each. They work on the module's entry, and return whether they changed it. */
bool scalars_split(Region *region);
bool spans_merge(Region *region);

/* unsupported.c: returns the unsupported construct that is all there is in `block`, or NULL. */
const Unsupported *unsupported_alone(const Region *region, const Block *block);
bool unsupported_prune(const Region *region, Block *block);

/* Removes those whose arrays are in `arrays` or, if that is NULL, all. */
void unsupported_remove(const Region *region, Block *block, GHashTable *arrays);

/* Removes those that the model proves out of reach. */
void unsupported_disprove(const Region *region, Block *block);

/* These return false after a refusal. */
bool subscripts_to_elements(Region *region, Mode *mode);
bool nest_prove_parallel(Region *region, Mode *mode);

/* Runs them on the mode, whose function is the module's. A fault of theirs refuses it. */
bool mode_run_passes(const Region *region, Mode *mode, const Pass *passes);
