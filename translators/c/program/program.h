/* program.h: a whole file, with the fate of each construct decided, and what its functions do. */
#pragma once

#include "translators/c/program/region.h"

typedef struct {
    CXCursor definition;
    GPtrArray *constructs; /* its own */
    GPtrArray *reach; /* the Routines that may run when it is called: itself, then what it calls */
    bool offloads;    /* one of those has a region */
    bool is_planned;  /* it offloads, and its statements can be followed one by one */
    bool is_instance; /* of a template, so its text is not its alone */
} Routine;

typedef struct {
    const Source *source;
    PointsTo *points_to;
    GPtrArray *routines;
    GHashTable *by_definition;
    GPtrArray *constructs;
    GPtrArray *outer_loops; /* of Construct: OpenACC's that stay on the host, around others */
    GHashTable *resident;   /* the alias classes that regions leave on the device */
    bool has_outside;       /* one of those may be reached from outside the file */
    bool has_foreign;       /* or have been mapped from a file */
    bool has_streamed;      /* or be the buffer of a FILE */
    bool may_lend_out;      /* data may stay on the device across calls into and out of the file */
} Program;

/* It has no constructs yet. The caller frees the result with program_free(). */
Program *program_new(const Source *source);

/* Comes after the last construct has been added to it, and to its Routine. */
void program_finish(Program *program);

void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* Whether another file defines the function that `call` names, and may have been translated too. */
bool program_calls_out(const Program *program, CXCursor call);

/* Returns the function of the file's that `call` names, or NULL. */
Routine *program_callee(const Program *program, CXCursor call);

/* Returns the Routines that `code` calls by name. */
GPtrArray *program_callees(const Program *program, CXCursor code);

/* Returns those, and all that they may call in turn. Some may come twice. */
GPtrArray *program_reach(const Program *program, CXCursor code);

/* Returns the index of its first construct that starts at `offset` or later, or else their number.
 */
guint routine_construct_from(const Routine *routine, unsigned offset);

/* Returns the construct that `statement` is, or NULL. */
const Construct *routine_construct_on(const Routine *routine, CXCursor statement);

/* Whether memory of that alias class may be on the device. */
bool program_may_hold(const Program *program, int alias_class);

/* Whether it has directives that are meant for the threads of whoever calls it. */
bool routine_shares_work(const Program *program, const Routine *routine);
