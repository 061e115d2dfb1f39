/* The same code, as C and as C++, through every translator that the front end serves. */
#include "tests/support.h"

static void test_jumps_initialisers_and_extensions(void)
{
    g_autoptr(Run) run = breakeven("check tests/frontend/fixtures/constructs.c --size 500 "
                                   "--variant omp,poly:target=opencl,image:target=opencl");

    CU_ASSERT(run_is_offloaded(run));
}

/* libclang shows the subscript as its only operand, as if it were a conversion of that. */
static void test_offsetof_is_not_taken_for_its_subscript(void)
{
    scratch_write("offsets.c", "void offsets(int n, const int a[n], int b[n])\n{\n"
                               "    for (int i = 0; i < n; i++) b[i] = a[i] + 12;\n}\n");
    scratch_write("offsets.cpp",
                  "#include <cstddef>\nstruct Row { int first; int cells[4]; };\n"
                  "extern \"C\" void offsets(int n, const int *a, int *b)\n{\n"
                  "    for (int i = 0; i < n; i++) b[i] = a[i] + offsetof(Row, cells[2]);\n"
                  "    for (int i = 0; i < n; i++) b[i] *= 1;\n}\n");
    g_autoptr(Run) run = breakeven("check @offsets.c --size 50 --variant image:target=opencl");

    CU_ASSERT(run_all_are(run, STATUS_OK, 1));
}

SUITE(frontend, TEST(test_jumps_initialisers_and_extensions),
      TEST(test_offsetof_is_not_taken_for_its_subscript));
