/* protocol.h: how the harness and code running under it speak.  Nothing of ours needs linking. */
#pragma once

#include <glib.h>

/* The index of the only device to show. The meter enforces it on code that is not ours. */
#define ENV_PINNED_DEVICE "BREAKEVEN_PINNED_DEVICE"

/* Beside that, for code that splits its work: all its devices, as in "0+1". The meter hides none.
 */
#define ENV_PINNED_TEAM "BREAKEVEN_PINNED_TEAM"

/* The link that the meter emulates. Each is a plain number. */
#define ENV_LINK_BYTES_PER_S "BREAKEVEN_LINK_BYTES_PER_S"
#define ENV_LINK_LATENCY_NS "BREAKEVEN_LINK_LATENCY_NS"

/* The file to which a preloaded meter appends its MeterRecords. */
#define ENV_METER_LOG "BREAKEVEN_METER_LOG"

#define ENV_LAYERS "OPENCL_LAYERS"
#define ENV_ACC_TOOLS "ACC_PROFLIB"
/* With "yes", a just-in-time compiler has every call wait for its code. */
#define ENV_WAIT "BREAKEVEN_WAIT"

/* A variant may export a function of this name, which is called between the first call and the
 * rest. */
#define WARM_UP_HOOK "breakeven_warm_up"

#define ENV_DEVICE "BREAKEVEN_DEVICE"
#define ENV_MEMORY "BREAKEVEN_MEMORY"
#define ENV_DEVICE_MEMORY "BREAKEVEN_DEVICE_MEMORY"
#define ENV_SHAPE "BREAKEVEN_SHAPE"
#define ENV_STAGING "BREAKEVEN_STAGING"
#define ENV_GL_DEVICE "BREAKEVEN_GL_DEVICE"
#define ENV_GL_LIMIT "BREAKEVEN_GL_LIMIT"
#define ENV_GL_REQUIRED "BREAKEVEN_GL_REQUIRED"
#define ENV_CALIBRATION "BREAKEVEN_CALIBRATION"
#define ENV_LEARN "BREAKEVEN_LEARN"
#define ENV_CACHE_DIR "BREAKEVEN_CACHE_DIR"
#define ENV_CACHE_LIMIT "BREAKEVEN_CACHE_LIMIT"

/* How the name of the device starts that --sanitize runs kernels on. */
#define SANITIZER_DEVICE "Oclgrind"

/* The parts of the cache. Each may take up half of the limit. */
#define CACHE_PROGRAMS "programs"
#define CACHE_BUILDS "builds"

/* A part whose files are too small and too few to count. */
#define CACHE_CALIBRATIONS "calibrations"

/* A line on stderr that contains this names work that was not offloaded. */
#define MARK_ON_HOST "runs on the host: "

/* With this variable set, a translator also names each loop that it takes, in a note that ends in
 * the mark. If there is none, it refuses the file in silence. */
#define ENV_LIST_LOOPS "BREAKEVEN_LIST_LOOPS"
#define MARK_TRANSLATED "is offloaded"
/* These follow it where the target is `auto` or `cpu`. */
#define MARK_IF_IT_PAYS " if that pays at run time"
#define MARK_TO_THREADS " to the host's threads"
#define TRANSLATED_PATTERN MARK_TRANSLATED "(?:" MARK_IF_IT_PAYS "|" MARK_TO_THREADS ")?"

/* One that contains this says how offloaded work departs from what was asked for. */
#define MARK_REMARK ": remark: "

/* A process that ends after a line that starts with this lacks a device or one of its features. */
#define MARK_UNAVAILABLE "breakeven: unavailable: "

/* Returns 0 if the variable is not set. */
static inline double protocol_number(const char *name)
{
    const char *text = g_getenv(name);

    return text != NULL ? g_ascii_strtod(text, NULL) : 0;
}
