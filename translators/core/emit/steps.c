/* Emits the C that hands a loop to be_step(): its arguments in a struct, and three functions of a
 * slice. */
#include "devices/include/breakeven-steps.h"
#include "translators/core/access/annotation.h"
#include "translators/core/analysis/work.h"
#include "translators/core/emit/host.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/walk.h"

#define COPY_TO_DESCRIBED "__builtin_memcpy(be_described, be_arrays, %e * sizeof *be_arrays);\n"

typedef struct {
    HostEmitter host;
    const Slice *slice;
    const char *name;
} Emitter;

static const Var *param_at(const Emitter *emitter, guint index)
{
    return emitter->slice->code.function->params->pdata[index];
}

/* Whether the parameter's value comes with the context. */
static bool is_carried(const Emitter *emitter, guint index)
{
    return param_at(emitter, index)->rank > 0 ? emitter->slice->code.params[index].storage == index
                                              : index < emitter->slice->n_given;
}

static void print_declarator(Printer *printer, const Var *param)
{
    if (param->rank > 0) {
        printer_write(printer, "const void *%vhost", param);
    } else {
        printer_write(printer, "%t %v", param->type, param);
    }
}

static void print_context(Emitter *emitter)
{
    Printer *printer = &emitter->host.printer;

    printer_write(printer, "\ntypedef struct {\nchar be_start;\n");
    for (guint i = 0; i < emitter->slice->code.function->params->len; i++) {
        if (is_carried(emitter, i)) {
            print_declarator(printer, param_at(emitter, i));
            printer_write(printer, ";\n");
        }
    }
    printer_write(printer, "} %s_context;\n", emitter->name);
}

/* Opens a function in which each parameter has its value for the slice. */
static void print_opening(Emitter *emitter, const char *suffix, const char *more_params)
{
    Printer *printer = &emitter->host.printer;
    const Slice *slice = emitter->slice;

    printer_write(printer, "\nstatic %svoid %s_%s(BeSlice be_slice%s)\n{\n",
                  emitter->slice->threads == NULL ? "BE_UNOPTIMISED " : "", emitter->name, suffix,
                  more_params);
    printer_write(
        printer,
        "BE_MAY_BE_UNUSED const %s_context *be_context = (const %s_context *)be_slice.context;\n",
        emitter->name, emitter->name);
    for (guint i = 0; i < slice->code.function->params->len; i++) {
        const Var *param = param_at(emitter, i);

        if (is_carried(emitter, i) || param->rank == 0) {
            printer_write(printer, "BE_MAY_BE_UNUSED ");
            print_declarator(printer, param);
        }
        if (is_carried(emitter, i)) {
            printer_write(printer,
                          param->rank > 0 ? " = be_context->%vhost;\n" : " = be_context->%v;\n",
                          param);
        } else if (param->rank == 0) {
            printer_write(printer, " = %e;\n", slice->bounds[i - slice->n_given]);
        }
    }
}

/* A slice's rectangles may reach past the loop's own, which are all that the caller vouches for. */
static const Expr *print_slice_arrays(Emitter *emitter, const HostCode *whole)
{
    if (!whole->is_by_rectangle) {
        return host_print_arrays(&emitter->host);
    }
    Printer *printer = &emitter->host.printer;
    HostEmitter of_whole = { .printer = *printer, .code = whole };

    printer_write(&of_whole.printer, "{\n");
    const Expr *n_vouched = host_print_arrays(&of_whole);

    printer_write(&of_whole.printer, COPY_TO_DESCRIBED "}\n", n_vouched);
    const Expr *count = host_print_arrays(&emitter->host);

    printer_write(printer, "be_clip_footprints(%e, be_arrays, be_described);\n", n_vouched);
    return count;
}

static void print_describing(Emitter *emitter, const HostCode *whole)
{
    Printer *printer = &emitter->host.printer;
    const HostCode *code = &emitter->slice->code;
    const GPtrArray *reductions = emitter->slice->bounds[0] != NULL
                                      ? ((const Stmt *)code->function->body->pdata[0])->reductions
                                      : NULL;

    print_opening(emitter, "describe", ", BeArray *be_described");
    const Expr *count = print_slice_arrays(emitter, whole);

    for (guint i = 0; reductions != NULL && i < reductions->len; i++) {
        const Reduction *reduction = reductions->pdata[i];

        if (footprint_of(code->footprints, reduction->array) != NULL) {
            printer_write(printer, "be_reduces(%v, (BeOperator)%e, (BeType)%e, %e, %e);\n",
                          reduction->array,
                          expr_integer(printer->module, TYPE_I32, host_operator(reduction->op)),
                          expr_integer(printer->module, TYPE_I32, reduction->array->type),
                          reduction->first, reduction->count);
        }
    }
    printer_write(printer, COPY_TO_DESCRIBED "}\n", count);
}

static void print_on_host(Emitter *emitter)
{
    Printer *printer = &emitter->host.printer;
    const HostCode *code = &emitter->slice->code;
    g_autofree char *prefix = g_strconcat(emitter->name, "_threads", NULL);
    g_autofree char *functions = emit_threads(emitter->slice->threads, prefix, "be_host_workers()");

    g_string_append(printer->out, functions);
    print_opening(emitter, "on_host", "");
    printer_write(printer, "%s_%s(", prefix, emitter->name);
    for (guint i = 0; i < code->function->params->len; i++) {
        const Var *param = param_at(emitter, i);

        printer_write(printer, i > 0 ? ", " : "");
        if (param->rank > 0) {
            printer_write(printer, "(%t *)%vhost", stored_type(param),
                          param_at(emitter, code->params[i].storage));
        } else {
            printer_write(printer, "%v", param);
        }
    }
    printer_write(printer, ");\n}\n");
}

static void print_descriptor(Emitter *emitter, const Offload *offload, const char *program)
{
    Printer *printer = &emitter->host.printer;
    const Slice *slice = emitter->slice;
    const char *name = emitter->name;

    printer_write(printer, "\nstatic BeStep %s_step = {\n{ ", name);
    printer_string(printer, offload->place);
    printer_write(printer, ", &%s, 0 },\n", program);
    host_print_key(printer, &slice->code, &slice->kernels);
    printer_write(printer, ",\n%e,\n%s_describe,\n%s_launch,\n", host_count_arrays(&emitter->host),
                  name, name);
    printer_write(printer, slice->threads != NULL ? "%s_on_host,\n" : "NULL,\n", name);
    printer_write(printer, "%e,\n%s,\nNULL,\n};\n",
                  expr_real(printer->module, TYPE_F64, slice->balance),
                  slice->is_apart ? "1" : "0");
}

/* The host works the ranges of annotations out, so it needs what they read. */
static bool print_fetch(const Expr *expr, void *printer)
{
    if (expr->kind == EXPR_ELEMENT && expr->var->extents[0] != NULL) {
        printer_write(printer, "be_host_reads(be_call, %vhost, (size_t)(%e) * sizeof(%t));\n",
                      expr->var, expr_count(((Printer *)printer)->module, expr->var),
                      expr->var->type);
    } else if (expr->kind == EXPR_ELEMENT) {
        printer_write(printer, "be_host_anything(be_call);\n");
    }
    return false;
}

static void print_entry(Emitter *emitter, const Offload *offload)
{
    const Slice *slice = emitter->slice;
    HostEmitter whole = { .printer = emitter->host.printer, .code = &offload->code };
    Printer *printer = &whole.printer;

    printer->module = offload->code.module;
    host_print_head(&whole, "BE_UNOPTIMISED int", emitter->name);
    for (guint i = 0; slice->verdict != NULL && i < offload->code.annotations->len; i++) {
        const Annotation *annotation = offload->code.annotations->pdata[i];

        walk_expr(annotation->range[0], print_fetch, printer);
        walk_expr(annotation->range[1], print_fetch, printer);
    }
    printer_write(printer, slice->verdict != NULL ? "int be_verdict = 0;\n" : "");
    printer_write(printer, "const %s_context be_context = { 0", emitter->name);
    host_print_arguments(&whole, slice->n_given);
    printer_write(printer, slice->verdict != NULL ? ", &be_verdict };\n" : " };\n");
    printer_write(printer, "be_grant_liberties(%s_step.region.program);\n", emitter->name);
    host_print_remark(printer, emitter->name, "_step.region", slice->kernels.remark);
    Work work = work_estimate(printer->module, offload->code.function->body);

    printer_write(printer,
                  "const int be_is_done = be_step(be_call, &%s_step, %s, &be_context, %e,\n    %e "
                  "+ " G_STRINGIFY(BE_SLOW_OPERATION) " * (%e));\n",
                  emitter->name, offload->obstacle, slice->iterations, work.operations,
                  work.slow_operations);
    printer_write(printer,
                  slice->verdict != NULL ? "if (be_verdict != 0) be_refute(&%s_step, be_verdict);\n"
                                         : "",
                  emitter->name);
    printer_write(printer, "return be_is_done;\n}\n");
}

void host_print_step(GString *out, const Offload *offload, const char *program)
{
    const Slice *slice = offload->slice;
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    Emitter emitter = { { .printer = { &host_dialect, slice->code.module, out, 0, names },
                          .code = &slice->code,
                          .places = slice->kernels.places },
                        slice,
                        slice->code.function->name };

    g_hash_table_insert(names, slice->ends[0], (char *)"be_slice.first");
    g_hash_table_insert(names, slice->ends[1], (char *)"be_slice.end");
    print_context(&emitter);
    print_describing(&emitter, &offload->code);
    print_opening(&emitter, "launch",
                  ", BeCall *be_call, BE_MAY_BE_UNUSED const BeArray *be_arrays");
    host_print_pointers(&emitter.host);
    host_print_launches(&emitter.host, &slice->kernels);
    printer_write(&emitter.host.printer, "}\n");
    if (slice->threads != NULL) {
        print_on_host(&emitter);
    }
    print_descriptor(&emitter, offload, program);
    print_entry(&emitter, offload);
}
