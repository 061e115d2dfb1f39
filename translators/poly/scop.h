/* scop.h: the stretches of a C file that are worth handing to the optimiser, lowered to the IR. */
#pragma once

#include "translators/c/lower.h"
#include "translators/core/emit.h"

/* Statements that follow one another, from a loop to a loop. */
typedef struct {
    CXCursor function;
    CXCursor first;
    unsigned start; /* byte offsets between which it can be put in braces */
    unsigned end;
    HostCode code;       /* its function is the last in its module */
    GPtrArray *captures; /* of Capture, which give the function its parameters */
    GHashTable *labels;  /* the user's name for each Var that has one */
    GHashTable *sizes;   /* the Vars that its loops and subscripts depend on */
} Scop;

/* A loop that stays as it is. */
typedef struct {
    CXCursor loop;
    CXSourceLocation location;
    char *reason;
    bool holds_scops;
} Leftover;

typedef struct {
    const Source *source;
    GPtrArray *scops;
    GPtrArray *leftovers;
} Survey;

/* lower_scop.c: on failure it returns NULL, and fills in where and why. */
Scop *scop_lower(const Source *source, CXCursor function, const GArray *statements,
                 Leftover *refusal);
void scop_free(Scop *scop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scop, scop_free)

/* Returns "file:line". The caller frees it. */
char *scop_place(const Source *source, const Scop *scop);

/* survey.c: looks at `entry` and what it calls or, if that is NULL, at all that other files can
 * reach. */
Survey *survey_new(const Source *source, const char *entry);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

/* write.c and explain.c: the caller frees each result. `settings` is from settings_to_text(). */
char *survey_write(const Survey *survey, const char *settings);
char *survey_explain(const Survey *survey, const char *settings);
