/* Keeps a record for each source and build folder, and reads the fates of loops from a translator's
 * diagnostics. */
#include "harness/wrapper/fates.h"

#include "devices/base/protocol.h"
#include "harness/base/paths.h"
#include "results/base/json.h"

#include <stdlib.h>
#include <string.h>

#define DIAGNOSTIC                                                                                 \
    "^(?<path>[^\\n:]+):(?<line>\\d+)(:\\d+)?: (warning|note): (?<what>.*?)( of line "             \
    "(?<own>\\d+))? "                                                                              \
    "(?<fate>" TRANSLATED_PATTERN "|" MARK_ON_HOST ".*)$"

static char *records_folder(void)
{
    g_autofree char *cache = paths_cache();

    return g_build_filename(cache, "loops", NULL);
}

/* Returns NULL if the file cannot be read. */
static char *digest_of(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);

    return file != NULL
               ? g_compute_checksum_for_data(G_CHECKSUM_SHA256,
                                             (const guchar *)g_mapped_file_get_contents(file),
                                             g_mapped_file_get_length(file))
               : NULL;
}

void fates_record(const char *source, const char *log, const char *reason)
{
    g_autofree char *path = paths_absolute(source);
    g_autofree char *here = paths_absolute(".");
    g_autofree char *digest = digest_of(path);
    g_autofree char *folder = records_folder();
    g_autofree char *both = g_strjoin("\n", path, here, NULL);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);
    g_autofree char *file = g_build_filename(folder, name, NULL);
    json_auto_t *record = json_pack(
        "{s:I, s:o, s:o, s:s?, s:o, s:o}", "time_us", (json_int_t)g_get_real_time(), "source",
        json_from_text(path), "folder", json_from_text(here), "digest", digest, "log",
        json_from_text(log), "reason", json_from_text(reason != NULL ? reason : ""));
    g_autofree char *text = json_dumps(record, JSON_COMPACT);

    paths_write(file, text, NULL);
}

static void add_fate(GArray *fates, const char *path, unsigned line, char *text)
{
    Fate fate = { g_strdup(path), line, text, line > 0 && strstr(text, MARK_ON_HOST) == NULL };

    g_array_append_val(fates, fate);
}

/* A diagnostic stands where its reason is, which may be in a function that the loop calls. */
static void add_diagnosed(GArray *fates, const char *source, const GMatchInfo *match)
{
    g_autofree char *path = g_match_info_fetch_named(match, "path");
    g_autofree char *line = g_match_info_fetch_named(match, "line");
    g_autofree char *what = g_match_info_fetch_named(match, "what");
    g_autofree char *own = g_match_info_fetch_named(match, "own");
    g_autofree char *fate = g_match_info_fetch_named(match, "fate");
    g_autofree char *name = g_path_get_basename(path);
    bool is_elsewhere =
        *own != '\0' && !g_str_equal(own, line) && !g_str_has_prefix(fate, MARK_TRANSLATED);

    add_fate(fates, source, (unsigned)strtoul(*own != '\0' ? own : line, NULL, 10),
             is_elsewhere ? g_strdup_printf("%s %s (%s:%s)", what, fate, name, line)
                          : g_strjoin(" ", what, fate, NULL));
}

static void add_record(GArray *fates, const json_t *record, const GRegex *diagnostic)
{
    const char *source = json_text_at(record, "source");
    g_autofree char *digest = digest_of(source);
    g_autoptr(GMatchInfo) match = NULL;

    if (digest == NULL) {
        return;
    }
    if (!g_str_equal(digest, json_text_at(record, "digest"))) {
        add_fate(fates, source, 0, g_strdup("has changed since it was compiled"));
    } else if (*json_text_at(record, "reason") != '\0') {
        add_fate(fates, source, 0,
                 g_strconcat("was compiled as it is: ", json_text_at(record, "reason"), NULL));
    } else {
        for (g_regex_match(diagnostic, json_text_at(record, "log"), 0, &match);
             g_match_info_matches(match); g_match_info_next(match, NULL)) {
            add_diagnosed(fates, source, match);
        }
    }
}

static bool lies_under(const char *path, const char *folder)
{
    return g_str_has_prefix(path, folder) &&
           (path[strlen(folder)] == '/' || path[strlen(folder)] == '\0' || folder[1] == '\0');
}

static void keep_if_later(json_t *latest, json_t *record)
{
    const char *source = json_text_at(record, "source");

    if (json_integer_value(json_object_get(record, "time_us")) >=
        json_integer_value(json_object_get(json_object_get(latest, source), "time_us"))) {
        json_object_set(latest, source, record);
    }
}

static int compare_fates(const void *a, const void *b)
{
    const Fate *left = a;
    const Fate *right = b;
    int order = strcmp(left->path, right->path);

    return order != 0 ? order : (left->line > right->line) - (left->line < right->line);
}

static void fate_clear(void *fate)
{
    g_free(((Fate *)fate)->path);
    g_free(((Fate *)fate)->text);
}

GArray *fates_list(const char *folder)
{
    g_autofree char *top = paths_absolute(folder);
    g_autofree char *records = records_folder();
    g_autoptr(GPtrArray) names = paths_list(records);
    g_autoptr(GRegex) diagnostic =
        g_regex_new(DIAGNOSTIC, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    GArray *fates = g_array_new(FALSE, FALSE, sizeof(Fate));
    json_auto_t *latest = json_object();
    const char *source = NULL;
    json_t *kept = NULL;

    g_array_set_clear_func(fates, fate_clear);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(records, names->pdata[i], NULL);
        json_auto_t *record = json_load_file(path, 0, NULL);

        if (record != NULL && (lies_under(json_text_at(record, "source"), top) ||
                               lies_under(json_text_at(record, "folder"), top))) {
            keep_if_later(latest, record);
        }
    }
    json_object_foreach (latest, source, kept) {
        add_record(fates, kept, diagnostic);
    }

    g_array_sort(fates, compare_fates);
    return fates;
}
