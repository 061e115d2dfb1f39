/* Makes the nodes of a schedule, and sums up what they bring. */
#include "translators/core/polyhedral/schedule/tree.h"

#include <math.h>

Node *node_new(const Group *group, NodeKind kind)
{
    Module *module = group->nest->module;
    Node *node = module_allocate(module, sizeof *node);

    *node = (Node){ .kind = kind,
                    .children = module_list(module),
                    .reductions = module_list(module),
                    .statement = group->members->len > 0 ? group_deepest(group)->statement : NULL,
                    .work_ns = group->repeats * group_work_ns(group),
                    .starts = group->repeats };
    return node;
}

Node *node_new_loop(const Group *group, const Row *row)
{
    const Member *deepest = group_deepest(group);
    Node *loop = node_new(group, NODE_LOOP);
    int dim = row_dim(row, deepest->statement);

    loop->row = row;
    loop->is_moved = dim > 0 && (deepest->open & ((1U << dim) - 1)) != 0;
    return loop;
}

/* What a part that is a few hundredths of the work gains, noise would hide. */
#define LEAST_SHARE 0.05

static void summarise(const Node *node, double total_ns, bool is_shared, Optimised *optimised)
{
    bool is_kernel = node->kind == NODE_PRODUCT && node->tiles[0] == NULL;
    bool is_tiled = node->kind == NODE_PRODUCT || (node->kind == NODE_LOOP && node->row->tile > 1);

    if ((node->is_parallel || is_kernel) && !is_shared) {
        optimised->shared += node->work_ns / total_ns;
        optimised->launches += node->starts;
    }
    optimised->has_product |= node->kind == NODE_PRODUCT;
    optimised->gains |= (is_tiled || node->is_parallel || node->is_moved || node->may_reorder) &&
                        node->work_ns >= LEAST_SHARE * total_ns;
    for (guint i = 0; i < node->children->len; i++) {
        summarise(node->children->pdata[i], total_ns, is_shared || node->is_parallel, optimised);
    }
}

void tree_summarise(const Node *root, Optimised *optimised)
{
    summarise(root, fmax(root->work_ns, 1e-9), false, optimised);
    optimised->shared = fmin(optimised->shared, 1);
}
