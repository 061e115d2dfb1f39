/*
 * Emits the C that drives kernels through <breakeven.h>. Within it, an array is a BeArray, so only
 * launches can touch one.
 */
#include "translators/core/emit/host.h"
#include "translators/core/emit/cfamily.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/text.h"
#include "translators/core/ir/walk.h"

#include <string.h>

/* Building a program has a fixed cost, but a small function should not wait for a large one. */
#define MAX_LOOPS_A_PROGRAM 16

static bool print_expr(Printer *printer, const Expr *expr)
{
    const Expr *const *operands = expr->operands;

    if (expr->kind == EXPR_ELEMENT) { /* only the range of an annotation reads an array here */
        printer_write(printer, "((const %t *)%vhost)[%e]", stored_type(expr->var), expr->var,
                      operands[0]);
        return true;
    }
    switch (expr->kind == EXPR_OP ? expr->op : N_OPS) {
    case OP_SPREAD:
        printer_write(printer,
                      "(long long)be_spread(be_call, (size_t)(%e), (size_t)(%e)).global[0]",
                      operands[0], operands[1]);
        return true;
    case OP_GROUP_SIZE:
        printer_write(printer, "(long long)be_group(be_call, (size_t)(%e)).local[0]", operands[0]);
        return true;
    case OP_UNITS:
        printer_write(printer, "(long long)be_units(be_call)");
        return true;
    case OP_MIN:
    case OP_MAX:
        if (printer->dialect == &host_dialect && expr->type != TYPE_U64) {
            /* A choice names each operand twice, but emit_expr() cannot count on <breakeven.h>. */
            printer_write(printer, "(%t)be_%s(%e, %e)", expr->type, op_info(expr->op)->name,
                          operands[0], operands[1]);
            return true;
        }
        printer_write(printer, "(%e)",
                      expr_op(printer->module, OP_SELECT,
                              expr_binary(printer->module, expr->op == OP_MIN ? OP_LT : OP_GT,
                                          operands[0], operands[1]),
                              operands[0], operands[1]));
        return true;
    default:
        return false;
    }
}

static void print_launch(HostEmitter *emitter, const Stmt *launch)
{
    Printer *printer = &emitter->printer;
    const Expr *call = launch->value;
    g_autofree char *name = emit_kernel_name(emitter->prefix, call->callee);

    printer_write(printer, "%s(be_call, \"%s\", be_group(be_call, (size_t)%e)",
                  call->n_operands > 0 ? "BE_LAUNCH" : "be_launch", name, launch->limit);
    for (int i = 0; i < call->n_operands; i++) {
        const Var *var = call->operands[i]->var;

        printer_write(printer,
                      var->rank > 0 ? ",\n    %v->memory, BE_VALUE(%v->offset)"
                                    : ",\n    BE_VALUE(%v)",
                      var, var);
    }
    printer_write(printer, call->n_operands > 0 ? ");\n" : ", 0, NULL);\n");
}

static bool print_stmt(Printer *printer, const Stmt *stmt)
{
    if (stmt->kind == STMT_LAUNCH) {
        print_launch((HostEmitter *)printer, stmt);
    } else if (stmt->kind == STMT_DECLARE && stmt->var->rank > 0) {
        printer_write(
            printer,
            "const BeArray %v[] = { be_temporary(be_call, (%e) * (long long)sizeof(%t)) };\n",
            stmt->var, expr_count(printer->module, stmt->var), stmt->var->type);
    } else {
        return false;
    }
    return true;
}

const Dialect host_dialect = {
    .types = { "void", "_Bool", "signed char", "unsigned char", "short", "unsigned short", "int",
               "unsigned", "long long", "unsigned long long", "float", "double" },
    .long_suffix = "LL",
    .infinity = "__builtin_inff()",
    .nan = "__builtin_nanf(\"\")",
    .print_expr = print_expr,
    .print_stmt = print_stmt,
};

static char *prefix_of(const HostCode *code, bool is_placed)
{
    return g_strconcat(code->function->name, is_placed ? "_placed" : "", NULL);
}

static void print_form(HostEmitter *emitter, Module *shaped, bool is_placed)
{
    Module *own = emitter->printer.module;
    g_autofree char *prefix = prefix_of(emitter->code, is_placed);

    emitter->prefix = prefix;
    emitter->printer.module = shaped;
    printer_block(&emitter->printer, module_entry(shaped)->body);
    emitter->printer.module = own;
    emitter->prefix = NULL;
}

static void print_shape(HostEmitter *emitter, const Kernels *kernels, Shape shape)
{
    if (kernels->placed[shape] != NULL) {
        printer_write(&emitter->printer, "if (be_is_placed(be_call)) {\n");
        print_form(emitter, kernels->placed[shape], true);
        printer_write(&emitter->printer, "} else {\n");
    }
    print_form(emitter, kernels->shaped[shape], false);
    printer_write(&emitter->printer, kernels->placed[shape] != NULL ? "}\n" : "");
}

void host_print_launches(HostEmitter *emitter, const Kernels *kernels)
{
    if (kernels->shaped[SHAPE_CPU] == NULL || kernels->shaped[SHAPE_GPU] == NULL) {
        print_shape(emitter, kernels, kernels->shaped[SHAPE_CPU] != NULL ? SHAPE_CPU : SHAPE_GPU);
        return;
    }
    printer_write(&emitter->printer, "if (be_cpu_shape(be_call)) {\n");
    print_shape(emitter, kernels, SHAPE_CPU);
    printer_write(&emitter->printer, "} else {\n");
    print_shape(emitter, kernels, SHAPE_GPU);
    printer_write(&emitter->printer, "}\n");
}

static void print_choice(HostEmitter *emitter, const Offload *offload, const Expr *count)
{
    Printer *printer = &emitter->printer;

    if (!g_str_equal(offload->obstacle, "NULL")) {
        printer_write(printer, "if ((%s) != NULL) {\nbe_host_anything(be_call);\nreturn 0;\n}\n",
                      offload->obstacle);
    }
    host_print_work(emitter);
    printer_write(printer, "be_work.kernel = &%s_kernel;\n", offload->code.function->name);
    printer_write(printer, offload->has_one_thread ? "be_work.needs |= BE_WITHOUT_THREADS;\n" : "");
    printer_write(printer,
                  "if (be_choose(be_call, &be_work, %e, be_arrays) != BE_ON_DEVICE) {\n"
                  "be_host_uses(be_call, %e, be_arrays);\nreturn 0;\n}\n",
                  count, count);
}

void host_print_key(Printer *printer, const HostCode *code, const Kernels *kernels)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);

    for (Shape shape = 0; shape < N_SHAPES; shape++) {
        g_autofree char *text =
            module_to_text(kernels->shaped[shape] != NULL ? kernels->shaped[shape] : code->module);

        g_checksum_update(digest, (const guchar *)text, -1);
    }
    printer_string(printer, g_checksum_get_string(digest));
}

void host_print_remark(Printer *printer, const char *name, const char *member, const char *text)
{
    if (text != NULL) {
        printer_write(printer, "be_remark(&%s%s, ", name, member);
        printer_string(printer, text);
        printer_write(printer, ");\n");
    }
}

void host_print_fenv_test(Printer *printer, const char *place)
{
    printer_write(printer, "if (be_fenv_obstacle() != NULL) return be_decline(be_call, ");
    printer_string(printer, place);
    printer_write(printer, ", be_fenv_obstacle());\n");
}

static bool has_kernels(const Kernels *kernels)
{
    return kernels->shaped[SHAPE_CPU] != NULL || kernels->shaped[SHAPE_GPU] != NULL;
}

/* `program` is NULL if it always goes by slices. */
static void print_offload(GString *out, const Offload *offload, const char *program)
{
    HostEmitter emitter = { .printer = { &host_dialect, offload->code.module, out, 0, NULL },
                            .code = &offload->code,
                            .moves_whole = offload->moves_whole,
                            .places = offload->kernels.places };
    Printer *printer = &emitter.printer;
    const char *name = offload->code.function->name;

    if (program != NULL) {
        printer_write(printer, "\nstatic BeRegion %s_region = { ", name);
        printer_string(printer, offload->place);
        printer_write(printer, ", &%s, 0 };\n", program);
    }
    if (offload->is_scheduled) {
        printer_write(printer, "static BeKernel %s_kernel = { ", name);
        host_print_key(printer, &offload->code, &offload->kernels);
        printer_write(printer, ", NULL };\n");
    }
    host_print_head(&emitter,
                    program != NULL && !offload->is_scheduled ? "BE_UNOPTIMISED int" : "int", name);
    host_print_chunk(&emitter);
    if (offload->alternative.is_offered) {
        host_print_census(&emitter, offload, program);
    } else {
        host_print_fenv_test(printer, offload->place);
    }
    printer_write(printer,
                  offload->is_scheduled && offload->code.rows != NULL
                      ? "if (!be_device_may_pay()) return be_decline(be_call, \"\", NULL);\n"
                      : "");
    host_print_rows(&emitter, offload->place);
    const Expr *count =
        program != NULL || offload->is_scheduled ? host_print_arrays(&emitter) : NULL;

    if (offload->is_scheduled) {
        print_choice(&emitter, offload, count);
    }
    if (offload->alternative.is_offered) {
        printer_write(printer, "if (!be_can_place(%e, be_arrays)) return 0;\n", count);
    }
    host_print_scout(&emitter, offload);
    if (offload->slice != NULL) {
        printer_write(printer, program != NULL ? "if (!be_fits(%e, be_arrays)) " : "", count);
        printer_write(printer, "return %s(be_call", offload->slice->code.function->name);
        host_print_arguments(&emitter, offload->code.function->params->len);
        printer_write(printer, ");\n");
    }
    if (program != NULL) {
        printer_write(printer, "be_grant_liberties(&%s);\n", program);
        host_print_remark(printer, name, "_region", offload->kernels.remark);
        printer_write(printer,
                      "be_call = be_region(be_call, &%s_region, %s, %e, be_arrays);\nif (be_call "
                      "== NULL) return 0;\n",
                      name, offload->obstacle, count);
        host_print_launches(&emitter, &offload->kernels);
        printer_write(printer, "return be_region_end(be_call, &%s_region, %e, be_arrays);\n", name,
                      count);
    }
    printer_write(printer, "}\n");
}

/* An Offload's slice, or else all of it. */
typedef struct {
    const Offload *offload;
    const HostCode *code;
    const Kernels *kernels;
} Unit;

/* As C. Loops share a program only if they need the same, so that one's needs hold back no other.
 */
static char *needs_of(const Kernels *kernels)
{
    const Module *module =
        kernels->shaped[kernels->shaped[SHAPE_CPU] != NULL ? SHAPE_CPU : SHAPE_GPU];

    return g_strconcat(module_uses_type(module, TYPE_F64) ? "BE_NEEDS_FP64" : "0",
                       module_has_wide_atomics(module) ? " | BE_NEEDS_ATOMICS64" : "",
                       kernels->shaped[SHAPE_GPU] == NULL   ? " | BE_ONLY_CPU_SHAPE"
                       : kernels->shaped[SHAPE_CPU] == NULL ? " | BE_ONLY_GPU_SHAPE"
                                                            : "",
                       NULL);
}

static void append_kernels(GString *source, const HostCode *code, Module *shaped, bool is_placed)
{
    g_autofree char *prefix = prefix_of(code, is_placed);
    g_autofree char *kernels = shaped != NULL ? emit_opencl(shaped, prefix) : g_strdup("");

    g_string_append(source, kernels);
}

static char *program_source(const GArray *units)
{
    GString *source =
        g_string_new("#ifndef BE_CONTRACTS\n#pragma OPENCL FP_CONTRACT OFF\n#endif\n");

    for (Shape shape = 0; shape < N_SHAPES; shape++) {
        g_string_append(source, shape == SHAPE_CPU ? "#if BE_CPU_SHAPE\n" : "#else\n");
        for (guint i = 0; i < units->len; i++) {
            const Unit *unit = &g_array_index(units, Unit, i);

            append_kernels(source, unit->code, unit->kernels->shaped[shape], false);
            append_kernels(source, unit->code, unit->kernels->placed[shape], true);
        }
    }
    return g_string_free(g_string_append(source, "#endif"), FALSE);
}

static void print_program(GString *out, const GArray *units, const char *needs)
{
    const Unit *first = (const Unit *)units->data;
    Printer printer = { &host_dialect, first->code->module, out, 0, NULL };
    g_autofree char *name = g_strconcat(first->code->function->name, "_program", NULL);
    g_autofree char *source = program_source(units);

    printer_write(&printer, "\nstatic BeProgram %s = {\n", name);
    printer_string(&printer, first->offload->place);
    printer_write(&printer, ",\n");
    printer_lines(&printer, source);
    printer_write(&printer, ",\n%s,\nNULL,\n};\n", needs);
    for (const Unit *unit = first; unit < first + units->len; unit++) {
        if (unit->code != &unit->offload->code) {
            host_print_step(out, unit->offload, name);
        }
        if (unit->code == &unit->offload->code || !has_kernels(&unit->offload->kernels)) {
            print_offload(out, unit->offload, has_kernels(&unit->offload->kernels) ? name : NULL);
        }
    }
}

static void print_programs(GString *out, GArray *left)
{
    while (left->len > 0) {
        g_autofree char *needs = needs_of(g_array_index(left, Unit, 0).kernels);
        g_autoptr(GArray) alike = g_array_new(FALSE, FALSE, sizeof(Unit));

        for (guint i = 0; i < left->len && alike->len < MAX_LOOPS_A_PROGRAM;) {
            g_autofree char *own = needs_of(g_array_index(left, Unit, i).kernels);

            if (g_str_equal(own, needs)) {
                g_array_append_vals(alike, &g_array_index(left, Unit, i), 1);
                g_array_remove_index(left, i);
            } else {
                i++;
            }
        }
        print_program(out, alike, needs);
    }
}

/* Slices have programs of their own, which are built only if they are needed. */
char *emit_offloads(const GPtrArray *offloads)
{
    g_autoptr(GArray) slices = g_array_new(FALSE, FALSE, sizeof(Unit));
    g_autoptr(GArray) wholes = g_array_new(FALSE, FALSE, sizeof(Unit));
    GString *out = g_string_new(NULL);

    for (guint i = 0; i < offloads->len; i++) {
        const Offload *offload = offloads->pdata[i];

        if (offload->slice != NULL) {
            g_array_append_vals(
                slices, (&(Unit){ offload, &offload->slice->code, &offload->slice->kernels }), 1);
        }
        if (has_kernels(&offload->kernels)) {
            g_array_append_vals(wholes, (&(Unit){ offload, &offload->code, &offload->kernels }), 1);
        }
    }
    print_programs(out, slices);
    print_programs(out, wholes);
    return g_string_free(out, FALSE);
}

static const Expr *drop_conversion(Module *module, const Expr *expr, void *unused G_GNUC_UNUSED)
{
    bool is_clamp = expr->kind == EXPR_OP && expr->op == OP_MIN && expr->type == TYPE_U64;

    if (expr->kind == EXPR_CONSTANT && type_is_integer(expr->type) &&
        ABS(expr->integer) <= INT32_MAX) {
        return expr_integer(module, TYPE_I32, expr->integer);
    }
    return is_clamp || (expr->kind == EXPR_CAST && type_is_integer(expr->operands[0]->type))
               ? expr->operands[0]
               : expr;
}

static bool print_nothing(Printer *printer G_GNUC_UNUSED, const Expr *expr G_GNUC_UNUSED)
{
    return false;
}

char *emit_expr(Module *module, const Expr *expr, GHashTable *names, bool is_for_people)
{
    Dialect dialect = host_dialect;
    Printer printer = { &dialect, module, g_string_new(NULL), 0, names };

    if (is_for_people) {
        dialect.print_expr = print_nothing;
        expr = rewrite_expr(module, expr, drop_conversion, NULL);
    }
    printer_write(&printer, "%e", expr);
    return g_string_free(printer.out, FALSE);
}
