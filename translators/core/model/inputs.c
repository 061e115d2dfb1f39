/* Follows a nest with what is known at each place, and puts a box around each read. */
#include "translators/core/model/inputs.h"

#include "translators/core/analysis/bounds.h"
#include "translators/core/analysis/linear.h"
#include "translators/core/analysis/simplify.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

typedef struct {
    Bounder bounder;
    Footprint *footprint;
} Reader;

static const Expr *drop_subscript(Module *module, const Expr *expr, void *written)
{
    return expr->kind == EXPR_ELEMENT && !g_hash_table_contains(written, expr->var)
               ? expr_element(module, expr->var, expr_i64(module, 0))
               : expr;
}

static bool note_written(Stmt *stmt, void *written)
{
    if (stmt->target != NULL) {
        g_hash_table_add(written, stmt->target->var);
    }
    return false;
}

Block *block_without_inputs(Module *module, const Block *block)
{
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    Block *copy = module_list(module);

    for (guint i = 0; i < block->len; i++) {
        block_add_copy(module, copy, block->pdata[i]);
    }
    walk_stmts(copy, note_written, written);
    rewrite_exprs(module, copy, drop_subscript, written);
    return copy;
}

/* Boxes whose ends differ by constants, as those of a pixel's components do, become one. */
static void add_box(Module *module, GPtrArray *boxes, Box box)
{
    for (guint i = 0; i < boxes->len; i++) {
        Box *known = boxes->pdata[i];
        const Expr *earlier = expr_difference(module, known->first, box.first);
        const Expr *later = expr_difference(module, box.end, known->end);

        if (earlier->kind == EXPR_CONSTANT && later->kind == EXPR_CONSTANT &&
            expr_equal(known->when, box.when)) {
            known->first = earlier->integer > 0 ? box.first : known->first;
            known->end = later->integer > 0 ? box.end : known->end;
            return;
        }
    }
    Box *added = module_allocate(module, sizeof *added);

    *added = box;
    g_ptr_array_add(boxes, added);
}

static bool has_stride(const Expr *atom, void *bounder)
{
    return atom->kind == EXPR_OP && atom->op == OP_MUL &&
           bounder_is_fixed(bounder, atom->operands[0]) !=
               bounder_is_fixed(bounder, atom->operands[1]);
}

static const Expr *has_any(Module *module, const Expr *when, Ends64 ends)
{
    return expr_simplified(
        module, expr_binary(module, OP_AND, when,
                            expr_binary(module, OP_GE, expr_difference(module, ends.high, ends.low),
                                        expr_i64(module, 0))));
}

/* Rows and columns are bounded apart, since a test is about only one of them. */
static bool add_read(Reader *reader, const Knowledge *known, const Expr *subscript)
{
    Bounder *bounder = &reader->bounder;
    Module *module = bounder->module;
    const Expr *rest = bounder_widen(bounder, subscript);
    const Expr *product = expr_find_atom(module, rest, has_stride, bounder);
    const Expr *stride = product != NULL
                             ? product->operands[bounder_is_fixed(bounder, product->operands[1])]
                             : expr_i64(module, 0);
    Ends64 rows = bounds_of(
        bounder, known, product != NULL ? expr_factor_out(module, rest, stride, &rest) : stride);
    Linear sum = linear_of(module, rest);
    const Expr *component = expr_i64(module, sum.constant);

    sum.constant = 0;
    Ends64 columns = bounds_of(bounder, known, linear_to_expr(module, &sum));

    if (rows.low == NULL || columns.low == NULL) {
        return false;
    }
    const Expr *starts[] = { expr_binary(module, OP_MUL, rows.low, stride),
                             expr_binary(module, OP_MUL, rows.high, stride) };
    const Expr *first =
        expr_binary(module, OP_ADD, expr_binary(module, OP_MIN, starts[0], starts[1]), columns.low);
    const Expr *last = expr_binary(module, OP_ADD,
                                   expr_binary(module, OP_MAX, starts[0], starts[1]), columns.high);

    add_box(module, reader->footprint->reads,
            (Box){ .when = has_any(module, has_any(module, knowledge_when(bounder, known), rows),
                                   columns),
                   .first = expr_simplified(module, expr_binary(module, OP_ADD, first, component)),
                   .end = expr_simplified(module,
                                          expr_binary(module, OP_ADD, last,
                                                      expr_i64(module, component->integer + 1))) });
    return true;
}

static bool add_reads(Reader *reader, const Knowledge *known, const Expr *expr)
{
    const Var *array = reader->footprint->array;

    if (expr == NULL || !expr_uses(expr, array)) {
        return true;
    }
    bool is_guarded =
        expr->kind == EXPR_OP && (expr->op == OP_SELECT || expr->op == OP_AND || expr->op == OP_OR);
    bool ok = expr->var != array || add_read(reader, known, expr->operands[0]);

    for (int i = 0; ok && i < expr->n_operands; i++) {
        const Expr *test = is_guarded && (i == 2 || expr->op == OP_OR)
                               ? expr_not(reader->bounder.module, expr->operands[0])
                               : expr->operands[0];

        ok = add_reads(reader,
                       is_guarded && i > 0 ? knowing_test(&reader->bounder, known, test) : known,
                       expr->operands[i]);
    }
    return ok;
}

static bool is_changed_in(const Expr *expr, void *block)
{
    return expr->var != NULL && block_assigns(block, expr->var);
}

/* A test of a variable tells nothing once that has been assigned. */
static const Knowledge *after_test(Reader *reader, const Knowledge *known, const Expr *test,
                                   const Block *block)
{
    return walk_expr(test, is_changed_in, (Block *)block)
               ? known
               : knowing_test(&reader->bounder, known, test);
}

static bool add_block(Reader *reader, const Knowledge *known, const Block *block)
{
    bool ok = true;

    for (guint i = 0; ok && i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];
        const Stmt *last = stmt->body->len > 0 ? stmt->body->pdata[stmt->body->len - 1] : NULL;
        const Expr *fails =
            stmt->kind == STMT_IF ? expr_not(reader->bounder.module, stmt->value) : NULL;

        ok = add_reads(reader, known, stmt->target) && add_reads(reader, known, stmt->value) &&
             add_reads(reader, known, stmt->limit);
        if (ok && stmt->body->len + stmt->otherwise->len > 0 &&
            stmt_uses(stmt, reader->footprint->array)) {
            ok = fails == NULL
                     ? add_block(reader, knowing_loop(&reader->bounder, known, stmt), stmt->body)
                     : add_block(reader, after_test(reader, known, stmt->value, stmt->body),
                                 stmt->body) &&
                           add_block(reader, after_test(reader, known, fails, stmt->otherwise),
                                     stmt->otherwise);
        }
        if (fails != NULL && last != NULL &&
            (last->kind == STMT_BREAK || last->kind == STMT_CONTINUE)) {
            known = after_test(reader, known, fails, block);
        }
    }
    return ok;
}

/* A triangle's loop that counts its trips hides that it ends in the same column in every row. */
static bool is_slanted(Stmt *stmt, void *bounder)
{
    return stmt->kind == STMT_FOR && bounder_is_fixed(bounder, stmt->value) &&
           !bounder_is_fixed(bounder, stmt->limit);
}

GPtrArray *footprints_by_rectangle(Module *module, const Block *block)
{
    GPtrArray *footprints = footprints_find(module, block_without_inputs(module, block));
    const GPtrArray *exact = walk_stmts(block, is_slanted, &(Bounder){ module, block, false })
                                 ? footprints_find(module, block)
                                 : module_list(module);

    for (guint i = 0; i < footprints->len; i++) {
        Footprint *footprint = footprints->pdata[i];
        const Footprint *better = footprint_of(exact, footprint->array);
        Reader reader = { { module, block, false }, footprint };

        if (better != NULL && footprint_is_bounded(better)) {
            *footprint = *better;
        } else if (!block_writes(block, footprint->array)) {
            footprint->reads = module_list(module);
            footprint->reads = add_block(&reader, NULL, block) ? footprint->reads : NULL;
            footprint->is_by_data = reader.bounder.has_met_data;
            footprint->is_in_bounds = footprint->is_certain = false;
            footprint->uses_boxes = NULL;
        }
    }
    return footprints;
}
