/* facts.h: what this process can tell of its machine, and of the install that it runs from. */
#pragma once

#include <glib.h>

/* Appends the processor's name and features, for the key of what is cached for it. */
void facts_append_cpu(GString *facts);

/* Returns the path of a file in the install that this library is in, or NULL. The caller frees it.
 */
char *facts_installed_path(const char *relative);
