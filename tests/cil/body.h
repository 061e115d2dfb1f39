/* body.h: any bytes as the code of a loop's body. */
#pragma once

#include "translators/cil/native.h"

/* The caller frees the result with be_cil_free(). */
BeCil *body_new(const guint8 *code, size_t size_bytes);
