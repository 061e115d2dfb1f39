/* directive.h: one `#pragma omp` or `#pragma acc`, taken apart. */
#pragma once

#include "signature/base/formula.h"
#include "signature/clang/cursor.h"
#include "translators/core/ir/op.h"

typedef enum {
    DIRECTIVE_PARALLEL_FOR, /* or any other that both starts threads and shares a loop among them */
    DIRECTIVE_PARALLEL,
    DIRECTIVE_FOR,
    DIRECTIVE_TARGET, /* `target` or `teams`, with no loop of its own */
    DIRECTIVE_ONCE,   /* single, master and masked */
    DIRECTIVE_BARRIER,
    DIRECTIVE_FLUSH,
    DIRECTIVE_CRITICAL,
    DIRECTIVE_ATOMIC,
    DIRECTIVE_SCAN,          /* its variables are in `clauses` */
    DIRECTIVE_DATA,          /* target data, and its kin; on the host they do nothing */
    DIRECTIVE_HINT,          /* simd and declarations: a loop means the same without them */
    DIRECTIVE_THREADPRIVATE, /* its variables are in `clauses` */
    DIRECTIVE_OTHER,
} DirectiveKind;

typedef enum {
    SHARING_PRIVATE = 1,
    SHARING_FIRSTPRIVATE = 2,
    SHARING_LASTPRIVATE = 4,
    SHARING_REDUCTION = 8,
    SHARING_MAP = 16,
    SHARING_COPIED = SHARING_PRIVATE | SHARING_FIRSTPRIVATE | SHARING_LASTPRIVATE,
} Sharing;

/* `[first:count]`. Either is NULL where it is left out. */
typedef struct {
    Formula *first;
    Formula *count;
} Section;

/* What a clause says of one variable. */
typedef struct {
    char *name;
    Sharing sharing;
    Op op;        /* of a reduction */
    char *symbol; /* of a reduction, as it is written; `op` is N_OPS if only a declaration gives it
                     a meaning */
    bool is_scanned;            /* likewise */
    bool is_inferred;           /* the user has not written it */
    Section sections[MAX_RANK]; /* of a reduction or a map, for each dimension */
} Clause;

typedef struct {
    DirectiveKind kind;
    char *text;         /* what it was parsed from */
    char *name;         /* as in "parallel for" */
    bool is_standalone; /* it is not about the statement that follows */
    bool captures;      /* an atomic that also reads */
    bool compares;      /* an atomic that stores under a test */
    bool is_exclusive;  /* a scan */
    bool uses_device;   /* it has pointers into the memory of OpenMP's own device */
    bool needs_threads; /* a clause gives each thread something that one alone would miss */
    int collapse;
    GPtrArray *clauses;
    char *condition; /* NULL, or C from its `if` clauses */
    GString *rest;   /* the clauses other than `if` and `default`, as text */
    char *obstacle;  /* NULL, or why it cannot be translated */
} Directive;

/* `text` follows "omp". The caller frees the result with directive_free(). */
Directive *directive_parse(const char *text);
/* Likewise after "acc". Its name is the first word, and `rest` the others, without arguments. */
Directive *directive_parse_openacc(const char *text);
void directive_free(Directive *directive);

/* Whether OpenACC's directive has one of `words`, which have '|' between them. */
bool directive_says(const Directive *directive, const char *words);

/* Returns a clause about `name` with one of the Sharings in `mask`, or NULL. */
const Clause *directive_find(const Directive *directive, const char *name, unsigned mask);

/* Adds a clause about a whole variable. */
Clause *directive_add(Directive *directive, const char *name, Sharing sharing, Op op);

/* Gives `directive` those clauses of `outer` that are in `mask`, and its condition and obstacle. */
void directive_inherit(Directive *directive, const Directive *outer, unsigned mask);

/* Whether a loop means the same if each of its iterations runs what the directive stands on alone.
 */
bool directive_may_be_in_loop(const Directive *directive);

/* Returns the clauses of `rest` but those that only a loop can have. The caller frees them. */
char *directive_rest_without_loop(const Directive *directive);
