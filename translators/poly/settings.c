/* Lists poly's options, and reads them back from the text that a translated file carries. */
#include "translators/poly/settings.h"

#include <string.h>

const Choice poly_options[N_OPTIONS] = {
    [MAY_EXPAND] = { "expand", "Give reused variables an element for each iteration", "yes|no" },
    [MAY_DISTRIBUTE] = { "distribute", "Split loops", "yes|no" },
    [MAY_FUSE] = { "fuse", "Join loops", "yes|no" },
    [MAY_INTERCHANGE] = { "interchange", "Reorder loops", "yes|no" },
    [MAY_TILE] = { "tile", "Tile loops, time steps too", "yes|no" },
    [MAY_SKEW] = { "skew", "Skew loops, and run wavefronts", "yes|no" },
    [MAY_PACK] = { "pack", "Pack and block contractions", "yes|no" },
    [MAY_VECTORISE] = { "vectorise", "Mark loops for vectors", "yes|no" },
    [MAY_SHARE] = { "parallel", "Share loops among threads", "yes|no" },
    [MAY_REASSOCIATE] = { "reassociate",
                          "Reorder sums and products of reals; auto follows the build's flags",
                          "auto|yes|no" },
    [OPTION_TARGET] = { "target", "Where loops run", "auto|cpu|opencl|split" },
    [OPTION_SHAPE] = { "shape", "What kernels are shaped for", "auto|cpu|gpu" },
    [OPTION_TUNE] = { "tune", "Time several schedules, and keep the best", "no|yes" },
    [OPTION_AHEAD] = { "ahead", "Compile nests whose sizes the file shows while translating",
                       "yes|no" },
    [OPTION_ISL] = { "isl", "The operations that isl may take in each phase",
                     G_STRINGIFY(DEFAULT_ISL_OPERATIONS) },
    [OPTION_PLACEMENT] = { "placement", PLACEMENT_SUMMARY, PLACEMENT_CHOICES },
    [OPTION_BALANCE] = { "balance", BALANCE_SUMMARY, BALANCE_CHOICES },
    [OPTION_TRACE] = { "trace", "Explain each version as it is loaded", "no|yes" },
};

char *settings_to_text(char *const *values)
{
    GString *text = g_string_new(NULL);

    for (size_t option = 0; option < N_OPTIONS; option++) {
        g_string_append_printf(text, "%s%s=%s", option > 0 ? " " : "", poly_options[option].name,
                               values[option]);
    }
    return g_string_free(text, FALSE);
}

/* An option that is newer than the translated file has its default. */
static char *value_of(const char *text, size_t option)
{
    g_autofree char *padded = g_strconcat(" ", text, NULL);
    g_autofree char *key = g_strconcat(" ", poly_options[option].name, "=", NULL);
    const char *found = strstr(padded, key);
    const char *value = found != NULL ? found + strlen(key) : poly_options[option].choices;

    return g_strndup(value, strcspn(value, " |"));
}

bool settings_have(const char *text, Option option, const char *value)
{
    g_autofree char *own = value_of(text, option);

    return g_str_equal(own, value);
}

void settings_apply(const char *text, Goal *goal)
{
    g_autofree char *operations = value_of(text, OPTION_ISL);

    for (Liberty liberty = 0; liberty < N_LIBERTIES; liberty++) {
        goal->may[liberty] = settings_have(text, (Option)liberty, "yes");
    }
    goal->max_operations = g_ascii_strtoull(operations, NULL, 10);
}

/* Each step is offered to the optimiser again, for each side. */
void settings_keep_steps(Goal *goal)
{
    goal->hardware.is_device = goal->hardware.is_optional = true;
    goal->hardware.shape = SHAPE_CPU;
    goal->hardware.threads = MAX(goal->hardware.threads, 2);
    goal->may[MAY_TILE] = goal->may[MAY_PACK] = false;
}

bool settings_distribution(const char *text, Distribution *distribution, GError **error)
{
    g_autofree char *target = value_of(text, OPTION_TARGET);
    g_autofree char *placement = value_of(text, OPTION_PLACEMENT);
    g_autofree char *balance = value_of(text, OPTION_BALANCE);

    return distribution_read(distribution, target, placement, balance, error);
}
