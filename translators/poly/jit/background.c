/* Hands requests to breakeven-poly-background, and serves them there. */
#include "translators/poly/jit/background.h"

#include "devices/base/facts.h"
#include "translators/poly/jit/artefact.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRAM "libexec/breakeven-poly-background"

/* The path, the compiler, a BeNest with its parameters, and the rest of a Request. */
#define REQUESTS_TYPE ((const GVariantType *)"a(ayayayayayta(ayiuii)axbiu)")

static GVariantBuilder *requests;

bool background_is_possible(void)
{
    g_autofree char *program = facts_installed_path(PROGRAM);

    return program != NULL && access(program, X_OK) == 0;
}

void background_add(const Request *request, const char *compiler, const char *path)
{
    const BeNest *nest = request->nest;
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    GVariantBuilder params;

    g_variant_builder_init(&params, G_VARIANT_TYPE("a(ayiuii)"));
    for (const BeNestParam *param = nest->params; param < nest->params + nest->n_params; param++) {
        g_variant_builder_add(&params, "(^ayiuii)", param->label, param->is_size, param->slot,
                              param->family, param->is_fetched);
    }
    requests = requests != NULL ? requests : g_variant_builder_new(REQUESTS_TYPE);
    g_variant_builder_add(requests, "(^ay^ay^ay^ay^ayta(ayiuii)@axbiu)", absolute, compiler,
                          nest->place, nest->ir, nest->options, (guint64)nest->n_arrays, &params,
                          g_variant_new_fixed_array(G_VARIANT_TYPE_INT64, request->sizes,
                                                    nest->n_sizes, sizeof *request->sizes),
                          (gboolean)request->is_parametric, request->threads, request->liberties);
}

/* The child leaves at once, and its own child does the work, so the user's code finds none to reap.
 */
static void spawn(int input)
{
    g_autofree char *program = facts_installed_path(PROGRAM);
    g_autofree char *library = facts_installed_path("lib/libbreakeven-poly.so");
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "LD_PRELOAD");
    posix_spawn_file_actions_t actions;
    pid_t child = 0;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    if (posix_spawn(&child, program, &actions, NULL, (char *[]){ program, library, NULL },
                    environment) == 0) {
        while (waitpid(child, NULL, 0) < 0 && errno == EINTR) {
        }
    }
    posix_spawn_file_actions_destroy(&actions);
}

void background_start(void)
{
    g_autoptr(GVariantBuilder) taken = g_steal_pointer(&requests);
    g_autoptr(GVariant) all =
        taken != NULL ? g_variant_ref_sink(g_variant_builder_end(taken)) : NULL;
    int file = all != NULL ? memfd_create("breakeven-poly", MFD_CLOEXEC) : -1;

    if (file < 0) {
        return;
    }
    if (write(file, g_variant_get_data(all), g_variant_get_size(all)) ==
        (ssize_t)g_variant_get_size(all)) {
        spawn(file);
    }
    close(file);
}

/* One process at a time works for a cache. Returns the descriptor to close, or -1. */
static int take_turn(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);

    g_mkdir_with_parents(folder, 0700);
    int turn = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (turn >= 0) {
        flock(turn, LOCK_EX);
    }
    return turn;
}

void background_wait(const char *path)
{
    int turn = take_turn(path);

    g_clear_pointer(&requests, g_variant_builder_unref);
    if (turn >= 0) {
        close(turn);
    }
}

static void make_unless_there(const Request *request, const char *compiler, const char *path)
{
    int turn = take_turn(path);
    g_autoptr(Artefact) kept = turn >= 0 ? artefact_read(path) : NULL;
    g_autoptr(Artefact) made =
        turn >= 0 && kept == NULL ? build_artefact(request, compiler, NULL, NULL) : NULL;

    if (made != NULL) {
        artefact_write(made, path);
    }
    if (turn >= 0) {
        close(turn);
    }
}

static void serve(GVariant *entry)
{
    g_autoptr(GVariant) given = NULL;
    g_autoptr(GVariant) sizes = NULL;
    BeNest nest = { .target = BE_NEST_AUTO };
    Request request = { .nest = &nest };
    const char *path = NULL;
    const char *compiler = NULL;
    guint64 n_arrays = 0;
    gboolean is_parametric = FALSE;

    g_variant_get(entry, "(^&ay^&ay^&ay^&ay^&ayt@a(ayiuii)@axbiu)", &path, &compiler, &nest.place,
                  &nest.ir, &nest.options, &n_arrays, &given, &sizes, &is_parametric,
                  &request.threads, &request.liberties);
    g_autofree BeNestParam *params = g_new0(BeNestParam, g_variant_n_children(given) + 1);

    for (; nest.n_params < g_variant_n_children(given); nest.n_params++) {
        BeNestParam *param = &params[nest.n_params];

        g_variant_get_child(given, nest.n_params, "(^&ayiuii)", &param->label, &param->is_size,
                            &param->slot, &param->family, &param->is_fetched);
    }
    nest.params = params;
    nest.n_arrays = n_arrays;
    request.sizes = g_variant_get_fixed_array(sizes, &nest.n_sizes, sizeof *request.sizes);
    request.is_parametric = is_parametric;
    make_unless_there(&request, compiler, path);
}

void be_nest_serve(const char *requests_path)
{
    char *data = NULL;
    size_t size_bytes = 0;

    g_file_get_contents(requests_path, &data, &size_bytes, NULL);
    g_autoptr(GVariant) all = g_variant_ref_sink(
        g_variant_new_from_data(REQUESTS_TYPE, data, size_bytes, FALSE, g_free, data));

    for (size_t i = 0; i < g_variant_n_children(all); i++) {
        g_autoptr(GVariant) entry = g_variant_get_child_value(all, i);

        serve(entry);
    }
}
