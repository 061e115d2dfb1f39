/* Gives the front end its variables, and the statements that are lowered in a way of our own. */
#include "translators/c/arrays/pointer.h"
#include "translators/c/arrays/rotation.h"
#include "translators/clang/usage.h"

static void refuse_here(Lowerer *lowerer, const char *reason, bool needs_caller G_GNUC_UNUSED)
{
    refuse(frame_of(lowerer), lowerer->place, "%s", reason);
}

/* An integer that only this file can name, and that it never changes, is what it starts as. */
static bool is_fixed(const Source *source, CXCursor variable)
{
    return variable.kind == CXCursor_VarDecl && !clang_isVolatileQualifiedType(type_of(variable)) &&
           !is_reference(type_of(variable)) &&
           (clang_isConstQualifiedType(type_of(variable)) ||
            (!type_is_real(number_type(type_of(variable))) &&
             clang_getCursorLinkage(variable) != CXLinkage_External &&
             !clang_Location_isInSystemHeader(clang_getCursorLocation(variable)) &&
             usage_of(source->uses, variable) == 0));
}

static const Pointer *address_of(Frame *frame, CXCursor variable)
{
    return pointer_new(frame, (Pointer){ POINTER_TO_PATH, .path = path_of_variable(variable) });
}

/* A lambda that the function has made before the loop is made again, where it is used. */
static Value make_again(Lowerer *lowerer, CXCursor variable)
{
    Activation *activation = lowerer->activation;

    while (lowerer->activation->caller != NULL) {
        lowerer->activation = lowerer->activation->caller;
    }
    Value closure = object_new(lowerer, "lambda", type_of(variable));

    initialise(lowerer, closure, clang_Cursor_getVarDeclInitializer(variable));
    lowerer->activation = activation;
    return closure;
}

static Value find(Lowerer *lowerer, CXCursor reference G_GNUC_UNUSED, CXCursor variable)
{
    Frame *frame = frame_of(lowerer);

    variable = rotation_resolve(frame->rotation, variable);
    Value place = place_of_variable(address_of(frame, variable), variable);
    Value constant;

    variable = clang_getCanonicalCursor(variable);
    if (is_closure(type_of(variable)) && !g_hash_table_contains(frame->locals, &variable) &&
        cursor_strip(clang_Cursor_getVarDeclInitializer(variable)).kind == CXCursor_LambdaExpr) {
        return make_again(lowerer, variable);
    }
    if (place.form == FORM_NUMBER && is_fixed(lowerer->source, variable) &&
        value_of_constant(lowerer->module, variable, place.type, &constant)) {
        place.number = constant.number;
    }
    return place;
}

/* The extents of a parameter are in its own function's names. */
static Value declare(Lowerer *lowerer, Activation *activation, CXCursor variable)
{
    Frame *frame = frame_of(lowerer);
    Activation *outer = lowerer->activation;
    g_autofree char *name = cursor_name(variable);
    bool is_constant = !declares_pointer(variable) && cursor_declarator(variable).is_const &&
                       !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(variable));

    if (clang_Cursor_hasVarDeclGlobalStorage(variable) == 1 && !is_constant) {
        refuse(frame, variable, "'%s' is static, so all iterations would share it", name);
    }
    lowerer->activation = activation;
    Binding *binding = lower_new_local(frame, variable);

    lowerer->activation = outer;
    return place_of_variable(frame->lowering->inlines ? pointer_to_local(frame, binding)
                                                      : address_of(frame, variable),
                             variable);
}

static const Pointer *temporary(Lowerer *lowerer, const char *label, CXType type, Form form)
{
    Frame *frame = frame_of(lowerer);
    View shape = { 0 };

    if (frame->lowering->inlines && (form == FORM_NUMBER || form == FORM_POINTER)) {
        return pointer_to_local(
            frame, lower_new_scalar(frame, label,
                                    form == FORM_NUMBER ? lower_type(frame, lowerer->place, type)
                                                        : TYPE_VOID));
    }
    for (;
         frame->lowering->inlines && type.kind == CXType_ConstantArray && shape.rank < IR_MAX_RANK;
         type = pointee_of(type)) {
        shape.extents[shape.rank++] = expr_i64(frame->module, clang_getArraySize(type));
    }
    if (frame_takes_as_record(frame, type) || shape.rank == 0) {
        return pointer_from_view(
            frame, frame_takes_as_record(frame, type)
                       ? record_declare(frame, label, type, shape)
                       : refuse_view(frame, lowerer->place,
                                     "a compound literal that is no struct is not translated"));
    }
    shape = view_with_array(frame, shape, label, lower_type(frame, lowerer->place, type));
    block_declare(frame->module, lowerer->block, shape.array, NULL);
    return pointer_from_view(frame, shape);
}

static const Pointer *self(Lowerer *lowerer)
{
    return address_of(frame_of(lowerer), frame_of(lowerer)->definition);
}

static bool find_referent(const Pointer *pointer, Referent *referent)
{
    bool is_variable = pointer->kind == POINTER_TO_PATH && pointer->path.length == 0 &&
                       pointer->shift_bytes == 0 &&
                       type_of(pointer->path.variable).kind == CXType_Record;

    *referent = (Referent){
        is_variable ? type_of(pointer->path.variable) : (CXType){ .kind = CXType_Invalid },
        pointer->kind == POINTER_OPAQUE && pointer->target.kind != CXCursor_StringLiteral
            ? pointer->target
            : clang_getNullCursor(),
        pointer->kind == POINTER_VIEW
            ? pointer->view.record != NULL && pointer->view.record->pointers != NULL
            : is_variable && is_closure(type_of(pointer->path.variable))
    };
    return true;
}

/* A nested `parallel for` runs in its work-item, as it does in its thread under OpenMP. */
static bool lower_own_statement(Lowerer *lowerer, CXCursor statement)
{
    Frame *frame = frame_of(lowerer);
    const Directive *atomic = source_directive_on(lowerer->source, statement, DIRECTIVE_ATOMIC);
    /* The statements that a macro makes all start where the directive's own does. */
    bool is_new = !frame_is_for_host(frame) && cursor_span(statement).start != frame->bare_start;

    frame->bare_start = cursor_span(statement).start;
    if (is_new && atomic != NULL) {
        lower_atomic(frame, statement, atomic);
    } else if (is_new &&
               source_directive_on(lowerer->source, statement, DIRECTIVE_CRITICAL) != NULL) {
        lower_critical(frame, statement);
    } else if (cursor_is_loop(statement)) {
        frame->loop_depth++;
        if (statement.kind == CXCursor_ForStmt) {
            lower_counted_for(frame, statement);
        } else {
            lower_loop(lowerer, statement);
        }
        frame->loop_depth--;
    } else {
        return lower_failure(frame, statement);
    }
    return true;
}

const Representation as_arrays = {
    .refuse = refuse_here,
    .declare = declare,
    .find = find,
    .temporary = temporary,
    .pointer_to = pointer_to,
    .decay = pointer_decay,
    .advance = pointer_advance,
    .member = pointer_member,
    .choose = pointer_choose,
    .compare = pointer_compare,
    .is_set = pointer_is_set,
    .load_number = access_load_number,
    .store_number = access_store_number,
    .load_pointer = access_load_pointer,
    .store_pointer = access_store_pointer,
    .copy = access_copy,
    .clear = access_clear,
    .self = self,
    .cast = pointer_cast,
    .hold = pointer_hold,
    .referent = find_referent,
    .statement = lower_own_statement,
    .call = lower_helper_call,
};
