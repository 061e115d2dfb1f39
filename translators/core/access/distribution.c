/* Reads the options that say where data and work go. */
#include "translators/core/access/distribution.h"

#include "devices/include/breakeven-steps.h"

const char *const space_names[] = { "global", "host",      "constant", "local",
                                    "image",  "compacted", NULL };

static bool read_balance(const char *text, double *balance)
{
    char *end = NULL;

    *balance = g_ascii_strtod(text, &end);
    if (g_str_equal(text, "adaptive") || g_str_equal(text, "fitted")) {
        *balance = g_str_equal(text, "adaptive") ? BE_ADAPTIVE : BE_FITTED;
        return true;
    }
    return end != text && *end == '\0' && *balance >= 0 && *balance <= 1;
}

bool distribution_read(Distribution *distribution, const char *target, const char *placement,
                       const char *balance, GError **error)
{
    *distribution = (Distribution){ .chooses_places = g_str_equal(placement, "auto"),
                                    .splits = g_str_equal(target, "split") };
    while (distribution->space < SPACE_COMPACT && !distribution->chooses_places &&
           !g_str_equal(space_names[distribution->space], placement)) {
        distribution->space++;
    }
    if (distribution->space == SPACE_COMPACT) {
        return ir_fail(error,
                       "'placement' is auto, global, host, constant, local or image, not '%s'",
                       placement);
    }
    if (!read_balance(balance, &distribution->balance)) {
        return ir_fail(error, "'balance' is adaptive, fitted or a share from 0 to 1, not '%s'",
                       balance);
    }
    distribution->balance = distribution->splits ? distribution->balance : BE_ON_FIRST_DEVICE;
    return true;
}
