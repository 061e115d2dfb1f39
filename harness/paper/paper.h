/* paper.h: a paper's experiments, and the figures and tables that are made from them. */
#pragma once

#include "plots/kinds/kinds.h"
#include "results/text/summary.h"

typedef struct {
    const char *name;
    GStrv words[2]; /* from the subcommand on: in full, and for --quick */
} Experiment;

/* A figure, or a table of access descriptions. Texts that were left out are "". */
typedef struct {
    const char *name;
    const char *title;
    const char *claim;
    const char *note;
    const char *on_cpu; /* what a device that is a CPU cannot show */
    const char *variants;
    const char *workloads;

    const Experiment *experiment; /* NULL for access descriptions, which have none of the rest */
    const Kind *kind;
    GPtrArray *summaries;
    const char *baselines; /* the first that has a timing counts */
    const char *labels;
} Exhibit;

typedef struct {
    const char *name;
    const char *title;
    const char *authors;
    const char *hardware;
    GPtrArray *experiments;
    GPtrArray *exhibits;
    GStringChunk *texts;
} Paper;

/* Checks all that can be known before measuring. The caller frees the result with paper_free(). */
Paper *paper_load(const char *path, GError **error);

void paper_free(Paper *paper);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Paper, paper_free)
