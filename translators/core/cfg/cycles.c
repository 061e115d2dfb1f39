/*
 * Turns each cycle of a graph into one vertex that holds a `while`. A cycle with several entries,
 * or several exits, first gets a variable that says which is meant, and a switch on it.
 */
#include "translators/core/cfg/graph.h"
#include "translators/core/ir/build.h"

typedef struct {
    Module *module;
    const GPtrArray *order;
    GHashTable *inside;
    Vertex *head;  /* where each trip starts */
    Vertex *whole; /* what takes the cycle's place */
} Cycle;

static bool is_inside(const Cycle *cycle, const Vertex *vertex)
{
    return g_hash_table_contains(cycle->inside, vertex);
}

/* Returns the first vertex that an edge leads back to, which is on an outermost cycle; or NULL. */
static Vertex *find_head(const GPtrArray *order)
{
    for (guint i = 0; i < order->len; i++) {
        Vertex *vertex = order->pdata[i];

        for (guint k = 0; k < vertex->previous->len; k++) {
            if (((const Vertex *)vertex->previous->pdata[k])->rank >= i) {
                return vertex;
            }
        }
    }
    return NULL;
}

/* Returns what `start` reaches, or what reaches it, by way of `allowed`, which may be NULL. */
static GHashTable *reach(Vertex *start, bool is_forward, GHashTable *allowed)
{
    GHashTable *found = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) open = g_ptr_array_new();

    g_ptr_array_add(open, start);
    while (open->len > 0) {
        Vertex *vertex = g_ptr_array_steal_index(open, open->len - 1);

        if ((allowed == NULL || g_hash_table_contains(allowed, vertex)) &&
            g_hash_table_add(found, vertex)) {
            g_ptr_array_extend(open, is_forward ? vertex->next : vertex->previous, NULL, NULL);
        }
    }
    return found;
}

/* Returns the targets of the edges that enter the cycle, or that leave it; the head's come first.
 */
static GPtrArray *crossings(const Cycle *cycle, bool enters)
{
    GPtrArray *targets = module_list(cycle->module);

    for (guint i = 0; i < cycle->order->len; i++) {
        const Vertex *from = cycle->order->pdata[i];

        for (guint edge = 0; is_inside(cycle, from) != enters && edge < from->next->len; edge++) {
            Vertex *to = from->next->pdata[edge];

            if (is_inside(cycle, to) == enters && !g_ptr_array_find(targets, to, NULL)) {
                g_ptr_array_add(targets, to);
            }
        }
    }
    return targets;
}

static bool can_take_in(const Cycle *cycle, const Vertex *vertex)
{
    bool can = !vertex->is_jump && vertex->next->len > 0;

    for (guint i = 0; can && i < vertex->previous->len; i++) {
        can = is_inside(cycle, vertex->previous->pdata[i]);
    }
    return can && !g_ptr_array_find(cycle->head->next, vertex, NULL);
}

/* What is done just before a `break` is on no cycle, but belongs in the loop. Returns the exits. */
static GPtrArray *take_in_exits(const Cycle *cycle)
{
    GPtrArray *exits = crossings(cycle, false);

    for (guint i = exits->len; exits->len > 1 && i-- > 0;) {
        if (can_take_in(cycle, exits->pdata[i])) {
            const Vertex *taken = g_ptr_array_steal_index(exits, i);

            g_hash_table_add(cycle->inside, (Vertex *)taken);
            for (guint edge = 0; edge < taken->next->len; edge++) {
                if (!g_ptr_array_find(exits, taken->next->pdata[edge], NULL)) {
                    g_ptr_array_add(exits, taken->next->pdata[edge]);
                }
            }
            i = exits->len;
        }
    }
    return exits;
}

/* Returns a switch among `targets`. Its variable starts as 0, in `start`. */
static Vertex *new_switch(Module *module, Block *start, const char *hint, GPtrArray *targets)
{
    Vertex *choice = vertex_new(module, NULL);

    choice->test = block_let(module, start, hint, expr_integer(module, TYPE_I32, 0));
    choice->next = targets;
    return choice;
}

/* Sends an edge to `to` instead, and has it tell `choice`, unless that is NULL, where it led. */
static void divert(Module *module, Vertex *from, guint edge, const Vertex *choice, Vertex *to)
{
    guint index = 0;
    bool tells = choice != NULL && g_ptr_array_find(choice->next, from->next->pdata[edge], &index);

    from->next->pdata[edge] = to;
    if (tells) {
        block_assign(module, vertex_split_edge(module, from, edge)->code, choice->test,
                     expr_integer(module, TYPE_I32, index));
    }
}

static void join_entries(const Cycle *cycle, Vertex *start, GPtrArray *entries)
{
    Vertex *choice = new_switch(cycle->module, start->code, "entry", entries);

    for (guint i = 0; i < cycle->order->len; i++) {
        Vertex *from = cycle->order->pdata[i];

        for (guint edge = 0; edge < from->next->len; edge++) {
            if (g_ptr_array_find(entries, from->next->pdata[edge], NULL)) {
                divert(cycle->module, from, edge, choice, choice);
            }
        }
    }
}

static Vertex *new_jump(Module *module, StmtKind kind)
{
    Vertex *jump = vertex_new(module, NULL);

    jump->is_jump = true;
    block_add(module, jump->code, kind);
    return jump;
}

/* Parts the body from the graph. The first exit is told nothing, so a loop's own test stays bare.
 */
static void cut_out(const Cycle *cycle)
{
    Module *module = cycle->module;
    GPtrArray *exits = take_in_exits(cycle);
    Vertex *choice = exits->len > 1 ? new_switch(module, cycle->whole->code, "exit", exits) : NULL;
    Vertex *again = new_jump(module, STMT_CONTINUE);
    Vertex *out = new_jump(module, STMT_BREAK);

    for (guint i = 0; i < cycle->order->len; i++) {
        Vertex *from = cycle->order->pdata[i];

        for (guint edge = 0; edge < from->next->len; edge++) {
            const Vertex *to = from->next->pdata[edge];

            if (to == cycle->head) {
                from->next->pdata[edge] = is_inside(cycle, from) ? again : cycle->whole;
            } else if (is_inside(cycle, from) && !is_inside(cycle, to)) {
                divert(module, from, edge, to != exits->pdata[0] ? choice : NULL, out);
            }
        }
    }
    if (exits->len > 0) {
        g_ptr_array_add(cycle->whole->next, choice != NULL ? choice : exits->pdata[0]);
    }
}

static bool collapse(const Cycle *cycle, int depth)
{
    Module *module = cycle->module;

    cut_out(cycle);
    Stmt *loop = block_add(module, cycle->whole->code, STMT_WHILE);
    Vertex *start = vertex_new(module, cycle->head);

    loop->value = expr_integer(module, TYPE_BOOL, true);
    return graph_collapse_loops(module, start, depth + 1) &&
           graph_nest_branches(module, start, depth + 1, loop->body);
}

bool graph_collapse_loops(Module *module, Vertex *entry, int depth)
{
    for (bool ok = depth < GRAPH_MAX_DEPTH; ok;) {
        Cycle cycle = { module, graph_order(module, entry), NULL, NULL, NULL };

        cycle.head = find_head(cycle.order);
        if (cycle.head == NULL) {
            return true;
        }
        g_autoptr(GHashTable) after = reach(cycle.head, true, NULL);
        g_autoptr(GHashTable) inside = reach(cycle.head, false, after);

        module->position = cycle.head->position;
        cycle.inside = inside;
        cycle.whole = vertex_new(module, NULL);
        GPtrArray *entries = crossings(&cycle, true);

        if (entries->len > 1) {
            join_entries(&cycle, entry, entries);
        } else {
            ok = collapse(&cycle, depth);
        }
    }
    return false;
}
