/* text.h: the IR as text, for people, for tests, and for carrying it into another process. */
#pragma once

#include "translators/core/ir/ir.h"

/* Statements and expressions nest no deeper than this in a text that is read. */
#define IR_MAX_DEPTH 2000

/* The caller frees the result with g_free(). */
char *module_to_text(const Module *module);

/* Reads what module_to_text() writes, and validates it. Errors name the line. */
Module *module_from_text(const char *text, GError **error);

/* Returns a module that shares nothing with this one. It fails if this one is not valid. */
Module *module_copy(const Module *module, GError **error);

/* The words that the printer and the reader share. */
extern const char *const stmt_keywords[STMT_BARRIER + 1];
extern const char *const function_keywords[FUNCTION_HELPER + 1];

/* Appends the shortest decimal that reads back as `value` in `type`, whatever the locale. */
void text_append_real(GString *out, Type type, double value);
