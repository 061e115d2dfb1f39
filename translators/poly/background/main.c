/*
 * breakeven-poly-background LIBRARY: makes the versions that its standard input asks for. Its
 * parent waits only until the fork, so nothing is loaded before that.
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define NICENESS 10

int main(int argc, char **argv)
{
    setsid(); /* while the parent still waits, for its group may be killed as it ends */
    if (argc != 2 || fork() != 0) {
        return EXIT_SUCCESS;
    }

    setpriority(PRIO_PROCESS, 0, NICENESS);
    void *library = dlopen(argv[1], RTLD_NOW);
    void (*serve)(const char *) =
        library != NULL ? (void (*)(const char *))dlsym(library, "be_nest_serve") : NULL;

    if (serve == NULL) {
        return EXIT_FAILURE;
    }
    serve("/proc/self/fd/0");
    return EXIT_SUCCESS;
}
