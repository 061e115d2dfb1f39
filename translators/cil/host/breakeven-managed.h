/* breakeven-managed.h: lets a shared object export a C# method as a C function, by embedding Mono
 * or .NET. There is a library for each. */
#ifndef BREAKEVEN_MANAGED_H
#define BREAKEVEN_MANAGED_H

enum { BE_MANAGED_IN, BE_MANAGED_CALL, BE_MANAGED_OUT };
enum { BE_MANAGED_INTEGER, BE_MANAGED_REAL, BE_MANAGED_STRUCT };

/* ../runner/Server.cs mirrors it. */
typedef struct {
    void *address;
    long long element_bytes;
    long long kind;
    long long rank;
    long long extents[8];
} BeManagedArgument;

/* Loads the run time and the assembly, once a process. `form` is "loops" or "nest". */
void be_managed_start(const char *assembly, const char *entry, const char *form);

/*
 * Copies `count` arguments in, calls, or copies them out. One more follows them, for the result.
 * On any failure, this says why and ends the process.
 */
void be_managed_step(int step, const BeManagedArgument *arguments, int count);

#endif
