/* Lowers lvalues and pointers, by following each back to the array that it is in. */
#include "translators/c/lower/lower.h"
#include "translators/clang/usage.h"

View view_with_array(Frame *frame, View shape, const char *name, Type type)
{
    shape.array = var_new(frame->module, name, type);
    shape.array->rank = shape.rank;
    for (int dim = 0; dim < shape.rank; dim++) {
        shape.array->extents[dim] = shape.extents[dim];
    }
    return shape;
}

View view_of_array(Var *array)
{
    View view = { .array = array, .rank = array->rank };

    for (int dim = 0; dim < array->rank; dim++) {
        view.extents[dim] = array->extents[dim];
    }
    return view;
}

const Expr *view_offset(Frame *frame, const View *view)
{
    const Expr *offset =
        expr_offset(frame->module, view->rank, view->extents, view->depth, view->subscripts);

    if (view->item_bytes > 0) {
        offset =
            expr_binary(frame->module, OP_MUL, offset, expr_i64(frame->module, view->item_bytes));
    }
    return view->base != NULL ? expr_binary(frame->module, OP_ADD, view->base, offset) : offset;
}

/* Turns an array into a pointer to its first element. */
static View decay(Frame *frame, CXCursor where, View view)
{
    if (view.depth == view.rank) {
        return refuse_view(frame, where, "a pointer that is stored in an array is not translated");
    }
    view.subscripts[view.depth++] = expr_integer(frame->module, TYPE_I32, 0);
    return view;
}

static View advance(Frame *frame, View view, Op op, const Expr *distance)
{
    Module *module = frame->module;
    const Expr **last = &view.subscripts[view.depth - 1];

    if (op == OP_ADD && expr_is_integer(*last, 0)) {
        *last = expr_cast(module, type_promote(distance->type), distance);
    } else {
        *last = expr_binary(module, op, expr_cast(module, TYPE_I64, *last),
                            expr_cast(module, TYPE_I64, distance));
    }
    return view;
}

/* Lowers `p + i`, `i + p`, `p - i` and, since they mean the same place, `p[i]` and `i[p]`. */
static View lower_sum(Frame *frame, CXCursor expression, Op op)
{
    unsigned side = cursor_is_pointer(cursor_child(expression, 0)) ? 0 : 1;
    View view = lower_pointer(frame, cursor_child(expression, side));

    return advance(frame, view, op, lower_value(frame, cursor_child(expression, 1 - side)));
}

static View view_of_binding(Frame *frame, CXCursor where, const Binding *binding)
{
    if (binding->kind == BINDING_SCALAR ||
        (binding->kind == BINDING_POINTER && binding->view.array == NULL)) {
        return refuse_view(frame, where, "what this points to is not known");
    }
    if (binding->kind == BINDING_ARRAY && binding->view.depth > 0) { /* a single struct */
        return binding->view;
    }
    return decay(frame, where,
                 binding->kind == BINDING_BOXED ? view_of_array(binding->var) : binding->view);
}

/* Returns what a member has become if it is captured by name, and otherwise NULL. */
static const Binding *capture_member(Frame *frame, CXCursor expression)
{
    Path path;

    return expression.kind == CXCursor_MemberRefExpr && path_of(expression, &path) &&
                   frame_captures_path(frame, &path)
               ? lower_capture(frame, &path, expression)
               : NULL;
}

static View lower_member(Frame *frame, CXCursor expression)
{
    CXCursor owner = cursor_child(expression, 0);

    return record_member(frame,
                         (cursor_is_pointer(owner) ? lower_pointer : lower_record)(frame, owner),
                         clang_getCursorReferenced(expression), expression);
}

View lower_lvalue(Frame *frame, CXCursor expression)
{
    expression = cursor_strip(expression);
    if (expression.kind == CXCursor_MemberRefExpr && !cursor_is_pointer(expression)) {
        const Binding *member = capture_member(frame, expression);

        return member != NULL ? view_of_binding(frame, expression, member)
                              : lower_member(frame, expression);
    }
    if (expression.kind == CXCursor_ArraySubscriptExpr) {
        return lower_sum(frame, expression, OP_ADD);
    }
    if (cursor_unary(expression) == CXUnaryOperator_Deref) {
        return lower_pointer(frame, cursor_child(expression, 0));
    }
    CXCursor variable = usage_variable(expression);
    if (clang_Cursor_isNull(variable)) {
        return refuse_view(frame, expression, NULL);
    }
    if (cursor_is_pointer(variable)) {
        return refuse_view(frame, expression,
                           "the address of a pointer or of a whole array is not translated");
    }
    return view_of_binding(frame, expression, lower_variable(frame, variable, expression));
}

const Expr *lower_place(Frame *frame, CXCursor expression)
{
    CXCursor variable = usage_variable(expression);

    if (!clang_Cursor_isNull(variable)) {
        return binding_scalar(frame, lower_variable(frame, variable, expression));
    }
    const Binding *member = capture_member(frame, cursor_strip(expression));

    if (member != NULL) {
        return binding_scalar(frame, member);
    }
    View view = lower_lvalue(frame, expression);

    frame_locate(frame, expression);
    if (view.depth != view.rank || view.record != NULL ||
        view.array->type != lower_type(frame, expression, clang_getCursorType(expression))) {
        return refuse(frame, expression, "an array is read as another type than its own");
    }
    if (view.base == NULL) {
        return expr_access(frame->module, EXPR_ELEMENT, view.array, view.rank, view.subscripts);
    }
    return expr_element(frame->module, view.array, view_offset(frame, &view));
}

void view_assign(Frame *frame, CXCursor where, Binding *pointer, View value)
{
    if (pointer->kind != BINDING_POINTER) {
        refuse(frame, where, "a pointer that all iterations share is changed");
    } else if ((pointer->view.item_bytes > 0) != (value.record != NULL)) {
        refuse(frame, where, "an array is read as another type than its own");
    } else if (pointer->view.array != NULL && pointer->view.array != value.array) {
        refuse(frame, where, "a pointer points into both '%s' and '%s'", pointer->view.array->name,
               value.array->name);
    } else {
        pointer->view.array = value.array;
        pointer->view.record = value.record;
        block_assign(frame->module, frame->block, expr_var(frame->module, pointer->var),
                     view_offset(frame, &value));
    }
}

/* Lowers `p = q`, `p += i`, `p++` and their like. */
static View lower_update(Frame *frame, CXCursor expression)
{
    CXCursor target = cursor_child(expression, 0);
    enum CXUnaryOperatorKind step = cursor_unary(expression);
    Op op = step == CXUnaryOperator_PostDec || step == CXUnaryOperator_PreDec ? OP_SUB : OP_ADD;

    if (clang_Cursor_isNull(usage_variable(target))) {
        return refuse_view(frame, target, "a pointer that is not a plain variable is changed");
    }
    Binding *pointer = lower_variable(frame, usage_variable(target), target);
    if (cursor_binary(expression) == CXBinaryOperator_Assign) {
        view_assign(frame, target, pointer, lower_pointer(frame, cursor_child(expression, 1)));
        return view_of_binding(frame, target, pointer);
    }
    const Expr *distance = cursor_op(expression, &op)
                               ? lower_value(frame, cursor_child(expression, 1))
                               : expr_integer(frame->module, TYPE_I32, 1);
    View view = view_of_binding(frame, target, pointer);
    View moved = advance(frame, view, op, distance);
    if (view.base != NULL && (step == CXUnaryOperator_PostInc || step == CXUnaryOperator_PostDec)) {
        view.base = block_let(frame->module, frame->block, "before", view.base);
    }
    view_assign(frame, target, pointer, moved);
    return view;
}

static View lower_choice(Frame *frame, CXCursor expression)
{
    const Expr *condition = lower_condition(frame, cursor_child(expression, 0));
    guint n_statements = frame->block->len;
    View yes = lower_pointer(frame, cursor_child(expression, 1));
    View no = lower_pointer(frame, cursor_child(expression, 2));

    if (yes.array != no.array || frame->block->len != n_statements) {
        return refuse_view(frame, expression,
                           "a choice between two arrays, or with side effects, is not translated");
    }
    yes.base = expr_op(frame->module, OP_SELECT, condition, view_offset(frame, &yes),
                       view_offset(frame, &no));
    for (int dim = 0; dim < yes.depth; dim++) {
        yes.subscripts[dim] = expr_integer(frame->module, TYPE_I32, 0);
    }
    return yes;
}

static CXType pointee_of(CXCursor pointer)
{
    return clang_getPointeeType(clang_getCanonicalType(clang_getCursorType(pointer)));
}

/* A cast may turn rows into single elements; lower_place() sees that their type stays. */
static View lower_pointer_cast(Frame *frame, CXCursor cast)
{
    CXType element = pointee_of(cast);
    View view = lower_pointer(frame, cursor_last_child(cast));

    if (view.record != NULL &&
        clang_equalTypes(clang_getUnqualifiedType(element),
                         clang_getUnqualifiedType(pointee_of(cursor_last_child(cast))))) {
        return view;
    }
    if (view.record != NULL || lower_type(frame, cast, element) != view.array->type) {
        return refuse_view(frame, cast, "an array is read as another type than its own");
    }
    return decay(frame, cast,
                 (View){ .array = view.array, .base = view_offset(frame, &view), .rank = 1 });
}

View lower_pointer(Frame *frame, CXCursor expression)
{
    expression = cursor_strip(expression);
    CXCursor variable = usage_variable(expression);
    Op op;

    if (!cursor_is_pointer(expression) || frame->lowering->refusal != NULL) {
        return refuse_view(frame, expression, "a number is used as a pointer");
    }
    if (!clang_Cursor_isNull(variable)) {
        return view_of_binding(frame, expression, lower_variable(frame, variable, expression));
    }
    if (cursor_is_step(expression) || cursor_is_assignment(expression)) {
        return lower_update(frame, expression);
    }
    if (cursor_unary(expression) == CXUnaryOperator_AddrOf) {
        return lower_lvalue(frame, cursor_child(expression, 0));
    }
    const Binding *member = capture_member(frame, expression);

    switch (expression.kind) {
    case CXCursor_MemberRefExpr:
        return member != NULL ? view_of_binding(frame, expression, member)
                              : decay(frame, expression, lower_member(frame, expression));
    case CXCursor_ArraySubscriptExpr:
    case CXCursor_UnaryOperator:
        return decay(frame, expression, lower_lvalue(frame, expression));
    case CXCursor_BinaryOperator:
        return cursor_op(expression, &op) ? lower_sum(frame, expression, op)
                                          : refuse_view(frame, expression, NULL);
    case CXCursor_ConditionalOperator:
        return lower_choice(frame, expression);
    case CXCursor_CStyleCastExpr:
        return lower_pointer_cast(frame, expression);
    case CXCursor_CallExpr:
        return refuse_view(frame, expression,
                           "a function that returns a pointer is not translated");
    default:
        return refuse_view(frame, expression, NULL);
    }
}

/* Only the host can tell, so it has to be a pointer that the host can name. */
const Expr *lower_is_not_null(Frame *frame, CXCursor pointer)
{
    Path path;

    if (!frame_is_outermost(frame) || frame->lowering->is_for_host || !path_of(pointer, &path) ||
        !frame_captures_path(frame, &path) || !declares_pointer(path_end(&path))) {
        return expr_cast(frame->module, TYPE_BOOL,
                         refuse(frame, pointer, "whether this pointer is NULL is not known"));
    }
    g_autofree char *text = path_text(&path);
    Var *flag = var_new(frame->module, "is_given", TYPE_BOOL);

    frame_add_capture(frame, &path, g_strdup_printf("(%s != 0)", text), (Binding){ .var = flag })
        ->kind = CAPTURE_ADDRESS;
    return expr_var(frame->module, flag);
}

static bool is_null_constant(CXCursor expression)
{
    Number number;

    expression = cursor_strip(expression);
    expression = expression.kind == CXCursor_CStyleCastExpr
                     ? cursor_strip(cursor_last_child(expression))
                     : expression;
    return expression.kind == CXCursor_IntegerLiteral && cursor_evaluate(expression, &number) &&
           number.integer == 0;
}

const Expr *lower_pointer_pair(Frame *frame, CXCursor expression, Op op)
{
    Module *module = frame->module;

    for (unsigned side = 0; side < 2 && (op == OP_EQ || op == OP_NE); side++) {
        if (is_null_constant(cursor_child(expression, side))) {
            const Expr *is_given = lower_is_not_null(frame, cursor_child(expression, 1 - side));

            return op == OP_NE ? is_given : expr_op(module, OP_NOT, is_given, NULL, NULL);
        }
    }
    View a = lower_pointer(frame, cursor_child(expression, 0));
    View b = lower_pointer(frame, cursor_child(expression, 1));

    if (a.array != b.array) {
        return refuse(frame, expression, "pointers into different arrays are compared");
    }
    const Expr *result = expr_binary(module, op, view_offset(frame, &a), view_offset(frame, &b));
    if (op == OP_SUB && a.item_bytes > 0) {
        result = expr_divide_exactly(module, result, a.item_bytes);
    }
    for (int dim = a.depth; op == OP_SUB && dim < a.rank; dim++) {
        result = expr_binary(module, OP_DIV, result, a.extents[dim]);
    }
    return result;
}
