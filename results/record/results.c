/* Reads a results file, and holds its lines. */
#include "results/record/results.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static void finding_free(void *finding)
{
    json_decref(((Finding *)finding)->line);
    g_free(finding);
}

static void add_origin(Results *results, const json_t *run)
{
    Origin origin = origin_of(run);

    g_ptr_array_add(results->origins, g_memdup2(&origin, sizeof origin));
}

Results *results_new(void)
{
    Results *results = g_new0(Results, 1);

    results->runs = json_array();
    results->origins = g_ptr_array_new_with_free_func(g_free);
    results->cells = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    results->findings = g_ptr_array_new_with_free_func(finding_free);
    add_origin(results, NULL);
    return results;
}

bool results_add(Results *results, json_t *line, GError **error)
{
    const Origin *origin = results->origins->pdata[results->origins->len - 1];
    const char *type = json_text_at(line, "type");

    if (g_str_equal(type, "run")) {
        if (json_number_at(line, "format") > RESULTS_FORMAT) {
            return results_fail(
                error, "format %g is newer than this version reads (%d); upgrade Breakeven",
                json_number_at(line, "format"), RESULTS_FORMAT);
        }
        json_array_append(results->runs, line);
        add_origin(results, line);
    } else if (g_str_equal(type, "result")) {
        Result *result = result_from_json(line, error);

        if (result == NULL) {
            return false;
        }
        result->origin = origin;
        g_ptr_array_add(results->cells, result);
    } else if (*type != '\0') {
        Finding finding = { json_incref(line), origin };

        g_ptr_array_add(results->findings, g_memdup2(&finding, sizeof finding));
    } else {
        return results_fail(error, "the line has no 'type'");
    }
    return true;
}

const char *results_baseline(const Results *results)
{
    for (size_t i = json_array_size(results->runs); i-- > 0;) {
        const char *baseline = json_text_at(json_array_get(results->runs, i), "baseline");

        if (*baseline != '\0') {
            return baseline;
        }
    }
    return "serial";
}

static bool read_line(Results *results, json_t *lines, const char *text, size_t length,
                      const char *place, GError **error)
{
    size_t mark = g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0;
    json_error_t problem;

    if (strspn(text + mark, " \t\r\n") == length - mark) {
        return true;
    }
    g_autoptr(json_t) line = json_loadb(text + mark, length - mark, 0, &problem);
    if (line == NULL && text[length - 1] != '\n') {
        results->warning = g_strdup_printf("%s: the last line is cut off, and is left out", place);
        return true;
    }
    if (line == NULL) {
        results_fail(error, "%s: the line is damaged: %s", place, problem.text);
        return false;
    }
    if (!results_add(results, line, error)) {
        g_prefix_error(error, "%s: ", place);
        return false;
    }
    if (lines != NULL) {
        json_array_append(lines, line);
    }
    return true;
}

Results *results_read(const char *folder, json_t *lines, GError **error)
{
    g_autofree char *path = g_build_filename(folder, RESULTS_FILE, NULL);
    g_autoptr(Results) results = results_new();
    g_autoptr(FILE) file = fopen(path, "re");
    g_autofree char *text = NULL;
    size_t capacity = 0;
    ssize_t length = 0;

    if (file == NULL) {
        results_fail(error, "cannot read '%s': %s", path, g_strerror(errno));
        return NULL;
    }
    for (size_t number = 1; (length = getline(&text, &capacity, file)) > 0; number++) {
        g_autofree char *place = g_strdup_printf("%s:%zu", path, number);

        if (!read_line(results, lines, text, (size_t)length, place, error)) {
            return NULL;
        }
    }
    if (ferror(file)) {
        results_fail(error, "cannot read '%s': %s", path, g_strerror(errno));
        return NULL;
    }
    return g_steal_pointer(&results);
}

Results *results_load(const char *folder, GError **error)
{
    g_autoptr(Results) results = results_read(folder, NULL, error);

    if (results != NULL && results->cells->len == 0) {
        results_fail(error, "'%s/" RESULTS_FILE "' holds no results", folder);
        return NULL;
    }
    return g_steal_pointer(&results);
}

void results_free(Results *results)
{
    if (results == NULL) {
        return;
    }
    json_decref(results->runs);
    g_ptr_array_unref(results->findings);
    g_ptr_array_unref(results->cells);
    g_ptr_array_unref(results->origins);
    g_free(results->warning);
    g_free(results);
}

bool run_has_purpose(const json_t *run, const char *purpose)
{
    return g_str_equal(json_text_at(run, "purpose"), purpose);
}

const json_t *results_last_run(const Results *results, const char *purpose)
{
    for (size_t i = json_array_size(results->runs); i-- > 0;) {
        if (run_has_purpose(json_array_get(results->runs, i), purpose)) {
            return json_array_get(results->runs, i);
        }
    }
    return NULL;
}
