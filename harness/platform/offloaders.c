/* Asks the compilers' own tools, once each. */
#include "harness/platform/offloaders.h"

#include "harness/base/process.h"

#include <stdlib.h>

#define CLANG "clang-" BREAKEVEN_LLVM_VERSION

static void *find_clang_prefix(void *unused G_GNUC_UNUSED)
{
    g_autofree char *found = g_find_program_in_path(CLANG);
    g_autofree char *program = found != NULL ? realpath(found, NULL) : NULL;

    return program != NULL ? g_canonicalize_filename("../..", program)
                           : g_strdup("/usr/lib/llvm-" BREAKEVEN_LLVM_VERSION);
}

const char *offloaders_clang_prefix(void)
{
    static GOnce once = G_ONCE_INIT;

    return g_once(&once, find_clang_prefix, NULL);
}

static char *ask_clang(const char *tool, char *flag)
{
    g_autofree char *path = g_build_filename(offloaders_clang_prefix(), "bin", tool, NULL);
    g_autofree char *answer = process_first_line((char *[]){ path, flag, NULL }, NULL);

    return answer != NULL && *answer != '\0' ? g_steal_pointer(&answer) : NULL;
}

static void *find_clang_flag(void *unused G_GNUC_UNUSED)
{
    g_autofree char *nvidia = ask_clang("nvptx-arch", NULL);
    g_autofree char *gpu = nvidia != NULL ? g_strdup(nvidia) : ask_clang("amdgpu-arch", NULL);
    g_autofree char *host = ask_clang("clang", "-dumpmachine");

    return gpu != NULL ? g_strconcat("--offload-arch=", gpu, NULL)
                       : g_strconcat("-fopenmp-targets=", host, NULL);
}

const char *offloaders_clang_flag(void)
{
    static GOnce once = G_ONCE_INIT;

    return g_once(&once, find_clang_flag, NULL);
}

/* GCC has any ptxas on the PATH verify its PTX, for a card so old that CUDA 12 does not know it. */
static void *find_gcc_flag(void *unused G_GNUC_UNUSED)
{
    g_autofree char *path = process_first_line(
        (char *[]){ "gcc", "-print-prog-name=accel/nvptx-none/mkoffload", NULL }, NULL);

    return path != NULL && g_path_is_absolute(path) ? "-foffload-options=nvptx-none=-Wa,--no-verify"
                                                    : "-foffload=default";
}

const char *offloaders_gcc_flag(void)
{
    static GOnce once = G_ONCE_INIT;

    return g_once(&once, find_gcc_flag, NULL);
}
