/* region.h: a loop, or a piece of host code, lowered to the IR, with its footprints. */
#pragma once

#include "translators/c/arrays/frame.h"
#include "translators/c/program/construct.h"
#include "translators/c/program/points_to.h"
#include "translators/core/emit/emit.h"

struct Region {
    HostCode code;       /* its function is the last in its module */
    GPtrArray *captures; /* of Capture, which give the function its parameters */
    const char *counter; /* of a parallel loop, as the user calls it; else NULL */
    bool helpers_capture;
    bool needs_heap;    /* only the run time's record of allocations can bound one of its arrays */
    bool needs_statics; /* or its record of static arrays */
    HostCode scout; /* its module is NULL, or it finds whether the code would reach an error path */
    const Var *failed; /* the parameter that it then sets */
};

/*
 * Comes after lowering_finish(), and takes over the frame's module. `construct` is NULL for host
 * code. The footprints are those of `also`, unless that is NULL, and then of the frame's function.
 */
Region *region_new(Frame *frame, PointsTo *points_to, const Construct *construct,
                   const Block *also);

/* Lowers a statement or an expression of the host's, only for its footprints. Returns NULL if it
 * cannot. */
Region *region_lower_host(const Source *source, PointsTo *points_to, CXCursor function,
                          CXCursor code);

/* Gives each parameter the length that it is declared with, if the subscripts show that it will do.
 */
void region_adopt_declared_extents(Region *region);

/* rows.c: describes the rows that the frame's function uses, or returns NULL if there are none.
 * With `are_even`, it turns their starts into multiples of a pitch, or refuses the code. */
const GPtrArray *rows_describe(Frame *frame, bool are_even);

/* A reason, for an array's name. */
#define UNKNOWN_SIZE                                                                               \
    "the size of '%s' is not known, and its subscripts do not show it; give it a shape"

/* Accepts NULL. */
void region_free(Region *region);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Region, region_free)

/* Returns USE_READS and USE_WRITES, of plan.h, for all of a capture's arrays. */
unsigned region_uses(const Region *region, const Capture *capture);

/* Returns the capture that a parameter stands for. */
const Capture *region_capture(const Region *region, const Var *param);

/* Returns the capture's footprint, or NULL if it is not used, or is several arrays. */
const Footprint *region_footprint(const Region *region, const Capture *capture);

/* Whether it returns to the host as soon as the region ends. */
bool region_fetches(const Region *region, const Capture *capture);

/* Returns an expression in the region's parameters as C, in the user's names. The caller frees it.
 */
char *region_text(const Region *region, const Expr *expr, bool is_for_people);

/* Returns the number by which the run time knows an alias class. */
int alias_class_at_run_time(PointsTo *points_to, int alias_class);

/* A construct owns its region. */
/* Frees its region too. */
void construct_free(Construct *construct);

/* Leaves it to the host, unless it has a reason already. This takes over `reason`. */
void construct_refuse(Construct *construct, CXSourceLocation location, char *reason);
