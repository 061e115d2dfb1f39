/* sharing.h: what the iterations of an OpenMP loop share, and what they leave behind. */
#pragma once

#include "translators/omp/nest/nest.h"

/* inference.c: before the loop is lowered, adds clauses for the scalars that it assigns before it
 * reads them. */
void sharing_infer_clauses(const Source *source, const Construct *construct);

/* sharing.c: afterwards, adds the reductions, and refuses what iterations may not share. */
void sharing_classify(const Nest *nest);

/* Returns the name of a variable that lowered code writes, though its `target` has only a copy; or
 * NULL. */
const char *sharing_find_dropped(const Construct *construct, const Frame *frame);
