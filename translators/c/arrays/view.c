/* Places in arrays, and the arithmetic of pointers to them. */
#include "translators/c/arrays/frame.h"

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
View view_decayed(Frame *frame, CXCursor where, View view)
{
    if (view.depth == view.rank) {
        return refuse_view(frame, where, "a pointer that is stored in an array is not translated");
    }
    view.subscripts[view.depth++] = expr_integer(frame->module, TYPE_I32, 0);
    return view;
}

View view_advanced(Frame *frame, View view, Op op, const Expr *distance)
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

View view_of_binding(Frame *frame, CXCursor where, const Binding *binding)
{
    if (binding->kind == BINDING_SCALAR ||
        (binding->kind == BINDING_POINTER && binding->view.array == NULL)) {
        return refuse_view(frame, where, "what this points to is not known");
    }
    if (binding->kind == BINDING_ARRAY && binding->view.depth > 0) { /* a single struct */
        return binding->view;
    }
    return view_decayed(
        frame, where, binding->kind == BINDING_BOXED ? view_of_array(binding->var) : binding->view);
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
        block_assign(frame->module, frame->lowerer->block, expr_var(frame->module, pointer->var),
                     view_offset(frame, &value));
    }
}

View view_moved_to(Frame *frame, View view, const Expr *offset)
{
    view.base = offset;
    for (int dim = 0; dim < view.depth; dim++) {
        view.subscripts[dim] = expr_integer(frame->module, TYPE_I32, 0);
    }
    return view;
}

const Expr *view_element(Frame *frame, CXCursor where, const View *view, CXType type)
{
    if (view->array->type != lower_type(frame, where, type) || view->depth != view->rank ||
        view->record != NULL) {
        return refuse(frame, where, "an array is read as another type than its own");
    }
    return view->base == NULL
               ? expr_access(frame->module, EXPR_ELEMENT, view->array, view->rank, view->subscripts)
               : expr_element(frame->module, view->array, view_offset(frame, view));
}

const Expr *views_compared(Frame *frame, CXCursor where, Op op, const View *a, const View *b)
{
    Module *module = frame->module;

    if (a->array != b->array) {
        return refuse(frame, where, "pointers into different arrays are compared");
    }
    const Expr *result = expr_binary(module, op, view_offset(frame, a), view_offset(frame, b));

    if (op == OP_SUB && a->item_bytes > 0) {
        result = expr_divide_exactly(module, result, a->item_bytes);
    }
    for (int dim = a->depth; op == OP_SUB && dim < a->rank; dim++) {
        result = expr_binary(module, OP_DIV, result, a->extents[dim]);
    }
    return result;
}
