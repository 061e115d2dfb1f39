/* The functions that the C# library calls. */
#include "translators/cil/method.h"

#include <stdlib.h>

/* Enough to even out a CPU's threads, or to fill a GPU; each costs the host two calls. */
#define CPU_SHARES_A_UNIT 8
#define GPU_SHARES 16384

static GPrivate last_text = G_PRIVATE_INIT(g_free);

/* Takes over `text`, which may be NULL. */
static const char *hand_out(char *text)
{
    g_private_replace(&last_text, text);
    return text;
}

/* PoCL would otherwise swallow every integer division by zero in the process, .NET's too. */
__attribute__((constructor)) static void keep_division_faults(void)
{
    setenv("POCL_SIGFPE_HANDLER", "0", false);
}

static BeCilInput *list_inputs(const Decompiled *code)
{
    BeCilInput *listed = g_new(BeCilInput, code->inputs->len + 1);

    for (guint i = 0; i < code->inputs->len; i++) {
        const Input *input = code->inputs->pdata[i];

        listed[i] = (BeCilInput){ .kind = (int32_t)input->kind,
                                  .parent = input->parent != NULL ? input->parent->index : -1,
                                  .field = input->field != NULL ? input->field->index : -1,
                                  .number = input->number,
                                  .rank = input->is_followed ? input->rank : 0,
                                  .is_written = input->is_written,
                                  .label = input->label };
    }
    return listed;
}

BeCil *be_cil_new(const char *description, const char *options)
{
    BeCil *method = g_new0(BeCil, 1);
    g_autoptr(GError) error = NULL;

    method->digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, description, -1);

    method->options = g_strdup(options);
    method->kernel.key = g_strconcat(method->digest, " ", options, NULL);
    method->metadata = metadata_read(description, &error);
    const CilMethod *first = method->metadata != NULL ? method->metadata->methods->pdata[0] : NULL;

    method->name = first != NULL ? g_strconcat(first->owner->name, ".", first->name, NULL)
                                 : g_strdup("a method");
    method->code = first != NULL && method_read_distribution(method, &error)
                       ? decompile(method->metadata, &error)
                       : NULL;
    if (method->code == NULL) {
        method->refusal = g_strdup(error->message);
        return method;
    }
    method->inputs = list_inputs(method->code);
    method->prover = prover_new(method->code);
    method->editions = g_ptr_array_new();
    method->sizes = g_new0(int64_t, method->code->params->len + 1);
    return method;
}

void be_cil_free(BeCil *method)
{
    if (method->code != NULL) {
        prover_clear(method->prover);
        g_ptr_array_unref(method->editions);
    }
    decompiled_free(method->code);
    metadata_free(method->metadata);
    g_free(method->refusal);
    g_free(method->name);
    g_free(method->digest);
    g_free(method->options);
    g_free((char *)method->kernel.key);
    g_free(method->inputs);
    g_free(method->sizes);
    g_free(method);
}

const char *be_cil_refusal(const BeCil *method)
{
    return method->refusal;
}

int be_cil_inputs(const BeCil *method, const BeCilInput **inputs)
{
    *inputs = method->inputs;
    return method->code != NULL ? (int)method->code->inputs->len : 0;
}

const char *be_cil_obstacle(const BeCil *method)
{
    return be_device_lacks(method_needs(method->code->module) & ~(unsigned)BE_NEEDS_ATOMICS64);
}

int be_cil_shares(void)
{
    BeDevice device;

    if (be_device_lacks(0) != NULL || !be_describe_device("", &device)) {
        return 1;
    }
    return device.has_cpu_shape ? CPU_SHARES_A_UNIT * (int)device.units : GPU_SHARES;
}

int be_cil_choose(BeCil *method, const BeCilValue *values)
{
    g_mutex_lock(&method->lock);
    BeWork work = method_work(method, values);

    g_mutex_unlock(&method->lock);
    work.kernel = &method->kernel;
    work.needs |= BE_MANAGED_HOST;
    work.moved_bytes = arrays_count_bytes(method->code, values, &work.used_bytes);
    return (int)be_choose(NULL, &work, 0, NULL);
}

void be_cil_done(BeCil *method)
{
    be_chosen_done(&method->kernel);
}

static int run(BeCil *method, BeCilValue *values, const BeCilHost *host, BeCall *scope,
               const char **reason)
{
    char *text = method_check_values(method, values);
    int outcome = text != NULL ? BE_CIL_NOT_RUN
                  : method->code->form == FORM_NEST
                      ? nest_run(method, values, &text)
                      : offload_run(method, values, host, scope, &text);

    *reason = hand_out(text);
    return outcome;
}

int be_cil_split(BeCil *method, BeCilValue *values, const BeCilHost *host, const char **reason)
{
    return run(method, values, host, NULL, reason);
}

int be_cil_run(BeCil *method, BeCilValue *values, const char **reason)
{
    return run(method, values, NULL, NULL, reason);
}

int be_cil_run_within(BeCil *method, BeCilValue *values, BeCall *scope, const char **reason)
{
    return run(method, values, NULL, scope, reason);
}

BeCall *be_cil_scope_new(void)
{
    return be_begin_quietly();
}

const char *be_cil_scope_end(BeCall *scope)
{
    char *failure = g_strdup(be_finish(scope));

    be_free(scope);
    return hand_out(failure);
}

int be_cil_store(const BeCilValue *value, void *row, const void *after, void *before,
                 int64_t size_bytes)
{
    const BeArray array = { .host = row,
                            .size_bytes = size_bytes,
                            .flags = value->is_atomic ? BE_ATOMIC : 0,
                            .element_bytes = value->element_bytes,
                            .update = value->update };

    return be_store_changes(&array, after, before);
}

const char *be_cil_explain(BeCil *method, int has_all)
{
    return hand_out(explain_method(method, has_all));
}
