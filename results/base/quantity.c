/* Prints numbers in units that people read. */
#include "results/base/quantity.h"

#include <glib.h>
#include <math.h>

G_GNUC_PRINTF(2, 3)
static Quantity printed(double value, const char *format, ...)
{
    Quantity quantity = { "", value };
    va_list args;

    va_start(args, format);
    if (!isnan(value)) {
        g_vsnprintf(quantity.text, sizeof quantity.text, format, args);
    }
    va_end(args);
    return quantity;
}

/* Divides by `step` for each of the NULL-terminated `units` until three digits are left. */
static Quantity scaled(double value, double step, const char *const *units)
{
    double shown = value;

    while (shown >= 999.5 && units[1] != NULL) {
        shown /= step;
        units++;
    }
    int decimals = shown > 0 && isfinite(shown) ? 2 - (int)floor(log10(shown * 1.0005)) : 0;
    return printed(value, "%.*f%s", CLAMP(decimals, 0, 6), shown, *units);
}

Quantity quantity_time(double ns)
{
    return scaled(ns, 1000, (const char *const[]){ " ns", " us", " ms", " s", NULL });
}

Quantity quantity_bytes(double bytes)
{
    if (bytes < 1000) {
        return printed(bytes, "%.0f B", bytes);
    }
    return scaled(bytes, 1024,
                  (const char *const[]){ " B", " KiB", " MiB", " GiB", " TiB", " PiB", NULL });
}

Quantity quantity_ratio(double ratio)
{
    return scaled(ratio, 1, (const char *const[]){ "x", NULL });
}

Quantity quantity_change(double ratio)
{
    return printed(ratio, "%+.*f%%", fabs(ratio - 1) < 0.0995, 100 * (ratio - 1));
}

Quantity quantity_exact(double value)
{
    return printed(value, "%.15g", value);
}

Quantity quantity_range(Quantity (*each)(double), double low, double high)
{
    return printed(high / low, "%s .. %s", each(low).text, each(high).text);
}
