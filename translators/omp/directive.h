/* directive.h: one `#pragma omp`, taken apart. */
#pragma once

#include "signature/cursor.h"
#include "signature/formula.h"
#include "translators/core/op.h"

typedef enum {
    DIRECTIVE_PARALLEL_FOR,
    DIRECTIVE_ATOMIC,
    DIRECTIVE_HINT,          /* simd and declarations: a loop means the same without them */
    DIRECTIVE_THREADPRIVATE, /* its variables are in `clauses` */
    DIRECTIVE_OTHER,
} DirectiveKind;

typedef enum { SHARING_PRIVATE, SHARING_FIRSTPRIVATE, SHARING_REDUCTION } Sharing;

/* `[first:count]`. Either is NULL where it is left out. */
typedef struct {
    Formula *first;
    Formula *count;
} Section;

/* What a directive says of one variable. */
typedef struct {
    char *name;
    Sharing sharing;
    Op op;                      /* of a reduction */
    Section sections[MAX_RANK]; /* likewise, for each dimension */
} Clause;

typedef struct {
    DirectiveKind kind;
    char *name; /* as in "parallel for" */
    int collapse;
    GPtrArray *clauses;
    char *obstacle; /* NULL, or why it cannot be translated */
} Directive;

/* `text` follows "omp". The caller frees the result with directive_free(). */
Directive *directive_parse(const char *text);

void directive_free(Directive *directive);

/* Returns NULL if the directive says nothing of a variable with that name. */
const Clause *directive_find(const Directive *directive, const char *name);
