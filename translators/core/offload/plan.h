/*
 * plan.h: decides where whole objects move between the host and the device.
 *
 * A front end describes its code as a tree of steps, each with what it does to each object. An
 * object then goes up just after the last host write that the device will need, and comes down just
 * before the first host use of what the device may have written. Both move out of any loop that has
 * no kernel that uses the object.
 *
 * The plan holds on every path without a flag at run time: whenever an object is moved, the side
 * that it comes from is current. So it can be written out as directives.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    STEP_HOST, /* code that runs on the host; leaving the function is a read of what lives on */
    STEP_KERNEL,
    STEP_SEQUENCE, /* each child in turn */
    STEP_BRANCH,   /* one of two children; or one child, or none */
    STEP_LOOP,     /* the children in turn, any number of times */
} StepKind;

/* What a step does to an object, and what the plan does about it. */
typedef enum {
    USE_READS = 1, /* what was there before */
    USE_WRITES = 2,
    USE_REPLACES = 4,  /* with USE_WRITES: nothing of what was there before is needed afterwards */
    PLAN_DOWNLOAD = 8, /* before the step */
    PLAN_UPLOAD = 16,  /* after the step */
    PLAN_FROM_DEVICE = 32, /* a kernel finds what another kernel may have written */
} StepMark;

typedef struct {
    StepKind kind;
    GPtrArray *children;
    bool has_jumps;    /* in this loop or branch, any step may be skipped */
    GHashTable *marks; /* see step_marks() */
    void *source;      /* the front end's */
} Step;

/* Adds a step to `parent`, which owns it. Without a parent, the caller frees it with step_free().
 */
Step *step_add(Step *parent, StepKind kind, void *source);
void step_free(Step *step);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Step, step_free)

/* Objects are numbers. Only host code and kernels have uses of their own. */
void step_mark(Step *step, int object, unsigned marks);
unsigned step_marks(const Step *step, int object);

/*
 * Plans for one object. The tree starts with a step that writes it, if it holds anything on entry,
 * and ends with one that reads it, if it lives on.
 */
void plan_object(Step *root, int object);
