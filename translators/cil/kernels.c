/* Takes an edition to kernels. */
#include "translators/cil/method.h"

#include "translators/access/wording.h"
#include "translators/cil/decompiler/checks.h"
#include "translators/core/analysis/updates.h"

#define PREFIX "cil"
#define PLACED_PREFIX "cil_placed"

static bool is_same_memory(const Decompiled *code, const Facts *facts, guint a, guint b)
{
    const Param *first = code->params->pdata[a];
    const Param *second = code->params->pdata[b];

    return first->kind == PARAM_MEMORY && second->kind == PARAM_MEMORY &&
           facts_first_of(facts, first->input) == facts_first_of(facts, second->input);
}

/* The last parameter is the fault, which has no name of the user's. */
static HostParam *list_params(const Decompiled *code, const Version *version)
{
    guint count = code->params->len;
    HostParam *params = module_allocate(version->module, (count + 1) * sizeof *params);

    for (guint i = 0; i < count; i++) {
        const Param *param = code->params->pdata[i];

        params[i].label =
            param->kind == PARAM_VALUE || param->kind == PARAM_MEMORY ? param->input->label : NULL;
        params[i].is_atomic = block_has_atomic(module_entry(code->module)->body,
                                               module_entry(code->module)->params->pdata[i]);
        while (params[i].storage < i &&
               !is_same_memory(code, &version->facts, params[i].storage, i)) {
            params[i].storage++;
        }
    }
    params[count].storage = count;
    return params;
}

/* One that stands on the method around the loop may be meant for another of its loops. */
static bool bind(const BeCil *method, HostCode *code, const CilAnnotation *given, GError **error)
{
    const GPtrArray *names = ((const CilMethod *)method->metadata->methods->pdata[0])->names;
    guint first = ((const CilMethod *)method->metadata->methods->pdata[0])->has_this;
    g_autoptr(Wording) wording = wording_parse(given->text, given->line, error);
    bool ok =
        wording != NULL &&
        ((given->is_shared && !wording_is_about(wording, code)) ||
         ((method->code->form == FORM_FOR || wording->range[0] == NULL ||
           ir_fail(error, "only a plain For can have a range")) &&
          wording_bind(wording, code, first < names->len ? names->pdata[first] : NULL, error)));

    if (!ok) {
        g_prefix_error(error, "%s:%u: error: ", given->file, given->line);
    }
    return ok;
}

bool edition_describe(const BeCil *method, Edition *edition, GError **error)
{
    Module *module = edition->version->module;
    const Function *function = module_entry(module);
    const GPtrArray *given = method->metadata->annotations;
    HostCode *code = &edition->code;

    *code = (HostCode){ .module = module,
                        .function = function,
                        .footprints = footprints_find(module, function->body),
                        .params = list_params(method->code, edition->version) };
    if (method->code->form == FORM_LOCAL) {
        shares_describe(method->code, code);
    }
    for (guint i = 0; method->code->form != FORM_NEST && i < given->len; i++) {
        if (!bind(method, code, given->pdata[i], error)) {
            return false;
        }
    }
    if (annotations_have_range(code->annotations) && method->code->form == FORM_FOR) {
        annotations_enforce(module, function, code->annotations,
                            function->params->pdata[function->params->len - 1], FAULT_ANNOTATION);
        code->footprints = footprints_find(module, function->body);
        annotations_narrow(module, function, code->annotations, code->footprints);
        edition->may_fault = true;
    }
    edition->may_fault |= edition->version->n_kept > 0;
    edition->updates = module_allocate(module, function->params->len * sizeof(BeUpdate));
    for (guint i = 0; i < function->params->len; i++) {
        edition->updates[i] =
            code->params[i].is_atomic ? host_find_update(code, i) : (BeUpdate){ 0 };
    }
    return true;
}

char *edition_shape(const BeCil *method, Edition *edition, GError **error)
{
    int optimiser_runs = !edition->may_fault && method->code->form != FORM_LOCAL &&
                         !method_has_option(method, "locality=no");
    KernelGoal goal = { .distribution = method->distribution, .optimiser_runs = &optimiser_runs };
    Shape shape = edition->shape;

    goal.shapes[shape] = true;
    goal.distribution.chooses_places &= !goal.distribution.splits;
    if (edition->version->may_throw) { /* nothing may be written in the host's own memory */
        goal.distribution = (Distribution){ .space = SPACE_GLOBAL };
    }
    if (!kernels_shape(&edition->kernels, &edition->code, &goal, error)) {
        g_prefix_error(error, "a fault in the translator: ");
        return NULL;
    }
    g_autofree char *plain = emit_opencl(edition->kernels.shaped[shape], PREFIX);
    g_autofree char *placed = edition->kernels.placed[shape] != NULL
                                  ? emit_opencl(edition->kernels.placed[shape], PLACED_PREFIX)
                                  : NULL;

    /* .NET rounds a product before it adds to it. */
    return g_strconcat("#pragma OPENCL FP_CONTRACT OFF\n", plain, placed, NULL);
}

bool edition_launch(const Edition *edition, BeCall *call, GHashTable *bound, const Arrays *arrays,
                    Module *scratch)
{
    const Module *placed = be_is_placed(call) ? edition->kernels.placed[edition->shape] : NULL;
    const Function *host =
        module_entry(placed != NULL ? placed : edition->kernels.shaped[edition->shape]);
    g_autoptr(GHashTable) own = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < host->params->len; i++) {
        void *value = g_hash_table_lookup(bound, edition->code.function->params->pdata[i]);

        if (value != NULL) {
            g_hash_table_insert(own, host->params->pdata[i], value);
        }
    }
    return drive_launches(call, host, placed != NULL ? PLACED_PREFIX : PREFIX, own, arrays,
                          scratch);
}
