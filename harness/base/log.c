/* Picks out of a program's output what belongs in a cell's reason. */
#include "harness/base/log.h"

#include <string.h>

#define FIRST_LINES 12
#define LAST_LINES 6
#define MAX_LINE_BYTES 1000
#define MAX_MARKED_BYTES 8000
#define MAX_WARNINGS 200

void log_append_line(GString *reason, const char *line)
{
    if (*line != '\0') {
        g_string_append_printf(reason, "%s%s", reason->len > 0 ? "\n" : "", line);
    }
}

void log_append_marked(GString *reason, const char *log, const char *mark)
{
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);

    for (char **line = lines; *line != NULL && reason->len < MAX_MARKED_BYTES; line++) {
        if (strstr(*line, mark) != NULL && strstr(reason->str, *line) == NULL) {
            log_append_line(reason, *line);
        }
    }
}

void log_append_excerpt(GString *reason, const char *log)
{
    g_autofree char *text = g_strchomp(g_strdup(log));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    guint count = g_strv_length(lines);

    for (guint i = 0; i < count; i++) {
        g_autofree char *line = g_strndup(lines[i], MAX_LINE_BYTES);

        if (i < FIRST_LINES || i + LAST_LINES >= count) {
            log_append_line(reason, line);
        } else if (i == FIRST_LINES) {
            log_append_line(reason, "[...]");
        }
    }
}

void log_list_warnings(json_t *warnings, const char *log)
{
    g_autoptr(GRegex) form =
        g_regex_new("^.*\\bwarning\\b(?! generated).*$",
                    G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    for (g_regex_match(form, log, 0, &match);
         g_match_info_matches(match) && json_array_size(warnings) <= MAX_WARNINGS;
         g_match_info_next(match, NULL)) {
        g_autofree char *line = g_match_info_fetch(match, 0);
        g_autofree char *start = g_strndup(line, MAX_LINE_BYTES);

        json_append_text_once(warnings, json_array_size(warnings) < MAX_WARNINGS
                                            ? start
                                            : "further warnings are left out");
    }
}
