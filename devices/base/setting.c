/* Reads a choice from the environment. */
#include "devices/base/setting.h"

const char *setting_read(const char *name, const char *const *choices, GError **error)
{
    const char *value = g_getenv(name);

    if (value == NULL || *value == '\0') {
        return choices[0];
    }
    if (!g_strv_contains(choices, value)) {
        g_autofree char *list = g_strjoinv(", ", (char **)choices);

        device_fail(error, DEVICE_ERROR_FAILED, "%s is '%s'; the choices are %s", name, value,
                    list);
        return NULL;
    }
    return value;
}
