/* Takes a reference's subscripts apart. */
#include "translators/core/access/coordinates.h"

#include "translators/core/analysis/linear.h"
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"

/* A sequential loop of up to so many trips looks around an element, rather than going through all.
 */
#define MAX_WINDOW 16
#define MAX_OFFSETS 256

typedef struct {
    Module *module;
    const Block *block;
    const Reference *reference;
    Location *location;
} Parser;

static bool is_varying(const Expr *expr, void *block)
{
    return expr->kind == EXPR_ELEMENT || expr->kind == EXPR_CALL ||
           (expr->kind == EXPR_VAR && block_declares(block, expr->var));
}

static bool varies(const Parser *parser, const Expr *expr)
{
    return walk_expr(expr, is_varying, (Block *)parser->block);
}

static const Expr *without_casts(const Expr *expr)
{
    while (expr->kind == EXPR_CAST && type_is_integer(expr->operands[0]->type)) {
        expr = expr->operands[0];
    }
    return expr;
}

static bool is_near_zero(const Parser *parser, const Expr *expr)
{
    expr = expr_fold(parser->module, expr, NULL);
    return expr->kind == EXPR_CONSTANT && ABS(expr->integer) <= MAX_WINDOW;
}

/* A test against a small number is at the low end. A stand-in from the other end makes a ring. */
static Border border_of_choice(const Parser *parser, const Expr *test, const Expr *substitute)
{
    while (test->kind == EXPR_OP && op_info(test->op)->sort == SORT_LOGIC) {
        test = test->operands[0];
    }
    bool is_low = test->n_operands == 2 && (is_near_zero(parser, test->operands[0]) ||
                                            is_near_zero(parser, test->operands[1]));

    return is_low == is_near_zero(parser, substitute) ? BORDER_REPEAT_LAST : BORDER_RING;
}

/* An ExprRewriter that leaves a subscript as it is away from the borders. */
static const Expr *strip_border(Module *module, const Expr *expr, void *context)
{
    const Parser *parser = context;
    const Expr *const *operands = expr->operands;
    Op op = expr->kind == EXPR_OP && type_is_integer(expr->type) ? expr->op : N_OPS;
    const Expr *last = op != N_OPS && expr->n_operands > 1 ? operands[expr->n_operands - 1] : NULL;
    const Expr *other = last != NULL ? operands[expr->n_operands - 2] : NULL;

    if (expr->kind == EXPR_CAST && type_is_integer(expr->type) &&
        type_is_integer(operands[0]->type) && type_size(expr->type) >= 4) {
        return expr_cast(module, TYPE_I64, without_casts(expr));
    }
    if (op == OP_REM && !varies(parser, last) && !is_near_zero(parser, last) &&
        varies(parser, other)) {
        const Expr *rest = NULL;

        parser->location->border = BORDER_RING;
        expr_factor_out(module, expr_cast(module, TYPE_I64, other),
                        expr_cast(module, TYPE_I64, last), &rest);
        return rest;
    }
    if ((op == OP_MIN || op == OP_MAX || op == OP_SELECT) &&
        varies(parser, last) != varies(parser, other) && !expr_is_data(expr)) {
        const Expr *substitute = varies(parser, last) ? other : last;

        parser->location->border = op == OP_SELECT
                                       ? border_of_choice(parser, operands[0], substitute)
                                       : BORDER_REPEAT_LAST;
        return substitute == last ? other : last;
    }
    return op == OP_ADD || op == OP_SUB || op == OP_MUL
               ? expr_binary(module, op, expr_cast(module, TYPE_I64, other),
                             expr_cast(module, TYPE_I64, last))
               : expr;
}

static int64_t window_trips(Module *module, const Stmt *loop)
{
    const Expr *trips =
        loop->kind == STMT_FOR && !loop->is_parallel && loop_constant_step(module, loop) != 0
            ? expr_fold(module, loop_trip_count(module, loop), NULL)
            : NULL;

    return trips != NULL && trips->kind == EXPR_CONSTANT && trips->integer <= MAX_WINDOW &&
                   expr_fold(module, loop->value, NULL)->kind == EXPR_CONSTANT
               ? trips->integer
               : 0;
}

/* Returns the loop that `atom` is the counter of, and sets how many loops outside it are no
 * windows. */
static const Stmt *loop_of(const Parser *parser, const Expr *atom, int *depth)
{
    const GPtrArray *loops = parser->reference->loops;

    *depth = 0;
    for (guint i = 0; i < loops->len; i++) {
        const Stmt *loop = loops->pdata[i];

        if (atom != NULL && atom->kind == EXPR_VAR && loop->var == atom->var) {
            return loop;
        }
        *depth += window_trips(parser->module, loop) == 0;
    }
    return NULL;
}

static void add_window(const Parser *parser, GArray *offsets, const Stmt *loop, int64_t coefficient)
{
    int64_t first = expr_fold(parser->module, loop->value, NULL)->integer;
    int64_t trips = window_trips(parser->module, loop);
    guint count = offsets->len;

    for (int64_t trip = 0; trip < trips; trip++) {
        for (guint i = 0; i < count; i++) {
            int64_t offset =
                g_array_index(offsets, int64_t, i) +
                coefficient * (first + trip * loop_constant_step(parser->module, loop));

            g_array_append_val(offsets, offset);
        }
    }
    g_array_remove_range(offsets, 0, count);
}

static bool add_coordinate(const Parser *parser, const Expr *value)
{
    Location *location = parser->location;
    Linear linear = linear_of(parser->module, expr_cast(parser->module, TYPE_I64, value));
    Linear fixed = { .type = TYPE_I64 };

    if (location->rank == IR_MAX_RANK) {
        return false;
    }
    Coordinate *coordinate = &location->coordinates[location->rank++];

    *coordinate = (Coordinate){
        -1, 1, NULL, g_array_append_val(g_array_new(FALSE, FALSE, sizeof(int64_t)), linear.constant)
    };
    for (const Term *term = linear.terms; term < linear.terms + linear.count; term++) {
        int depth = 0;
        const Stmt *loop = loop_of(parser, without_casts(term->atom), &depth);

        if (!varies(parser, term->atom)) {
            fixed.terms[fixed.count++] = *term;
        } else if (loop != NULL && window_trips(parser->module, loop) > 0 &&
                   coordinate->offsets->len <= MAX_OFFSETS) {
            add_window(parser, coordinate->offsets, loop, term->coefficient);
        } else if (loop != NULL && coordinate->depth < 0 &&
                   loop_constant_step(parser->module, loop) != 0) {
            coordinate->depth = depth;
            coordinate->stride = ABS(term->coefficient * loop_constant_step(parser->module, loop));
        } else {
            return false;
        }
    }
    coordinate->fixed = linear_to_expr(parser->module, &fixed);
    return true;
}

static bool is_row(const Expr *atom, void *parser)
{
    return atom->kind == EXPR_OP && atom->op == OP_MUL &&
           varies(parser, atom->operands[0]) != varies(parser, atom->operands[1]);
}

/* In `y * pitch + x`, the pitch parts two coordinates. */
static bool add_coordinates(const Parser *parser, const Expr *subscript, int levels)
{
    const Expr *row =
        levels > 0 ? expr_find_atom(parser->module, subscript, is_row, (Parser *)parser) : NULL;
    const Expr *rest = NULL;

    if (row == NULL) {
        return add_coordinate(parser, subscript);
    }
    const Expr *rows = expr_factor_out(parser->module, subscript,
                                       row->operands[varies(parser, row->operands[0])], &rest);

    return add_coordinates(parser, rows, levels - 1) && add_coordinates(parser, rest, levels - 1);
}

static int count_varying(const Parser *parser, const Expr *element)
{
    int count = 0;

    for (int i = 0; i < element->n_operands; i++) {
        count += varies(parser, element->operands[i]);
    }
    return count;
}

/* The other side of a choice may be what the reference gives way to at a border. */
static void note_choice(const Parser *parser)
{
    const Reference *reference = parser->reference;
    const Expr *other = reference->otherwise != NULL && !expr_is_data(reference->test) &&
                                varies(parser, reference->test)
                            ? reference->otherwise
                            : NULL;
    Location *location = parser->location;

    while (other != NULL && other->kind == EXPR_CAST && other->operands[0]->kind == EXPR_ELEMENT) {
        other = other->operands[0];
    }
    if (other != NULL && !varies(parser, other)) {
        location->border = BORDER_FIXED;
        location->border_value = other;
    } else if (other != NULL && other->kind == EXPR_ELEMENT && other->var == reference->array &&
               other->n_operands == reference->element->n_operands) {
        location->is_substitute =
            count_varying(parser, reference->element) < count_varying(parser, other);
        for (int i = 0; i < other->n_operands; i++) {
            if (varies(parser, reference->element->operands[i]) &&
                !varies(parser, other->operands[i])) {
                location->border = border_of_choice(parser, reference->test, other->operands[i]);
            }
        }
    }
}

bool location_find(Module *module, const Block *block, const Reference *reference,
                   Location *location)
{
    Parser parser = { module, block, reference, location };
    const Expr *element = reference->element;
    bool ok = element != NULL;
    unsigned depths = 0;
    int n_loops = 0;

    *location = (Location){ .border = BORDER_IGNORE };
    if (ok) {
        note_choice(&parser);
    }
    for (int i = 0; ok && i < element->n_operands; i++) {
        ok = add_coordinates(
            &parser,
            expr_cast(module, TYPE_I64,
                      rewrite_expr(module, element->operands[i], strip_border, &parser)),
            3);
    }
    for (int i = 0; ok && i < location->rank; i++) {
        depths |=
            location->coordinates[i].depth >= 0 ? 1U << MIN(location->coordinates[i].depth, 30) : 0;
    }
    loop_of(&parser, NULL, &n_loops);
    return ok && (location->is_substitute || (n_loops < 30 && depths == (1U << n_loops) - 1));
}

void location_clear(Location *location)
{
    for (int i = 0; i < location->rank; i++) {
        g_array_unref(location->coordinates[i].offsets);
    }
    location->rank = 0;
}
