/* Hands a sequential method to poly's just-in-time compiler. */
#include "translators/cil/method.h"

#include "translators/core/ir/text.h"
#include "translators/core/polyhedral/nest/sizes.h"

static void prepare(const BeCil *method, Edition *edition, BeCilValue *values)
{
    Module *module = edition->version->module;
    const Function *function = module_entry(module);
    g_autoptr(GHashTable) sizes = sizes_find(module, function);
    BeNestParam *params = module_allocate(module, function->params->len * sizeof *params);
    size_t n_sizes = 0;

    edition_describe(method, edition, NULL);
    const Arrays *arrays = arrays_new(method->code, edition, values, module);

    for (guint i = 0; i < function->params->len; i++) {
        const Var *var = function->params->pdata[i];
        bool is_size = g_hash_table_contains(sizes, var);

        params[i] =
            (BeNestParam){ var->name, is_size, var->rank > 0 ? (unsigned)arrays->slots[i] : i,
                           BE_ANY_FAMILY, false };
        n_sizes += is_size;
    }
    edition->nest =
        (BeNest){ .place = method->name,
                  .ir = module_to_text(module),
                  .options = method->options,
                  .target = method_has_option(method, "target=cpu")      ? BE_NEST_CPU
                            : method_has_option(method, "target=opencl") ? BE_NEST_OPENCL
                            : method->distribution.splits                ? BE_NEST_SPLIT
                                                                         : BE_NEST_AUTO,
                  .params = params,
                  .n_params = function->params->len,
                  .n_arrays = arrays->count,
                  .n_sizes = n_sizes,
                  .has_slow_original = true };
}

static Edition *prepared_edition(BeCil *method, BeCilValue *values, BeWork *work)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&method->lock);
    Edition *edition = method_edition(method, values);

    *work = method_work(method, values);
    if (edition->code.footprints == NULL && edition->version->n_kept == 0) {
        prepare(method, edition, values);
    }
    return edition;
}

/* poly says for itself why it leaves a nest alone. */
int nest_run(BeCil *method, BeCilValue *values, char **reason)
{
    BeWork work;
    Edition *edition = prepared_edition(method, values, &work);

    if (edition->version->n_kept > 0) {
        *reason = g_strdup_printf("%d of its checks may fail, and reordering would change what is "
                                  "done before the exception",
                                  edition->version->n_kept);
        return BE_CIL_NOT_RUN;
    }
    g_autoptr(Module) scratch = module_new();
    const Function *function = module_entry(edition->version->module);
    g_autoptr(GHashTable) bound = facts_bind(method->code, function, values, scratch);
    const Arrays *arrays = arrays_new(method->code, edition, values, scratch);
    g_autofree const void **scalars = g_new0(const void *, function->params->len);
    g_autofree long long *sizes = g_new0(long long, function->params->len);
    size_t n_sizes = 0;

    for (guint i = 0; i < function->params->len; i++) {
        const Expr *value = g_hash_table_lookup(bound, function->params->pdata[i]);

        scalars[i] = value != NULL ? drive_scalar(value, scratch).data : NULL;
        if (value != NULL && edition->nest.params[i].is_size) {
            sizes[n_sizes++] = value->integer;
        }
    }
    return be_nest_run(NULL, &edition->nest, &work, arrays->list, sizes, scalars) ? 0
                                                                                  : BE_CIL_NOT_RUN;
}
