/* Lowers the variables that a loop or a helper declares, and those that a clause makes private. */
#include "translators/c/arrays/frame.h"
#include "translators/clang/usage.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/pipelines.h"

/* A GPU has little room for each work-item, and a CPU driver puts a whole group's on one stack. */
#define MAX_STACK_BYTES (32 << 10)

const Expr *binding_scalar(Frame *frame, const Binding *binding)
{
    if (binding->kind == BINDING_BOXED) {
        return expr_element(frame->module, binding->var, expr_integer(frame->module, TYPE_I32, 0));
    }
    return expr_var(frame->module, binding->var);
}

/* C evaluates an extent once, where it is declared, so a variable one is kept in a copy. */
View lower_pointer_shape(Frame *frame, CXCursor declaration)
{
    Declarator declarator = cursor_declarator(declaration);
    View view = { .rank = declarator.rank };

    if (frame_takes_as_record(frame, declarator.element)) {
        view.item_bytes = clang_Type_getSizeOf(declarator.element);
    } else if (!frame->lowering->inlines) {
        lower_type(frame, declaration, declarator.element);
    }
    for (int dim = 1; dim < declarator.rank; dim++) {
        const Dimension *dimension = &declarator.dimensions[dim];

        if (dimension->kind == DIMENSION_VARIABLE) {
            const Expr *extent = lower_number(frame->lowerer, dimension->expression);

            view.extents[dim] = block_let(frame->module, frame->lowerer->block, "extent",
                                          expr_cast(frame->module, TYPE_I64, extent));
        } else if (dimension->kind == DIMENSION_CONSTANT) {
            view.extents[dim] = expr_integer(frame->module, TYPE_I64, dimension->constant);
        } else {
            view.extents[dim] = refuse(frame, declaration, "the length of these rows is not known");
        }
    }
    return view;
}

static bool is_not_given(const Expr *expr, void *context)
{
    const Frame *frame = context;

    return expr->var != NULL && !g_ptr_array_find(frame->function->params, expr->var, NULL);
}

/* The host sets room aside for one that is not constant, so it has to know the extent. */
static const Expr *private_extent(Frame *frame, const Dimension *dimension)
{
    const Expr *extent =
        dimension->kind == DIMENSION_VARIABLE && frame_is_outermost(frame) &&
                !frame_is_for_host(frame)
            ? (frame->in_extent ? lower_if_invariant(frame, dimension->expression)
                                : lower_if_pure(frame->lowerer, dimension->expression))
            : NULL;

    if (extent == NULL || !expr_is_plain(extent) || walk_expr(extent, is_not_given, frame)) {
        return dimension->kind == DIMENSION_CONSTANT ? expr_i64(frame->module, dimension->constant)
                                                     : NULL;
    }
    return expr_cast(frame->module, TYPE_I64, extent);
}

/* Declares an array or a struct. */
static View declare_private(Frame *frame, CXCursor declaration, const char *name)
{
    Declarator declarator = cursor_declarator(declaration);
    View shape = { .rank = declarator.rank };
    long long size_bytes = clang_Type_getSizeOf(cursor_object_type(declaration));

    for (int dim = 0; dim < declarator.rank; dim++) {
        shape.extents[dim] = private_extent(frame, &declarator.dimensions[dim]);
        if (shape.extents[dim] == NULL) {
            shape.extents[dim] = refuse(
                frame, declaration,
                "'%s' is private to an iteration, so it needs a size that is known before the loop",
                name);
        }
    }
    /* Most structs of inlined code become scalars. */
    frame->lowering->private_bytes +=
        (frame_is_outermost(frame) && size_bytes > MAX_PRIVATE_BYTES) ||
                (frame->lowering->inlines && declarator.rank == 0)
            ? 0
            : (size_t)MAX(size_bytes, 0);
    if (size_bytes == 0 || frame->lowering->private_bytes > MAX_STACK_BYTES) {
        refuse(frame, declaration,
               "with '%s', private arrays are empty or over the limit of %d KiB", name,
               MAX_STACK_BYTES >> 10);
    }
    if (frame_takes_as_record(frame, declarator.element)) {
        return record_declare(frame, name, declarator.element, shape);
    }
    shape = view_with_array(frame, shape, name, lower_type(frame, declaration, declarator.element));
    block_declare(frame->module, frame->lowerer->block, shape.array, NULL);
    return shape;
}

static Binding *new_scalar(Frame *frame, const char *name, Type type, bool is_addressed)
{
    Module *module = frame->module;
    Lowering *lowering = frame->lowering;
    Binding *binding = module_allocate(module, sizeof *binding);

    binding->number = ++lowering->n_locals;
    binding->loop_depth = frame->loop_depth;
    is_addressed = lowering->inlines
                       ? lowering_knows(lowering, LESSON_ADDRESSED, "", binding->number)
                       : is_addressed;
    if (type == TYPE_VOID) {
        binding->kind = BINDING_POINTER;
        binding->var = var_new(module, name, TYPE_I64);
        binding->may_be_fixed =
            lowering->inlines && !lowering_knows(lowering, LESSON_MOVED, "", binding->number);
    } else {
        binding->kind = is_addressed ? BINDING_BOXED : BINDING_SCALAR;
        binding->var = is_addressed ? var_new_array(module, name, type, expr_i64(module, 1))
                                    : var_new(module, name, type);
    }
    block_declare(module, frame->lowerer->block, binding->var, NULL);
    return binding;
}

Binding *lower_new_scalar(Frame *frame, const char *name, Type type)
{
    return new_scalar(frame, name, type, false);
}

Binding binding_of_view(View view)
{
    return (Binding){ .kind = BINDING_ARRAY, .var = view.array, .view = view };
}

Binding *lower_new_local(Frame *frame, CXCursor declaration)
{
    g_autofree char *name = cursor_name(declaration);
    Binding *binding = NULL;

    if (declares_pointer(declaration)) {
        View shape = lower_pointer_shape(frame, declaration);

        binding = lower_new_scalar(frame, name, TYPE_VOID);
        binding->view = shape;
        binding->view.base = expr_var(frame->module, binding->var);
    } else if (cursor_is_pointer(declaration) || cursor_is_record(declaration)) {
        View view = declare_private(frame, declaration, name);

        binding = module_allocate(frame->module, sizeof *binding);
        *binding = binding_of_view(view);
    } else {
        binding =
            new_scalar(frame, name, lower_type(frame, declaration, cursor_object_type(declaration)),
                       usage_of(frame->uses, declaration) & USE_ADDRESSED);
    }
    if (frame->lowerer->activation->caller == NULL) {
        cursor_table_insert(frame->locals, clang_getCanonicalCursor(declaration), binding);
    } else {
        cursor_table_insert(frame->lowerer->activation->bindings, declaration,
                            (Pointer *)pointer_to_local(frame, binding));
    }
    return binding;
}

void lower_copy(Frame *frame, const Binding *to, const Binding *from, CXCursor declaration)
{
    Module *module = frame->module;

    if (frame->lowering->refusal != NULL) {
        return;
    }
    if (to->view.record != NULL) {
        record_copy(frame, &to->view, &from->view, cursor_object_type(declaration));
        return;
    }
    Stmt *loop = block_count(module, frame->lowerer->block, "e", expr_i64(module, 0),
                             expr_count(module, to->var));
    const Expr *e = expr_var(module, loop->var);

    block_assign(module, loop->body, expr_element(module, to->var, e),
                 expr_element(module, from->var, e));
}

/* Each iteration gets a copy of its own, as it would with a thread of its own. */
static Binding *privatise(Frame *frame, CXCursor declaration, CXCursor where)
{
    g_autofree char *name = cursor_name(declaration);
    Lowerer *lowerer = frame->lowerer;
    Activation *activation = lowerer->activation;
    Block *outer = lowerer_enter(lowerer, frame->privates);
    Path path = path_of_variable(declaration);
    CXType type = cursor_object_type(declaration);

    while (lowerer->activation->caller != NULL) {
        lowerer->activation = lowerer->activation->caller;
    }
    frame->in_extent = true;
    Binding *copy = lower_new_local(frame, declaration);

    frame->in_extent = false;
    copy->loop_depth = 0;
    if (classes_may_define(lowerer->source->classes, type, SPECIAL_DESTRUCTOR) ||
        classes_may_define(lowerer->source->classes, type, SPECIAL_COPY)) {
        refuse(frame, where, "each thread's copy of '%s' has a constructor or a destructor", name);
    } else if (directive_find(frame->directive, name, SHARING_FIRSTPRIVATE) != NULL) {
        const Binding *original = lower_capture(frame, &path, where);

        if (copy->kind == BINDING_ARRAY) {
            lower_copy(frame, copy, original, declaration);
        } else if (copy->kind == BINDING_POINTER) {
            view_assign(frame, where, copy, original->view);
        } else {
            block_assign(frame->module, lowerer->block, binding_scalar(frame, copy),
                         binding_scalar(frame, original));
        }
    } else if (copy->kind == BINDING_ARRAY) {
        initialise_by_default(lowerer, place_of(pointer_to_local(frame, copy), type));
    }
    lowerer->activation = activation;
    lowerer_enter(lowerer, outer);
    return copy;
}

bool frame_is_private(const Frame *frame, CXCursor variable)
{
    g_autofree char *name = cursor_name(variable);
    bool is_value =
        declares_pointer(variable) || !(cursor_is_pointer(variable) || cursor_is_record(variable));

    /* What starts as the original, and is never changed, may as well be the original. */
    if (frame->privates == NULL || directive_find(frame->directive, name, SHARING_COPIED) == NULL ||
        (is_value && usage_of(frame->uses, variable) == 0 &&
         !lowering_knows(frame->lowering, LESSON_WRITTEN, name, 0))) {
        return false;
    }
    /* A helper may use a global that merely has the name of a private variable. */
    return scopes_can_name(frame->lowering->source->scopes, frame->definition, frame->body,
                           variable);
}

Binding *frame_binding(Frame *frame, CXCursor declaration, CXCursor where)
{
    Binding *local = frame->in_extent ? NULL : g_hash_table_lookup(frame->locals, &declaration);
    Path path = path_of_variable(declaration);

    if (local != NULL) {
        return local;
    }
    return !frame->in_extent && frame_is_private(frame, declaration)
               ? privatise(frame, declaration, where)
               : lower_capture(frame, &path, where);
}
