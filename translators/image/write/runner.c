/*
 * Writes the function behind a stub. It reads the inputs by their offsets, so that it needs no
 * access to private members; picks the mode; tests the guards and for overlap; and runs the nest.
 */
#include "translators/image/write/runner.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/walk.h"

void runner_need_storage(const Runner *runner, const Storage *storage)
{
    for (; storage != NULL; storage = storage->parent) {
        g_hash_table_add(runner->needed, (Storage *)storage);
    }
}

static bool need_variable(const Expr *expr, void *needed)
{
    g_hash_table_add(needed, expr->var);
    return false;
}

void runner_need(const Runner *runner, const Expr *expr)
{
    walk_expr(expr, need_variable, runner->needed);
}

static void need_for_mode(const Runner *runner, const Mode *mode)
{
    walk_expr(mode->when, need_variable, runner->needed);
    for (guint i = 0; mode_has_nest(mode) && i < mode->guards->len; i++) {
        walk_expr(((const Guard *)mode->guards->pdata[i])->holds, need_variable, runner->needed);
    }
    for (guint i = 0; mode_has_nest(mode) && i < mode->outputs->len; i++) {
        const Output *output = mode->outputs->pdata[i];

        walk_expr(output->value, need_variable, runner->needed);
        runner_need_storage(runner, output->cell->storage);
        runner_need_storage(runner, output->pointee);
    }
    for (guint i = 0; mode_has_nest(mode) && i < mode->function->params->len; i++) {
        g_hash_table_add(runner->needed, mode->function->params->pdata[i]);
        runner_need_storage(runner, storage_of(mode->function->params->pdata[i]));
    }
    if (mode_has_nest(mode)) {
        walk_exprs(mode->derived, need_variable, runner->needed);
        checks_need(runner, mode);
        folds_need(runner, mode);
    }
}

static bool is_needed(const Runner *runner, const void *thing)
{
    return thing != NULL && g_hash_table_contains(runner->needed, thing);
}

const char *runner_address(const Runner *runner, const Storage *storage)
{
    return module_printf(runner->region->module, "be_at_%d", storage->id);
}

static const Expr *number(const Runner *runner, int64_t value)
{
    return expr_i64(runner->region->module, value);
}

static GPtrArray *print_head(Runner *runner, const char *name)
{
    const Region *region = runner->region;
    const GPtrArray *storages = region->lowered->storages;
    GPtrArray *roots = module_list(region->module);

    for (guint i = 0; i < region->inputs->len; i++) {
        const Cell *cell = region->inputs->pdata[i];

        runner_need_storage(runner, is_needed(runner, cell->var) ? cell->storage : NULL);
    }
    for (guint i = 0; i < storages->len; i++) {
        const Storage *storage = storages->pdata[i];

        runner_need_storage(runner, is_needed(runner, storage->start) ? storage : NULL);
    }
    printer_write(&runner->printer, "\nstatic int %s(BeCall *be_call", name);
    for (guint i = 0; i < storages->len; i++) {
        Storage *storage = storages->pdata[i];

        if (storage->parent == NULL && storage->count == NULL && is_needed(runner, storage)) {
            printer_write(&runner->printer, ", breakeven::Address %s",
                          runner_address(runner, storage));
            g_ptr_array_add(roots, storage);
        }
    }
    printer_write(&runner->printer, ")\n{\n");
    return roots;
}

static void print_inputs(Runner *runner)
{
    const Region *region = runner->region;
    Printer *printer = &runner->printer;

    for (guint i = 0; i < region->lowered->storages->len; i++) {
        const Storage *storage = region->lowered->storages->pdata[i];

        if (storage->parent != NULL && is_needed(runner, storage)) {
            printer_write(
                printer, "const void *const %s = breakeven::load<const void *>(be_call, %s, %e);\n",
                runner_address(runner, storage), runner_address(runner, storage->parent),
                number(runner, storage->parent_offset));
        }
        if (is_needed(runner, storage->start)) {
            printer_write(printer, "const long long %v = (long long)%s;\n", storage->start,
                          runner_address(runner, storage));
        }
    }
    for (guint i = 0; i < region->inputs->len; i++) {
        const Cell *cell = region->inputs->pdata[i];

        if (is_needed(runner, cell->var)) {
            printer_write(printer, "const %t %v = breakeven::load<%t>(be_call, %s, %e);\n",
                          cell->var->type, cell->var, stored_type(cell->var),
                          runner_address(runner, cell->storage), number(runner, cell->offset));
        }
    }
}

/* Without a reason, there is nothing to tell. */
void runner_decline(Runner *runner, const char *place, const char *reason)
{
    const char *own = runner->region->lowered->place;

    if (runner->region->chain != NULL) { /* each of its statements has a stub of its own */
        printer_write(&runner->printer, "return 0;\n");
        return;
    }
    printer_write(&runner->printer, "return be_decline(be_call, ");
    printer_string(&runner->printer, own);
    printer_write(&runner->printer, reason != NULL ? ", " : ", nullptr");
    if (reason != NULL) {
        printer_string(&runner->printer,
                       g_str_equal(place, own)
                           ? reason
                           : module_printf(runner->region->module, "%s: %s", place, reason));
    }
    printer_write(&runner->printer, ");\n");
}

static bool is_output(const Mode *mode, const Storage *storage, int64_t offset)
{
    bool is = false;

    for (guint i = 0; i < mode->outputs->len; i++) {
        const Cell *cell = ((const Output *)mode->outputs->pdata[i])->cell;

        is |= cell->storage == storage && cell->offset == offset;
    }
    return is;
}

int runner_print_scalar(Runner *runner, const char *label, const Storage *storage,
                        const Expr *offset, const Expr *size_bytes, bool is_written)
{
    printer_write(&runner->printer, "{ ");
    printer_string(&runner->printer, label);
    printer_write(&runner->printer, ", (const char *)%s + (%e), (size_t)(%e), %s },\n",
                  runner_address(runner, storage), offset, size_bytes, is_written ? "1" : "0");
    return 1;
}

static int print_scalar(Runner *runner, const Cell *cell, bool is_written)
{
    return runner_print_scalar(
        runner, storage_label(runner->region->module, cell->storage, cell->offset), cell->storage,
        number(runner, cell->offset),
        number(runner,
               (int64_t)(cell->part < N_TYPES ? type_size((Type)cell->part) : sizeof(void *))),
        is_written);
}

/* Returns how many there are. */
static int print_scalars(Runner *runner, const Mode *mode)
{
    const Region *region = runner->region;
    int count = 0;

    printer_write(&runner->printer, "const BeScalar be_scalars[] = {\n");
    for (guint i = 0; i < mode->outputs->len; i++) {
        count += print_scalar(runner, ((const Output *)mode->outputs->pdata[i])->cell, true);
    }
    for (guint i = 0; i < region->inputs->len; i++) {
        const Cell *cell = region->inputs->pdata[i];

        count += is_needed(runner, cell->var) && !is_output(mode, cell->storage, cell->offset)
                     ? print_scalar(runner, cell, false)
                     : 0;
    }
    for (guint i = 0; i < region->lowered->storages->len; i++) {
        const Storage *storage = region->lowered->storages->pdata[i];

        if (storage->parent != NULL && is_needed(runner, storage) &&
            !is_output(mode, storage->parent, storage->parent_offset)) {
            count += print_scalar(
                runner, &(Cell){ storage->parent, storage->parent_offset, PART_OFFSET, NULL },
                false);
        }
    }
    count += checks_print_tables(runner, mode) + folds_print_tables(runner, mode);
    printer_write(&runner->printer, "BeScalar(),\n};\n");
    return count;
}

static void print_guards(Runner *runner, const Mode *mode)
{
    Printer *printer = &runner->printer;
    const Stmt *loop = mode->function->body->pdata[0];

    checks_print_rows(runner, mode);
    printer_block(printer, mode->derived);
    checks_print_estimates(runner, mode);
    printer_write(printer, "if (%e < %e || %e < 1) ",
                  expr_cast(printer->module, TYPE_I64, loop->limit),
                  number(runner, runner->region->may_be_row ? LONGER_THAN_A_ROW : 1),
                  expr_cast(printer->module, TYPE_I64,
                            (mode->depth > 1 ? (const Stmt *)loop->body->pdata[0] : loop)->limit));
    runner_decline(runner, NULL, NULL);
    for (guint i = 0; i < mode->guards->len; i++) {
        const Guard *guard = mode->guards->pdata[i];

        printer_write(printer, "if (%e) ", expr_not(printer->module, guard->holds));
        runner_decline(runner, guard->unsupported->place, guard->unsupported->reason);
    }
}

static void print_outputs(Runner *runner, const Mode *mode)
{
    for (guint i = 0; i < mode->outputs->len; i++) {
        const Output *output = mode->outputs->pdata[i];

        printer_write(&runner->printer, "breakeven::store(be_call, %s, %e, ",
                      runner_address(runner, output->cell->storage),
                      number(runner, output->cell->offset));
        if (output->pointee != NULL) {
            printer_write(&runner->printer, "(const char *)%s + (%e));\n",
                          runner_address(runner, output->pointee), output->value);
        } else {
            printer_write(&runner->printer, "(%t)(%e));\n", output->value->type, output->value);
        }
    }
}

static bool print_mode(Runner *runner, Mode *mode, GError **error)
{
    const char *call = write_nest(runner->prologue, runner->region, mode, error);
    HostEmitter emitter = { .printer = runner->printer, .code = &mode->code };
    Printer *printer = &runner->printer;

    if (call == NULL) {
        return false;
    }
    print_guards(runner, mode);
    checks_print_strides(runner, mode);
    host_print_fenv_test(printer, runner->region->lowered->place);
    folds_print_scratch(runner, mode);
    for (guint i = 0; i < mode->function->params->len; i++) {
        const Var *param = mode->function->params->pdata[i];

        if (param->rank > 0 && mode->code.params[i].storage == i) {
            printer_write(printer, "const void *const %vhost = (const void *)%s;\n", param,
                          runner_address(runner, storage_of(param)));
        }
    }
    emitter.printer = *printer;
    const Expr *n_arrays = host_print_arrays(&emitter);
    const Expr *n_scalars = number(runner, print_scalars(runner, mode));

    printer_write(printer,
                  "if (const char *be_flaw = be_check_images(%e, be_arrays, %e, be_scalars)) ",
                  n_arrays, n_scalars);
    if (runner->region->chain != NULL) {
        printer_write(printer, "return (void)be_flaw, 0;\n");
    } else {
        printer_write(printer, "return be_decline(be_call, ");
        printer_string(printer, runner->region->lowered->place);
        printer_write(printer, ", be_flaw);\n");
    }
    if (mode_is_one_row(mode) && !runner->region->may_be_row) {
        printer_write(printer,
                      "static __thread BeCalls be_calls;\nif (%e < %e && be_is_next_row(&be_calls, "
                      "%e, be_arrays)) ",
                      expr_cast(printer->module, TYPE_I64,
                                ((const Stmt *)mode->function->body->pdata[0])->limit),
                      number(runner, LONGER_THAN_A_ROW), n_arrays);
        runner_decline(runner, NULL, NULL);
    }
    printer_write(printer, "if (!%s) return 0;\nbe_return_stack(be_call, %e, be_arrays);\n", call,
                  n_arrays);
    folds_print(runner, mode);
    print_outputs(runner, mode);
    printer_write(printer, "return 1;\n");
    return true;
}

const GPtrArray *write_runner(Prologue *prologue, Region *region, const char *name, GError **error)
{
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    Runner runner = {
        prologue, region, { &host_dialect, region->module, prologue->runners, 0, NULL }, needed
    };

    for (guint i = 0; i < region->modes->len; i++) {
        need_for_mode(&runner, region->modes->pdata[i]);
    }
    const GPtrArray *roots = print_head(&runner, name);

    print_inputs(&runner);
    for (guint i = 0; i < region->modes->len; i++) {
        Mode *mode = region->modes->pdata[i];

        printer_write(&runner.printer, i + 1 < region->modes->len ? "if (%e) {\n" : "{\n",
                      mode->when);
        if (!mode_has_nest(mode)) {
            runner_decline(&runner, mode->refusal != NULL ? mode->refusal->place : NULL,
                           mode->refusal != NULL ? mode->refusal->reason : NULL);
        } else if (!print_mode(&runner, mode, error)) {
            return NULL;
        }
        printer_write(&runner.printer, "}\n");
    }
    printer_write(&runner.printer, "}\n");
    return roots;
}
