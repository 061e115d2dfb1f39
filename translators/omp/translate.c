/* Takes each `parallel for` of a file through the front end, the passes and the emitters. */
#include "translators/omp/translate.h"

#include "devices/protocol.h"
#include "translators/core/emit.h"
#include "translators/core/passes.h"
#include "translators/omp/rewrite.h"

typedef struct {
    const Source *source;
    Translation *translation;
    CXCursor function;
    GPtrArray *regions; /* of this function */
    GPtrArray *visited; /* Marks */
} Search;

static const char *find_obstacle(const Search *search, CXCursor statement, const Mark *mark)
{
    if (mark->directive->obstacle != NULL) {
        return mark->directive->obstacle;
    }
    if (!clang_File_isEqual(mark->file, search->source->unit->file)) {
        return "it is in a header, which is not rewritten";
    }
    return statement.kind != CXCursor_ForStmt ? "another pragma stands on its loop" : NULL;
}

static void consider(const Search *search, CXCursor statement, const Mark *mark)
{
    const char *obstacle = find_obstacle(search, statement, mark);
    g_autofree char *name =
        g_strdup_printf("breakeven_loop_%u", search->translation->n_offloaded + 1);
    char *warning = NULL;
    Region *region = NULL;

    if (obstacle != NULL) {
        warning =
            region_warning(search->source, mark, mark_location(search->source, mark), obstacle);
    } else {
        region = region_lower(search->source, search->function, statement, mark, name, &warning);
    }
    if (region != NULL) {
        g_ptr_array_add(search->regions, region);
        search->translation->n_offloaded++;
    } else {
        g_ptr_array_add(search->translation->warnings, warning);
    }
}

/* These only order the threads that some other directive starts. */
static bool is_synchronisation(const Directive *directive)
{
    static const char *const names[] = { "atomic",   "critical",      "barrier", "flush",
                                         "taskwait", "threadprivate", NULL };

    return directive->kind == DIRECTIVE_HINT || g_strv_contains(names, directive->name);
}

/* What is inside a parallel construct shares its fate, so the search stops there. */
static enum CXChildVisitResult find_regions(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                            CXClientData data)
{
    const Search *search = data;
    g_autoptr(GPtrArray) marks = source_marks_of(search->source, cursor);
    unsigned start = cursor_span(cursor).start;

    for (guint i = 0; i < marks->len; i++) {
        const Mark *mark = marks->pdata[i];

        if (mark->pragma.next == start && mark->directive != NULL &&
            !is_synchronisation(mark->directive)) {
            if (!g_ptr_array_find(search->visited, mark,
                                  NULL)) { /* a macro may make several statements */
                g_ptr_array_add(search->visited, (Mark *)mark);
                consider(search, cursor, mark);
            }
            return CXChildVisit_Continue;
        }
    }
    return marks->len > 0 ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

static bool emit_region(const Source *source, const Region *region, const TranslateOptions *options,
                        GString *generated, GError **error)
{
    g_autofree char *file = g_path_get_basename(source->unit->path);
    g_autofree char *origin = g_strdup_printf("%s:%u", file, region->mark->pragma.line);

    if (!passes_run(region->module, passes_for_opencl, options->trace, error)) {
        g_prefix_error(error, "%s: a fault in the translator: ", origin);
        return false;
    }
    g_autofree char *code = emit_host(region->module, origin);
    g_string_append_printf(generated, "\n%s", code);
    return true;
}

static void warn_if_unsure(const Search *search)
{
    if (search->visited->len == 0 &&
        g_hash_table_contains(search->source->unsure, &search->function)) {
        g_ptr_array_add(search->translation->warnings,
                        unit_diagnostic(search->source->unit,
                                        clang_getCursorLocation(search->function), "warning",
                                        "this function " MARK_ON_HOST
                                        "a macro or _Pragma makes its OpenMP directives"));
    }
}

Translation *translate(const Source *source, const TranslateOptions *options, GError **error)
{
    g_autoptr(Translation) translation = g_new0(Translation, 1);
    g_autoptr(GArray) functions = unit_functions(source->unit);
    g_autoptr(GPtrArray) regions = g_ptr_array_new_with_free_func((GDestroyNotify)region_free);
    g_autoptr(GPtrArray) stretches = g_ptr_array_new_with_free_func((GDestroyNotify)stretch_free);
    g_autoptr(GString) generated = g_string_new(NULL);

    translation->warnings = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < functions->len; i++) {
        g_autoptr(GPtrArray) own = g_ptr_array_new();
        g_autoptr(GPtrArray) visited = g_ptr_array_new();
        Search search = { source, translation, g_array_index(functions, CXCursor, i), own,
                          visited };

        clang_visitChildren(cursor_last_child(search.function), find_regions, &search);
        warn_if_unsure(&search);
        residency_find(source, search.function, own, options->plans_transfers, stretches);
        g_ptr_array_extend(regions, own, NULL, NULL);
    }
    for (guint i = 0; i < regions->len; i++) {
        if (!emit_region(source, regions->pdata[i], options, generated, error)) {
            return NULL;
        }
    }
    translation->text = rewrite_source(source, generated->str, stretches);
    return g_steal_pointer(&translation);
}

void translation_free(Translation *translation)
{
    if (translation == NULL) {
        return;
    }
    g_ptr_array_unref(translation->warnings);
    g_free(translation->text);
    g_free(translation);
}
