/* metering.h: turns the meter's readings into a report's counters and phases. */
#pragma once

#include "devices/base/meter.h"
#include "harness/job/job.h"

/* Returns the function that reads the meter at `path`, or one that reads nothing if that is "". */
MeterRead metering_open(const char *path);
MeterReadShares metering_open_shares(const char *path);

/* Returns the per-call times of a round of `calls` that took `elapsed_ns` in all. */
Round metering_round(const MeterReading *reading, int64_t elapsed_ns, int calls);

/* Notes a round in the report. Only those that are warm set its counters. */
void metering_count(Report *report, const MeterReading *reading, int calls, bool is_warm);
