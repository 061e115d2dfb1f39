/* Makes a step of each parallel loop in a host function, and emits the loops around them. */
#include "translators/core/emit/nest.h"

#include "translators/core/emit/host.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/text.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/pipelines.h"

/* The Offload comes first, so that it stands for this. */
typedef struct {
    Offload offload;
    const Stmt *loop;
    GPtrArray *arguments; /* of the nest's Vars */
} Step;

typedef struct {
    Module *module;
    const HostParam *params;
    const char *place;
    GPtrArray *scope; /* what the nest has declared, up to the statement at hand */
    GPtrArray *steps;
    GError **error;
} Finder;

static void step_free(void *data)
{
    Step *step = data;

    offload_clear(&step->offload);
    module_free(step->offload.code.module);
    g_free(step);
}

static bool is_needed(const Finder *finder, const Stmt *loop, const Var *var)
{
    bool needs = stmt_uses(loop, var);

    for (guint i = 0; i < finder->scope->len; i++) {
        const Var *array = finder->scope->pdata[i];

        for (int dim = 0; dim < array->rank; dim++) {
            needs |= expr_uses(array->extents[dim], var) && stmt_uses(loop, array);
        }
    }
    return needs;
}

/* Returns a module of its own for a function beside the nest's helpers. */
static Module *detach(const Finder *finder, Function *function)
{
    Module view = *finder->module;

    view.functions = module_list(finder->module);
    g_ptr_array_extend(view.functions, finder->module->functions, NULL, NULL);
    view.functions->pdata[view.functions->len - 1] = function;
    return module_copy(&view, finder->error);
}

static bool add_step(const Finder *finder, const Stmt *loop)
{
    Module *module = finder->module;
    const Function *nest = module_entry(module);
    Function *function = function_new(module, FUNCTION_HOST,
                                      module_printf(module, "%s_step", nest->name), TYPE_VOID);

    g_ptr_array_extend(function->params, nest->params, NULL, NULL);
    for (guint i = 0; i < finder->scope->len; i++) {
        if (is_needed(finder, loop, finder->scope->pdata[i])) {
            g_ptr_array_add(function->params, finder->scope->pdata[i]);
        }
    }
    function->body = block_of(module, loop);
    Module *own = detach(finder, function);

    if (own == NULL) {
        return false;
    }
    HostParam *params = module_allocate(own, (function->params->len + 1) * sizeof *params);
    Step step = { { .code = { .module = own,
                              .function = module_entry(own),
                              .footprints = footprints_find(own, module_entry(own)->body),
                              .params = params },
                    .place =
                        module_printf(own, "%s (step %u)", finder->place, finder->steps->len + 1),
                    .obstacle = "NULL" },
                  loop,
                  function->params };

    for (guint i = 0; i < function->params->len; i++) {
        params[i] = i < nest->params->len
                        ? finder->params[i]
                        : (HostParam){ .label = ((const Var *)function->params->pdata[i])->name,
                                       .storage = i };
    }
    g_ptr_array_add(finder->steps, g_memdup2(&step, sizeof step));
    return true;
}

static bool find_in(const Finder *finder, const Block *block)
{
    guint outer = finder->scope->len;
    bool ok = true;

    for (guint i = 0; ok && i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];
        bool declares = stmt->kind == STMT_DECLARE ||
                        (stmt->kind == STMT_FOR && stmt->declares && !stmt->is_parallel);

        if (declares) {
            g_ptr_array_add(finder->scope, stmt->var);
        }
        ok = stmt->is_parallel ? add_step(finder, stmt)
                               : find_in(finder, stmt->body) && find_in(finder, stmt->otherwise);
        g_ptr_array_set_size(finder->scope,
                             (gint)finder->scope->len - (declares && stmt->kind == STMT_FOR));
    }
    g_ptr_array_set_size(finder->scope, (gint)outer);
    return ok;
}

GPtrArray *nest_find_steps(Module *module, const HostParam *params, const char *place,
                           GError **error)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func(step_free);

    return passes_run(module, (Pass[]){ PASS(single), END_OF_PASSES }, NULL, error) &&
                   find_in(&(Finder){ module, params, place, module_list(module), steps, error },
                           module_entry(module)->body)
               ? g_steal_pointer(&steps)
               : NULL;
}

typedef struct {
    HostEmitter host;
    const GPtrArray *steps;
} Emitter;

static void print_call(Emitter *emitter, const Step *step)
{
    Function callee = { .params = step->arguments };
    HostEmitter caller = { .printer = emitter->host.printer,
                           .code = &(HostCode){ .function = &callee,
                                                .params = step->offload.code.params } };

    printer_write(&caller.printer, "%s(be_call", step->offload.code.function->name);
    host_print_arguments(&caller, step->arguments->len);
    printer_write(&caller.printer, ");\n");
}

/* What the optimiser has added lives on the host, like the user's arrays, and moves as they do. */
static bool print_stmt(Printer *printer, const Stmt *stmt)
{
    Emitter *emitter = (Emitter *)printer;
    const Var *var = stmt->var;

    for (guint i = 0; stmt->is_parallel && i < emitter->steps->len; i++) {
        if (((const Step *)emitter->steps->pdata[i])->loop == stmt) {
            print_call(emitter, emitter->steps->pdata[i]);
        }
    }
    if (stmt->kind == STMT_DECLARE && var->rank > 0) {
        const Expr *count = expr_count(printer->module, var);

        printer_write(printer, "BE_BORROWED(%t, %vhost, %e);\n", stored_type(var), var, count);
        printer_write(printer,
                      "BE_DOOMED(%vdoomed, be_call, %vhost, (size_t)be_max(%e, 1) * sizeof(%t));\n",
                      var, var, count, stored_type(var));
        return true;
    }
    return stmt->is_parallel;
}

char *nest_emit_steps(Module *module, const HostParam *params, const char *place,
                      const KernelGoal *goal, GError **error)
{
    g_autoptr(GPtrArray) steps = nest_find_steps(module, params, place, error);
    const Function *nest = module_entry(module);

    for (guint i = 0; steps != NULL && i < steps->len; i++) {
        Offload *offload = steps->pdata[i];

        if (!offload_slice(offload, goal, true, error)) {
            return NULL;
        }
        offload->slice->is_apart = true;
    }
    if (steps == NULL) {
        return NULL;
    }
    g_autofree char *code = emit_offloads(steps);
    Dialect dialect = host_dialect;
    Emitter emitter = { { .printer = { &dialect, module, g_string_new(code), 0, NULL },
                          .code =
                              &(HostCode){ .module = module, .function = nest, .params = params } },
                        steps };
    Printer *printer = &emitter.host.printer;

    dialect.print_stmt = print_stmt;
    host_print_head(&emitter.host, "int", nest->name);
    printer_write(printer,
                  "BeCall *be_own = be_call == NULL ? be_call = be_begin(NULL) : NULL;\n{\n");
    printer_block(printer, nest->body);
    printer_write(printer, "}\nif (be_own != NULL) be_end(be_own);\nreturn 1;\n}\n");
    return g_string_free(printer->out, FALSE);
}
