/*
 * Lowers what code uses but does not declare: variables, and members that are reached from them by
 * name. Each becomes a parameter, or several for a struct. The original function passes a region's,
 * and a helper's caller passes on a helper's.
 */
#include "translators/c/arrays/frame.h"
#include "translators/clang/usage.h"

bool frame_is_outermost(const Frame *frame)
{
    return frame->function->kind == FUNCTION_HOST;
}

Capture *frame_add_capture(Frame *frame, const Path *path, char *text, Binding binding)
{
    Capture *capture = module_allocate(frame->module, sizeof *capture);

    g_ptr_array_add(frame->module->allocations, text);
    *capture = (Capture){
        .path = *path, .text = text, .binding = binding, .first_param = frame->function->params->len
    };
    g_ptr_array_add(frame->captures, capture);
    if (binding.view.record != NULL) {
        record_list_arrays(binding.view.record, frame->function->params);
    } else {
        g_ptr_array_add(frame->function->params, binding.var);
    }
    capture->n_params = frame->function->params->len - capture->first_param;
    return capture;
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

static void check_capture(Frame *frame, const Path *path, CXCursor where, const char *text)
{
    bool is_array = cursor_is_pointer(path_end(path)) && !declares_pointer(path_end(path));

    if (source_is_threadprivate(frame->lowering->source, path->variable)) {
        refuse(frame, where, "each thread has its own '%s'", text);
    }
    if (frame_is_outermost(frame) &&
        !scopes_can_name(frame->lowering->source->scopes, frame->definition, frame->body,
                         path->variable)) {
        refuse(frame, where, "the loop needs a variable '%s' that cannot be named where it stands",
               text);
    }
    if (!frame_is_outermost(frame) && !is_array && usage_of(frame->uses, path_end(path)) != 0) {
        refuse(frame, where, "a function that the loop calls may change the %s '%s'",
               path->variable.kind == CXCursor_ParmDecl ? "member" : "global", text);
    }
}

/* A scalar that a loop writes has to be in memory, like an array of one element. */
static bool needs_box(const Frame *frame, const Path *path, const char *text)
{
    unsigned uses = usage_of(frame->uses, path_end(path));

    if (frame->lowering->is_for_host) { /* only what a pointer can reach may be on the device */
        return uses != 0 &&
               (path->length > 0 ||
                (usage_of(frame->lowering->source->uses, path->variable) & USE_ADDRESSED));
    }
    const Clause *clause =
        frame->directive != NULL
            ? directive_find(frame->directive, text, SHARING_REDUCTION | SHARING_COPIED)
            : NULL;

    return clause != NULL ? clause->sharing == SHARING_REDUCTION : uses != 0;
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
                                        lower_type(frame, where, clang_getCursorType(declaration)),
                                        expr_i64(frame->module, 1)) };
}

Binding lower_outer_array(Frame *frame, const Path *path, CXCursor where)
{
    g_autofree char *name = cursor_name(path_end(path));
    CXType element = cursor_declarator(path_end(path)).element;
    View view = lower_extents(frame, path, where);

    view = element.kind == CXType_Record
               ? record_view(frame, name, element, view)
               : view_with_array(frame, view, name, lower_type(frame, where, element));
    return (Binding){ BINDING_ARRAY, view.array, view };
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
        binding.var = var_new(frame->module, name,
                              lower_type(frame, where, clang_getCursorType(declaration)));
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

void capture_append_address(GString *out, const Capture *capture)
{
    append_guarded(out, capture, "&");
}

void capture_append_argument(GString *out, const Capture *capture)
{
    bool is_addressed =
        capture->binding.kind != BINDING_SCALAR && !cursor_is_pointer(path_end(&capture->path));

    append_guarded(out, capture, is_addressed ? "&" : "");
}

bool capture_is_read_from_memory(const Source *source, const Capture *capture)
{
    return capture->binding.kind == BINDING_SCALAR && capture->kind == CAPTURE_PLAIN &&
           (capture->path.length > 0 ||
            (usage_of(source->uses, capture->path.variable) & USE_ADDRESSED));
}
