/* Runs a parallel loop on the device, or on that and the host. */
#include "translators/cil/method.h"

#include "translators/cil/decompiler/checks.h"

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

typedef struct {
    BeCil *method;
    Edition *edition;
    BeCilValue *values;
    Arrays *arrays;
    bool throws;
} Run;

static const char stuck[] = "a fault in the translator: its launches cannot be worked out";

/* Returns false if its launches cannot be worked out. */
static bool run_at_once(Run *run, BeCall *call)
{
    g_autoptr(Module) scratch = module_new();
    g_autoptr(GHashTable) bound =
        facts_bind(run->method->code, run->edition->code.function, run->values, scratch);
    const Arrays *arrays = run->arrays;

    if (be_region(call, &run->edition->region, NULL, arrays->count, arrays->list) == NULL) {
        return true;
    }
    bool is_driven = edition_launch(run->edition, call, bound, arrays, scratch);

    run->throws = is_driven && run->edition->version->may_throw &&
                  be_region_undo_if(call, arrays->count, arrays->list,
                                    &arrays->list[arrays->count - 1], FAULT_THROW);
    if (is_driven && !run->throws) {
        be_region_end(call, &run->edition->region, arrays->count, arrays->list);
    }
    return is_driven;
}

static int outcome_of(const Run *run, bool has_changed, const char *reason)
{
    return reason != NULL ? (has_changed ? BE_CIL_BROKEN : BE_CIL_NOT_RUN)
           : run->throws  ? BE_CIL_THROWS
                          : run->arrays->fault;
}

static int run_alone(Run *run, const BeCilHost *host, char **reason)
{
    BeCall *call = run->edition->version->may_throw ? be_begin_tentatively() : be_begin_quietly();
    bool is_driven =
        host != NULL || !be_fits(run->arrays->count, run->arrays->list)
            ? steps_run(run->method, run->edition, call, run->values, run->arrays, host)
            : run_at_once(run, call);
    bool has_changed = be_has_launched(call);
    const char *failure = be_finish(call);

    *reason = g_strdup(failure == NULL && !is_driven ? stuck : failure);
    be_free(call);
    return outcome_of(run, has_changed, *reason);
}

static bool is_kept(const Run *run, const BeArray *array)
{
    for (guint i = 0; i < run->method->code->inputs->len; i++) {
        if (run->values[i].is_kept && run->values[i].address == array->host) {
            return true;
        }
    }
    return false;
}

/* The collector may move the other arrays afterwards, so nothing of them stays. */
static int run_in_scope(Run *run, BeCall *scope, char **reason)
{
    bool is_driven = run_at_once(run, scope);
    bool has_changed = be_has_launched(scope);
    g_autofree char *failure = be_take_failure(scope);

    for (size_t i = 0; !(failure != NULL && has_changed) && i < run->arrays->count; i++) {
        const BeArray *array = &run->arrays->list[i];

        if (!is_kept(run, array)) {
            be_host_uses(scope, 1,
                         &(BeArray){ .host = array->host,
                                     .size_bytes = array->size_bytes,
                                     .flags = BE_READS_ANY | BE_WRITES_ANY });
        }
    }
    *reason = g_strdup(failure == NULL && !is_driven ? stuck : failure);
    return outcome_of(run, has_changed, *reason);
}

static int run_edition(Run *run, const BeCilHost *host, BeCall *scope, char **reason)
{
    g_autoptr(Module) scratch = module_new();
    bool may_throw = run->edition->version->may_throw;

    run->arrays = arrays_new(run->method->code, run->edition, run->values, scratch);
    bool fits = be_fits(run->arrays->count, run->arrays->list);

    if (run->edition->kernels.remark != NULL) {
        be_remark(&run->edition->region, run->edition->kernels.remark);
    }
    if (may_throw && !fits) {
        *reason = g_strdup("it may throw, and its arrays do not fit into the device at once");
        return BE_CIL_NOT_RUN;
    }
    if (scope != NULL && fits && !may_throw) {
        return run_in_scope(run, scope, reason);
    }
    const char *failure = scope != NULL ? be_finish(scope) : NULL;

    *reason = g_strdup(failure);
    return failure != NULL ? BE_CIL_BROKEN : run_alone(run, may_throw ? NULL : host, reason);
}

int offload_run(BeCil *method, BeCilValue *values, const BeCilHost *host, BeCall *scope,
                char **reason)
{
    *reason = g_strdup(be_device_lacks(0));
    Edition *edition = *reason == NULL ? prepared_edition(method, values) : NULL;

    if (edition != NULL && edition->failure == NULL) {
        return run_edition(&(Run){ method, edition, values, NULL, false }, host, scope, reason);
    }
    *reason = edition != NULL ? g_strdup(edition->failure) : *reason;
    return edition != NULL && edition->has_bad_annotation ? BE_CIL_BAD_ANNOTATION : BE_CIL_NOT_RUN;
}
