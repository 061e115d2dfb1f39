/* Indexes declarations by name, and the children of statements by the variables that they name. */
#include "translators/clang/scopes.h"

#include "translators/clang/usage.h"

struct Scopes {
    GHashTable *names; /* by function, or for the file: a GArray of Declaration for each name */
    GHashTable *parts; /* by statement */
};

typedef struct {
    CXCursor cursor;
    Span span;
    unsigned scope_end;
} Declaration;

typedef struct {
    GHashTable *names;
    unsigned scope_end;
    bool is_file;
} Indexing;

static void parts_free(void *data)
{
    Parts *parts = data;

    g_array_unref(parts->cursors);
    g_hash_table_unref(parts->mentions);
    g_free(parts);
}

Scopes *scopes_new(void)
{
    Scopes scopes = { cursor_table_new((GDestroyNotify)g_hash_table_unref),
                      cursor_table_new(parts_free) };

    return g_memdup2(&scopes, sizeof scopes);
}

void scopes_free(Scopes *scopes)
{
    g_hash_table_unref(scopes->names);
    g_hash_table_unref(scopes->parts);
    g_free(scopes);
}

static enum CXChildVisitResult add_declarations(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                                CXClientData data)
{
    const Indexing *indexing = data;

    if (cursor.kind == CXCursor_VarDecl || cursor.kind == CXCursor_ParmDecl ||
        cursor.kind == CXCursor_EnumConstantDecl || cursor.kind == CXCursor_UnexposedDecl) {
        g_autofree char *name = cursor_name(cursor);
        GArray *known = g_hash_table_lookup(indexing->names, name);
        Declaration declaration = { cursor, cursor_span(cursor), indexing->scope_end };

        if (known == NULL) {
            known = g_array_new(FALSE, FALSE, sizeof declaration);
            g_hash_table_insert(indexing->names, g_steal_pointer(&name), known);
        }
        g_array_append_val(known, declaration);
    }
    if (cursor.kind == CXCursor_DeclStmt || cursor.kind == CXCursor_EnumDecl ||
        cursor.kind == CXCursor_UnexposedDecl /* `auto [a, b]` */) {
        return CXChildVisit_Recurse;
    }
    if (!indexing->is_file && !clang_isDeclaration(cursor.kind)) {
        clang_visitChildren(cursor, add_declarations,
                            &(Indexing){ indexing->names, cursor_span(cursor).end, false });
    }
    return CXChildVisit_Continue;
}

/* Returns NULL if there are none. */
static const GArray *declarations_of(Scopes *scopes, CXCursor owner, const char *name)
{
    GHashTable *names = g_hash_table_lookup(scopes->names, &owner);

    if (names == NULL) {
        names =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
        clang_visitChildren(owner, add_declarations,
                            &(Indexing){ names, G_MAXUINT, clang_isTranslationUnit(owner.kind) });
        cursor_table_insert(scopes->names, owner, names);
    }
    return g_hash_table_lookup(names, name);
}

CXCursor scopes_definition(Scopes *scopes, CXCursor variable)
{
    g_autofree char *name = cursor_name(variable);
    CXCursor definition = clang_getCursorDefinition(variable);
    const GArray *known = declarations_of(
        scopes, clang_getTranslationUnitCursor(clang_Cursor_getTranslationUnit(variable)), name);

    for (guint i = known != NULL ? known->len : 0; clang_Cursor_isNull(definition) && i-- > 0;) {
        CXCursor other = g_array_index(known, Declaration, i).cursor;

        definition = clang_Cursor_getStorageClass(other) != CX_SC_Extern ? other : definition;
    }
    return definition;
}

/* The last declaration whose scope is around the place hides the others. */
static CXCursor look_up(Scopes *scopes, CXCursor owner, Span place, const char *name)
{
    const GArray *known = declarations_of(scopes, owner, name);

    for (guint i = known != NULL ? known->len : 0; i-- > 0;) {
        const Declaration *own = &g_array_index(known, Declaration, i);
        bool is_around = own->span.start < place.start && place.start < own->scope_end;

        if (is_around ||
            (own->scope_end == G_MAXUINT && !clang_File_isEqual(own->span.file, place.file))) {
            return clang_getCanonicalCursor(own->cursor);
        }
    }
    return clang_getNullCursor();
}

CXCursor scopes_resolve(Scopes *scopes, CXCursor function, CXCursor statement, const char *name)
{
    CXCursor found = look_up(scopes, function, cursor_span(statement), name);

    return !clang_Cursor_isNull(found)
               ? found
               : look_up(scopes,
                         clang_getTranslationUnitCursor(clang_Cursor_getTranslationUnit(function)),
                         cursor_span(statement), name);
}

bool scopes_can_name(Scopes *scopes, CXCursor function, CXCursor statement, CXCursor variable)
{
    g_autofree char *name = cursor_name(variable);

    return *name != '\0' && clang_equalCursors(scopes_resolve(scopes, function, statement, name),
                                               clang_getCanonicalCursor(variable));
}

typedef struct {
    Parts *parts;
    guint index;
} Child;

static enum CXChildVisitResult add_mentions(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                            CXClientData data)
{
    const Child *child = data;
    Parts *parts = child->parts;
    CXCursor variable =
        cursor.kind == CXCursor_DeclRefExpr ? usage_variable(cursor) : clang_getNullCursor();

    parts->has_labels |= cursor.kind == CXCursor_LabelStmt || cursor.kind == CXCursor_CXXTryStmt;
    if (cursor.kind == CXCursor_BreakStmt || cursor.kind == CXCursor_ContinueStmt) {
        parts->first_leaving = MIN(parts->first_leaving, child->index);
    }
    if (!clang_Cursor_isNull(variable)) {
        GArray *indices = g_hash_table_lookup(parts->mentions, &variable);

        if (indices == NULL) {
            indices = g_array_new(FALSE, FALSE, sizeof(guint));
            cursor_table_insert(parts->mentions, variable, indices);
        }
        g_array_append_vals(indices, &child->index, 1);
    }
    return CXChildVisit_Recurse;
}

const Parts *scopes_parts(Scopes *scopes, CXCursor statement)
{
    Parts *parts = g_hash_table_lookup(scopes->parts, &statement);

    if (parts == NULL) {
        parts = g_new0(Parts, 1);
        parts->cursors = cursor_children(statement);
        parts->first_leaving = parts->cursors->len;
        parts->mentions = cursor_table_new((GDestroyNotify)g_array_unref);
        for (Child child = { parts, 0 }; child.index < parts->cursors->len; child.index++) {
            CXCursor cursor = g_array_index(parts->cursors, CXCursor, child.index);

            add_mentions(cursor, statement, &child);
            clang_visitChildren(cursor, add_mentions, &child);
        }
        cursor_table_insert(scopes->parts, statement, parts);
    }
    return parts;
}

guint parts_next_mention(const Parts *parts, CXCursor variable, guint first)
{
    const GArray *indices = g_hash_table_lookup(parts->mentions, &variable);
    guint count = indices != NULL ? indices->len : 0;
    guint low = 0;

    for (guint high = count; low < high;) {
        guint middle = low + (high - low) / 2;

        if (g_array_index(indices, guint, middle) < first) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < count ? g_array_index(indices, guint, low) : parts->cursors->len;
}
