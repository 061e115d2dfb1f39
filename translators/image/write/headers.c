/*
 * A library's loops are in its headers, and the output is one file. So if a header has changed, all
 * of the user's take the place of their `#include`, and `#line` keeps their names and numbers.
 */
#include "translators/image/write/write.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct Files {
    const Unit *unit;
    GHashTable *edits;  /* by path */
    GArray *inclusions; /* of CXCursor, in the order in which the preprocessor met them */
    GHashTable *seen;   /* of paths */
};

static enum CXChildVisitResult add_inclusion(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                             CXClientData data)
{
    Files *files = data;
    CXFile included =
        cursor.kind == CXCursor_InclusionDirective ? clang_getIncludedFile(cursor) : NULL;

    if (included != NULL && cursor_is_users(cursor) &&
        !clang_Location_isInSystemHeader(
            clang_getLocationForOffset(files->unit->clang, included, 0))) {
        g_array_append_val(files->inclusions, cursor);
    }
    return CXChildVisit_Continue;
}

Files *files_new(const Unit *unit)
{
    Files *files = g_new(Files, 1);

    *files = (Files){
        unit, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
        g_array_new(FALSE, FALSE, sizeof(CXCursor)),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)
    };
    clang_visitChildren(clang_getTranslationUnitCursor(unit->clang), add_inclusion, files);
    return files;
}

void files_free(Files *files)
{
    g_hash_table_unref(files->edits);
    g_array_unref(files->inclusions);
    g_hash_table_unref(files->seen);
    g_free(files);
}

static char *identity_of(CXFile file)
{
    char *path = string_take(clang_File_tryGetRealPathName(file));

    if (*path == '\0') {
        g_free(path);
        path = string_take(clang_getFileName(file));
    }
    return path;
}

Edits *files_edits(Files *files, CXFile file)
{
    g_autofree char *path = identity_of(file);

    if (!g_hash_table_contains(files->edits, path)) {
        g_hash_table_insert(files->edits, g_strdup(path), edits_new());
    }
    return g_hash_table_lookup(files->edits, path);
}

static char *line_marker(CXFile file)
{
    g_autofree char *path = string_take(clang_getFileName(file));
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *escaped = g_strescape(name, NULL);

    return g_strdup_printf("#line 1 \"%s\"", escaped);
}

static void put_headers_in(Files *files, CXFile file);

/* Its edits are made the first time only; a header without a guard is then put in again as it is.
 */
static void append_header(Files *files, CXFile file, bool is_first, GString *out)
{
    size_t size = 0;
    const char *contents = clang_getFileContents(files->unit->clang, file, &size);
    g_autofree char *text = g_strndup(contents, size);
    g_autoptr(GArray) pragmas = unit_pragmas(files->unit, file);

    for (guint i = 0; is_first && i < pragmas->len; i++) {
        const Pragma *pragma = &g_array_index(pragmas, Pragma, i);

        if (g_str_equal(pragma->text, "once")) {
            edits_remove(files_edits(files, file), pragma->start, pragma->end);
        }
    }
    if (g_str_has_prefix(text, BYTE_ORDER_MARK)) {
        memset(text, ' ', strlen(BYTE_ORDER_MARK));
    }
    if (is_first) {
        put_headers_in(files, file);
    }
    edits_apply(files_edits(files, file), text, true, out);
}

static void put_headers_in(Files *files, CXFile file)
{
    g_autofree char *own_marker = line_marker(file);
    unsigned done = 0;

    for (guint i = 0; i < files->inclusions->len; i++) {
        CXCursor inclusion = g_array_index(files->inclusions, CXCursor, i);
        CXFile header = clang_getIncludedFile(inclusion);
        Span span = cursor_span(inclusion);

        if (!clang_File_isEqual(span.file, file) || span.start < done) {
            continue;
        }
        bool is_first = g_hash_table_add(files->seen, identity_of(header));
        g_autofree char *marker = line_marker(header);
        g_autoptr(GString) text = g_string_new(NULL);

        done = span.end;
        if (is_first || !clang_isFileMultipleIncludeGuarded(files->unit->clang, header)) {
            append_header(files, header, is_first, text);
            edits_add_line(files_edits(files, file), span.start, RANK_BEFORE, "%s\n%s\n%s", marker,
                           text->str, own_marker);
        }
        edits_remove(files_edits(files, file), span.start, span.end);
    }
}

void files_append(Files *files, const char *prologue, GString *out)
{
    Edits *own = files_edits(files, files->unit->file);

    if (g_hash_table_size(files->edits) > 1) {
        g_hash_table_add(files->seen, identity_of(files->unit->file));
        put_headers_in(files, files->unit->file);
    }
    edits_append_file(own, files->unit, prologue, out);
}
