/* Loads and stores through pointers: numbers, pointers and whole objects. */
#include "translators/c/arrays/pointer.h"
#include "translators/core/ir/fold.h"

/* Returns the scalar, which may be assigned; or NULL, and sets `bytes`, if it is made of those. */
static const Expr *scalar_at(Frame *frame, Value place, bool is_written, View *bytes)
{
    const Pointer *pointer = place.pointer;
    CXCursor outer = lowerer_locate(frame->lowerer, pointer->where);
    Type type = lower_type(frame, pointer->where, place.type);
    const Binding *binding = pointer_binding(frame, pointer);
    const Expr *scalar = NULL;

    if (binding != NULL && binding->kind <= BINDING_BOXED && binding->var->type == type) {
        g_autofree char *text = is_written && binding->number == 0 &&
                                        binding->kind == BINDING_SCALAR && frame->lowering->inlines
                                    ? path_text(&pointer->path)
                                    : NULL;

        if (text != NULL) {
            lowering_learn(frame->lowering, LESSON_WRITTEN, text, 0);
        }
        scalar = binding_scalar(frame, binding);
    } else {
        *bytes = view_of_pointer(frame, pointer);
        scalar = bytes->record == NULL || !bytes->record->is_of_bytes
                     ? view_element(frame, pointer->where, bytes, place.type)
                     : NULL;
    }
    lowerer_locate(frame->lowerer, outer);
    return frame->lowering->refusal == NULL ? scalar : expr_integer(frame->module, type, 0);
}

static Stmt *branch_on(Lowerer *lowerer, const Pointer *choice)
{
    return block_if(lowerer->module, lowerer->block, choice->test);
}

static const Expr *load_stored(Frame *frame, Value place)
{
    const Pointer *pointer = place.pointer;
    Type type = lower_type(frame, pointer->where, place.type);
    View bytes;

    if (pointer->kind == POINTER_NULL &&
        frame->lowering->inlines) { /* a test has kept the code from here */
        return expr_integer(frame->module, type, 0);
    }
    if (pointer->kind == POINTER_CHOICE) {
        const Expr *yes = load_stored(frame, place_of(pointer->sides[0], place.type));

        return expr_op(frame->module, OP_SELECT, pointer->test, yes,
                       load_stored(frame, place_of(pointer->sides[1], place.type)));
    }
    const Expr *scalar = scalar_at(frame, place, false, &bytes);

    return scalar != NULL ? element_by_value(frame, scalar) : bytes_load(frame, &bytes, type);
}

const Expr *access_load_number(Lowerer *lowerer, Value place)
{
    const Expr *stored = load_stored(frame_of(lowerer), place);

    return is_half(place.type) && lowerer->takes_all_types ? half_value(lowerer, stored) : stored;
}

void access_store_number(Lowerer *lowerer, Value place, const Expr *number)
{
    Frame *frame = frame_of(lowerer);
    View bytes;

    if (place.pointer->kind == POINTER_CHOICE) {
        const Stmt *branch = branch_on(lowerer, place.pointer);
        Block *outer = lowerer->block;

        for (int side = 0; side < 2; side++) {
            lowerer_enter(lowerer, side == 0 ? branch->body : branch->otherwise);
            access_store_number(lowerer, place_of(place.pointer->sides[side], place.type), number);
        }
        lowerer_enter(lowerer, outer);
    } else if (place.pointer->kind != POINTER_NULL || !frame->lowering->inlines) {
        number =
            is_half(place.type) && lowerer->takes_all_types ? half_bits(lowerer, number) : number;
        const Expr *scalar = scalar_at(frame, place, true, &bytes);

        if (scalar != NULL) {
            block_assign(lowerer->module, lowerer->block, scalar, number);
        } else {
            bytes_store(frame, &bytes, number);
        }
    }
}

/* Each pointer in a local object is a variable of its own. Returns NULL if the place is in no such.
 */
static Binding *local_pointer(Frame *frame, const Pointer *place)
{
    Binding *named = place->kind != POINTER_TO_PATH || !frame_captures_path(frame, &place->path)
                         ? pointer_binding(frame, place)
                         : NULL;

    if (named != NULL || place->kind != POINTER_VIEW || place->view.record == NULL ||
        place->view.record->pointers == NULL) {
        return named != NULL && named->kind == BINDING_POINTER ? named : NULL;
    }
    GPtrArray *pointers = place->view.record->pointers;
    const Expr *offset = expr_fold(frame->module, view_offset(frame, &place->view), NULL);

    for (guint i = 0; i < pointers->len; i++) {
        if (expr_is_integer(offset, ((const Binding *)pointers->pdata[i])->offset_bytes)) {
            return pointers->pdata[i];
        }
    }
    if (offset->kind != EXPR_CONSTANT || place->view.record->is_of_bytes) {
        refuse(frame, place->where,
               "a pointer in a local array or union is not translated, unless its place is fixed");
    }
    Block *outer = lowerer_enter(frame->lowerer, module_list(frame->module));
    Binding *added = lower_new_scalar(frame, "pointer", TYPE_VOID);

    lowerer_enter(frame->lowerer, outer);
    block_declare_first(frame->module, place->view.record->block, added->var);
    added->loop_depth = place->view.record->loop_depth;

    added->offset_bytes = offset->integer;
    g_ptr_array_add(pointers, added);
    return added;
}

static const Pointer *load_local(Frame *frame, Binding *pointer, CXCursor where)
{
    if (pointer->fixed != NULL) {
        return pointer->fixed;
    }
    if (pointer->view.array == NULL && frame->lowering->inlines) { /* it may only be handed on */
        return pointer_new(frame, (Pointer){ POINTER_OPAQUE, .target = clang_getNullCursor() });
    }
    return pointer_from_view(frame, view_of_binding(frame, where, pointer));
}

static const Pointer *load_from_choice(Lowerer *lowerer, const Pointer *choice, CXType type)
{
    const Stmt *branch = branch_on(lowerer, choice);
    Block *outer = lowerer_enter(lowerer, branch->body);
    const Pointer *yes = access_load_pointer(lowerer, choice->sides[0], type);

    lowerer_enter(lowerer, branch->otherwise);
    const Pointer *no = access_load_pointer(lowerer, choice->sides[1], type);

    lowerer_enter(lowerer, outer);
    return pointer_choose(lowerer, choice->test, yes, no);
}

const Pointer *access_load_pointer(Lowerer *lowerer, const Pointer *from, CXType type)
{
    Frame *frame = frame_of(lowerer);
    bool inlines = frame->lowering->inlines;

    if (from->kind == POINTER_CHOICE) {
        return load_from_choice(lowerer, from, type);
    }
    if (from->is_reference || (inlines && from->kind == POINTER_NULL)) {
        return pointer_new(frame, (Pointer){ from->kind, .path = from->path });
    }
    if (from->kind == POINTER_TO_PATH && declares_pointer(path_end(&from->path)) &&
        (!inlines || local_pointer(frame, from) == NULL)) {
        return pointer_decay(lowerer, (Value){ .pointer = from });
    }
    from = from->kind == POINTER_TO_PATH || from->kind == POINTER_IN_PATH
               ? (local_pointer(frame, from) != NULL
                      ? from
                      : pointer_from_view(frame, view_of_pointer(frame, from)))
               : from;
    Binding *local = local_pointer(frame, from);

    if (local != NULL) {
        return load_local(frame, local, from->where);
    }
    View place = view_of_pointer(frame, from);
    const Pointer *row =
        inlines && place.record != NULL ? rows_load(frame, &place, pointee_of(type)) : NULL;

    if (!inlines) {
        refuse(frame, from->where, "a pointer that is stored in an array is not translated");
    }
    return row != NULL
               ? row
               : pointer_new(frame, (Pointer){ POINTER_OPAQUE, .target = clang_getNullCursor() });
}

/* C lets a pointer be given rows of another length than its own. */
static bool keeps_shape(const Binding *pointer, const Pointer *value)
{
    if (pointer->view.rank <= 1 && value->kind != POINTER_VIEW && value->kind != POINTER_IN_PATH) {
        return true;
    }
    if (value->kind == POINTER_IN_PATH) {
        return pointer->view.rank == 0 ||
               (pointer->view.rank == 1 && cursor_declarator(path_end(&value->path)).rank == 1);
    }
    const View *view = &value->view;
    bool keeps = value->kind == POINTER_VIEW &&
                 (pointer->view.rank == 0 || pointer->view.rank == view->rank - view->depth + 1);

    for (int dim = 1; keeps && dim < pointer->view.rank; dim++) {
        keeps = expr_equal(pointer->view.extents[dim], view->extents[view->depth + dim - 1]);
    }
    return keeps;
}

static void store_local(Frame *frame, Binding *pointer, const Pointer *value)
{
    Lowerer *lowerer = frame->lowerer;

    if (pointer->may_be_fixed && pointer->fixed != NULL) {
        lowering_learn(frame->lowering, LESSON_MOVED, "", pointer->number);
        pointer->may_be_fixed = false;
        if (pointer->fixed->kind != POINTER_NULL) {
            view_assign(frame, lowerer->place, pointer, view_of_pointer(frame, pointer->fixed));
        }
        pointer->fixed = NULL;
    }
    pointer->may_be_fixed &= frame->loop_depth <= pointer->loop_depth;
    if (pointer->may_be_fixed && value->kind == POINTER_IN_PATH && pointer->view.rank > 1) {
        value = pointer_from_view(frame, view_of_pointer(frame, value));
    }
    if (pointer->may_be_fixed && keeps_shape(pointer, value)) {
        pointer->fixed = pointer_hold(lowerer, value);
    } else if (value->kind == POINTER_NULL && frame->lowering->inlines) {
        pointer->may_be_fixed = false;
        block_assign(frame->module, lowerer->block, expr_var(frame->module, pointer->var),
                     expr_i64(frame->module, NULL_OFFSET));
    } else {
        view_assign(frame, lowerer->place, pointer, view_of_pointer(frame, value));
    }
}

void access_store_pointer(Lowerer *lowerer, const Pointer *to, const Pointer *value)
{
    Frame *frame = frame_of(lowerer);
    bool is_variable = to->kind == POINTER_TO_PATH && to->path.length == 0;
    Binding *pointer = local_pointer(frame, to);

    if (pointer != NULL) {
        store_local(frame, pointer, value);
        return;
    }
    if (is_variable &&
        frame->lowering->inlines) { /* a private one may have passed for the original */
        g_autofree char *text = path_text(&to->path);

        lowering_learn(frame->lowering, LESSON_WRITTEN, text, 0);
    }
    refuse(frame, to->where,
           is_variable ? "a pointer that all iterations share is changed"
                       : "a pointer that is not a plain variable is changed");
}

/* A member that is named can then be passed by value, and a pointer be followed. */
static bool goes_by_parts(const Frame *frame, Value object, const Pointer *from)
{
    bool is_named = from != NULL && (from->kind == POINTER_TO_PATH ||
                                     from->kind == POINTER_IN_PATH || from->kind == POINTER_CHOICE);
    g_autoptr(GArray) fields = class_fields(object.type);
    bool is_plain = object.type.kind == CXType_Record || is_complex(object.type);

    for (guint i = 0; i < fields->len; i++) {
        is_plain &= member_is_plain(g_array_index(fields, CXCursor, i));
    }
    return frame->lowering->inlines && is_plain &&
           (is_named || object.pointer->kind == POINTER_CHOICE ||
            type_holds_pointers(object.type) || frame->lowering->source->is_cpp);
}

/* `from` is NULL to clear. */
static void store_parts(Lowerer *lowerer, Value to, const Value *from)
{
    g_autoptr(GArray) targets = object_parts(lowerer, to);
    g_autoptr(GArray) sources = from != NULL ? object_parts(lowerer, *from) : NULL;

    for (guint i = 0; i < targets->len && (sources == NULL || i < sources->len); i++) {
        Value target = g_array_index(targets, Part, i).place;

        if (sources == NULL) {
            object_clear(lowerer, target);
        } else if (target.form == FORM_POINTER) {
            access_store_pointer(
                lowerer, target.pointer,
                value_read(lowerer, g_array_index(sources, Part, i).place).pointer);
        } else {
            value_store(lowerer, target, g_array_index(sources, Part, i).place);
        }
    }
}

static void copy_array(Lowerer *lowerer, Value to, Value from)
{
    long long count = clang_getArraySize(to.type);

    if (count <= MAX_UNROLLED || form_of(pointee_of(to.type)) == FORM_POINTER ||
        type_holds_pointers(pointee_of(to.type))) {
        store_parts(lowerer, to, &from);
    } else {
        Value elements = value_read(lowerer, from);

        store_each(lowerer, value_read(lowerer, to), &elements, expr_i64(lowerer->module, count));
    }
}

void access_copy(Lowerer *lowerer, Value to, Value from)
{
    Frame *frame = frame_of(lowerer);

    if (frame->lowering->inlines) { /* a store may change what the subscripts read */
        from.pointer = pointer_hold(lowerer, from.pointer);
        to.pointer = pointer_hold(lowerer, to.pointer);
    }
    if (to.form == FORM_ARRAY && frame->lowering->inlines) {
        copy_array(lowerer, to, from);
    } else if (goes_by_parts(frame, to, from.pointer)) {
        store_parts(lowerer, to, &from);
    } else {
        View source = view_of_pointer(frame, from.pointer);
        View target = view_of_pointer(frame, to.pointer);

        record_copy(frame, &target, &source, to.type);
    }
}

void access_clear(Lowerer *lowerer, Value object)
{
    Frame *frame = frame_of(lowerer);

    if (goes_by_parts(frame, object, NULL)) {
        store_parts(lowerer, object, NULL);
    } else {
        View view = view_of_pointer(frame, object.pointer);

        record_copy(frame, &view, NULL, object.type);
    }
}
