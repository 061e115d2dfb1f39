/* setting.h: environment variables that name one of a few choices. */
#pragma once

#include "devices/base/error.h"

/* Returns the value of the variable `name`, which is `choices[0]` if it is not set; or NULL. */
const char *setting_read(const char *name, const char *const *choices, GError **error);
