/* In a program that nobody reads the meter of, writes the readings to a file as it ends. */
#include "devices/base/protocol.h"
#include "devices/meter/blindness.h"
#include "devices/meter/layer.h"
#include "devices/meter/resident.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static char *path;
static atomic_int owner; /* the process that began to count; its forks do not report that again */
static bool has_launched;

/* Programs do define functions of their own that are called write() or open(), and ours would be
 * those. */
static void append(const MeterRecord *record)
{
    long fd = syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_APPEND | O_CLOEXEC);

    if (fd >= 0) {
        syscall(SYS_write, fd, record, sizeof *record);
        syscall(SYS_close, fd);
    }
}

static void close_log(void)
{
    MeterRecord record = { .kind = METER_CLOSED };

    if (owner == getpid()) {
        breakeven_meter_read(&record.reading);
        has_launched = record.reading.commands[METER_KERNEL] > 0;
        append(&record);
    }
}

/* A handler that is registered now runs while the driver can still be asked for times. */
void log_open(void)
{
    if (path != NULL && atomic_exchange(&owner, getpid()) != getpid()) {
        append(&(MeterRecord){ .kind = METER_OPENED });
        atexit(close_log);
    }
}

__attribute__((constructor)) static void start_log(void)
{
    path = g_strdup(getenv(ENV_METER_LOG));
    if (path != NULL) {
        append(&(MeterRecord){ .kind = METER_LOADED });
    }
}

__attribute__((destructor)) static void end_log(void)
{
    MeterRecord record = { .kind = METER_ENDED };

    if (path != NULL && (owner == 0 || owner == getpid())) {
        ledger_take_counts(&record.reading);
        record.blindness = blindness_find(&record.reading, has_launched);
        record.resident_bytes = resident_peak_bytes(false);
        append(&record);
    }
}
