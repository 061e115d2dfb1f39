/* wrapper.h: does a compiler's job, with each source translated on the way. */
#pragma once

#include "harness/wrapper/invocation.h"

/* Returns the status for the process, which is that of the real compiler. */
int wrapper_run(const Wrapper *wrapper);
