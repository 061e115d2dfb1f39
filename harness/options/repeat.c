/* Stores a command with its results, and repeats it. */
#include "harness/options/repeat.h"

#include "harness/base/error.h"
#include "harness/base/paths.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* Set while a stored command is repeated, so that one without work cannot repeat itself for ever.
 */
#define ENV_RESUMING "BREAKEVEN_RESUMING"

json_t *command_to_json(char *const *argv)
{
    json_t *words = json_array();

    for (char *const *word = argv + 1; *word != NULL; word++) {
        if (g_regex_match_simple("^--(out|resume)$", *word, G_REGEX_RAW, 0) && word[1] != NULL) {
            word++;
        } else if (!g_regex_match_simple("^--(out|resume)=", *word, G_REGEX_RAW, 0)) {
            json_array_append_new(words, json_from_text(*word));
        }
    }
    return words;
}

/* Leaves out the first, which is the subcommand. */
static void add_words(GStrvBuilder *builder, const json_t *words)
{
    for (size_t i = 1; json_is_string(json_array_get(words, i)); i++) {
        g_strv_builder_add(builder, json_string_value(json_array_get(words, i)));
    }
}

bool command_repeat(const char *folder, const char *purpose, char *const *argv, GError **error)
{
    g_autoptr(Results) results = results_read(folder, NULL, error);
    const json_t *run = results != NULL ? results_last_run(results, purpose) : NULL;
    g_autoptr(json_t) present = command_to_json(argv);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *program = paths_installed("bin/breakeven");
    g_autofree char *absolute = paths_absolute(folder);

    if (results == NULL) {
        return false;
    }
    /* The first word is the subcommand, so the rest must name some work. */
    if (json_array_size(json_object_get(run, "argv")) < 2 || g_getenv(ENV_RESUMING) != NULL) {
        return harness_fail(error,
                            "'%s' holds no '%s' to resume; give its whole command, with --resume",
                            folder, purpose);
    }
    if (chdir(json_text_at(run, "cwd")) != 0) {
        return harness_fail(error, "cannot enter '%s', where the run began: %s",
                            json_text_at(run, "cwd"), g_strerror(errno));
    }
    g_strv_builder_add_many(builder, program, purpose, NULL);
    add_words(builder, json_object_get(run, "argv"));
    add_words(builder, present);
    g_strv_builder_add_many(builder, "--resume", absolute, NULL);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    fprintf(stderr, "resuming: %s\n", json_text_at(run, "command"));
    g_setenv(ENV_RESUMING, "1", TRUE);
    execv(program, command);
    return harness_fail(error, "cannot run '%s': %s", program, g_strerror(errno));
}
