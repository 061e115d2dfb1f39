/* Asks another process about the OpenCL devices, and sets up the environment that selects one. */
#include "harness/platform/platform.h"

#include "devices/base/protocol.h"
#include "harness/base/error.h"
#include "harness/base/log.h"
#include "harness/base/paths.h"
#include "harness/base/process.h"
#include "harness/platform/drivers.h"
#include "harness/platform/loader.h"
#include "harness/platform/sanitizer.h"

#include <string.h>

#define PROBE_TIMEOUT_S 60

const char *platform_meter(const Platform *platform, char **environment)
{
    const char *layers = g_environ_getenv(environment, ENV_LAYERS);

    return platform->can_meter && layers != NULL && strstr(layers, platform->meter) != NULL
               ? platform->meter
               : NULL;
}

GStrv platform_attach_meter(const Platform *platform, GStrv environment)
{
    const char *given = g_environ_getenv(environment, ENV_ACC_TOOLS);
    g_autofree char *tools = g_strconcat(platform->meter, given != NULL ? ";" : NULL, given, NULL);

    return loader_preload(g_environ_setenv(environment, ENV_ACC_TOOLS, tools, TRUE),
                          platform->loader);
}

static GStrv base_environment(const PlatformChoice *choice, const char *meter)
{
    g_autofree char *threads = g_strdup_printf("%d", choice->threads);
    g_autofree char *cache = paths_cache();
    GStrv environment = g_get_environ();

    /* A manifest may set these, but what the user's shell has must not change a result. */
    environment = g_environ_unsetenv(environment, ENV_PINNED_DEVICE);
    environment = g_environ_unsetenv(environment, ENV_PINNED_TEAM);
    environment = g_environ_unsetenv(environment, ENV_SHAPE);
    environment = g_environ_unsetenv(environment, "OMP_PROC_BIND");
    environment = g_environ_unsetenv(environment, "OMP_PLACES");
    environment = g_environ_setenv(environment, ENV_CACHE_DIR, cache, TRUE);
    environment = g_environ_setenv(environment, "OMP_NUM_THREADS", threads, TRUE);
    environment = g_environ_setenv(environment, "POCL_MAX_PTHREAD_COUNT", threads, TRUE);
    environment = g_environ_setenv(environment, "POCL_CPU_MAX_CU_COUNT", threads, TRUE);
    environment = g_environ_setenv(environment, ENV_LAYERS, meter, TRUE);
    return choice->sanitize ? sanitizer_environment(environment)
                            : drivers_register_egl(environment);
}

json_t *platform_ask(const char *const *words, char *const *environment, GError **error)
{
    g_autofree char *probe = paths_installed("libexec/breakeven-probe");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    g_strv_builder_add(builder, probe);
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autoptr(Outcome) outcome = process_run(
        &(Launch){ .argv = argv, .environment = environment, .timeout_s = PROBE_TIMEOUT_S });
    const char *last_line = strrchr(outcome->out, '\n');
    json_t *answer = last_line ? json_loads(last_line, JSON_DISABLE_EOF_CHECK, NULL) : NULL;

    if (answer == NULL) {
        g_autofree char *end = outcome_describe(outcome);
        g_autoptr(GString) problem = g_string_new(end);

        log_append_excerpt(problem, outcome->err);
        harness_fail(error, "%s", problem->str);
    }
    return answer;
}

/* A broken driver costs the devices, but not the run. */
static json_t *ask_probe(const PlatformChoice *choice, char *const *environment, GString *problem)
{
    g_autoptr(GError) error = NULL;
    json_t *answer = platform_ask(
        (const char *[]){ "devices", choice->sanitize ? SANITIZER_DEVICE : choice->device, NULL },
        environment, &error);

    if (answer == NULL) {
        g_string_printf(problem, "the search for OpenCL devices %s", error->message);
        return json_pack("{s[] si}", "devices", "chosen", -1);
    }
    g_string_assign(problem, json_text_at(answer, "problem"));
    return answer;
}

static const char *chosen_name(const json_t *answer)
{
    size_t chosen = (size_t)json_integer_value(json_object_get(answer, "chosen"));

    return json_text_at(json_array_get(json_object_get(answer, "devices"), chosen), "name");
}

static bool is_metered(const json_t *answer)
{
    return json_is_true(json_object_get(answer, "meter"));
}

/* If the usual loader ignores the meter, another answers, provided it finds the same device. */
static json_t *ask_with_layers(const PlatformChoice *choice, GStrv environment, GString *problem)
{
    g_autoptr(json_t) usual = ask_probe(choice, environment, problem);
    bool may_replace = !is_metered(usual) && !choice->no_meter &&
                       (*chosen_name(usual) != '\0' || choice->sanitize);
    g_autoptr(GPtrArray) loaders = may_replace ? loader_list() : g_ptr_array_new();

    for (guint i = 0; i < loaders->len; i++) {
        g_auto(GStrv) preloading = loader_preload(g_strdupv(environment), loaders->pdata[i]);
        g_autoptr(GString) own_problem = g_string_new(NULL);
        g_autoptr(json_t) answer = ask_probe(choice, preloading, own_problem);

        if (is_metered(answer) && *chosen_name(answer) != '\0' &&
            (choice->sanitize || g_str_equal(chosen_name(answer), chosen_name(usual)))) {
            g_string_assign(problem, own_problem->str);
            return g_steal_pointer(&answer);
        }
    }
    return g_steal_pointer(&usual);
}

/* Notes what is wrong with a driver, if anything. Returns false if it crashes or hangs. */
static bool try_driver(Platform *platform, const char *driver, char *const *environment)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) answer =
        platform_ask((const char *[]){ "driver", driver, NULL }, environment, &error);

    if (answer == NULL) {
        g_ptr_array_add(
            platform->faults,
            g_strdup_printf("the OpenCL driver %s is left out: the search for its devices %s",
                            driver, error->message));
    } else if (*json_text_at(answer, "problem") != '\0') {
        g_ptr_array_add(platform->faults, g_strdup_printf("the OpenCL driver %s %s", driver,
                                                          json_text_at(answer, "problem")));
    }
    return answer != NULL;
}

/* Tries each driver by itself, and takes out those that crash or hang. Returns whether any did. */
static bool screen_drivers(Platform *platform, GPtrArray *drivers)
{
    guint count = drivers->len;

    for (guint i = 0; i < drivers->len;) {
        g_autoptr(GPtrArray) alone = g_ptr_array_new();

        g_ptr_array_add(alone, drivers->pdata[i]);
        g_auto(GStrv) environment = drivers_register(g_strdupv(platform->environment), alone);

        if (try_driver(platform, drivers->pdata[i], environment)) {
            i++;
        } else {
            g_ptr_array_remove_index(drivers, i);
        }
    }
    return drivers->len < count;
}

/* A loader passes over a driver that it cannot load, and says nothing. */
static json_t *ask_sound_drivers(Platform *platform, const PlatformChoice *choice, GString *problem)
{
    g_auto(Drivers) drivers = drivers_find();

    if (drivers.n_registered < drivers.all->len) {
        platform->environment = drivers_register(platform->environment, drivers.all);
        platform->has_own_drivers = true;
    }
    g_autoptr(json_t) answer = ask_with_layers(choice, platform->environment, problem);
    json_int_t n_platforms = json_integer_value(json_object_get(answer, "platforms"));
    bool is_short = n_platforms < drivers.all->len;

    if (is_short && screen_drivers(platform, drivers.all)) {
        platform->environment = drivers_register(platform->environment, drivers.all);
        platform->has_own_drivers = true;
        return ask_with_layers(choice, platform->environment, problem);
    }
    /* One that works by itself may need another version of a library that the others have loaded.
     */
    for (guint i = 0;
         n_platforms > 0 && is_short && platform->faults->len == 0 && i < drivers.all->len; i++) {
        try_driver(platform, drivers.all->pdata[i], platform->environment);
    }
    return g_steal_pointer(&answer);
}

static void note_team(Platform *platform, const json_t *members)
{
    g_autoptr(GString) indices = g_string_new(NULL);
    g_autoptr(GString) names = g_string_new(NULL);

    for (size_t i = 0; i < json_array_size(members); i++) {
        size_t index = (size_t)json_integer_value(json_array_get(members, i));

        g_string_append_printf(indices, "%s%zu", i > 0 ? "+" : "", index);
        g_string_append_printf(names, "%s%s", i > 0 ? " + " : "",
                               json_text_at(json_array_get(platform->devices, index), "name"));
    }
    if (json_array_size(members) > 1) {
        platform->team = g_strdup(indices->str);
        platform->team_names = g_strdup(names->str);
    }
}

Platform *platform_probe(const PlatformChoice *choice, GError **error)
{
    g_autoptr(Platform) platform = g_new0(Platform, 1);
    GString *problem = g_string_new(NULL);

    platform->wanted = g_strdup(choice->device);
    platform->threads = choice->threads;
    platform->meter = paths_installed("lib/libbreakeven-meter.so");
    platform->environment = base_environment(choice, platform->meter);
    platform->faults = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(json_t) answer = choice->sanitize
                                   ? ask_with_layers(choice, platform->environment, problem)
                                   : ask_sound_drivers(platform, choice, problem);
    json_int_t chosen = json_integer_value(json_object_get(answer, "chosen"));
    platform->devices = json_incref(json_object_get(answer, "devices"));
    platform->device = json_array_get(platform->devices, (size_t)chosen);
    platform->can_meter = is_metered(answer);
    platform->loader = platform->can_meter ? g_strdup(json_text_at(answer, "loader")) : NULL;
    note_team(platform, json_object_get(answer, "team"));
    if (choice->no_meter) {
        platform->environment = g_environ_unsetenv(platform->environment, ENV_LAYERS);
    }
    if (platform->device == NULL && choice->sanitize) {
        g_string_assign(problem, "--sanitize needs Oclgrind; install the package oclgrind");
    }
    for (guint i = 0; platform->device == NULL && i < platform->faults->len; i++) {
        g_string_append_printf(problem, "\n%s", (const char *)platform->faults->pdata[i]);
    }
    platform->problem = g_string_free(problem, FALSE);
    if (platform->device != NULL) {
        g_autofree char *index = g_strdup_printf("%d", (int)chosen);

        platform->environment =
            g_environ_setenv(platform->environment, ENV_PINNED_DEVICE, index, TRUE);
    } else if (choice->sanitize || (choice->device && json_array_size(platform->devices) > 0)) {
        harness_fail(error, "%s", platform->problem);
        return NULL;
    }
    return g_steal_pointer(&platform);
}

void platform_free(Platform *platform)
{
    if (platform == NULL) {
        return;
    }
    json_decref(platform->devices);
    g_strfreev(platform->environment);
    g_ptr_array_unref(platform->faults);
    g_free(platform->meter);
    g_free(platform->loader);
    g_free(platform->wanted);
    g_free(platform->team);
    g_free(platform->team_names);
    g_free(platform->problem);
    g_free(platform);
}
