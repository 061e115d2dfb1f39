/* emit.h: the C that records a call, and that makes it again. The caller frees each text with
 * g_free(). */
#pragma once

#include "harness/capture/packing.h"

/* The function's file, in which it first calls the recorder. Fails if its body comes from
 * elsewhere. */
char *emit_recording_source(const Callee *callee, GError **error);
char *emit_recorder(const Callee *callee, int invocation);

/* The function's file as variants are built from it; and the text of CALLER_FILE. */
char *emit_prepared_source(const Callee *callee);
char *emit_caller(const Callee *callee, const Packing *packing);
