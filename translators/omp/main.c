/* breakeven-omp: the program behind the manifest omp.ini. */
#include "signature/error.h"
#include "translators/omp/translate.h"

#include <stdio.h>

enum { EXIT_FAULT = 1, EXIT_BAD_INPUT = 2, EXIT_REFUSED = 3 };

typedef struct {
    char *target;
    char *transfers;
    char *trace;
    char *entry;
    char *output;
    GStrv operands; /* the file, then the compiler's flags */
} Arguments;

static void arguments_clear(Arguments *arguments)
{
    g_free(arguments->target);
    g_free(arguments->transfers);
    g_free(arguments->trace);
    g_free(arguments->entry);
    g_free(arguments->output);
    g_strfreev(arguments->operands);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, arguments_clear)

static bool check_option(const char *name, const char *value, const char *one, const char *other,
                         GError **error)
{
    return value == NULL || g_str_equal(value, one) || g_str_equal(value, other) ||
           signature_fail(error, "omp: '%s' is %s or %s, not '%s'", name, one, other, value);
}

static bool parse_arguments(Arguments *arguments, int argc, char **argv, GError **error)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[] = {
        { "target", 0, 0, text, (void *)&arguments->target, "Where loops run", "opencl|cpu" },
        { "transfers", 0, 0, text, (void *)&arguments->transfers,
          "Whether arrays stay on the device", "planned|naive" },
        { "trace", 0, 0, text, (void *)&arguments->trace, "Print the IR after each pass",
          "no|yes" },
        { "entry", 0, 0, text, (void *)&arguments->entry, "The function that shapes are for",
          "NAME" },
        { "output", 'o', 0, text, (void *)&arguments->output, "Where to write", "FILE" },
        { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&arguments->operands, NULL,
          NULL },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };
    g_autoptr(GOptionContext) context = g_option_context_new("FILE -o OUTPUT [-- COMPILER FLAGS]");

    g_option_context_add_main_entries(context, entries, NULL);
    return g_option_context_parse(context, &argc, &argv, error) &&
           check_option("target", arguments->target, "opencl", "cpu", error) &&
           check_option("transfers", arguments->transfers, "planned", "naive", error) &&
           check_option("trace", arguments->trace, "no", "yes", error) &&
           ((arguments->operands != NULL && arguments->output != NULL) ||
            signature_fail(error, "usage: breakeven-omp FILE -o OUTPUT [-- COMPILER FLAGS]"));
}

static int write_output(const Arguments *arguments, const char *text, GError **error)
{
    return g_file_set_contents_full(arguments->output, text, -1, 0, 0666, error) ? 0 : EXIT_FAULT;
}

static int run(const Arguments *arguments, GError **error)
{
    const char *entry =
        arguments->entry != NULL && *arguments->entry != '\0' ? arguments->entry : NULL;
    g_autoptr(Source) source = source_read(arguments->operands[0], entry,
                                           (const char *const *)arguments->operands + 1, error);
    g_autoptr(GString) trace = g_string_new(NULL);
    TranslateOptions options = { g_strcmp0(arguments->transfers, "naive") != 0,
                                 g_strcmp0(arguments->trace, "yes") == 0 ? trace : NULL };

    if (source == NULL) {
        return g_error_matches(*error, SIGNATURE_ERROR, SOURCE_ERROR_OPENMP) ? EXIT_REFUSED
                                                                             : EXIT_BAD_INPUT;
    }
    if (g_strcmp0(arguments->target, "cpu") == 0) { /* the source already says how to use threads */
        return write_output(arguments, source->unit->text, error);
    }
    g_autoptr(Translation) translation = translate(source, &options, error);
    fputs(trace->str, stderr);
    if (translation == NULL) {
        return EXIT_FAULT;
    }
    for (guint i = 0; i < translation->warnings->len; i++) {
        fprintf(stderr, "%s\n", (const char *)translation->warnings->pdata[i]);
    }
    if (translation->n_offloaded == 0 && translation->warnings->len == 0) {
        signature_fail(error, "%s: it has no '#pragma omp parallel for' to translate",
                       source->unit->path);
        return EXIT_REFUSED;
    }
    return write_output(arguments, translation->text, error);
}

int main(int argc, char **argv)
{
    g_auto(Arguments) arguments = { 0 };
    g_autoptr(GError) error = NULL;
    int status =
        parse_arguments(&arguments, argc, argv, &error) ? run(&arguments, &error) : EXIT_BAD_INPUT;

    if (error != NULL) {
        fprintf(stderr, "%s\n", error->message);
    }
    return status;
}
