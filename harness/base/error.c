/* The error domain of this folder. */
#include "harness/base/error.h"

#include "signature/base/text.h"

#include <stdio.h>

G_DEFINE_QUARK(breakeven - harness - error, harness_error)

bool harness_fail(GError **error, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(HARNESS_ERROR, 0, format, args));
    va_end(args);
    return false;
}

bool harness_fail_unknown(GError **error, const char *what, const char *name,
                          const GPtrArray *known)
{
    g_autofree char *hint = text_suggest(name, known);

    return harness_fail(error, "unknown %s '%s'%s", what, name, hint);
}

bool harness_find(const char *what, const char *name, const GPtrArray *known, guint *index,
                  GError **error)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)known, name, g_str_equal, index) ||
           harness_fail_unknown(error, what, name, known);
}

bool harness_check_choice(const char *what, const char *value, const char *const *choices,
                          GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();

    if (value == NULL || g_strv_contains(choices, value)) {
        return true;
    }
    for (; *choices != NULL; choices++) {
        g_ptr_array_add(known, (char *)*choices);
    }
    return harness_fail_unknown(error, what, value, known);
}

void print_warning(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    fprintf(stderr, "breakeven: warning: %s\n", text);
}

void print_warnings(const GPtrArray *warnings)
{
    for (guint i = 0; i < warnings->len; i++) {
        print_warning("%s", (const char *)warnings->pdata[i]);
    }
}
