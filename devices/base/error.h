/* error.h: the error domain of this folder, and OpenCL's errors by name. */
#pragma once

#include <CL/cl.h>
#include <errno.h>
#include <glib.h>
#include <stdbool.h>

#define DEVICE_ERROR (device_error_quark())
GQuark device_error_quark(void);

typedef enum {
    DEVICE_ERROR_FAILED,
    DEVICE_ERROR_UNAVAILABLE, /* there is no such device, or it lacks a feature */
} DeviceError;

/* Sets `error` and returns false, so that a failure is one statement. */
bool device_fail(GError **error, DeviceError code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Returns whether `status` is success. If not, the error names it and the `function` it came from.
 */
bool opencl_check(cl_int status, const char *function, GError **error);

static inline void errno_restore(const int *kept)
{
    errno = *kept;
}

/* Puts errno back as the block ends, since translated code may be about to read it. */
#define KEEP_ERRNO const int users_errno __attribute__((cleanup(errno_restore), unused)) = errno
