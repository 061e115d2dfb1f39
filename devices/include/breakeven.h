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
 * BREAKEVEN_DEVICE_MEMORY (bytes), BREAKEVEN_SHAPE (auto, cpu or gpu), BREAKEVEN_CALIBRATION (a
 * file), BREAKEVEN_LEARN (disk, process or no) and BREAKEVEN_CACHE_DIR.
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
enum {
    BE_NEEDS_FP64 = 1,
    BE_NEEDS_ATOMICS64 = 2,
    BE_NEEDS_DENORMALS32 = 128,
    BE_NEEDS_EXACT_DIVISION32 = 256 /* and square roots */
};

/* Among the needs, these say that a program has one shape, whatever the device and the environment.
 */
enum { BE_ONLY_CPU_SHAPE = 4, BE_ONLY_GPU_SHAPE = 8 };

/* What a build lets its compiler do to reals. Among the needs, the first defines BE_CONTRACTS. */
enum { BE_MAY_CONTRACT = 512, BE_MAY_REASSOCIATE = 1024 };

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

/* Starts a call that launches kernels of `program`. */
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

/* Returns device memory with undefined contents, which lasts until the call ends. */
BeArg be_scratch(BeCall *call, size_t size_bytes);

/* Returns one array to the host early. `array` may not be used again. */
void be_fetch(BeCall *call, BeArg array);

/* An argument passed by value, which is read when the kernel is launched. */
BeArg be_value(const void *value, size_t size_bytes);
#define BE_VALUE(variable) be_value(&(variable), sizeof(variable))

/* Whether to shape work for a CPU: a few work-items, each with long unit-stride loops. */
int be_cpu_shape(const BeCall *call);

/* The device's compute units. */
size_t be_units(const BeCall *call);

/* Each rounds the work-items up to whole groups. A range without work-items launches nothing. */
BeRange be_range(size_t items, size_t group);
BeRange be_range2(size_t items_x, size_t items_y, size_t group_x, size_t group_y);

/*
 * Returns enough work-items to keep the device busy with `iterations`, when each work-item takes
 * a share of them. If each needs `item_bytes` of scratch memory, there may be fewer.
 */
BeRange be_spread(const BeCall *call, size_t iterations, size_t item_bytes);

/* Returns exactly `items` work-items, in groups that suit the device: a power of 2, up to 256. */
BeRange be_group(const BeCall *call, size_t items);

/* Queues a kernel behind those before it. */
void be_launch(BeCall *call, const char *kernel, BeRange range, size_t n_args, const BeArg *args);
#ifdef __cplusplus
#define BE_LAUNCH(call, kernel, range, ...)                                                        \
    do {                                                                                           \
        const BeArg be_args[] = { __VA_ARGS__ };                                                   \
        be_launch(call, kernel, range, sizeof be_args / sizeof(BeArg), be_args);                   \
    } while (0)
#else
#define BE_LAUNCH(call, kernel, range, ...)                                                        \
    be_launch(call, kernel, range, sizeof((BeArg[]){ __VA_ARGS__ }) / sizeof(BeArg),               \
              (BeArg[]){ __VA_ARGS__ })
#endif

/*
 * The rest is for translators, and is not mixed with be_in() and its like in one call.
 *
 * The call knows which bytes are current on which side. A region says what it uses, and gets what
 * the device lacks. The host code around it does the same, and gets what the host lacks.
 */

#define BE_MAY_BE_UNUSED __attribute__((__unused__))

/* Code that only describes arrays and launches kernels takes longer to optimise than to run. */
#ifdef __clang__
#define BE_UNOPTIMISED __attribute__((__optnone__, __noinline__))
#else
#define BE_UNOPTIMISED __attribute__((__optimize__("O0")))
#endif

/* Memory of different families does not overlap, unless one of them is this. */
enum { BE_ANY_FAMILY = 0 };

enum {
    BE_IN_BOUNDS = 1,    /* the spans stand as they are; else they are cut to the array's size */
    BE_READS_ANY = 2,    /* no span is known, so the whole array stands for it */
    BE_WRITES_ANY = 4,   /* likewise */
    BE_FETCHED = 8,      /* it returns to the host as the region ends */
    BE_MOVES_WHOLE = 16, /* all of it goes up, and all comes down if any is written */
    BE_DEVICE_ONLY = 32, /* the host's share of a step does without it */
    BE_ATOMIC = 64       /* it is updated atomically, so other threads may be at work on it */
};

/* In bytes from an array's start. */
typedef struct {
    long long first;
    long long end;
} BeSpan;

typedef enum {
    BE_BOOL = 1,
    BE_I8,
    BE_U8,
    BE_I16,
    BE_U16,
    BE_I32,
    BE_U32,
    BE_I64,
    BE_U64,
    BE_F32,
    BE_F64
} BeType;

/* The first `row_bytes` of every `pitch_bytes` in a span; or all of it, if they are 0. */
typedef struct {
    BeSpan span;
    long long row_bytes;
    long long pitch_bytes;
    int is_written;
} BePiece;

enum { BE_MAX_PIECES = 8 };

typedef enum {
    BE_GLOBAL,
    BE_HOST, /* kernels use the host's own memory */
    BE_CONSTANT,
    BE_LOCAL,  /* kernels copy tiles of it for themselves */
    BE_IMAGE,  /* of rows of `pitch` elements; the offset is then in rows */
    BE_COMPACT /* only elements `phase`, `phase + pitch` and so on, side by side */
} BeSpace;

/* Where the second form of a region's kernels expects an array; see be_is_placed(). */
typedef struct {
    BeSpace space;
    BeType type;
    long long pitch;
    long long phase;
    int is_on_trial; /* it is used only if it proves faster */
} BePlace;

typedef enum {
    BE_NO_REDUCTION,
    BE_ADD,
    BE_MUL,
    BE_BIT_AND,
    BE_BIT_XOR,
    BE_BIT_OR,
    BE_AND,
    BE_OR,
    BE_MIN,
    BE_MAX
} BeOperator;

/* Elements that iterations only update, in any order. */
typedef struct {
    BeOperator op;
    BeType type;
    long long first;
    long long count;
} BeReduction;

enum {
    BE_SIZE_ON_HEAP =
        -1, /* as BE_SIZE_IN_PROCESS, and the blocks of be_heap_malloc() are searched too */
    BE_SIZE_UNKNOWN = -2,
    BE_SIZE_IN_PROCESS = -3 /* the heap is searched for it, and the arrays of be_heap_add() */
};

/* How all atomic updates of an array are made, if their order and their results do not matter. */
typedef struct {
    BeOperator op;
    BeType type;
} BeUpdate;

/* An array, and what some code does with it. */
typedef struct {
    const char *name;
    const void *host;
    long long size_bytes; /* or one of those above */
    int family;
    unsigned flags;
    int is_filled; /* every byte of `written` is */
    int n_pieces;  /* the library's, and starts as 0; past the limit, only the spans count */
    BeSpan read;   /* holds all that is read before it is written */
    BeSpan written;
    BeArg memory; /* be_region() sets these two: the array begins `offset` bytes into `memory` */
    long long offset;
    BePlace place;
    BeReduction reduction; /* only for be_step() */

    BePiece pieces[BE_MAX_PIECES];

    /* A byte that is not sure to be used is copied so that it cannot fault. One that is not sure to
     * be written is stored only if the device has changed it. */
    int uses_pieces;   /* every byte of the pieces that are read is sure to be used */
    int fills_pieces;  /* every byte of those that are written is sure to be */
    int element_bytes; /* of the narrowest store; 0 means 1 */
    BeUpdate update;   /* with BE_ATOMIC */
} BeArray;

static __inline__ long long be_min(long long a, long long b)
{
    return a < b ? a : b;
}

static __inline__ long long be_max(long long a, long long b)
{
    return a > b ? a : b;
}

/* Each widens a span to hold the elements from `first` up to `end`. */
void be_reads(BeArray *array, long long first, long long end, size_t element_bytes);
void be_writes(BeArray *array, long long first, long long end, size_t element_bytes);

/* Likewise for `rows` rows, which are `pitch` elements apart and begin and end there. */
void be_reads_rows(BeArray *array, long long first, long long end, long long rows, long long pitch,
                   size_t element_bytes);
void be_writes_rows(BeArray *array, long long first, long long end, long long rows, long long pitch,
                    size_t element_bytes);

/* For spans that may reach past their array: if the process knows a block that holds them, they
 * are in no other object, and the array drops those flags. */
void be_seek_block(BeArray *array, unsigned dropped_flags);

/* Says that the spans are not to be believed, as a subscript may wrap round. */
void be_loses_track(BeArray *array);

/* Cuts the spans of each array down to those of its counterpart, which describes more of the code.
 */
void be_clip_footprints(size_t n_arrays, BeArray *arrays, const BeArray *wholes);

/*
 * For a caller that has had a loop work on a copy of all of `array`: stores the elements that the
 * loop has changed from `before`, which then follows. Returns 0 if another thread's atomic updates
 * cannot be merged with the loop's.
 */
int be_store_changes(const BeArray *array, const void *after, void *before);

enum {
    BE_ROWS_USED = 1, /* by kernels; else they only lead to other rows */
    BE_ROWS_WRITTEN = 2,
    BE_ROWS_EVEN = 4 /* row i has to start at `origin + i * pitch` */
};

/* What one member of each item of a table points to, as in `a[i]` or `points[i].coordinates`. */
typedef struct {
    const char *name;
    const void *table;
    long long table_bytes;   /* or -1 */
    int parent;              /* -1, or the index of the rows that are the table */
    long long stride_bytes;  /* of the table's items */
    long long pointer_bytes; /* into one */
    long long item_bytes;    /* of a row's */
    long long unit_bytes;    /* in which starts are counted */
    int has_entries;
    BeSpan entries; /* the items that may be used; under a parent, of each of its rows */
    int has_columns;
    BeSpan columns; /* the bytes of each row that may be */
    unsigned flags;
    /* The rest is set by be_rows_gather(). All rows are then in one array, and may be copies. */
    const void *host;
    long long size_bytes;
    const long long *starts; /* for each item of the table; the least value stands for NULL */
    long long n_starts;
    long long origin;
    long long pitch;
    void *state;
} BeRows;

typedef struct {
    BeCall *call;
    size_t count;
    BeRows *rows;
} BeRowSet;

/* Returns NULL, or why it cannot. `arrays` are all the others of the loop. */
const char *be_rows_gather(const BeRowSet *set, size_t n_arrays, const BeArray *arrays);

/* Puts back what has been changed in copies. */
void be_rows_scatter(const BeRowSet *set);
#define BE_ROW_SET(name, call, rows)                                                               \
    const BeRowSet name                                                                            \
        __attribute__((__cleanup__(be_rows_scatter))) = { call, sizeof(rows) / sizeof *(rows),     \
                                                          rows }

/* An offloaded loop, in static storage. */
typedef struct {
    const char *place; /* "file:line" */
    BeProgram *program;
    int has_reported; /* the library's; starts as 0 */
} BeRegion;

/*
 * These bracket the launches of a loop, whose original is kept to fall back on. Without a `call`,
 * the region gets one of its own. `obstacle` is NULL, or a reason not to offload this time.
 *
 * A result of NULL or 0 means that the host has to run the loop: the library has said why, once,
 * and all arrays are back on the host.
 */
BeCall *be_region(BeCall *call, BeRegion *region, const char *obstacle, size_t n_arrays,
                  BeArray *arrays);
int be_region_end(BeCall *call, BeRegion *region, size_t n_arrays, const BeArray *arrays);

/* Prints "PLACE: remark: TEXT", unless that place has had a remark. */
void be_remark(const BeRegion *region, const char *text);

/* Brings all back to the host and, unless `reason` is NULL, says once why it runs the loop. Returns
 * 0. */
int be_decline(BeCall *call, const char *place, const char *reason);

/* Takes note of a region, and returns how many brief ones the call has now had in a row. */
long long be_count_brief(BeCall *call, int is_brief);

/*
 * Returns NULL, or why arithmetic has to stay on this thread: it does not round as usual, or traps,
 * or the program reads its flags. `state` starts as 0, in the static storage of the code that asks.
 */
const char *be_find_fenv_obstacle(int *state, int is_fast_math);

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__)
#define BE_IS_FAST_MATH 1
#else
#define BE_IS_FAST_MATH 0
#endif

static __inline__ const char *be_fenv_obstacle(void)
{
    static int state;

    return be_find_fenv_obstacle(&state, BE_IS_FAST_MATH);
}

/* Returns what this file's build may do. No macro tells whether it contracts, so this tries. */
static __inline__ unsigned be_liberties(void)
{
#ifdef BE_LIBERTIES
    return BE_LIBERTIES;
#else
    volatile double above = 1 + 1.0 / (1 << 30), below = 1 - 1.0 / (1 << 30), one = 1;
    double product = above * below; /* which rounds to 1 */

    return (product - one < 0 ? BE_MAY_CONTRACT : 0U) | (BE_IS_FAST_MATH ? BE_MAY_REASSOCIATE : 0U);
#endif
}

/* Passes them on to a program that is yet to be built. */
static __inline__ void be_grant_liberties(BeProgram *program)
{
    if (__atomic_load_n(&program->built, __ATOMIC_RELAXED) == NULL) {
        __atomic_fetch_or(&program->needs, be_liberties(), __ATOMIC_RELAXED);
    }
}

/* Whether the region's arrays are where their `place` says. If not, all are in global memory. */
int be_is_placed(const BeCall *call);

/* Whether the device has room for these at once. Without a device, be_region() is left to say so.
 */
int be_fits(size_t n_arrays, const BeArray *arrays);

/* Whether they also keep apart, and have known sizes, so that be_region() will take them. */
int be_can_place(size_t n_arrays, const BeArray *arrays);

/* Weighs a whole nest, as tiled for a CPU, against the launches of the parallel loops in it. */
typedef struct {
    double operations;
    double own_launches; /* of those loops */
    int has_product;
    long long units; /* be_begin_census() sets this, and be_count_launch() the rest */
    double launches;
    double iterations;
    double slots; /* for iterations, used or idle */
} BeCensus;

/* Returns 0, and says nothing, unless there is a device with a CPU's shape for the program. */
int be_begin_census(BeCensus *census, const BeProgram *program);
void be_count_launch(BeCensus *census, long long iterations);
int be_census_favours_nest(const BeCensus *census);

/*
 * Starts a call whose regions neither print nor end the process when they fail. be_finish() says
 * why, and be_has_launched() whether the last region may have changed anything.
 */
BeCall *be_begin_quietly(void);
int be_has_launched(const BeCall *call);

/* Returns NULL, or why its last region failed, for the caller to free. Unless that region may have
 * changed something, the call can then go on. */
char *be_take_failure(BeCall *call);

/* Starts a quiet call whose kernels work on copies. In the place of be_region_end(), its region can
 * be undone, if its kernels have left that value in the int `flag`. That returns whether it was. */
BeCall *be_begin_tentatively(void);
int be_region_undo_if(BeCall *call, size_t n_arrays, const BeArray *arrays, const BeArray *flag,
                      int value);

/* Sets OpenCL up, and returns NULL if there is a device that meets `needs`; or else why not. */
const char *be_device_lacks(unsigned needs);

/* Returns device memory with undefined contents, which lasts until the region ends. */
BeArray be_temporary(BeCall *call, long long size_bytes);

/* If there is no device, it says so as be_region() would. */
int be_has_device(const char *place);

/* Its texts last as long as the process. */
typedef struct {
    const char *name;
    const char *driver;
    int is_cpu;
    int has_cpu_shape; /* what be_cpu_shape() says of a program that has both shapes */
    size_t units;
    size_t vector_bytes;
} BeDevice;

/* Sets OpenCL up. If there is no device it says so as be_has_device() does, and returns 0. */
int be_describe_device(const char *place, BeDevice *device);

/* Prints "PLACE: warning: SUBJECT runs on the host: REASON", once for each `*has_reported`. */
void be_report(const char *place, int *has_reported, const char *subject, const char *reason);

/*
 * Returns NULL, or why the arrays cannot be taken for separate ones: two overlap and one of those
 * is written, or a size is not known. An array without a size is judged by its spans, if it has
 * them. The text lasts until the thread asks again. This does not set OpenCL up.
 */
const char *be_find_overlap(size_t n_arrays, const BeArray *arrays);

/* Among the needs of some work, these say how the host would run it. */
enum {
    BE_WITHOUT_THREADS = 16,
    BE_MANAGED_HOST = 32,  /* as bytecode, on one thread or on all, as be_choose() says */
    BE_OPTIMISED_HOST = 64 /* as well as a device on the same cores could */
};

/* Code whose times the scheduler learns from, in static storage. */
typedef struct {
    const char *key; /* differs if the code does */
    void *learner;   /* the library's; starts as NULL */
} BeKernel;

/* An estimate of what some code does. */
typedef struct {
    double operations;
    double slow_operations; /* divisions and math functions */
    double accessed_bytes;  /* loaded and stored, whether or not a cache has them */
    double iterations;      /* of its widest parallel loop */
    double launches;        /* of kernels, or of teams of threads */
    unsigned needs;
    double branches;
    double private_bytes; /* of one iteration's variables */
    double used_bytes;    /* of memory that no BeArray describes */
    double moved_bytes;   /* of that, up and down together */
    BeKernel *kernel;     /* NULL if nothing is to be learnt */
    double chained;       /* iterations that wait for the one before, to add to its real sum */
} BeWork;

typedef enum { BE_ON_ONE_CORE, BE_ON_THREADS, BE_ON_DEVICE } BeTarget;

/*
 * Returns where the work should end soonest, given what `call` has on the device; or now and then
 * another place, to time it. `call` may be NULL. This moves nothing, and does not set OpenCL up.
 * Unless the work is small, it needs the machine's calibration, which the first process to ask has
 * measured.
 */
BeTarget be_choose(BeCall *call, const BeWork *work, size_t n_arrays, const BeArray *arrays);

/* The thread that asked calls this when the work is done, wherever that was. */
void be_chosen_done(const BeKernel *kernel);

/* Whether the device is faster than the host's threads. It is the same all through a process. */
int be_device_may_pay(void);

/* Whether a process with so much work would repay reading or measuring the machine's calibration.
 */
int be_choice_may_pay(double spent_ns);

/* A function's hold on a call. It joins its caller's if be_lend() came just before. One that shares
 * its work with other threads is not alone, and gets no call; all below accept that. */
typedef struct {
    BeCall *call;
    int is_borrowed;
} BeScope;

BeScope be_enter(int is_alone);
void be_lend(BeCall *call);
void be_leave(const BeScope *scope);

/* A planned function has a marker, by which other files know that it can join their calls. Before a
 * call of one that has none, all comes back. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define BE_MARKER(name) extern const char name __attribute__((__weak__))
void be_lend_if(BeCall *call, const char *marker);

/* All comes back as the block ends, before the destructors of what was declared earlier. */
void be_return_all(BeCall *const *call);
#define BE_RETURNED(name, call)                                                                    \
    BeCall *const name __attribute__((__cleanup__(be_return_all))) = call
#define BE_SCOPE(name, leave, is_alone)                                                            \
    const BeScope name __attribute__((__cleanup__(leave))) = be_enter(is_alone)

/* Whether no other thread shares this one's work, and whether OpenMP itself can offload. */
#ifdef _OPENMP
int be_count_threads(void) __asm__("omp_get_num_threads");
int be_count_devices(void) __asm__("omp_get_num_devices");
#define BE_IS_ALONE() (be_count_threads() == 1)
#define BE_OPENMP_HAS_DEVICE() (be_count_devices() > 0)
#else
#define BE_IS_ALONE() 1
#define BE_OPENMP_HAS_DEVICE() 0
#endif

/* Each comes before host code, and says what that may do. */
void be_host_uses(BeCall *call, size_t n_arrays, const BeArray *arrays);
void be_host_reads(BeCall *call, const void *host, size_t size_bytes);

void be_host_reads_family(BeCall *call, int family);
void be_host_writes_family(BeCall *call, int family);
void be_host_frees(BeCall *call, const void *block);
void be_host_anything(BeCall *call);
void be_host_does_io(BeCall *call); /* after which others may look at memory that is shared */

/* Comes after host code, and starts to upload what that wrote. */
void be_advance(BeCall *call, size_t n_arrays, const BeArray *arrays);

/*
 * Memory that is dead once a block ends. A size of 0 means the array that starts at `host`, as far
 * as the call's regions have described it; in a scope that joined its caller's, it means nothing.
 */
typedef struct {
    BeCall *call;
    const void *host;
    size_t size_bytes;
} BeDoomed;

void be_discard(const BeDoomed *doomed);
#define BE_DOOMED(name, call, host, size_bytes)                                                    \
    const BeDoomed name __attribute__((__cleanup__(be_discard))) = { call, host, size_bytes }

/* A thread's items of a parallel loop on the host, on a cache line of their own. */
typedef struct {
    long long next __attribute__((__aligned__(64)));
    long long end;
} BeShare;

/* Each thread takes its own items, and then what is left of the others'. The last result is -1. */
void be_deal(BeShare *shares, int n_threads, long long items);
long long be_take(BeShare *shares, int n_threads, int thread);
int be_thread_number(void) __asm__("omp_get_thread_num");

#ifdef _OPENMP
/* The iterations of a loop that a static schedule gives to this thread, counted from 0. */
typedef struct {
    long long first;
    long long end;
    long long next; /* that the host comes to, if it has to run them after all */
} BeChunk;

static __inline__ void be_chunk_choose(BeChunk *chunk, long long iterations)
{
    long long each = iterations / be_count_threads(), rest = iterations % be_count_threads();

    chunk->first = each * be_thread_number() + be_min(be_thread_number(), rest);
    chunk->end = chunk->first + each + (be_thread_number() < rest);
}

static __inline__ int be_chunk_skips(BeChunk *chunk)
{
    return chunk->next++ < chunk->first || chunk->next > chunk->end;
}
#endif

/* A vector of `n` values, and the one that starts at a pointer. */
#define BE_VECTOR(type, n) type __attribute__((__vector_size__((n) * sizeof(type))))
#define BE_VECTOR_AT(n, pointer)                                                                   \
    (*__extension__({                                                                              \
        typedef BE_VECTOR(__typeof__(+*(pointer)), n)                                              \
            __attribute__((__aligned__(1), __may_alias__)) BeVector;                               \
        (BeVector *)(pointer);                                                                     \
    }))

/* Host memory with undefined contents, until the block ends. It is kept for later calls. */
void *be_borrow(long long count, size_t element_bytes)
    __attribute__((__malloc__, __assume_aligned__(64)));
void be_give_back(const void *pointer);

#define BE_BORROWED(type, name, count)                                                             \
    type *const name __attribute__((__cleanup__(be_give_back))) =                                  \
        (type *)be_borrow(count, sizeof(type))

/* Keeps the size of a static array. */
void be_heap_add(const void *block, size_t size_bytes);

/* The C library's functions, but the size of each block is kept. */
void *be_heap_malloc(size_t size_bytes);
void *be_heap_calloc(size_t count, size_t size_bytes);
void *be_heap_aligned_alloc(size_t alignment, size_t size_bytes);
void *be_heap_realloc(void *block, size_t size_bytes);
void be_heap_free(void *block);

#ifdef __cplusplus
}

/* As generated code has it. */
#ifndef _Bool
#define _Bool bool // NOLINT(bugprone-reserved-identifier)
#endif

namespace breakeven
{
typedef void *Address;

template <class T> Address at(T &object)
{
    return const_cast<void *>(static_cast<const volatile void *>(__builtin_addressof(object)));
}

/* Each instance of a template has a key of its own. */
template <long long> struct Value;
template <class...> const void *key()
{
    static char own;

    return &own;
}

/* A loop might not have followed a pointer that is null, so what lies behind one is 0. */
inline Address past(Address object, long long offset)
{
    return object != 0 ? static_cast<char *>(object) + offset : 0;
}

template <class T> T read(Address object)
{
    T value = T();

    if (object != 0) {
        __builtin_memcpy(&value, object, sizeof value);
    }
    return value;
}
} // namespace breakeven
#endif

#endif
