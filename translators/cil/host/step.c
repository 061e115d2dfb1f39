/* Passes each step of a call to the runner. */
#include "translators/cil/host/step.h"

#include <unistd.h>

int (*managed_handler)(int step, const BeManagedArgument *arguments, int count);

void be_managed_step(int step, const BeManagedArgument *arguments, int count)
{
    int status = managed_handler(step, arguments, count);

    if (status != 0) {
        _exit(status);
    }
}
