/*
 * Lowers what code uses but does not declare: variables, and members that are reached from them by
 * name. Each becomes a parameter, or several for a struct. The original function passes a region's,
 * and a helper's caller passes on a helper's.
 */
#include "translators/c/arrays/frame.h"
#include "translators/clang/usage.h"
#include "translators/core/emit/host.h"

bool frame_is_outermost(const Frame *frame)
{
    return frame->function->kind == FUNCTION_HOST;
}

Capture *frame_add_capture(Frame *frame, const Path *path, char *text, Binding binding)
{
    Capture *capture = module_allocate(frame->module, sizeof *capture);

    g_ptr_array_add(frame->module->allocations, text);
    *capture = (Capture){ .path = *path,
                          .text = text,
                          .label = text,
                          .binding = binding,
                          .first_param = frame->function->params->len };
    g_ptr_array_add(frame->captures, capture);
    if (binding.view.record != NULL) {
        record_list_arrays(binding.view.record, frame->function->params);
    } else {
        g_ptr_array_add(frame->function->params, binding.var);
    }
    capture->n_params = frame->function->params->len - capture->first_param;
    return capture;
}

const Expr *frame_add_value(Frame *frame, const Path *path, char *text, int kind, const char *name,
                            Type type)
{
    for (guint i = 0; i < frame->captures->len; i++) {
        const Capture *known = frame->captures->pdata[i];

        if ((int)known->kind == kind && known->binding.kind == BINDING_SCALAR &&
            g_str_equal(known->text, text)) {
            g_free(text);
            return expr_var(frame->module, known->binding.var);
        }
    }
    Capture *capture = frame_add_capture(frame, path, text,
                                         (Binding){ .var = var_new(frame->module, name, type) });

    capture->kind = (unsigned)kind;
    return expr_var(frame->module, capture->binding.var);
}

Capture *frame_add_derived(Frame *frame, const char *label, Var *var)
{
    Capture *capture = frame_add_capture(
        frame, &(Path){ .variable = clang_getNullCursor() }, g_strdup(label),
        var->rank > 0 ? binding_of_view(view_of_array(var)) : (Binding){ .var = var });

    capture->kind = CAPTURE_DERIVED;
    return capture;
}

Capture *frame_capture_of(const Frame *frame, const View *view)
{
    for (guint i = 0; i < frame->captures->len; i++) {
        Capture *capture = frame->captures->pdata[i];

        if (capture->binding.kind != BINDING_SCALAR &&
            (capture->binding.var == view->array ||
             (capture->binding.view.record != NULL &&
              capture->binding.view.record->arrays[view->array->type] == view->array))) {
            return capture;
        }
    }
    return NULL;
}

static Capture *frame_find_capture(const Frame *frame, const Path *path)
{
    for (guint i = 0; i < frame->captures->len; i++) {
        Capture *capture = frame->captures->pdata[i];

        if (capture->kind == CAPTURE_PLAIN && path_equal(&capture->path, path)) {
            return capture;
        }
    }
    return NULL;
}

static bool can_be_named(const Frame *frame, CXCursor variable)
{
    const Source *source = frame->lowering->source;

    if (source->is_cpp && variable_is_in_namespace(variable)) {
        g_autofree char *name = variable_spelled(variable);
        Span span = cursor_span(variable);

        if (name != NULL && clang_Cursor_getTranslationUnit(variable) == source->unit->clang &&
            (!clang_File_isEqual(span.file, cursor_span(frame->body).file) ||
             span.start < cursor_span(frame->body).start)) {
            return true;
        }
    }
    return clang_equalCursors(variable, clang_getCanonicalCursor(frame->definition)) ||
           scopes_can_name(source->scopes, frame->definition, frame->body, variable);
}

static void check_capture(Frame *frame, const Path *path, CXCursor where, const char *text)
{
    bool is_array = cursor_is_pointer(path_end(path)) && !declares_pointer(path_end(path));

    if (source_is_threadprivate(frame->lowering->source, path->variable) &&
        !(frame->lowering->inlines &&
          (frame->lowering->flags & (LOWER_THREADS | LOWER_FOR_HOST)))) {
        refuse(frame, where, "each thread has its own '%s'", text);
    }
    if (frame_is_outermost(frame) && !can_be_named(frame, path->variable)) {
        refuse(frame, where, "the loop needs a variable '%s' that cannot be named where it stands",
               text);
    }
    if (!frame_is_outermost(frame) && !is_array && usage_of(frame->uses, path_end(path)) != 0) {
        refuse(frame, where, "a function that the loop calls may change the %s '%s'",
               path->variable.kind == CXCursor_ParmDecl ? "member" : "global", text);
    }
}

static bool is_in_memory(const Source *source, const Path *path)
{
    return path->length > 0 || is_reference(type_of(path->variable)) ||
           (usage_of(source->uses, path->variable) & USE_ADDRESSED);
}

/* A scalar that a loop writes has to be in memory, like an array of one element. */
static bool needs_box(const Frame *frame, const Path *path, const char *text)
{
    const Lowering *lowering = frame->lowering;
    unsigned uses = usage_of(frame->uses, path_end(path));
    bool is_written = lowering->inlines ? lowering_knows(lowering, LESSON_WRITTEN, text, 0) ||
                                              (path->length == 0 && (uses & USE_ASSIGNED))
                                        : uses != 0;

    if (is_half(cursor_object_type(path_end(path))) ||
        lowering_knows(lowering, LESSON_ADDRESSED, text, 0)) {
        return true;
    }
    if (frame_is_for_host(frame)) { /* only what a pointer can reach may be on the device */
        return is_written && is_in_memory(lowering->source, path);
    }
    const Clause *clause =
        frame->directive != NULL
            ? directive_find(frame->directive, text, SHARING_REDUCTION | SHARING_COPIED)
            : NULL;

    return clause != NULL ? clause->sharing == SHARING_REDUCTION : is_written;
}

Binding lower_box(Frame *frame, CXCursor declaration, CXCursor where)
{
    g_autofree char *name = cursor_name(declaration);

    if (clang_Cursor_getStorageClass(declaration) == CX_SC_Register) {
        refuse(frame, where, "'%s' is declared 'register', so the device cannot reach it", name);
    }
    return (Binding){ .kind = BINDING_BOXED,
                      .var =
                          var_new_array(frame->module, name,
                                        lower_type(frame, where, cursor_object_type(declaration)),
                                        expr_i64(frame->module, 1)) };
}

Binding lower_outer_array(Frame *frame, const Path *path, CXCursor where)
{
    g_autofree char *name = cursor_name(path_end(path));
    CXType element = cursor_declarator(path_end(path)).element;
    View view = lower_extents(frame, path, where);

    view = frame_takes_as_record(frame, element)
               ? record_view(frame, name, element, view)
               : view_with_array(frame, view, name, lower_type(frame, where, element));
    return binding_of_view(view);
}

Binding *lower_capture(Frame *frame, const Path *path, CXCursor where)
{
    Capture *capture = frame_find_capture(frame, path);
    CXCursor declaration = path_end(path);

    if (capture != NULL) {
        return &capture->binding;
    }
    g_autofree char *text = path_text(path);
    g_autofree char *name = cursor_name(declaration);
    Binding binding = { .kind = BINDING_SCALAR };

    check_capture(frame, path, where, text);
    if (cursor_is_pointer(declaration) || cursor_is_record(declaration)) {
        binding = lower_outer_array(frame, path, where);
    } else if (needs_box(frame, path, text)) {
        binding = lower_box(frame, declaration, where);
    } else {
        binding.var =
            var_new(frame->module, name, lower_type(frame, where, cursor_object_type(declaration)));
    }
    return &frame_add_capture(frame, path, g_steal_pointer(&text), binding)->binding;
}

bool frame_captures_path(Frame *frame, const Path *path)
{
    if (frame->in_extent) {
        return true;
    }
    if (g_hash_table_contains(frame->locals, &path->variable) ||
        frame_is_private(frame, path->variable)) {
        return false;
    }
    return path->variable.kind != CXCursor_ParmDecl || frame_is_outermost(frame) ||
           usage_of(frame->uses, path->variable) == 0;
}

/* A pointer on the way to a member may be NULL where the code would not have got to it. */
static void append_guarded(GString *out, const Capture *capture, const char *prefix)
{
    g_autofree char *guard = path_guard(&capture->path);

    if (guard != NULL) {
        g_string_append_printf(out, "(%s ? %s%s : 0)", guard, prefix, capture->text);
    } else {
        g_string_append_printf(out, "%s%s", prefix, capture->text);
    }
}

void capture_append_address(GString *out, const Source *source, const Capture *capture)
{
    g_autofree char *address = source->is_cpp ? path_address_in_cpp(&capture->path) : NULL;

    if (address != NULL) {
        g_string_append(out, address);
    } else {
        append_guarded(out, capture, "&");
    }
}

void capture_append_argument(GString *out, const Source *source, const Capture *capture)
{
    bool is_scalar = capture->binding.kind == BINDING_SCALAR;

    if (capture->kind == CAPTURE_ROWS || capture->kind == CAPTURE_DERIVED) {
        g_string_append(out, "0");
    } else if ((is_scalar && capture->kind != CAPTURE_PLAIN) || capture->kind == CAPTURE_CHUNK) {
        g_string_append(out, capture->text);
    } else if (!source->is_cpp) {
        append_guarded(out, capture,
                       !is_scalar && !cursor_is_pointer(path_end(&capture->path)) ? "&" : "");
    } else if (is_scalar || declares_pointer(path_end(&capture->path))) {
        g_string_append_printf(out, "breakeven::read<%s>(",
                               !is_scalar ? "void *"
                               : capture->binding.var->type == TYPE_BOOL
                                   ? "bool"
                                   : host_dialect.types[capture->binding.var->type]);
        capture_append_address(out, source, capture);
        g_string_append_c(out, ')');
    } else {
        capture_append_address(out, source, capture);
    }
}

bool capture_is_read_from_memory(const Source *source, const Capture *capture)
{
    return capture->binding.kind == BINDING_SCALAR && capture->kind == CAPTURE_PLAIN &&
           (is_in_memory(source, &capture->path) || capture_is_element(capture));
}
