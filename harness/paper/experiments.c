/* Runs a paper's experiments, each as the command that it is, into a results folder of its own. */
#include "harness/paper/replica.h"

#include "harness/base/error.h"
#include "harness/base/process.h"

char *replica_results_folder(const Replica *replica, const Experiment *experiment)
{
    return g_strconcat(replica->folder, "/", experiment->name,
                       replica->is_quick ? ".quick" : ".full", NULL);
}

static ExitStatus measure(const Replica *replica, const Experiment *experiment, GError **error)
{
    g_autofree char *folder = replica_results_folder(replica, experiment);
    g_autofree char *path = g_build_filename(folder, RESULTS_FILE, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    g_strv_builder_add(builder, "breakeven");
    g_strv_builder_addv(builder, (const char **)experiment->words[replica->is_quick]);
    g_strv_builder_addv(builder, (const char **)replica->flags);
    g_strv_builder_add_many(builder, g_file_test(path, G_FILE_TEST_EXISTS) ? "--resume" : "--out",
                            folder, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(builder);

    fprintf(stderr, "\n%s: %s\n", replica->paper->name, experiment->name);
    return replica->run_command(argv, error);
}

ExitStatus replica_measure(Replica *replica)
{
    const GPtrArray *experiments = replica->paper->experiments;
    ExitStatus worst = EXIT_FINE;

    for (guint i = 0; i < experiments->len && process_interrupt() == 0; i++) {
        const Experiment *experiment = experiments->pdata[i];
        g_autoptr(GError) error = NULL;
        ExitStatus status = measure(replica, experiment, &error);

        worst = MAX(worst, status);
        if (error != NULL && process_interrupt() == 0) {
            print_warning("the experiment '%s' failed: %s", experiment->name, error->message);
            g_hash_table_insert(replica->failures, (Experiment *)experiment,
                                g_strdup(error->message));
        }
    }
    return worst;
}
