/* Checks a revision out into a new repository, which borrows the objects of the user's. */
#include "harness/gate/checkout.h"

#include "harness/base/error.h"
#include "harness/base/log.h"
#include "harness/base/process.h"

#include <math.h>
#include <string.h>

static bool run(const Launch *launch, const char *what, GError **error)
{
    g_autoptr(Outcome) outcome = process_run(launch);
    g_autofree char *end = outcome_describe(outcome);
    g_autoptr(GString) problem = g_string_new(end);

    log_append_excerpt(problem, outcome->out);
    log_append_excerpt(problem, outcome->err);
    return outcome_succeeded(outcome) || harness_fail(error, "'%s' %s", what, problem->str);
}

/* Within a git hook, these would turn commands in the checkout on the user's repository. */
static GStrv plain_environment(void)
{
    static const char *const names[] = { "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE",
                                         "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY" };
    GStrv environment = g_get_environ();

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        environment = g_environ_unsetenv(environment, names[i]);
    }
    return environment;
}

static bool run_git(const Checkout *checkout, char *const *argv, GError **error)
{
    g_auto(GStrv) environment = plain_environment();

    return run(&(Launch){ .argv = argv,
                          .folder = checkout->root,
                          .environment = environment,
                          .timeout_s = INFINITY },
               "git", error);
}

static char *ask_git(const Checkout *checkout, const char *flag, const char *operand)
{
    return process_first_line((char *[]){ "git", "rev-parse", "--path-format=absolute",
                                          (char *)flag, (char *)operand, NULL },
                              checkout->head_root);
}

static bool borrow_objects(const Checkout *checkout, GError **error)
{
    g_autofree char *objects = ask_git(checkout, "--git-path", "objects");
    g_autofree char *shallow = ask_git(checkout, "--git-path", "shallow");
    g_autofree char *alternates =
        g_build_filename(checkout->root, ".git/objects/info/alternates", NULL);
    g_autofree char *own_shallow = g_build_filename(checkout->root, ".git/shallow", NULL);
    g_autofree char *ends = NULL;

    if (objects == NULL || shallow == NULL) {
        return harness_fail(error, "git does not say where its objects are");
    }
    return paths_write(alternates, objects, error) &&
           (!g_file_get_contents(shallow, &ends, NULL, NULL) ||
            paths_write(own_shallow, ends, error));
}

static bool fill(Checkout *checkout, GError **error)
{
    g_autofree char *name = g_path_get_basename(checkout->head_root);
    g_autofree char *format = ask_git(checkout, "--show-object-format", NULL);

    checkout->root = g_build_filename(checkout->folder, name, NULL);
    g_mkdir_with_parents(checkout->root, 0700);
    return run_git(checkout,
                   (char *[]){ "git", "init", "--quiet", "--object-format",
                               format != NULL ? format : "sha1", NULL },
                   error) &&
           borrow_objects(checkout, error) &&
           run_git(checkout,
                   (char *[]){ "git", "checkout", "--quiet", "--detach", checkout->commit, NULL },
                   error);
}

static bool resolve(Checkout *checkout, const char *revision, GError **error)
{
    g_autofree char *git = g_find_program_in_path("git");
    g_autofree char *wanted = g_strconcat(revision, "^{commit}", NULL);

    checkout->head_root = paths_git_root(".");
    if (git == NULL || checkout->head_root == NULL) {
        return harness_fail(error, "%s",
                            git == NULL ? "cannot find 'git'; install the package git"
                                        : "the current folder is in no git repository");
    }
    checkout->commit = process_first_line(
        (char *[]){ "git", "rev-parse", "--verify", "--quiet", "--end-of-options", wanted, NULL },
        checkout->head_root);
    return checkout->commit != NULL ||
           harness_fail(error, "'%s' has no such revision; a shallow clone may have to fetch it",
                        checkout->head_root);
}

Checkout *checkout_new(const char *revision, GError **error)
{
    g_autoptr(Checkout) checkout = g_new0(Checkout, 1);

    checkout->folder = resolve(checkout, revision, error) ? temporary_folder_new(error) : NULL;
    if (checkout->folder == NULL || !fill(checkout, error)) {
        g_prefix_error(error, "cannot check out '%s': ", revision);
        return NULL;
    }
    return g_steal_pointer(&checkout);
}

void checkout_free(Checkout *checkout)
{
    g_clear_pointer(&checkout->folder, temporary_folder_free);
    g_free(checkout->commit);
    g_free(checkout->root);
    g_free(checkout->head_root);
    g_free(checkout);
}

char *checkout_counterpart(const Checkout *checkout, const char *path)
{
    g_autofree char *absolute = paths_absolute(path);
    size_t length = strlen(checkout->head_root);

    if (!g_str_has_prefix(absolute, checkout->head_root) || absolute[length] != '/') {
        return NULL;
    }
    g_autofree char *counterpart = g_build_filename(checkout->root, absolute + length, NULL);
    return g_file_test(counterpart, G_FILE_TEST_EXISTS) ? g_steal_pointer(&counterpart) : NULL;
}

bool checkout_prepare(const char *root, const char *command, GError **error)
{
    g_auto(GStrv) environment = plain_environment();

    return run(&(Launch){ .argv = (char *[]){ "sh", "-c", (char *)command, NULL },
                          .folder = root,
                          .environment = environment,
                          .timeout_s = INFINITY },
               command, error);
}
