/* timer.h: the clock behind every timing. It is monotonic, and the same in every process. */
#pragma once

#include <stdint.h>

int64_t timer_now_ns(void);

/* Measures the shortest time in which reading the clock, and its resolution, weigh under 0.5%.
 */
double timer_shortest_ns(void);
