/*
 * Meters GCC's OpenMP offloading, which has no OMPT, by standing before the functions that GCC's
 * code calls. What a `map` moves follows from its kind, and from whether the data is present.
 */
#include "devices/meter/layer.h"
#include "devices/meter/offloading.h"

/* As in GCC's gomp-constants.h. */
enum {
    MAP_TO = 0x01,
    MAP_FROM = 0x02,
    MAP_SPECIAL = 0x0c,
    MAP_FIRSTPRIVATE = 0x0c,
    MAP_MODIFIERS = 0x70,
    MAP_ALWAYS = 0x10,
    MAP_ATTACH = 0x50,
    MAP_PRESENT = 0x84,
};
enum { DEFAULT_DEVICE = -1, FLAG_NOWAIT = 1, FLAG_EXIT_DATA = 2 };

void GOMP_target_ext(int device, void (*function)(void *), size_t count, void **addresses,
                     size_t *sizes, unsigned short *kinds, unsigned flags, void **depend,
                     void **arguments);
void GOMP_target_data_ext(int device, size_t count, void **addresses, size_t *sizes,
                          unsigned short *kinds);
void GOMP_target_end_data(void);
void GOMP_target_update_ext(int device, size_t count, void **addresses, size_t *sizes,
                            unsigned short *kinds, unsigned flags, void **depend);
void GOMP_target_enter_exit_data(int device, size_t count, void **addresses, size_t *sizes,
                                 unsigned short *kinds, unsigned flags, void **depend);

int omp_get_default_device(void);

int omp_target_is_present(const void *address, int device);

typedef struct {
    const void *address;
    size_t size_bytes;
    unsigned kind;
    bool was_present;
} Map;

typedef struct Construct {
    int device; /* negative for the host */
    int64_t start_ns;
    struct Construct *outer; /* among the open `target data` */
    size_t count;
    Map maps[];
} Construct;

/* Which of a construct's maps count. */
typedef enum { ENTERS = 1, EXITS = 2, UPDATES = 4, LAUNCHES = 8 } Steps;

static _Thread_local Construct *open_data;

static bool is_present(const void *address, int device)
{
    return RUN_TIME(omp_target_is_present)(address, device) != 0;
}

static int resolve(int device)
{
    device = device == DEFAULT_DEVICE ? RUN_TIME(omp_get_default_device)() : device;
    return device >= 0 && device < RUN_TIME(omp_get_num_devices)() ? device : -1;
}

/* Lists the maps that can copy. One that waits or is deferred may find other data present. */
static Construct *begin(int device, size_t count, void *const *addresses, const size_t *sizes,
                        const unsigned short *kinds, bool is_deferred)
{
    Construct *construct = g_malloc0(sizeof *construct + count * sizeof(Map));

    construct->device = device;
    for (size_t i = 0; device >= 0 && i < count; i++) {
        unsigned kind = kinds[i] & 0xffU;

        if (is_deferred || (kind & MAP_PRESENT) == MAP_PRESENT) {
            ledger_miss_bytes();
            ledger_miss_times();
        }
        kind = kind == MAP_FIRSTPRIVATE ? MAP_ALWAYS | MAP_TO : kind;
        if (!(kind & MAP_SPECIAL) && (kind & MAP_MODIFIERS) != MAP_ATTACH && sizes[i] > 0 &&
            addresses[i] != NULL) {
            construct->maps[construct->count++] =
                (Map){ addresses[i], sizes[i], kind, is_present(addresses[i], device) };
        }
    }
    construct->start_ns = clock_ns();
    return construct;
}

static bool moves(const Construct *construct, const Map *map, Steps steps, MeterPhase phase)
{
    bool is_up = phase == METER_UPLOAD;
    bool is_always = (map->kind & MAP_MODIFIERS) == MAP_ALWAYS || (steps & UPDATES);

    if (!(map->kind & (is_up ? MAP_TO : MAP_FROM)) || !(steps & (is_up ? ENTERS : EXITS))) {
        return false;
    }
    if (!map->was_present) { /* so it is this construct that maps it, if any does */
        return !(steps & UPDATES) && (is_up || (steps & ENTERS));
    }
    return is_always || (!is_up && !is_present(map->address, construct->device));
}

/* A call's time can be given to a phase only if it did nothing else. */
static void end(const Construct *construct, Steps steps)
{
    static const MeterDevice device = { "GCC's offload device", false, "openmp" };
    int64_t elapsed_ns = clock_ns() - construct->start_ns;
    MeterPhase only = steps & LAUNCHES ? METER_KERNEL : METER_SETUP;

    for (size_t i = 0; i < 2 * construct->count; i++) {
        MeterPhase phase = i % 2 == 0 ? METER_UPLOAD : METER_DOWNLOAD;

        if (moves(construct, &construct->maps[i / 2], steps, phase)) {
            offloading_add(phase, construct->maps[i / 2].size_bytes, 0, NULL);
            if (only != METER_SETUP && only != phase) {
                ledger_miss_times();
            }
            only = phase;
        }
    }
    if (construct->device >= 0 && (steps & LAUNCHES)) {
        offloading_add(METER_KERNEL, 0, 0, &device);
    }
    if (construct->device >= 0) {
        ledger_add_time(only, clock_ns() - elapsed_ns);
    }
}

/* The device's table of what is present also has the functions that were compiled for it. */
void GOMP_target_ext(int device, void (*function)(void *), size_t count, void **addresses,
                     size_t *sizes, unsigned short *kinds, unsigned flags, void **depend,
                     void **arguments)
{
    int number = resolve(device);
    bool is_offloaded = number >= 0 && is_present((const void *)function, number);
    g_autofree Construct *construct = begin(is_offloaded ? number : -1, count, addresses, sizes,
                                            kinds, (flags & FLAG_NOWAIT) || depend != NULL);

    if (!is_offloaded && device >= DEFAULT_DEVICE) { /* and not for a false `if` clause */
        ledger_add_fallback();
    }
    RUN_TIME(GOMP_target_ext)(device, function, count, addresses, sizes, kinds, flags, depend,
                              arguments);
    end(construct, ENTERS | EXITS | LAUNCHES);
}

void GOMP_target_data_ext(int device, size_t count, void **addresses, size_t *sizes,
                          unsigned short *kinds)
{
    Construct *construct = begin(resolve(device), count, addresses, sizes, kinds, false);

    RUN_TIME(GOMP_target_data_ext)(device, count, addresses, sizes, kinds);
    end(construct, ENTERS);
    construct->outer = open_data;
    open_data = construct;
}

void GOMP_target_end_data(void)
{
    g_autofree Construct *construct = open_data != NULL ? open_data : g_new0(Construct, 1);

    open_data = construct->outer;
    for (size_t i = 0; i < construct->count; i++) {
        construct->maps[i].was_present = is_present(construct->maps[i].address, construct->device);
    }
    construct->start_ns = clock_ns();
    RUN_TIME(GOMP_target_end_data)();
    end(construct, EXITS);
}

void GOMP_target_update_ext(int device, size_t count, void **addresses, size_t *sizes,
                            unsigned short *kinds, unsigned flags, void **depend)
{
    g_autofree Construct *construct =
        begin(resolve(device), count, addresses, sizes, kinds, depend != NULL);

    RUN_TIME(GOMP_target_update_ext)(device, count, addresses, sizes, kinds, flags, depend);
    end(construct, ENTERS | EXITS | UPDATES);
}

void GOMP_target_enter_exit_data(int device, size_t count, void **addresses, size_t *sizes,
                                 unsigned short *kinds, unsigned flags, void **depend)
{
    g_autofree Construct *construct =
        begin(resolve(device), count, addresses, sizes, kinds, depend != NULL);

    RUN_TIME(GOMP_target_enter_exit_data)(device, count, addresses, sizes, kinds, flags, depend);
    end(construct, flags & FLAG_EXIT_DATA ? EXITS : ENTERS);
}
