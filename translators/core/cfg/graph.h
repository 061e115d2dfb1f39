/* graph.h: control flow as a graph, for front ends whose input has jumps. */
#pragma once

#include "translators/core/ir/ir.h"

/* Structured statements nest no deeper than this. */
#define GRAPH_MAX_DEPTH 256

/* Straight code, and the choice of what comes next. The module owns it. */
typedef struct {
    Block *code;
    const Expr *test; /* NULL with under two successors; a bool; or an i32 variable, for a switch */
    GPtrArray *next;  /* of Vertex: for true and false, or for 0, 1, 2... and last for any other */
    Position position; /* of the test */
    void *data;        /* the front end's */

    /* graph_order() sets these. */
    guint rank;
    GPtrArray *previous; /* a Vertex for each edge that comes here */

    bool is_jump; /* its code is a `break` or `continue` */
} Vertex;

/* `next` may be NULL. */
Vertex *vertex_new(Module *module, Vertex *next);

/* Puts an empty vertex on an edge, and returns it. */
Vertex *vertex_split_edge(Module *module, Vertex *from, guint edge);

/* Returns what `entry` reaches, so that only the edges that close loops lead to no higher rank. */
GPtrArray *graph_order(Module *module, Vertex *entry);

/* Drops empty vertices, and joins tests that share a target with `and` and `or`. */
void graph_simplify(Module *module, Vertex *entry);

/*
 * Appends the graph to `out` as `if`, `switch`, `while`, `break` and `continue`, whether or not it
 * is reducible. No code is copied: where those cannot say it, new variables steer. Control leaves
 * `out` at a vertex without successors. Returns false if it would nest too deeply.
 */
bool graph_structure(Module *module, Vertex *entry, Block *out);

/* Its two halves. The first turns each loop into a vertex, and the second needs there to be none.
 */
bool graph_collapse_loops(Module *module, Vertex *entry, int depth);
bool graph_nest_branches(Module *module, Vertex *entry, int depth, Block *out);
