/* usage.h: what a function does with one of its local variables. The answers are conservative. */
#pragma once

#include "translators/clang/usage.h"

/* Whether it may be given another value after its first. */
bool usage_may_change(CXCursor function, CXCursor variable);

/* Whether its name may mean another variable where `statement` stands. */
bool usage_is_hidden(CXCursor function, CXCursor variable, CXCursor statement);

/* Whether nothing can read the value that `statement` leaves in it. */
bool usage_is_dead_after(CXCursor function, CXCursor variable, CXCursor statement);

bool cursor_is_loop(CXCursor cursor);
