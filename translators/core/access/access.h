/*
 * access.h: how a loop uses each array, in the six terms of Feinbube's paper. docs/distribution.md
 * defines them. They guide placement, and only `spacing` is relied on for a right result.
 */
#pragma once

#include "translators/core/access/references.h"
#include "translators/core/model/footprint.h"

typedef enum { PATTERN_LINEAR, PATTERN_COMPLEX, PATTERN_ARBITRARY } Pattern;

/* Besides these, a positive number is so many times exactly. */
enum { FREQUENCY_NEVER = 0, FREQUENCY_SELDOM = -1, FREQUENCY_FREQUENT = -2 };

typedef struct {
    const Var *array;
    Pattern pattern;
    bool reads;
    bool writes;
    int frequency;

    /* The rest is known only for a linear pattern, and `rank` is otherwise 0. */
    int rank;
    int64_t strides[IR_MAX_RANK];
    int64_t below[IR_MAX_RANK]; /* how far it reaches from an iteration's own element */
    int64_t above[IR_MAX_RANK];
    int neighbors;
    int neighbor_rank; /* the dimensions in which they lie */
    Border border;
    const Expr *border_value;

    /* Every element that is used is at `phase`, plus a multiple of `spacing`. */
    int64_t spacing;
    int64_t phase;

    bool is_annotated;
} ArrayAccess;

/* Returns an ArrayAccess for each of `params`, or NULL for a scalar. All belongs to the module. */
GPtrArray *accesses_describe(Module *module, const GPtrArray *params, const Block *block,
                             const GPtrArray *footprints);

/* The words for each, as annotations have them. Each list ends with NULL. */
extern const char *const pattern_names[];
extern const char *const border_names[];

/* Each returns words for people, which belong to the module. */
const char *access_direction_text(const ArrayAccess *access);
const char *access_frequency_text(Module *module, int frequency);
const char *access_vector_text(Module *module, const int64_t *values, int count);

/* Appends a table, each of whose lines starts with `indent`. `labels` has a text for each array. */
void accesses_append(GString *out, const char *indent, Module *module, const GPtrArray *accesses,
                     const char *const *labels);

/* Every device has 64 KiB of constant memory, for so many arrays. */
#define MAX_CONSTANT_ARRAYS 8

/* rules.c: returns what the paper's rules give it, on any device. */
Space placement_by_rule(Module *module, const ArrayAccess *access);
bool array_is_small_table(Module *module, const Var *array);
