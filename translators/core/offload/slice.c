/*
 * Makes a parallel loop run only the iterations that two more parameters name.
 *
 *     before:  host f(n, a)           { for i = 1; i < n parallel { ... } }
 *     after:   host f(n, a, from, to) { for i = from; i < to parallel { ... } }
 *
 * Its footprints are then those of a slice, halo and all. Code of any other form is one iteration.
 */
#include "translators/core/offload/offload.h"

#include "translators/core/access/annotation.h"
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/text.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/inputs.h"

#include <string.h>

static bool shares_memory(const HostCode *code, const Var *array)
{
    guint index = 0;
    guint count = 0;

    g_ptr_array_find(code->function->params, array, &index);
    for (guint i = 0; i < code->function->params->len; i++) {
        count += ((const Var *)code->function->params->pdata[i])->rank > 0 &&
                 code->params[i].storage == code->params[index].storage;
    }
    return count > 1;
}

/* A BeArray has room for one reduction. */
static bool has_simple_reductions(const HostCode *code, const Stmt *loop)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < loop->reductions->len; i++) {
        const Reduction *reduction = loop->reductions->pdata[i];

        if (shares_memory(code, reduction->array) || !g_hash_table_add(seen, reduction->array)) {
            return false;
        }
    }
    return true;
}

bool slice_is_possible(const HostCode *code)
{
    const Block *body = code->function->body;
    const Stmt *loop = body->len == 1 ? body->pdata[0] : NULL;

    return loop != NULL && loop->is_parallel && loop_can_be_cut(code->module, loop) &&
           has_simple_reductions(code, loop);
}

static const Expr *add_param(Module *module, const char *hint, Type type)
{
    Var *param = var_new(module, hint, type);

    g_ptr_array_add(module_entry(module)->params, param);
    return expr_var(module, param);
}

/* Returns what is known of the new bounds. */
static const Expr *cut(Slice *slice, Module *module, Stmt *loop)
{
    const Expr *from = add_param(module, "from", loop->var->type);
    const Expr *to = add_param(module, "to", loop->var->type);

    slice->iterations = loop_trip_count(module, loop);
    return loop_cut(module, loop, (const Expr *[]){ from, to }, expr_var(module, slice->ends[0]),
                    expr_var(module, slice->ends[1]), slice->bounds);
}

static void add_verdict(Slice *slice, Module *module, const HostCode *code)
{
    Var *verdict = var_new_array(module, "verdict", TYPE_I32, expr_i64(module, 1));
    Reduction *reduction = module_allocate(module, sizeof *reduction);

    *reduction = (Reduction){ OP_MAX, verdict, expr_i64(module, 0), expr_i64(module, 1) };
    g_ptr_array_add(module_entry(module)->params, verdict);
    g_ptr_array_add(((Stmt *)module_entry(module)->body->pdata[0])->reductions, reduction);
    annotations_enforce(module, code->function, code->annotations, verdict, 0);
    slice->verdict = verdict;
}

static HostParam *extend_params(Module *module, const HostCode *code)
{
    guint count = module_entry(module)->params->len;
    HostParam *params = module_allocate(module, (count + 1) * sizeof *params);

    for (guint i = 0; i < count; i++) {
        params[i] = i < code->function->params->len
                        ? code->params[i]
                        : (HostParam){ .label = "verdict", .storage = i, .is_fetched = true };
    }
    return params;
}

/* The loop's own descriptions hold for its slices, and may have been annotated. */
static GPtrArray *carry_accesses(Module *module, const HostCode *code)
{
    const GPtrArray *params = module_entry(module)->params;
    GPtrArray *accesses = module_list(module);

    for (guint i = 0; i < params->len; i++) {
        const ArrayAccess *given = i < code->accesses->len ? code->accesses->pdata[i] : NULL;
        ArrayAccess *access =
            given != NULL ? memcpy(module_allocate(module, sizeof *access), given, sizeof *access)
                          : NULL;

        if (access != NULL) {
            access->array = params->pdata[i];
        }
        g_ptr_array_add(accesses, access);
    }
    return accesses;
}

static GPtrArray *find_footprints(Module *module, const HostCode *whole, const Block *block)
{
    GPtrArray *footprints =
        (whole->is_by_rectangle ? footprints_by_rectangle : footprints_find)(module, block);

    for (guint i = 0; whole->is_by_rectangle && i < whole->function->params->len; i++) {
        const Footprint *vouched =
            footprint_of(whole->footprints, whole->function->params->pdata[i]);
        Footprint *own =
            (Footprint *)footprint_of(footprints, module_entry(module)->params->pdata[i]);

        if (own != NULL && vouched != NULL) {
            own->is_in_bounds = vouched->is_in_bounds && footprint_is_bounded(own);
        }
    }
    return footprints;
}

Slice *slice_new(const HostCode *code, GError **error)
{
    Module *module = module_copy(code->module, error);

    if (module == NULL) {
        return NULL;
    }
    Function *function = module_entry(module);
    Block *guarded = module_list(module);
    Slice *slice = g_new(Slice, 1);

    *slice =
        (Slice){ .n_given = function->params->len,
                 .ends = { var_new(module, "first", TYPE_I64), var_new(module, "end", TYPE_I64) },
                 .iterations = expr_i64(module, 1) };
    function->name = module_keep_name(module, module_printf(module, "%s_slice", function->name));
    bool is_cut = slice_is_possible(code);
    bool has_range = is_cut && annotations_have_range(code->annotations);

    block_if(module, guarded,
             is_cut ? cut(slice, module, function->body->pdata[0])
                    : expr_integer(module, TYPE_BOOL, true))
        ->body = function->body;
    if (has_range) {
        add_verdict(slice, module, code);
    }
    slice->code =
        (HostCode){ .module = module,
                    .function = function,
                    .footprints = find_footprints(module, code, is_cut ? guarded : function->body),
                    .params = extend_params(module, code),
                    .accesses = code->accesses != NULL ? carry_accesses(module, code) : NULL };
    if (has_range) {
        annotations_narrow(module, code->function, code->annotations, slice->code.footprints);
    }
    return slice;
}

void slice_free(Slice *slice)
{
    if (slice != NULL) {
        kernels_clear(&slice->kernels);
        module_free(slice->threads);
        module_free(slice->code.module);
        g_free(slice);
    }
}
