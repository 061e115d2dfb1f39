/* Conveniences over libclang's cursors, types and tokens. */
#include "signature/clang/cursor.h"

#include <string.h>

char *string_take(CXString string)
{
    const char *text = clang_getCString(string);
    char *copy = g_strdup(text != NULL ? text : "");

    clang_disposeString(string);
    return copy;
}

Span span_of_range(CXSourceRange range)
{
    Span span = { 0 };

    clang_getExpansionLocation(clang_getRangeStart(range), &span.file, &span.line, NULL,
                               &span.start);
    clang_getExpansionLocation(clang_getRangeEnd(range), NULL, NULL, NULL, &span.end);
    return span;
}

Span cursor_span(CXCursor cursor)
{
    return span_of_range(clang_getCursorExtent(cursor));
}

static guint hash_cursor(const void *cursor)
{
    return clang_hashCursor(*(const CXCursor *)cursor);
}

static gboolean equal_cursors(const void *a, const void *b)
{
    return clang_equalCursors(*(const CXCursor *)a, *(const CXCursor *)b) != 0;
}

GHashTable *cursor_table_new(GDestroyNotify free_value)
{
    return g_hash_table_new_full(hash_cursor, equal_cursors, g_free, free_value);
}

void cursor_table_insert(GHashTable *table, CXCursor key, void *value)
{
    g_hash_table_insert(table, g_memdup2(&key, sizeof key), value);
}

char *cursor_name(CXCursor cursor)
{
    return string_take(clang_getCursorSpelling(cursor));
}

static enum CXChildVisitResult add_child(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                         CXClientData children)
{
    g_array_append_val((GArray *)children, cursor);
    return CXChildVisit_Continue;
}

GArray *cursor_children(CXCursor cursor)
{
    GArray *children = g_array_new(FALSE, FALSE, sizeof(CXCursor));

    clang_visitChildren(cursor, add_child, children);
    return children;
}

CXCursor cursor_child(CXCursor cursor, unsigned index)
{
    g_autoptr(GArray) children = cursor_children(cursor);

    return index < children->len ? g_array_index(children, CXCursor, index) : clang_getNullCursor();
}

CXCursor cursor_last_child(CXCursor cursor)
{
    g_autoptr(GArray) children = cursor_children(cursor);

    return children->len > 0 ? g_array_index(children, CXCursor, children->len - 1)
                             : clang_getNullCursor();
}

enum CXUnaryOperatorKind cursor_unary(CXCursor cursor)
{
    return cursor.kind == CXCursor_UnaryOperator ? clang_getCursorUnaryOperatorKind(cursor)
                                                 : CXUnaryOperator_Invalid;
}

enum CXBinaryOperatorKind cursor_binary(CXCursor cursor)
{
    return cursor.kind == CXCursor_BinaryOperator || cursor.kind == CXCursor_CompoundAssignOperator
               ? clang_getCursorBinaryOperatorKind(cursor)
               : CXBinaryOperator_Invalid;
}

CXCursor cursor_strip(CXCursor cursor)
{
    while (cursor.kind == CXCursor_ParenExpr || cursor.kind == CXCursor_UnexposedExpr) {
        g_autoptr(GArray) children = cursor_children(cursor);

        if (children->len != 1) {
            break;
        }
        cursor = g_array_index(children, CXCursor, 0);
    }
    return cursor;
}

bool cursor_evaluate(CXCursor cursor, Number *value)
{
    CXEvalResult result = clang_Cursor_Evaluate(cursor);

    if (result == NULL) {
        return false;
    }
    CXEvalResultKind kind = clang_EvalResult_getKind(result);
    if (kind == CXEval_Int) {
        *value = number_integer(clang_EvalResult_getAsLongLong(result));
    } else if (kind == CXEval_Float) {
        *value = number_real(clang_EvalResult_getAsDouble(result));
    }
    clang_EvalResult_dispose(result);
    return kind == CXEval_Int || kind == CXEval_Float;
}

/* Returns the extents written in a declaration, which libclang lists last dimension first. */
static GArray *written_extents(CXCursor declaration)
{
    g_autoptr(GArray) children = cursor_children(declaration);
    GArray *extents = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    bool has_initialiser = !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declaration));

    for (guint i = 0; i + has_initialiser < children->len; i++) {
        CXCursor child = g_array_index(children, CXCursor, i);

        if (clang_isExpression(child.kind)) {
            g_array_prepend_val(extents, child);
        }
    }
    return extents;
}

CXType cursor_object_type(CXCursor cursor)
{
    bool is_method =
        cursor.kind == CXCursor_CXXMethod ||
        (cursor.kind >= CXCursor_Constructor && cursor.kind <= CXCursor_ConversionFunction);
    CXType type = clang_getCanonicalType(
        clang_getCursorType(is_method ? clang_getCursorSemanticParent(cursor) : cursor));

    return type.kind == CXType_LValueReference || type.kind == CXType_RValueReference
               ? clang_getCanonicalType(clang_getPointeeType(type))
               : type;
}

Declarator cursor_declarator(CXCursor declaration)
{
    g_autoptr(GArray) written = written_extents(declaration);
    Declarator result = { .element = cursor_object_type(declaration) };
    guint next = 0;

    if (result.element.kind == CXType_Pointer) {
        result.element = clang_getPointeeType(result.element);
        result.rank = 1;
    }
    /* A canonical array type carries its elements' qualifiers itself. */
    result.is_const = clang_isConstQualifiedType(result.element);
    while (result.rank < MAX_RANK &&
           clang_getArrayElementType(result.element).kind != CXType_Invalid) {
        Dimension *dimension = &result.dimensions[result.rank++];

        if (result.element.kind == CXType_ConstantArray) {
            dimension->kind = DIMENSION_CONSTANT;
            dimension->constant = clang_getArraySize(result.element);
        } else if (result.element.kind == CXType_VariableArray && next < written->len) {
            dimension->kind = DIMENSION_VARIABLE;
            dimension->expression = g_array_index(written, CXCursor, next);
        }
        next += result.element.kind != CXType_IncompleteArray;
        result.element = clang_getArrayElementType(result.element);
        result.is_const = result.is_const || clang_isConstQualifiedType(result.element);
    }
    return result;
}

bool type_to_scalar(CXType type, Scalar *scalar)
{
    static const struct {
        enum CXTypeKind kind;
        Scalar scalar;
    } kinds[] = {
        { CXType_Bool, SCALAR_BOOL },
        { CXType_Char_S, SCALAR_I8 },
        { CXType_SChar, SCALAR_I8 },
        { CXType_Char_U, SCALAR_U8 },
        { CXType_UChar, SCALAR_U8 },
        { CXType_Short, SCALAR_I16 },
        { CXType_UShort, SCALAR_U16 },
        { CXType_Int, SCALAR_I32 },
        { CXType_UInt, SCALAR_U32 },
        { CXType_Long, sizeof(long) == 8 ? SCALAR_I64 : SCALAR_I32 },
        { CXType_ULong, sizeof(long) == 8 ? SCALAR_U64 : SCALAR_U32 },
        { CXType_LongLong, SCALAR_I64 },
        { CXType_ULongLong, SCALAR_U64 },
        { CXType_Float, SCALAR_F32 },
        { CXType_Double, SCALAR_F64 },
    };

    type = clang_getCanonicalType(type);
    if (type.kind == CXType_Enum) {
        return type_to_scalar(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)), scalar);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (kinds[i].kind == type.kind) {
            *scalar = kinds[i].scalar;
            return true;
        }
    }
    return false;
}

Tokens tokens_read(CXTranslationUnit clang, CXFile file, unsigned start, unsigned end)
{
    size_t size = 0;

    if (file == NULL) { /* what the compiler declares itself, as it does va_list's struct */
        return (Tokens){ .clang = clang, .text = "" };
    }
    Tokens tokens = { .clang = clang, .text = clang_getFileContents(clang, file, &size) };
    CXSourceRange range =
        clang_getRange(clang_getLocationForOffset(clang, file, start),
                       clang_getLocationForOffset(clang, file, (unsigned)MIN(end, size)));

    clang_tokenize(clang, range, &tokens.items, &tokens.count);
    return tokens;
}

void tokens_clear(Tokens *tokens)
{
    clang_disposeTokens(tokens->clang, tokens->items, tokens->count);
}

Span tokens_span(const Tokens *tokens, unsigned index)
{
    return span_of_range(clang_getTokenExtent(tokens->clang, tokens->items[index]));
}

char *tokens_text(const Tokens *tokens, unsigned index)
{
    g_autofree char *raw = string_take(clang_getTokenSpelling(tokens->clang, tokens->items[index]));
    GString *text = g_string_new(raw);

    /* A token that touches a continued line's break has the break in its spelling. */
    g_string_replace(text, "\\\r\n", "", 0);
    g_string_replace(text, "\\\n", "", 0);
    return g_string_free(text, FALSE);
}

bool tokens_is(const Tokens *tokens, unsigned index, const char *text)
{
    g_autofree char *spelling = index < tokens->count ? tokens_text(tokens, index) : NULL;

    return g_strcmp0(spelling, text) == 0;
}

bool tokens_starts_line(const Tokens *tokens, unsigned index)
{
    unsigned end = tokens_span(tokens, index).start;
    bool continued = false;

    for (unsigned at = tokens_span(tokens, index - 1).end; at < end; at++) {
        if (tokens->text[at] == '\n' && !continued) {
            return true;
        }
        continued = tokens->text[at] == '\\' || (continued && tokens->text[at] != '\n');
    }
    return false;
}
