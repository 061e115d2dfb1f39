/* prepare.h: the copy of a source file that variants are built from. Line numbers are kept. */
#pragma once

#include "signature/unit.h"

/* Edits `text`, a copy of the unit's, so that a shared object exports `function`. */
void prepare_export(GString *text, const Unit *unit, CXCursor function);

/* Appends, as pragmas, the shape and scratch notes among `notes`. */
void prepare_append_notes(GString *text, const GPtrArray *notes);
