/* breakeven-image: the program behind the manifest image.ini. */
#include "devices/base/protocol.h"

#include "translators/clang/command.h"
#include "translators/clang/usage.h"
#include "translators/image/write/write.h"

#include <stdio.h>

typedef enum {
    OPTION_TARGET,
    OPTION_STAGE,
    OPTION_TRANSFERS,
    OPTION_UNSWITCH,
    OPTION_FUSE,
    OPTION_LIBRARIES,
    OPTION_SHAPE,
    OPTION_THREADS,
    OPTION_PLACEMENT,
    OPTION_BALANCE,
    OPTION_TRACE,
    N_OPTIONS
} Option;

static const Choice options[N_OPTIONS] = {
    [OPTION_TARGET] = { "target", "Where loops run", "glsl|opencl|cpu|auto|split" },
    [OPTION_STAGE] = { "stage", "Which kind of shader to write", "compute|fragment" },
    [OPTION_TRANSFERS] = { "transfers", "Whether images stay on the device", "planned|naive" },
    [OPTION_UNSWITCH] = { "unswitch", "Write a program for each mode", "yes|no" },
    [OPTION_FUSE] = { "fuse", "Make one kernel of consecutive filters", "yes|no" },
    [OPTION_LIBRARIES] = { "libraries", "Also take the loops in libraries' headers", "no|yes" },
    [OPTION_SHAPE] = { "shape", "What OpenCL kernels are shaped for", "auto|cpu|gpu" },
    [OPTION_THREADS] = { "threads", "How many the host has", "1" },
    [OPTION_PLACEMENT] = { "placement", PLACEMENT_SUMMARY, PLACEMENT_CHOICES },
    [OPTION_BALANCE] = { "balance", BALANCE_SUMMARY, BALANCE_CHOICES },
    [OPTION_TRACE] = { "trace", "Print the IR after each stage", "no|yes" },
};

/* Returns NULL if there is nothing to say. The caller frees the text. */
static char *remark_on(const Site *site)
{
    const Shader *shader = site->region != NULL ? region_best_mode(site->region)->shader : NULL;

    if (site->region == NULL && !site->is_quiet) {
        return g_strdup_printf("%s: warning: this %s " MARK_ON_HOST "%s\n", site->place,
                               cursor_is_loop(site->statement) ? "loop" : "call", site->reason);
    }
    return shader != NULL && shader->note != NULL
               ? g_strdup_printf("%s: note: this is a compute shader, since %s\n", site->place,
                                 shader->note)
               : NULL;
}

/* Says what is left to the host, once for all instances. Returns whether there is any loop at all.
 */
static bool report(const Candidates *candidates, bool explains)
{
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool has_any = false;

    for (guint i = 0; i < candidates->routines->len; i++) {
        const Routine *routine = candidates->routines->pdata[i];

        for (guint k = 0; routine->is_reached && k < routine->sites->len; k++) {
            char *remark = explains ? NULL : remark_on(routine->sites->pdata[k]);

            has_any = true;
            if (remark != NULL && g_hash_table_add(said, remark)) {
                fputs(remark, stderr);
            }
        }
    }
    return has_any;
}

static char *translate(const Command *command, const Source *source, int *status, GError **error)
{
    g_autoptr(GString) trace = g_string_new(NULL);
    Target target = command_chose(command, OPTION_TARGET, "glsl") ? TARGET_GLSL

                    : command_chose(command, OPTION_TARGET, "cpu")  ? TARGET_CPU
                    : command_chose(command, OPTION_TARGET, "auto") ? TARGET_AUTO
                                                                    : TARGET_OPENCL;
    Settings settings = {
        .target = target,
        .is_fragment = command_chose(command, OPTION_STAGE, "fragment"),
        .unswitches = command_chose(command, OPTION_UNSWITCH, "yes"),
        .fuses = command_chose(command, OPTION_FUSE, "yes"),
        .takes_libraries = command_chose(command, OPTION_LIBRARIES, "yes"),
        .plans_transfers =
            target != TARGET_CPU && command_chose(command, OPTION_TRANSFERS, "planned"),
        .shapes = { [SHAPE_CPU] = !command_chose(command, OPTION_SHAPE, "gpu"),
                    [SHAPE_GPU] = !command_chose(command, OPTION_SHAPE, "cpu") },
        .threads = (int)g_ascii_strtoll(command->values[OPTION_THREADS], NULL, 10),
        .trace = command_chose(command, OPTION_TRACE, "yes") ? trace : NULL,
    };

    if (!command_read_distribution(command, OPTION_TARGET, OPTION_PLACEMENT, OPTION_BALANCE,
                                   &settings.distribution, status, error)) {
        return NULL;
    }
    g_autoptr(Candidates) candidates = candidates_new(source, &settings);

    if (!report(candidates, command->explains)) {
        return command->explains
                   ? g_strdup_printf("%s has no loop to translate.\n", source->unit->path)
                   : g_strdup(source->unit->text);
    }
    g_autoptr(GPtrArray) hooks = retrieval_plan(candidates);
    char *text = command->explains ? write_explanation(candidates, hooks)
                                   : write_file(candidates, hooks, error);

    fputs(trace->str, stderr);
    return text;
}

int main(int argc, char **argv)
{
    static const Translator image = { "image", options, N_OPTIONS, LANGUAGE_CPP, translate };

    return command_main(&image, argc, argv);
}
