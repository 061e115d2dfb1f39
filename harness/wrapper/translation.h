/* translation.h: translates one source of a compiler's command line, and compiles the result. */
#pragma once

#include "harness/wrapper/invocation.h"

/*
 * Returns whether it has written `object`, and the dependency file. If not, the source is still to
 * be compiled, and `note` may have a line that says why, which the caller frees. `folder` is empty.
 */
bool translation_compile(const Wrapper *wrapper, const CompilerArgument *source, const char *folder,
                         const char *object, char **note);
