/* write.h: what the translator puts out. The caller frees each text. */
#pragma once

#include "signature/clang/edits.h"
#include "translators/core/emit/host.h"
#include "translators/image/regions/retrieval.h"

char *write_file(const Candidates *candidates, const GPtrArray *hooks, GError **error);
char *write_explanation(const Candidates *candidates, const GPtrArray *hooks);

/* The code that stands before the user's. */
typedef struct {
    const Settings *settings;
    GPtrArray *offloads; /* for OpenCL, which shares programs among them */
    GString *kernels;    /* for the other targets */
    GString *runners;
    int n_nests;
} Prologue;

/*
 * runner.c: adds `static int NAME(BeCall *, breakeven::Address...)`, which returns whether it has
 * done the region's work. Returns the Storages whose addresses it takes, which the module owns.
 */
const GPtrArray *write_runner(Prologue *prologue, Region *region, const char *name, GError **error);

/* targets.c: adds the mode's kernel, and returns C++ that runs it and is 0 if it has not. */
const char *write_nest(Prologue *prologue, Region *region, Mode *mode, GError **error);
void offload_free(void *data);

/* shading.c: does the first part of that for GLSL. */
void write_shading(GString *out, const Mode *mode, const char *place);

/* headers.c: the edits of each file, and the main one with its own headers put in if any has some.
 */
typedef struct Files Files;

Files *files_new(const Unit *unit);
void files_free(Files *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Files, files_free)
Edits *files_edits(Files *files, CXFile file);
void files_append(Files *files, const char *prologue, GString *out);
