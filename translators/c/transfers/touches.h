/* touches.h: what a piece of host code may do to memory that may be on the device, by family. */
#pragma once

#include "translators/c/program/program.h"

typedef struct {
    GTree *families; /* USE_READS and USE_WRITES, of plan.h, for each */
    bool is_opaque;  /* it may do anything, or let another thread do so */
    bool reads_clock;
    bool does_io;          /* and memory that the file has not made may be on the device */
    const Routine *callee; /* a planned function that it calls last of all, or NULL */
} Touches;

/* Finds them in the code of one program, and remembers those of its functions. */
typedef struct Surveyor Surveyor;

Surveyor *surveyor_new(const Program *program);
void surveyor_free(Surveyor *surveyor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Surveyor, surveyor_free)

Touches touches_new(void);
void touches_clear(Touches *touches);
void touches_add_family(const Program *program, Touches *touches, int family, unsigned uses);

/* Adds those of a statement or an expression. In a team of one thread, a lock is no matter. */
void touches_add(Surveyor *surveyor, Touches *touches, CXCursor code, bool in_team);

bool touches_are_none(const Touches *touches);
