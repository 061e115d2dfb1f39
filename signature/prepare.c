/* Makes the copy of a source file that variants are built from. */
#include "signature/prepare.h"

#include "signature/entry.h"
#include "signature/notes.h"

#include <string.h>

/* Blanks out the specifiers that keep a declaration local. Returns whether `static` was one. */
static bool blank_specifiers(GString *text, const Unit *unit, CXCursor declaration)
{
    static const char *const local[] = { "static", "inline", "__inline", "__inline__", NULL };
    Span span = cursor_span(declaration);
    unsigned name_offset = 0;
    bool was_static = false;

    if (!clang_File_isEqual(span.file, unit->file)) {
        return false;
    }
    clang_getExpansionLocation(clang_getCursorLocation(declaration), NULL, NULL, NULL,
                               &name_offset);
    g_auto(Tokens) tokens = tokens_read(unit->clang, span.file, span.start, name_offset);
    for (unsigned i = 0; i < tokens.count; i++) {
        g_autofree char *word = tokens_text(&tokens, i);
        Span token = tokens_span(&tokens, i);

        if (g_strv_contains(local, word)) {
            memset(text->str + token.start, ' ', token.end - token.start);
            was_static = was_static || g_str_equal(word, "static");
        }
    }
    return was_static;
}

void prepare_export(GString *text, const Unit *unit, CXCursor function)
{
    g_autoptr(GArray) declarations = cursor_children(clang_getTranslationUnitCursor(unit->clang));
    g_autoptr(GString) edited = g_string_new(text->str);
    bool static_remains = false;

    for (guint i = 0; i < declarations->len; i++) {
        CXCursor declaration = g_array_index(declarations, CXCursor, i);

        if (declaration.kind == CXCursor_FunctionDecl &&
            clang_equalCursors(clang_getCursorDefinition(declaration), function) &&
            !blank_specifiers(edited, unit, declaration) &&
            clang_Cursor_getStorageClass(declaration) == CX_SC_Static) {
            static_remains = true;
        }
    }
    if (!static_remains) {
        g_string_assign(text, edited->str);
        return;
    }
    /* The `static` hides in a macro or a header, so the assembler is asked instead. */
    g_autofree char *name = cursor_name(function);
    g_string_append_printf(text,
                           "__attribute__((used)) static __typeof__(%s) *breakeven_keep_%s = %s;\n"
                           "__asm__(\".globl %s\");\n",
                           name, name, name, name);
}

void prepare_hide_main(GString *text, const Unit *unit, CXCursor entry)
{
    CXCursor program = entry_lookup(unit, "main");
    Span span = cursor_span(program);

    if (!clang_Cursor_isNull(program) && !clang_equalCursors(program, entry) &&
        clang_equalCursors(program, clang_getCanonicalCursor(program)) &&
        clang_File_isEqual(span.file, unit->file) &&
        g_str_has_prefix(text->str + span.start, "int")) {
        g_string_insert(text, (gssize)span.start, "static ");
    }
}

void prepare_append_notes(GString *text, const GPtrArray *notes)
{
    for (guint i = 0; i < notes->len; i++) {
        const Note *note = notes->pdata[i];

        if (note->kind == NOTE_SHAPE || note->kind == NOTE_SCRATCH) {
            g_autofree char *line = g_strdelimit(g_strdup(note->text), "\r\n", ' ');

            g_string_append_printf(text, "#pragma breakeven %s %s\n",
                                   note->kind == NOTE_SHAPE ? "shape" : "scratch", line);
        }
    }
}
