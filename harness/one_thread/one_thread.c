/*
 * What a build that ignores OpenMP's pragmas is told of its threads. libgomp would answer with the
 * number of cores, and code that splits its work by that would do only the first thread's share.
 */
#define REPLACEABLE __attribute__((weak, visibility("hidden")))

REPLACEABLE int omp_get_max_threads(void);
REPLACEABLE int omp_get_num_procs(void);

int omp_get_max_threads(void)
{
    return 1;
}

int omp_get_num_procs(void)
{
    return 1;
}
