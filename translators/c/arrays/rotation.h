/*
 * rotation.h: a loop whose body ends by swapping or rotating pointers, as time steps do. It is
 * lowered with one copy of the rest for each arrangement, in which each pointer is a fixed array.
 */
#pragma once

#include "translators/c/arrays/frame.h"

/* Returns NULL unless `loop` is such a one. The caller frees the result with rotation_free(). */
Rotation *rotation_find(const Source *source, CXCursor function, CXCursor loop);
void rotation_free(Rotation *rotation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rotation, rotation_free)

/* Returns the variable that held, before the loop, what `variable` holds in the copy at hand. */
CXCursor rotation_resolve(const Rotation *rotation, CXCursor variable);

/* Returns false unless `body` is that of the frame's rotation, and has now become that of `loop`.
 */
bool rotation_lower_body(Frame *frame, CXCursor body, Stmt *loop);

/* Returns the loop with nothing but the moves of its pointers, as C. The caller frees it. */
char *rotation_text(const Rotation *rotation);
