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
void capacity_install(cl_icd_dispatch *dispatch);

/* Returns a new memory object, which may be NULL; or releases it, and fails, if it is too much. */
cl_mem capacity_admit(cl_context context, cl_mem memory, cl_int *status);
void capacity_release(cl_mem memory);
size_t capacity_peak_bytes(void);

/* These bracket a transfer, and do nothing unless a link is emulated. `queue` may be NULL. */
int64_t link_begin(cl_command_queue queue);
void link_end(cl_command_queue queue, MeterPhase phase, size_t size_bytes, int64_t start_ns);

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
void breakeven_meter_add_share(const char *place, double share);
void breakeven_meter_read_shares(MeterShares *shares);
