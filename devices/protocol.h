/* protocol.h: how the harness and code running under it speak. Nothing here needs linking. */
#pragma once

/* The index of the only device to show. The meter enforces it on code that is not ours. */
#define ENV_PINNED_DEVICE "BREAKEVEN_PINNED_DEVICE"

#define ENV_DEVICE "BREAKEVEN_DEVICE"
#define ENV_MEMORY "BREAKEVEN_MEMORY"
#define ENV_SHAPE "BREAKEVEN_SHAPE"
#define ENV_GL_DEVICE "BREAKEVEN_GL_DEVICE"
#define ENV_GL_LIMIT "BREAKEVEN_GL_LIMIT"
#define ENV_GL_REQUIRED "BREAKEVEN_GL_REQUIRED"
#define ENV_CALIBRATION "BREAKEVEN_CALIBRATION"
#define ENV_LEARN "BREAKEVEN_LEARN"
#define ENV_CACHE_DIR "BREAKEVEN_CACHE_DIR"
#define ENV_CACHE_LIMIT "BREAKEVEN_CACHE_LIMIT"

/* The parts of the cache. Each may take up half of the limit. */
#define CACHE_PROGRAMS "programs"
#define CACHE_BUILDS "builds"

/* A part whose files are too small and too few to count. */
#define CACHE_CALIBRATIONS "calibrations"

/* A line on stderr that contains this names work that was not offloaded. */
#define MARK_ON_HOST "runs on the host: "

/* A process that ends after a line that starts with this lacks a device or one of its features. */
#define MARK_UNAVAILABLE "breakeven: unavailable: "
