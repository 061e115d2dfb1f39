/* Reads --link and --device-memory, and passes them on to the meter. */
#include "harness/platform/emulation.h"

#include "devices/base/protocol.h"
#include "harness/base/error.h"

#include <math.h>
#include <string.h>

#define NUMBER "\\s*(\\d+(?:\\.\\d+)?)\\s*"
#define LEAST_MEMORY_BYTES 4096
#define MOST_LATENCY_NS 1e10

/* Returns the groups, or NULL. Each pattern ends in an empty one, so that none is left out. */
static GStrv match(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) info = NULL;

    return g_regex_match(regex, text, 0, &info) ? g_match_info_fetch_all(info) : NULL;
}

static double with_prefix(const char *number, const char *prefix, double base)
{
    static const char prefixes[] = "KMGT";
    const char *found = *prefix != '\0' ? strchr(prefixes, g_ascii_toupper(*prefix)) : NULL;

    return g_ascii_strtod(number, NULL) *
           pow(base, found != NULL ? (double)(found - prefixes + 1) : 0);
}

static double read_latency_ns(const char *number, const char *unit)
{
    return g_ascii_strtod(number, NULL) * (*unit == '\0'  ? 1e9
                                           : *unit == 'm' ? 1e6
                                           : *unit == 'n' ? 1
                                                          : 1e3);
}

static char *spell_link(const Emulation *emulation)
{
    static const char *const prefixes[] = { "", "k", "M", "G", "T" };
    int power = (int)CLAMP(floor(log10(emulation->bytes_per_s) / 3 + 1e-9), 0, 4);
    char rate[G_ASCII_DTOSTR_BUF_SIZE];
    char latency[G_ASCII_DTOSTR_BUF_SIZE];

    return g_strconcat(
        g_ascii_formatd(rate, sizeof rate, "%.9g", emulation->bytes_per_s / pow(1e3, power)),
        prefixes[power], "B/s,",
        g_ascii_formatd(latency, sizeof latency, "%.9g", emulation->latency_ns / 1e3), "us", NULL);
}

static bool resolve_link(Emulation *emulation, GError **error)
{
    g_auto(GStrv) parts =
        match("^" NUMBER "([kKMGT]?)(i?)B/s\\s*(?:," NUMBER "(n|u|\xc2\xb5|\xce\xbc|m|)s\\s*)?()$",
              emulation->link_text);

    if (parts != NULL) {
        emulation->bytes_per_s = with_prefix(parts[1], parts[2], *parts[3] != '\0' ? 1024 : 1000);
        emulation->latency_ns = read_latency_ns(parts[4], parts[5]);
    }
    if (!(emulation->bytes_per_s >= 1 && isfinite(emulation->bytes_per_s)) ||
        emulation->latency_ns > MOST_LATENCY_NS) {
        return harness_fail(
            error, "--link takes a rate and a latency of up to 10 s, as in 8GB/s,20us, not '%s'",
            emulation->link_text);
    }
    emulation->link = spell_link(emulation);
    return true;
}

static bool resolve_memory(Emulation *emulation, GError **error)
{
    g_auto(GStrv) parts = match("(?i)^" NUMBER "(?:([KMGT])i?)?B?\\s*()$", emulation->memory_text);

    emulation->memory_bytes = parts != NULL ? floor(with_prefix(parts[1], parts[2], 1024)) : 0;
    return (emulation->memory_bytes >= LEAST_MEMORY_BYTES && emulation->memory_bytes < 0x1p53) ||
           harness_fail(
               error,
               "--device-memory takes a number of bytes, from 4K up, as in 64M or 2G, not '%s'",
               emulation->memory_text);
}

bool emulation_resolve(Emulation *emulation, GError **error)
{
    return (emulation->link_text == NULL || resolve_link(emulation, error)) &&
           (emulation->memory_text == NULL || resolve_memory(emulation, error));
}

static GStrv set_number(GStrv environment, const char *name, double value)
{
    g_autofree char *text = g_strdup_printf("%.0f", value);

    return value > 0 ? g_environ_setenv(environment, name, text, TRUE)
                     : g_environ_unsetenv(environment, name);
}

GStrv emulation_environment(const Emulation *emulation, GStrv environment)
{
    environment = set_number(environment, ENV_LINK_BYTES_PER_S, emulation->bytes_per_s);
    environment = set_number(environment, ENV_LINK_LATENCY_NS, emulation->latency_ns);
    return set_number(environment, ENV_DEVICE_MEMORY, emulation->memory_bytes);
}

void emulation_clear(Emulation *emulation)
{
    g_free(emulation->link_text);
    g_free(emulation->memory_text);
    g_free(emulation->link);
}
