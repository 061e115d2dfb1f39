/* Cuts a plan down to its shard, and names the campaign that all shards share. */
#include "harness/plan/plan.h"

#include "harness/base/error.h"

#include <string.h>

static void digest_words(GChecksum *sum, char *const *words)
{
    for (; words != NULL && *words != NULL; words++) {
        g_checksum_update(sum, (const guchar *)*words, (gssize)strlen(*words) + 1);
    }
    g_checksum_update(sum, (const guchar *)"\n", 1);
}

static char *digest_plan(const Plan *plan)
{
    const Options *options = plan->site.options;
    char *const *lists[] = { options->sizes,
                             options->source.sets,
                             options->thread_texts,
                             options->device_texts,
                             (char *[]){ (char *)purpose_names[options->purpose], options->memory,
                                         (char *)source_options_cflags(&options->source),
                                         options->emulation.link, NULL },
                             (char *[]){ options->emulation.memory_text, NULL } };
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        digest_words(sum, lists[i]);
    }
    for (guint i = 0; i < plan->subjects->len; i++) {
        digest_words(
            sum, (char *[]){ ((const Subject *)plan->subjects->pdata[i])->workload->name, NULL });
    }
    for (guint i = 0; i < plan->variants->len; i++) {
        digest_words(sum, (char *[]){ ((const Variant *)plan->variants->pdata[i])->label, NULL });
    }
    return g_strndup(g_checksum_get_string(sum), 16);
}

/* Whole workloads are dealt out, so that every ratio is formed on one machine. */
bool shard_keep(Plan *plan, GError **error)
{
    const Options *options = plan->site.options;

    if (options->n_shards > plan->subjects->len) {
        return harness_fail(error, "%u shards need as many workloads, but there are %u",
                            options->n_shards, plan->subjects->len);
    }
    plan->digest = digest_plan(plan);
    for (guint i = plan->subjects->len; options->n_shards > 0 && i-- > 0;) {
        if (i % options->n_shards + 1 != options->shard) {
            g_ptr_array_remove_index(plan->subjects, i);
        }
    }
    return true;
}
