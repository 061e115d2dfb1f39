/* breakeven-omp: the program behind the manifest omp.ini. */
#include "devices/protocol.h"
#include "signature/error.h"
#include "translators/omp/write.h"

#include <stdio.h>

enum { EXIT_FAULT = 1, EXIT_BAD_INPUT = 2, EXIT_REFUSED = 3 };

typedef enum {
    OPTION_TARGET,
    OPTION_EMIT,
    OPTION_TRANSFERS,
    OPTION_SHAPE,
    OPTION_TRACE,
    N_OPTIONS
} Option;

/* The first choice is the default. */
static const struct {
    const char *name;
    const char *summary;
    const char *choices;
} options[N_OPTIONS] = {
    [OPTION_TARGET] = { "target", "Where loops run", "opencl|cpu" },
    [OPTION_EMIT] = { "emit", "What to write", "opencl|hmpp|target" },
    [OPTION_TRANSFERS] = { "transfers", "Whether arrays stay on the device", "planned|naive" },
    [OPTION_SHAPE] = { "shape", "What kernels are shaped for", "auto|cpu|gpu" },
    [OPTION_TRACE] = { "trace", "Print the IR after each pass", "no|yes" },
};

typedef struct {
    char *values[N_OPTIONS];
    char *entry;
    char *output;
    gboolean explains;
    GStrv operands; /* the file, then the compiler's flags */
} Arguments;

static void arguments_clear(Arguments *arguments)
{
    for (Option option = 0; option < N_OPTIONS; option++) {
        g_free(arguments->values[option]);
    }
    g_free(arguments->entry);
    g_free(arguments->output);
    g_strfreev(arguments->operands);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, arguments_clear)

static bool chose(const Arguments *arguments, Option option, const char *value)
{
    return g_strcmp0(arguments->values[option], value) == 0;
}

static bool check_option(const Arguments *arguments, Option option, GError **error)
{
    g_auto(GStrv) choices = g_strsplit(options[option].choices, "|", -1);
    const char *value = arguments->values[option];

    if (value == NULL || g_strv_contains((const char *const *)choices, value)) {
        return true;
    }
    g_autofree char *last = g_steal_pointer(&choices[g_strv_length(choices) - 1]);
    g_autofree char *others = g_strjoinv(", ", choices);

    return signature_fail(error, "omp: '%s' is %s or %s, not '%s'", options[option].name, others,
                          last, value);
}

static bool parse_arguments(Arguments *arguments, int argc, char **argv, GError **error)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    GOptionEntry entries[N_OPTIONS + 5] = {
        [N_OPTIONS] = { "entry", 0, 0, text, (void *)&arguments->entry,
                        "The function that shapes are for", "NAME" },
        { "explain", 0, 0, G_OPTION_ARG_NONE, &arguments->explains, "Say what would be done",
          NULL },
        { "output", 'o', 0, text, (void *)&arguments->output, "Where to write", "FILE" },
        { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&arguments->operands, NULL,
          NULL },
    };
    g_autoptr(GOptionContext) context = g_option_context_new("FILE -o OUTPUT [-- COMPILER FLAGS]");

    for (Option option = 0; option < N_OPTIONS; option++) {
        entries[option] = (GOptionEntry){ options[option].name,
                                          0,
                                          0,
                                          text,
                                          (void *)&arguments->values[option],
                                          options[option].summary,
                                          options[option].choices };
    }
    g_option_context_add_main_entries(context, entries, NULL);
    bool ok = g_option_context_parse(context, &argc, &argv, error);

    for (Option option = 0; ok && option < N_OPTIONS; option++) {
        ok = check_option(arguments, option, error);
    }
    return ok && ((arguments->operands != NULL && arguments->output != NULL) ||
                  signature_fail(error, "usage: breakeven-omp FILE -o OUTPUT [-- COMPILER FLAGS]"));
}

static int deliver(const Arguments *arguments, const char *text, GError **error)
{

    return g_file_set_contents_full(arguments->output, text, -1, G_FILE_SET_CONTENTS_CONSISTENT,
                                    0666, error)
               ? 0
               : EXIT_FAULT;
}

/* Says what is left to the host. Returns whether there is any OpenMP to speak of. */
static bool report(const Program *program, bool explains)
{
    const Source *source = program->source;
    bool has_any = program->constructs->len > 0;

    for (guint i = 0; i < program->routines->len; i++) {
        const Routine *routine = program->routines->pdata[i];

        if (routine->constructs->len == 0 &&
            g_hash_table_contains(source->unsure, &routine->definition)) {
            g_autofree char *warning = unit_diagnostic(
                source->unit, clang_getCursorLocation(routine->definition), "warning",
                "this function " MARK_ON_HOST "a macro or _Pragma makes its OpenMP directives");

            fprintf(stderr, "%s\n", warning);
            has_any = true;
        }
        for (guint k = 0; !explains && k < routine->constructs->len; k++) {
            const Construct *construct = routine->constructs->pdata[k];
            g_autofree char *warning =
                construct->reason != NULL ? construct_warning(source, construct) : NULL;

            if (warning != NULL) {
                fprintf(stderr, "%s\n", warning);
            }
        }
    }
    return has_any;
}

static int translate(const Arguments *arguments, const Source *source, GError **error)
{
    bool is_hmpp = chose(arguments, OPTION_EMIT, "hmpp");
    bool is_target = chose(arguments, OPTION_EMIT, "target");
    g_autoptr(Program) program = program_new(source, is_hmpp     ? check_for_hmpp
                                                     : is_target ? check_for_target
                                                                 : NULL);
    g_autoptr(GString) trace = g_string_new(NULL);
    WriteOptions how = { !chose(arguments, OPTION_TRANSFERS, "naive"),
                         { [SHAPE_CPU] = !chose(arguments, OPTION_SHAPE, "gpu"),
                           [SHAPE_GPU] = !chose(arguments, OPTION_SHAPE, "cpu") },
                         chose(arguments, OPTION_TRACE, "yes") ? trace : NULL };

    if (!report(program, arguments->explains)) {
        signature_fail(error, "%s: it has no '#pragma omp parallel for' to translate",
                       source->unit->path);
        return EXIT_REFUSED;
    }
    g_autofree char *text = arguments->explains
                                ? write_explanation(program, &how, is_hmpp || is_target)
                            : is_hmpp   ? write_hmpp(program, &how)
                            : is_target ? write_target(program, &how)
                                        : write_opencl(program, &how, error);

    fputs(trace->str, stderr);
    return text != NULL ? deliver(arguments, text, error) : EXIT_FAULT;
}

static int run(const Arguments *arguments, GError **error)
{
    const char *entry =
        arguments->entry != NULL && *arguments->entry != '\0' ? arguments->entry : NULL;
    g_autoptr(Source) source = source_read(arguments->operands[0], entry,
                                           (const char *const *)arguments->operands + 1, error);

    if (source == NULL) {
        return g_error_matches(*error, SIGNATURE_ERROR, SOURCE_ERROR_OPENMP) ? EXIT_REFUSED
                                                                             : EXIT_BAD_INPUT;
    }
    if (chose(arguments, OPTION_TARGET, "cpu")) { /* the source already says how to use threads */
        return deliver(arguments,
                       arguments->explains
                           ? "With target=cpu, every loop is left to OpenMP's threads.\n"
                           : source->unit->text,
                       error);
    }
    return translate(arguments, source, error);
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
