/* Decides whether, and in what chunks, a transfer goes through pinned memory. */
#include "devices/staging/policy.h"

#include "devices/base/protocol.h"
#include "devices/base/setting.h"

#define LEAST_TRIAL_BYTES ((size_t)1 << 20)
#define LEAST_CHUNK_BYTES ((size_t)2 << 20)
#define WANTED_CHUNKS 4

bool staging_mode_read(bool has_bus, StagingMode *mode, GError **error)
{
    static const char *const choices[] = { "auto", "measured", "always", "never", NULL };
    const char *choice = setting_read(ENV_STAGING, choices, error);

    if (choice == NULL) {
        return false;
    }
    *mode = g_str_equal(choice, "always") ? STAGING_ALWAYS
            : g_str_equal(choice, "measured") || (g_str_equal(choice, "auto") && has_bus)
                ? STAGING_MEASURED
                : STAGING_NEVER;
    return true;
}

bool staging_is_trial(StagingMode mode, const Contest *contest, size_t size_bytes)
{
    return mode == STAGING_MEASURED && size_bytes >= LEAST_TRIAL_BYTES && !contest_is_over(contest);
}

/* Small transfers are too short to time. They are staged until large ones have shown no gain. */
bool staging_is_chosen(StagingMode mode, const Contest *contest, size_t size_bytes)
{
    if (mode != STAGING_MEASURED) {
        return mode == STAGING_ALWAYS;
    }
    return (size_bytes < LEAST_TRIAL_BYTES && !contest_is_over(contest)) ||
           contest_takes_challenger(contest);
}

size_t staging_chunk_bytes(size_t size_bytes)
{
    return CLAMP(size_bytes / WANTED_CHUNKS + 1, LEAST_CHUNK_BYTES, STAGING_MAX_CHUNK_BYTES);
}
