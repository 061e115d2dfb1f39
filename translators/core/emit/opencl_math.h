/* opencl_math.h: math functions that are exact where their result can be, as the C library's are.
 */
#pragma once

#include "translators/core/ir/ir.h"

/* Returns the name of the function that stands in for `op` on `type`, or NULL if none does. */
char *opencl_math_name(Op op, Type type);

/* Appends its definition. A program may hold that more than once. */
void opencl_math_define(Op op, Type type, GString *program);
