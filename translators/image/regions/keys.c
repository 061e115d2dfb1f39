/* Finds where a stub can stand, and how it tells the instances of a template apart. */
#include "translators/image/regions/candidates.h"

#include <string.h>

bool is_same_place(Span a, Span b)
{
    return a.start == b.start && clang_File_isEqual(a.file, b.file);
}

bool can_insert_before(CXCursor parent, CXCursor statement)
{
    g_autoptr(GArray) siblings = cursor_children(parent);
    Span own = cursor_span(statement);
    bool can = cursor_span(parent).start < own.start &&
               clang_File_isEqual(cursor_span(parent).file, own.file);

    /* What a macro makes lies, all of it, where the macro is used. */
    for (guint i = 0; can && i < siblings->len; i++) {
        CXCursor sibling = g_array_index(siblings, CXCursor, i);

        if (sibling.kind == statement.kind && sibling.data[1] == statement.data[1]) {
            break;
        }
        can = cursor_span(sibling).start < own.start;
    }
    return can;
}

/* A constant expression can call no stub, and the members of a pack share one name. */
static bool has_plain_head(const Routine *routine)
{
    g_auto(Tokens) tokens =
        tokens_read(clang_Cursor_getTranslationUnit(routine->definition), routine->text.file,
                    cursor_span(routine->definition).start, routine->text.start + 1);
    bool is_plain = tokens.count > 0 && tokens_is(&tokens, tokens.count - 1, "{");

    for (unsigned i = 0; is_plain && i < tokens.count; i++) {
        is_plain = !tokens_is(&tokens, i, "constexpr") && !tokens_is(&tokens, i, "consteval") &&
                   !tokens_is(&tokens, i, "...");
    }
    return is_plain;
}

static bool add_argument(CXCursor function, unsigned index, CXCursor parameter,
                         GPtrArray *const *keys)
{
    g_autofree char *name = cursor_name(parameter);
    enum CXTemplateArgumentKind kind = clang_Cursor_getTemplateArgumentKind(function, index);
    char *type = kind == CXTemplateArgumentKind_Type
                     ? type_spelled(clang_getCanonicalType(
                                        clang_Cursor_getTemplateArgumentType(function, index)),
                                    true)
                     : NULL;

    if (*name == '\0' || strchr(name, ':') != NULL ||
        (type == NULL && kind != CXTemplateArgumentKind_Integral)) {
        g_free(type);
        return false;
    }
    long long value =
        type != NULL ? 0
        : type_is_signed(number_type(type_of(parameter)))
            ? clang_Cursor_getTemplateArgumentValue(function, index)
            : (long long)clang_Cursor_getTemplateArgumentUnsignedValue(function, index);

    g_ptr_array_add(keys[0],
                    type != NULL ? type : g_strdup_printf("breakeven::Value<%lldLL>", value));
    g_ptr_array_add(keys[1],
                    g_strdup_printf(type != NULL ? "%s" : "breakeven::Value<(long long)%s>", name));
    return true;
}

/* libclang tells the arguments of a function's instance, but not those of a member's. */
static bool add_arguments(const Routine *routine, GPtrArray *const *keys)
{
    CXCursor pattern =
        clang_getCursorDefinition(clang_getSpecializedCursorTemplate(routine->definition));
    g_autoptr(GArray) children = cursor_children(pattern);
    unsigned count = 0;
    bool ok = true;

    if (pattern.kind != CXCursor_FunctionTemplate ||
        !is_same_place(cursor_span(cursor_last_child(pattern)), routine->text)) {
        return pattern.kind == CXCursor_FunctionTemplate ||
               routine->definition.kind != CXCursor_FunctionDecl ||
               clang_Cursor_isNull(clang_getSpecializedCursorTemplate(routine->definition));
    }
    for (guint i = 0; ok && i < children->len; i++) {
        CXCursor child = g_array_index(children, CXCursor, i);

        if (child.kind >= CXCursor_TemplateTypeParameter &&
            child.kind <= CXCursor_TemplateTemplateParameter) {
            ok = routine->definition.kind == CXCursor_FunctionDecl &&
                 add_argument(routine->definition, count++, child, keys);
        }
    }
    return ok;
}

static bool add_class(const Routine *routine, GPtrArray *const *keys)
{
    CXCursor class = clang_getCursorSemanticParent(routine->definition);
    CXType type = type_of(class);

    if (type.kind != CXType_Record) {
        return true;
    }
    char *spelled = type_spelled(type, true);

    if (spelled != NULL && strchr(spelled, '<') != NULL) {
        g_ptr_array_add(keys[0], spelled);
        g_ptr_array_add(keys[1], cursor_name(class));
        return true;
    }
    g_free(spelled);
    return spelled != NULL;
}

static char *key_of(GPtrArray *arguments)
{
    g_ptr_array_add(arguments, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)arguments->pdata);

    return arguments->len > 1 ? g_strdup_printf("breakeven::key<%s>()", list) : g_strdup("nullptr");
}

void routine_find_keys(Routine *routine)
{
    g_autoptr(GPtrArray) outside = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) inside = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *const keys[] = { outside, inside };

    if (routine->definition.kind != CXCursor_Destructor && has_plain_head(routine) &&
        add_class(routine, keys) && add_arguments(routine, keys)) {
        routine->key = key_of(outside);
        routine->own_key = key_of(inside);
    }
}
