/* Emits a compute or a fragment shader. <breakeven-image.h> says what the run time gives it. */
#include "translators/core/shader/shader.h"

#include "translators/core/emit/cfamily.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/text.h"
#include "translators/core/ir/walk.h"

#include <math.h>
#include <string.h>

#define BITS_OF_ZEROS 32

typedef struct {
    Printer printer;
    const Shader *shader;
    const char *flaw;
    const Expr *exact; /* NULL, or what is being printed within be_exact() */
} Emitter;

static const char *const swizzles[] = { "x", "y", "z", "w" };

static void print_number(Printer *printer, const char *format, int number)
{
    printer_write(printer, format, expr_integer(printer->module, TYPE_I32, number));
}

/* Narrow integers are kept in an int, and wrap where they are made. */
static void print_cast(Printer *printer, const Expr *cast)
{
    int bits = 8 * (int)type_size(cast->type);
    Type from = cast->operands[0]->type;

    if (cast->type == TYPE_BOOL && type_is_real(from)) {
        printer_write(printer, "%e",
                      expr_op(printer->module, OP_NE, cast->operands[0],
                              expr_real(printer->module, from, 0), NULL));
    } else if (cast->type == TYPE_BOOL) {
        printer_write(printer, "bool(%e)", cast->operands[0]);
    } else if (type_is_real(from) && type_is_real(cast->type) && from != cast->type) {
        printer_write(printer, from == TYPE_F32 ? "be_widen(%e)" : "be_narrow(%e)",
                      cast->operands[0]);
    } else if (bits >= 32) {
        printer_write(printer, "%t(%e)", cast->type, cast->operands[0]);
    } else if (type_is_signed(cast->type)) {
        printer_write(printer, "bitfieldExtract(int(%e), 0, ", cast->operands[0]);
        print_number(printer, "%e)", bits);
    } else {
        printer_write(printer, "(int(%e) & ", cast->operands[0]);
        print_number(printer, "%e)", (1 << bits) - 1);
    }
}

static bool print_constant(Printer *printer, const Expr *constant)
{
    g_autoptr(GString) digits = g_string_new(NULL);

    if (constant->type == TYPE_BOOL) {
        printer_write(printer, constant->integer != 0 ? "true" : "false");
    } else if (type_is_real(constant->type) && !isfinite(constant->real)) {
        printer_write(printer, "%t(%s%s)", constant->type, signbit(constant->real) ? "-" : "",
                      isnan(constant->real) ? "BE_NAN" : "BE_INFINITY");
    } else if (constant->type == TYPE_F64) {
        text_append_real(digits, TYPE_F64, constant->real);
        printer_write(printer, "%s%slf", digits->str,
                      strpbrk(digits->str, ".e") == NULL ? ".0" : "");
    } else {
        return false;
    }
    return true;
}

/* Mesa takes no count of 64 bits. */
static bool print_shift(Printer *printer, const Expr *shift)
{
    bool is_wide = type_size(shift->operands[1]->type) == 8;

    if (is_wide) {
        printer_write(printer, "((%e) %s int(%e))", shift->operands[0], op_info(shift->op)->symbol,
                      shift->operands[1]);
    }
    return is_wide;
}

static void print_through_doubles(Printer *printer, const Expr *expr, const char *name)
{
    printer_write(printer, "be_narrow(%s(", name);
    for (int i = 0; i < expr->n_operands; i++) {
        printer_write(printer, i > 0 ? ", be_widen(%e)" : "be_widen(%e)", expr->operands[i]);
    }
    printer_write(printer, "))");
}

static bool print_function(Emitter *emitter, const Expr *expr)
{
    Printer *printer = &emitter->printer;
    const OpInfo *info = op_info(expr->op);
    Type type = expr->operands[0]->type;
    const char *of_double = module_printf(printer->module, "be_%s", info->name);
    const char *name = module_printf(printer->module, "%s%s", of_double,
                                     type == TYPE_F32   ? "f"
                                     : type == TYPE_F64 ? ""
                                     : type == TYPE_I32 ? "32"
                                     : type == TYPE_I64 ? "64"
                                                        : "_");

    if (info->sort == SORT_COMPARISON && type_is_real(type)) {
        printer_write(printer,
                      type == TYPE_F32 ? "(be_left(be_compared(%e)) %s be_right(be_compared(%e)))"
                                       : "(be_left(%e) %s be_right(%e))",
                      expr->operands[0], info->symbol, expr->operands[1]);
    } else if (glsl_library_has(name) || expr->op == OP_MIN || expr->op == OP_MAX) {
        printer_write(printer, "%s", glsl_library_has(name) ? name : info->name);
        printer_arguments(printer, expr);
    } else if (type == TYPE_F32 && glsl_library_has(of_double)) {
        print_through_doubles(printer, expr, of_double);
    } else if (info->symbol == NULL) {
        g_autofree char *flaw = g_strdup_printf("GLSL has no '%s' for %s", info->name,
                                                type == TYPE_F64 ? "a double" : "this type");

        emitter->flaw = g_intern_string(flaw);
    } else {
        return false;
    }
    return true;
}

static void print_element(Printer *printer, const Expr *element)
{
    const char *component = swizzles[element->operands[1]->integer];

    switch (element->type) {
    case TYPE_F64:
        printer_write(printer, "packDouble2x32(%vload(%e).xy)", element->var, element->operands[0]);
        break;
    case TYPE_I64:
    case TYPE_U64:
        printer_write(printer, "%t(packUint2x32(%vload(%e).xy))", element->type, element->var,
                      element->operands[0]);
        break;
    default:
        printer_write(printer, "%t(%vload(%e).%s)", element->type, element->var,
                      element->operands[0], component);
        break;
    }
}

/* library.glsl says why. A comparison is likely to decide a branch, so it always has its own. */
static bool print_exact(Emitter *emitter, const Expr *expr)
{
    bool computes = expr->kind == EXPR_OP || expr->kind == EXPR_CAST;
    bool compares = expr->kind == EXPR_OP && (op_info(expr->op)->sort == SORT_COMPARISON ||
                                              op_info(expr->op)->sort == SORT_CLASS);
    const Expr *outer = emitter->exact;

    if (expr == outer || !computes || (outer != NULL && !compares) ||
        !type_is_real((compares ? expr->operands[0] : expr)->type)) {
        return false;
    }
    emitter->exact = expr;
    printer_write(&emitter->printer, "be_exact(%e)", expr);
    emitter->exact = outer;
    return true;
}

static bool print_expr(Printer *printer, const Expr *expr)
{
    if (print_exact((Emitter *)printer, expr)) {
        return true;
    }
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return print_constant(printer, expr);
    case EXPR_CAST:
        print_cast(printer, expr);
        return true;
    case EXPR_OP:
        return expr->op == OP_SHL || expr->op == OP_SHR ? print_shift(printer, expr)
                                                        : print_function((Emitter *)printer, expr);
    default:
        if (expr->n_operands == 2) {
            print_element(printer, expr);
        }
        return expr->n_operands == 2;
    }
}

/* The letter that GLSL puts before `vec4`, `samplerBuffer` and `imageBuffer`. */
static const char *prefix_of(Type type)
{
    return type == TYPE_F32 ? "" : type_size(type) < 8 && type_is_signed(type) ? "i" : "u";
}

static void print_parts(Printer *printer, const View *view)
{
    printer_write(printer, "%svec4(", prefix_of(view->array->type));
    for (int part = 0; part < MAX_COMPONENTS; part++) {
        printer_write(printer, part > 0 ? ", " : "");
        printer_write(printer, part < view->n_parts ? "%v" : "0", view->parts[part]);
    }
    printer_write(printer, ")");
}

static void print_store(Printer *printer, const View *view, const Stmt *store)
{
    Type type = view->array->type;

    printer_write(printer, "%vstore(%e, ", view->array, store->target->operands[0]);
    if (view->n_parts > 0) {
        print_parts(printer, view);
    } else if (type_size(type) == 8) {
        printer_write(printer,
                      type == TYPE_F64 ? "unpackDouble2x32(%e).xyxy"
                                       : "unpackUint2x32(uint64_t(%e)).xyxy",
                      store->value);
    } else {
        printer_write(printer, "%svec4(%e)", prefix_of(type), store->value);
    }
    printer_write(printer, ");\n");
}

static bool print_stmt(Printer *printer, const Stmt *stmt)
{
    const View *view = stmt->target != NULL
                           ? shader_view(((const Emitter *)printer)->shader, stmt->target->var)
                           : NULL;

    if (view != NULL && stmt->kind == STMT_ATOMIC) {
        printer_write(printer, "imageAtomicAdd(%v, %vfirst + %e, %e);\n", view->array, view->array,
                      stmt->target->operands[0],
                      expr_replace(printer->module, stmt->value,
                                   expr_var(printer->module, stmt->var),
                                   expr_integer(printer->module, stmt->var->type, 0)));
    } else if (view != NULL) {
        print_store(printer, view, stmt);
    } else if (stmt->kind == STMT_DECLARE && stmt->var->rank > 0) {
        printer_write(printer, "%t %v[%e];\n", stmt->var->type, stmt->var,
                      expr_cast(printer->module, TYPE_I32, stmt->var->extents[0]));
    } else {
        return false;
    }
    return true;
}

static const Dialect glsl = {
    .types = { "void", "bool", "int", "int", "int", "int", "int", "uint", "int64_t", "uint64_t",
               "float", "double" },
    .long_suffix = "L",
    .print_expr = print_expr,
    .print_stmt = print_stmt,
};

static void print_format(Printer *printer, const View *view, int components)
{
    Type type = view->array->type;
    bool is_wide = type_size(type) == 8;

    printer_write(printer, "%s",
                  is_wide || components == 2 ? "rg"
                  : components == 1          ? "r"
                                             : "rgba");
    print_number(printer, "%e", is_wide ? 32 : 8 * (int)type_size(type));
    printer_write(printer, type == TYPE_F32 ? "f" : *prefix_of(type) == 'i' ? "i" : "ui");
}

/* With `components` less than the view's, each of its texels is several of the texture's. */
static void print_accessors(Printer *printer, const View *view, int unit, int components)
{
    const char *prefix = prefix_of(view->array->type);
    const Var *array = view->array;
    int count = view->components / components;

    print_number(printer, "layout(binding = %e", unit);
    if (view->is_stored) {
        printer_write(printer, ", ");
        print_format(printer, view, components);
    }
    printer_write(printer, ") uniform %s%sBuffer %v;\n", prefix,
                  view->is_stored ? "image" : "sampler", array);
    printer_write(printer, "%svec4 %vload(int at) { return %svec4(", prefix, array, prefix);
    for (int i = 0; i < (count > 1 ? MAX_COMPONENTS : 1); i++) {
        printer_write(printer, i > 0 ? ", " : "");
        printer_write(printer, "%s(%v, %vfirst + ", view->is_stored ? "imageLoad" : "texelFetch",
                      array, array);
        print_number(printer, count > 1 ? "%e * at + " : "at", count);
        print_number(printer, count > 1 ? "%e).x" : ")", i % count);
    }
    printer_write(printer, "); }\n");
    if (view->is_stored) {
        printer_write(printer, "void %vstore(int at, %svec4 texel) { ", array, prefix);
        for (int i = 0; i < count; i++) {
            printer_write(printer, "imageStore(%v, %vfirst + ", array, array);
            print_number(printer, count > 1 ? "%e * at + " : "at", count);
            print_number(printer, count > 1 ? "%e" : "", i);
            printer_write(printer, count > 1 ? ", texel.%s%s%s%s); " : ", texel); ", swizzles[i],
                          swizzles[i], swizzles[i], swizzles[i]);
        }
        printer_write(printer, "}\n");
    }
}

static void print_interface(Printer *printer, const Shader *shader)
{
    int counts[2] = { 0, 0 }; /* of samplers and of images */
    int n_outputs = 0;

    printer_write(printer, "\nlayout(std140, binding = 0) uniform Values {\nivec4 be_tile;\n");
    for (guint i = 0; i < shader->views->len; i++) {
        printer_write(printer, "int %vfirst;\n", ((const View *)shader->views->pdata[i])->array);
    }
    for (guint i = 0; i < shader->uniforms->len; i++) {
        const Var *var = ((const Stmt *)shader->uniforms->pdata[i])->var;

        printer_write(printer, "%t %vgiven;\n", var->type, var);
    }
    printer_write(printer, "};\n");
    for (guint i = 0; i < shader->views->len; i++) {
        const View *view = shader->views->pdata[i];
        int unit = counts[view->is_stored]++;

        printer_write(printer, view->components > 1 ? "\n#if BE_IS_ALIGNED\n" : "\n");
        print_accessors(printer, view, unit, view->components);
        if (view->components > 1) {
            printer_write(printer, "#else\n");
            print_accessors(printer, view, unit, 1);
            printer_write(printer, "#endif\n");
        }
        if (shader->is_fragment && view->n_parts > 0) {
            print_number(printer, "layout(location = %e) ", n_outputs++);
            printer_write(printer, "out vec4 %vcolour;\n", view->array);
        }
    }
}

static void print_uniform(Printer *printer, const Var *var, int index)
{
    printer_write(printer, "%t %v = ", var->type, var);
    if (type_is_integer(var->type) && index < BITS_OF_ZEROS) {
        print_number(printer, "(BE_ZEROS >> %e & 1u) != 0u ? ", index);
        printer_write(printer, "%t(0) : ", var->type);
    }
    printer_write(printer, "%vgiven;\n", var);
}

/* The uniforms are read first, since a driver keeps a choice as a branch if one side reads any. */
static void print_main(Printer *printer, const Shader *shader)
{
    printer_write(printer, "\nvoid main()\n{\nivec2 be_at = be_tile.xy + ivec2(%s.xy);\n",
                  shader->is_fragment ? "gl_FragCoord" : "gl_GlobalInvocationID");
    printer_write(printer, shader->is_fragment
                               ? ""
                               : "if (be_at.x >= be_tile.z || be_at.y >= be_tile.w) return;\n");
    printer_write(printer, "be_zeros = uvec2(be_tile.zw >> 31);\n");
    printer_write(printer, "int %v = be_at.y, %v = be_at.x;\n", shader->counters[0],
                  shader->counters[1]);
    for (guint i = 0; i < shader->uniforms->len; i++) {
        print_uniform(printer, ((const Stmt *)shader->uniforms->pdata[i])->var, (int)i);
    }
    printer_block(printer, shader->body);
    for (guint i = 0; shader->is_fragment && i < shader->views->len; i++) {
        const View *view = shader->views->pdata[i];

        if (view->n_parts > 0) {
            printer_write(printer, "%vcolour = ", view->array);
            print_parts(printer, view);
            printer_write(printer, ";\n");
        }
    }
    printer_write(printer, "}\n");
}

/* GLSL keeps `gl_` and two underscores to itself, and a name is printed with one at its end. */
static void give_name(GHashTable *names, const Var *var)
{
    if (var != NULL && !g_hash_table_contains(names, var) &&
        g_regex_match_simple("^(gl|be)(_|$)|_(_|$)", var->name, 0, 0)) {
        GString *name = g_string_new(var->name);

        g_string_replace(name, "_", "", 0);
        g_string_append_printf(name, "%uv_", g_hash_table_size(names));
        g_hash_table_insert(names, (Var *)var, g_string_free(name, FALSE));
    }
}

static bool name_used(const Expr *expr, void *names)
{
    give_name(names, expr->var);
    return false;
}

static bool name_declared(Stmt *stmt, void *names)
{
    give_name(names, stmt->var);
    return walk_own_exprs(stmt, name_used, names);
}

char *emit_glsl(Module *module, const Shader *shader, const char **flaw)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GString) text = g_string_new(NULL);
    Emitter emitter = { { &glsl, module, text, 0, names }, shader, NULL, NULL };

    walk_stmts(shader->body, name_declared, names);
    walk_stmts(shader->uniforms, name_declared, names);
    give_name(names, shader->counters[0]);
    give_name(names, shader->counters[1]);
    for (guint i = 0; i < shader->views->len; i++) {
        give_name(names, ((const View *)shader->views->pdata[i])->array);
    }
    print_interface(&emitter.printer, shader);
    print_main(&emitter.printer, shader);
    *flaw = emitter.flaw;
    glsl_library_prepend(text);
    g_string_prepend(text,
                     shader->is_fragment
                         ? ""
                         : "layout(local_size_x = BE_GROUP_X, local_size_y = BE_GROUP_Y) in;\n");
    g_string_prepend(text, g_regex_match_simple("int64_t|\\dU?L\\b", text->str, 0, 0)
                               ? "#extension GL_ARB_gpu_shader_int64 : require\n"
                               : "");
    return *flaw == NULL ? g_string_free(g_steal_pointer(&text), FALSE) : NULL;
}
