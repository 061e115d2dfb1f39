/* construct.h: the OpenMP constructs of a file that run in parallel, and what becomes of each. */
#pragma once

#include "translators/c/source.h"

typedef struct Construct Construct;
typedef struct Region Region;

/* A loop whose iterations are shared out, or a `parallel` that is not one, which we call a team. */
struct Construct {
    CXCursor function;
    CXCursor statement;
    const Mark *first; /* of the directives on it that it is made of */
    const Mark *last;
    Directive *directive; /* all of those in one, with what it takes from its team */
    Construct *team;      /* that it stands in, or NULL */

    Region *region; /* a loop's, if it is offloaded */
    bool is_serial; /* a team that is left with one thread, as its loops are offloaded */
    char *reason;   /* why neither; NULL if its team's says it all */
    CXSourceLocation reason_at;
    bool is_by_choice; /* the user's marker keeps it on the host */
};

/* Appends the Constructs of `function`, in order. Those that cannot be tried have their reason. */
void constructs_find(const Source *source, CXCursor function, GPtrArray *constructs);

/* Frees its region too. */
void construct_free(Construct *construct);

bool construct_is_loop(const Construct *construct);

/* Whether it is an `omp for` that takes its threads from whoever calls the function. */
bool construct_is_orphan(const Construct *construct);

/* Leaves it to the host, unless it has a reason already. This takes over `reason`. */
void construct_refuse(Construct *construct, CXSourceLocation location, char *reason);

/* Whether each thread that comes to an `omp for` may bring its own `variable`. */
bool construct_gives_each_thread(const Construct *construct, CXCursor variable);

/* Whether `variable` is used anywhere but in the loops of its team or, without one, in the loop
 * itself. */
bool construct_shows_outside_loops(const Source *source, const Construct *construct,
                                   CXCursor variable);

/* Returns the diagnostic for a construct with a reason. The caller frees it. */
char *construct_warning(const Source *source, const Construct *construct);
