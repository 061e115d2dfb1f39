/* mod_ref.h: what a piece of host code may do to memory that may be on the device, by alias class.
 */
#pragma once

#include "translators/c/program/program.h"

typedef struct {
    GTree *alias_classes; /* USE_READS and USE_WRITES, of plan.h, for each */
    bool is_opaque;       /* it may do anything, or let another thread do so */
    bool reads_clock;
    bool does_io;          /* and memory that the file has not made may be on the device */
    const Routine *callee; /* a planned function that it calls last of all, or NULL */
} ModRef;

/* Finds them in the code of one program, and remembers those of its functions. */
typedef struct ModRefAnalysis ModRefAnalysis;

ModRefAnalysis *mod_ref_analysis_new(const Program *program);
void mod_ref_analysis_free(ModRefAnalysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ModRefAnalysis, mod_ref_analysis_free)

ModRef mod_ref_new(void);
void mod_ref_clear(ModRef *mod_ref);
void mod_ref_add_alias_class(const Program *program, ModRef *mod_ref, int alias_class,
                             unsigned uses);

/* Adds those of a statement or an expression. In a team of one thread, a lock is no matter. */
void mod_ref_add(ModRefAnalysis *analysis, ModRef *mod_ref, CXCursor code, bool in_team);

bool mod_ref_are_none(const ModRef *mod_ref);
