/* region.h: a statement of C++ that has been made into parallel nests, one for each of its modes.
 */
#pragma once

#include "devices/include/breakeven-image.h"
#include "translators/core/model/model.h"
#include "translators/core/offload/offload.h"
#include "translators/core/passes/driver.h"
#include "translators/core/shader/shader.h"
#include "translators/image/storage/storage.h"

/* No image is so wide. */
#define LONGER_THAN_A_ROW 65536

#define MEETING "one iteration uses what another stores to '%s'"

typedef enum { TARGET_GLSL, TARGET_OPENCL, TARGET_CPU, TARGET_AUTO } Target;

typedef struct {
    Target target;
    bool is_fragment;
    bool unswitches;
    bool fuses;
    bool takes_libraries; /* calls that lead to loops in system headers are tried */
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

/* An element that is used, as a BeAccess has it. */
typedef struct {
    bool is_write;
    const Expr *origin;
    int depth;
    const Expr *strides[BE_MAX_LOOPS];
    const Expr *counts[BE_MAX_LOOPS];
} Strided;

/* A dependence test that the host makes. */
typedef struct {
    const Var *array;
    int n_parallel;
    GPtrArray *accesses; /* of Strided */
} StrideTest;

/* A table of pointers to rows, which the loops take to be evenly spaced. */
typedef struct {
    const Storage *storage;
    int64_t entry_bytes;
    uint64_t fields; /* a bit for each pointer of an entry that is read */
    Var *pitch;      /* a parameter */
    Var *seen;       /* an array that is stored to wherever the table is read */
} RowTable;

/* The entries of such a table that a mode reads. */
typedef struct {
    const RowTable *table;
    const Expr *first;
    const Expr *end;
} RowRange;

/* A BeInterval that the host works out: from two others, or else from its ends. */
typedef struct Estimate {
    BeIntervalOp op;
    const struct Estimate *operands[2];
    const Expr *ends[2];
    bool may_be_nan;
} Estimate;

/* Two i64 parameters that hold the ends of one. */
typedef struct {
    const Estimate *estimate;
    Var *low;
    Var *high;
} Estimated;

/* What the host makes of a scratch array once the nest has run. */
typedef struct {
    const char *label;
    const Var *partials;
    Op op;
    Var *total;        /* which it folds them all into; or else NULL, and */
    const Var *table;  /* each is added to an element of this, */
    const Expr *first; /* from here on, */
    const Expr *step;  /* or, unless this is NULL, counts how often this is */
} Fold;

typedef struct {
    const Expr *when;
    Function *function; /* one nest, whose outer loops are parallel */
    GPtrArray *guards;
    Block *derived; /* declares the parameters that are not inputs */
    GPtrArray *outputs;
    GPtrArray *stride_tests;
    GPtrArray *row_ranges;
    GPtrArray *estimated;
    GPtrArray *folds;
    GPtrArray *unstored;        /* of Var: the arrays that fusion has left out */
    bool is_planar;             /* the outermost of three loops is shorter than the innermost */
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
    CXCursor statement; /* the last, if it is a chain */
    GArray *chain;      /* NULL, or the CXCursors of several statements that are fused */
    const Settings *settings;
    GPtrArray *row_tables;
    GPtrArray *inputs;   /* of Cell */
    GHashTable *outputs; /* of Cell, by Var */
    const Expr *lost;    /* the value of a variable that merging spans has lost track of */
    GPtrArray *modes;    /* the first whose `when` holds is the one to run */
    bool may_be_row;     /* a loop on the host may come to it for every row, so it has to be long */
} Region;

/* The caller frees the result with region_free(). */
Region *region_new(const Source *source, CXCursor function, const GArray *statements,
                   const Settings *settings);
void region_free(Region *region);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Region, region_free)

/* Returns the first mode that has a nest; else the first that has a refusal; else the first. */
const Mode *region_best_mode(const Region *region);
bool mode_has_nest(const Mode *mode);
bool mode_is_one_row(const Mode *mode); /* as far as its text tells */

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
bool counters_narrow(Region *region);
bool rows_resolve(Region *region);
bool windows_count(Region *region);

/* Gives each counted loop the plainest limit, and a counter of the same type. */
void counters_tidy(Module *module, const Block *block);

/* unsupported.c: returns the unsupported construct that is all there is in `block`, or NULL. */
const Unsupported *unsupported_alone(const Region *region, const Block *block);
bool unsupported_prune(const Region *region, Block *block);

/* Adds the guards under which none is reached, or refuses. */
bool unsupported_guard(Region *region, Mode *mode, Model *model);

/* Removes those whose arrays are in `arrays` or, if that is NULL, all. */
void unsupported_remove(const Region *region, Block *block, GHashTable *arrays);

/* Removes those that the model proves out of reach. */
void unsupported_disprove(const Region *region, Block *block);

/* These return false after a refusal. */
bool nest_prove_parallel(Region *region, Mode *mode);
bool rows_find_ranges(Region *region, Mode *mode);
bool subscripts_to_elements(Region *region, Mode *mode);
bool fusion_join_nests(Region *region, Mode *mode);

/* reductions.c: each gives what the loops only update a scratch array, and the mode a Fold. */
bool reductions_expand_scalars(Region *region, Mode *mode);
void reductions_expand_tables(Region *region, Mode *mode, Stmt *rows);

/* nest.c */
bool stmt_stores_images(Module *module, const Stmt *stmt);

/* Returns the only statement of `block` that stores to an image, if that is a counted loop. */
Stmt *block_find_nest(Module *module, const Block *block, const char **flaw);

/* independence.c: adds the guards and tests under which the last of `loops` is parallel, or
 * refuses. The others are those around it. */
bool independence_check(const Region *region, Mode *mode, Model *model, const GPtrArray *loops);

/* estimates.c. Each of these returns new parameters, or NULL. */
/* They bound the subscripts of `array`; with `only_from_reals`, only if one is made from a real. */
const Estimated *estimate_subscripts(Region *region, Mode *mode, const Var *array,
                                     bool only_from_reals);

/* `high` is below `low` if `array` is not stored to. */
const Estimated *estimate_stores(Region *region, Mode *mode, const Var *array);

/* Runs them on the mode, whose function is the module's. A fault of theirs refuses it. */
bool mode_run_passes(const Region *region, Mode *mode, const Pass *passes);
