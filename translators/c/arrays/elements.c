/*
 * Programs keep sizes in short arrays, as in `i < points[0]`. Such an element is passed by value,
 * as a member of a struct is, so that bounds and subscripts that use it are affine.
 */
#include "translators/c/arrays/frame.h"
#include "translators/core/ir/effects.h"

#define MAX_ELEMENTS 8

static bool is_short_array(const Frame *frame, const Capture *capture)
{
    const Var *array = capture->binding.var;

    return capture->kind == CAPTURE_PLAIN && capture->binding.kind == BINDING_ARRAY &&
           capture->binding.view.record == NULL && capture->path.length == 0 &&
           !declares_pointer(capture->path.variable) && array->rank == 1 &&
           type_is_integer(array->type) && array->extents[0] != NULL &&
           array->extents[0]->kind == EXPR_CONSTANT && array->extents[0]->integer <= MAX_ELEMENTS &&
           !clang_isVolatileQualifiedType(type_of(capture->path.variable)) &&
           !lowering_knows(frame->lowering, LESSON_WRITTEN, capture->text, 0);
}

const Expr *element_by_value(Frame *frame, const Expr *element)
{
    bool is_fixed = (frame->lowering->flags & LOWER_THREADS) && frame_is_outermost(frame) &&
                    !frame->lowering->source->is_cpp && element->kind == EXPR_ELEMENT &&
                    element->operands[0]->kind == EXPR_CONSTANT;
    const Capture *array =
        is_fixed ? frame_capture_of(frame, &(View){ .array = element->var }) : NULL;
    int64_t index = is_fixed ? element->operands[0]->integer : -1;

    if (array == NULL || !is_short_array(frame, array) || index < 0 ||
        index >= element->var->extents[0]->integer) {
        return element;
    }
    return frame_add_value(frame, &array->path,
                           g_strdup_printf("%s[%" G_GINT64_FORMAT "]", array->text, index),
                           CAPTURE_PLAIN, element->var->name, element->type);
}

bool capture_is_element(const Capture *capture)
{
    return capture->kind == CAPTURE_PLAIN && capture->binding.kind == BINDING_SCALAR &&
           cursor_is_pointer(path_end(&capture->path));
}

static bool may_reach(const Capture *written, const Var *array, const Capture *element)
{
    bool is_same_kind = type_is_integer(array->type) &&
                        (type_size(array->type) == 1 ||
                         type_size(array->type) == type_size(element->binding.var->type));

    return path_equal(&written->path, &element->path) ||
           (is_same_kind && (written->kind != CAPTURE_PLAIN || written->path.length > 0 ||
                             declares_pointer(written->path.variable)));
}

static bool may_change(const Frame *frame, const Capture *element)
{
    for (guint i = 0; i < frame->captures->len; i++) {
        const Capture *other = frame->captures->pdata[i];

        for (guint k = 0; other->kind != CAPTURE_CHUNK && k < other->n_params; k++) {
            const Var *array = frame->function->params->pdata[other->first_param + k];

            if (array->rank > 0 && may_reach(other, array, element) &&
                block_writes(frame->function->body, array)) {
                return true;
            }
        }
    }
    return false;
}

void elements_check(Frame *frame)
{
    for (guint i = 0; i < frame->captures->len; i++) {
        const Capture *capture = frame->captures->pdata[i];
        g_autofree char *array = capture_is_element(capture) ? path_text(&capture->path) : NULL;

        if (array != NULL && may_change(frame, capture)) {
            lowering_learn(frame->lowering, LESSON_WRITTEN, array, 0);
        }
    }
}
