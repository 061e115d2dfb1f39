/* construct.h: the code of a file that a translator may offload, and what becomes of it. */
#pragma once

#include "translators/clang/source.h"

typedef struct Construct Construct;
typedef struct Region Region;

/* A loop whose iterations are shared out, or a `parallel` that is not one, which we call a team.
 * Without OpenMP, it is a run of loops, and has no marks and no directive. */
struct Construct {
    CXCursor function;
    CXCursor statement;
    unsigned end;      /* in bytes, if it takes in the statements after that one; else 0 */
    const Mark *first; /* of the directives on it that it is made of */
    const Mark *last;
    Directive *directive; /* all of those in one, with what it takes from its team */
    Construct *team;      /* that it stands in, or NULL */

    Region *region; /* a loop's, if it is offloaded */
    bool is_serial; /* a team that is left with one thread, as its loops are offloaded */
    /* In a team that keeps its threads, each offloads its own iterations: */
    bool is_by_chunks; /* those that a static schedule gives it */
    bool is_by_hand;   /* or those of a plain loop, whose bounds it has worked out itself; it owns
                          `first` */
    /* A loop of OpenACC's owns `first` too, and has to give what it would in order. */
    bool is_openacc;
    bool is_vouched_for; /* its directive says that its iterations are independent */
    char *reason;        /* why it is not offloaded; NULL if its team's says it all */
    char *why_threads;   /* NULL, or why a team keeps them, though its loops may be offloaded */
    CXSourceLocation reason_at;
    bool is_by_choice; /* the user's marker keeps it on the host */
};

bool construct_is_loop(const Construct *construct);

/* Whether it is an `omp for` that takes its threads from whoever calls the function. */
bool construct_is_orphan(const Construct *construct);

/* Whether it is offloaded by each thread of a team, so that nothing stays on the device. */
bool construct_is_per_thread(const Construct *construct);

/* Whether each thread that comes to a worksharing loop may bring its own `variable`. */
bool construct_gives_each_thread(const Construct *construct, CXCursor variable);
