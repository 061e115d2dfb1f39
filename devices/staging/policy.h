/*
 * policy.h: decides whether a transfer goes through pinned memory, or is left to the driver. The
 * first large ones in each direction take turns, and are timed.
 */
#pragma once

#include "devices/base/contest.h"
#include "devices/base/error.h"

typedef enum { STAGING_NEVER, STAGING_MEASURED, STAGING_ALWAYS } StagingMode;

/* Reads the user's setting, for a device that is across a bus or is not. */
bool staging_mode_read(bool has_bus, StagingMode *mode, GError **error);

/* Whether this transfer is a turn of `contest`, which is its direction's, and has to be timed. */
bool staging_is_trial(StagingMode mode, const Contest *contest, size_t size_bytes);

bool staging_is_chosen(StagingMode mode, const Contest *contest, size_t size_bytes);

/* A transfer goes in chunks, so that the bus moves one while the host copies another. */
#define STAGING_MAX_CHUNK_BYTES ((size_t)8 << 20)
size_t staging_chunk_bytes(size_t size_bytes);
