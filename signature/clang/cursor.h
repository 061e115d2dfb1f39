/* cursor.h: conveniences over libclang's cursors, types and tokens. */
#pragma once

#include "signature/base/scalar.h"

#include <clang-c/Index.h>
#include <glib.h>

#define MAX_RANK 8

/* A range of a file in bytes. What comes from a macro lies where the macro is used. */
typedef struct {
    CXFile file;
    unsigned line;
    unsigned start;
    unsigned end;
} Span;

/* One level of an array or pointer type. */
typedef struct {
    enum { DIMENSION_UNKNOWN, DIMENSION_CONSTANT, DIMENSION_VARIABLE } kind;
    int64_t constant;
    CXCursor expression; /* DIMENSION_VARIABLE */
} Dimension;

/* A declared type, taken apart: `const float a[n][4]` has rank 2 and element `float`. */
typedef struct {
    int rank;
    Dimension dimensions[MAX_RANK];
    CXType element; /* canonical */
    bool is_const;  /* the elements are */
} Declarator;

typedef struct {
    CXTranslationUnit clang;
    const char *text; /* of the whole file */
    CXToken *items;
    unsigned count;
} Tokens;

/* Disposes of `string` and returns a copy, which the caller frees with g_free(). */
char *string_take(CXString string);

Span span_of_range(CXSourceRange range);
Span cursor_span(CXCursor cursor);

/* Returns a table whose keys are cursors, put in with cursor_table_insert(). */
GHashTable *cursor_table_new(GDestroyNotify free_value);
void cursor_table_insert(GHashTable *table, CXCursor key, void *value);

/* The caller frees the name with g_free(). */
char *cursor_name(CXCursor cursor);

/* Returns the children as an array of CXCursor. */
GArray *cursor_children(CXCursor cursor);

/* Each returns a null cursor if there is no such child. */
CXCursor cursor_child(CXCursor cursor, unsigned index);
CXCursor cursor_last_child(CXCursor cursor);

/* Each returns its "invalid" for any other cursor. Not every libclang takes those. */
enum CXUnaryOperatorKind cursor_unary(CXCursor cursor);
enum CXBinaryOperatorKind cursor_binary(CXCursor cursor);

/* Looks through parentheses and implicit conversions. */
CXCursor cursor_strip(CXCursor cursor);

/* Returns false unless `cursor` is a constant number, or a variable initialised to one. */
bool cursor_evaluate(CXCursor cursor, Number *value);

/* Returns the canonical type of what it names. A reference names what it refers to, and a member
 * function `*this`. */
CXType cursor_object_type(CXCursor cursor);

/*
 * Takes apart the type of a variable or parameter. Pointers to pointers end up with a pointer as
 * their element, and so do arrays of more than MAX_RANK dimensions with an array.
 */
Declarator cursor_declarator(CXCursor declaration);

/* Returns false if `type` is no arithmetic type that we know. */
bool type_to_scalar(CXType type, Scalar *scalar);

/* Reads the tokens, comments included, between two byte offsets. `end` may lie past the file. */
Tokens tokens_read(CXTranslationUnit clang, CXFile file, unsigned start, unsigned end);
void tokens_clear(Tokens *tokens);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tokens, tokens_clear)

Span tokens_span(const Tokens *tokens, unsigned index);
char *tokens_text(const Tokens *tokens, unsigned index);
bool tokens_is(const Tokens *tokens, unsigned index, const char *text);

/* Whether a line break without a backslash parts token `index` from the one before. */
bool tokens_starts_line(const Tokens *tokens, unsigned index);
