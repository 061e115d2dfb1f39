/*
 * A shape within a function is about that. Any other is about the entry, if there is one with such
 * a parameter, and else about the function that follows it.
 */
#include "translators/clang/shapes.h"

CXCursor shapes_param(CXCursor function, const char *name)
{
    for (int i = 0; i < clang_Cursor_getNumArguments(function); i++) {
        CXCursor param = clang_Cursor_getArgument(function, (unsigned)i);
        g_autofree char *spelling = cursor_name(param);

        if (g_str_equal(spelling, name)) {
            return param;
        }
    }
    return clang_getNullCursor();
}

static unsigned last_line(CXCursor function)
{
    unsigned line = 0;

    clang_getExpansionLocation(clang_getRangeEnd(clang_getCursorExtent(function)), NULL, &line,
                               NULL, NULL);
    return line;
}

static CXCursor find_subject(const Source *source, const Note *shape)
{
    CXCursor next = clang_getNullCursor();

    for (guint i = 0; i < source->functions->len; i++) {
        CXCursor function = g_array_index(source->functions, CXCursor, i);

        if (clang_Location_isFromMainFile(clang_getCursorLocation(function)) &&
            last_line(function) > shape->line &&
            (clang_Cursor_isNull(next) || last_line(function) < last_line(next))) {
            next = function;
        }
    }
    bool is_within = !clang_Cursor_isNull(next) && cursor_span(next).line < shape->line &&
                     !clang_Cursor_isNull(shapes_param(next, shape->name));

    return is_within || clang_Cursor_isNull(shapes_param(source->entry, shape->name))
               ? next
               : source->entry;
}

const Note *shapes_find(const Source *source, CXCursor function, const char *name)
{
    for (guint i = source->notes->len; i-- > 0;) {
        const Note *note = source->notes->pdata[i];

        if (note->kind == NOTE_SHAPE && g_str_equal(note->name, name) &&
            clang_equalLocations(clang_getCursorLocation(find_subject(source, note)),
                                 clang_getCursorLocation(function))) {
            return note;
        }
    }
    return NULL;
}
