/* constructs.h: finds the OpenMP constructs of a file, lowers them, and decides their fates. */
#pragma once

#include "translators/c/program/program.h"

/* constructs.c */

/* Appends the Constructs of `function`, in order. Those that cannot be tried have their reason. */
void constructs_find(const Source *source, CXCursor function, GPtrArray *constructs);

/* Returns what keeps a construct of any kind on the host, before it is lowered; or NULL. */
const char *construct_find_obstacle(const Source *source, const Construct *construct);
void construct_obey_marker(const Source *source, Construct *construct, Marker marker);

/* Whether `variable` is used anywhere but in the loops of its team or, without one, in the loop
 * itself. */
bool construct_shows_outside_loops(const Source *source, const Construct *construct,
                                   CXCursor variable);

/* Returns, say, "'omp for' of line 7". The caller frees it. */
char *construct_describe(const Construct *construct);

/* Returns the diagnostic for a construct with a reason. The caller frees it. */
char *construct_warning(const Source *source, const Construct *construct);

/* openacc.c: adds the function's loops to the program, as `attempt` gives each a region or a
 * reason. */
typedef void (*LoopAttempt)(const void *data, Construct *loop);
void openacc_decide(Program *program, Routine *routine, LoopAttempt attempt, const void *data);

/* lower_region.c */

/* Gives `construct`, which is a loop, a region whose function is called `name`, or else a reason.
 * Directives need arrays to have lengths, so for them it takes the declared ones that will do. */
void region_lower(const Source *source, PointsTo *points_to, Construct *construct, const char *name,
                  bool is_for_directives);

/* decide.c */

/* Returns why a translated loop cannot be written out, or NULL. The caller frees the result. */
typedef char *(*RegionCheck)(const Program *program, const Construct *construct);

/* `check` may be NULL. The caller frees the result with program_free(). */
Program *program_of_openmp(const Source *source, RegionCheck check);

/* Whether some parallel construct of the file may call `function`. */
bool program_calls_in_parallel(const Program *program, CXCursor function);

/* Returns "file:line" for a construct. The caller frees it. */
char *program_place(const Program *program, const Construct *construct);

/* annotations.c: fails, at its line, for one that stands on no loop or does not suit its loop. */
bool program_bind_annotations(const Program *program, GError **error);
