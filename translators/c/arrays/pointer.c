/* Makes pointers, moves them and compares them. */
#include "translators/c/arrays/pointer.h"

#include "translators/core/ir/fold.h"

const Pointer *pointer_new(Frame *frame, Pointer pointer)
{
    Pointer *made = module_allocate(frame->module, sizeof *made);

    *made = pointer;
    made->where = frame->lowerer->place;
    return made;
}

const Pointer *pointer_from_view(Frame *frame, View view)
{
    return pointer_new(frame, (Pointer){ POINTER_VIEW, .view = view });
}

const Pointer *pointer_to_local(Frame *frame, Binding *binding)
{
    return binding->kind == BINDING_ARRAY
               ? pointer_from_view(frame, binding->view)
               : pointer_new(frame, (Pointer){ POINTER_TO_LOCAL, .local = binding });
}

static bool is_named(const Pointer *pointer)
{
    return pointer->kind == POINTER_TO_PATH || pointer->kind == POINTER_IN_PATH;
}

static Binding *binding_of(Frame *frame, const Pointer *pointer)
{
    return pointer->kind == POINTER_TO_LOCAL ? pointer->local
           : pointer->path.length > 0
               ? lower_capture(frame, &pointer->path, pointer->where)
               : frame_binding(frame, pointer->path.variable, pointer->where);
}

Binding *pointer_binding(Frame *frame, const Pointer *pointer)
{
    CXCursor end =
        pointer->kind == POINTER_TO_PATH ? path_end(&pointer->path) : clang_getNullCursor();

    return pointer->kind == POINTER_TO_LOCAL ||
                   (pointer->kind == POINTER_TO_PATH && !cursor_is_record(end) &&
                    (declares_pointer(end) || !cursor_is_pointer(end)))
               ? binding_of(frame, pointer)
               : NULL;
}

Binding *lower_binding(Frame *frame, CXCursor variable, CXCursor where)
{
    const Pointer *pointer = lower_variable(frame->lowerer, where, variable).pointer;

    return is_reference(type_of(variable)) ? NULL : pointer_binding(frame, pointer);
}

/* A scalar that is used as an array has to be one, in the next try. */
static View view_of_scalar(Frame *frame, const Pointer *pointer, const Binding *binding)
{
    if (frame->lowering->inlines && binding->kind == BINDING_SCALAR) {
        g_autofree char *text = binding->number == 0 ? path_text(&pointer->path) : g_strdup("");

        lowering_learn(frame->lowering, LESSON_ADDRESSED, text, binding->number);
    }
    return view_of_binding(frame, pointer->where, binding);
}

static View view_of_choice(Frame *frame, const Pointer *choice)
{
    bool is_null[] = { choice->sides[0]->kind == POINTER_NULL,
                       choice->sides[1]->kind == POINTER_NULL };
    View a = view_of_pointer(frame, choice->sides[is_null[0]]);
    View b = view_of_pointer(frame, choice->sides[!is_null[1]]);
    const Expr *null = expr_i64(frame->module, NULL_OFFSET);

    if (a.array != b.array) {
        return refuse_view(frame, choice->where, "a choice between two arrays is not translated");
    }
    return view_moved_to(frame, a,
                         expr_op(frame->module, OP_SELECT, choice->test,
                                 is_null[0] ? null : view_offset(frame, &a),
                                 is_null[1] ? null : view_offset(frame, &b)));
}

View view_of_pointer(Frame *frame, const Pointer *pointer)
{
    if (pointer->kind == POINTER_NULL || frame->lowering->refusal != NULL) {
        return refuse_view(frame, pointer->where, "a null pointer is not translated");
    }
    if (pointer->kind == POINTER_OPAQUE) {
        return refuse_view(frame, pointer->where,
                           pointer->target.kind == CXCursor_StringLiteral
                               ? "a string is not translated"
                               : "what this pointer points to is not known");
    }
    if (pointer->kind == POINTER_CHOICE) {
        return view_of_choice(frame, pointer);
    }
    if (pointer->kind == POINTER_VIEW ? pointer->view.depth == 0
        : pointer->kind == POINTER_TO_LOCAL
            ? pointer->local->kind == BINDING_POINTER
            : pointer->kind == POINTER_TO_PATH && cursor_is_pointer(path_end(&pointer->path))) {
        return refuse_view(frame, pointer->where,
                           "the address of a pointer or of a whole array is not translated");
    }
    View view = pointer->kind == POINTER_VIEW
                    ? pointer->view
                    : view_of_scalar(frame, pointer, binding_of(frame, pointer));

    return pointer->shift_bytes != 0 ? record_member(frame, view, clang_getNullCursor(),
                                                     pointer->shift_bytes, pointer->where)
                                     : view;
}

View lower_view(Frame *frame, CXCursor expression)
{
    Value value = lower_read(frame->lowerer, expression);

    return value.form == FORM_POINTER || value.form == FORM_CLASS
               ? view_of_pointer(frame, value.pointer)
               : refuse_view(frame, expression, "a number is used as a pointer");
}

const Pointer *pointer_to(Lowerer *lowerer, CXCursor target)
{
    Frame *frame = frame_of(lowerer);

    if (!clang_Cursor_isNull(target) && !frame->lowering->inlines) {
        unsupported(lowerer, "%s is not translated",
                    target.kind == CXCursor_StringLiteral ? "a string" : "a pointer to a function");
    }
    return pointer_new(
        frame,
        (Pointer){ clang_Cursor_isNull(target) ? POINTER_NULL : POINTER_OPAQUE, .target = target });
}

/* A choice is kept while its sides may lie in two arrays, and what is done to it is done to each.
 */
static const Pointer *with_sides(Frame *frame, const Pointer *choice, const Pointer *yes,
                                 const Pointer *no)
{
    return pointer_new(frame,
                       (Pointer){ POINTER_CHOICE, .test = choice->test, .sides = { yes, no } });
}

static Value side_of(Value choice, int side)
{
    choice.pointer = choice.pointer->sides[side];
    return choice;
}

const Pointer *pointer_choose(Lowerer *lowerer, const Expr *test, const Pointer *yes,
                              const Pointer *no)
{
    Frame *frame = frame_of(lowerer);
    const Pointer *choice = with_sides(frame, &(Pointer){ .test = test }, yes, no);

    if (frame->lowering->inlines) {
        return with_sides(
            frame, &(Pointer){ .test = block_let(frame->module, lowerer->block, "is_first", test) },
            yes, no);
    }
    if (yes->kind == POINTER_NULL || no->kind == POINTER_NULL) {
        unsupported(lowerer, "a null pointer is not translated");
    }
    return pointer_from_view(frame, view_of_pointer(frame, choice));
}

const Pointer *pointer_decay(Lowerer *lowerer, Value array)
{
    Frame *frame = frame_of(lowerer);
    const Pointer *place = array.pointer;

    if (place->kind == POINTER_CHOICE) {
        const Pointer *yes = pointer_decay(lowerer, side_of(array, 0));

        return with_sides(frame, place, yes, pointer_decay(lowerer, side_of(array, 1)));
    }
    if (place->kind == POINTER_TO_PATH) {
        Pointer *named =
            (Pointer *)pointer_new(frame, (Pointer){ POINTER_IN_PATH, .path = place->path });

        named->where = place->where;
        return named;
    }
    return place->kind == POINTER_OPAQUE
               ? place
               : pointer_from_view(frame, view_decayed(frame, lowerer->place,
                                                       place->kind == POINTER_VIEW
                                                           ? place->view
                                                           : view_of_pointer(frame, place)));
}

const Pointer *pointer_advance(Lowerer *lowerer, Value pointer, Op op, const Expr *count)
{
    Frame *frame = frame_of(lowerer);
    const Pointer *from = pointer.pointer;

    if (from->kind == POINTER_CHOICE) {
        const Pointer *yes = pointer_advance(lowerer, side_of(pointer, 0), op, count);

        return with_sides(frame, from, yes,
                          pointer_advance(lowerer, side_of(pointer, 1), op, count));
    }
    if (frame->lowering->inlines &&
        (from->kind == POINTER_NULL ||
         (expr_is_integer(count, 0) &&
          (from->kind == POINTER_TO_LOCAL || from->kind == POINTER_TO_PATH)))) {
        return from;
    }
    View view = view_of_pointer(frame, from);
    long long item_bytes = clang_Type_getSizeOf(pointee_of(pointer.type));

    if (view.record != NULL && view.depth == view.rank && item_bytes > 0 &&
        item_bytes != view.item_bytes) { /* it is to a base */
        view = record_member(frame, view, clang_getNullCursor(), 0, lowerer->place);
        view.item_bytes = item_bytes;
    }
    return pointer_from_view(frame, view_advanced(frame, view, op, count));
}

const Pointer *pointer_member(Lowerer *lowerer, const Pointer *owner, CXCursor field,
                              int64_t offset_bytes)
{
    Frame *frame = frame_of(lowerer);
    Pointer moved = *owner;

    if (owner->kind == POINTER_CHOICE) {
        const Pointer *yes = pointer_member(lowerer, owner->sides[0], field, offset_bytes);

        return with_sides(frame, owner, yes,
                          pointer_member(lowerer, owner->sides[1], field, offset_bytes));
    }
    if (owner->kind == POINTER_NULL && frame->lowering->inlines) {
        return owner;
    }
    if (is_named(owner) && clang_Cursor_isNull(field)) {
        moved.shift_bytes += offset_bytes;
        return pointer_new(frame, moved);
    }
    Path last = { .length = 1,
                  .members = { field },
                  .offsets = { lowerer->source->is_cpp ? owner->shift_bytes + offset_bytes : 0 } };

    if (is_named(owner) && member_is_plain(field) && frame_captures_path(frame, &owner->path) &&
        path_extend(&moved.path, &last)) {
        return pointer_new(frame,
                           (Pointer){ POINTER_TO_PATH, .is_reference = is_reference(type_of(field)),
                                      .path = moved.path });
    }
    return pointer_from_view(frame, record_member(frame, view_of_pointer(frame, owner), field,
                                                  offset_bytes, lowerer->place));
}

/* Only the host can tell, so it has to be a pointer that the host can name. */
static const Expr *is_given(Frame *frame, const Path *path)
{
    GString *text = g_string_new("(");
    g_autofree char *name = path_text(path);

    capture_append_argument(
        text, frame->lowering->source,
        &(Capture){ .path = *path, .text = name, .binding.kind = BINDING_ARRAY });
    return frame_add_value(frame, path, g_string_free(g_string_append(text, " != 0)"), FALSE),
                           CAPTURE_ADDRESS, "is_given", TYPE_BOOL);
}

static const Expr *view_is_set(Frame *frame, const View *view)
{
    Module *module = frame->module;
    const Capture *capture = frame_capture_of(frame, view);
    const Expr *holds = view->base == NULL || view->base->kind == EXPR_CONSTANT
                            ? expr_integer(module, TYPE_BOOL, true)
                            : expr_binary(module, OP_NE, view->base, expr_i64(module, NULL_OFFSET));

    return capture != NULL && capture->kind == CAPTURE_PLAIN &&
                   declares_pointer(path_end(&capture->path))
               ? expr_binary(module, OP_AND, is_given(frame, &capture->path), holds)
               : holds;
}

const Expr *pointer_is_set(Lowerer *lowerer, const Pointer *pointer)
{
    Frame *frame = frame_of(lowerer);
    Module *module = frame->module;

    if (frame_is_outermost(frame) && pointer->kind == POINTER_IN_PATH &&
        frame_captures_path(frame, &pointer->path) && declares_pointer(path_end(&pointer->path))) {
        return is_given(frame, &pointer->path);
    }
    if (!frame->lowering->inlines ||
        (pointer->kind == POINTER_OPAQUE && clang_Cursor_isNull(pointer->target))) {
        return expr_cast(
            module, TYPE_BOOL,
            refuse(frame, pointer->where, "whether this pointer is NULL is not known"));
    }
    if (pointer->kind == POINTER_CHOICE) {
        const Expr *yes = pointer_is_set(lowerer, pointer->sides[0]);

        return expr_op(module, OP_SELECT, pointer->test, yes,
                       pointer_is_set(lowerer, pointer->sides[1]));
    }
    if (pointer->kind == POINTER_VIEW || pointer->kind == POINTER_IN_PATH) {
        View view = pointer->kind == POINTER_VIEW ? pointer->view : view_of_pointer(frame, pointer);

        return view_is_set(frame, &view);
    }
    return expr_integer(module, TYPE_BOOL, pointer->kind != POINTER_NULL);
}

const Expr *pointer_compare(Lowerer *lowerer, Op op, Value a, Value b)
{
    Frame *frame = frame_of(lowerer);

    if ((op == OP_EQ || op == OP_NE) &&
        (a.pointer->kind == POINTER_NULL || b.pointer->kind == POINTER_NULL)) {
        const Expr *is_set =
            pointer_is_set(lowerer, a.pointer->kind == POINTER_NULL ? b.pointer : a.pointer);

        return op == OP_NE ? is_set : expr_not(frame->module, is_set);
    }
    View first = view_of_pointer(frame, a.pointer);
    View second = view_of_pointer(frame, b.pointer);

    return views_compared(frame, lowerer->place, op, &first, &second);
}

/* A cast may turn rows into single elements, but their type has to stay. */
const Pointer *pointer_cast(Lowerer *lowerer, Value pointer, CXType element)
{
    Frame *frame = frame_of(lowerer);
    bool keeps_type = is_same_type(element, pointee_of(pointer.type));

    if (pointer.pointer->kind == POINTER_NULL ||
        (frame->lowering->inlines && keeps_type && pointer.pointer->kind != POINTER_VIEW &&
         pointer.pointer->kind != POINTER_IN_PATH)) {
        return pointer.pointer;
    }
    View view = view_of_pointer(frame, pointer.pointer);
    bool is_same = view.record != NULL
                       ? keeps_type && view.item_bytes == clang_Type_getSizeOf(element)
                       : lower_type(frame, lowerer->place, element) == view.array->type;

    if (!is_same) {
        unsupported(lowerer, "an array is read as another type than its own");
    }
    return pointer_from_view(frame, view_decayed(frame, lowerer->place,
                                                 (View){ .array = view.array,
                                                         .base = view_offset(frame, &view),
                                                         .rank = 1,
                                                         .record = view.record,
                                                         .item_bytes = view.item_bytes }));
}

static const Expr *held(Frame *frame, const Expr *number)
{
    number = expr_fold(frame->module, number, NULL);
    return number == NULL || number->kind == EXPR_CONSTANT
               ? number
               : block_let(frame->module, frame->lowerer->block, "at", number);
}

/* The side that is not chosen may have subscripts that cannot be read. */
static const Pointer *hold_choice(Frame *frame, const Pointer *choice)
{
    const Stmt *branch = block_if(frame->module, frame->lowerer->block, choice->test);
    Block *outer = lowerer_enter(frame->lowerer, branch->body);
    const Pointer *yes = pointer_hold(frame->lowerer, choice->sides[0]);

    lowerer_enter(frame->lowerer, branch->otherwise);
    const Pointer *no = pointer_hold(frame->lowerer, choice->sides[1]);

    lowerer_enter(frame->lowerer, outer);
    return with_sides(frame, &(Pointer){ .test = held(frame, choice->test) }, yes, no);
}

const Pointer *pointer_hold(Lowerer *lowerer, const Pointer *pointer)
{
    Frame *frame = frame_of(lowerer);

    if (pointer->kind == POINTER_CHOICE) {
        return hold_choice(frame, pointer);
    }
    if (pointer->kind == POINTER_NULL ||
        (frame->lowering->inlines && pointer->kind != POINTER_VIEW)) {
        return pointer;
    }
    View view = frame->lowering->inlines ? pointer->view : view_of_pointer(frame, pointer);

    if (!frame->lowering->inlines) {
        return pointer_from_view(frame,
                                 view_moved_to(frame, view,
                                               block_let(frame->module, lowerer->block, "before",
                                                         view_offset(frame, &view))));
    }
    view.base = held(frame, view.base);
    for (int dim = 0; dim < view.depth; dim++) {
        view.subscripts[dim] = held(frame, view.subscripts[dim]);
    }
    return pointer_from_view(frame, view);
}
