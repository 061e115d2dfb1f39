/* Ties the names in an access annotation to a loop's variables. */
#include "translators/access/wording.h"

#include "translators/core/ir/build.h"
#include "translators/core/offload/offload.h"

#include <string.h>

typedef struct {
    const HostCode *code;
    const Stmt *loop;
    const char *counter;
    GError **error;
} Binder;

/* A field of a class goes by its own name too. */
static bool is_called(const char *label, const char *name)
{
    const char *dot = label != NULL ? strrchr(label, '.') : NULL;

    return g_strcmp0(label, name) == 0 || (dot != NULL && g_str_equal(dot + 1, name));
}

static Var *find_param(const HostCode *code, const char *name, bool is_array, guint *index)
{
    for (int is_exact = 1; is_exact >= 0; is_exact--) {
        for (*index = 0; *index < code->function->params->len; ++*index) {
            Var *param = code->function->params->pdata[*index];
            const char *label = code->params[*index].label;

            if ((param->rank > 0) == is_array &&
                (is_exact ? g_strcmp0(label, name) == 0 : is_called(label, name))) {
                return param;
            }
        }
    }
    return NULL;
}

bool wording_is_about(const Wording *wording, const HostCode *code)
{
    return find_param(code, wording->array, true, &(guint){ 0 }) != NULL;
}

static const Expr *lower(const Binder *binder, const Formula *formula);

static const Expr *lower_name(const Binder *binder, const Formula *formula)
{
    Module *module = binder->code->module;
    bool is_element = formula->kind == FORMULA_ELEMENT;
    guint index = 0;
    Var *var = !is_element && g_strcmp0(formula->name, binder->counter) == 0
                   ? binder->loop->var
                   : find_param(binder->code, formula->name, is_element, &index);

    if (var == NULL || !type_is_integer(var->type) || var->rank > 1 ||
        (is_element && binder->code->params[index].storage != index)) {
        ir_fail(binder->error, "'%s' is not %s that the loop uses", formula->name,
                is_element ? "a one-dimensional array of integers"
                           : "its counter, or an integer variable");
        return NULL;
    }
    const Expr *subscript = is_element ? lower(binder, formula->operands[0]) : NULL;

    return is_element && subscript == NULL
               ? NULL
               : expr_cast(module, TYPE_I64,
                           is_element ? expr_element(module, var, subscript)
                                      : expr_var(module, var));
}

static const Expr *lower(const Binder *binder, const Formula *formula)
{
    static const struct {
        FormulaKind kind;
        Op op;
    } operators[] = { { FORMULA_ADD, OP_ADD }, { FORMULA_SUB, OP_SUB }, { FORMULA_NEGATE, OP_SUB },
                      { FORMULA_MUL, OP_MUL }, { FORMULA_DIV, OP_DIV }, { FORMULA_MIN, OP_MIN },
                      { FORMULA_MAX, OP_MAX } };
    Module *module = binder->code->module;

    if (formula->kind == FORMULA_NUMBER && !formula->number.is_real) {
        return expr_i64(module, formula->number.integer);
    }
    if (formula->kind == FORMULA_NAME || formula->kind == FORMULA_ELEMENT) {
        return lower_name(binder, formula);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        bool is_unary = formula->kind == FORMULA_NEGATE;
        const Expr *a = operators[i].kind != formula->kind ? NULL
                        : is_unary                         ? expr_i64(module, 0)
                                                           : lower(binder, formula->operands[0]);
        const Expr *b = a != NULL ? lower(binder, formula->operands[!is_unary]) : NULL;

        if (operators[i].kind == formula->kind &&
            !(b != NULL && formula->kind == FORMULA_DIV &&
              (b->kind != EXPR_CONSTANT || b->integer <= 0))) {
            return b != NULL ? expr_binary(module, operators[i].op, a, b) : NULL;
        }
    }
    ir_fail(binder->error,
            "a range is made of integers, '+', '-', '*', min, max, and '/' by a positive number");
    return NULL;
}

static bool is_annotated_once(const HostCode *code, guint index, const char *name, GError **error)
{
    for (guint i = 0; i < code->function->params->len; i++) {
        if (i != index && code->accesses->pdata[i] != NULL &&
            code->params[i].storage == code->params[index].storage) {
            return ir_fail(error, "'%s' holds members of several types, and cannot be annotated",
                           name);
        }
    }
    return !((const ArrayAccess *)code->accesses->pdata[index])->is_annotated ||
           ir_fail(error, "'%s' is annotated twice", name);
}

bool wording_bind(const Wording *wording, HostCode *code, const char *counter, GError **error)
{
    const Block *body = code->function->body;
    Binder binder = { code, body->len > 0 ? body->pdata[0] : NULL, counter, error };
    Annotation *annotation = module_allocate(code->module, sizeof *annotation);

    *annotation = wording->terms;
    offload_describe(code);
    if (find_param(code, wording->array, true, &annotation->param) == NULL) {
        return ir_fail(error, "'%s' is not an array that the loop uses", wording->array);
    }
    if (body->len != 1 || !binder.loop->is_parallel) {
        return ir_fail(error, "a loop of this form cannot be annotated");
    }
    for (int side = 0; side < 2 && wording->range[side] != NULL; side++) {
        annotation->range[side] = lower(&binder, wording->range[side]);
        if (annotation->range[side] == NULL) {
            return false;
        }
    }
    if (!is_annotated_once(code, annotation->param, wording->array, error) ||
        !annotation_reconcile(code->module, binder.loop, annotation,
                              code->accesses->pdata[annotation->param], error)) {
        return false;
    }
    code->annotations = code->annotations != NULL ? code->annotations : module_list(code->module);
    g_ptr_array_add((GPtrArray *)code->annotations, annotation);
    return true;
}
