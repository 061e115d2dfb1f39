/* The run-time library, through its public header. */
#include "devices/breakeven.h"
#include "tests/support.h"

#include <malloc.h>

enum { N = 64 };

static BeProgram program = {
    "add",
    "__kernel void add(__global const int *a, __global int *b) { b[get_global_id(0)] += "
    "a[get_global_id(0)]; }",
    0,
    NULL,
};

static void add(BeCall *call, const int *a, int *b, size_t count)
{
    BE_LAUNCH(call, "add", be_range(count, 1), be_in(call, a, count * sizeof *a),
              be_inout(call, b, count * sizeof *b));
}

static void test_failures_stick_and_are_named(void)
{
    static BeProgram broken = { "broken", "__kernel void k(void) { undeclared = 1; }", 0, NULL };
    int a[N] = { 1 };
    int b[N] = { 0 };
    BeCall *call = be_begin(&broken);

    ASSERT_CONTAINS(be_finish(call), "clBuildProgram failed with CL_BUILD_PROGRAM_FAILURE");
    ASSERT_CONTAINS(be_finish(call), "undeclared");
    be_free(call);

    call = be_begin(&program);
    BE_LAUNCH(call, "sub", be_range(N, 1), be_in(call, a, sizeof a));
    add(call, a, b, N);
    ASSERT_CONTAINS(be_finish(call),
                    "cannot launch 'sub': clCreateKernel failed with CL_INVALID_KERNEL_NAME");
    CU_ASSERT_EQUAL(b[0], 0);
    be_free(call);

    call = be_begin(&program);
    be_scratch(call, (size_t)1 << 50);
    ASSERT_CONTAINS(be_finish(call), "is over the limit");
    be_free(call);
}

static int add_in_region(BeCall *call, const int *a, int *b, size_t count)
{
    be_region(call, &program);
    add(call, a, b, count);
    return be_region_end(call);
}

static void test_regions_keep_overlapping_arrays_coherent(void)
{
    int a[4] = { 1, 1, 1, 1 };
    int b[4] = { 10, 20, 30, 40 };
    BeCall *call = be_begin(NULL);

    CU_ASSERT(add_in_region(call, a, b, 4));     /* b = 11 21 31 41 */
    CU_ASSERT(add_in_region(call, b, a, 4));     /* a = 12 22 32 42 */
    CU_ASSERT(add_in_region(call, b + 2, a, 2)); /* a = 43 63 32 42 */
    CU_ASSERT_FALSE(add_in_region(call, a, a + 1, 3));
    CU_ASSERT(a[0] == 43 && a[1] == 63 && a[3] == 42); /* the host is about to need them */
    a[3] = 0;
    CU_ASSERT(add_in_region(call, a, b, 4));
    be_end(call);
    CU_ASSERT(b[0] == 54 && b[1] == 84 && b[2] == 63 && b[3] == 41);
}

/* Returns its argument if every sum was right. */
static void *add_often(void *increment)
{
    int a[N] = { [N - 1] = GPOINTER_TO_INT(increment) };
    int b[N] = { 0 };

    for (int i = 0; i < 2500; i++) {
        BeCall *call = be_begin(&program);

        add(call, a, b, N);
        be_end(call);
    }
    return b[N - 1] == 2500 * GPOINTER_TO_INT(increment) ? increment : NULL;
}

static void test_threads_may_call_at_once_and_nothing_leaks(void)
{
    GThread *threads[4];

    CU_ASSERT_PTR_NOT_NULL(add_often(GINT_TO_POINTER(1)));
    size_t before_bytes = mallinfo2().uordblks;
    for (int i = 0; i < 4; i++) {
        threads[i] = g_thread_new("caller", add_often, GINT_TO_POINTER(i + 1));
    }
    for (int i = 0; i < 4; i++) {
        CU_ASSERT_PTR_NOT_NULL(g_thread_join(threads[i]));
    }
    CU_ASSERT(mallinfo2().uordblks < before_bytes + 200000); /* 20 bytes a call */
}

SUITE(runtime, TEST(test_failures_stick_and_are_named),
      TEST(test_regions_keep_overlapping_arrays_coherent),
      TEST(test_threads_may_call_at_once_and_nothing_leaks));
