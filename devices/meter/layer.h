/* layer.h: what the meter's files share. */
#pragma once

#include "devices/meter/meter.h"

#include <CL/cl_layer.h>
#include <glib.h>

/* The next layer down, or the driver. */
extern const cl_icd_dispatch *next;

/* Each puts its wrappers into `dispatch`. */
void visibility_install(cl_icd_dispatch *dispatch);
void setup_install(cl_icd_dispatch *dispatch);
void commands_install(cl_icd_dispatch *dispatch);

/* Whether the device works on the host's own memory, so that nothing is ever transferred. */
bool memory_is_in_place(cl_mem memory);

/* The ledger is thread-safe. */
void ledger_activate(void);
void ledger_add_build(void);
void ledger_miss_bytes(void);
int64_t ledger_clock_ns(void);

/* Books host time, from `start_ns` until now. */
void ledger_add_time(MeterPhase phase, int64_t start_ns);

void ledger_add_command(MeterPhase phase, size_t size_bytes);

/* Takes over a reference to `event`, whose time is booked once it is complete. */
void ledger_add_event(MeterPhase phase, cl_event event);

/* Books and releases the events that are complete. */
void ledger_settle(void);

void breakeven_meter_read(MeterReading *reading);
void breakeven_meter_add(const MeterEntry *entry);
