/* other.h: the second file of a generated program. It is never translated. It is C, and C++ too. */
#pragma once

#include <stddef.h>

/* Returns `value`, of which the compiler of the first file then knows nothing. */
int other_number(int value);

/*
 * Each returns `count` zeros, whose hash is printed at exit. `size_bytes` is negative for reals.
 * A block ends where an unmapped page starts. A mapping is read back through its file.
 */
void *other_block(const char *name, int count, int size_bytes);
void *other_mapping(const char *name, int count, int size_bytes);

/* Has the hash of an array printed at exit. */
void other_report(const char *name, const void *cells, int count, int size_bytes);

void other_at_exit(void (*handler)(void));

/* A second thread counts up in one byte of each row. Stopping it prints how many counts are off. */
void other_watch(void *cells, int first_byte, int pitch_bytes, int rows);
void other_start(void);
void other_stop(void);

/* Installs signal handlers. At exit it prints how many of them are gone. */
void other_catch_signals(void);

void other_round_up(void);
