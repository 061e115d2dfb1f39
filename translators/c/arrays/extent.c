/*
 * Finds the extents of an array that the code does not declare. The first may stay unknown: a
 * footprint, or the run time's record of allocations, may yet do instead.
 */
#include "translators/c/arrays/frame.h"
#include "translators/clang/usage.h"
#include "translators/core/ir/effects.h"
#include "translators/frontend/analysis/library.h"

#include "translators/clang/shapes.h"
#define MAX_LET_DEPTH 32

/* An extent is worked out at the loop, so it must still have the value that it was declared with.
 */
static bool is_invariant(const Frame *frame, CXCursor variable)
{
    return usage_of(frame->lowering->source->uses, variable) == 0 &&
           !is_reference(type_of(variable)) &&
           (frame_is_outermost(frame) ? scopes_can_name(frame->lowering->source->scopes,
                                                        frame->definition, frame->body, variable)
                                      : variable.kind != CXCursor_ParmDecl) &&
           (clang_getCursorLinkage(variable) != CXLinkage_External ||
            clang_isConstQualifiedType(clang_getCursorType(variable)));
}

/* A shape's names mean what they do to the harness; a clause's, what they do where it stands. */
static const Expr *lower_name(Frame *frame, const char *name, bool is_shape)
{
    Lowering *lowering = frame->lowering;
    CXCursor declaration = is_shape ? shapes_param(frame->definition, name)
                                    : scopes_resolve(frame->lowering->source->scopes,
                                                     frame->definition, frame->body, name);
    const Note *let = is_shape ? notes_find(lowering->source->notes, NOTE_LET, name, NULL) : NULL;
    Number constant;

    if (declaration.kind == CXCursor_EnumConstantDecl) {
        return expr_i64(frame->module, clang_getEnumConstantDeclValue(declaration));
    }
    if (!clang_Cursor_isNull(declaration) && !cursor_is_pointer(declaration) &&
        !cursor_is_record(declaration)) {
        Path path = path_of_variable(declaration);

        return is_shape && !is_invariant(frame, declaration)
                   ? NULL
                   : binding_scalar(frame, lower_capture(frame, &path, frame->body));
    }
    if (let != NULL && frame->lowerer->depth < MAX_LET_DEPTH) {
        frame->lowerer->depth++;
        const Expr *value = lower_formula(frame, let->formulas[0], true);
        frame->lowerer->depth--;
        return value;
    }
    return lowering->refusal == NULL && unit_constant(lowering->source->unit, name, &constant) &&
                   !constant.is_real
               ? expr_i64(frame->module, constant.integer)
               : NULL;
}

const Expr *lower_formula(Frame *frame, const Formula *formula, bool is_shape)
{
    static const Op ops[] = {
        [FORMULA_MIN] = OP_MIN, [FORMULA_MAX] = OP_MAX, [FORMULA_MUL] = OP_MUL,
        [FORMULA_DIV] = OP_DIV, [FORMULA_REM] = OP_REM, [FORMULA_ADD] = OP_ADD,
        [FORMULA_SUB] = OP_SUB, [FORMULA_SHL] = OP_SHL, [FORMULA_SHR] = OP_SHR,
    };
    Module *module = frame->module;

    if (formula->kind == FORMULA_NAME) {
        const Expr *value = lower_name(frame, formula->name, is_shape);

        return value != NULL && expr_is_plain(value) ? expr_cast(module, TYPE_I64, value) : NULL;
    }
    if (formula->kind < FORMULA_MIN || formula->kind > FORMULA_SHR) {
        return formula->kind == FORMULA_NUMBER && !formula->number.is_real
                   ? expr_i64(module, formula->number.integer)
                   : NULL;
    }
    const Expr *a = lower_formula(frame, formula->operands[0], is_shape);
    const Expr *b = a != NULL ? lower_formula(frame, formula->operands[1], is_shape) : NULL;

    return b != NULL ? expr_binary(module, ops[formula->kind], a, b) : NULL;
}

static bool is_invariant_expression(const Frame *frame, CXCursor expression)
{
    g_autoptr(GArray) operands = cursor_children(expression);
    CXCursor variable = usage_variable(expression);
    Number constant;
    Scalar type;

    if (expression.kind == CXCursor_TypeRef || cursor_evaluate(expression, &constant)) {
        return true;
    }
    bool holds = type_to_scalar(clang_getCursorType(expression), &type) &&
                 expression.kind != CXCursor_CallExpr && expression.kind != CXCursor_UnaryExpr &&
                 expression.kind != CXCursor_MemberRefExpr &&
                 (clang_Cursor_isNull(variable) || is_invariant(frame, variable));

    for (guint i = 0; holds && i < operands->len; i++) {
        holds = is_invariant_expression(frame, g_array_index(operands, CXCursor, i));
    }
    return holds;
}

const Expr *lower_if_invariant(Frame *frame, CXCursor expression)
{
    bool was_in_extent = frame->in_extent;
    Activation *activation = frame->lowerer->activation;

    while (frame->lowerer->activation->caller != NULL) {
        frame->lowerer->activation = frame->lowerer->activation->caller;
    }
    frame->in_extent = true;
    const Expr *value =
        !clang_Cursor_isNull(expression) && is_invariant_expression(frame, expression)
            ? lower_if_pure(frame->lowerer, expression)
            : NULL;
    frame->in_extent = was_in_extent;
    frame->lowerer->activation = activation;
    return value != NULL && expr_is_plain(value) ? expr_cast(frame->module, TYPE_I64, value) : NULL;
}

/* The C compiler remembers the extents of a type, so the caller can always ask it. */
static const Expr *measure_extent(Frame *frame, const Path *path, int dim, CXCursor where)
{
    g_autofree char *name = path_text(path);
    g_autoptr(GString) row = g_string_new(name);
    Var *extent = var_new(frame->module, "extent", TYPE_I64);

    if (!frame_is_outermost(frame)) {
        return refuse(frame, where, "the length of the rows of '%s' is not known", name);
    }
    for (int i = 0; i < dim; i++) {
        g_string_append(row, "[0]");
    }
    frame_add_capture(frame, path,
                      g_strdup_printf("(long long)(sizeof %s[0] ? sizeof %s / sizeof %s[0] : 0)",
                                      row->str, row->str, row->str),
                      (Binding){ .var = extent })
        ->kind = CAPTURE_EXTENT;
    return expr_var(frame->module, extent);
}

/* Returns the first extent that a shape pragma gives to a parameter, or NULL. */
static const Expr *noted_extent(Frame *frame, CXCursor declaration, const char *name, int rank)
{
    const Source *source = frame->lowering->source;
    const Note *shape =
        declaration.kind == CXCursor_ParmDecl ? shapes_find(source, frame->definition, name) : NULL;

    if (shape == NULL) {
        return NULL;
    }
    const Expr *extent = lower_formula(frame, shape->formulas[0], true);

    for (int dim = 1; extent != NULL && rank == 1 && dim < shape->n_formulas; dim++) {
        const Expr *next = lower_formula(frame, shape->formulas[dim], true);

        extent = next != NULL ? expr_binary(frame->module, OP_MUL, extent, next) : NULL;
    }
    return extent;
}

/* Returns the end of a mapped section, if that starts at 0, or NULL. */
static const Expr *mapped_extent(Frame *frame, const char *name)
{
    const Clause *map =
        frame->directive != NULL ? directive_find(frame->directive, name, SHARING_MAP) : NULL;
    const Section *section = map != NULL ? &map->sections[0] : NULL;
    bool starts_at_0 =
        section != NULL && (section->first == NULL || (section->first->kind == FORMULA_NUMBER &&
                                                       section->first->number.integer == 0));

    return starts_at_0 && section->count != NULL ? lower_formula(frame, section->count, false)
                                                 : NULL;
}

/* Returns the number of rows that `T *p = malloc(...)` or calloc() made room for, or NULL. */
static const Expr *allocated_extent(Frame *frame, CXCursor declaration, const View *shape)
{
    Module *module = frame->module;
    CXCursor call = library_allocation_of(declaration);
    g_autofree char *callee = cursor_name(call);
    long long element_bytes = clang_Type_getSizeOf(cursor_declarator(declaration).element);

    if (clang_Cursor_isNull(call) || element_bytes <= 0 || !is_invariant(frame, declaration)) {
        return NULL;
    }
    const Expr *bytes = lower_if_invariant(
        frame, clang_Cursor_getArgument(call, (unsigned)clang_Cursor_getNumArguments(call) - 1));
    const Expr *times = g_str_equal(callee, "calloc")
                            ? lower_if_invariant(frame, clang_Cursor_getArgument(call, 0))
                            : expr_i64(module, 1);
    const Expr *one = expr_i64(module, 1);
    const Expr *row =
        expr_binary(module, OP_MAX, expr_offset(module, shape->rank, shape->extents, 1, &one), one);

    if (bytes == NULL || times == NULL) {
        return NULL;
    }
    const Expr *count =
        expr_divide_exactly(module, expr_binary(module, OP_MUL, times, bytes), element_bytes);
    return shape->rank == 1 ? count : expr_binary(module, OP_DIV, count, row);
}

static const Expr *declared_extent(Frame *frame, const Dimension *dimension)
{
    return dimension->kind == DIMENSION_CONSTANT ? expr_i64(frame->module, dimension->constant)
           : dimension->kind == DIMENSION_VARIABLE
               ? lower_if_invariant(frame, dimension->expression)
               : NULL;
}

/* A parameter `a[10]` may be longer, unless all who pass it are known. */
static void find_pointer_extent(Frame *frame, const Path *path, const Dimension *dimension,
                                View *shape)
{
    const Source *source = frame->lowering->source;
    g_autofree char *name = path_text(path);
    const Expr *extent = mapped_extent(frame, name);

    if (extent == NULL && path->length == 0 && usage_of(source->uses, path->variable) == 0 &&
        !is_reference(type_of(path->variable))) {
        extent = noted_extent(frame, path->variable, name, shape->rank);
        shape->declared = extent == NULL ? declared_extent(frame, dimension) : NULL;
        if (shape->declared != NULL && path->variable.kind == CXCursor_ParmDecl &&
            arguments_are_as_declared(source->arguments, path->variable)) {
            extent = shape->declared;
        }
        extent = extent != NULL ? extent : allocated_extent(frame, path->variable, shape);
    }
    shape->extents[0] = extent;
    shape->declared = extent == NULL ? shape->declared : NULL;
}

static enum CXVisitorResult note_field(CXCursor field, CXClientData last)
{
    *(CXCursor *)last = field;
    return CXVisit_Continue;
}

/* A struct behind a pointer may have been allocated with more room for an array at its end. */
static bool may_be_longer(const Path *path)
{
    for (int i = path->length; i-- > 0;) {
        CXCursor last = clang_getNullCursor();

        clang_Type_visitFields(clang_getCursorType(clang_getCursorSemanticParent(path->members[i])),
                               note_field, &last);
        if (!clang_equalCursors(last, path->members[i])) {
            return false;
        }
        if (declares_pointer(i > 0 ? path->members[i - 1] : path->variable)) {
            return true;
        }
    }
    return path->length > 0 && path->variable.kind != CXCursor_VarDecl &&
           path->variable.kind != CXCursor_ParmDecl;
}

View lower_extents(Frame *frame, const Path *path, CXCursor where)
{
    /* `extern int a[];` says less, and `extern int a[1];` may not be true. */
    CXCursor definition = path_end(path).kind == CXCursor_VarDecl
                              ? scopes_definition(frame->lowering->source->scopes, path_end(path))
                              : path_end(path);
    Declarator declarator =
        cursor_declarator(clang_Cursor_isNull(definition) ? path_end(path) : definition);
    View shape = { .rank = declarator.rank };
    bool is_pointer = declares_pointer(path_end(path));

    for (int dim = is_pointer; dim < shape.rank; dim++) {
        shape.extents[dim] = declared_extent(frame, &declarator.dimensions[dim]);
        if (shape.extents[dim] == NULL &&
            (dim > 0 || declarator.dimensions[0].kind == DIMENSION_VARIABLE)) {
            shape.extents[dim] = measure_extent(frame, path, dim, where);
        }
    }
    if (is_pointer) {
        find_pointer_extent(frame, path, &declarator.dimensions[0], &shape);
    } else if (clang_Cursor_isNull(definition)) {
        shape.declared = shape.extents[0];
        shape.extents[0] = NULL;
    } else if (may_be_longer(path)) {
        shape.extents[0] = NULL;
    }
    return shape;
}
