/* Reads a translator's options and its source, and writes what it makes of them. */
#include "translators/clang/command.h"

#include "signature/base/error.h"
#include "signature/base/text.h"
#include "signature/entry.h"

#include "devices/base/protocol.h"
#include <stdio.h>
#include <string.h>

static void command_clear(Command *command)
{
    for (size_t option = 0; option < command->translator->n_options; option++) {
        g_free(command->values[option]);
    }
    g_free((void *)command->values);
    g_free(command->entry);
    g_free(command->measured);
    g_free(command->output);
    g_strfreev(command->operands);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Command, command_clear)

bool command_chose(const Command *command, size_t option, const char *value)
{
    return g_str_equal(command->values[option], value);
}

static bool read_option(const Command *command, size_t index, GError **error)
{
    const Choice *option = &command->translator->options[index];
    g_auto(GStrv) choices = g_strsplit(option->choices, "|", -1);
    char **value = &command->values[index];

    *value = *value != NULL ? *value : g_strdup(choices[0]);
    if (choices[1] == NULL) {
        return g_ascii_string_to_unsigned(*value, 10, 1, G_MAXINT32, NULL, NULL) ||
               signature_fail(error, "%s: '%s' is a count from 1 up, not '%s'",
                              command->translator->name, option->name, *value);
    }
    if (g_ascii_isupper(*choices[g_strv_length(choices) - 1])) {
        return true;
    }
    if (g_strv_contains((const char *const *)choices, *value)) {
        return true;
    }
    g_autofree char *last = g_steal_pointer(&choices[g_strv_length(choices) - 1]);
    g_autofree char *others = g_strjoinv(", ", choices);

    return signature_fail(error, "%s: '%s' is %s or %s, not '%s'", command->translator->name,
                          option->name, others, last, *value);
}

static bool parse_arguments(Command *command, int argc, char **argv, GError **error)
{
    const Translator *translator = command->translator;
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionEntry common[] = {
        { "entry", 0, 0, text, (void *)&command->entry, "The function that pragmas are about",
          "NAME" },
        { "measured", 0, 0, text, (void *)&command->measured,
          "A function that is only given arrays of the sizes that it declares", "NAME" },
        { "explain", 0, 0, G_OPTION_ARG_NONE, &command->explains, "Say what would be done", NULL },
        { "output", 'o', 0, text, (void *)&command->output, "Where to write", "FILE" },
        { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&command->operands, NULL,
          NULL },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };
    g_autofree GOptionEntry *own = g_new0(GOptionEntry, translator->n_options + 1);
    g_autoptr(GOptionContext) context = g_option_context_new("FILE -o OUTPUT [-- COMPILER FLAGS]");

    for (size_t i = 0; i < translator->n_options; i++) {
        own[i] = (GOptionEntry){ .long_name = translator->options[i].name,
                                 .arg = text,
                                 .arg_data = (void *)&command->values[i],
                                 .description = translator->options[i].summary,
                                 .arg_description = translator->options[i].choices };
    }
    g_option_context_add_main_entries(context, own, NULL);
    g_option_context_add_main_entries(context, common, NULL);
    bool ok = g_option_context_parse(context, &argc, &argv, error);

    for (size_t i = 0; ok && i < translator->n_options; i++) {
        ok = read_option(command, i, error);
    }
    if (g_strcmp0(command->entry, "") == 0) {
        g_clear_pointer(&command->entry, g_free);
    }
    return ok && ((command->operands != NULL && command->output != NULL) ||
                  signature_fail(error, "usage: breakeven-%s FILE -o OUTPUT [-- COMPILER FLAGS]",
                                 translator->name));
}

const char *command_describe_taken(const Command *command, size_t target)
{
    return command_chose(command, target, "auto")  ? MARK_TRANSLATED MARK_IF_IT_PAYS
           : command_chose(command, target, "cpu") ? MARK_TRANSLATED MARK_TO_THREADS
                                                   : MARK_TRANSLATED;
}

/* A file without main() is explained as it would be measured. */
static CXCursor find_measured(const Command *command, const Unit *unit)
{
    CXCursor entry = entry_lookup(unit, command->measured != NULL ? command->measured : "");
    bool is_workload = command->explains && clang_Cursor_isNull(entry_lookup(unit, "main"));

    return !is_workload || entry_find(unit, command->entry, &entry, NULL) ? entry
                                                                          : clang_getNullCursor();
}

/* The harness allocates each array as it is declared, unless that has a shape. */
static void promise_extents(const Source *source, CXCursor measured)
{
    for (int i = 0; source->arguments != NULL && i < clang_Cursor_getNumArguments(measured); i++) {
        CXCursor param = clang_Cursor_getArgument(measured, (unsigned)i);
        g_autofree char *name = cursor_name(param);

        if (notes_find(source->notes, NOTE_SHAPE, name, NULL) == NULL) {
            arguments_promise(source->arguments, param);
        }
    }
}

static int run(const Command *command, GError **error)
{
    const Translator *translator = command->translator;

    g_autoptr(Source) source =
        source_read(command->operands[0], command->entry,
                    (const char *const *)command->operands + 1, translator->language, error);
    int status = EXIT_FAULT;

    if (source == NULL) {
        return EXIT_BAD_INPUT;
    }
    promise_extents(source, find_measured(command, source->unit));
    g_autofree char *text = translator->translate(command, source, &status, error);

    return text != NULL && text_save(command->output, text, strlen(text), error) ? 0 : status;
}

int command_main(const Translator *translator, int argc, char **argv)
{
    g_auto(Command) command = { .translator = translator,
                                .values = g_new0(char *, translator->n_options) };
    g_autoptr(GError) error = NULL;
    command.lists_loops = g_getenv(ENV_LIST_LOOPS) != NULL;
    int status =
        parse_arguments(&command, argc, argv, &error) ? run(&command, &error) : EXIT_BAD_INPUT;

    if (error != NULL) {
        fprintf(stderr, "%s\n", error->message);
    }
    return status;
}

bool command_read_distribution(const Command *command, size_t target, size_t placement,
                               size_t balance, Distribution *distribution, int *status,
                               GError **error)
{
    bool ok = distribution_read(distribution, command->values[target], command->values[placement],
                                command->values[balance], error);

    if (!ok) {
        g_prefix_error(error, "%s: ", command->translator->name);
        *status = EXIT_BAD_INPUT;
    }
    return ok;
}
