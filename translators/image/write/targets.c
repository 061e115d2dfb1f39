/* Hands a mode's nest to the emitter of each target. */
#include "translators/image/write/write.h"

#include "translators/core/ir/text.h"
#include "translators/core/passes/pipelines.h"

#define MAX_NESTING 16

void offload_free(void *data)
{
    offload_clear(data);
    g_free(data);
}

// clang-format off
static const Pass unrolling[] = {
    PASS(unroll_inner), PASS_WHEN(WHEN_CHANGED, evaluate_symbolically), PASS_WHEN(WHEN_CHANGED, dce),
    END_OF_PASSES,
};

/* For a CPU, a window of constant size is written out, so that the loop along the row vectorises. */
static const Pass first_for_cpu[] = { REPEAT(MAX_NESTING, unrolling), CLEAN_UP, PASS(sink), END_OF_PASSES };
static const Pass first_for_gpu[] = { CLEAN_UP, PASS(sink), END_OF_PASSES };
// clang-format on

static bool add_offload(Prologue *prologue, const Region *region, const Mode *mode, GError **error)
{
    const Settings *settings = prologue->settings;
    int optimiser_runs = N_SHAPES;
    KernelGoal goal = {
        .distribution = settings->distribution,
        .optimiser_runs = &optimiser_runs,
        .shapes = { settings->shapes[SHAPE_CPU], settings->shapes[SHAPE_GPU] },
        .first_passes = { [SHAPE_CPU] = first_for_cpu, [SHAPE_GPU] = first_for_gpu },
        .trace = settings->trace
    };
    Offload *offload = g_new(Offload, 1);

    *offload = (Offload){ .code = mode->code,
                          .place = region->lowered->place,
                          .obstacle = "NULL",
                          .is_scheduled = settings->target == TARGET_AUTO };
    g_ptr_array_add(prologue->offloads, offload);
    return offload_shape(offload, &goal, error);
}

static bool add_threads(Prologue *prologue, const Region *region, const Mode *mode, GError **error)
{
    g_autoptr(Module) copy = module_copy(region->module, error);

    if (copy == NULL || !passes_run(copy, first_for_cpu, prologue->settings->trace, error) ||
        !passes_run(copy, passes_for_own_loops_on_threads, prologue->settings->trace, error)) {
        g_prefix_error(error, "%s: a fault in the translator: ", region->lowered->place);
        return false;
    }
    g_autofree char *functions =
        emit_threads(copy, module_printf(copy, "%s_threads", mode->function->name),
                     module_printf(copy, "%d", prologue->settings->threads));

    g_string_append(prologue->kernels, functions);
    return true;
}

/* A device's function takes one address for all arrays over the same bytes. */
static const char *arguments_for(const Mode *mode, bool is_for_device)
{
    g_autoptr(GString) out = g_string_new(is_for_device ? "be_call" : "");
    Printer printer = { &host_dialect, mode->code.module, out, 0, NULL };

    for (guint i = 0; i < mode->function->params->len; i++) {
        const Var *param = mode->function->params->pdata[i];
        const Var *first = mode->function->params->pdata[mode->code.params[i].storage];
        const char *comma = out->len > 0 ? ", " : "";

        if (param->rank == 0) {
            printer_write(&printer, "%s%v", comma, param);
        } else if (!is_for_device) {
            printer_write(&printer, "%s(%t *)%vhost", comma, stored_type(param), first);
        } else if (param == first) {
            printer_write(&printer, "%s%vhost", comma, param);
        }
    }
    return module_printf(mode->code.module, "%s", out->str);
}

const char *write_nest(Prologue *prologue, Region *region, Mode *mode, GError **error)
{
    Module *module = region->module;
    Target target = prologue->settings->target;
    const char *name =
        module_keep_name(module, module_printf(module, "breakeven_nest_%d", ++prologue->n_nests));
    const char *on_device = module_printf(module, "%s(%s)", name, arguments_for(mode, true));
    const char *on_threads =
        module_printf(module, "(%s_threads_%s(%s), 1)", name, name, arguments_for(mode, false));

    mode->function->name = name;
    region->module->functions->pdata[0] = mode->function;
    switch (target) {
    case TARGET_GLSL:
        write_shading(prologue->kernels, mode, region->lowered->place);
        return on_device;
    case TARGET_OPENCL:
        return add_offload(prologue, region, mode, error) ? on_device : NULL;
    case TARGET_CPU:
        return add_threads(prologue, region, mode, error) ? on_threads : NULL;
    default:
        return add_offload(prologue, region, mode, error) &&
                       add_threads(prologue, region, mode, error)
                   ? module_printf(module, "((void)(%s || %s), be_chosen_done(&%s_kernel), 1)",
                                   on_device, on_threads, name)
                   : NULL;
    }
}
