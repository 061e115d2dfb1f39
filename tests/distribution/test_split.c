/* Loops that the host and devices share, or that a device takes in chunks. */
#include "tests/support.h"

#include <string.h>

#define FIXTURES "tests/distribution/fixtures/"
#define THIRD "target=split:balance=0.3"
#define ONCE " --processes 1 --warmup 0 --rounds 1"

static double moved_bytes(const Run *run, const char *variant)
{
    const Result *cell = run_cell(run, variant);

    return cell->counters[COUNTER_UPLOAD_BYTES] + cell->counters[COUNTER_DOWNLOAD_BYTES];
}

static double last_share(const Result *cell)
{
    const json_t *shares = json_object_get(json_array_get(cell->shares, 0), "offloaded");
    const json_t *last = json_array_get(shares, json_array_size(shares) - 1);

    return last != NULL ? json_number_value(last) : -1;
}

static void test_every_translator_splits_rings_halos_and_reductions(void)
{
    g_autoptr(Run) run = breakeven("check dot average histogram heat --size small --variant "
                                   "omp:" THIRD ",cil:" THIRD);
    g_autoptr(Run) others =
        breakeven("check convolution --size small --variant poly:" THIRD ",image:" THIRD);

    CU_ASSERT(run_is_offloaded(run) && run_is_offloaded(others));
    for (guint i = 0; i < run->results->cells->len; i++) {
        CU_ASSERT_DOUBLE_EQUAL(last_share(run->results->cells->pdata[i]), 0.3, 0.01);
    }
}

static void test_two_devices_share_with_the_host_and_only_halos_cross(void)
{
    static const char command[] = "POCL_DEVICES=pthread\\ pthread check heat --device 0+1 "
                                  "--variant omp:" THIRD " --set n=200,steps=%d";
    g_autoptr(Run) few = breakeven(command, 2);
    g_autoptr(Run) many = breakeven(command, 12);
    double rows = (moved_bytes(many, "omp:" THIRD) - moved_bytes(few, "omp:" THIRD)) /
                  (sizeof(float) * 200 * 10);

    CU_ASSERT(run_is_offloaded(few) && run_is_offloaded(many));
    CU_ASSERT(rows > 2 && rows <= 8); /* two boundaries, each way, and by way of the host */
}

static void test_a_slow_link_gets_no_share_and_is_labelled(void)
{
    g_autoptr(Run) run = breakeven("run vector-sum --size medium --link 10MB/s,20us --variant "
                                   "omp:target=split --processes 1 --rounds 2");
    const Result *cell = run_cell(run, "omp:target=split");

    CU_ASSERT(run_all_are(run, STATUS_OK, 1) && last_share(cell) == 0);
    ASSERT_CONTAINS(run->outcome->out, "emulated");
    for (const char *const *format = (const char *const[]){ "csv", "markdown", "latex", "gbench",
                                                            "github", "bencher", "junit", NULL };
         *format != NULL; format++) {
        g_autoptr(Run) exported = breakeven("export '%s' --format %s", run->out, *format);

        ASSERT_CONTAINS(exported->outcome->out, "emulated");
    }
    g_autoptr(Run) drawn = breakeven("plot '%s' --kind share -o @share.svg", run->out);
    g_autofree char *figure = read_text(scratch_path("share.svg"));

    ASSERT_CONTAINS(figure, "emulated");
}

static void test_a_link_delays_transfers_and_a_bad_one_is_refused(void)
{
    g_autoptr(Run) run =
        breakeven("run vector-sum --size 10000 --link 1MB/s,1ms --variant opencl" ONCE);
    g_autoptr(Run) bad = breakeven("run vector-sum --link fast");

    CU_ASSERT(run_cell(run, "opencl")->median_ns > 120e6 + 3e6); /* 120 kB, in three transfers */
    CU_ASSERT_EQUAL(bad->status, 2);
    ASSERT_CONTAINS(bad->outcome->err, "--link");
}

static void test_only_the_elements_of_a_stride_move(void)
{
    g_autoptr(Run) run =
        breakeven("check strided --size 5000 --variant omp,cil,poly:target=opencl");

    CU_ASSERT(run_is_offloaded(run));
    CU_ASSERT(moved_bytes(run, "omp") <= 1.1 * 2 * 5000 * sizeof(float));
    CU_ASSERT(moved_bytes(run, "cil") <= 1.1 * 2 * 5000 * sizeof(float));
}

static void test_four_times_the_devices_memory_is_streamed(void)
{
    g_autoptr(Run) lines =
        breakeven("check dot vector-sum --size 140000 --device-memory 256K --variant omp,cil");
    g_autoptr(Run) grid = breakeven(
        "check heat --set n=300,steps=2 --device-memory 256K --variant omp,poly:target=opencl");

    CU_ASSERT(run_is_offloaded(lines) && run_is_offloaded(grid));
    for (guint i = 0; i < lines->results->cells->len; i++) {
        CU_ASSERT(((const Result *)lines->results->cells->pdata[i])->device_bytes <= 256 << 10);
    }
    CU_ASSERT(run_cell(grid, "omp")->device_bytes <= 256 << 10);
}

static void test_a_ring_is_streamed_but_for_its_ends(void)
{
    g_autoptr(Run) run = breakeven("check average --size 140000 --device-memory 256K --variant "
                                   "omp:target=split:balance=1,poly:target=opencl");
    const Result *cell = run_cell(run, "omp:target=split:balance=1");

    CU_ASSERT(run_all_are(run, STATUS_OK, 2));
    CU_ASSERT(cell->device_bytes <= 256 << 10 && last_share(cell) > 0.99);
}

static void test_a_failing_device_never_leaves_half_a_result(void)
{
    g_autoptr(Run) launch =
        breakeven("check heat histogram --size mini --variant " FIXTURES "failing.ini:launches=2");
    g_autoptr(Run) read = breakeven("check heat --size mini --variant " FIXTURES "failing.ini");
    const Result *finished = run_cell(launch, "failing:launches=2");

    CU_ASSERT(run_all_are(launch, STATUS_OK, 2) && finished->partly_on_host);
    ASSERT_CONTAINS(finished->reason, "CL_OUT_OF_RESOURCES");
    CU_ASSERT(run_all_are(read, STATUS_CRASH, 1));
    ASSERT_CONTAINS(run_cell(read, "failing")->reason, "CL_OUT_OF_RESOURCES");
}

SUITE(split, TEST(test_every_translator_splits_rings_halos_and_reductions),
      TEST(test_two_devices_share_with_the_host_and_only_halos_cross),
      TEST(test_a_slow_link_gets_no_share_and_is_labelled),
      TEST(test_a_link_delays_transfers_and_a_bad_one_is_refused),
      TEST(test_only_the_elements_of_a_stride_move),
      TEST(test_four_times_the_devices_memory_is_streamed),
      TEST(test_a_ring_is_streamed_but_for_its_ends),
      TEST(test_a_failing_device_never_leaves_half_a_result));
