/* Runs a parallel loop on the device, or on that and the host. */
#include "translators/cil/method.h"

static void prepare(const BeCil *method, Edition *edition)
{
    g_autoptr(GError) error = NULL;
    BeDevice device = { 0 };

    be_describe_device(method->name, &device);
    edition->shape = device.has_cpu_shape ? SHAPE_CPU : SHAPE_GPU;
    edition->has_bad_annotation = !edition_describe(method, edition, &error);
    char *source = error == NULL ? edition_shape(method, edition, &error) : NULL;

    if (source == NULL) {
        edition->failure = g_strdup(error->message);
        return;
    }
    edition->program =
        (BeProgram){ .name = method->name,
                     .source = source,
                     .needs = method_needs(edition->kernels.shaped[edition->shape]) |
                              (device.has_cpu_shape ? BE_ONLY_CPU_SHAPE : BE_ONLY_GPU_SHAPE) };
    edition->region = (BeRegion){ method->name, &edition->program, 0 };
    steps_prepare(method, edition);
}

static Edition *prepared_edition(BeCil *method, const BeCilValue *values)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&method->lock);
    Edition *edition = method_edition(method, values);

    if (edition->code.footprints == NULL) {
        prepare(method, edition);
    }
    return edition;
}

/* Returns false if its launches cannot be worked out. */
static bool run_at_once(const BeCil *method, Edition *edition, BeCall *call,
                        const BeCilValue *values, const Arrays *arrays)
{
    g_autoptr(Module) scratch = module_new();
    g_autoptr(GHashTable) bound = facts_bind(method->code, edition->code.function, values, scratch);

    if (be_region(call, &edition->region, NULL, arrays->count, arrays->list) == NULL) {
        return true;
    }
    bool is_driven = edition_launch(edition, call, bound, arrays, scratch);

    if (is_driven) {
        be_region_end(call, &edition->region, arrays->count, arrays->list);
    }
    return is_driven;
}

static int run_edition(BeCil *method, Edition *edition, BeCilValue *values, const BeCilHost *host,
                       char **reason)
{
    g_autoptr(Module) scratch = module_new();
    Arrays *arrays = arrays_new(method->code, edition, values, scratch);
    BeCall *call = be_begin_quietly();

    if (edition->kernels.remark != NULL) {
        be_remark(&edition->region, edition->kernels.remark);
    }
    bool is_driven = host != NULL || !be_fits(arrays->count, arrays->list)
                         ? steps_run(method, edition, call, values, arrays, host)
                         : run_at_once(method, edition, call, values, arrays);
    bool has_changed = be_has_launched(call);
    const char *failure = be_finish(call);

    *reason = g_strdup(failure == NULL && !is_driven
                           ? "a fault in the translator: its launches cannot be worked out"
                           : failure);
    be_free(call);
    return *reason == NULL ? arrays->fault : has_changed ? BE_CIL_BROKEN : BE_CIL_NOT_RUN;
}

int offload_run(BeCil *method, BeCilValue *values, const BeCilHost *host, char **reason)
{
    *reason = g_strdup(be_device_lacks(0));
    Edition *edition = *reason == NULL ? prepared_edition(method, values) : NULL;

    if (edition != NULL && edition->failure == NULL) {
        return run_edition(method, edition, values, host, reason);
    }
    *reason = edition != NULL ? g_strdup(edition->failure) : *reason;
    return edition != NULL && edition->has_bad_annotation ? BE_CIL_BAD_ANNOTATION : BE_CIL_NOT_RUN;
}
