/* size.h: a signature with numbers put in: the value of each scalar and extent. */
#pragma once

#include "signature/signature.h"

/* Which numbers to put in. An override outranks `--set`, and that outranks the preset. */
typedef struct {
    const char *preset;         /* whose values the scalars take */
    bool overrides[MAX_PARAMS]; /* by parameter: whether it takes its entry of `values` instead */
    int64_t values[MAX_PARAMS];
    bool is_pinned[MAX_PARAMS]; /* a search for a valid size may not move it */
} SizeChoice;

/* One parameter at one size. It holds no pointers, so it can be copied between processes. */
typedef struct {
    char name[64];
    Role role;
    Element element;
    int rank;
    size_t extents[MAX_RANK];
    size_t count; /* of elements */
    size_t size_bytes;
    bool has_range; /* a scalar with a value has a range of that one value */
    Number low;
    Number high;
    bool is_from_file; /* it then holds the same in every data set */
    bool is_status;    /* as in a Param */
    double tolerance;  /* negative for the default of each field's type */
} Argument;

typedef struct {
    int n_arguments;
    Argument arguments[MAX_PARAMS];
    size_t total_bytes;
    bool is_captured; /* its arguments are the memory of one recorded call, of which there is no
                         batch */
    double flops;     /* 0 if unknown */
} Size;

/* Whether `formula` mentions `name`, itself or through a `let`. */
bool size_depends_on(const Signature *signature, const Formula *formula, const char *name);

/* Whether `param` is a scalar that an extent depends on, and that no `let` defines. */
bool size_is_extent(const Signature *signature, const Param *param);

/* Whether it is, and `--set` leaves it open too. */
bool size_is_free(const Signature *signature, const Param *param);

bool size_has_preset(const Signature *signature, const char *preset);

SizeChoice size_choose_preset(const Signature *signature, const char *preset);

/* Chooses `n` for every free parameter, and `medium` for the rest. */
SizeChoice size_choose_number(const Signature *signature, int64_t n);

/* Evaluates `formula` under `choice`. */
bool size_evaluate(const Signature *signature, const SizeChoice *choice, const Formula *formula,
                   Number *value, GError **error);

/*
 * Fails if an integer has no value, a value does not fit its type, an array's size overflows or a
 * `require` does not hold. The caller frees the result with g_free().
 */
Size *size_resolve(const Signature *signature, const SizeChoice *choice, GError **error);

/* Whether `argument` is a scalar with one known value, which is then `argument->low`. */
bool argument_has_value(const Argument *argument);

/* Returns the scalars with known values, as in "n=100,steps=5". The caller frees the result. */
char *size_to_text(const Size *size);
