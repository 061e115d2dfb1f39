/*
 * meter.h: what the meter has seen. The meter is an OpenCL loader layer: name it in OPENCL_LAYERS
 * before the first OpenCL call, and dlopen() it to find METER_READ. It also sees the OpenMP of code
 * that is loaded after it, if that is with RTLD_GLOBAL; and OpenACC, if ENV_ACC_TOOLS names it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    METER_SETUP, /* contexts, programs, kernels and allocations, by the host's clock */
    METER_UPLOAD,
    METER_KERNEL,
    METER_DOWNLOAD,
    N_METER_PHASES,
} MeterPhase;

/* Where work ran that was not OpenCL's. The name is empty if there was none. */
typedef struct {
    char name[128];
    bool is_cpu;
    char target[8]; /* as a record has it */
} MeterDevice;

/* The run times that have agreed to call the meter. */
enum { HEARS_OMPT = 1, HEARS_OPENACC = 2 };

typedef struct {
    bool is_active;       /* the loader has called the layer */
    bool misses_bytes;    /* shared virtual memory moves data that the meter cannot see */
    bool misses_times;    /* the device did not time some command */
    bool is_unfinished;   /* a kernel or a download was still running */
    bool has_real_device; /* some queue is on a device other than Oclgrind */
    unsigned hears;
    int64_t builds;
    int64_t fallbacks;                /* regions that OpenMP or OpenACC ran on the host instead */
    int64_t peak_bytes;               /* of the memory that one device has had allocated at once */
    int64_t commands[N_METER_PHASES]; /* uploads, launches and downloads */
    int64_t bytes[N_METER_PHASES];
    int64_t elapsed_ns[N_METER_PHASES];
    MeterDevice device;
} MeterReading;

/* What kept the meter from seeing a device's work. */
typedef enum {
    BLIND_NEVER,
    BLIND_TO_OPENCL,
    BLIND_TO_INTERFACE,
    BLIND_TO_PROCESS, /* a program did not load the meter, or ended without exit() */
} Blindness;

/* Preloaded into a program, the meter appends these to the file that ENV_METER_LOG names. */
typedef struct {
    enum {
        METER_LOADED,
        METER_OPENED, /* it has begun to count */
        METER_CLOSED, /* such a process is ending, and this is its reading */
        METER_ENDED,  /* any process is, with what came later still */
    } kind;
    Blindness blindness;
    MeterReading reading;
    int64_t resident_bytes; /* the most that the process had, once it has ended */
} MeterRecord;

/* Gives what happened since the last reading. */
typedef void (*MeterRead)(MeterReading *reading);
#define METER_READ "breakeven_meter_read"

/* OpenGL has no layers, so our run time for it says what it has done. */
typedef struct {
    MeterPhase phase;
    bool is_build;
    int64_t size_bytes;
    int64_t elapsed_ns;
    const MeterDevice *device;
} MeterEntry;

typedef void (*MeterAdd)(const MeterEntry *entry);
#define METER_ADD "breakeven_meter_add"

/* Says that this thread's next transfer is a further chunk of its last one. */
typedef void (*MeterContinue)(void);
#define METER_CONTINUE "breakeven_meter_continue"

#define METER_MAX_LOOPS 16
#define METER_MAX_SHARES 512

/* The offloaded share of every `every`th turn of a loop that was split, from the first on. */
typedef struct {
    char place[128];
    int64_t n_turns;
    int64_t every;
    float shares[METER_MAX_SHARES];
} MeterLoop;

typedef struct {
    int n_loops;
    MeterLoop loops[METER_MAX_LOOPS];
} MeterShares;

typedef void (*MeterAddShare)(const char *place, double share);
#define METER_ADD_SHARE "breakeven_meter_add_share"

/* Gives those since the last time. */
typedef void (*MeterReadShares)(MeterShares *shares);
#define METER_READ_SHARES "breakeven_meter_read_shares"
