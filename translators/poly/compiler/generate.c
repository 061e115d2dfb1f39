/* Takes a nest from its IR to C: for the host's threads, or to drive kernels on a device. */
#include "translators/poly/compiler/generate.h"

#include "translators/core/emit/host.h"
#include "translators/core/emit/nest.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/text.h"
#include "translators/core/offload/placement.h"
#include "translators/core/passes/pipelines.h"
#include "translators/core/polyhedral/shaping.h"
#include "translators/poly/settings.h"

/* Whoever calls a version has seen to the floating-point environment. */
static const char heading[] = "#include <breakeven-steps.h>\n#define be_fenv_obstacle() NULL\n";

static GHashTable *size_values(Module *module, const Request *request)
{
    GHashTable *values = g_hash_table_new(NULL, NULL);
    const long long *size = request->sizes;

    for (guint i = 0; i < request->nest->n_params; i++) {
        Var *param = module_entry(module)->params->pdata[i];

        if (request->nest->params[i].is_size) {
            g_hash_table_insert(values, param, (Expr *)expr_integer(module, param->type, *size++));
        }
    }
    return values;
}

static void suit_device(const Request *request, Hardware *hardware)
{
    const BeDevice *device = request->device;
    const char *settings = request->nest->options;
    bool has_cpu_shape = settings_have(settings, OPTION_SHAPE, "auto")
                             ? device->has_cpu_shape
                             : settings_have(settings, OPTION_SHAPE, "cpu");

    hardware->is_device = true;
    hardware->shape = has_cpu_shape ? SHAPE_CPU : SHAPE_GPU;
    hardware->threads = (int)device->units;
    if (device->is_cpu && device->vector_bytes >= 16 &&
        device->vector_bytes < (size_t)hardware->vector_bytes) {
        hardware->vector_bytes = (int)device->vector_bytes;
        hardware->n_vectors = 16;
    }
}

static Goal goal_for(const Request *request, GHashTable *values)
{
    static const struct {
        double tile_scale;
        Liberty forbidden;
    } candidates[N_CANDIDATES] = { { 1, N_LIBERTIES }, { 0.5, N_LIBERTIES }, { 2, N_LIBERTIES },
                                   { 1, MAY_TILE },    { 1, MAY_FUSE },      { 1, MAY_SHARE } };
    Goal goal = goal_for_host(request->threads);

    settings_apply(request->nest->options, &goal);
    goal.may[MAY_REASSOCIATE] = request->liberties & BE_MAY_REASSOCIATE;
    if (request->device != NULL) {
        suit_device(request, &goal.hardware);
    }
    if (request->is_in_steps) {
        settings_keep_steps(&goal);
    }
    goal.values = values;
    goal.is_specialised = !request->is_parametric;
    goal.tile_scale = candidates[request->candidate].tile_scale;
    if (candidates[request->candidate].forbidden != N_LIBERTIES) {
        goal.may[candidates[request->candidate].forbidden] = false;
    }
    return goal;
}

static bool is_array(const Function *function, guint index)
{
    return ((const Var *)function->params->pdata[index])->rank > 0;
}

/* Returns the first parameter that lies in the same memory. */
static guint storage_of(const BeNest *nest, const Function *function, guint index)
{
    guint first = 0;

    while (first < index && (!is_array(function, index) || !is_array(function, first) ||
                             nest->params[first].slot != nest->params[index].slot)) {
        first++;
    }
    return first;
}

static void print_entry(Printer *printer, const Request *request, const Expr *guard)
{
    const Function *function = module_entry(printer->module);
    bool has_call = request->device != NULL || request->is_in_steps;

    printer_write(
        printer, "\nint " ENTRY_NAME
                 "(BeCall *be_call, const BeArray *be_arrays, const void *const *be_scalars)\n{\n");
    for (guint i = 0; i < function->params->len; i++) {
        const Var *param = function->params->pdata[i];
        const Expr *slot = expr_integer(printer->module, TYPE_I32, request->nest->params[i].slot);

        if (param->rank > 0) {
            printer_write(printer, "void *%v = (void *)be_arrays[%e].host;\n", param, slot);
        } else {
            printer_write(printer, "%t %v = *(const %t *)be_scalars[%e];\n", param->type, param,
                          param->type, slot);
        }
    }
    if (guard != NULL) {
        printer_write(printer, "if (!(%e)) return -1;\n", guard);
    }
    printer_write(printer, has_call ? "return %s(be_call" : "be_%s(", function->name);
    for (guint i = 0; i < function->params->len; i++) {
        if (!has_call || storage_of(request->nest, function, i) == i) {
            printer_write(printer, i > 0 || has_call ? ", %v" : "%v", function->params->pdata[i]);
        }
    }
    printer_write(printer, has_call ? ");\n}\n" : ");\nreturn 1;\n}\n");
}

/* The result belongs to the module. */
static HostParam *host_params(const BeNest *nest, Module *module)
{
    const Function *function = module_entry(module);
    HostParam *params = module_allocate(module, (function->params->len + 1) * sizeof *params);

    for (guint i = 0; i < function->params->len; i++) {
        const BeNestParam *param = &nest->params[i];

        params[i] = (HostParam){ .label = param->label,
                                 .family = param->family,
                                 .storage = storage_of(nest, function, i),
                                 .is_fetched = param->is_fetched };
    }
    return params;
}

static HostCode code_of(const BeNest *nest, Module *module)
{
    return (HostCode){ .module = module,
                       .function = module_entry(module),
                       .footprints = footprints_find(module, module_entry(module)->body),
                       .params = host_params(nest, module) };
}

/* The footprints are those of the loops as they were written, which are the plainer. */
static char *emit_for_device(const Request *request, Module *shaped, Shape shape)
{
    g_autoptr(Module) written = module_from_text(request->nest->ir, NULL);
    Offload offload = { .code = code_of(request->nest, written),
                        .place = request->nest->place,
                        .obstacle = "NULL" };
    GPtrArray *offloads = module_list(written);

    offload.kernels.shaped[shape] = shaped;
    g_ptr_array_add(offloads, &offload);
    return emit_offloads(offloads);
}

static char *emit_in_steps(const Request *request, Module *module, GError **error)
{
    const char *settings = request->nest->options;
    int optimiser_runs = settings_have(settings, (Option)MAY_PACK, "yes") ? MAX_OPTIMISER_RUNS : 0;
    KernelGoal goal = { .shapes = { !settings_have(settings, OPTION_SHAPE, "gpu"),
                                    !settings_have(settings, OPTION_SHAPE, "cpu") },
                        .optimiser_runs = &optimiser_runs };

    return settings_distribution(settings, &goal.distribution, error)
               ? nest_emit_steps(module, host_params(request->nest, module), request->nest->place,
                                 &goal, error)
               : NULL;
}

static char *emit_code(const Request *request, Module *module, Shape shape, GError **error)
{
    if (request->is_in_steps) {
        return emit_in_steps(request, module, error);
    }
    if (!passes_run(module,
                    request->device != NULL ? passes_after_optimising[shape] : passes_for_threads,
                    NULL, error)) {
        return NULL;
    }
    return request->device != NULL
               ? emit_for_device(request, module, shape)
               : emit_threads(module, "be", module_printf(module, "%d", request->threads));
}

static char *emit(const Request *request, Module *module, const Goal *goal, const Expr *guard,
                  GError **error)
{
    g_autofree char *code = emit_code(request, module, goal->hardware.shape, error);

    if (code == NULL) {
        return NULL;
    }
    Printer printer = { &host_dialect, module, g_string_append(g_string_new(heading), code), 0,
                        NULL };

    print_entry(&printer, request, guard);
    return g_string_free(printer.out, FALSE);
}

/* Arrays are placed for one kernel at a time, which only steps have. */
static bool has_places(const BeNest *nest)
{
    g_autoptr(Module) written = module_from_text(nest->ir, NULL);
    HostCode code = code_of(nest, written);
    Distribution distribution;

    if (!settings_distribution(nest->options, &distribution, NULL) ||
        (!distribution.chooses_places && distribution.space != SPACE_GLOBAL)) {
        return true;
    }
    offload_describe(&code);
    return placement_choose(&code, &(Distribution){ .space = SPACE_GLOBAL }) != NULL;
}

static Generated generate(const Request *request, Module *module, GError **error)
{
    g_autoptr(GHashTable) values = size_values(module, request);
    Goal goal = goal_for(request, values);
    GString *trace =
        settings_have(request->nest->options, OPTION_TRACE, "yes") ? g_string_new(NULL) : NULL;
    Optimised optimised;
    bool is_optimised = optimise(module, module_entry(module), &goal, &optimised, trace);
    Generated generated = { NULL, g_strdup(optimised.note),
                            trace != NULL ? g_string_free(trace, FALSE) : NULL, optimised.shared,
                            optimised.launches };

    if (is_optimised && goal.hardware.shape == SHAPE_GPU && optimised.shared == 0) {
        g_free(generated.note);
        generated.note = g_strdup("none of its loops can run in parallel");
    } else if (is_optimised && (optimised.gains || request->nest->target != BE_NEST_AUTO ||
                                request->nest->has_slow_original)) {
        generated.source = emit(request, module, &goal, optimised.guard, error);
    }
    return generated;
}

Generated be_nest_generate(const Request *request)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Module) module = module_from_text(request->nest->ir, &error);
    Request adjusted = *request;

    if (module != NULL && request->device != NULL && has_places(request->nest)) {
        adjusted.is_in_steps = true;
        adjusted.device = NULL;
    }
    Generated generated = module != NULL ? generate(&adjusted, module, &error) : (Generated){ 0 };

    if (error != NULL) {
        g_free(generated.note);
        generated.note = g_strconcat("a fault in the translator: ", error->message, NULL);
    }
    return generated;
}
