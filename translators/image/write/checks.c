/* Writes the tests that are more than an expression: of rows' pointers, of intervals and of
 * strides. */
#include "translators/image/write/runner.h"

#include "translators/core/ir/build.h"

static void need_estimate(const Runner *runner, const Estimate *estimate)
{
    if (estimate != NULL && g_hash_table_add(runner->needed, (Estimate *)estimate)) {
        for (int i = 0; i < 2; i++) {
            runner_need(runner, estimate->ends[i]);
            need_estimate(runner, estimate->operands[i]);
        }
    }
}

void checks_need(const Runner *runner, const Mode *mode)
{
    for (guint i = 0; i < mode->row_ranges->len; i++) {
        const RowRange *range = mode->row_ranges->pdata[i];

        runner_need(runner, range->first);
        runner_need(runner, range->end);
        runner_need_storage(runner, range->table->storage);
    }
    for (guint i = 0; i < mode->estimated->len; i++) {
        need_estimate(runner, ((const Estimated *)mode->estimated->pdata[i])->estimate);
    }
    for (guint i = 0; i < mode->stride_tests->len; i++) {
        const GPtrArray *accesses = ((const StrideTest *)mode->stride_tests->pdata[i])->accesses;

        for (guint k = 0; k < accesses->len; k++) {
            const Strided *access = accesses->pdata[k];

            runner_need(runner, access->origin);
            for (int dim = 0; dim < access->depth; dim++) {
                runner_need(runner, access->strides[dim]);
                runner_need(runner, access->counts[dim]);
            }
        }
    }
}

void checks_print_rows(Runner *runner, const Mode *mode)
{
    Printer *printer = &runner->printer;

    for (guint i = 0; i < mode->row_ranges->len; i++) {
        const RowRange *range = mode->row_ranges->pdata[i];
        const RowTable *table = range->table;

        printer_write(printer, "BE_MAY_BE_UNUSED long long %v = 0;\nif ((%e) < 0", table->pitch,
                      range->first);
        for (int64_t field = 0; field < table->entry_bytes; field += (int64_t)sizeof(void *)) {
            if (table->fields >> (field / (int64_t)sizeof(void *)) & 1) {
                printer_write(printer, " || !be_rows_are_even(%s, %e, %e, %e, &%v)",
                              runner_address(runner, table->storage),
                              expr_i64(printer->module, table->entry_bytes),
                              expr_i64(printer->module, field), range->end, table->pitch);
            }
        }
        printer_write(printer, ") ");
        runner_decline(runner, runner->region->lowered->place,
                       module_printf(printer->module,
                                     "the rows that '%s' points to are not evenly spaced",
                                     table->storage->label));
    }
}

int checks_print_tables(Runner *runner, const Mode *mode)
{
    Module *module = runner->printer.module;

    for (guint i = 0; i < mode->row_ranges->len; i++) {
        const RowRange *range = mode->row_ranges->pdata[i];

        runner_print_scalar(
            runner, range->table->storage->label, range->table->storage, expr_i64(module, 0),
            expr_binary(module, OP_MUL,
                        expr_binary(module, OP_MAX, range->end, expr_i64(module, 0)),
                        expr_i64(module, range->table->entry_bytes)),
            false);
    }
    return (int)mode->row_ranges->len;
}

/* Declares it, unless it is among `names` already, and returns its name. */
static const char *print_estimate(Printer *printer, GHashTable *names, const Estimate *estimate)
{
    const char *name = g_hash_table_lookup(names, estimate);

    if (name != NULL) {
        return name;
    }
    const char *first =
        estimate->ends[0] == NULL ? print_estimate(printer, names, estimate->operands[0]) : NULL;
    const char *second =
        first != NULL ? print_estimate(printer, names, estimate->operands[1]) : NULL;

    name = module_printf(printer->module, "be_range_%u", g_hash_table_size(names));
    g_hash_table_insert(names, (Estimate *)estimate, (char *)name);
    if (first != NULL) {
        printer_write(printer, "const BeInterval %s = be_interval((BeIntervalOp)%e, %s, %s);\n",
                      name, expr_integer(printer->module, TYPE_I32, estimate->op), first, second);
    } else {
        printer_write(printer, "const BeInterval %s = be_interval_of(%e, %e, %s);\n", name,
                      estimate->ends[0], estimate->ends[1], estimate->may_be_nan ? "1" : "0");
    }
    return name;
}

void checks_print_estimates(Runner *runner, const Mode *mode)
{
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < mode->estimated->len; i++) {
        const Estimated *ends = mode->estimated->pdata[i];
        const char *name = print_estimate(&runner->printer, names, ends->estimate);

        printer_write(&runner->printer,
                      "const long long %v = be_interval_low(%s), %v = be_interval_high(%s);\n",
                      ends->low, name, ends->high, name);
    }
}

/* The test for more loops covers the one for fewer. */
static bool is_covered(const Mode *mode, guint index)
{
    bool is = false;

    for (guint i = index + 1; i < mode->stride_tests->len; i++) {
        is |= ((const StrideTest *)mode->stride_tests->pdata[i])->array ==
              ((const StrideTest *)mode->stride_tests->pdata[index])->array;
    }
    return is;
}

static void print_stride_test(Runner *runner, const StrideTest *test)
{
    Printer *printer = &runner->printer;

    printer_write(printer, "{\nconst BeAccess be_accesses[] = {\n");
    for (guint i = 0; i < test->accesses->len; i++) {
        const Strided *access = test->accesses->pdata[i];

        printer_write(printer, "{ %s, %e, { ", access->is_write ? "1" : "0", access->origin);
        for (int dim = 0; dim < access->depth; dim++) {
            printer_write(printer, "{ %e, %e }, ", access->strides[dim], access->counts[dim]);
        }
        printer_write(printer, "} },\n");
    }
    printer_write(printer, "};\nif (be_accesses_meet(%e, %e, be_accesses)) ",
                  expr_integer(printer->module, TYPE_I32, test->n_parallel),
                  expr_integer(printer->module, TYPE_I32, test->accesses->len));
    runner_decline(runner, runner->region->lowered->place,
                   module_printf(printer->module, MEETING, label_of(test->array)));
    printer_write(printer, "}\n");
}

void checks_print_strides(Runner *runner, const Mode *mode)
{
    for (guint i = 0; i < mode->stride_tests->len; i++) {
        if (!is_covered(mode, i)) {
            print_stride_test(runner, mode->stride_tests->pdata[i]);
        }
    }
}
