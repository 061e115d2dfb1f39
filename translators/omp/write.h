/* write.h: the forms in which a program is written out. Each result is text that the caller frees.
 */
#pragma once

#include "translators/core/offload/offload.h"
#include "translators/omp/regions/constructs.h"

typedef struct {
    bool plans_transfers; /* else each loop moves all its arrays up, and what it writes down */
    bool is_scheduled;    /* each loop asks the scheduler whether to use the device */
    bool optimises;       /* regions are offered to the polyhedral optimiser */
    bool shapes[N_SHAPES];
    GString *trace; /* if not NULL, it receives the IR after each pass */
    Distribution distribution;
} WriteOptions;

/* Whether the loops around parallel ones are offered to the optimiser with them. */
static inline bool options_tile_nests(const WriteOptions *options)
{
    return options->optimises && options->plans_transfers && options->shapes[SHAPE_CPU] &&
           !options->is_scheduled && !options->distribution.splits &&
           (options->distribution.chooses_places || options->distribution.space == SPACE_GLOBAL);
}

/* Returns the kernels, then the source with calls put in. It fails only on a fault of our own. */
char *write_opencl(const Program *program, const WriteOptions *options, GError **error);

/* Each returns the source with directives of that kind, given a program made with its check. */
char *write_hmpp(const Program *program, const WriteOptions *options);
char *check_for_hmpp(const Program *program, const Construct *construct);
char *write_target(const Program *program, const WriteOptions *options);
char *check_for_target(const Program *program, const Construct *construct);

char *write_acc(const Program *program, const WriteOptions *options);
char *check_for_acc(const Program *program, const Construct *construct);

/* Returns each construct's fate and footprints, and each function's transfers, for people. */
char *write_explanation(const Program *program, const WriteOptions *options, bool is_static);
