/* breakeven gate. */
#include "harness/gate/gate.h"
#include "harness/base/error.h"
#include "harness/catalog/work.h"
#include "harness/commands/commands.h"
#include "harness/gate/flags.h"
#include "harness/gate/waivers.h"
#include "harness/measure/autosize.h"
#include "results/gate/summary.h"

#include <stdio.h>

/* What a gate holds from its flags to its verdict. */
typedef struct {
    const GateFlags *flags;
    GPtrArray *waivers;
    Checkout *checkout;
    GPtrArray *warnings;
} Setup;

static bool write_output(const char *folder, const char *name, const char *also, const char *text,
                         GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);

    return paths_write(path, text, error) && (also == NULL || paths_write(also, text, error));
}

static bool publish(const GateSummary *summary, const GateFlags *flags, const char *folder,
                    GError **error)
{
    g_autofree char *text = gate_text(summary);
    g_autofree char *markdown = gate_markdown(summary);
    g_autofree char *junit = gate_junit(summary, g_strcmp0(flags->undecided, "fail") == 0);

    fputs(text, stdout);
    fflush(stdout);
    fprintf(stderr, "results, gate.md and gate.xml in %s\n", folder);
    return write_output(folder, "gate.md", flags->markdown, markdown, error) &&
           write_output(folder, "gate.xml", flags->junit, junit, error);
}

static ExitStatus exit_status(const json_t *line, const GateFlags *flags, GError **error)
{
    if (*json_text_at(line, "problem") != '\0') {
        harness_fail(error, "%s", json_text_at(line, "problem"));
        return EXIT_USAGE;
    }
    if (gate_verdict_of(line) != GATE_UNDECIDED) {
        return gate_verdict_of(line) == GATE_PASS ? EXIT_FINE : EXIT_FAULT;
    }
    if (g_strcmp0(flags->undecided, "pass") == 0) {
        print_warning("the verdict is open, and passes only by --undecided pass");
        return EXIT_FINE;
    }
    return flags->undecided != NULL ? EXIT_FAULT : EXIT_UNDECIDED;
}

static ExitStatus hold(Campaign *campaign, const Setup *setup, GError **error)
{
    const GateFlags *flags = setup->flags;
    GateRules rules = { flags->terms,
                        g_strcmp0(flags->metric, metric_names[METRIC_TRANSLATE]) == 0
                            ? METRIC_TRANSLATE
                            : METRIC_TIME,
                        setup->waivers };
    g_autoptr(json_t) line = json_pack("{ss s[]}", "type", TYPE_GATE, "warnings");
    g_autoptr(json_t) cells = json_array();

    json_object_set_new(line, "base_commit",
                        setup->checkout != NULL ? json_string(setup->checkout->commit)
                                                : json_null());
    json_object_set_new(
        line, "tools",
        sides_describe_tools(campaign->plan, flags->base_workloads ? NULL : setup->warnings));
    if (!gate_run(campaign, &rules, cells, line, error)) {
        return EXIT_USAGE;
    }
    waivers_list_unused(setup->waivers, setup->warnings);
    print_warnings(setup->warnings);
    for (guint i = 0; i < setup->warnings->len; i++) {
        json_array_append_new(json_object_get(line, "warnings"),
                              json_from_text(setup->warnings->pdata[i]));
    }
    GateSummary summary = { line, cells,
                            origin_of(json_array_get(campaign->results->runs, 0)).conditions };
    return publish(&summary, flags, campaign->folder, error) &&
                   campaign_record(campaign, line, error)
               ? exit_status(line, flags, error)
               : EXIT_USAGE;
}

static ExitStatus measure(const Options *options, const Setup *setup, GError **error)
{
    g_autoptr(GPtrArray) variants =
        sides_parse(setup->flags->bases, setup->flags->candidates, setup->checkout, error);
    g_autoptr(Plan) plan =
        variants != NULL ? plan_new(options, variants, options->invocation->words, error) : NULL;

    if (plan == NULL || !plan_build_references(plan, error)) {
        return EXIT_USAGE;
    }
    g_autoptr(GPtrArray) base_workloads =
        setup->flags->base_workloads
            ? sides_use_base_workloads(plan, setup->checkout, setup->warnings)
            : NULL;
    g_autoptr(Campaign) campaign = campaign_open(plan, error);
    if (campaign == NULL || !autosize_add_cases(plan, NULL, error) ||
        !campaign_enter(campaign, 0, error)) {
        return EXIT_USAGE;
    }
    return hold(campaign, setup, error);
}

/* A head that does not build is the change's fault. A base that does not leaves nothing to measure.
 */
static ExitStatus prepare(const Setup *setup, GError **error)
{
    g_autofree char *found = paths_git_root(".");
    const char *head = found != NULL ? found : ".";

    fprintf(stderr, "preparing the head\n");
    if (!checkout_prepare(head, setup->flags->prepare, error)) {
        g_prefix_error(error, "cannot prepare the head: ");
        return EXIT_FAULT;
    }
    if (setup->checkout == NULL) {
        return EXIT_FINE;
    }
    fprintf(stderr, "preparing the base, %.12s\n", setup->checkout->commit);
    if (!checkout_prepare(setup->checkout->root, setup->flags->prepare, error)) {
        g_prefix_error(error, "cannot prepare the base: ");
        return EXIT_USAGE;
    }
    return EXIT_FINE;
}

ExitStatus cmd_gate(Invocation *invocation, GError **error)
{
    g_auto(GateFlags) flags = { 0 };
    g_auto(Options) options = { 0 };

    gate_flags_register(&flags, invocation);
    if (!options_parse(&options, PURPOSE_GATE, invocation, error) ||
        !gate_flags_resolve(&flags, &options, error)) {
        return EXIT_USAGE;
    }
    /* A misspelt name should not wait for two builds of a compiler. */
    g_autoptr(GPtrArray) work = work_expand(invocation->words, &options.source, error);
    g_autoptr(GPtrArray) waivers = work != NULL ? waivers_load(flags.accept, error) : NULL;
    g_autoptr(Checkout) checkout =
        waivers != NULL && flags.base_ref != NULL ? checkout_new(flags.base_ref, error) : NULL;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    Setup setup = { &flags, waivers, checkout, warnings };

    if (waivers == NULL || (flags.base_ref != NULL && checkout == NULL)) {
        return EXIT_USAGE;
    }
    ExitStatus status = flags.prepare != NULL ? prepare(&setup, error) : EXIT_FINE;
    return status == EXIT_FINE ? measure(&options, &setup, error) : status;
}
