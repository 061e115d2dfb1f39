/* layer.h: what the meter's files share. */
#pragma once

#include "devices/base/clock.h"
#include "devices/base/meter.h"

#include <CL/cl_layer.h>
#include <glib.h>

/* The next layer down, or the driver. */
extern const cl_icd_dispatch *next;

/* Each puts its wrappers into `dispatch`. */
void visibility_install(cl_icd_dispatch *dispatch);
void setup_install(cl_icd_dispatch *dispatch);
void commands_install(cl_icd_dispatch *dispatch);
void capacity_install(cl_icd_dispatch *dispatch);
void staging_install(cl_icd_dispatch *dispatch);

/*
 * A buffer in pinned host memory is a staging buffer until a kernel takes it. What crosses the link
 * is then the copy between it and another buffer, and not its own filling, reading and mapping.
 */
void staging_admit(cl_mem memory);
bool staging_has(cl_mem memory);

/* Returns whether `memory` is one. If so, the transfer counts only should a kernel take it later.
 */
bool staging_defer(cl_mem memory, MeterPhase phase, size_t size_bytes);

/* Returns a new memory object, which may be NULL; or releases it, and fails, if it is too much. */
cl_mem capacity_admit(cl_mem memory, cl_int *status);
void capacity_release(cl_mem memory);

/* Counts a staging buffer, now that a kernel has taken it. */
void capacity_count(cl_mem memory);
size_t capacity_peak_bytes(void);

/* Whether a launch goes untimed. If not, sampling_note_timed() is given its event's number. */
bool sampling_skips(cl_kernel kernel);
void sampling_note_timed(cl_command_queue queue, cl_kernel kernel, size_t number);

/* These bracket a transfer, and do nothing unless a link is emulated. `queue` may be NULL. */
int64_t link_begin(cl_command_queue queue);
void link_end(cl_command_queue queue, MeterPhase phase, size_t size_bytes, int64_t start_ns);

/* Ends a further chunk of a transfer, which has had its latency. */
void link_end_chunk(cl_command_queue queue, MeterPhase phase, size_t size_bytes, int64_t start_ns);

/* Whether the device works on the host's own memory, so that nothing is ever transferred. */
bool memory_is_in_place(cl_mem memory);

/* The ledger is thread-safe. */
void ledger_activate(void);
void ledger_add_build(void);
void ledger_add_fallback(void);
void ledger_hear(unsigned run_time);
void ledger_miss_bytes(void);
void ledger_miss_times(void);
void ledger_note_real_device(void);

/* Books host time, from `start_ns` until now. */
void ledger_add_time(MeterPhase phase, int64_t start_ns);

void ledger_add_command(MeterPhase phase, size_t size_bytes);
void ledger_add_bytes(MeterPhase phase, size_t size_bytes);

/* Takes over a reference to `event`, whose time is booked once it is complete. Returns its number.
 */
size_t ledger_add_event(MeterPhase phase, cl_event event);

/* Whether that event has yet to be booked. If so, its time can be made to count once more. */
bool ledger_is_pending(size_t number);
void ledger_repeat(size_t number);

/* Counts the events that it has taken over so far. */
size_t ledger_count_commands(void);

/* Notes that those of the first `count` that belong to `queue` have ended. */
void ledger_note_ended(cl_command_queue queue, size_t count);

/* Books and releases the events that are complete. */
void ledger_collect(void);

/* Gives what has been counted since the last reading, without asking the driver for anything. */
void ledger_take_counts(MeterReading *reading);

/* Notes that counting has begun, if ENV_METER_LOG names a file. */
void log_open(void);

void breakeven_meter_read(MeterReading *reading);
void breakeven_meter_add(const MeterEntry *entry);
void breakeven_meter_continue(void);
void breakeven_meter_add_share(const char *place, double share);
void breakeven_meter_read_shares(MeterShares *shares);
