/* error.h: the error domain of this folder. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define PLOTS_ERROR (plots_error_quark())
GQuark plots_error_quark(void);

/* Sets `error` and returns false, so that a failure is one statement. */
bool plots_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
