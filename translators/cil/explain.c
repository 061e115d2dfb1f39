/* Shows a method at each stage. */
#include "translators/cil/method.h"

#include "devices/base/protocol.h"
#include "translators/cil/decompiler/decode.h"
#include "translators/core/ir/text.h"

/* The call that is shown, since there is no real one: its loop is short, and its arrays are long.
 */
#define SOME_FROM 16
#define SOME_TO 32
#define SOME_INTEGER 32
#define SOME_LENGTH (1 << 14)

static BeCilValue *make_up_values(const Decompiled *code)
{
    BeCilValue *values = g_new0(BeCilValue, code->inputs->len + 1);

    for (guint i = 0; i < code->inputs->len; i++) {
        const Input *input = code->inputs->pdata[i];

        values[i].bits = input->kind == INPUT_LENGTHS ? SOME_LENGTH
                         : input->kind == INPUT_BOUND
                             ? (input->number % 2 == 0 ? SOME_FROM : SOME_TO)
                         : input->type != NULL && input->type->scalar == TYPE_BOOL ? 1
                                                                                   : SOME_INTEGER;
        for (int dim = 0; dim < input->rank; dim++) {
            values[i].extents[dim] = SOME_LENGTH;
        }
    }
    return values;
}

static void append_section(GString *out, const char *heading, const char *text)
{
    g_string_append_printf(out, "---- %s\n%s\n", heading, text);
}

char *explain_version(const BeCil *method, const Version *version)
{
    GString *out = g_string_new(NULL);
    g_autofree char *heading = g_strdup_printf("IR of %s, which keeps %d of its %d checks",
                                               method->name, version->n_kept, version->n_checks);
    g_autofree char *ir = module_to_text(version->module);

    append_section(out, heading, ir);
    return g_string_free(out, FALSE);
}

static void append_cil(GString *out, const GPtrArray *methods, guint count)
{
    for (guint i = 0; i < count; i++) {
        const CilMethod *method = methods->pdata[i];
        g_autofree char *heading =
            g_strdup_printf("CIL of %s.%s", method->owner->name, method->name);
        g_autoptr(GString) listing = g_string_new(NULL);

        decode_list(method, listing);
        append_section(out, heading, listing->str);
    }
}

static void append_stages(GString *out, BeCil *method, bool has_all)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&method->lock);
    g_autofree BeCilValue *values = make_up_values(method->code);
    g_autoptr(Module) module = module_copy(method->code->module, NULL);
    Facts facts = facts_copy(method->prover, prover_run(method->prover, values), module);
    const Version *version = version_new(
        method->code, module, facts,
        method_has_option(method, "checks=off") ? PROVE_NOTHING : PROVE_BY_FOOTPRINTS, values);
    g_autofree char *lifted = module_to_text(method->code->module);
    g_autofree char *specialised = explain_version(method, version);
    Shape shape = g_strcmp0(g_getenv(ENV_SHAPE), "gpu") == 0 ? SHAPE_GPU : SHAPE_CPU;
    Edition edition = { .version = version, .shape = shape };
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) accesses = g_string_new(NULL);
    g_autofree char *kernels =
        method->code->form != FORM_NEST && edition_describe(method, &edition, &error)
            ? edition_shape(method, &edition, &error)
            : NULL;

    kernels_clear(&edition.kernels);
    if (!has_all) {
        g_string_append(out, kernels != NULL ? kernels : specialised);
        return;
    }
    append_cil(out, method->code->methods, method->code->methods->len);
    append_section(out, "IR as it is decompiled, with .NET's checks", lifted);
    g_string_append_printf(out, "What follows is for a call whose arrays are long enough.\n\n%s",
                           specialised);
    if (kernels != NULL) {
        offload_append_accesses(accesses, "", &edition.code);
        append_section(out, "How it uses its arrays", accesses->str);
    }
    if (kernels != NULL || error != NULL) {
        append_section(out,
                       shape == SHAPE_CPU ? "OpenCL, shaped for a CPU" : "OpenCL, shaped for a GPU",
                       kernels != NULL ? kernels : error->message);
    }
}

char *explain_method(BeCil *method, bool has_all)
{
    GString *out = g_string_new(NULL);

    if (method->code != NULL) {
        append_stages(out, method, has_all);
    } else if (has_all) {
        append_cil(out, method->metadata != NULL ? method->metadata->methods : NULL,
                   method->metadata != NULL);
        g_string_append_printf(out, "It " MARK_ON_HOST "%s\n", method->refusal);
    }
    return g_string_free(out, FALSE);
}
