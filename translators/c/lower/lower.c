/* The state that lowering keeps for a function, its refusals, and C's types. */
#include "translators/c/lower/lower.h"

#include "translators/clang/usage.h"

/* Takes over `reason`. */
static void refuse_at(Frame *frame, CXSourceLocation location, char *reason)
{
    if (frame->lowering->refusal == NULL) {
        frame->lowering->refusal = g_steal_pointer(&reason);
        frame->lowering->refused_at = location;
    }
    g_free(reason);
}

/* Checked for the whole body at once, since a directive such as `barrier` has no statement. */
static void check_directives(Frame *frame)
{
    const Source *source = frame->lowering->source;
    g_autoptr(GPtrArray) marks = source_marks_of(source, frame->body);
    g_autofree char *name = cursor_name(frame->definition);

    if (g_hash_table_contains(source->unsure, &frame->definition)) {
        refuse(frame, frame->body, "a macro or _Pragma makes an OpenMP directive in '%s'", name);
    }
    for (guint i = 0; i < marks->len; i++) {
        const Mark *mark = marks->pdata[i];

        const Directive *directive = mark->directive;
        bool is_inside = directive != NULL && mark->pragma.next != cursor_span(frame->body).start;

        if (is_inside && directive->obstacle != NULL) {
            refuse_at(frame, mark_location(source, mark), g_strdup(directive->obstacle));
        } else if (is_inside && directive->kind != DIRECTIVE_PARALLEL_FOR &&
                   directive->kind != DIRECTIVE_ATOMIC && directive->kind != DIRECTIVE_CRITICAL &&
                   directive->kind != DIRECTIVE_HINT) {
            refuse_at(frame, mark_location(source, mark),
                      g_strdup_printf("the directive 'omp %s' is not translated inside a loop",
                                      directive->name));
        }
    }
}

Frame *frame_new(Lowering *lowering, Function *function, CXCursor definition, CXCursor body)
{
    Frame *frame = g_new0(Frame, 1);

    *frame = (Frame){ .lowering = lowering,
                      .module = lowering->module,
                      .function = function,
                      .definition = definition,
                      .body = body,
                      .block = function->body,
                      .uses = usage_table_new(),
                      .locals = cursor_table_new(NULL),
                      .captures = module_list(lowering->module),
                      .guarded = module_list(lowering->module),
                      .atomics = module_list(lowering->module) };
    usage_scan(frame->uses, body);
    check_directives(frame);
    return frame;
}

void frame_free(Frame *frame)
{
    g_hash_table_unref(frame->uses);
    g_hash_table_unref(frame->locals);

    g_free(frame);
}

Block *frame_enter(Frame *frame, Block *block)
{
    Block *outer = frame->block;

    frame->block = block;
    return outer;
}

void frame_locate(Frame *frame, CXCursor cursor)
{
    Position *position = &frame->module->position;

    clang_getExpansionLocation(clang_getCursorLocation(cursor), NULL, &position->line,
                               &position->column, NULL);
}

const Expr *refuse(Frame *frame, CXCursor where, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    refuse_at(frame, clang_getCursorLocation(clang_Cursor_isNull(where) ? frame->body : where),
              g_strdup_vprintf(format, args));
    va_end(args);
    return expr_integer(frame->module, TYPE_I32, 0);
}

const Expr *refuse_construct(Frame *frame, CXCursor where)
{
    static const struct {
        enum CXCursorKind kind;
        const char *name;
    } names[] = {

        { CXCursor_StringLiteral, "a string" },
        { CXCursor_GotoStmt, "'goto'" },
        { CXCursor_LabelStmt, "a label" },
        { CXCursor_GCCAsmStmt, "assembly" },
        { CXCursor_StmtExpr, "a statement inside an expression" },
        { CXCursor_CompoundLiteralExpr, "a compound literal" },
        { CXCursor_CaseStmt, "a 'case' inside another statement" },
        { CXCursor_DefaultStmt, "a 'default' inside another statement" },
    };
    const char *name =
        clang_isExpression(where.kind) ? "this kind of expression" : "this statement";

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        name = names[i].kind == where.kind ? names[i].name : name;
    }
    return refuse(frame, where, "%s is not translated", name);
}

View refuse_view(Frame *frame, CXCursor where, const char *reason)
{
    const Expr *zero =
        reason != NULL ? refuse(frame, where, "%s", reason) : refuse_construct(frame, where);
    View view = view_of_array(var_new_array(frame->module, "refused", TYPE_I32, zero));

    view.subscripts[view.depth++] = zero;
    return view;
}

Type lower_type(Frame *frame, CXCursor where, CXType type)
{
    static const Type types[] = {
        [SCALAR_BOOL] = TYPE_BOOL, [SCALAR_I8] = TYPE_I8,   [SCALAR_U8] = TYPE_U8,
        [SCALAR_I16] = TYPE_I16,   [SCALAR_U16] = TYPE_U16, [SCALAR_I32] = TYPE_I32,
        [SCALAR_U32] = TYPE_U32,   [SCALAR_I64] = TYPE_I64, [SCALAR_U64] = TYPE_U64,
        [SCALAR_F32] = TYPE_F32,   [SCALAR_F64] = TYPE_F64,
    };
    Scalar scalar;

    if (type_to_scalar(type, &scalar) &&
        !clang_isVolatileQualifiedType(clang_getCanonicalType(type))) {
        return types[scalar];
    }
    if (clang_getCanonicalType(type).kind == CXType_Pointer) {
        return refuse(
                   frame, where,
                   "a pointer that is stored in an array, or used as a number, is not translated")
            ->type;
    }
    g_autofree char *spelling = string_take(clang_getTypeSpelling(type));
    return refuse(frame, where, "a value of type '%s' is not translated", spelling)->type;
}
