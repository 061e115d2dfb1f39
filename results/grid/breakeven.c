/* Finds the lines that sum a sweep up, and puts them into words. */
#include "results/grid/breakeven.h"

#include <math.h>

static Breakeven gather(const GPtrArray *findings)
{
    const Finding *first = findings->pdata[0];
    Breakeven breakeven = { .origin = first->origin,
                            .workload = json_text_at(first->line, "workload"),
                            .variant = json_text_at(first->line, "variant"),
                            .baseline = json_text_at(first->line, "baseline"),
                            .param = json_text_at(first->line, "param") };

    for (guint i = 0; i < findings->len; i++) {
        const json_t *line = ((const Finding *)findings->pdata[i])->line;
        bool has_answer = g_str_equal(json_text_at(line, "type"), TYPE_BREAKEVEN);

        breakeven.obstacle = has_answer ? NULL : json_text_at(line, "reason");
        for (Mode mode = 0; mode < N_MODES; mode++) {
            if (!has_answer || g_str_equal(json_text_at(line, "mode"), mode_name(mode))) {
                breakeven.lines[mode] = has_answer ? line : NULL;
            }
        }
    }
    return breakeven;
}

static bool is_shown(const Grid *grid, const Finding *finding)
{
    const char *type = json_text_at(finding->line, "type");

    return (g_str_equal(type, TYPE_BREAKEVEN) || g_str_equal(type, TYPE_NO_BREAKEVEN)) &&
           texts_contain(grid->conditions, finding->origin->conditions) &&
           texts_contain(grid->variants, json_text_at(finding->line, "variant")) &&
           (grid->selection.workloads == NULL ||
            texts_contain(grid->selection.workloads, json_text_at(finding->line, "workload")));
}

GArray *breakevens_find(const Grid *grid)
{
    GArray *breakevens = g_array_new(FALSE, FALSE, sizeof(Breakeven));
    g_autoptr(Groups) groups = groups_new();

    for (guint i = 0; i < grid->results->findings->len; i++) {
        const Finding *finding = grid->results->findings->pdata[i];
        const json_t *line = finding->line;
        g_autofree char *key =
            g_strjoin("\n", finding->origin->place, json_text_at(line, "workload"),
                      json_text_at(line, "variant"), json_text_at(line, "baseline"),
                      json_text_at(line, "param"), NULL);

        if (is_shown(grid, finding)) {
            groups_add(groups, key, finding);
        }
    }
    for (guint i = 0; i < groups->lists->len; i++) {
        Breakeven breakeven = gather(groups->lists->pdata[i]);

        g_array_append_val(breakevens, breakeven);
    }
    return breakevens;
}

char *breakeven_text(const Breakeven *breakeven, Mode mode)
{
    const json_t *line = breakeven->lines[mode];
    const json_t *crossings = json_object_get(line, "crossings");
    const json_t *last = json_array_get(crossings, json_array_size(crossings) - 1);
    const char *param = breakeven->param;
    double n = json_number_at(line, "n");

    if (line == NULL) {
        return g_strdup("no answer");
    }
    if (isnan(n) && last != NULL) {
        return g_strdup_printf("never for good: behind again from %s=%.0f", param,
                               json_number_at(last, "n"));
    }
    if (isnan(n)) {
        return g_strdup_printf("never, up to %s=%.0f", param, json_number_in(line, "swept", 1));
    }
    if (g_str_equal(json_text_at(line, "verdict"), "always")) {
        return g_strdup_printf("always, from %s=%.0f", param, n);
    }
    return g_strdup_printf("from %s=%.0f (%.0f to %.0f)", param, n,
                           json_number_in(line, "n_range", 0), json_number_in(line, "n_range", 1));
}

char *breakeven_axis(const Breakeven *breakeven)
{
    const json_t *names = json_object_get(breakeven->lines[MODE_WARM], "params");
    GString *text = g_string_new(breakeven->param);

    for (size_t i = 1; json_is_string(json_array_get(names, i)); i++) {
        g_string_append_printf(text, " = %s", json_string_value(json_array_get(names, i)));
    }
    return g_string_free(text, FALSE);
}
