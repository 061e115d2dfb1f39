/* batch.h: checks generated programs under one variant, many in one build. */
#pragma once

#include "harness/fuzz/program.h"
#include "harness/plan/plan.h"
#include "results/record/record.h"

typedef struct {
    const Options *options;
    Variant *variant;
    Language language;
    Form form;
} Bench;

/* What became of one program. */
typedef struct {
    Status status;
    char
        *reason; /* of a failure or a refusal; or else why a parallel loop ran on the host, or "" */
    guint n_kernels;
    bool has_launched;
} Fate;

/* Fails if no program is written in the variant's language. */
bool bench_init(Bench *bench, const Options *options, Variant *variant, bool is_whole,
                GError **error);

/*
 * Returns a Fate for each Genome, or fewer after an interrupt. The files are written to `folder`.
 * Where they do not build, each half is tried alone.
 */
GArray *batch_run(const Bench *bench, const GPtrArray *genomes, const char *folder, GError **error);

/* whole_check.c: sets all but `n_kernels`. The reason has the notes on other programs too. */
bool whole_check(const Plan *plan, guint number, Fate *fate, GError **error);

/* shrink.c: returns the simplest that it finds to fail in the same way. The caller frees it. */
Genome *batch_shrink(const Bench *bench, const Genome *genome, Status status, const char *folder,
                     GError **error);
