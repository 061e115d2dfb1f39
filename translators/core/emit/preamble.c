/* Emits the C with which a loop's function works out the parameters that its caller leaves to it.
 */
#include "translators/core/emit/host.h"
#include "translators/core/ir/build.h"

void host_print_chunk(HostEmitter *emitter)
{
    Printer *printer = &emitter->printer;
    const Chunk *chunk = emitter->code->chunk;

    if (chunk == NULL) {
        return;
    }

    printer_write(printer,
                  "BeChunk *const be_chunk = (BeChunk *)%vhost;\nbe_chunk_choose(be_chunk, %e);\n",
                  chunk->state, chunk->iterations);
    printer_write(printer, "const long long %v = be_chunk->first, %v = be_chunk->end;\n",
                  chunk->ends[0], chunk->ends[1]);
    printer_write(printer, "if (%v == %v) return 1;\n", chunk->ends[0], chunk->ends[1]);
    for (int i = 0; i < 2; i++) {
        printer_write(printer, "%v = %e;\n", chunk->between[i], chunk->bounds[i]);
    }
}

static void print_span(Printer *printer, const Expr *const *ends)
{
    if (ends[0] != NULL) {
        printer_write(printer, "    1, { %e, %e },\n", ends[0], ends[1]);
    } else {
        printer_write(printer, "    0, { 0, 0 },\n");
    }
}

static void print_description(Printer *printer, const Rows *rows)
{
    Module *module = printer->module;
    const Var *table = rows->table;

    printer_write(printer, "{ ");
    printer_string(printer, rows->label);
    printer_write(printer, ", %vhost, %e, %e, %e, %e, %e, %e,\n", table,
                  table->extents[0] != NULL && rows->parent < 0
                      ? expr_binary(module, OP_MUL, expr_count(module, table),
                                    expr_i64(module, (int64_t)type_size(table->type)))
                      : expr_i64(module, -1),
                  expr_integer(module, TYPE_I32, rows->parent),
                  expr_i64(module, rows->stride_bytes), expr_i64(module, rows->pointer_bytes),
                  expr_i64(module, rows->item_bytes), expr_i64(module, rows->unit_bytes));
    print_span(printer, rows->entries);
    print_span(printer, rows->columns);
    printer_write(
        printer, "    %s%s%s, 0, 0, 0, 0, 0, 0, 0 },\n", rows->is_used ? "BE_ROWS_USED" : "0",
        rows->is_written ? " | BE_ROWS_WRITTEN" : "", rows->pitch != NULL ? " | BE_ROWS_EVEN" : "");
}

static void print_results(Printer *printer, const Rows *rows, const Expr *index)
{
    printer_write(printer, "%vhost = be_rows[%e].host;\n%v = be_rows[%e].size_bytes;\n", rows->data,
                  index, rows->size_bytes, index);
    printer_write(printer, "%vhost = be_rows[%e].starts;\n%v = be_rows[%e].n_starts;\n",
                  rows->starts, index, rows->n_starts, index);
    if (rows->pitch != NULL) {
        printer_write(printer, "%v = be_rows[%e].origin;\n%v = be_rows[%e].pitch;\n", rows->origin,
                      index, rows->pitch, index);
    }
}

void host_print_rows(HostEmitter *emitter, const char *place)
{
    if (emitter->code->rows == NULL) {
        return;
    }
    Printer *printer = &emitter->printer;
    const GPtrArray *all = emitter->code->rows;
    const GPtrArray *params = emitter->code->function->params;
    g_autofree bool *is_taken = g_new(bool, params->len);
    HostEmitter of_others = { .printer = *printer, .code = emitter->code, .is_taken = is_taken };

    for (guint i = 0; i < params->len; i++) {
        is_taken[i] = true;
        for (guint k = 0; k < all->len; k++) {
            is_taken[i] &= params->pdata[i] != ((const Rows *)all->pdata[k])->data &&
                           params->pdata[i] != ((const Rows *)all->pdata[k])->starts;
        }
    }
    printer_write(printer, "BeRows be_rows[] = {\n");
    for (guint i = 0; i < all->len; i++) {
        print_description(printer, all->pdata[i]);
    }
    printer_write(printer, "};\nBE_ROW_SET(be_row_set, be_call, be_rows);\n");
    printer_write(&of_others.printer, "{\n");
    const Expr *n_others = host_print_arrays(&of_others);

    printer_write(&of_others.printer,
                  "const char *be_obstacle = be_rows_gather(&be_row_set, %e, be_arrays);\nif "
                  "(be_obstacle != NULL) return be_decline(be_call, ",
                  n_others);
    printer_string(&of_others.printer, place);
    printer_write(&of_others.printer, ", be_obstacle);\n}\n");
    for (guint i = 0; i < all->len; i++) {
        print_results(printer, all->pdata[i], expr_integer(printer->module, TYPE_I32, i));
    }
}

/* The host then runs the loop, and the user sees just what the plain build does. */
void host_print_scout(HostEmitter *emitter, const Offload *offload)
{
    Printer *printer = &emitter->printer;

    if (offload->scout != NULL) {
        printer_write(printer, "int be_failed = 0;\n%vhost = &be_failed;\nif (!%s(be_call",
                      offload->failed, offload->scout);
        host_print_arguments(emitter, emitter->code->function->params->len);
        printer_write(printer, ") || be_failed) return be_decline(be_call, \"\", NULL);\n");
    }
}
