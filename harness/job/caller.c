/* Generates the C that calls a workload's functions through a list of addresses. */
#include "harness/job/caller.h"

#include "signature/base/text.h"

const char *caller_type_of(const Element *element)
{
    g_autofree char *name = g_strconcat(scalar_c_name(element->fields[0].type),
                                        element->is_complex ? " _Complex" : "", NULL);

    return g_intern_string(name);
}

/* Appends "((R (*)(T, ...))function)(*(T *)arguments[0], ...)". */
static void append_call(GString *out, const Signature *signature, const char *result_type,
                        bool with_data_set)
{
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < signature->params->len; i++) {
        const Param *param = signature->params->pdata[i];
        const char *type = caller_type_of(&param->element);

        if (param->role == ROLE_SCALAR) {
            g_ptr_array_add(types, (char *)type);
            g_ptr_array_add(values, g_strdup_printf("*(%s *)arguments[%u]", type, i));
        } else if (param->role != ROLE_RESULT) {
            g_ptr_array_add(types, (char *)"void *");
            g_ptr_array_add(values, g_strdup_printf("arguments[%u]", i));
        }
    }
    if (with_data_set) {
        g_ptr_array_add(types, (char *)"unsigned");
        g_ptr_array_add(values, g_strdup("data_set"));
    }
    g_autofree char *type_list = text_join(types, ", ");
    g_autofree char *value_list = text_join(values, ", ");
    g_string_append_printf(out, "((%s (*)(%s))function)(%s);\n", result_type, type_list,
                           value_list);
}

char *caller_source(const Signature *signature)
{
    guint count = signature->params->len;
    const Param *last = signature->params->pdata[count - 1];
    const char *result_type = last->role == ROLE_RESULT ? caller_type_of(&last->element) : "void";
    GString *out = g_string_new(NULL);

    g_string_append_printf(out,
                           "void " CALLER_FUNCTION "(void *function, void **arguments, int count)\n"
                           "{\n    for (; count > 0; count--, arguments += %u)\n        ",
                           count);
    if (last->role == ROLE_RESULT) {
        g_string_append_printf(out, "*(%s *)arguments[%u] = ", result_type, count - 1);
    }
    append_call(out, signature, result_type, false);
    g_string_append(out, "}\n\nvoid " CALLER_INIT_FUNCTION
                         "(void *function, void **arguments, unsigned data_set)\n{\n    ");
    append_call(out, signature, "void", signature->init_kind == INIT_WITH_DATA_SET);
    g_string_append(out, "}\n\nvoid " CALLER_HOOK_FUNCTION
                         "(void *function, void **arguments)\n{\n    ");
    append_call(out, signature, "void", false);
    g_string_append(out, "}\n");
    return g_string_free(out, FALSE);
}
