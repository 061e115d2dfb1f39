/* subject.h: one workload, and everything that is built from it. */
#pragma once

#include "harness/capture/capture.h"

typedef struct Subject {
    Workload *workload;
    GPtrArray *inputs; /* of DataFile */
    Build *reference;
    Build *init;       /* NULL unless --init names a file */
    GPtrArray *builds; /* a Build for each variant */
    Packing *captured; /* once its call is captured */

    /* Where each size makes another workload, none of the above is made; see subject_at(). */
    GHashTable *instances; /* Subjects, by size */
    GPtrArray *bases;      /* the Workloads of an instance's builds that are not its own */
    GError *problem;       /* why an instance cannot be measured */
} Subject;

/* It takes over `workload`. The caller adds the builds, and ends with subject_free(). */
Subject *subject_new(Workload *workload, const Manifest *reference);

/* Captures its call, if it has one. The references must not be made before that. */
bool subject_capture(Subject *subject, const Site *site, GError **error);

/* Fails unless its reference, and what --init names, were built. */
bool subject_check_reference(const Subject *subject, GError **error);

/* Returns the subject that it is at `size`, with its reference made unless there is a `problem`. */
const Subject *subject_at(const Subject *subject, const Size *size, const Site *site);

/* Returns one variant's build of that, made. */
Build *subject_build_at(const Subject *subject, const Size *size, guint variant, const Site *site);

/* Has its variants built anew when they are next needed. */
void subject_forget_builds(Subject *subject);

void subject_free(Subject *subject);
