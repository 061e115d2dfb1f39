/* Writes the host's part of a reduction: it borrows the scratch array, and afterwards folds it. */
#include "translators/image/write/runner.h"

#include "translators/core/analysis/updates.h"
#include "translators/core/ir/build.h"

static const Expr *in_bytes(Module *module, const Fold *fold, const Expr *count)
{
    return expr_binary(module, OP_MUL, count,
                       expr_i64(module, (int64_t)type_size(fold->table->type)));
}

void folds_need(const Runner *runner, const Mode *mode)
{
    for (guint i = 0; i < mode->folds->len; i++) {
        const Fold *fold = mode->folds->pdata[i];

        runner_need(runner, fold->step);
        runner_need_storage(runner, fold->table != NULL ? storage_of(fold->table) : NULL);
    }
}

void folds_print_scratch(Runner *runner, const Mode *mode)
{
    for (guint i = 0; i < mode->folds->len; i++) {
        const Fold *fold = mode->folds->pdata[i];
        const Storage *scratch = storage_of(fold->partials);
        const char *name = runner_address(runner, scratch);

        printer_write(&runner->printer, "BE_BORROWED(%t, %s, %e);\n", fold->partials->type, name,
                      scratch->count);
        if (fold->table != NULL) {
            printer_write(&runner->printer, "__builtin_memset(%s, 0, (size_t)(%e) * sizeof *%s);\n",
                          name, scratch->count, name);
        }
    }
}

int folds_print_tables(Runner *runner, const Mode *mode)
{
    Module *module = runner->printer.module;
    int count = 0;

    for (guint i = 0; i < mode->folds->len; i++) {
        const Fold *fold = mode->folds->pdata[i];

        count += fold->table != NULL
                     ? runner_print_scalar(
                           runner, fold->label, storage_of(fold->table),
                           in_bytes(module, fold, fold->first),
                           in_bytes(module, fold, storage_of(fold->partials)->count), true)
                     : 0;
    }
    return count;
}

/* An element that nothing has been counted in need not exist. */
static void print_addition(Runner *runner, const Fold *fold, const Expr *index, const Expr *part)
{
    Printer *printer = &runner->printer;
    Module *module = printer->module;
    Type type = fold->table->type;
    const char *table = runner_address(runner, storage_of(fold->table));
    const Expr *offset = in_bytes(module, fold, expr_binary(module, OP_ADD, fold->first, index));

    printer_write(
        printer,
        "if (%e == 0) continue;\nconst %t be_old = breakeven::load<%t>(be_call, %s, %e);\n", part,
        type, type, table, offset);
    printer_write(printer, "breakeven::store(be_call, %s, %e, ", table, offset);
    if (type_is_real(type)) {
        printer_write(printer, "breakeven::count_up<%t>(be_old, %e, %e));\n", type, fold->step,
                      part);
    } else {
        printer_write(printer,
                      "(%t)((unsigned long long)be_old + (unsigned long long)(%e) * %e));\n", type,
                      fold->step != NULL ? fold->step : expr_i64(module, 1), part);
    }
}

void folds_print(Runner *runner, const Mode *mode)
{
    Printer *printer = &runner->printer;
    Module *module = printer->module;

    for (guint i = 0; i < mode->folds->len; i++) {
        const Fold *fold = mode->folds->pdata[i];
        const Storage *scratch = storage_of(fold->partials);
        const Expr *index = expr_var(module, var_new(module, "index", TYPE_I64));
        const Expr *part = expr_var(
            module, var_new(module, "part",
                            fold->total != NULL ? fold->total->type : fold->partials->type));

        printer_write(printer, "for (long long %e = 0; %e < %e; %e++) {\nconst %t %e = %s[%e];\n",
                      index, index, scratch->count, index, part->type, part,
                      runner_address(runner, scratch), index);
        if (fold->total == NULL) {
            print_addition(runner, fold, index, part);
        } else {
            printer_write(printer, "%v = %e;\n", fold->total,
                          expr_cast(module, part->type,
                                    reduction_combine(module, fold->op,
                                                      expr_var(module, fold->total), part)));
        }
        printer_write(printer, "}\n");
    }
}
