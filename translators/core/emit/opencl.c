/*
 * Emits OpenCL C. Version 1.2 has no generic pointers, so a helper is emitted once for each way in
 * which its arrays are private or global.
 */
#include "translators/core/analysis/latency.h"
#include "translators/core/analysis/loops.h"
#include "translators/core/emit/cfamily.h"
#include "translators/core/emit/opencl_math.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/offload/placement.h"

typedef struct {
    Printer printer;
    const Function *function;
    const char *spaces;  /* a letter a parameter: g, c or p for a global, constant or private array,
                            s for a scalar */
    GString *program;    /* the functions that are finished */
    GHashTable *emitted; /* their names */
    const char *prefix;  /* of every name in the program */
} Emitter;

static void emit_function(const Emitter *caller, const Function *function, const char *name,
                          const char *spaces);

static char space_of(const Emitter *emitter, const Var *array)
{
    guint index = 0;

    return (char)(g_ptr_array_find(emitter->function->params, array, &index)
                      ? emitter->spaces[index]
                      : 'p');
}

static bool is_global(const Emitter *emitter, const Var *array)
{
    return space_of(emitter, array) == 'g';
}

static const char *qualifier_of(const Emitter *emitter, const Var *array)
{
    return is_global(emitter, array)         ? "__global "
           : space_of(emitter, array) == 'c' ? "__constant "
                                             : "";
}

/* An image holds each element's bits, in two texels if there are 64. */
static void print_texel(Printer *printer, const Expr *element)
{
    Type type = stored_type(element->var);
    int halves = type_size(type) == 8 ? 2 : 1;

    printer_write(printer,
                  halves == 2            ? "as_%t((uint2)("
                  : type_size(type) == 4 ? "as_%t(("
                                         : "((%t)(",
                  type);
    for (int half = 0; half < halves; half++) {
        printer_write(printer, "%s%s_texel(%v, %voffset, (long)(%e), %s, %s)", half > 0 ? ", " : "",
                      ((const Emitter *)printer)->prefix, element->var, element->var,
                      element->operands[0], halves == 2 ? "2" : "1", half > 0 ? "1" : "0");
    }
    printer_write(printer, "))");
}

static void print_call(Emitter *emitter, const Expr *call)
{
    g_autoptr(GString) spaces = g_string_new(NULL);

    for (int i = 0; i < call->n_operands; i++) {
        const Expr *argument = call->operands[i];

        g_string_append_c(spaces,
                          argument->kind != EXPR_SLICE ? 's' : space_of(emitter, argument->var));
    }
    g_autofree char *name =
        g_strdup_printf("%s_%s_%s_helper", emitter->prefix, call->callee->name, spaces->str);
    if (g_hash_table_add(emitter->emitted, g_strdup(name))) {
        emit_function(emitter, call->callee, name, spaces->str);
    }
    printer_write(&emitter->printer, "%s", name);
    printer_arguments(&emitter->printer, call);
}

static bool print_math(Emitter *emitter, const Expr *call)
{
    g_autofree char *name = opencl_math_name(call->op, call->type);

    if (name == NULL) {
        return false;
    }
    if (g_hash_table_add(emitter->emitted, g_strdup(name))) {
        opencl_math_define(call->op, call->type, emitter->program);
    }
    printer_write(&emitter->printer, "%s", name);
    printer_arguments(&emitter->printer, call);
    return true;
}

static bool print_expr(Printer *printer, const Expr *expr)
{
    static const char *const queries[N_OPS] = { [OP_ITEM] = "get_global_id",
                                                [OP_ITEMS] = "get_global_size",
                                                [OP_LANE] = "get_local_id",
                                                [OP_LANES] = "get_local_size" };

    if (expr->kind == EXPR_CALL) {
        print_call((Emitter *)printer, expr);
    } else if (expr->kind == EXPR_ELEMENT && expr->var->space == SPACE_IMAGE) {
        print_texel(printer, expr);
    } else if (expr->kind == EXPR_OP && expr->op == OP_REINTERPRET) {
        printer_write(printer, "as_%t(%e)", expr->type, expr->operands[0]);
    } else if (expr->kind == EXPR_OP && op_info(expr->op)->sort == SORT_LAUNCH) {
        printer_write(printer, "(long)%s(0)", queries[expr->op]);
    } else {
        return expr->kind == EXPR_OP && print_math((Emitter *)printer, expr);
    }
    return true;
}

/* An update that wraps is written on unsigned values, and means the same on either kind. */
static const Expr *without_sign(const Expr *expr)
{
    const Expr *operand = expr->kind == EXPR_CAST ? expr->operands[0] : expr;

    return type_is_integer(expr->type) && type_is_integer(operand->type) &&
                   type_size(operand->type) == type_size(expr->type)
               ? operand
               : expr;
}

/* Returns the operand if `stmt` is an update that OpenCL has a function for, and sets `name`. */
static const Expr *native_update(const Stmt *stmt, const char **name)
{
    static const char *const names[N_OPS] = { [OP_ADD] = "add",
                                              [OP_SUB] = "sub",
                                              [OP_BIT_AND] = "and",
                                              [OP_BIT_OR] = "or",
                                              [OP_BIT_XOR] = "xor" };
    const Expr *value = without_sign(stmt->value);

    *name = value->kind == EXPR_OP ? names[value->op] : NULL;
    if (*name == NULL || !type_is_integer(value->type) ||
        (type_size(value->type) == 8 && value->op != OP_ADD && value->op != OP_SUB)) {
        return NULL;
    }
    for (int side = 0; side < (value->op == OP_SUB ? 1 : 2); side++) {
        if (without_sign(value->operands[side])->var == stmt->var &&
            !expr_uses(value->operands[1 - side], stmt->var)) {
            return value->operands[1 - side];
        }
    }
    return NULL;
}

/* The loop compares bits, because a NaN would never compare equal. */
static void print_atomic(Emitter *emitter, const Stmt *stmt)
{
    Printer *printer = &emitter->printer;
    Type type = stmt->target->type;
    Type bits = type_size(type) == 8 ? TYPE_U64 : TYPE_U32;
    const char *prefix = bits == TYPE_U64 ? "atom" : "atomic";
    const char *name = NULL;
    const Expr *operand = native_update(stmt, &name);

    const char *space = stmt->target->var->is_local ? "__local" : "__global";

    if (!is_global(emitter, stmt->target->var) && !stmt->target->var->is_local) {
        printer_write(printer, "%t %v = %e;\n%e = %e;\n", type, stmt->var, stmt->target,
                      stmt->target, stmt->value);
    } else if (operand != NULL) {
        printer_write(printer, "%t %v = %s_%s(&%e, %e);\n", type, stmt->var, prefix, name,
                      stmt->target, operand);
    } else {
        printer_write(printer, "%t %v;\n{\nvolatile %s %t *place = (volatile %s %t *)&%e;\n", type,
                      stmt->var, space, bits, space, bits, stmt->target);
        printer_write(printer, "%t found = %s_add(place, 0), expected;\ndo {\nexpected = found;\n",
                      bits, prefix);
        printer_write(printer, "%v = as_%t(expected);\n", stmt->var, type);
        printer_write(printer, "found = %s_cmpxchg(place, expected, as_%t((%t)(%e)));\n", prefix,
                      bits, type, stmt->value);
        printer_write(printer, "} while (found != expected);\n}\n");
    }
}

static bool note_width(const Expr *expr, void *widest)
{
    if (expr->kind == EXPR_ELEMENT || type_is_real(expr->type)) {
        *(size_t *)widest = MAX(*(size_t *)widest, type_size(expr->type));
    }
    return false;
}

/* LLVM does not mask these, but branches around each lane's. */
static bool is_slow(const Expr *expr, void *unused G_GNUC_UNUSED)
{
    return expr->kind == EXPR_CALL ||
           (expr->kind == EXPR_OP &&
            (expr->op == OP_DIV || expr->op == OP_REM || op_info(expr->op)->sort == SORT_MATH));
}

/* By itself LLVM takes half a register, and leaves up to four vectors' iterations to scalars. */
static void print_simd(Printer *printer, const Stmt *loop)
{
    size_t widest = 0;

    walk_exprs(loop->body, note_width, &widest);
    printer_write(printer, "#ifdef __clang__\n#pragma clang loop vectorize(assume_safety)\n");
    if (widest >= 4 && loop_count_leaps(loop->body, loop->var) == 0 &&
        !walk_exprs(loop->body, is_slow, NULL)) {
        printer_write(printer,
                      "#ifdef __AVX512F__\n#pragma clang loop vectorize_width(%s) "
                      "vectorize_predicate(enable) interleave_count(1)\n#endif\n",
                      widest == 4 ? "16" : "8");
    }
    printer_write(printer, "#endif\n");
}

static bool print_stmt(Printer *printer, const Stmt *stmt)
{
    if (stmt->kind == STMT_ATOMIC) {
        print_atomic((Emitter *)printer, stmt);
    } else if (stmt->kind == STMT_BARRIER) {
        printer_write(printer, "barrier(CLK_LOCAL_MEM_FENCE);\n");
    } else if (stmt->kind == STMT_DECLARE && stmt->var->is_local) {
        printer_write(printer, "__local ");
    } else if (loop_has_long_chain(stmt)) {
        printer_write(printer, "#if defined(__clang__) && defined(__AVX512F__)\n"
                               "#pragma clang loop vectorize_width(16) interleave_count(4)\n"
                               "#elif defined(__clang__) && defined(__AVX2__)\n"
                               "#pragma clang loop interleave_count(4)\n#endif\n");
    } else if (stmt->is_simd && !stmt->may_reorder && loop_is_innermost(stmt)) {
        print_simd(printer, stmt);
    } else if (loop_counts_into_table(stmt)) {
        printer_write(printer, "#ifdef __clang__\n#pragma clang loop unroll_count(8)\n#endif\n");
    } else if (stmt->may_reorder && loop_is_innermost(stmt)) {
        /* To LLVM, this also permits the reordering of a floating-point reduction. */
        printer_write(printer, "#ifdef __clang__\n#pragma clang loop vectorize(enable)\n#endif\n");
    }
    return stmt->kind == STMT_ATOMIC || stmt->kind == STMT_BARRIER;
}

static const Dialect opencl = {
    .types = { "void", "bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong",
               "float", "double" },
    .long_suffix = "L",
    .infinity = "INFINITY",
    .nan = "NAN",
    .vector = "%t%s",
    .print_expr = print_expr,
    .print_stmt = print_stmt,
};

static void print_pointer_type(Emitter *emitter, const Var *array)
{
    printer_write(&emitter->printer, "%s%s%t *", qualifier_of(emitter, array),
                  block_writes(emitter->function->body, array) ? "" : "const ", stored_type(array));
}

/* A kernel's array begins somewhere in a buffer, or even before it, so it comes with an offset. */
static void print_params(Emitter *emitter)
{
    const Function *function = emitter->function;
    Printer *printer = &emitter->printer;

    for (guint i = 0; i < function->params->len; i++) {
        const Var *param = function->params->pdata[i];

        printer_write(printer, i > 0 ? ", " : "");
        if (param->rank == 0) {
            printer_write(printer, "%t %v", stored_type(param), param);
        } else if (param->space == SPACE_IMAGE) {
            printer_write(printer, "__read_only image2d_t %v, long %voffset", param, param);
        } else if (function->kind == FUNCTION_KERNEL) {
            printer_write(printer, "%schar *restrict %vbuffer, long %voffset",
                          qualifier_of(emitter, param), param, param);
        } else {
            print_pointer_type(emitter, param);
            printer_write(printer, "%v", param);
        }
    }
    printer_write(printer, function->params->len == 0 ? "void" : "");
}

static void print_arrays(Emitter *emitter)
{
    for (guint i = 0; i < emitter->function->params->len; i++) {
        const Var *param = emitter->function->params->pdata[i];

        if (param->rank > 0 && param->space != SPACE_IMAGE) {
            print_pointer_type(emitter, param);
            printer_write(&emitter->printer, "%v = (%svoid *)(%vbuffer + %voffset);\n", param,
                          qualifier_of(emitter, param), param, param);
        }
    }
}

/* The helpers that it calls are finished first, and so come to stand before it. */
static void emit_function(const Emitter *caller, const Function *function, const char *name,
                          const char *spaces)
{
    g_autoptr(GString) out = g_string_new("\n");
    Emitter emitter = { { &opencl, caller->printer.module, out, 0, NULL },
                        function,
                        spaces,
                        caller->program,
                        caller->emitted,
                        caller->prefix };

    printer_write(&emitter.printer, "%s%t %s(",
                  function->kind == FUNCTION_KERNEL ? "__kernel " : "", function->result, name);
    print_params(&emitter);
    printer_write(&emitter.printer, ")\n{\n");
    if (function->kind == FUNCTION_KERNEL) {
        print_arrays(&emitter);
    }
    printer_block(&emitter.printer, function->body);
    printer_write(&emitter.printer, "}\n");
    g_string_append(caller->program, out->str);
}

static const char texel_function[] =
    "#ifdef __IMAGE_SUPPORT__\n"
    "uint %s_texel(__read_only image2d_t image, long offset, long at, int halves, int half_)\n"
    "{\n"
    "    const sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | "
    "CLK_FILTER_NEAREST;\n"
    "    int2 place = (int2)((int)at * halves + half_, (int)((at >> %d) + offset));\n"
    "    return read_imageui(image, edge, place).x;\n"
    "}\n";

/* No name begins another, or Oclgrind would charge one kernel with the other's local memory. */
char *emit_kernel_name(const char *prefix, const Function *kernel)
{
    return g_strconcat(prefix, "_", kernel->name, "_", NULL);
}

static void emit_kernel(const Emitter *top, const Function *kernel)
{
    g_autofree char *name = emit_kernel_name(top->prefix, kernel);
    g_autofree char *spaces = g_strnfill(kernel->params->len, 'g');

    for (guint i = 0; i < kernel->params->len; i++) {
        spaces[i] = ((const Var *)kernel->params->pdata[i])->space == SPACE_CONSTANT ? 'c' : 'g';
    }
    emit_function(top, kernel, name, spaces);
}

static bool has_images(const Module *module)
{
    const GPtrArray *params = module_entry(module)->params;

    for (guint i = 0; i < params->len; i++) {
        if (((const Var *)params->pdata[i])->space == SPACE_IMAGE) {
            return true;
        }
    }
    return false;
}

char *emit_opencl(Module *module, const char *prefix)
{
    g_autoptr(GHashTable) emitted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Emitter top = { .printer.module = module,
                    .program = g_string_new(NULL),
                    .emitted = emitted,
                    .prefix = prefix };

    if (module_uses_type(module, TYPE_F64)) {
        g_string_append(top.program, "#if defined(cl_amd_fp64) && !defined(cl_khr_fp64)\n"
                                     "#pragma OPENCL EXTENSION cl_amd_fp64 : enable\n#else\n"
                                     "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n");
    }
    if (module_has_wide_atomics(module)) {
        g_string_append(top.program,
                        "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n");
    }
    if (has_images(module)) {
        g_string_append_printf(top.program, texel_function, prefix, IMAGE_PITCH_BITS);
    }
    for (guint i = 0; i < module->functions->len; i++) {
        if (((const Function *)module->functions->pdata[i])->kind == FUNCTION_KERNEL) {
            emit_kernel(&top, module->functions->pdata[i]);
        }
    }
    return g_string_free(g_string_append(top.program, has_images(module) ? "#endif\n" : ""), FALSE);
}
