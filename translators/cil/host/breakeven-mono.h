/* breakeven-mono.h: lets a shared object export a C# method as a C function, by embedding Mono. */
#ifndef BREAKEVEN_MONO_H
#define BREAKEVEN_MONO_H

enum { BE_MONO_IN, BE_MONO_CALL, BE_MONO_OUT };
enum { BE_MONO_INTEGER, BE_MONO_REAL, BE_MONO_STRUCT };

/* ../runner/Server.cs mirrors it. */
typedef struct {
    void *address;
    long long element_bytes;
    long long kind;
    long long rank;
    long long extents[8];
} BeMonoArgument;

/* Loads Mono and the assembly, once a process. `form` is "loops" or "nest". */
void be_mono_start(const char *assembly, const char *entry, const char *form);

/*
 * Copies `count` arguments in, calls, or copies them out. One more follows them, for the result.
 * On any failure, this says why and ends the process.
 */
void be_mono_step(int step, const BeMonoArgument *arguments, int count);

#endif
