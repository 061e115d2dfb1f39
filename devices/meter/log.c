/* In a program that nobody reads the meter of, writes the readings to a file as it ends. */
#include "devices/base/protocol.h"
#include "devices/meter/blindness.h"
#include "devices/meter/layer.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static char *path;
static atomic_int owner; /* the process that began to count; its forks do not report that again */
static bool has_launched;

static void append(const MeterRecord *record)
{
    int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);

    if (fd >= 0) {
        G_GNUC_UNUSED ssize_t count = write(fd, record, sizeof *record);

        close(fd);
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
        record.blindness = blindness_find(record.reading.is_active, has_launched);
        append(&record);
    }
}
