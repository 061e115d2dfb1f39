/* Makes, orders and simplifies graphs of control flow. */
#include "translators/core/cfg/graph.h"

#include "translators/core/ir/build.h"

Vertex *vertex_new(Module *module, Vertex *next)
{
    Vertex *vertex = module_allocate(module, sizeof *vertex);

    *vertex = (Vertex){ .code = module_list(module),
                        .next = module_list(module),
                        .position = module->position,
                        .previous = module_list(module) };
    if (next != NULL) {
        g_ptr_array_add(vertex->next, next);
    }
    return vertex;
}

Vertex *vertex_split_edge(Module *module, Vertex *from, guint edge)
{
    Vertex *middle = vertex_new(module, from->next->pdata[edge]);

    from->next->pdata[edge] = middle;
    return middle;
}

/* A depth-first search, whose path is a list since it may be as long as the graph. */
static GPtrArray *list_as_finished(Vertex *entry)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    GPtrArray *finished = g_ptr_array_new();

    g_hash_table_add(seen, entry);
    g_ptr_array_add(path, entry);
    while (path->len > 0) {
        const Vertex *last = path->pdata[path->len - 1];
        guint edge = last->next->len;

        while (edge > 0 && !g_hash_table_add(seen, last->next->pdata[edge - 1])) {
            edge--;
        }
        if (edge > 0) {
            g_ptr_array_add(path, last->next->pdata[edge - 1]);
        } else {
            g_ptr_array_add(finished, g_ptr_array_steal_index(path, path->len - 1));
        }
    }
    return finished;
}

GPtrArray *graph_order(Module *module, Vertex *entry)
{
    g_autoptr(GPtrArray) finished = list_as_finished(entry);
    GPtrArray *order = module_list(module);

    for (guint i = finished->len; i-- > 0;) {
        Vertex *vertex = finished->pdata[i];

        vertex->rank = order->len;
        g_ptr_array_set_size(vertex->previous, 0);
        g_ptr_array_add(order, vertex);
    }
    for (guint i = 0; i < order->len; i++) {
        Vertex *vertex = order->pdata[i];

        for (guint edge = 0; edge < vertex->next->len; edge++) {
            g_ptr_array_add(((Vertex *)vertex->next->pdata[edge])->previous, vertex);
        }
    }
    return order;
}

/* Ranks rise along the way, so it ends even in a loop of empty vertices. */
static Vertex *past_empty(Vertex *vertex)
{
    while (vertex->code->len == 0 && vertex->next->len == 1) {
        Vertex *next = vertex->next->pdata[0];

        if (next->rank <= vertex->rank) {
            return next;
        }
        vertex = next;
    }
    return vertex;
}

static bool is_two_way(const Vertex *vertex)
{
    return vertex->test != NULL && vertex->test->type == TYPE_BOOL;
}

/* Takes over the test on one side of `first`, if that leads to where the other side does. */
static bool join_test(Module *module, Vertex *first, guint side)
{
    const Vertex *second = first->next->pdata[side];
    Vertex *shared = first->next->pdata[1 - side];
    guint edge = 0;

    if (second->rank <= first->rank || second->previous->len != 1 || second->code->len > 0 ||
        !is_two_way(second) || expr_depth(first->test) + expr_depth(second->test) > EASY_DEPTH ||
        !g_ptr_array_find(second->next, shared, &edge)) {
        return false;
    }
    first->test = expr_binary(module, side == 0 ? OP_AND : OP_OR, first->test,
                              edge == side ? expr_not(module, second->test) : second->test);
    first->next->pdata[side] = second->next->pdata[1 - edge];
    g_ptr_array_remove(shared->previous, (Vertex *)second);
    return true;
}

void graph_simplify(Module *module, Vertex *entry)
{
    const GPtrArray *order = graph_order(module, entry);

    for (guint i = order->len; i-- > 0;) {
        const Vertex *vertex = order->pdata[i];

        for (guint edge = 0; edge < vertex->next->len; edge++) {
            vertex->next->pdata[edge] = past_empty(vertex->next->pdata[edge]);
        }
    }
    order = graph_order(module, entry);
    for (guint i = order->len; i-- > 0;) {
        Vertex *vertex = order->pdata[i];

        while (is_two_way(vertex) &&
               (join_test(module, vertex, 0) || join_test(module, vertex, 1))) {
        }
    }
}

bool graph_structure(Module *module, Vertex *entry, Block *out)
{
    Vertex *start = vertex_new(module, entry);

    graph_simplify(module, start);
    return graph_collapse_loops(module, start, 0) && graph_nest_branches(module, start, 0, out);
}
