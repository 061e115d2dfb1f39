/* region.h: the parts of be_region() that OpenGL and steps share. */
#pragma once

#include "devices/offload/call.h"

/* Gives each array its memory on `call->runtime`, and uploads what is needed; or fails the call. */
void region_place(BeCall *call, size_t n_arrays, BeArray *arrays);

/* The same, for arrays that are known not to overlap and have been claimed. */
void region_furnish(BeCall *call, BeRegion *region, size_t n_arrays, BeArray *arrays);

/* Records what the launches have written, or fails the call. */
void region_record_writes(BeCall *call, size_t n_arrays, const BeArray *arrays);

/*
 * After a failure, forgets what launches may have written. Returns false if that has cost inputs of
 * theirs, so that the host cannot do the work again.
 */
bool region_undo(BeCall *call, size_t n_arrays, const BeArray *arrays);

/* Notes where the arrays end, for be_discard(). */
void region_note_ends(BeCall *call, size_t n_arrays, const BeArray *arrays);

/* Returns to the host the arrays that are marked for that. */
void region_fetch(BeCall *call, size_t n_arrays, const BeArray *arrays);
