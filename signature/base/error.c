/* The error domain of this folder. */
#include "signature/base/error.h"

G_DEFINE_QUARK(breakeven - signature - error, signature_error)

bool signature_fail(GError **error, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(SIGNATURE_ERROR, 0, format, args));
    va_end(args);
    return false;
}
