/* Finds the function to capture, and the globals that it and all that it calls use, in any file. */
#include "harness/capture/callee.h"

#include "harness/base/error.h"
#include "signature/base/text.h"
#include "signature/entry.h"
#include "signature/globals.h"

typedef struct {
    CXCursor param;
    CXType type;
} Conversion;

static const CXType no_type = { CXType_Invalid, { NULL, NULL } };

static bool add_unit(Callee *callee, const char *path, const SourceOptions *source, GError **error)
{
    g_autofree char *text = text_load(path, error);
    Unit *unit =
        text != NULL ? unit_parse(path, text, (const char *const *)source->cppflags, error) : NULL;

    if (unit != NULL) {
        g_ptr_array_add(callee->units, unit);
    }
    return unit != NULL;
}

static bool add_other_units(Callee *callee, const SourceOptions *source, GError **error)
{
    char **path = callee->units->len == 1 ? source->extra_sources : NULL;
    bool ok = true;

    for (; ok && path != NULL && *path != NULL; path++) {
        ok = !g_str_has_suffix(*path, ".c") || add_unit(callee, *path, source, error);
    }
    return ok;
}

static bool is_untyped_pointer(CXType type)
{
    return clang_getCanonicalType(clang_getPointeeType(type)).kind == CXType_Void;
}

static enum CXChildVisitResult find_conversion(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                               CXClientData data)
{
    Conversion *conversion = data;
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    CXCursor operand =
        cursor_strip(cursor.kind == CXCursor_CStyleCastExpr ? cursor_last_child(cursor) : cursor);

    if (clang_isExpression(cursor.kind) && type.kind == CXType_Pointer &&
        !is_untyped_pointer(type) && operand.kind == CXCursor_DeclRefExpr &&
        clang_equalCursors(clang_getCursorReferenced(operand), conversion->param)) {
        conversion->type = type;
        return CXChildVisit_Break;
    }
    return CXChildVisit_Recurse;
}

static void add_params(Callee *callee)
{
    for (int i = 0; i < callee->n_params; i++) {
        Conversion conversion = { clang_Cursor_getArgument(callee->function, (unsigned)i),
                                  no_type };

        if (is_untyped_pointer(clang_getCanonicalType(clang_getCursorType(conversion.param)))) {
            clang_visitChildren(callee->function, find_conversion, &conversion);
        }
        regions_add_root(callee->regions, conversion.param, HOME_PARAMETER, i, conversion.type);
    }
    if (callee->has_result) {
        regions_add_root(callee->regions, callee->function, HOME_RESULT, 0, no_type);
    }
}

static bool is_listed(const Callee *callee, CXCursor declaration)
{
    g_autofree char *name = cursor_name(declaration);
    bool is = false;

    for (guint i = 0; !is && i < callee->addressed->len; i++) {
        CXCursor other = g_array_index(callee->addressed, CXCursor, i);
        g_autofree char *other_name = cursor_name(other);

        is =
            clang_equalCursors(other, declaration) ||
            (g_str_equal(name, other_name) && clang_getCursorLinkage(other) == CXLinkage_External &&
             clang_getCursorLinkage(declaration) == CXLinkage_External);
    }
    return is;
}

unsigned callee_declarator_end(const Callee *callee, CXCursor variable)
{
    const Unit *unit = callee_unit(callee);
    g_autofree char *name = cursor_name(variable);
    Span span = cursor_span(variable);
    unsigned start = 0;
    int depth = 0;

    if (clang_getCursorLinkage(variable) != CXLinkage_NoLinkage ||
        clang_getCursorTLSKind(variable) != CXTLS_None ||
        !clang_File_isEqual(span.file, unit->file)) {
        return 0;
    }
    clang_getExpansionLocation(clang_getCursorLocation(variable), NULL, NULL, NULL, &start);
    g_auto(Tokens) tokens = tokens_read(unit->clang, span.file, start, span.end);

    if (tokens.count == 0 || !tokens_is(&tokens, 0, name)) {
        return 0;
    }
    for (unsigned i = 1; i < tokens.count; i++) {
        depth += tokens_is(&tokens, i, "[") - tokens_is(&tokens, i, "]");
        if (depth == 0 && (tokens_is(&tokens, i, "=") || tokens_is(&tokens, i, "__attribute__"))) {
            return tokens_span(&tokens, i).start;
        }
    }
    return span.end;
}

/* Whether the end of the function's own file can name it, if need be by a label that it is given.
 */
static bool is_in_reach(const Callee *callee, CXCursor declaration)
{
    enum CXLinkageKind linkage = clang_getCursorLinkage(declaration);

    return linkage == CXLinkage_External ||
           (clang_Cursor_getTranslationUnit(declaration) == callee_unit(callee)->clang &&
            (linkage == CXLinkage_Internal || callee_declarator_end(callee, declaration) > 0));
}

static bool add_global(Callee *callee, CXCursor variable, GError **error)
{
    CXCursor definition = clang_getCursorDefinition(variable);

    if (global_is_constant(variable) && clang_getCursorType(variable).kind != CXType_Pointer) {
        return true;
    }
    if (!is_in_reach(callee, variable)) {
        g_autofree char *name = cursor_name(variable);
        g_autofree char *file = string_take(clang_getFileName(cursor_span(variable).file));

        return global_is_constant(variable) ||
               harness_fail(error,
                            "%s:%u: the call uses the static variable '%s', which cannot be "
                            "captured from outside its file, header or macro; declare it at the "
                            "top level, without 'static'",
                            file, cursor_span(variable).line, name);
    }
    if (!is_listed(callee, variable)) {
        regions_add_root(callee->regions, clang_Cursor_isNull(definition) ? variable : definition,
                         HOME_GLOBAL, (int)callee->addressed->len, no_type);
        g_array_append_val(callee->addressed, variable);
    }
    return true;
}

/* It adds to `roots` the definitions, in other files, of what they call. */
static bool add_globals(Callee *callee, GArray *roots, const SourceOptions *source, GError **error)
{
    g_autoptr(GHashTable) sought = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) globals = NULL;
    bool ok = true;

    for (guint n_roots = 0; ok && n_roots < roots->len;) {
        g_autoptr(GPtrArray) undefined = g_ptr_array_new_with_free_func(g_free);

        n_roots = roots->len;
        g_clear_pointer(&globals, g_array_unref);
        globals = globals_used(roots, undefined);
        ok = undefined->len == 0 || add_other_units(callee, source, error);
        for (guint i = 0; i < undefined->len; i++) {
            for (guint u = g_hash_table_add(sought, g_strdup(undefined->pdata[i])) ? 0 : G_MAXUINT;
                 u < callee->units->len; u++) {
                CXCursor definition = entry_lookup(callee->units->pdata[u], undefined->pdata[i]);

                g_array_append_vals(roots, &definition,
                                    clang_getCursorLinkage(definition) == CXLinkage_External);
            }
        }
    }
    for (guint i = 0; ok && globals != NULL && i < globals->len; i++) {
        ok = add_global(callee, g_array_index(globals, Global, i).variable, error);
    }
    return ok && regions_close(callee->regions, error);
}

static bool add_functions(Callee *callee, const SourceOptions *source, GError **error)
{
    g_autoptr(GArray) roots = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    bool ok = add_other_units(callee, source, error);

    for (guint u = 0; ok && u < callee->units->len; u++) {
        g_autoptr(GArray) functions = globals_addressed_functions(
            clang_getTranslationUnitCursor(((const Unit *)callee->units->pdata[u])->clang));

        for (guint i = 0; i < functions->len; i++) {
            CXCursor function = g_array_index(functions, CXCursor, i);

            if (is_in_reach(callee, function) && !is_listed(callee, function)) {
                g_array_append_val(callee->addressed, function);
                g_array_append_val(roots, function);
            }
        }
    }
    return ok && add_globals(callee, roots, source, error);
}

Callee *callee_read(const Workload *workload, GError **error)
{
    g_autoptr(Callee) callee = g_new0(Callee, 1);
    g_autoptr(GArray) roots = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    const SourceOptions *source = workload->source;

    callee->units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free);
    callee->addressed = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    callee->regions = regions_new();
    if (!add_unit(callee, workload->signature->path, source, error) ||
        !entry_find(callee_unit(callee), source->entry, &callee->function, error)) {
        return NULL;
    }
    callee->name = cursor_name(callee->function);
    callee->n_params = clang_Cursor_getNumArguments(callee->function);
    callee->has_result =
        clang_getCanonicalType(clang_getCursorResultType(callee->function)).kind != CXType_Void;
    if (callee->n_params >= MAX_PARAMS ||
        (callee->n_params > 0 && clang_Cursor_isVariadic(callee->function))) {
        harness_fail(error, "'%s' must take a fixed list of under %d parameters", callee->name,
                     MAX_PARAMS);
        return NULL;
    }
    add_params(callee);
    g_array_append_val(roots, callee->function);
    return add_globals(callee, roots, source, error) &&
                   (!callee->regions->has_functions || add_functions(callee, source, error))
               ? g_steal_pointer(&callee)
               : NULL;
}

void callee_free(Callee *callee)
{
    regions_free(callee->regions);
    g_array_unref(callee->addressed);
    g_ptr_array_unref(callee->units);
    g_free(callee->name);
    g_free(callee);
}
