/* offloaders.h: what Clang and GCC need to be told, to offload on this machine. */
#pragma once

/* Each returns a string that lasts as long as the process. */

/* The folder that has our Clang's bin/ and lib/. */
const char *offloaders_clang_prefix(void);

/* The flag for this machine's first GPU or, without one, for Clang's host device. */
const char *offloaders_clang_flag(void);

/* The flag that GCC's offload compilers need. */
const char *offloaders_gcc_flag(void);
