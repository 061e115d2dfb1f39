/* Read before a source file, this widens its floats. The C library must keep its own. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define float double
