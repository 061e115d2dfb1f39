/* background.h: has versions made by another process, which outlasts this one, into the cache. */
#pragma once

#include "translators/poly/compiler/generate.h"

/* Whether the program that does so is installed. */
bool background_is_possible(void);

/* Neither is thread-safe. The first only notes a request for the host; the second starts on all. */
void background_add(const Request *request, const char *compiler, const char *path);
void background_start(void);

/* Drops what has not been started, and returns when no process is at work beside that path. */
void background_wait(const char *path);

/* What that process does: it reads the requests from a file. */
void be_nest_serve(const char *requests_path);
