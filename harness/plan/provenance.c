/* Describes a run: the machine, the tools, the commit and the command. */
#include "harness/plan/provenance.h"

#include "harness/base/process.h"
#include "harness/build/make.h"
#include "harness/options/repeat.h"
#include "harness/platform/machine.h"
#include "harness/program/execution.h"

#include <sys/stat.h>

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

/* In UTC, so that dates sort as text. It takes over `time`, which may be NULL. */
static json_t *describe_time(GDateTime *time)
{
    g_autoptr(GDateTime) owned = time;
    g_autofree char *text = owned != NULL ? g_date_time_format(owned, "%Y-%m-%dT%H:%M:%SZ") : NULL;

    return text != NULL ? json_string(text) : json_null();
}

static json_t *describe_commit_date(void)
{
    g_autofree char *seconds = process_first_line(
        (char *[]){ "git", "log", "-1", "--no-show-signature", "--format=%ct", NULL }, NULL);

    return describe_time(
        seconds != NULL ? g_date_time_new_from_unix_utc(g_ascii_strtoll(seconds, NULL, 10)) : NULL);
}

/* Of the git tree that the command was given in. */
static void add_commit(json_t *run)
{
    g_autofree char *commit =
        process_first_line((char *[]){ "git", "rev-parse", "HEAD", NULL }, NULL);
    g_autofree char *change = process_first_line(
        (char *[]){ "git", "--no-optional-locks", "status", "--porcelain", "-uno", NULL }, NULL);

    json_object_set_new(run, "commit", commit != NULL ? json_from_text(commit) : json_null());
    json_object_set_new(run, "commit_date", describe_commit_date());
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

/* Covers what the reference is built from, and what decides its inputs and its checks. */
static json_t *digest_subject(const Subject *subject, const Site *site)
{
    const SourceOptions *options = subject->workload->source;
    g_autofree char *reference = make_key(subject->reference, site);
    g_autofree char *init =
        g_path_get_basename(subject->init != NULL ? subject->init->folder : "none");
    g_autoptr(GString) facts = g_string_new(NULL);

    g_string_printf(facts, "%s %s", reference, init);
    if (workload_has_main(subject->workload)) {
        g_autofree char *given = execution_fingerprint(options);

        source_options_append_flags(options, g_string_append(facts, given));
    }
    for (guint i = 0; i < options->notes->len; i++) {
        const Note *note = options->notes->pdata[i];

        g_string_append_printf(facts, "%s%s", note->kind != NOTE_SET ? note->origin : "",
                               note->kind != NOTE_SET ? note->text : "");
    }
    for (guint i = 0; i < subject->inputs->len; i++) {
        const DataFile *file = subject->inputs->pdata[i];
        struct stat info = { 0 };

        stat(file->path, &info);
        g_string_append_printf(facts, "\n%s %jd %jd.%ld", file->name, (intmax_t)info.st_size,
                               (intmax_t)info.st_mtim.tv_sec, info.st_mtim.tv_nsec);
    }
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, facts->str, -1);
    return json_stringn(digest, 32);
}

static json_t *describe_sources(const Plan *plan)
{
    json_t *sources = json_object();

    for (guint i = 0; i < plan->subjects->len; i++) {
        const Subject *subject = plan->subjects->pdata[i];
        g_autofree char *name = g_utf8_make_valid(subject->workload->name, -1);
        json_t *builds = json_object();

        for (guint v = 0; v < plan->variants->len; v++) {
            g_autofree char *label =
                g_utf8_make_valid(((const Variant *)plan->variants->pdata[v])->label, -1);
            g_autofree char *key = make_key(subject->builds->pdata[v], &plan->site);

            json_object_set_new(builds, label, json_from_text(key));
        }
        json_object_set_new(
            sources, name,
            json_pack("{so so}", "digest", digest_subject(subject, &plan->site), "builds", builds));
    }
    return sources;
}

/* What --resume and `merge` go by. */
static void add_campaign(json_t *run, const Plan *plan)
{
    const Options *options = plan->site.options;
    g_autofree char *cwd = g_get_current_dir();
    guint planned = options->purpose == PURPOSE_SWEEP
                        ? plan->subjects->len * (plan->variants->len - 1)
                        : plan->cases->len * plan->variants->len;

    json_object_set_new(run, "argv", command_to_json(options->invocation->argv));
    json_object_set_new(run, "cwd", json_from_text(cwd));
    json_object_set_new(run, "campaign", json_string(plan->digest));
    json_object_set_new(run, "shard",
                        options->n_shards > 0 ? json_pack("[ii]", options->shard, options->n_shards)
                                              : json_null());
    json_object_set_new(run, "planned", json_integer((json_int_t)planned * plan->setups->len));
    json_object_set_new(run, "sources", describe_sources(plan));
}

static void add_emulation(json_t *run, const Plan *plan)
{
    const Emulation *emulation = &plan->site.options->emulation;

    if (emulation->link != NULL) {
        json_object_set_new(run, "emulated_link", json_string(emulation->link));
    }
    if (emulation->memory_bytes > 0) {
        json_object_set_new(run, "device_memory_bytes", json_from_number(emulation->memory_bytes));
    }
}

json_t *provenance_begin(const char *purpose, const Invocation *invocation,
                         const Platform *platform, const char *memory)
{
    json_t *run = json_pack("{ss si so}", "type", "run", "format", RESULTS_FORMAT, "date",
                            describe_time(g_date_time_new_now_utc()));

    json_object_set_new(run, "command", json_from_text(invocation->typed));
    json_object_set_new(run, "purpose", json_string(purpose));
    json_object_set_new(run, "machine", machine_describe());
    json_object_set_new(run, "tools", describe_tools());
    json_object_set_new(run, "device", json_pack("O?", platform->device));
    json_object_set_new(run, "memory", json_from_text(memory));
    json_object_set_new(run, "threads", json_integer(platform->threads));
    add_commit(run);
    return run;
}

json_t *provenance_describe(const Plan *plan)
{
    const Options *options = plan->site.options;
    json_t *run = provenance_begin(purpose_names[options->purpose], options->invocation,
                                   plan->site.platform, options->memory);

    json_object_set_new(run, "cflags", json_from_text(source_options_cflags(&options->source)));
    add_emulation(run, plan);
    json_object_set_new(run, "seed", json_integer(options->seed));
    json_object_set_new(run, "variants", list_variants(plan));
    json_object_set_new(run, "baseline",
                        plan_baseline(plan) != NULL ? json_from_text(plan_baseline(plan))
                                                    : json_null());
    json_object_set_new(run, "schedule",
                        json_pack("{si si si}", "processes", options->schedule.processes, "warmup",
                                  options->schedule.warmup, "rounds", options->schedule.rounds));
    json_object_set_new(run, "cold", json_boolean(options->cold));
    if (options->flush_cache) {
        json_object_set_new(run, "flushed", json_true());
    }
    add_campaign(run, plan);
    return run;
}
