/* error.h: the error domain of this folder. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define HARNESS_ERROR (harness_error_quark())
GQuark harness_error_quark(void);

/* Sets `error` and returns false, so that a failure is one statement. */
bool harness_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Fails with "unknown `what` '`name`'", and suggests the nearest of the strings in `known`. */
bool harness_fail_unknown(GError **error, const char *what, const char *name,
                          const GPtrArray *known);

/* Sets `index` to the place of `name` in `known`, or fails likewise. */
bool harness_find(const char *what, const char *name, const GPtrArray *known, guint *index,
                  GError **error);

/* Fails likewise unless `value` is NULL or one of the NULL-terminated `choices`. */
bool harness_check_choice(const char *what, const char *value, const char *const *choices,
                          GError **error);

/* Each prints to stderr. */
void print_warning(const char *format, ...) G_GNUC_PRINTF(1, 2);
void print_warnings(const GPtrArray *warnings);
