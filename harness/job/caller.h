/*
 * caller.h: generates the C that calls a workload's functions through a list of addresses. The
 * compiler then sees to the calling convention, and a timed call costs no more than a direct one.
 */
#pragma once

#include "signature/signature.h"

#define CALLER_FILE "breakeven-caller.c"

/* What the generated file exports; harness/worker/worker.h has their types. */
#define CALLER_FUNCTION "breakeven_call"
#define CALLER_INIT_FUNCTION "breakeven_call_init"
#define CALLER_HOOK_FUNCTION "breakeven_call_hook"

/* That of a captured call exports these too; harness/recipes/replayer.c defines them. */
#define CALLER_BIND_FUNCTION "breakeven_bind"
#define CALLER_RESTORE_FUNCTION "breakeven_restore"
#define CALLER_COLLECT_FUNCTION "breakeven_collect"

/* And what is built from its source exports this, which lists its globals and functions. */
#define ADDRESSES_FUNCTION "breakeven_list_addresses"

/* Returns C for the type of a number. */
const char *caller_type_of(const Element *element);

/* The caller frees the result with g_free(). */
char *caller_source(const Signature *signature);
