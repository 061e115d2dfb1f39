/*
 * Nests the branches of a graph without cycles. A vertex is placed as soon as all edges to it have
 * been met. If other edges are still open there, a flag lets them pass it by.
 */
#include "translators/core/cfg/graph.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"

/* Some edges to one vertex, which control takes at the end of `block`. */
typedef struct {
    Block *block;
    Vertex *target;
    guint count;
} Opening;

#define OPENING(openings, index) (&g_array_index(openings, Opening, index))

typedef struct {
    Module *module;
    GPtrArray *switches; /* whose cases are yet to be closed */
    bool is_too_deep;
} Nesting;

static void follow(Nesting *nesting, Opening start, int depth, GArray *open);

static bool is_break(const Vertex *vertex)
{
    return vertex->is_jump && ((const Stmt *)vertex->code->pdata[0])->kind == STMT_BREAK;
}

static guint count_edges(const Vertex *from, const Vertex *to)
{
    guint count = 0;

    for (guint edge = 0; edge < from->next->len; edge++) {
        count += from->next->pdata[edge] == to;
    }
    return count;
}

/* The labels of one target stand together, and the last of them has its code. */
static void add_switch(Nesting *nesting, const Vertex *vertex, Block *block, int depth,
                       GArray *open)
{
    Module *module = nesting->module;
    const GPtrArray *next = vertex->next;
    Stmt *choice = block_add(module, block, STMT_SWITCH);
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);

    choice->value = vertex->test;
    g_ptr_array_add(nesting->switches, choice);
    for (guint i = 0; i < next->len; i++) {
        Vertex *target = next->pdata[i];
        bool is_default = target == next->pdata[next->len - 1];
        Stmt *label = NULL;

        if (is_default ? i < next->len - 1 : !g_hash_table_add(done, target)) {
            continue;
        }
        for (guint k = i; k < next->len; k++) {
            if (next->pdata[k] == target) {
                label = block_add(module, choice->body, STMT_CASE);
                label->value = is_default ? NULL : expr_integer(module, TYPE_I32, k);
            }
        }
        label->declares = true; /* until it is closed, this marks the label that has code */
        follow(nesting, (Opening){ label->body, target, count_edges(vertex, target) }, depth + 1,
               open);
    }
}

/* Appends a vertex, and what only it leads to. */
static void place(Nesting *nesting, const Vertex *vertex, Block *block, int depth, GArray *open)
{
    Module *module = nesting->module;

    g_ptr_array_extend(block, vertex->code, NULL, NULL);
    module->position = vertex->position;
    if (vertex->test != NULL && vertex->test->type != TYPE_BOOL) {
        add_switch(nesting, vertex, block, depth, open);
    } else if (vertex->test != NULL) {
        const Stmt *branch = block_if(module, block, vertex->test);

        follow(nesting, (Opening){ branch->body, vertex->next->pdata[0], 1 }, depth + 1, open);
        follow(nesting, (Opening){ branch->otherwise, vertex->next->pdata[1], 1 }, depth + 1, open);
    } else if (vertex->next->len > 0) {
        g_array_append_vals(open, &(Opening){ block, vertex->next->pdata[0], 1 }, 1);
    }
}

/* Returns the first target that no other edge leads to, or NULL. Jumps are not placed so. */
static Vertex *find_ready(const GArray *open)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    Vertex *ready = NULL;

    for (guint i = 0; i < open->len; i++) {
        Vertex *target = OPENING(open, i)->target;
        guint count =
            GPOINTER_TO_UINT(g_hash_table_lookup(counts, target)) + OPENING(open, i)->count;

        g_hash_table_insert(counts, target, GUINT_TO_POINTER(count));
        if (count == target->previous->len && !target->is_jump &&
            (ready == NULL || target->rank < ready->rank)) {
            ready = target;
        }
    }
    return ready;
}

/* Writes out the jumps among the openings: all, or only those that leave the loop. */
static void take_jumps(Module *module, GArray *open, bool takes_all)
{
    for (guint i = open->len; i-- > 0;) {
        const Vertex *target = OPENING(open, i)->target;

        if (takes_all ? target->is_jump : is_break(target)) {
            block_add(module, OPENING(open, i)->block,
                      is_break(target) ? STMT_BREAK : STMT_CONTINUE);
            g_array_remove_index(open, i);
        }
    }
}

/* Closes the openings to `target`, and returns the block in which only they go on. */
static Block *gather(Module *module, GArray *open, const Vertex *target, Block *block)
{
    Var *flag = NULL;

    take_jumps(module, open, true);
    for (guint i = 0; flag == NULL && i < open->len; i++) {
        flag = OPENING(open, i)->target != target ? var_new(module, "reached", TYPE_BOOL) : NULL;
    }
    for (guint i = open->len; i-- > 0;) {
        if (OPENING(open, i)->target == target) {
            if (flag != NULL) {
                block_assign(module, OPENING(open, i)->block, expr_var(module, flag),
                             expr_integer(module, TYPE_BOOL, true));
            }
            g_array_remove_index(open, i);
        }
    }
    if (flag == NULL) {
        return block;
    }
    block_declare_first(module, block, flag);
    ((Stmt *)block->pdata[0])->value = expr_integer(module, TYPE_BOOL, false);
    return block_if(module, block, expr_var(module, flag))->body;
}

/* Places all that control can reach only by way of `start`, and adds to `open` what is left. */
static void follow(Nesting *nesting, Opening start, int depth, GArray *open)
{
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(Opening));

    nesting->is_too_deep |= depth > GRAPH_MAX_DEPTH;
    g_array_append_val(own, start);
    for (const Vertex *ready = NULL; !nesting->is_too_deep && (ready = find_ready(own)) != NULL;) {
        guint count = ready->previous->len;
        Block *block = gather(nesting->module, own, ready, start.block);

        if (block == start.block) {
            place(nesting, ready, block, depth, own);
        } else {
            follow(nesting, (Opening){ block, (Vertex *)ready, count }, depth + 1, own);
        }
    }
    take_jumps(nesting->module, own, false);
    g_array_append_vals(open, own->data, own->len);
}

/* In a switch, `break` could not leave the loop around it. */
static void turn_into_branches(Module *module, Stmt *choice)
{
    const Block *labels = choice->body;
    Block *chain = module_list(module);
    Block *rest = chain;
    const Expr *test = NULL;

    for (guint i = 0; i < labels->len; i++) {
        const Stmt *label = labels->pdata[i];

        if (label->value == NULL) {
            g_ptr_array_extend(rest, label->body, NULL, NULL);
            continue;
        }
        const Expr *own = expr_binary(module, OP_EQ, choice->value, label->value);

        test = test != NULL ? expr_binary(module, OP_OR, test, own) : own;
        if (label->declares) {
            Stmt *branch = block_if(module, rest, g_steal_pointer(&test));

            branch->body = label->body;
            rest = branch->otherwise;
        }
    }
    *choice = *(const Stmt *)chain->pdata[0];
}

static bool close_switch(Module *module, Stmt *choice)
{
    bool leaves_loop = block_leaves_by(choice->body, STMT_BREAK);

    if (choice->body->len == 2 || (leaves_loop && choice->body->len > 1)) {
        bool fits = choice->body->len <= GRAPH_MAX_DEPTH;

        turn_into_branches(module, choice);
        return fits;
    }
    if (choice->body->len == 1) {
        choice->kind = STMT_IF;
        choice->value = expr_integer(module, TYPE_BOOL, true);
        choice->body = ((const Stmt *)choice->body->pdata[0])->body;
        return true;
    }
    for (guint i = 0; i < choice->body->len; i++) {
        Stmt *label = choice->body->pdata[i];

        if (label->declares) {
            block_add(module, label->body, STMT_BREAK);
        }
        label->declares = false;
    }
    return true;
}

bool graph_nest_branches(Module *module, Vertex *entry, int depth, Block *out)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Opening));
    Nesting nesting = { module, module_list(module), false };

    graph_order(module, entry);
    follow(&nesting, (Opening){ out, entry, 0 }, depth, open); /* what stays open is `continue` */
    for (guint i = nesting.switches->len; !nesting.is_too_deep && i-- > 0;) {
        nesting.is_too_deep = !close_switch(module, nesting.switches->pdata[i]);
    }
    return !nesting.is_too_deep;
}
