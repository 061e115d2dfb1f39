/* quantity.h: numbers in units that people read. NAN gives "" throughout. */
#pragma once

typedef struct {
    char text[64];
    double value;
} Quantity;

/* Each gives three significant digits, as in "12.5 ms", "1.50 GiB" and "0.731x". */
Quantity quantity_time(double ns);
Quantity quantity_bytes(double bytes);
Quantity quantity_ratio(double ratio);

/* Gives a ratio as a change: 1.25 is "+25%". */
Quantity quantity_change(double ratio);

/* Gives all the digits that there are, and no unit. */
Quantity quantity_exact(double value);

/* Gives, say, "1.20 ms .. 1.31 ms", which sorts by how wide it is. */
Quantity quantity_range(Quantity (*each)(double), double low, double high);
