/* Makes a cell `unavailable` where PPCG's CUDA can be built, but not run. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((constructor)) static void check_for_driver(void)
{
    if (dlopen("libcuda.so.1", RTLD_LAZY) == NULL) {
        fputs("breakeven: unavailable: it was built, but there is no NVIDIA driver to run it\n",
              stderr);
        exit(EXIT_FAILURE);
    }
}
