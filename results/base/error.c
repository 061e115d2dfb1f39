/* The error domain of this folder. */
#include "results/base/error.h"

G_DEFINE_QUARK(breakeven - results - error, results_error)

bool results_fail(GError **error, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(RESULTS_ERROR, 0, format, args));
    va_end(args);
    return false;
}
