/* Checks that nothing has changed under a run that is resumed. */
#include "harness/plan/resume.h"

#include "harness/base/error.h"
#include "harness/plan/provenance.h"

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
    const char *purpose = purpose_names[plan->site.options->purpose];
    const json_t *last = results_last_run(earlier, purpose);
    Origin here = { 0 };
    bool is_last_matched = last == NULL;

    if (last == NULL && json_array_size(earlier->runs) > 0) {
        return harness_fail(error, "it holds no '%s'", purpose);
    }
    for (guint setup = 0; setup < plan->setups->len; setup++) {
        plan_enter_setup(plan, setup);
        g_autoptr(json_t) now = provenance_describe(plan);

        here = origin_of(now);
        for (guint i = 0; i < earlier->origins->len; i++) {
            const Origin *origin = earlier->origins->pdata[i];

            if (origin->place == here.place && run_has_purpose(origin->run, purpose) &&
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
