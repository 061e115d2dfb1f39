/* artefact.h: one version of a nest, as it is made, kept on disk and loaded. */
#pragma once

#include "translators/poly/compiler/generate.h"

#include <glib.h>

/* Texts are empty where Generated has NULL. */
typedef struct {
    GBytes *library; /* empty if the nest is to run as it was written */
    char *note;
    char *trace;
    double shared;
    double launches;
} Artefact;

void artefact_free(Artefact *artefact);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Artefact, artefact_free)

/* artefact.c: the compute cache. The path is for the caller to free, and `compiler` is a path too.
 */
char *artefact_path(const Request *request, const char *compiler);
Artefact *artefact_read(const char *path); /* NULL on a miss */
void artefact_write(const Artefact *artefact, const char *path);

/* The text has the last part of the path, and then the version in Base64. The caller frees it. */
char *artefact_to_text(const Artefact *artefact, const char *path);

/* Returns the Base64 of the version with that path, if the nest carries it; or NULL. */
const char *artefact_find_carried(const BeNest *nest, const char *path);

/* Looks in the nest, and then in the cache. Returns NULL on a miss. */
Artefact *artefact_find(const BeNest *nest, const char *path);

/* The code stays loaded for as long as the process lasts. */
Entry artefact_load(const Artefact *artefact, GError **error);

/* build.c: returns the path of the C compiler, which the caller frees. */
char *build_find_compiler(GError **error);

/* Fails with no error if the source is among `seen`, to which it is added; `seen` may be NULL. */
Artefact *build_artefact(const Request *request, const char *compiler, GHashTable *seen,
                         GError **error);

/* tune.c: builds each candidate, times it on copies of what it writes, and returns the fastest. */
Artefact *tune_artefact(const Request *request, const char *compiler, const BeArray *arrays,
                        const void *const *scalars, GError **error);
