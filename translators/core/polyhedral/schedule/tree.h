/* tree.h: a schedule, as the loops that are chosen for a nest. All of it belongs to the module. */
#pragma once

#include "translators/core/polyhedral/nest/contraction.h"
#include "translators/core/polyhedral/schedule/group.h"

/* A narrower strip of the counter that steps through memory is too short for vectors to pay. */
#define MIN_STRIP 64

typedef enum {
    NODE_SEQUENCE,
    NODE_LOOP,
    NODE_STATEMENT,
    NODE_PRODUCT, /* the iterations of a contraction that lie in one tile, all at once */
} NodeKind;

typedef struct {
    NodeKind kind;
    GPtrArray *children;
    const Statement *statement; /* of a loop, the one that it is named after */
    double work_ns;             /* in all its runs; a guess, as is `starts` */

    /* NODE_LOOP. */
    const Row *row;
    double starts;
    bool is_moved; /* out of a loop that the source has around it */
    bool is_parallel;
    bool is_simd;
    bool may_reorder;
    bool is_separated; /* into ranges with the same statements, so that whole strips stand alone
                        */
    GPtrArray *reductions;

    /* NODE_STATEMENT has its iterations, and NODE_PRODUCT its tiles; see product_tiles(). */
    isl_set *domain;
    const Row *tiles[N_ROLES]; /* all NULL for a GPU, where the whole contraction is one kernel */
} Node;

/* tree.c */
Node *node_new(const Group *group, NodeKind kind);
Node *node_new_loop(const Group *group, const Row *row);
void tree_summarise(const Node *root, Optimised *optimised);

/* arrange.c */
Node *tree_arrange(Nest *nest);
Node *group_arrange(const Group *group);

/* choice.c: returns the row for the next loop of a group that cannot be split. */
const Row *group_choose_row(const Group *group);

/* Returns the row that the group would like last, or NULL; and the one that it would like first. */
const Row *group_inner_row(const Group *group);
const Row *group_outer_row(const Group *group);

/* Returns the counter that a member had best have innermost. */
int group_inner_dim(const Group *group, const Member *member);

/* sharing.c */
bool group_wants_threads(const Group *group);

/* Returns the Reductions with which threads could share a loop, or NULL if they could not. */
GPtrArray *group_sharing(const Group *group, const Row *row, Carriage carriage);

/* Whether it would be an innermost loop, and whether vectors could then share it. */
bool group_ends_with(const Group *group, const Row *row);
bool group_vectorises(const Group *group, const Row *row, Carriage carriage);

/* band.c: rows that may be tiled together, since no dependence goes down in any. */
typedef struct {
    int count;
    const Row *rows[AFFINE_MAX_DEPTH];
} Band;

Band group_find_band(const Group *group);

/* Returns the loops over the tiles of `band`, and sets `inside` and `innermost`. */
Node *band_make_loops(const Group *group, const Band *band, Group **inside, Node **innermost);

/* tiles.c and products.c: each returns NULL unless the group is one to be tiled for that reason. */
Node *tile_for_cache(const Group *group);
Node *tile_for_threads(const Group *group);
Node *tile_products(const Group *group);

/* steps.c: returns a row that leaves only parallel loops inside it, or NULL. */
const Row *group_step_row(const Group *group);

/* wavefront.c: returns a guess at the iterations that parallel loops could run at once. */
double group_width(const Group *group);

/* For a GPU: returns a row whose steps, a launch each, would beat that width; or NULL. */
const Row *group_wavefront_row(const Group *group);

/* pivot.c: returns NULL unless `row` is parallel but for one iteration. */
Node *split_at_pivot(const Group *group, const Row *row);

/* Whether it may be a product once the loops of its other counters have been taken. */
bool member_holds_product(const Member *member);

/* Returns the map from iterations to tiles, and one back to an iteration that would lie in each. */
__isl_give isl_multi_aff *product_tiles(const Node *product);
__isl_give isl_multi_aff *product_origins(const Node *product);

/* generate.c: returns NULL if isl gives up. It may add kernels before `host`. */
Block *tree_generate(const Nest *nest, const Node *root, const Function *host);

/* describe.c */
void tree_describe(const Nest *nest, const Node *root, GString *out);
