/* Takes a version to kernels, and runs them. */
#include "translators/cil/method.h"

#include "translators/core/emit.h"
#include "translators/core/schedule/shaping.h"

char *offload_source(const BeCil *method, const Version *version, Shape shape, Module **shaped,
                     GError **error)
{
    int optimiser_runs = version->n_kept == 0 && method->code->form != FORM_LOCAL &&
                         !method_has_option(method, "locality=no");

    *shaped = shaping_run(version->module, shape, &optimiser_runs, NULL, error);
    if (*shaped == NULL) {
        g_prefix_error(error, "a fault in the translator: ");
        return NULL;
    }
    g_autofree char *kernels = emit_opencl(*shaped, KERNEL_PREFIX);

    /* .NET rounds a product before it adds to it. */
    return g_strconcat("#pragma OPENCL FP_CONTRACT OFF\n", kernels, NULL);
}

static void prepare(const BeCil *method, Edition *edition)
{
    Module *module = edition->version->module;
    g_autoptr(GError) error = NULL;
    BeDevice device = { 0 };

    be_describe_device(method->name, &device);
    char *source =
        offload_source(method, edition->version, device.has_cpu_shape ? SHAPE_CPU : SHAPE_GPU,
                       &edition->shaped, &error);

    edition->failure = source == NULL ? g_strdup(error->message) : NULL;
    edition->footprints = footprints_find(module, module_entry(module)->body);
    edition->program = (BeProgram){ method->name, source,
                                    source != NULL ? method_needs(edition->shaped) : 0, NULL };
    edition->region = (BeRegion){ method->name, &edition->program, 0 };
}

static Edition *prepared_edition(BeCil *method, const BeCilValue *values)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&method->lock);
    Edition *edition = method_edition(method, values);

    if (edition->footprints == NULL) {
        prepare(method, edition);
    }
    return edition;
}

static int run_edition(const BeCil *method, Edition *edition, BeCilValue *values, char **reason)
{
    g_autoptr(Module) scratch = module_new();
    const Function *host = module_entry(edition->shaped);
    g_autoptr(GHashTable) bound = facts_bind(method->code, host, values, scratch);
    Arrays *arrays = arrays_new(method->code, edition, values, scratch);
    BeCall *call = be_begin_quietly();
    bool has_begun = be_region(call, &edition->region, NULL, arrays->count, arrays->list) != NULL;
    bool is_driven = has_begun && drive_launches(call, host, bound, arrays, scratch);
    bool has_launched = has_begun && be_has_launched(call);

    if (is_driven) {
        be_region_end(call, &edition->region, arrays->count, arrays->list);
    }
    const char *failure = be_finish(call);

    *reason = g_strdup(failure == NULL && !is_driven
                           ? "a fault in the translator: its launches cannot be worked out"
                           : failure);
    be_free(call);
    return *reason == NULL ? arrays->fault : has_launched ? BE_CIL_BROKEN : BE_CIL_NOT_RUN;
}

int offload_run(BeCil *method, BeCilValue *values, char **reason)
{
    *reason = g_strdup(be_device_lacks(0));
    Edition *edition = *reason == NULL ? prepared_edition(method, values) : NULL;

    if (edition != NULL && edition->failure == NULL) {
        return run_edition(method, edition, values, reason);
    }
    *reason = edition != NULL ? g_strdup(edition->failure) : *reason;
    return BE_CIL_NOT_RUN;
}
