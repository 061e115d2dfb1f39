/*
 * Emits OpenCL C. Version 1.2 has no generic pointers, so a helper is emitted once for each way in
 * which its arrays are private or global.
 */
#include "translators/core/build.h"
#include "translators/core/cfamily.h"
#include "translators/core/effects.h"
#include "translators/core/emit.h"
#include "translators/core/loops.h"

typedef struct {
    Printer printer;
    const Function *function;
    const char
        *spaces;      /* a letter a parameter: g for a global array, p a private one, s a scalar */
    GString *program; /* the functions that are finished */
    GHashTable *emitted; /* their names */
} Emitter;

static void emit_function(const Emitter *caller, const Function *function, const char *name,
                          const char *spaces);

static bool is_global(const Emitter *emitter, const Var *array)
{
    guint index = 0;

    return g_ptr_array_find(emitter->function->params, array, &index) &&
           emitter->spaces[index] == 'g';
}

static void print_call(Emitter *emitter, const Expr *call)
{
    g_autoptr(GString) spaces = g_string_new(NULL);

    for (int i = 0; i < call->n_operands; i++) {
        const Expr *argument = call->operands[i];

        g_string_append(spaces, argument->kind != EXPR_SLICE        ? "s"
                                : is_global(emitter, argument->var) ? "g"
                                                                    : "p");
    }
    g_autofree char *name = g_strdup_printf("%s_%s_helper", call->callee->name, spaces->str);
    if (g_hash_table_add(emitter->emitted, g_strdup(name))) {
        emit_function(emitter, call->callee, name, spaces->str);
    }
    printer_write(&emitter->printer, "%s", name);
    printer_arguments(&emitter->printer, call);
}

static bool print_expr(Printer *printer, const Expr *expr)
{
    if (expr->kind == EXPR_CALL) {
        print_call((Emitter *)printer, expr);
    } else if (expr->kind == EXPR_OP && op_info(expr->op)->sort == SORT_LAUNCH) {
        printer_write(printer, "(long)%s",
                      expr->op == OP_ITEM    ? "get_global_id(0)"
                      : expr->op == OP_ITEMS ? "get_global_size(0)"
                                             : "BE_CPU_SHAPE");
    } else {
        return false;
    }
    return true;
}

/* Returns the operand if `stmt` is an update that OpenCL has a function for, and sets `name`. */
static const Expr *native_update(const Stmt *stmt, const char **name)
{
    static const char *const names[N_OPS] = { [OP_ADD] = "add",
                                              [OP_SUB] = "sub",
                                              [OP_BIT_AND] = "and",
                                              [OP_BIT_OR] = "or",
                                              [OP_BIT_XOR] = "xor" };
    const Expr *value = stmt->value;

    *name = value->kind == EXPR_OP ? names[value->op] : NULL;
    if (*name == NULL || !type_is_integer(value->type) ||
        (type_size(value->type) == 8 && value->op != OP_ADD && value->op != OP_SUB)) {
        return NULL;
    }
    for (int side = 0; side < (value->op == OP_SUB ? 1 : 2); side++) {
        if (value->operands[side]->kind == EXPR_VAR && value->operands[side]->var == stmt->var &&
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

    if (!is_global(emitter, stmt->target->var)) {
        printer_write(printer, "{\n%t %v = %e;\n%e = %e;\n}\n", type, stmt->var, stmt->target,
                      stmt->target, stmt->value);
    } else if (operand != NULL) {
        printer_write(printer, "%s_%s(&%e, %e);\n", prefix, name, stmt->target, operand);
    } else {
        printer_write(printer, "{\nvolatile __global %t *place = (volatile __global %t *)&%e;\n",
                      bits, bits, stmt->target);
        printer_write(printer, "%t found = %s_add(place, 0), expected;\ndo {\nexpected = found;\n",
                      bits, prefix);
        printer_write(printer, "%t %v = as_%t(expected);\n", type, stmt->var, type);
        printer_write(printer, "found = %s_cmpxchg(place, expected, as_%t((%t)(%e)));\n", prefix,
                      bits, type, stmt->value);
        printer_write(printer, "} while (found != expected);\n}\n");
    }
}

static bool print_stmt(Printer *printer, const Stmt *stmt)
{
    if (stmt->kind == STMT_ATOMIC) {
        print_atomic((Emitter *)printer, stmt);
        return true;
    }
    if (stmt->may_reorder && loop_is_innermost(stmt)) {
        /* To LLVM, this also permits the reordering of a floating-point reduction. */
        printer_write(printer, "#if BE_CPU_SHAPE && defined(__clang__)\n"
                               "#pragma clang loop vectorize(enable)\n#endif\n");
    }
    return false;
}

static const Dialect opencl = {
    .types = { "void", "bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong",
               "float", "double" },
    .long_suffix = "L",
    .infinity = "INFINITY",
    .nan = "NAN",
    .print_expr = print_expr,
    .print_stmt = print_stmt,
};

static void print_params(Emitter *emitter)
{
    const Function *function = emitter->function;
    bool is_kernel = function->kind == FUNCTION_KERNEL;

    for (guint i = 0; i < function->params->len; i++) {
        const Var *param = function->params->pdata[i];
        /* A bool has no fixed size, so it cannot be in a buffer or be a kernel's argument. */
        Type stored = param->type == TYPE_BOOL ? TYPE_U8 : param->type;

        printer_write(&emitter->printer, i > 0 ? ", " : "");
        if (param->rank == 0) {
            printer_write(&emitter->printer, "%t %v", stored, param);
        } else {
            printer_write(&emitter->printer, "%s%s%t *%s%v",
                          is_global(emitter, param) ? "__global " : "",
                          block_writes(function->body, param) ? "" : "const ", stored,
                          is_kernel ? "restrict " : "", param);
        }
    }
    printer_write(&emitter->printer, function->params->len == 0 ? "void" : "");
}

/* The helpers that it calls are finished first, and so come to stand before it. */
static void emit_function(const Emitter *caller, const Function *function, const char *name,
                          const char *spaces)
{
    g_autoptr(GString) out = g_string_new("\n");
    Emitter emitter = { { &opencl, caller->printer.module, out, 0 },
                        function,
                        spaces,
                        caller->program,
                        caller->emitted };

    printer_write(&emitter.printer, "%s%t %s(",
                  function->kind == FUNCTION_KERNEL ? "__kernel " : "", function->result, name);
    print_params(&emitter);
    printer_write(&emitter.printer, ")\n{\n");
    printer_block(&emitter.printer, function->body);
    printer_write(&emitter.printer, "}\n");
    g_string_append(caller->program, out->str);
}

char *emit_opencl(Module *module)
{
    g_autoptr(GHashTable) emitted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Emitter top = { .printer.module = module, .program = g_string_new(NULL), .emitted = emitted };

    if (module_uses_type(module, TYPE_F64)) {
        g_string_append(top.program, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
    }
    if (module_has_wide_atomics(module)) {
        g_string_append(top.program,
                        "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n");
    }
    for (guint i = 0; i < module->functions->len; i++) {
        const Function *function = module->functions->pdata[i];
        g_autofree char *name = g_strconcat(function->name, KERNEL_SUFFIX, NULL);
        g_autofree char *spaces = g_strnfill(function->params->len, 'g');

        if (function->kind == FUNCTION_KERNEL) {
            emit_function(&top, function, name, spaces);
        }
    }
    return g_string_free(top.program, FALSE);
}
