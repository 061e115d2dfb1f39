/*
 * breakeven.h: the run-time library that native OpenCL hosts and translated code link.
 *
 * A call gathers the transfers and launches of one piece of work. The first failure sticks to the
 * call and turns all later operations into no-ops, so a host checks once, at the end:
 *
 *     BE_PROGRAM(program, 0, "scale.cl");
 *
 *     BeCall *call = be_begin(&program);
 *     BE_LAUNCH(call, "scale", be_range(n, 64), BE_VALUE(n), be_inout(call, x, n * sizeof *x));
 *     be_end(call);
 *
 * Threads may make calls at the same time, each its own. The environment chooses the rest:
 * BREAKEVEN_DEVICE (an index, or part of a name), BREAKEVEN_MEMORY (copy or shared),
 * BREAKEVEN_SHAPE (auto, cpu or gpu) and BREAKEVEN_CACHE_DIR.
 *
 * Translated files include this header before their own first line, so it pulls in no header of
 * the C library, and leaves `bool` to them.
 */
#ifndef BREAKEVEN_H
#define BREAKEVEN_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a program needs of a device, beyond OpenCL 1.2. */
enum { BE_NEEDS_FP64 = 1, BE_NEEDS_ATOMICS64 = 2 };

/*
 * OpenCL C source, in static storage. It is built once a process, with BE_CPU_SHAPE defined as
 * be_cpu_shape(), and the binary is kept on disk for later processes.
 */
typedef struct {
    const char *name;
    const char *source;
    unsigned needs;
    void *built; /* the library's; starts as NULL */
} BeProgram;

/*
 * Defines `variable` from one or more files of OpenCL C, joined in order. They are embedded at
 * build time by the assembler, which looks in the current folder and those given with -I.
 */
#define BE_PROGRAM(variable, needs, ...)                                                           \
    __asm__(".pushsection .rodata\n"                                                               \
            ".globl be_source_" #variable "\n"                                                     \
            ".hidden be_source_" #variable "\n"                                                    \
            "be_source_" #variable ":\n"                                                           \
            ".irp file, " #__VA_ARGS__ "\n"                                                        \
            ".incbin \"\\file\"\n"                                                                 \
            ".endr\n"                                                                              \
            ".byte 0\n"                                                                            \
            ".popsection");                                                                        \
    extern const char be_source_##variable[];                                                      \
    static BeProgram variable = { #__VA_ARGS__, be_source_##variable, needs, NULL }

typedef struct BeCall BeCall;

/* A kernel argument. Make one with the functions below; the members are the library's. */
typedef struct {
    int kind;
    const void *data;
    size_t size_bytes;
} BeArg;

/* The work-items of a launch, and of each of its groups. */
typedef struct {
    unsigned rank;
    size_t global[3];
    size_t local[3];
} BeRange;

/* Starts a call that launches kernels of `program`, which may be NULL until be_region(). */
BeCall *be_begin(BeProgram *program);

/*
 * Waits for the kernels, brings what they wrote back to the host, and frees the call. A workload
 * has no way to return an error, so a call that failed prints why and ends the process.
 */
void be_end(BeCall *call);

/* Does be_end()'s work but keeps the call. Returns why it failed, or NULL if it has not. */
const char *be_finish(BeCall *call);

/* Frees a call, failed or not, after be_finish(). */
void be_free(BeCall *call);

/*
 * Each gives the device the `size_bytes` at `host`, which the host leaves alone until the call
 * ends. Kernels only read a be_in(), and write all of a be_out() before they read it. Asking again
 * for the same bytes finds them on the device.
 */
BeArg be_in(BeCall *call, const void *host, size_t size_bytes);
BeArg be_out(BeCall *call, void *host, size_t size_bytes);
BeArg be_inout(BeCall *call, void *host, size_t size_bytes);

/* Returns device memory with undefined contents, which lasts until the region or call ends. */
BeArg be_scratch(BeCall *call, size_t size_bytes);

/* Returns one array to the host early. `array` may not be used again. */
void be_fetch(BeCall *call, BeArg array);

/* An argument passed by value, which is read when the kernel is launched. */
BeArg be_value(const void *value, size_t size_bytes);
#define BE_VALUE(variable) be_value(&(variable), sizeof(variable))

/* Whether to shape work for a CPU: a few work-items, each with long unit-stride loops. */
int be_cpu_shape(const BeCall *call);

/* Each rounds the work-items up to whole groups. A range without work-items launches nothing. */
BeRange be_range(size_t items, size_t group);
BeRange be_range2(size_t items_x, size_t items_y, size_t group_x, size_t group_y);

/*
 * Returns enough work-items to keep the device busy with `iterations`, when each work-item takes
 * a share of them. If each needs `item_bytes` of scratch memory, there may be fewer.
 */
BeRange be_spread(const BeCall *call, size_t iterations, size_t item_bytes);

/* Returns exactly `items` work-items, in groups that suit the device. */
BeRange be_group(const BeCall *call, size_t items);

/* Queues a kernel behind those before it. */
void be_launch(BeCall *call, const char *kernel, BeRange range, size_t n_args, const BeArg *args);
#define BE_LAUNCH(call, kernel, range, ...)                                                        \
    be_launch(call, kernel, range, sizeof((BeArg[]){ __VA_ARGS__ }) / sizeof(BeArg),               \
              (BeArg[]){ __VA_ARGS__ })

/*
 * Translated code brackets each offloaded loop with these, and keeps the original to fall back on.
 * Inside a region, an array that is written must not overlap another. be_region_end() returns
 * whether the device took the work. If not, it has said why on stderr, once for each program; all
 * arrays are back on the host; and the call may go on.
 */
void be_region(BeCall *call, BeProgram *program);
int be_region_end(BeCall *call);

#ifdef __cplusplus
}
#endif

#endif
