/* The state that lowering keeps for a function, its refusals, and C's types. */
#include "translators/c/arrays/frame.h"

#include "translators/clang/usage.h"

/* Takes over `reason`. */
static void refuse_at(Frame *frame, CXSourceLocation location, char *reason)
{
    if (frame->lowering->refusal == NULL) {
        frame->lowering->refusal = g_steal_pointer(&reason);
        frame->lowering->refused_at = location;
    }
    frame->lowerer->has_given_up = true;
    g_free(reason);
}

/* Checked for the whole body at once, since a directive such as `barrier` has no statement. */
void frame_check_directives(Frame *frame, CXCursor definition, CXCursor body)
{
    const Source *source = frame->lowering->source;
    g_autoptr(GPtrArray) marks = source_marks_of(source, body);
    g_autofree char *name = cursor_name(definition);

    if (source_is_unsure(source, definition)) {
        refuse(frame, body, "a macro makes an OpenMP directive, with other code, in '%s'", name);
    }
    for (guint i = 0; i < marks->len; i++) {
        const Mark *mark = marks->pdata[i];
        const Directive *directive = mark->directive;
        bool is_inside = directive != NULL && mark->pragma.next != cursor_span(body).start;

        if (is_inside && directive->obstacle != NULL) {
            refuse_at(frame, mark_location(source, mark), g_strdup(directive->obstacle));
        } else if (is_inside && !directive_may_be_in_loop(directive)) {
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
                      .lowerer = lowerer_new(&as_arrays, lowering->source, lowering->module,
                                             function, definition, body),
                      .module = lowering->module,
                      .function = function,
                      .definition = definition,
                      .body = body,
                      .uses = usage_table_new(),
                      .locals = cursor_table_new(NULL),
                      .captures = module_list(lowering->module),
                      .failures = g_array_new(FALSE, FALSE, sizeof(Failure)),
                      .guarded = module_list(lowering->module),
                      .atomics = module_list(lowering->module) };
    frame->lowerer->context = frame;
    frame->lowerer->activation->function = function;
    frame->lowerer->keeps_reads = frame_is_for_host(frame);
    frame->lowerer->takes_all_types = lowering->inlines;
    usage_scan(frame->uses, body);
    frame_check_directives(frame, definition, body);
    return frame;
}

void frame_free(Frame *frame)
{
    g_hash_table_unref(frame->uses);
    g_array_unref(frame->failures);
    g_hash_table_unref(frame->locals);
    lowerer_free(frame->lowerer);
    g_free(frame);
}

const Expr *refuse(Frame *frame, CXCursor where, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    /* A null cursor has no unit, and a probe's has another. */
    refuse_at(frame,
              clang_getCursorLocation(clang_Cursor_getTranslationUnit(where) !=
                                              frame->lowering->source->unit->clang
                                          ? frame->body
                                          : where),
              g_strdup_vprintf(format, args));
    va_end(args);
    return expr_integer(frame->module, TYPE_I32, 0);
}

View refuse_view(Frame *frame, CXCursor where, const char *reason)
{
    const Expr *zero = refuse(frame, where, "%s", reason);
    View view = view_of_array(var_new_array(frame->module, "refused", TYPE_I32, zero));

    view.subscripts[view.depth++] = zero;
    return view;
}

Type lower_type(Frame *frame, CXCursor where, CXType type)
{
    if (number_type(type) != TYPE_VOID &&
        !clang_isVolatileQualifiedType(clang_getCanonicalType(type)) &&
        (frame->lowering->inlines || !is_half(type))) {
        return is_half(type) ? TYPE_U16 : number_type(type);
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
