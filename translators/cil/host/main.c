/* breakeven-cil: writes the C that exports a workload's C# method under its C signature. */
#include "signature/base/error.h"
#include "signature/base/text.h"
#include "signature/signature.h"

#include <stdio.h>
#include <string.h>

#define EXIT_BAD_INPUT 2

static const char *c_type_of(const Param *param)
{
    return param->role == ROLE_SCALAR || param->role == ROLE_RESULT
               ? scalar_c_name(param->element.fields[0].type)
               : "void *";
}

static void append_formula(GString *out, const Signature *signature, const Formula *formula);

/* A name is a parameter, a constant, or what a `let` says. */
static void append_name(GString *out, const Signature *signature, const char *name)
{
    const Number *constant = g_hash_table_lookup(signature->constants, name);

    if (signature_find(signature, name) != NULL) {
        g_string_append_printf(out, "(long long)p_%s", name);
        return;
    }
    for (guint i = signature->notes->len; i-- > 0;) {
        const Note *note = signature->notes->pdata[i];

        if (note->kind == NOTE_LET && g_str_equal(note->name, name)) {
            append_formula(out, signature, note->formulas[0]);
            return;
        }
    }
    g_string_append_printf(out, "%s", constant != NULL ? number_to_text(*constant).text : name);
}

/* Each letter stands for the next operand. */
static void append_formula(GString *out, const Signature *signature, const Formula *formula)
{
    static const char *const patterns[] = {
        [FORMULA_NEGATE] = "-A",
        [FORMULA_NOT] = "!A",
        [FORMULA_ISQRT] = "(long long)__builtin_sqrt(A)",
        [FORMULA_MIN] = "A < B ? A : B",
        [FORMULA_MAX] = "A > B ? A : B",
        [FORMULA_MUL] = "A * B",
        [FORMULA_DIV] = "A / B",
        [FORMULA_REM] = "A % B",
        [FORMULA_ADD] = "A + B",
        [FORMULA_SUB] = "A - B",
        [FORMULA_SHL] = "A << B",
        [FORMULA_SHR] = "A >> B",
        [FORMULA_LT] = "A < B",
        [FORMULA_LE] = "A <= B",
        [FORMULA_GT] = "A > B",
        [FORMULA_GE] = "A >= B",
        [FORMULA_EQ] = "A == B",
        [FORMULA_NE] = "A != B",
        [FORMULA_BIT_AND] = "A & B",
        [FORMULA_BIT_OR] = "A | B",
        [FORMULA_AND] = "A && B",
        [FORMULA_OR] = "A || B",
        [FORMULA_CHOOSE] = "A ? B : C",
    };

    g_string_append_c(out, '(');
    if (formula->kind == FORMULA_NUMBER) {
        g_string_append_printf(out, "%s%s", number_to_text(formula->number).text,
                               formula->number.is_real ? "" : "LL");
    } else if (formula->kind == FORMULA_NAME) {
        append_name(out, signature, formula->name);
    }
    for (const char *at = patterns[formula->kind]; at != NULL && *at != '\0'; at++) {
        if (g_ascii_isupper(*at)) {
            append_formula(out, signature, formula->operands[*at - 'A']);
        } else {
            g_string_append_c(out, *at);
        }
    }
    g_string_append_c(out, ')');
}

static void append_argument(GString *out, const Signature *signature, const Param *param)
{
    const Element *element = &param->element;

    g_string_append_printf(out, "        { %sp_%s, %zu, %s, %d, { ", param->rank == 0 ? "&" : "",
                           param->name, element->size_bytes,
                           *element->fields[0].path != '\0'          ? "BE_MANAGED_STRUCT"
                           : scalar_is_real(element->fields[0].type) ? "BE_MANAGED_REAL"
                                                                     : "BE_MANAGED_INTEGER",
                           param->rank);
    for (int dim = 0; dim < param->rank; dim++) {
        append_formula(out, signature, param->extents[dim]);
        g_string_append(out, ", ");
    }
    g_string_append(out, "} },\n");
}

static void append_function(GString *out, const Signature *signature, const char *suffix,
                            const char *step)
{
    const Param *result = signature_find(signature, "return");
    guint count = signature->params->len - (result != NULL);
    bool returns = result != NULL && *suffix == '\0';

    g_string_append_printf(out, "\n%s %s%s(", returns ? c_type_of(result) : "void",
                           signature->entry, suffix);
    for (guint i = 0; i < count; i++) {
        const Param *param = signature->params->pdata[i];

        g_string_append_printf(out, "%s%s p_%s", i > 0 ? ", " : "", c_type_of(param), param->name);
    }
    g_string_append_printf(
        out, ")\n{\n    %s p_return = 0;\n    const BeManagedArgument arguments[] = {\n",
        result != NULL ? c_type_of(result) : "int");
    for (guint i = 0; i < signature->params->len; i++) {
        append_argument(out, signature, signature->params->pdata[i]);
    }
    g_string_append_printf(
        out, "        { &p_return },\n    };\n\n    be_managed_step(%s, arguments, %u);\n%s}\n",
        step, count, returns ? "    return p_return;\n" : "");
}

static char *write_shim(const Signature *signature, const char *assembly, const char *form)
{
    GString *out = g_string_new("#include <breakeven-managed.h>\n");
    g_autofree char *path = g_strescape(assembly, NULL);

    g_string_append_printf(out,
                           "\n__attribute__((constructor)) static void breakeven_start(void)\n{\n  "
                           "  be_managed_start(\"%s\", \"%s\", \"%s\");\n}\n",
                           path, signature->entry, form);
    append_function(out, signature, "_marshal_in", "BE_MANAGED_IN");
    append_function(out, signature, "", "BE_MANAGED_CALL");
    append_function(out, signature, "_marshal_out", "BE_MANAGED_OUT");
    return g_string_free(out, FALSE);
}

int main(int argc, char **argv)
{
    if (argc < 6) {
        fputs("usage: breakeven-cil loops|nest WORKLOAD.c ENTRY ASSEMBLY OUTPUT [COMPILER FLAGS]\n",
              stderr);
        return EXIT_BAD_INPUT;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(Signature) signature = signature_read(
        argv[2], &(SignatureOptions){ .entry = argv[3], .cppflags = (const char *const *)argv + 6 },
        &error);
    g_autofree char *shim = signature != NULL ? write_shim(signature, argv[4], argv[1]) : NULL;

    if (shim == NULL || !text_save(argv[5], shim, strlen(shim), &error)) {
        fprintf(stderr, "%s\n", error->message);
        return EXIT_BAD_INPUT;
    }
    return 0;
}
