/* Runs a table of passes, and validates, traces and times each. */
#include "translators/core/passes/driver.h"

#include "translators/core/ir/text.h"
#include "translators/core/ir/validate.h"

#include <inttypes.h>

typedef struct {
    const char *name;
    int n_runs;
    int64_t elapsed_us;
} Timing;

typedef struct {
    Module *module;
    GString *trace;
    GArray *timings;
    GError **error;
    bool has_failed;
} Driver;

static void inspect(Driver *driver, const char *after)
{
    if (driver->trace != NULL) {
        g_autofree char *text = module_to_text(driver->module);

        g_string_append_printf(driver->trace, "---- after %s\n%s", after, text);
    }
    if (!module_validate(driver->module, driver->error)) {
        g_prefix_error(driver->error, "the IR is invalid after %s: ", after);
        driver->has_failed = true;
    }
}

static Timing *timing_of(const Driver *driver, const char *name)
{
    guint index = 0;

    while (index < driver->timings->len &&
           !g_str_equal(g_array_index(driver->timings, Timing, index).name, name)) {
        index++;
    }
    if (index == driver->timings->len) {
        g_array_append_vals(driver->timings, &(Timing){ .name = name }, 1);
    }
    return &g_array_index(driver->timings, Timing, index);
}

static bool run_table(Driver *driver, const Pass *passes);

static bool run_pass(Driver *driver, const Pass *pass)
{
    if (pass->repeats != NULL) {
        int rounds = 0;

        while (rounds < pass->max_rounds && run_table(driver, pass->repeats)) {
            rounds++;
        }
        return rounds > 0;
    }
    int64_t start_us = g_get_monotonic_time();
    bool has_changed =
        pass->run != NULL ? pass->run(driver->module) : pass->run_with(pass->context);
    Timing *timing = timing_of(driver, pass->name);

    timing->n_runs++;
    timing->elapsed_us += g_get_monotonic_time() - start_us;
    if (has_changed) {
        inspect(driver, pass->name);
    }
    return has_changed;
}

static bool run_table(Driver *driver, const Pass *passes)
{
    bool has_changed = false;

    for (; !driver->has_failed && passes->name != NULL; passes++) {
        if (passes->when == WHEN_ALWAYS || (passes->when == WHEN_CHANGED) == has_changed) {
            has_changed |= run_pass(driver, passes);
        }
    }
    return has_changed;
}

bool passes_run(Module *module, const Pass *passes, GString *trace, GError **error)
{
    g_autoptr(GArray) timings = g_array_new(FALSE, FALSE, sizeof(Timing));
    Driver driver = { module, trace, timings, error, false };

    inspect(&driver, "the front end");
    run_table(&driver, passes);
    for (guint i = 0; trace != NULL && i < timings->len; i++) {
        const Timing *timing = &g_array_index(timings, Timing, i);

        g_string_append_printf(trace, "---- %s took %" PRId64 " us in %d run%s\n", timing->name,
                               timing->elapsed_us, timing->n_runs, timing->n_runs == 1 ? "" : "s");
    }
    return !driver.has_failed;
}
