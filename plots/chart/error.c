/* The error domain of this folder. */
#include "plots/chart/error.h"

G_DEFINE_QUARK(breakeven - plots - error, plots_error)

bool plots_fail(GError **error, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(PLOTS_ERROR, 0, format, args));
    va_end(args);
    return false;
}
