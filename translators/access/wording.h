/*
 * wording.h: an access annotation as a pragma or an attribute words it:
 *
 *     values pattern=complex range=starts[i]:starts[i + 1]
 */
#pragma once

#include "signature/base/formula.h"
#include "translators/core/access/annotation.h"
#include "translators/core/emit/emit.h"

typedef struct {
    char *array;
    Annotation terms; /* without its parameter and its range */
    Formula *range[2];
} Wording;

/* The caller frees the result with wording_free(), which accepts NULL. */
Wording *wording_parse(const char *text, unsigned line, GError **error);
void wording_free(Wording *wording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Wording, wording_free)

/* binding.c: whether the code has an array of that name. */
bool wording_is_about(const Wording *wording, const HostCode *code);

/*
 * Adds it to the annotations of `code`, which starts with a parallel loop whose counter the user
 * calls `counter`. Fails if it names what the loop does not use, or contradicts the analysis.
 */
bool wording_bind(const Wording *wording, HostCode *code, const char *counter, GError **error);
