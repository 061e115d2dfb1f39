/* Collects changes to a text, and makes them. */
#include "signature/clang/edits.h"

#include <string.h>

/* A statement's `;` is no further than this from where libclang has it end. */
#define MAX_TAIL_BYTES 4096

typedef struct {
    unsigned at;
    unsigned end; /* of what is removed */
    Rank rank;
    bool is_line;
    char *text;
} Edit;

static void edit_clear(void *edit)
{
    g_free(((Edit *)edit)->text);
}

Edits *edits_new(void)
{
    Edits *edits = g_array_new(FALSE, FALSE, sizeof(Edit));

    g_array_set_clear_func(edits, edit_clear);
    return edits;
}

void edits_add_line(Edits *edits, unsigned at, Rank rank, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    Edit edit = { at, at, rank, true, g_strdup_vprintf(format, args) };
    va_end(args);
    g_array_append_val(edits, edit);
}

void edits_add_text(Edits *edits, unsigned at, const char *text)
{
    Edit edit = { at, at, RANK_WITHIN, false, g_strdup(text) };

    g_array_append_val(edits, edit);
}

void edits_remove(Edits *edits, unsigned start, unsigned end)
{
    Edit edit = { start, end, RANK_WITHIN + 1, false, g_strdup("") };

    g_array_append_val(edits, edit);
}

static int compare_edits(const void *a, const void *b)
{
    const Edit *left = a;
    const Edit *right = b;

    return left->at != right->at ? (left->at > right->at) - (left->at < right->at)
                                 : (int)left->rank - (int)right->rank;
}

typedef struct {
    const char *text;
    bool keeps_lines;
    GString *out;
    unsigned done; /* bytes of the text */
    unsigned line; /* that those end on */
    bool is_off;   /* the compiler's count of lines is */
} Writer;

static void skip_to(Writer *writer, unsigned offset)
{
    for (; writer->done < offset; writer->done++) {
        writer->line += writer->text[writer->done] == '\n';
    }
}

static void end_line(GString *out)
{
    while (out->len > 0 && strchr(" \t", out->str[out->len - 1]) != NULL) {
        g_string_truncate(out, out->len - 1);
    }
    g_string_append(out, out->len == 0 || out->str[out->len - 1] == '\n' ? "" : "\n");
}

static void restore_line_numbers(Writer *writer)
{
    if (writer->is_off && writer->keeps_lines) {
        end_line(writer->out);
        g_string_append_printf(writer->out, "#line %u\n", writer->line);
    }
    writer->is_off = false;
}

static void copy_to(Writer *writer, unsigned offset)
{
    if (offset > writer->done) {
        restore_line_numbers(writer);
        g_string_append_len(writer->out, writer->text + writer->done, offset - writer->done);
        skip_to(writer, offset);
    }
}

static unsigned blanks_before(const Writer *writer, unsigned offset)
{
    unsigned start = offset;

    while (start > writer->done && strchr(" \t", writer->text[start - 1]) != NULL) {
        start--;
    }
    return start;
}

static void write_line(Writer *writer, const Edit *edit)
{
    unsigned start = blanks_before(writer, MAX(edit->at, writer->done));
    int indent = *edit->text == '#' ? 0 : (int)(MAX(edit->at, start) - start);

    copy_to(writer, start);
    end_line(writer->out);
    g_string_append_printf(writer->out, "%.*s%s\n", indent, writer->text + start, edit->text);
    writer->is_off = true;
}

/* What had a line to itself takes that line with it. */
static void remove_text(Writer *writer, const Edit *edit)
{
    unsigned start = blanks_before(writer, edit->at);
    unsigned end = edit->end + (unsigned)strspn(writer->text + edit->end, " \t\r");
    bool is_whole = (start == 0 || writer->text[start - 1] == '\n') && writer->text[end] == '\n';

    copy_to(writer, is_whole ? start : edit->at);
    skip_to(writer, is_whole ? end + 1 : edit->end);
    writer->is_off = true;
}

void edits_apply(Edits *edits, const char *text, bool keeps_lines, GString *out)
{
    Writer writer = { .text = text, .keeps_lines = keeps_lines, .out = out, .line = 1 };

    g_array_sort(edits, compare_edits);
    for (guint i = 0; i < edits->len; i++) {
        const Edit *edit = &g_array_index(edits, Edit, i);

        if (edit->is_line) {
            write_line(&writer, edit);
        } else if (edit->end > edit->at) {
            remove_text(&writer, edit);
        } else {
            copy_to(&writer, edit->at);
            restore_line_numbers(&writer);
            g_string_append(out, edit->text);
        }
    }
    copy_to(&writer, (unsigned)strlen(text));
}

void edits_append_file(Edits *edits, const Unit *unit, const char *prologue, GString *out)
{
    static const char leniency[] =
        "#pragma GCC diagnostic ignored \"-Wdangling-else\"\n"
        "#pragma GCC diagnostic ignored \"-Wmisleading-indentation\"\n"
        "#pragma GCC diagnostic ignored \"-Wunknown-pragmas\"\n"
        "#pragma GCC diagnostic push\n"
        "#ifdef __cplusplus\n#pragma GCC diagnostic ignored \"-Wnarrowing\"\n"
        "#pragma GCC diagnostic ignored \"-Wmissing-field-initializers\"\n#endif\n"
        "#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n"
        "#pragma GCC diagnostic ignored \"-Wparentheses\"\n"
        "#pragma GCC diagnostic ignored \"-Wtype-limits\"\n"
        "#pragma GCC diagnostic ignored \"-Wunused-parameter\"\n"
        "#pragma GCC diagnostic ignored \"-Wunused-variable\"\n";
    g_autofree char *name = g_path_get_basename(unit->path);
    g_autofree char *escaped = g_strescape(name, NULL);

    g_string_append_printf(out, "%s%s\n#pragma GCC diagnostic pop\n#line 1 \"%s\"\n", leniency,
                           prologue, escaped);
    edits_apply(edits, unit->text, true, out);
}

unsigned statement_end(const Unit *unit, CXCursor statement)
{
    Span span = cursor_span(statement);
    unsigned least = 0;
    unsigned last_end = 0;
    int depth = 0;

    /* libclang's extent leaves out a last `;`, and may end inside a macro's arguments. */
    clang_getFileLocation(clang_getRangeEnd(clang_getCursorExtent(statement)), NULL, NULL, NULL,
                          &least);
    g_auto(Tokens) tokens =
        tokens_read(unit->clang, span.file, span.start, span.end + MAX_TAIL_BYTES);

    for (unsigned i = 0; i < tokens.count; i++) {
        bool is_last = tokens_span(&tokens, i).end >= least;
        bool was_outside = depth == 0;

        depth += tokens_is(&tokens, i, "(") - tokens_is(&tokens, i, ")");
        if (depth == 0 && is_last &&
            (tokens_is(&tokens, i, ";") ||
             (tokens_is(&tokens, i, "}") && tokens_span(&tokens, i).end == least))) {
            return tokens_span(&tokens, i).end;
        }
        if (clang_getTokenKind(tokens.items[i]) == CXToken_Comment) {
            continue;
        }
        if (was_outside && tokens_span(&tokens, i).start >= MAX(span.end, least)) {
            return last_end; /* a macro brought its own */
        }
        last_end = tokens_span(&tokens, i).end;
    }
    return 0;
}
