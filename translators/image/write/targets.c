/* Hands a mode's nest to the emitter of each target. */
#include "translators/image/write/write.h"

#include "translators/core/text.h"

static const Pass for_threads[] = {
    { "outline", pass_outline },
    { "stretches", pass_stretches },
    { "borders", pass_borders },
    { NULL, NULL },
};

void offload_free(void *data)
{
    Offload *offload = data;

    for (Shape shape = 0; shape < N_SHAPES; shape++) {
        module_free(offload->shaped[shape]);
    }
    g_free(offload);
}

/* For a CPU, a window of constant size is written out, so that the loop along the row vectorises.
 */
static Module *shaped(const Prologue *prologue, const Region *region, const Mode *mode,
                      const Pass *passes, bool is_for_cpu, GError **error)
{
    region->module->functions->pdata[0] = mode->function;
    g_autoptr(Module) copy = module_copy(region->module, error);

    while (copy != NULL && is_for_cpu && pass_windows(copy)) {
        pass_substitute(copy);
        pass_sweep(copy);
    }
    if (copy != NULL) {
        passes_clean_up(copy);
        pass_narrow(copy);
    }
    if (copy == NULL || !passes_run(copy, passes, prologue->settings->trace, error)) {
        g_prefix_error(error, "%s: a fault in the translator: ", region->lowered->place);
        return NULL;
    }
    return g_steal_pointer(&copy);
}

static bool add_offload(Prologue *prologue, const Region *region, const Mode *mode, GError **error)
{
    Offload *offload = g_new(Offload, 1);
    bool ok = true;

    *offload = (Offload){ .code = mode->code,
                          .place = region->lowered->place,
                          .obstacle = "NULL",
                          .is_scheduled = prologue->settings->target == TARGET_AUTO };
    g_ptr_array_add(prologue->offloads, offload);
    for (Shape shape = 0; ok && shape < N_SHAPES; shape++) {
        if (prologue->settings->shapes[shape]) {
            offload->shaped[shape] =
                shaped(prologue, region, mode, passes_for_shape[shape], shape == SHAPE_CPU, error);
            ok = offload->shaped[shape] != NULL;
        }
    }
    return ok;
}

static bool add_threads(Prologue *prologue, const Region *region, const Mode *mode, GError **error)
{
    g_autoptr(Module) module = shaped(prologue, region, mode, for_threads, true, error);
    g_autofree char *functions =
        module != NULL ? emit_thread_functions(module, prologue->settings->threads) : NULL;

    if (functions != NULL) {
        g_string_append_printf(prologue->kernels,
                               "\nnamespace breakeven { namespace threads_of_%s {\n%s} }\n",
                               mode->function->name, functions);
    }
    return functions != NULL;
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
    const char *on_threads = module_printf(module, "(breakeven::threads_of_%s::be_%s_(%s), 1)",
                                           name, name, arguments_for(mode, false));

    mode->function->name = name;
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
