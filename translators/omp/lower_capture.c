/*
 * Lowers the variables that code uses but does not declare. Each becomes a parameter: for a region,
 * one that the original function passes; for a helper, a global that its caller passes on.
 */
#include "translators/core/effects.h"
#include "translators/core/walk.h"
#include "translators/omp/lower.h"
#include "translators/omp/usage.h"

#define MAX_LET_DEPTH 32

typedef struct {
    Frame *frame;
    const char *array;
} ExtentCheck;

static bool is_region(const Frame *frame)
{
    return frame->directive != NULL;
}

static CXCursor entry_param(const Frame *frame, const char *name)
{
    for (int i = 0; i < clang_Cursor_getNumArguments(frame->definition); i++) {
        CXCursor param = clang_Cursor_getArgument(frame->definition, (unsigned)i);
        g_autofree char *spelling = cursor_name(param);

        if (g_str_equal(spelling, name)) {
            return param;
        }
    }
    return clang_getNullCursor();
}

/* A shape's names mean what they do to the harness; a clause's, what they do where it stands. */
static const Expr *lower_name(Frame *frame, const char *name, bool is_shape)
{
    Lowering *lowering = frame->lowering;
    CXCursor declaration =
        is_shape ? entry_param(frame, name) : usage_resolve(frame->definition, frame->body, name);
    const Note *let = is_shape ? notes_find(lowering->source->notes, NOTE_LET, name, NULL) : NULL;
    Number constant;

    if (declaration.kind == CXCursor_EnumConstantDecl) {
        return expr_integer(frame->module, TYPE_I64, clang_getEnumConstantDeclValue(declaration));
    }
    if (!clang_Cursor_isNull(declaration) && !cursor_is_pointer(declaration)) {
        return binding_scalar(frame, lower_capture(frame, declaration, frame->body));
    }
    if (let != NULL && lowering->depth < MAX_LET_DEPTH && lowering->refusal == NULL) {
        lowering->depth++;
        const Expr *value = lower_formula(frame, let->formulas[0], true);
        lowering->depth--;
        return value;
    }
    if (lowering->refusal == NULL && unit_constant(lowering->source->unit, name, &constant) &&
        !constant.is_real) {
        return expr_integer(frame->module, TYPE_I64, constant.integer);
    }
    return refuse(frame, frame->body, "'%s' is no integer that is known here", name);
}

const Expr *lower_formula(Frame *frame, const Formula *formula, bool is_shape)
{
    static const Op ops[] = {
        [FORMULA_MIN] = OP_LT,  [FORMULA_MAX] = OP_GT,  [FORMULA_MUL] = OP_MUL,
        [FORMULA_DIV] = OP_DIV, [FORMULA_REM] = OP_REM, [FORMULA_ADD] = OP_ADD,
        [FORMULA_SUB] = OP_SUB, [FORMULA_SHL] = OP_SHL, [FORMULA_SHR] = OP_SHR,
    };
    Module *module = frame->module;

    if (formula->kind == FORMULA_NAME) {
        return expr_cast(module, TYPE_I64, lower_name(frame, formula->name, is_shape));
    }
    if (formula->kind == FORMULA_NUMBER && !formula->number.is_real) {
        return expr_integer(module, TYPE_I64, formula->number.integer);
    }
    if (formula->kind < FORMULA_MIN || formula->kind > FORMULA_SHR) {
        return refuse(frame, frame->body, "a shape or a section needs plain integer arithmetic");
    }
    const Expr *a = lower_formula(frame, formula->operands[0], is_shape);
    const Expr *b = lower_formula(frame, formula->operands[1], is_shape);
    const Expr *result = expr_binary(module, ops[formula->kind], a, b);
    return result->type == TYPE_BOOL ? expr_op(module, OP_SELECT, result, a, b) : result;
}

/* An extent is worked out at the loop, so it must still have the value that it was declared with.
 */
static bool check_extent_var(const Expr *expr, void *context)
{
    const ExtentCheck *check = context;
    Frame *frame = check->frame;
    guint index = 0;

    if (expr->var != NULL && g_ptr_array_find(frame->function->params, expr->var, &index)) {
        CXCursor declaration = g_array_index(frame->captured, CXCursor, index);
        g_autofree char *name = cursor_name(declaration);

        if (usage_of(frame->lowering->source->uses, declaration) != 0) {
            refuse(frame, frame->body, "the size of '%s' depends on '%s', which may have changed",
                   check->array, name);
        }
    }
    return false;
}

static const Expr *lower_extent(Frame *frame, const Dimension *dimension)
{
    if (dimension->kind != DIMENSION_VARIABLE) {
        return dimension->kind == DIMENSION_CONSTANT
                   ? expr_integer(frame->module, TYPE_I64, dimension->constant)
                   : NULL;
    }
    bool was_in_extent = frame->in_extent;
    frame->in_extent = true;
    const Expr *extent = lower_if_pure(frame, dimension->expression);
    frame->in_extent = was_in_extent;
    return extent != NULL ? expr_cast(frame->module, TYPE_I64, extent) : NULL;
}

/* Returns the first extent that a shape pragma gives to a parameter, or NULL. */
static const Expr *noted_extent(Frame *frame, CXCursor declaration, const char *name, int rank)
{
    const Source *source = frame->lowering->source;
    const Note *shape = notes_find(source->notes, NOTE_SHAPE, name, NULL);

    if (shape == NULL || declaration.kind != CXCursor_ParmDecl ||
        !clang_equalCursors(frame->definition, source->entry)) {
        return NULL;
    }
    const Expr *extent = lower_formula(frame, shape->formulas[0], true);
    for (int dim = 1; rank == 1 && dim < shape->n_formulas; dim++) {
        extent = expr_binary(frame->module, OP_MUL, extent,
                             lower_formula(frame, shape->formulas[dim], true));
    }
    return extent;
}

static Var *capture_array(Frame *frame, CXCursor declaration, CXCursor where, const char *name)
{
    CXCursor definition = clang_getCursorDefinition(declaration); /* `extern int a[];` says less */
    Declarator declarator =
        cursor_declarator(clang_Cursor_isNull(definition) ? declaration : definition);
    Var *array = var_new(frame->module, name, lower_type(frame, where, declarator.element));
    const Expr *noted = noted_extent(frame, declaration, name, declarator.rank);

    array->rank = declarator.rank;
    for (int dim = 0; dim < array->rank; dim++) {
        const Expr *extent =
            dim == 0 && noted != NULL ? noted : lower_extent(frame, &declarator.dimensions[dim]);

        if (extent == NULL || !expr_is_plain(extent)) {
            extent = refuse(frame, where, "the size of '%s' is not known; %s", name,
                            declaration.kind == CXCursor_ParmDecl
                                ? "declare it with extents, or give it a shape"
                                : "declare it as an array");
        }
        walk_expr(extent, check_extent_var, &(ExtentCheck){ frame, name });
        array->extents[dim] = extent;
    }
    if (declaration.kind == CXCursor_ParmDecl &&
        usage_of(frame->lowering->source->uses, declaration) != 0) {
        refuse(frame, where, "the pointer '%s' is changed, so its size is not known", name);
    }
    return array;
}

static void check_capture(Frame *frame, CXCursor declaration, CXCursor where, const char *name)
{
    if (source_is_threadprivate(frame->lowering->source, declaration)) {
        refuse(frame, where, "each thread has its own '%s'", name);
    }
    if (is_region(frame) &&
        !clang_equalCursors(usage_resolve(frame->definition, frame->body, name), declaration)) {
        refuse(frame, where, "the loop needs a variable '%s' that cannot be named where it stands",
               name);
    }
    if (!is_region(frame) && !cursor_is_pointer(declaration) &&
        usage_of(frame->uses, declaration) != 0) {
        refuse(frame, where, "a function that the loop calls may change the global '%s'", name);
    }
}

/* A shared scalar that the loop writes has to be in memory, like an array of one element. */
static bool needs_box(const Frame *frame, CXCursor declaration, const char *name)
{
    const Clause *clause = is_region(frame) ? directive_find(frame->directive, name) : NULL;

    return clause != NULL ? clause->sharing == SHARING_REDUCTION
                          : usage_of(frame->uses, declaration) != 0;
}

Binding *lower_capture(Frame *frame, CXCursor declaration, CXCursor where)
{
    Module *module = frame->module;
    Binding *binding = g_hash_table_lookup(frame->captures, &declaration);
    g_autofree char *name = cursor_name(declaration);

    if (binding != NULL) {
        return binding;
    }
    check_capture(frame, declaration, where, name);
    binding = module_allocate(module, sizeof *binding);
    if (cursor_is_pointer(declaration)) {
        Var *array = capture_array(frame, declaration, where, name);

        *binding = (Binding){ BINDING_ARRAY, array, view_of_array(array) };
    } else if (needs_box(frame, declaration, name)) {
        binding->kind = BINDING_BOXED;
        binding->var =
            var_new_array(module, name, lower_type(frame, where, clang_getCursorType(declaration)),
                          expr_integer(module, TYPE_I64, 1));
    } else {
        binding->var =
            var_new(module, name, lower_type(frame, where, clang_getCursorType(declaration)));
    }
    if (binding->kind == BINDING_BOXED &&
        clang_Cursor_getStorageClass(declaration) == CX_SC_Register) {
        refuse(frame, where, "'%s' is declared 'register', so the device cannot reach it", name);
    }
    g_ptr_array_add(frame->function->params, binding->var);
    g_array_append_val(frame->captured, declaration);
    cursor_table_insert(frame->captures, declaration, binding);
    return binding;
}
