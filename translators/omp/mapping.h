/*
 * mapping.h: a function's plan as the events that directives can express. A directive moves a whole
 * array by its name, so the plan manages the arrays that have one name and one size throughout.
 * Any other moves with each loop that uses it.
 */
#pragma once

#include "signature/clang/edits.h"
#include "translators/c/transfers/flow.h"
#include "translators/omp/regions/constructs.h"
#include "translators/omp/write.h"

/* An array as one region knows it. */
typedef struct {
    const Region *region;
    const Capture *capture;
} Named;

typedef enum {
    EVENT_BEGIN,
    EVENT_UPLOAD,
    EVENT_DOWNLOAD,
    EVENT_KERNEL,
    EVENT_LEAVE,
    EVENT_END
} EventKind;

typedef struct {
    EventKind kind;
    unsigned at;
    Rank rank;
    unsigned outermost_at; /* where the outermost branch or loop around it starts, or 0 */
    const Named *array;    /* of a transfer */
    const Step *step;      /* of a kernel; NULL if it stands in code that cannot be followed */
    const Construct *construct;
} Event;

typedef struct {
    Flow *flow;     /* NULL if nothing is planned */
    GArray *arrays; /* of Named: those that the plan manages */
    GArray *events; /* in order; without managed arrays, only kernels */
    bool is_block;  /* from its beginning to its end, the code could be put in braces */
} Mapping;

/* This adds the edits that any form needs: braces for the events, and the removal of OpenMP's
 * directives. */
Mapping *mapping_new(ModRefAnalysis *analysis, const Program *program, const Routine *routine,
                     bool plans, Edits *edits);
void mapping_free(Mapping *mapping);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mapping, mapping_free)

/* Maps each function of the program, and has `write` add each of its events to `edits`. */
typedef void (*EventWriter)(const Source *source, const Mapping *mapping, const Event *event,
                            Edits *edits);
void mapping_write_events(const Program *program, bool plans, EventWriter write, Edits *edits);

bool mapping_manages(const Mapping *mapping, const Capture *capture);

/* Sets the first row that has to move, and their number, as C. The caller frees both. */
void mapping_rows(const Named *array, char **first, char **count);

/* Each is as a clause has it. The caller frees the list of the arrays that the plan manages. */
void mapping_append_section(GString *out, const Named *array);
void mapping_append_reduction(GString *out, const Named *array);
char *mapping_all_sections(const Mapping *mapping);

/* Whether a function that the loop may run has a directive that is more than a hint. */
bool mapping_callee_has_directive(const Program *program, const Construct *construct);

/* Whether the device needs what the array holds before the region. */
bool mapping_needs_input(const Named *array);

/* Returns what neither OpenMP's nor OpenACC's clauses can say of a capture, or NULL. The caller
 * frees it. */
char *mapping_check_capture(const Program *program, const Construct *construct,
                            const Capture *capture, bool needs_atomics);

/* A RegionCheck for what no form of directives can do. */
char *mapping_check(const Program *program, const Construct *construct);

/* Returns the edited source, under a comment that names `form` and what it assumes. */
char *mapping_assemble(const Program *program, Edits *edits, const char *form);
