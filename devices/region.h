/* region.h: the part of be_region() that OpenGL shares. be_region_end() then ends either kind. */
#pragma once

#include "devices/call.h"

/* Gives each array its memory on `call->runtime`, and uploads what is needed; or fails the call. */
void region_place(BeCall *call, size_t n_arrays, BeArray *arrays);
