/* log.h: picks out of a program's output what belongs in a cell's reason. */
#pragma once

#include "results/base/json.h"

/* Appends to `reason` each line of `log` that contains `mark` and that it does not have yet. */
void log_append_marked(GString *reason, const char *log, const char *mark);

/* Appends `log` on a new line. A long one keeps its first and its last lines. */
void log_append_excerpt(GString *reason, const char *log);

/* Appends `line` on a new line, unless it is empty. */
void log_append_line(GString *reason, const char *line);

/* Appends to the list `warnings` the lines of `log` that are some, up to a limit. */
void log_list_warnings(json_t *warnings, const char *log);
