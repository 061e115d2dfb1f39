/* plan.h: all that a run will measure, read and checked before any of it is. */
#pragma once

#include "harness/catalog/variant.h"
#include "harness/plan/subject.h"

/* One workload at one size. */
typedef struct {
    const Subject *subject;
    Size *size;
} Case;

/* The other ways in which the reference is built; harness/recipes/ says what each is for. */
typedef enum { HELPER_NONE, HELPER_GUARDED, HELPER_CONTRACTED, HELPER_WIDENED, N_HELPERS } Helper;

typedef struct {
    Site site;           /* of the current setup */
    GPtrArray *setups;   /* a Platform for each device and thread count */
    guint baseline;      /* the index of the variant, or G_MAXUINT */
    GPtrArray *variants; /* of Variant */
    GPtrArray *subjects; /* of Subject */
    GPtrArray *cases;    /* of Case, a subject's together */
    char *digest;        /* of what is measured, the same in every shard */
    Manifest *reference;
    Manifest *helpers[N_HELPERS];
    Manifest *init;
    Manifest *program; /* the reference of one */
} Plan;

/*
 * `work` names workloads, suites and files. `variants`, unless NULL, replaces those of the options.
 * Under `--size auto`, and for `sweep` and `fuzz`, there are no cases yet. The caller ends with
 * plan_free().
 */
Plan *plan_new(const Options *options, GPtrArray *variants, char *const *work, GError **error);

/* Makes that setup the current one, whose variants are yet to be built. */
void plan_enter_setup(Plan *plan, guint index);

/* Returns the baseline's label, or NULL. */
const char *plan_baseline(const Plan *plan);

/* Returns, say, "heat n=100,steps=5". The caller frees it with g_free(). */
char *case_title(const Case *measured);

/* Captures the calls, and builds the references. One that does not build is the user's error,
 * unlike a variant. */
bool plan_build_references(Plan *plan, GError **error);

/* Adds a case. It takes over `size`. */
void plan_add_case(Plan *plan, const Subject *subject, Size *size);

void plan_build_variants(Plan *plan);

void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* shard.c: sets the digest of a plan that has no cases yet, and drops the other shards' subjects.
 */
bool shard_keep(Plan *plan, GError **error);
