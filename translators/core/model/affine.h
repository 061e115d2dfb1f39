/*
 * affine.h: the IR's integer expressions as isl's piecewise affine functions, and back.
 *
 * A conversion is exact or it fails: what might wrap round where it stands is not affine. Whatever
 * keeps its value throughout the code under analysis becomes one of isl's parameters, however it is
 * computed, and the user pointer of that parameter's isl_id is the expression, as an i64.
 */
#pragma once

#include "translators/core/ir/ir.h"

#include <isl/aff.h>
#include <isl/ast.h>
#include <isl/ast_build.h>
#include <isl/id.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

#define AFFINE_MAX_DEPTH 16
#define AFFINE_MAX_TERMS IR_MAX_RANK

/* What the expressions are to be read against. */
typedef struct {
    Module *module;
    isl_ctx *isl;
    GHashTable *invariants; /* the scalars that keep their values */
    GPtrArray *parameters;  /* of Expr, in the order in which they were met */
    GPtrArray *ids;         /* of isl_id, for the first of those */
    const Stmt
        *loops[AFFINE_MAX_DEPTH]; /* around the expression; their counters are the dimensions */
    int depth;
    bool has_assumed_32_bits; /* to hold a sum with strides; see a Footprint's `is_true` */
    int budget;               /* of nodes; at 0 all conversions fail */
} Affine;

/* A constant times some of `parameters`, whose indices are in order. */
typedef struct {
    int64_t coefficient;
    int n_factors;
    guint factors[IR_MAX_RANK];
} Stride;

/* A sum of affine parts, each times a stride of its own, as `i * n + j` is. */
typedef struct {
    int count;
    Stride strides[AFFINE_MAX_TERMS];
    isl_pw_aff *parts[AFFINE_MAX_TERMS];
} Terms;

/* Each returns NULL, or false, unless `expr` has that form at every point of `domain`. */
__isl_give isl_pw_aff *affine_value(Affine *affine, __isl_keep isl_set *domain, const Expr *expr);
__isl_give isl_set *affine_condition(Affine *affine, __isl_keep isl_set *domain, const Expr *expr);
bool affine_terms(Affine *affine, __isl_keep isl_set *domain, const Expr *expr, Terms *terms);

/* Whether `low <= value <= high` at every point of `domain`, whatever the parameters hold. */
bool affine_is_within(const Affine *affine, __isl_keep isl_set *domain,
                      __isl_keep isl_pw_aff *value, int64_t low, int64_t high);

/* Whether `set`, which may be NULL, may have a point for some values of the parameters' types. */
bool affine_may_hold(const Affine *affine, __isl_take isl_set *set);

/* Returns a dimension of `set` as a function on its space. */
__isl_give isl_pw_aff *set_coordinate(__isl_keep isl_set *set, int dim);

/* Multiplies `stride` by `factor`. Returns false unless that is invariant. */
bool stride_multiply(Affine *affine, Stride *stride, const Expr *factor);
bool stride_equal(const Stride *a, const Stride *b);
const Expr *stride_value(const Affine *affine, const Stride *stride);

/* Adds `part` times `stride`. Returns false if it is NULL, or there is no room. */
bool terms_add(Terms *terms, const Stride *stride, __isl_take isl_pw_aff *part);
void terms_clear(Terms *terms);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Terms, terms_clear)

/* Returns an i64 or a bool, or NULL if `ast` is. Each isl_id in it points to its Expr. */
const Expr *expr_from_isl(Module *module, __isl_take isl_ast_expr *ast);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_ast_build, isl_ast_build_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_ast_expr, isl_ast_expr_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_basic_set_list, isl_basic_set_list_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_id, isl_id_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_val, isl_val_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_set, isl_set_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_pw_aff, isl_pw_aff_free)
