/* error.h: the error domain of this folder. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define SIGNATURE_ERROR (signature_error_quark())
GQuark signature_error_quark(void);

/* Sets `error` and returns false, so that a failure is one statement. */
bool signature_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
