/* Tells the instances of a template apart, by its arguments. */
#include "translators/clang/ast/classes.h"
#include "translators/clang/ast/functions.h"

#include <string.h>

/* A constant expression can call no stub, and the members of a pack share one name. */
static bool head_has(CXCursor definition, const char *word)
{
    Span body = cursor_span(cursor_last_child(definition));
    g_auto(Tokens) tokens = tokens_read(clang_Cursor_getTranslationUnit(definition), body.file,
                                        cursor_span(definition).start, body.start + 1);
    bool has = false;

    for (unsigned i = 0; !has && i < tokens.count; i++) {
        has = tokens_is(&tokens, i, word) && (*word != '{' || i + 1 == tokens.count);
    }
    return has;
}

bool function_is_constant(CXCursor definition)
{
    return head_has(definition, "constexpr") || head_has(definition, "consteval");
}

/* The members of a pack share one name. */
static bool has_plain_head(CXCursor definition)
{
    return head_has(definition, "{") && !function_is_constant(definition) &&
           !head_has(definition, "...");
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
static bool add_arguments(CXCursor definition, GPtrArray *const *keys)
{
    CXCursor pattern = clang_getCursorDefinition(clang_getSpecializedCursorTemplate(definition));
    g_autoptr(GArray) children = cursor_children(pattern);
    unsigned count = 0;
    bool ok = true;

    if (pattern.kind != CXCursor_FunctionTemplate ||
        !clang_equalLocations(clang_getCursorLocation(cursor_last_child(pattern)),
                              clang_getCursorLocation(cursor_last_child(definition)))) {
        return pattern.kind == CXCursor_FunctionTemplate ||
               definition.kind != CXCursor_FunctionDecl ||
               clang_Cursor_isNull(clang_getSpecializedCursorTemplate(definition));
    }
    for (guint i = 0; ok && i < children->len; i++) {
        CXCursor child = g_array_index(children, CXCursor, i);

        if (child.kind >= CXCursor_TemplateTypeParameter &&
            child.kind <= CXCursor_TemplateTemplateParameter) {
            ok = definition.kind == CXCursor_FunctionDecl &&
                 add_argument(definition, count++, child, keys);
        }
    }
    return ok;
}

static bool add_class(CXCursor definition, GPtrArray *const *keys)
{
    CXCursor class = clang_getCursorSemanticParent(definition);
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

Keys function_keys(CXCursor definition)
{
    g_autoptr(GPtrArray) outside = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) inside = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *const keys[] = { outside, inside };

    if (definition.kind != CXCursor_Destructor && has_plain_head(definition) &&
        add_class(definition, keys) && add_arguments(definition, keys)) {
        return (Keys){ key_of(outside), key_of(inside) };
    }
    return (Keys){ NULL, NULL };
}
