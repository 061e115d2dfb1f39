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

/* A pointer within an object has no declaration, so it takes the shape of what it is given. */
static View shape_like(const View *value)
{
    int first = MAX(value->depth - 1, 0);
    View shape = { .rank = value->rank - first, .item_bytes = value->item_bytes };

    for (int dim = 1; dim < shape.rank; dim++) {
        shape.extents[dim] = value->extents[first + dim];
    }
    return shape;
}

void view_assign(Frame *frame, CXCursor where, Binding *pointer, View value)
{
    if (pointer->kind != BINDING_POINTER) {
        refuse(frame, where, "a pointer that all iterations share is changed");
        return;
    }
    if (pointer->view.rank == 0 ||
        (pointer->view.array == NULL && value.record != NULL && value.record->is_of_bytes)) {
        pointer->view = shape_like(&value);
        pointer->view.base = expr_var(frame->module, pointer->var);
    }
    if ((pointer->view.item_bytes > 0) != (value.record != NULL)) {
        refuse(frame, where, "an array is read as another type than its own");
    } else if (pointer->view.array != NULL && pointer->view.array != value.array) {
        refuse(frame, where, "a pointer points into both '%s' and '%s'", pointer->view.array->name,
               value.array->name);
    } else {
        pointer->may_be_fixed = false;
        pointer->view.array = value.array;
        pointer->view.record = value.record;
        block_assign(frame->module, frame->lowerer->block, expr_var(frame->module, pointer->var),
                     view_offset(frame, &value));
    }
}

View view_moved_to(Frame *frame, View view, const Expr *offset)
{
    view.base = offset;
    view.phase = 0;
    for (int dim = 0; dim < view.depth; dim++) {
        view.subscripts[dim] = expr_integer(frame->module, TYPE_I32, 0);
    }
    return view;
}

const Expr *view_element(Frame *frame, CXCursor where, const View *view, CXType type)
{
    if (view->record != NULL && frame->lowering->inlines) { /* a part of a complex number, say */
        return record_scalar(frame, view, lower_type(frame, where, type));
    }
    if (view->array->type != lower_type(frame, where, type) || view->depth != view->rank ||
        view->record != NULL) {
        return refuse(frame, where, "an array is read as another type than its own");
    }
    return view->base == NULL
               ? expr_access(frame->module, EXPR_ELEMENT, view->array, view->rank, view->subscripts)
               : expr_element(frame->module, view->array, view_offset(frame, view));
}

/* Only the host knows how far apart two arrays from outside are. Returns NULL for any others. */
static const Expr *distance_between(Frame *frame, const View *a, const View *b)
{
    const Capture *const ends[] = { frame_capture_of(frame, a), frame_capture_of(frame, b) };

    if (!frame->lowering->inlines || ends[0] == NULL || ends[1] == NULL ||
        ends[0]->kind != CAPTURE_PLAIN || ends[1]->kind != CAPTURE_PLAIN ||
        a->item_bytes != b->item_bytes || a->array->type != b->array->type) {
        return NULL;
    }
    GString *text = g_string_new("(long long)((const char *)");
    int64_t item_bytes = a->record != NULL ? a->item_bytes : (int64_t)type_size(a->array->type);

    capture_append_argument(text, frame->lowering->source, ends[0]);
    capture_append_argument(g_string_append(text, " - (const char *)"), frame->lowering->source,
                            ends[1]);
    g_string_append_printf(text, ") / %" G_GINT64_FORMAT, item_bytes);
    guint n_known = frame->captures->len;
    const Expr *length =
        frame_add_value(frame, &(Path){ .variable = clang_getNullCursor() },
                        g_string_free(text, FALSE), CAPTURE_ADDRESS, "length", TYPE_I64);

    if (frame->captures->len > n_known) {
        char *label = g_strdup_printf("(%s - %s)", ends[0]->text, ends[1]->text);

        g_ptr_array_add(frame->module->allocations, label);
        ((Capture *)frame->captures->pdata[n_known])->label = label;
    }
    return expr_binary(frame->module, OP_MUL, length,
                       expr_i64(frame->module, MAX(a->item_bytes, 1)));
}

const Expr *views_compared(Frame *frame, CXCursor where, Op op, const View *a, const View *b)
{
    Module *module = frame->module;
    const Capture *capture = frame_capture_of(frame, a);
    const Expr *apart = a->array != b->array ? distance_between(frame, a, b) : expr_i64(module, 0);

    if (apart == NULL) {
        return refuse(frame, where, "pointers into different arrays are compared");
    }
    const Expr *result =
        expr_binary(module, op, expr_binary(module, OP_ADD, view_offset(frame, a), apart),
                    view_offset(frame, b));

    frame->lowering->compares_rows |= capture != NULL && capture->kind == CAPTURE_ROWS;
    if (op == OP_SUB && a->item_bytes > 0) {
        result = expr_divide_exactly(module, result, a->item_bytes);
    }
    for (int dim = a->depth; op == OP_SUB && dim < a->rank; dim++) {
        result = expr_binary(module, OP_DIV, result, a->extents[dim]);
    }
    return result;
}
