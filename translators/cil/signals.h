/* signals.h: keeps the signals that a managed run time lives on from a driver's compiler. */
#pragma once

/*
 * LLVM installs handlers that last for one signal. Of two threads that then divide by zero at once,
 * the second would end the process. This puts back what such a handler has replaced since the last
 * call.
 */
void signals_reclaim(void);
