/*
 * Gives the front end its pointers. One stays a name for as long as it can, since only its use
 * tells what has to be captured: of `grid->size.width`, just that member.
 */
#include "translators/c/arrays/frame.h"

#include "translators/clang/usage.h"

struct Pointer {
    enum {
        POINTER_NULL,
        POINTER_TO_PATH, /* the address of what `path` names */
        POINTER_IN_PATH, /* the pointer that it names, or the start of the array */
        POINTER_VIEW,
    } kind;
    CXCursor where; /* it was made */
    union {
        Path path;
        View view;
    };
};

static const Pointer *pointer_new(Frame *frame, Pointer pointer)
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

static bool is_named(const Pointer *pointer)
{
    return pointer->kind == POINTER_TO_PATH || pointer->kind == POINTER_IN_PATH;
}

static Binding *binding_of(Frame *frame, const Pointer *named)
{
    return named->path.length > 0 ? lower_capture(frame, &named->path, named->where)
                                  : frame_binding(frame, named->path.variable, named->where);
}

View view_of_pointer(Frame *frame, const Pointer *pointer)
{
    if (pointer->kind == POINTER_NULL || frame->lowering->refusal != NULL) {
        return refuse_view(frame, pointer->where, "a null pointer is not translated");
    }
    if (pointer->kind == POINTER_VIEW
            ? pointer->view.depth == 0
            : pointer->kind == POINTER_TO_PATH && cursor_is_pointer(path_end(&pointer->path))) {
        return refuse_view(frame, pointer->where,
                           "the address of a pointer or of a whole array is not translated");
    }
    return pointer->kind == POINTER_VIEW
               ? pointer->view
               : view_of_binding(frame, pointer->where, binding_of(frame, pointer));
}

View lower_view(Frame *frame, CXCursor expression)
{
    Value value = lower_read(frame->lowerer, expression);

    return value.form == FORM_POINTER || value.form == FORM_CLASS
               ? view_of_pointer(frame, value.pointer)
               : refuse_view(frame, expression, "a number is used as a pointer");
}

static void refuse_here(Lowerer *lowerer, const char *reason, bool needs_caller G_GNUC_UNUSED)
{
    refuse(frame_of(lowerer), lowerer->place, "%s", reason);
}

/* An integer that only this file can name, and that it never changes, is what it starts as. */
static bool is_fixed(const Source *source, CXCursor variable)
{
    return variable.kind == CXCursor_VarDecl && !clang_isVolatileQualifiedType(type_of(variable)) &&
           (clang_isConstQualifiedType(clang_getCursorType(variable)) ||
            (!type_is_real(number_type(type_of(variable))) &&
             clang_getCursorLinkage(variable) != CXLinkage_External &&
             usage_of(source->uses, variable) == 0));
}

static Value place_named(Lowerer *lowerer, CXCursor variable)
{
    return place_of_variable(
        pointer_new(frame_of(lowerer),
                    (Pointer){ POINTER_TO_PATH, .path = path_of_variable(variable) }),
        variable);
}

static Value find(Lowerer *lowerer, CXCursor reference G_GNUC_UNUSED, CXCursor variable)
{
    Value place = place_named(lowerer, variable);
    Value constant;

    variable = clang_getCanonicalCursor(variable);
    if (place.form == FORM_NUMBER && is_fixed(lowerer->source, variable) &&
        value_of_constant(lowerer->module, variable, place.type, &constant)) {
        place.number = constant.number;
    }
    return place;
}

static Value declare(Lowerer *lowerer, Activation *activation G_GNUC_UNUSED, CXCursor variable)
{
    g_autofree char *name = cursor_name(variable);
    bool is_constant = !declares_pointer(variable) && cursor_declarator(variable).is_const &&
                       !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(variable));

    if (clang_Cursor_hasVarDeclGlobalStorage(variable) == 1 && !is_constant) {
        refuse(frame_of(lowerer), variable, "'%s' is static, so all iterations would share it",
               name);
    }
    lower_new_local(frame_of(lowerer), variable);
    return place_named(lowerer, variable);
}

static const Pointer *temporary(Lowerer *lowerer, const char *label, CXType type, Form form)
{
    Frame *frame = frame_of(lowerer);

    return pointer_from_view(
        frame, form == FORM_CLASS
                   ? record_declare(frame, label, type, (View){ 0 })
                   : refuse_view(frame, lowerer->place,
                                 "a compound literal that is no struct is not translated"));
}

static const Pointer *pointer_to(Lowerer *lowerer, CXCursor target)
{
    if (!clang_Cursor_isNull(target)) {
        unsupported(lowerer, "%s is not translated",
                    target.kind == CXCursor_StringLiteral ? "a string" : "a pointer to a function");
    }
    return pointer_new(frame_of(lowerer), (Pointer){ .kind = POINTER_NULL });
}

static const Pointer *named_by(Frame *frame, const Pointer *place)
{
    Pointer *named =
        (Pointer *)pointer_new(frame, (Pointer){ POINTER_IN_PATH, .path = place->path });

    named->where = place->where;
    return named;
}

static const Pointer *decay(Lowerer *lowerer, Value array)
{
    Frame *frame = frame_of(lowerer);
    const Pointer *place = array.pointer;

    return place->kind == POINTER_TO_PATH
               ? named_by(frame, place)
               : pointer_from_view(frame, view_decayed(frame, lowerer->place,
                                                       place->kind == POINTER_VIEW
                                                           ? place->view
                                                           : view_of_pointer(frame, place)));
}

static const Pointer *advance(Lowerer *lowerer, Value pointer, Op op, const Expr *count)
{
    Frame *frame = frame_of(lowerer);

    return pointer_from_view(
        frame, view_advanced(frame, view_of_pointer(frame, pointer.pointer), op, count));
}

static const Pointer *member(Lowerer *lowerer, const Pointer *owner, CXCursor field,
                             int64_t offset_bytes G_GNUC_UNUSED)
{
    Frame *frame = frame_of(lowerer);
    Pointer longer = { POINTER_TO_PATH, .path = owner->path };

    if (is_named(owner) && member_is_plain(field) && frame_captures_path(frame, &owner->path) &&
        path_extend(&longer.path, &(Path){ .length = 1, .members = { field } })) {
        return pointer_new(frame, longer);
    }
    return pointer_from_view(
        frame, record_member(frame, view_of_pointer(frame, owner), field, lowerer->place));
}

static const Pointer *choose(Lowerer *lowerer, const Expr *test, const Pointer *yes,
                             const Pointer *no)
{
    Frame *frame = frame_of(lowerer);
    View a = view_of_pointer(frame, yes);
    View b = view_of_pointer(frame, no);

    if (a.array != b.array) {
        unsupported(lowerer, "a choice between two arrays is not translated");
    }
    return pointer_from_view(
        frame, view_moved_to(frame, a,
                             expr_op(frame->module, OP_SELECT, test, view_offset(frame, &a),
                                     view_offset(frame, &b))));
}

/* Only the host can tell, so it has to be a pointer that the host can name. */
static const Expr *is_set(Lowerer *lowerer, const Pointer *pointer)
{
    Frame *frame = frame_of(lowerer);
    const Path *path = &pointer->path;

    if (!frame_is_outermost(frame) || frame->lowering->is_for_host ||
        pointer->kind != POINTER_IN_PATH || !frame_captures_path(frame, path) ||
        !declares_pointer(path_end(path))) {
        return expr_cast(
            frame->module, TYPE_BOOL,
            refuse(frame, pointer->where, "whether this pointer is NULL is not known"));
    }
    g_autofree char *text = path_text(path);
    Var *flag = var_new(frame->module, "is_given", TYPE_BOOL);

    frame_add_capture(frame, path, g_strdup_printf("(%s != 0)", text), (Binding){ .var = flag })
        ->kind = CAPTURE_ADDRESS;
    return expr_var(frame->module, flag);
}

static const Expr *compare(Lowerer *lowerer, Op op, Value a, Value b)
{
    Frame *frame = frame_of(lowerer);

    if ((op == OP_EQ || op == OP_NE) &&
        (a.pointer->kind == POINTER_NULL || b.pointer->kind == POINTER_NULL)) {
        const Expr *is_given =
            is_set(lowerer, a.pointer->kind == POINTER_NULL ? b.pointer : a.pointer);

        return op == OP_NE ? is_given : expr_not(frame->module, is_given);
    }
    View first = view_of_pointer(frame, a.pointer);
    View second = view_of_pointer(frame, b.pointer);

    return views_compared(frame, lowerer->place, op, &first, &second);
}

/* Returns the scalar, which may be assigned. */
static const Expr *scalar_at(Lowerer *lowerer, Value place)
{
    Frame *frame = frame_of(lowerer);
    const Pointer *pointer = place.pointer;
    CXCursor outer = lowerer_locate(lowerer, pointer->where);
    const Expr *scalar = NULL;

    if (pointer->kind == POINTER_TO_PATH && number_type(type_of(path_end(&pointer->path))) ==
                                                lower_type(frame, pointer->where, place.type)) {
        scalar = binding_scalar(frame, binding_of(frame, pointer));
    } else {
        View view = view_of_pointer(frame, pointer);

        scalar = view_element(frame, pointer->where, &view, place.type);
    }
    lowerer_locate(lowerer, outer);
    return frame->lowering->refusal == NULL
               ? scalar
               : expr_integer(frame->module, number_type(place.type), 0);
}

static void store_number(Lowerer *lowerer, Value place, const Expr *number)
{
    const Expr *scalar = scalar_at(lowerer, place);

    block_assign(lowerer->module, lowerer->block, scalar, number);
}

static const Pointer *load_pointer(Lowerer *lowerer, const Pointer *from)
{
    if (from->kind == POINTER_TO_PATH && declares_pointer(path_end(&from->path))) {
        return named_by(frame_of(lowerer), from);
    }
    view_of_pointer(frame_of(lowerer), from);
    refuse(frame_of(lowerer), from->where,
           "a pointer that is stored in an array is not translated");
    return pointer_null(lowerer);
}

static void store_pointer(Lowerer *lowerer, const Pointer *to, const Pointer *value)
{
    Frame *frame = frame_of(lowerer);

    if (to->kind != POINTER_TO_PATH || to->path.length > 0) {
        refuse(frame, to->where, "a pointer that is not a plain variable is changed");
        return;
    }
    Binding *pointer = binding_of(frame, to);

    view_assign(frame, lowerer->place, pointer, view_of_pointer(frame, value));
}

static void copy(Lowerer *lowerer, Value to, Value from)
{
    Frame *frame = frame_of(lowerer);
    View source = view_of_pointer(frame, from.pointer);
    View target = view_of_pointer(frame, to.pointer);

    record_copy(frame, &target, &source, to.type);
}

static void clear(Lowerer *lowerer, Value object)
{
    View view = view_of_pointer(frame_of(lowerer), object.pointer);

    record_copy(frame_of(lowerer), &view, NULL, object.type);
}

/* A cast may turn rows into single elements, but their type has to stay. */
static const Pointer *cast(Lowerer *lowerer, Value pointer, CXType element)
{
    Frame *frame = frame_of(lowerer);

    if (pointer.pointer->kind == POINTER_NULL) {
        return pointer.pointer;
    }
    View view = view_of_pointer(frame, pointer.pointer);
    bool is_same = view.record != NULL
                       ? is_same_type(element, pointee_of(pointer.type)) &&
                             view.item_bytes == clang_Type_getSizeOf(element)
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

static const Pointer *hold(Lowerer *lowerer, const Pointer *pointer)
{
    Frame *frame = frame_of(lowerer);

    if (pointer->kind == POINTER_NULL) {
        return pointer;
    }
    View view = view_of_pointer(frame, pointer);

    return pointer_from_view(frame, view_moved_to(frame, view,
                                                  block_let(frame->module, lowerer->block, "before",
                                                            view_offset(frame, &view))));
}

/* A nested `parallel for` runs in its work-item, as it does in its thread under OpenMP. */
static bool lower_own_statement(Lowerer *lowerer, CXCursor statement)
{
    Frame *frame = frame_of(lowerer);
    const Directive *atomic = source_directive_on(lowerer->source, statement, DIRECTIVE_ATOMIC);
    /* The statements that a macro makes all start where the directive's own does. */
    bool is_new =
        !frame->lowering->is_for_host && cursor_span(statement).start != frame->bare_start;

    frame->bare_start = cursor_span(statement).start;
    if (is_new && atomic != NULL) {
        lower_atomic(frame, statement, atomic);
    } else if (is_new &&
               source_directive_on(lowerer->source, statement, DIRECTIVE_CRITICAL) != NULL) {
        lower_critical(frame, statement);
    } else if (statement.kind == CXCursor_ForStmt) {
        lower_counted_for(frame, statement);
    } else {
        return false;
    }
    return true;
}

const Representation as_arrays = {
    .refuse = refuse_here,
    .declare = declare,
    .find = find,
    .temporary = temporary,
    .pointer_to = pointer_to,
    .decay = decay,
    .advance = advance,
    .member = member,
    .choose = choose,
    .compare = compare,
    .is_set = is_set,
    .load_number = scalar_at,
    .store_number = store_number,
    .load_pointer = load_pointer,
    .store_pointer = store_pointer,
    .copy = copy,
    .clear = clear,
    .cast = cast,
    .hold = hold,
    .statement = lower_own_statement,
    .call = lower_helper_call,
};
