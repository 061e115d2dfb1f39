/*
 * Makes a reduction of the search for a minimum or a maximum that keeps more than its value:
 *
 *     if (a[i] < best) { best = a[i]; at = i; }
 *
 * Each strip of the loop searches by itself. Their findings are then put to the same test in order,
 * so the result is that of the loop run in order, ties and NaNs included.
 */
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/omp/nest/nest.h"

typedef struct {
    const Nest *nest;
    Stmt *update; /* the branch; the test may be made again around it, as before a lock */
    const Stmt *whole;
    const Expr *best; /* one of `places` */
    const Expr *key;
    GPtrArray *places; /* the elements that it stores to */
} Search;

/* Returns NULL unless it is a scalar from outside, or a member of one struct. */
static Capture *capture_at(const Frame *frame, const Expr *place)
{
    Capture *capture = place->kind == EXPR_ELEMENT && place->n_operands == 1 &&
                               place->operands[0]->kind == EXPR_CONSTANT
                           ? frame_capture_of(frame, &(View){ .array = place->var })
                           : NULL;

    return capture != NULL && capture->kind == CAPTURE_PLAIN &&
                   directive_find(frame->directive, capture->text, SHARING_REDUCTION) == NULL
               ? capture
               : NULL;
}

static bool is_update(Search *search, Stmt *branch)
{
    const Expr *test = branch->value;
    bool is = branch->kind == STMT_IF && branch->otherwise->len == 0 && test->kind == EXPR_OP &&
              test->op >= OP_LT && test->op <= OP_GE;

    g_ptr_array_set_size(search->places, 0);
    search->best = NULL;
    for (guint i = 0; is && i < branch->body->len; i++) {
        const Stmt *store = branch->body->pdata[i];

        is = store->kind == STMT_ASSIGN && capture_at(search->nest->frame, store->target) != NULL;
        for (int side = 0; is && side < 2; side++) {
            if (expr_equal(store->target, test->operands[side]) &&
                expr_equal(store->value, test->operands[1 - side])) {
                search->best = store->target;
                search->key = store->value;
            }
        }
        g_ptr_array_add(search->places, (Expr *)store->target);
    }
    return is && search->best != NULL && search->places->len > 1;
}

static bool find_update(Stmt *stmt, void *context)
{
    Search *search = context;
    Stmt *inner = stmt->kind == STMT_IF && stmt->body->len == 1 && stmt->otherwise->len == 0
                      ? stmt->body->pdata[0]
                      : stmt;

    search->whole = stmt;
    search->update = inner->kind == STMT_IF && expr_equal(inner->value, stmt->value) ? inner : stmt;
    return is_update(search, search->update);
}

/* The test alone may read them, and the branch alone write them, each once. */
static bool uses_otherwise(Stmt *stmt, void *context)
{
    const Search *search = context;
    bool is_own = g_ptr_array_find(search->update->body, stmt, NULL);
    bool does = false;

    for (guint i = 0; i < search->places->len; i++) {
        const Expr *place = search->places->pdata[i];

        does |= stmt == search->whole || stmt == search->update ? expr_uses(search->key, place->var)
                : is_own ? expr_uses(stmt->value, place->var) ||
                               (stmt != search->update->body->pdata[i] &&
                                expr_equal(stmt->target, place))
                         : stmt_head_uses(stmt, place->var);
    }
    return does;
}

static void reduce(const Search *search)
{
    const Nest *nest = search->nest;
    Module *module = nest->frame->module;
    const Expr *test = search->update->value;
    NestStrips strips = nest_strip_mine(nest);
    const Stmt *each =
        block_count(module, nest_add_once(nest), "s", expr_i64(module, 0), strips.count);
    const Expr *strip = expr_var(module, each->var);
    const Expr *has_found =
        block_let(module, strips.before, "has_found", expr_integer(module, TYPE_BOOL, false));
    Var *found = nest_add_temporary(nest, "found", TYPE_BOOL, strips.count);
    Stmt *taking = block_if(
        module, block_if(module, each->body, expr_element(module, found, strip))->body, test);

    for (guint i = 0; i < search->places->len; i++) {
        const Expr *place = search->places->pdata[i];
        const Expr *own = block_let(module, strips.before, place->var->name, place);
        Var *kept = nest_add_temporary(nest, "kept", place->type, strips.count);
        Capture *capture = capture_at(nest->frame, place);

        block_replace_expr(module, nest->loop->body, place, own);
        block_assign(module, strips.after, expr_element(module, kept, strips.index), own);
        block_assign(module, taking->body, place, expr_element(module, kept, strip));
        if (place == search->best) {
            const Expr *finding = expr_element(module, kept, strip);

            taking->value =
                expr_op(module, test->op, expr_equal(test->operands[0], place) ? place : finding,
                        expr_equal(test->operands[0], place) ? finding : place, NULL);
        }
        capture->is_guarded = nest->frame->guarded->len > 0;
    }
    block_assign(module, search->update->body, has_found, expr_integer(module, TYPE_BOOL, true));
    block_assign(module, strips.after, expr_element(module, found, strips.index), has_found);
    nest_close_strips(nest, &strips);
}

void extremes_reduce(const Nest *nest)
{
    Frame *frame = nest->frame;
    Search search = { nest, .places = module_list(frame->module) };

    /* Directives cannot say it. Nor could the threads of a team combine what they find atomically.
     */
    if ((frame->lowering->flags & LOWER_INLINING) &&
        (nest->chunk == NULL || frame->guarded->len == 0) &&
        walk_stmts(nest->loop->body, find_update, &search) &&
        !walk_stmts(nest->loop->body, uses_otherwise, &search)) {
        reduce(&search);
    }
}
