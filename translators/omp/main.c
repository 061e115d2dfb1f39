/* breakeven-omp: the program behind the manifest omp.ini. */
#include "devices/base/protocol.h"
#include "signature/base/error.h"
#include "translators/clang/command.h"
#include "translators/omp/write.h"

#include <stdio.h>

typedef enum {
    OPTION_TARGET,
    OPTION_EMIT,
    OPTION_TRANSFERS,
    OPTION_SHAPE,
    OPTION_LOCALITY,
    OPTION_PLACEMENT,
    OPTION_BALANCE,
    OPTION_TRACE,
    N_OPTIONS
} Option;

typedef struct {
    const char *name;
    RegionCheck check;
    char *(*write)(const Program *program, const WriteOptions *options);
} DirectiveForm;

static const Choice options[N_OPTIONS] = {
    [OPTION_TARGET] = { "target", "Where loops run", "opencl|cpu|auto|split" },
    [OPTION_EMIT] = { "emit", "What to write", "opencl|hmpp|target|acc" },
    [OPTION_TRANSFERS] = { "transfers", "Whether arrays stay on the device", "planned|naive" },
    [OPTION_SHAPE] = { "shape", "What kernels are shaped for", "auto|cpu|gpu" },
    [OPTION_LOCALITY] = { "locality", "Let the polyhedral optimiser tile loops", "yes|no" },
    [OPTION_PLACEMENT] = { "placement", PLACEMENT_SUMMARY, PLACEMENT_CHOICES },
    [OPTION_BALANCE] = { "balance", BALANCE_SUMMARY, BALANCE_CHOICES },
    [OPTION_TRACE] = { "trace", "Print the IR after each pass", "no|yes" },
};

static void report_construct(const Source *source, const Construct *construct,
                             const Command *command)
{
    bool lists_loops = command->lists_loops;

    g_autoptr(GPtrArray) marks = source_marks_of(source, construct->statement);
    bool has_loop = construct_is_loop(construct);

    for (guint i = 0; i < marks->len; i++) {
        const Directive *directive = ((const Mark *)marks->pdata[i])->directive;

        has_loop |= directive != NULL && (directive->kind == DIRECTIVE_FOR ||
                                          directive->kind == DIRECTIVE_PARALLEL_FOR ||
                                          strstr(directive->name, "taskloop") != NULL);
    }
    if (construct->reason != NULL && (has_loop || !lists_loops)) {
        g_autofree char *warning = construct_warning(source, construct);

        fprintf(stderr, "%s\n", warning);
    } else if (construct->region != NULL && lists_loops) {
        g_autofree char *subject = construct_describe(construct);

        fprintf(stderr, "%s:%u: note: %s %s\n", source->unit->path, construct->last->pragma.line,
                subject, command_describe_taken(command, OPTION_TARGET));
    }
}

/* Says what is left to the host. Returns whether there is anything to translate. */
static bool report(const Program *program, const Command *command)
{
    const Source *source = program->source;
    bool has_any = program->outer_loops->len > 0 && !command->lists_loops;

    for (guint i = 0; !command->explains && i < program->outer_loops->len; i++) {
        report_construct(source, program->outer_loops->pdata[i], command);
    }

    for (guint i = 0; i < program->routines->len; i++) {
        const Routine *routine = program->routines->pdata[i];

        if (routine->constructs->len == 0 && source_is_unsure(source, routine->definition)) {
            g_autofree char *warning = unit_diagnostic(
                source->unit, clang_getCursorLocation(routine->definition), "warning",
                "this function " MARK_ON_HOST
                "a macro makes its OpenMP directives, with other code");

            fprintf(stderr, "%s\n", warning);
            has_any |= !command->lists_loops;
        }
        for (guint k = 0; k < routine->constructs->len; k++) {
            const Construct *construct = routine->constructs->pdata[k];

            has_any |= construct->region != NULL || !command->lists_loops;
            if (!command->explains) {
                report_construct(source, construct, command);
            }
        }
    }
    return has_any;
}

/* Returns NULL for OpenCL. */
static const DirectiveForm *find_form(const Command *command)
{
    static const DirectiveForm forms[] = { { "hmpp", check_for_hmpp, write_hmpp },
                                           { "target", check_for_target, write_target },
                                           { "acc", check_for_acc, write_acc } };

    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (command_chose(command, OPTION_EMIT, forms[i].name)) {
            return &forms[i];
        }
    }
    return NULL;
}

static char *translate(const Command *command, const Source *source, int *status, GError **error)
{
    Distribution distribution;

    if (!command_read_distribution(command, OPTION_TARGET, OPTION_PLACEMENT, OPTION_BALANCE,
                                   &distribution, status, error)) {
        return NULL;
    }
    if (command_chose(command, OPTION_TARGET, "cpu")) { /* the source says how to use threads */
        return g_strdup(command->explains
                            ? "With target=cpu, every loop is left to OpenMP's threads.\n"
                            : source->unit->text);
    }
    const DirectiveForm *form = find_form(command);
    bool is_scheduled = command_chose(command, OPTION_TARGET, "auto");

    if ((is_scheduled || distribution.splits) && form != NULL) {
        signature_fail(error, "target=%s needs emit=opencl: directives cannot ask the scheduler",
                       command->values[OPTION_TARGET]);
        *status = EXIT_BAD_INPUT;
        return NULL;
    }
    if (command->lists_loops && source->kinds == 0 && !source->has_openacc &&
        source->unsure->len == 0) { /* as most files of a build */
        *status = EXIT_REFUSED;
        return NULL;
    }
    g_autoptr(Program) program = program_of_openmp(source, form != NULL ? form->check : NULL);
    g_autoptr(GString) trace = g_string_new(NULL);
    WriteOptions how = { !command_chose(command, OPTION_TRANSFERS, "naive"),
                         is_scheduled,
                         command_chose(command, OPTION_LOCALITY, "yes"),
                         { [SHAPE_CPU] = !command_chose(command, OPTION_SHAPE, "gpu"),
                           [SHAPE_GPU] = !command_chose(command, OPTION_SHAPE, "cpu") },
                         command_chose(command, OPTION_TRACE, "yes") ? trace : NULL,
                         distribution };

    if (!program_bind_annotations(program, error)) {
        *status = EXIT_BAD_INPUT;
        return NULL;
    }

    if (!report(program, command)) {
        signature_fail(
            command->lists_loops ? NULL : error,
            "%s: it has no '#pragma omp parallel for', and no loop of OpenACC's, to translate",
            source->unit->path);
        *status = EXIT_REFUSED;
        return NULL;
    }
    char *text = command->explains ? write_explanation(program, &how, form != NULL)
                 : form != NULL    ? form->write(program, &how)
                                   : write_opencl(program, &how, error);

    fputs(trace->str, stderr);
    return text;
}

int main(int argc, char **argv)
{
    static const Translator omp = { "omp", options, N_OPTIONS, LANGUAGE_OPENMP, translate };

    return command_main(&omp, argc, argv);
}
