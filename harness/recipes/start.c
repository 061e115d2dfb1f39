/* Is linked into every program, so that the harness can see what rounding does to its output. */
#include <fenv.h>
#include <stdlib.h>

__attribute__((constructor)) static void set_rounding(void)
{
    const char *direction = getenv("BREAKEVEN_ROUNDING");

    if (direction != NULL) {
        fesetround(*direction == 'u' ? FE_UPWARD : FE_DOWNWARD);
    }
}
