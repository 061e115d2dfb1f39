/* Describes a run: the machine, the tools, the commit and the command. */
#include "harness/provenance.h"

#include "harness/machine.h"
#include "harness/process.h"

static json_t *describe_tools(void)
{
    g_auto(GStrv) compiler = machine_compiler();
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    g_strv_builder_addv(builder, (const char **)compiler);
    g_strv_builder_add(builder, "--version");
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autofree char *cc = process_first_line(argv, NULL);
    g_autofree char *libclang = string_take(clang_getClangVersion());
    return json_pack("{ss so so}", "breakeven", BREAKEVEN_VERSION, "cc", json_from_text(cc),
                     "libclang", json_from_text(libclang));
}

/* Of the git tree that the command was given in. */
static void add_commit(json_t *run)
{
    g_autofree char *commit =
        process_first_line((char *[]){ "git", "rev-parse", "HEAD", NULL }, NULL);
    g_autofree char *change = process_first_line(
        (char *[]){ "git", "--no-optional-locks", "status", "--porcelain", "-uno", NULL }, NULL);

    json_object_set_new(run, "commit", commit != NULL ? json_from_text(commit) : json_null());
    json_object_set_new(run, "dirty", commit && change ? json_boolean(*change) : json_null());
}

static json_t *list_variants(const Plan *plan)
{
    json_t *labels = json_array();

    for (guint i = 0; i < plan->variants->len; i++) {
        const Variant *variant = plan->variants->pdata[i];

        json_array_append_new(labels, json_from_text(variant->label));
    }
    return labels;
}

json_t *provenance_describe(const Plan *plan)
{
    const Options *options = plan->site.options;
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *date = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
    json_t *run = json_pack("{ss si ss}", "type", "run", "format", RESULTS_FORMAT, "date", date);

    json_object_set_new(run, "command", json_from_text(options->command));
    json_object_set_new(run, "purpose", json_string(purpose_names[options->purpose]));
    json_object_set_new(run, "machine", machine_describe());
    json_object_set_new(run, "tools", describe_tools());
    json_object_set_new(run, "cflags", json_from_text(source_options_cflags(&options->source)));
    json_object_set_new(run, "device", json_pack("O?", plan->site.platform->device));
    json_object_set_new(run, "memory", json_string(options->memory));
    json_object_set_new(run, "threads", json_integer(plan->site.platform->threads));
    json_object_set_new(run, "seed", json_integer(options->seed));
    json_object_set_new(run, "variants", list_variants(plan));
    json_object_set_new(run, "baseline",
                        plan_baseline(plan) != NULL ? json_from_text(plan_baseline(plan))
                                                    : json_null());
    json_object_set_new(run, "schedule",
                        json_pack("{si si si}", "processes", options->schedule.processes, "warmup",
                                  options->schedule.warmup, "rounds", options->schedule.rounds));
    add_commit(run);
    return run;
}
