/* Prints a nest's statements, dependences and schedule for people, in the source's own names. */
#include "translators/core/polyhedral/schedule/tree.h"

#include <inttypes.h>

static const char *name_of(const Nest *nest, const Var *var)
{
    const char *label =
        nest->goal.labels != NULL ? g_hash_table_lookup(nest->goal.labels, var) : NULL;

    return label != NULL ? label : var->name;
}

static void append_statement(const Nest *nest, const Statement *statement, GString *out)
{
    g_string_append_printf(out, "S%u(", statement->index + 1);
    for (int dim = 0; dim < statement->depth; dim++) {
        g_string_append_printf(out, "%s%s", dim > 0 ? ", " : "",
                               name_of(nest, statement->loops[dim]->var));
    }
    g_string_append_c(out, ')');
}

static void describe_statements(const Nest *nest, GString *out)
{
    g_string_append(out, "  Statements:\n");
    for (guint i = 0; i < nest->statements->len; i++) {
        const Statement *statement = nest->statements->pdata[i];
        const char *before = ", writes ";
        g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);

        g_string_append(out, "    ");
        append_statement(nest, statement, out);
        g_string_append_printf(out, " at line %u",
                               ((const Stmt *)statement->code->pdata[0])->position.line);
        for (guint k = 0; k < statement->uses->len; k++) {
            const Use *use = &g_array_index(statement->uses, Use, k);

            if (use->is_write && g_hash_table_add(named, (Var *)use->array)) {
                g_string_append_printf(out, "%s%s", before, name_of(nest, use->array));
                before = " and ";
            }
        }
        g_string_append_c(out, '\n');
    }
}

/* Says, for each loop around both, how the later iteration's counter stands to the earlier one's.
 */
static char *dependence_text(const Nest *nest, const Dependence *dependence)
{
    static const char *const kinds[] = { "flow", "anti", "output" };
    static const char *const ways[] = { "same", "later", "earlier", "any" };
    GString *text = g_string_new(NULL);

    g_string_printf(
        text, "    S%u -> S%u: %s on %s", dependence->from->index + 1, dependence->to->index + 1,
        dependence->op != N_OPS && dependence->from == dependence->to ? "reduction"
                                                                      : kinds[dependence->kind],
        name_of(nest, dependence->array));
    for (int dim = 0; dim < statements_common_depth(dependence->from, dependence->to); dim++) {
        Row *row = row_new(nest);

        row->lines[dependence->from->index].coefficients[dim] =
            row->lines[dependence->to->index].coefficients[dim] = dependence->from->directions[dim];
        g_string_append_printf(text, "%s %s %s", dim > 0 ? "," : ";",
                               ways[row_directions(row, dependence)],
                               name_of(nest, dependence->from->loops[dim]->var));
    }
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}

static void describe_dependences(const Nest *nest, GString *out)
{
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    g_string_append(out, nest->dependences->len > 0 ? "  Dependences:\n" : "  No dependences.\n");
    for (guint i = 0; i < nest->dependences->len; i++) {
        g_autofree char *text =
            dependence_text(nest, &g_array_index(nest->dependences, Dependence, i));

        g_string_append(out, g_hash_table_add(said, g_strdup(text)) ? text : "");
    }
}

static void append_row(const Nest *nest, const Row *row, const Statement *statement, GString *out)
{
    const Line *line = &row->lines[statement->index];
    g_autoptr(GString) sum = g_string_new(NULL);

    for (int dim = 0; dim < statement->depth; dim++) {
        int64_t factor = line->coefficients[dim];

        if (factor != 0) {
            g_string_append(sum, sum->len == 0 ? (factor < 0 ? "-" : "")
                                 : factor < 0  ? " - "
                                               : " + ");
            if (ABS(factor) > 1) {
                g_string_append_printf(sum, "%" PRId64 " ", ABS(factor));
            }
            g_string_append(sum, name_of(nest, statement->loops[dim]->var));
        }
    }
    g_string_append(out, sum->str);
    if (row->tile > 1) {
        g_string_append_printf(out, " in tiles of %" PRId64, row->tile);
    }
}

static void describe_loop(const Nest *nest, const Node *loop, GString *out)
{
    g_string_append(out, loop->row->plus != NULL ? "for each wavefront of " : "for ");
    append_row(nest, loop->row, loop->statement, out);
    if (loop->row->plus != NULL) {
        g_string_append(out, " and ");
        append_row(nest, loop->row->plus, loop->statement, out);
    }
    g_string_append(out, loop->is_parallel ? ", in parallel" : "");
    for (guint i = 0; i < loop->reductions->len; i++) {
        g_string_append_printf(
            out, ", reducing %s",
            name_of(nest, ((const Reduction *)loop->reductions->pdata[i])->array));
    }
    g_string_append(out, loop->may_reorder ? ", in vectors, reassociated"
                         : loop->is_simd   ? ", in vectors"
                                           : "");
}

static void describe_product(const Nest *nest, const Node *product, GString *out)
{
    const Contraction *contraction = product->statement->contraction;
    Microtile microtile = microtile_for(contraction, &nest->goal.hardware);

    g_string_append_printf(out, " as a contraction over %s, ",
                           name_of(nest, contraction->counters[ROLE_DEPTH]));
    if (product->tiles[0] == NULL) {
        g_string_append(out, "through tiles in local memory");
    } else {
        g_string_append_printf(
            out, "from packed panels, %" PRId64 " of %s by %" PRId64 " of %s in registers",
            microtile.size[ROLE_ROW], name_of(nest, contraction->counters[ROLE_ROW]),
            microtile.size[ROLE_COLUMN], name_of(nest, contraction->counters[ROLE_COLUMN]));
    }
}

static void describe_node(const Nest *nest, const Node *node, int depth, GString *out)
{
    if (node->kind != NODE_SEQUENCE) {
        g_string_append_printf(out, "%*s", 2 * depth++, "");
        if (node->kind == NODE_LOOP) {
            describe_loop(nest, node, out);
        } else {
            append_statement(nest, node->statement, out);
        }
        if (node->kind == NODE_PRODUCT) {
            describe_product(nest, node, out);
        }
        g_string_append_c(out, '\n');
    }
    for (guint i = 0; i < node->children->len; i++) {
        describe_node(nest, node->children->pdata[i], depth, out);
    }
}

void tree_describe(const Nest *nest, const Node *root, GString *out)
{
    nest_renew(nest);
    describe_statements(nest, out);
    describe_dependences(nest, out);
    g_string_append(out, "  Schedule:\n");
    describe_node(nest, root, 2, out);
}
