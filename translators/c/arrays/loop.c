/* Lowers a `for` that counts to a counted loop, which analyses can read. */
#include "translators/c/arrays/frame.h"
#include "translators/c/arrays/rotation.h"
#include "translators/clang/usage.h"
#include "translators/core/ir/effects.h"

static bool names(CXCursor expression, CXCursor variable)
{
    return clang_equalCursors(usage_variable(expression), variable);
}

static CXCursor initialised_variable(CXCursor init)
{
    if (init.kind == CXCursor_DeclStmt && clang_Cursor_isNull(cursor_child(init, 1))) {
        CXCursor declaration = cursor_child(init, 0);

        return clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declaration))
                   ? clang_getNullCursor()
                   : declaration;
    }
    return cursor_binary(cursor_strip(init)) == CXBinaryOperator_Assign
               ? usage_variable(cursor_child(cursor_strip(init), 0))
               : clang_getNullCursor();
}

static bool is_conjunction(CXCursor condition)
{
    return cursor_binary(cursor_strip(condition)) == CXBinaryOperator_LAnd;
}

/*
 * Returns the other side of a comparison with `counter`, and sets how the counter relates to it. Of
 * several that are joined by `&&`, it is the first's.
 */
static CXCursor find_limit(CXCursor condition, CXCursor counter, Op *relation)
{
    while (is_conjunction(condition)) {
        condition = cursor_child(cursor_strip(condition), 0);
    }
    condition = cursor_strip(condition);
    if (condition.kind != CXCursor_BinaryOperator || !cursor_op(condition, relation) ||
        op_info(*relation)->sort != SORT_COMPARISON || *relation == OP_EQ) {
        return clang_getNullCursor();
    }
    if (names(cursor_child(condition, 0), counter)) {
        return cursor_child(condition, 1);
    }
    *relation = op_mirrored(*relation);
    return names(cursor_child(condition, 1), counter) ? cursor_child(condition, 0)
                                                      : clang_getNullCursor();
}

/* Recognises `i++`, `i += d`, `i = i + d` and their like. `distance` is a null cursor for 1. */
static bool find_step(CXCursor step, CXCursor counter, Op *op, CXCursor *distance)
{
    step = cursor_strip(step);
    enum CXUnaryOperatorKind kind = cursor_unary(step);
    CXCursor sum = cursor_strip(cursor_child(step, 1));

    if (!(cursor_is_step(step) || cursor_is_assignment(step)) ||
        !names(cursor_child(step, 0), counter)) {
        return false;
    }
    *op = kind == CXUnaryOperator_PostDec || kind == CXUnaryOperator_PreDec ? OP_SUB : OP_ADD;
    *distance = cursor_child(step, 1);
    if (step.kind == CXCursor_BinaryOperator) {
        if (sum.kind != CXCursor_BinaryOperator || !cursor_op(sum, op)) {
            return false;
        }
        unsigned side = *op == OP_ADD && !names(cursor_child(sum, 0), counter) ? 1 : 0;
        *distance = cursor_child(sum, 1 - side);
        if (!names(cursor_child(sum, side), counter)) {
            return false;
        }
    } else {
        cursor_op(step, op);
    }
    return *op == OP_ADD || *op == OP_SUB;
}

CXCursor loop_counter(const ForParts *parts)
{
    CXCursor counter = initialised_variable(parts->init);
    g_autoptr(GHashTable) uses = usage_table_new();
    CXCursor distance;
    Scalar type;
    Op op;

    bool can_count =
        declares_pointer(counter) || (type_to_scalar(clang_getCursorType(counter), &type) &&
                                      !scalar_is_real(type) && type != SCALAR_BOOL);

    if (clang_Cursor_isNull(counter) || !can_count ||
        clang_Cursor_isNull(find_limit(parts->condition, counter, &op)) ||
        !find_step(parts->step, counter, &op, &distance)) {
        return clang_getNullCursor();
    }
    usage_scan(uses, parts->body);
    return usage_of(uses, counter) == 0 ? counter : clang_getNullCursor();
}

/* Returns the offset of `limit` in the array that `start` is in, or NULL. */
static const Expr *lower_pointer_limit(Frame *frame, CXCursor start, const View *first,
                                       CXCursor limit)
{
    Path from;
    Path to;

    /* Two pointers from outside are two arrays to us, but the host knows how far apart they are. */
    if (!frame->lowering->inlines && path_of(start, &from) && path_of(limit, &to) &&
        from.length + to.length == 0 && !path_equal(&from, &to) && first->rank == 1) {
        g_autofree char *begin = path_text(&from);
        g_autofree char *end = path_text(&to);
        Var *distance = var_new(frame->module, "distance", TYPE_I64);

        frame_add_capture(frame, &to, g_strdup_printf("(long long)(%s - %s)", end, begin),
                          (Binding){ .var = distance })
            ->kind = CAPTURE_ADDRESS;
        return expr_binary(frame->module, OP_MUL, expr_var(frame->module, distance),
                           expr_i64(frame->module, MAX(first->item_bytes, 1)));
    }
    View last = lower_view(frame, limit);

    if (last.array != first->array && frame->lowering->inlines) {
        View origin = view_moved_to(frame, *first, expr_i64(frame->module, 0));

        return first->rank == first->depth
                   ? expr_binary(frame->module, OP_MUL,
                                 views_compared(frame, limit, OP_SUB, &last, &origin),
                                 expr_i64(frame->module, MAX(first->item_bytes, 1)))
                   : NULL;
    }
    return last.array == first->array ? view_offset(frame, &last) : NULL;
}

/* A pointer counts as its offset, which moves by a whole row or struct at a time. */
static void lower_pointer_bounds(Frame *frame, Binding *pointer, CXCursor start, CXCursor limit,
                                 Stmt *loop)
{
    Module *module = frame->module;
    View first = lower_view(frame, start);
    View next = pointer->view;
    pointer->may_be_fixed = false;
    pointer->view.array = first.array;
    pointer->view.record = first.record;
    next.base = NULL;
    next.subscripts[next.depth++] = expr_cast(module, TYPE_I64, loop->step);
    loop->value = view_offset(frame, &first);
    loop->limit = lower_pointer_limit(frame, start, &first, limit);
    loop->step = frame->lowerer->block->len == 1 ? view_offset(frame, &next)
                                                 : NULL; /* only its declaration */
}

/* Makes a signed limit one that the counter may not reach. */
static const Expr *exclusive(Module *module, const Expr *limit, Op *relation)
{
    int64_t past = *relation == OP_LE ? 1 : *relation == OP_GE ? -1 : 0;

    *relation = past > 0 ? OP_LT : past < 0 ? OP_GT : *relation;
    return past != 0 ? expr_binary(module, OP_ADD, limit, expr_i64(module, past)) : limit;
}

/* `i < a && i < b` is `i < min(a, b)`, if working `b` out can do no harm. Returns NULL otherwise.
 */
static const Expr *lower_limit(Frame *frame, CXCursor condition, CXCursor counter, Op *relation)
{
    if (!is_conjunction(condition)) {
        CXCursor limit = find_limit(condition, counter, relation);

        return clang_Cursor_isNull(limit) ? NULL : lower_if_pure(frame->lowerer, limit);
    }
    Module *module = frame->module;
    Op other = OP_NE;
    const Expr *first =
        lower_limit(frame, cursor_child(cursor_strip(condition), 0), counter, relation);
    const Expr *second =
        lower_limit(frame, cursor_child(cursor_strip(condition), 1), counter, &other);

    if (first == NULL || second == NULL || !type_is_integer(first->type) ||
        !type_is_integer(second->type) || expr_may_trap(second)) {
        return NULL;
    }
    bool are_signed = type_is_signed(first->type) && type_is_signed(second->type);

    if (*relation != other && are_signed) {
        first = exclusive(module, first, relation);
        second = exclusive(module, second, &other);
    }
    return *relation == other && other != OP_NE && (are_signed || first->type == second->type)
               ? expr_binary(module, other == OP_LT || other == OP_LE ? OP_MIN : OP_MAX, first,
                             second)
               : NULL;
}

bool lower_loop_bounds(Frame *frame, const ForParts *parts, Binding *binding, Stmt *loop)
{
    Module *module = frame->module;
    CXCursor counter = initialised_variable(parts->init);
    CXCursor first = parts->init.kind == CXCursor_DeclStmt
                         ? clang_Cursor_getVarDeclInitializer(counter)
                         : cursor_child(cursor_strip(parts->init), 1);
    Type type = type_promote(loop->var->type);
    CXCursor distance = clang_getNullCursor();
    Op op = OP_ADD;

    find_step(parts->step, counter, &op, &distance);
    CXCursor limit = find_limit(parts->condition, counter, &loop->relation);

    loop->step = clang_Cursor_isNull(distance) ? expr_integer(module, type, 1)
                                               : lower_if_pure(frame->lowerer, distance);
    if (binding->kind != BINDING_POINTER) {
        loop->value = lower_if_pure(frame->lowerer, first);
        loop->limit = lower_limit(frame, parts->condition, counter, &loop->relation);
    } else if (loop->step != NULL && !is_conjunction(parts->condition)) {
        lower_pointer_bounds(frame, binding, first, limit, loop);
    }
    if (loop->value == NULL || loop->limit == NULL || loop->step == NULL ||
        type_is_real(loop->limit->type) || type_is_real(loop->step->type) ||
        expr_uses(loop->limit, loop->var) || expr_uses(loop->step, loop->var)) {
        return false;
    }
    loop->value = expr_cast(module, loop->var->type, loop->value);
    loop->step = expr_cast(module, type, loop->step);
    if (op == OP_SUB) {
        loop->step = expr_binary(module, OP_SUB, expr_integer(module, type, 0), loop->step);
    }
    return true;
}

static bool lower_counted(Frame *frame, const ForParts *parts)
{
    CXCursor counter = loop_counter(parts);
    Block *trial = module_list(frame->module);

    if (clang_Cursor_isNull(counter) || declares_pointer(counter)) {
        return false;
    }
    Stmt *loop = block_add(frame->module, trial, STMT_FOR);
    Block *outer =
        lowerer_enter(frame->lowerer, module_list(frame->module)); /* the loop itself declares it */
    loop->declares = parts->init.kind == CXCursor_DeclStmt;
    Binding *binding = loop->declares ? lower_new_local(frame, counter)
                                      : lower_binding(frame, counter, parts->init);
    lowerer_enter(frame->lowerer, outer);
    loop->var = binding != NULL ? binding->var : NULL;
    if (binding == NULL || binding->kind != BINDING_SCALAR ||
        !lower_loop_bounds(frame, parts, binding, loop)) {
        return false;
    }
    g_ptr_array_add(frame->lowerer->block, loop);
    if (!rotation_lower_body(frame, parts->body, loop)) {
        lower_into(frame->lowerer, loop->body, parts->body);
    }
    if (frame->lowering->inlines &&
        (block_writes(loop->body, loop->var) ||
         binding->number == 0)) { /* through a reference, or it is from outside */
        g_autofree char *name = cursor_name(counter);

        if (binding->number > 0) {
            lowering_learn(frame->lowering, LESSON_ADDRESSED, "", binding->number);
        } else if (!frame_is_for_host(frame) || block_writes(loop->body, loop->var)) {
            lowering_learn(frame->lowering,
                           frame_is_for_host(frame) ? LESSON_ADDRESSED : LESSON_WRITTEN, name, 0);
        }
    }
    return true;
}

static bool is_constant_store(CXCursor store)
{
    Number value;

    return !clang_Cursor_isNull(initialised_variable(store)) &&
           cursor_child(cursor_strip(store), 1).kind != CXCursor_DeclRefExpr &&
           cursor_evaluate(cursor_child(cursor_strip(store), 1), &value);
}

/* In `for (sum = 0, k = 0; ...)`, does the part that is not the counter's, and leaves the other. */
static void lower_other_init(Frame *frame, ForParts *parts)
{
    CXCursor comma = cursor_strip(parts->init);

    for (unsigned side = 2; cursor_binary(comma) == CXBinaryOperator_Comma && side-- > 0;) {
        ForParts own = { cursor_child(comma, side), parts->condition, parts->step, parts->body };
        CXCursor other = cursor_child(comma, 1 - side);
        CXCursor counter = loop_counter(&own);

        if (!clang_Cursor_isNull(counter) &&
            (side == 1 || (is_constant_store(own.init) && is_constant_store(other) &&
                           !clang_equalCursors(initialised_variable(other), counter)))) {
            lower_effects(frame->lowerer, other);
            *parts = own;
            return;
        }
    }
}

/* Takes `for (size_t i = n; i-- > 0;)` for a loop over `i + 1`, which never wraps round. */
static bool lower_countdown(Frame *frame, const ForParts *parts)
{
    Module *module = frame->module;
    CXCursor counter = parts->init.kind == CXCursor_DeclStmt ? initialised_variable(parts->init)
                                                             : clang_getNullCursor();
    CXCursor test = cursor_strip(parts->condition);
    CXCursor step = cursor_strip(cursor_child(test, 0));
    g_autoptr(GHashTable) uses = usage_table_new();
    Number limit;
    Scalar type;

    usage_scan(uses, parts->body);
    if (clang_Cursor_isNull(counter) || !clang_Cursor_isNull(parts->step) ||
        cursor_binary(test) != CXBinaryOperator_GT ||
        cursor_unary(step) != CXUnaryOperator_PostDec || !names(cursor_child(step, 0), counter) ||
        usage_of(uses, counter) != 0 || !type_to_scalar(clang_getCursorType(counter), &type) ||
        scalar_is_real(type) || type == SCALAR_BOOL ||
        cursor_strip(cursor_child(test, 1)).kind != CXCursor_IntegerLiteral ||
        !cursor_evaluate(cursor_child(test, 1), &limit) ||
        clang_getCanonicalType(clang_getCursorType(cursor_child(test, 0))).kind !=
            clang_getCanonicalType(clang_getCursorType(counter)).kind) {
        return false;
    }
    const Expr *first = lower_number(frame->lowerer, clang_Cursor_getVarDeclInitializer(counter));
    g_autofree char *name = cursor_name(counter);
    Stmt *loop =
        block_count(module, frame->lowerer->block, name, first, expr_i64(module, limit.integer));
    Block *outer = lowerer_enter(frame->lowerer, loop->body);

    loop->relation = OP_GT;
    loop->step = expr_i64(module, -1);
    const Expr *own = binding_scalar(frame, lower_new_local(frame, counter));

    block_assign(module, loop->body, own,
                 expr_binary(module, OP_ADD, expr_var(module, loop->var), loop->step));
    lower_statement(frame->lowerer, parts->body);
    lowerer_enter(frame->lowerer, outer);
    return true;
}

void lower_counted_for(Frame *frame, CXCursor loop)
{
    ForParts parts = lower_for_parts(frame->lowerer, loop);

    lower_other_init(frame, &parts);
    if (!lower_counted(frame, &parts) && !lower_countdown(frame, &parts)) {
        lower_for(frame->lowerer, &parts);
    }
}
