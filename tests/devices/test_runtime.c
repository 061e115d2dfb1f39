/* The run-time library, through its public header. */
#include "devices/include/breakeven.h"
#include "tests/support.h"

#include <errno.h>
#include <malloc.h>
#include <string.h>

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

static int add_in_region(BeCall *call, const int *a, int *b, long long count)
{
    static BeProgram placed = {
        "placed",
        "__kernel void add(__global int *a, long a_at, __global int *b, long b_at) { b[b_at / 4 + "
        "get_global_id(0)] += a[a_at / 4 + get_global_id(0)]; }",
        0, NULL
    };
    static BeRegion region = { "placed", &placed, 1 };
    BeArray arrays[] = { { .name = "a", .host = a, .size_bytes = -1, .flags = BE_IN_BOUNDS },
                         { .name = "b", .host = b, .size_bytes = -1, .flags = BE_IN_BOUNDS } };

    be_reads(&arrays[0], 0, count, sizeof *a);
    be_reads(&arrays[1], 0, count, sizeof *b);
    be_writes(&arrays[1], 0, count, sizeof *b);
    call = be_region(call, &region, NULL, 2, arrays);
    if (call == NULL) {
        return false;
    }
    BE_LAUNCH(call, "add", be_range((size_t)count, 1), arrays[0].memory, BE_VALUE(arrays[0].offset),
              arrays[1].memory, BE_VALUE(arrays[1].offset));
    return be_region_end(call, &region, 2, arrays);
}

/* Buffers grow, merge and are partly stale, as random stretches of one array are added to others.
 */
static void test_regions_keep_overlapping_stretches_coherent(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int cells[4 * N] = { 0 };
    int expected[4 * N] = { 0 };
    BE_SCOPE(scope, be_leave, 1);

    for (int turn = 0; turn < 2000; turn++) {
        int count = g_rand_int_range(random, 1, N / 4);
        int from = g_rand_int_range(random, 0, 4 * N - count);
        int to = g_rand_int_range(random, 0, 4 * N - count);
        bool is_apart = ABS(from - to) >= count;
        BeArray written = { .host = &cells[to], .size_bytes = sizeof(int), .flags = BE_WRITES_ANY };

        CU_ASSERT_EQUAL(add_in_region(scope.call, cells + from, cells + to, count), is_apart);
        for (int i = 0; is_apart && i < count; i++) {
            expected[to + i] = (int)((unsigned)expected[to + i] + (unsigned)expected[from + i]);
        }
        be_host_reads(scope.call, &cells[from], sizeof(int));
        CU_ASSERT_EQUAL(cells[from], expected[from]);
        be_host_uses(scope.call, 1, &written);
        cells[to] = expected[to] = turn % 2;
    }
    be_host_anything(scope.call);
    CU_ASSERT_EQUAL(memcmp(cells, expected, sizeof cells), 0);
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

static void test_overlap_is_judged_by_spans_where_there_is_no_size(void)
{
    int cells[N] = { 0 };
    BeArray arrays[N / 2 + 8];
    size_t last = G_N_ELEMENTS(arrays) - 1;

    for (size_t i = 0; i <= last; i++) {
        arrays[i] = (BeArray){ .name = i < last ? "a" : "b", .host = &cells[i], .size_bytes = -1 };
        be_writes(&arrays[i], 0, 1, sizeof *cells);
    }
    CU_ASSERT_PTR_NULL(be_find_overlap(last + 1, arrays));
    be_reads(&arrays[last], -1, 0, sizeof *cells);
    ASSERT_TEXT(be_find_overlap(last + 1, arrays), "'a' and 'b' overlap, and one is written");
    arrays[0].flags = BE_READS_ANY;
    ASSERT_CONTAINS(be_find_overlap(1, arrays), "the size of 'a' is not known");
}

static void test_the_device_is_described(void)
{
    BeDevice device = { 0 };

    REQUIRE(be_describe_device("here", &device));
    CU_ASSERT(*device.name != '\0' && *device.driver != '\0');
    CU_ASSERT(device.units > 0 && device.vector_bytes >= sizeof(float));
    CU_ASSERT_EQUAL(device.has_cpu_shape, device.is_cpu);
}

static void test_discarding_an_array_spares_its_neighbour(void)
{
    static const int ones[2 * N] = { [0] = 1, [N] = 1 };
    int cells[2 * N] = { 0 };
    int sums[2 * N] = { 0 };
    BE_SCOPE(scope, be_leave, 1);

    /* The last reads across the border, which puts both in one buffer. */
    CU_ASSERT(add_in_region(scope.call, ones, cells, N) &&
              add_in_region(scope.call, ones, cells + N, N) &&
              add_in_region(scope.call, cells + 1, sums, N));
    be_discard(&(BeDoomed){ scope.call, cells, 0 });
    be_host_anything(scope.call);
    CU_ASSERT_EQUAL(cells[0], 0);
    CU_ASSERT_EQUAL(cells[N], 1);
}

/* Building a program looks for files that are not there. */
static void test_a_region_keeps_errno(void)
{
    static BeProgram fresh = { "fresh", "#include \"absent.h\"", 0, NULL };
    static BeRegion region = { "fresh", &fresh, 1 };
    int a[N] = { 1 };
    int b[N] = { 0 };

    errno = EDOM;
    bool has_run = add_in_region(NULL, a, b, N);
    int after_success = errno;

    errno = EDOM;
    const BeCall *call = be_region(NULL, &region, NULL, 0, NULL);
    int after_failure = errno;

    CU_ASSERT(has_run && b[0] == 1 && call == NULL);
    CU_ASSERT_EQUAL(after_success, EDOM);
    CU_ASSERT_EQUAL(after_failure, EDOM);
}

SUITE(runtime, TEST(test_a_region_keeps_errno), TEST(test_discarding_an_array_spares_its_neighbour),
      TEST(test_overlap_is_judged_by_spans_where_there_is_no_size),
      TEST(test_the_device_is_described), TEST(test_failures_stick_and_are_named),
      TEST(test_regions_keep_overlapping_stretches_coherent),
      TEST(test_threads_may_call_at_once_and_nothing_leaks));
