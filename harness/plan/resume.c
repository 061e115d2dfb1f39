/* Repeats a stored command, and checks that nothing under it has changed. */
#include "harness/plan/resume.h"

#include "harness/base/error.h"
#include "harness/base/paths.h"
#include "harness/plan/provenance.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* Set while a stored command is repeated, so that one without work cannot repeat itself for ever.
 */
#define ENV_RESUMING "BREAKEVEN_RESUMING"

json_t *resume_describe_command(char *const *argv)
{
    json_t *words = json_array();

    for (char *const *word = argv + 1; *word != NULL; word++) {
        if (g_regex_match_simple("^--(out|resume)$", *word, G_REGEX_RAW, 0) && word[1] != NULL) {
            word++;
        } else if (!g_regex_match_simple("^--(out|resume)=", *word, G_REGEX_RAW, 0)) {
            json_array_append_new(words, json_from_text(*word));
        }
    }
    return words;
}

static bool has_purpose(const json_t *run, Purpose purpose)
{
    return g_str_equal(json_text_at(run, "purpose"), purpose_names[purpose]);
}

static const json_t *last_run(const Results *results, Purpose purpose)
{
    for (size_t i = json_array_size(results->runs); i-- > 0;) {
        if (has_purpose(json_array_get(results->runs, i), purpose)) {
            return json_array_get(results->runs, i);
        }
    }
    return NULL;
}

/* Leaves out the first, which is the subcommand. */
static void add_words(GStrvBuilder *builder, const json_t *words)
{
    for (size_t i = 1; json_is_string(json_array_get(words, i)); i++) {
        g_strv_builder_add(builder, json_string_value(json_array_get(words, i)));
    }
}

bool resume_repeat_command(const char *folder, Purpose purpose, char *const *argv, GError **error)
{
    g_autoptr(Results) results = results_read(folder, NULL, error);
    const json_t *run = results != NULL ? last_run(results, purpose) : NULL;
    g_autoptr(json_t) present = resume_describe_command(argv);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *program = paths_installed("bin/breakeven");
    g_autofree char *absolute = paths_absolute(folder);

    if (results == NULL) {
        return false;
    }
    /* The first word is the subcommand, so the rest must name some work. */
    if (json_array_size(json_object_get(run, "argv")) < 2 || g_getenv(ENV_RESUMING) != NULL) {
        return harness_fail(error,
                            "'%s' holds no '%s' to resume; give its whole command, with --resume",
                            folder, purpose_names[purpose]);
    }
    if (chdir(json_text_at(run, "cwd")) != 0) {
        return harness_fail(error, "cannot enter '%s', where the run began: %s",
                            json_text_at(run, "cwd"), g_strerror(errno));
    }
    g_strv_builder_add_many(builder, program, purpose_names[purpose], NULL);
    add_words(builder, json_object_get(run, "argv"));
    add_words(builder, present);
    g_strv_builder_add_many(builder, "--resume", absolute, NULL);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    fprintf(stderr, "resuming: %s\n", json_text_at(run, "command"));
    g_setenv(ENV_RESUMING, "1", TRUE);
    execv(program, command);
    return harness_fail(error, "cannot run '%s': %s", program, g_strerror(errno));
}

static bool check_field(const json_t *then, const json_t *now, const char *key, const char *what,
                        GError **error)
{
    if (json_equal(json_object_get(then, key), json_object_get(now, key))) {
        return true;
    }
    g_autofree char *old = json_dumps(json_object_get(then, key), JSON_ENCODE_ANY);
    g_autofree char *new = json_dumps(json_object_get(now, key), JSON_ENCODE_ANY);
    return harness_fail(error, "%s changed from %s to %s", what, old != NULL ? old : "none",
                        new != NULL ? new : "none");
}

static bool check_sources(const json_t *then, const json_t *now, GError **error)
{
    const char *workload = NULL;
    json_t *old = NULL;

    json_object_foreach (json_object_get(then, "sources"), workload, old) {
        const json_t *new = json_object_get(json_object_get(now, "sources"), workload);
        const char *variant = NULL;
        json_t *key = NULL;

        if (new != NULL && !g_str_equal(json_text_at(old, "digest"), json_text_at(new, "digest"))) {
            return harness_fail(
                error, "the source of '%s' changed, or its headers, inputs or flags", workload);
        }
        json_object_foreach (json_object_get(old, "builds"), variant, key) {
            const json_t *present = json_object_get(json_object_get(new, "builds"), variant);

            if (present != NULL && !json_equal(key, present)) {
                return harness_fail(
                    error, "the variant '%s' changed for '%s': its manifest, tools or source",
                    variant, workload);
            }
        }
    }
    return true;
}

static bool check_run(const json_t *then, const json_t *now, GError **error)
{
    return check_field(then, now, "tools", "the tools", error) &&
           check_field(then, now, "cflags", "--cflags", error) &&
           check_field(json_object_get(then, "device"), json_object_get(now, "device"), "driver",
                       "the device's driver", error) &&
           check_field(then, now, "seed", "--seed", error) &&
           check_field(then, now, "cold", "--cold", error) &&
           check_field(then, now, "shard", "--shard", error) && check_sources(then, now, error);
}

bool resume_check(Plan *plan, const Results *earlier, GError **error)
{
    Purpose purpose = plan->site.options->purpose;
    const json_t *last = last_run(earlier, purpose);
    Origin here = { 0 };
    bool is_last_matched = last == NULL;

    if (last == NULL && json_array_size(earlier->runs) > 0) {
        return harness_fail(error, "it holds no '%s'", purpose_names[purpose]);
    }
    for (guint setup = 0; setup < plan->setups->len; setup++) {
        plan_enter_setup(plan, setup);
        g_autoptr(json_t) now = provenance_describe(plan);

        here = origin_of(now);
        for (guint i = 0; i < earlier->origins->len; i++) {
            const Origin *origin = earlier->origins->pdata[i];

            if (origin->place == here.place && has_purpose(origin->run, purpose) &&
                !check_run(origin->run, now, error)) {
                return false;
            }
            is_last_matched |= origin->place == here.place && origin->run == last;
        }
    }
    for (Facet facet = 0; !is_last_matched && facet < N_FACETS; facet++) {
        if (origin_of(last).facets[facet] != here.facets[facet]) {
            return harness_fail(error, "the %s changed from '%s' to '%s'",
                                facet == FACET_MACHINE ? "machine" : "conditions",
                                origin_of(last).facets[facet], here.facets[facet]);
        }
    }
    return true;
}
