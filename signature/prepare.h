/* prepare.h: the copy of a source file that variants are built from. Line numbers are kept. */
#pragma once

#include "signature/clang/unit.h"

/* Edits `text`, a copy of the unit's, so that a shared object exports `function`. */
void prepare_export(GString *text, const Unit *unit, CXCursor function);

/*
 * Makes `main` static, so that a compiler drops it with all that only it needs from other files.
 * This moves text, so it comes after every prepare_export().
 */
void prepare_hide_main(GString *text, const Unit *unit, CXCursor entry);

/* Appends, as pragmas, the shape and scratch notes among `notes`. */
void prepare_append_notes(GString *text, const GPtrArray *notes);
