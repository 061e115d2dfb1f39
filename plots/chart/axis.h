/* axis.h: an axis that fits its data, with tics that fit its length. */
#pragma once

#include "plots/chart/look.h"

typedef enum { UNIT_NONE, UNIT_COUNT, UNIT_PERCENT, UNIT_NS, UNIT_BYTES } AxisUnit;

typedef struct {
    AxisUnit unit;
    bool is_log;
    double low; /* NAN until something is included */
    double high;
    bool has_zero;    /* a logarithmic axis that must show 0 does so at its start */
    bool is_exact;    /* it gets no margin beyond its data */
    GPtrArray *names; /* if not NULL, the labels of the tics at 0, 1, 2 and so on */
    bool has_binary_tics;
} Axis;

Axis axis_new(AxisUnit unit, bool is_log);

/* Makes room for `value`, unless it is NAN. */
void axis_include(Axis *axis, double value);

/* Adds the margins, once everything is included. */
void axis_choose_tics(Axis *axis);

/* Returns where `value` is drawn, in the axis' own units; what lies outside moves to an end. */
double axis_clamp(const Axis *axis, double value);

/* Returns how far along the axis that is, from 0 to 1. */
double axis_fraction(const Axis *axis, double value);

/* Appends the range, scale, tics and grid of axis 'x' or 'y'. */
void axis_append(GString *script, char name, const Axis *axis, double length_pt);
