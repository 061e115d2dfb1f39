/* group.h: statements that share the loops chosen so far, and what a further loop would do. */
#pragma once

#include "translators/core/polyhedral/nest/nest.h"

/* An affine function of a statement's counters. */
typedef struct {
    int64_t coefficients[AFFINE_MAX_DEPTH];
    int64_t constant;
} Line;

/* The counter of a new loop: each statement's line, divided by `tile` and rounded down, plus more.
 */
typedef struct Row {
    Line *lines; /* by the index of the statement */
    int64_t tile;
    const struct Row *plus;
} Row;

typedef struct {
    const Statement *statement;
    isl_set *domain; /* its iterations that are left to this group; the nest owns it */
    unsigned open;   /* a bit for each counter that no loop has taken yet */
    double trips[AFFINE_MAX_DEPTH];
} Member;

typedef struct {
    Nest *nest;
    GArray *members;
    GArray *dependences; /* among them, that the loops around them do not carry */
    double repeats;      /* how often those loops come here */
    int n_shared;        /* how many of them are parallel */
    bool is_tiled;
} Group;

/* What a loop would do to the dependences, from the least to the most. */
typedef enum { CARRIES_NOTHING, CARRIES_REDUCTIONS, CARRIES_ORDER, BREAKS_ORDER } Carriage;

/* Which ways a row's value may go along a dependence. */
enum { GOES_UP = 1, GOES_DOWN = 2 };

#define MEMBER(group, index) (&g_array_index((group)->members, Member, index))
#define DEPENDENCE(group, index) (&g_array_index((group)->dependences, Dependence, index))

/* The caller frees each Group with group_free(). */
Group *group_of_nest(Nest *nest);
void group_free(Group *group);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Group, group_free)

/* Returns the strongly connected parts, in an order that keeps the dependences. */
GPtrArray *group_split(const Group *group);

/* Returns two parts of `whole` as one. */
Group *group_join(const Group *whole, const Group *a, const Group *b);

/* Returns the group as it is within a loop. A row without tiles takes a counter of each member. */
Group *group_enter(const Group *group, const Row *row);

Carriage group_carriage(const Group *group, const Row *row);

/* Each is a guess: at one run of the group, and at how often a loop would go round. */
double group_work_ns(const Group *group);
double group_trips(const Group *group, const Row *row);

/* Returns the one with the most open counters, and of those the most work. */
const Member *group_deepest(const Group *group);

int member_n_open(const Member *member);
double member_work_ns(const Member *member);

/* A row belongs to the module. It starts as 0 for all statements. */
Row *row_new(const Nest *nest);
Row *row_tiled(const Nest *nest, const Row *row, int64_t tile);

/* Returns the row of a loop of the source's, or NULL unless all members have it open. */
Row *row_of_loop(const Group *group, int dim);

/* Returns the last counter that the statement's line has, or -1. */
int row_dim(const Row *row, const Statement *statement);

__isl_give isl_aff *row_value(const Row *row, const Statement *statement);
unsigned row_directions(const Row *row, const Dependence *dependence);

/* Returns the pairs of a dependence for which the row has one value. */
__isl_give isl_map *row_keep_level(const Row *row, const Dependence *dependence,
                                   __isl_take isl_map *pairs);
