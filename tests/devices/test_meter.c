/* The meter, the choice of device, and the memory modes, as a run sees them. */
#include "devices/base/meter.h"
#include "harness/base/paths.h"
#include "tests/support.h"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <math.h>

#define FOREIGN                                                                                    \
    "tests/harness/fixtures/scale.c --size 1000 --variant tests/harness/fixtures/foreign.ini"
#define QUICK " --processes 1 --warmup 0 --rounds 2"

static bool counts(const Result *cell, double launches, double uploads, double upload_bytes,
                   double downloads, double download_bytes)
{
    const double *got = cell->counters;

    return got[COUNTER_LAUNCHES] == launches && got[COUNTER_UPLOADS] == uploads &&
           got[COUNTER_UPLOAD_BYTES] == upload_bytes && got[COUNTER_DOWNLOADS] == downloads &&
           got[COUNTER_DOWNLOAD_BYTES] == download_bytes;
}

static void test_a_foreign_host_is_metered(void)
{
    g_autoptr(Run) run = breakeven("run " FOREIGN QUICK);
    const Result *cell = run_cell(run, "foreign");
    double sum_ns = 0;

    CU_ASSERT(run_is_offloaded(run) && counts(cell, 1, 1, 4000, 1, 4000));
    CU_ASSERT(cell->counters[COUNTER_BUILDS] == 1 && cell->rebuilds);
    ASSERT_CONTAINS(run->outcome->out, "builds an OpenCL program in warm calls");
    for (int phase = 0; phase < N_PHASES; phase++) {
        CU_ASSERT(cell->phases_ns[phase] > 0);
        sum_ns += cell->phases_ns[phase];
    }
    CU_ASSERT_DOUBLE_EQUAL(sum_ns, cell->median_ns, N_PHASES);
}

static void test_only_the_selected_device_is_shown(void)
{
    scratch_write("two.sh", "POCL_DEVICES='basic pthread' exec build/bin/breakeven \"$@\"");
    g_autoptr(Outcome) listed = run_program("sh @two.sh devices --device 1");
    g_autoptr(Outcome) checked =
        run_program("sh @two.sh check " FOREIGN ",omp --device 1 --out @two");
    g_autoptr(Results) results = results_load(scratch_path("two"), NULL);

    REQUIRE(outcome_succeeded(checked) &&
            results != NULL); /* the foreign host insists on just one */
    const char *name = ((const Result *)results->cells->pdata[0])->device;
    g_autofree char *line = g_strdup_printf("\n1: %s (cpu), selected\n", name);
    scratch_write("name", name); /* it may have an '@' in it */
    scratch_write("by-name.sh", "sh \"$1\" devices --device \"$(cat \"$2\")\"");
    g_autoptr(Outcome) by_name = run_program("sh @by-name.sh @two.sh @name");

    ASSERT_CONTAINS(listed->out, line);
    ASSERT_CONTAINS(listed->out, "fp64 yes");
    ASSERT_TEXT(by_name->out, listed->out);
}

static void test_returning_before_the_device_is_done_is_wrong(void)
{
    g_autoptr(Run) run = breakeven("NO_WAIT=1 run " FOREIGN QUICK);

    ASSERT_CONTAINS(run_cell(run, "foreign")->reason,
                    "it returns while the device is still working");
}

static void test_shared_memory_moves_nothing(void)
{
    g_autoptr(Run) copy = breakeven(
        "check heat --set n=20,steps=4 --variant opencl,omp,omp:transfers=naive --size mini");
    g_autoptr(Run) shared =
        breakeven("check heat --set n=20,steps=4 --variant opencl,omp --size mini --memory shared");

    CU_ASSERT(counts(run_cell(copy, "opencl"), 4, 2, 2 * 1600, 1, 1600));
    /* From the first cell of a footprint to its last: 358 for the interior, and 399 with its
     * border. */
    CU_ASSERT(counts(run_cell(copy, "omp"), 1, 3, 4 * (399 + 2 * 358), 1, 4 * 358));
    CU_ASSERT(counts(run_cell(copy, "omp:transfers=naive"), 8, 20, 20 * 1600, 8, 8 * 1600));
    CU_ASSERT(counts(run_cell(shared, "opencl"), 4, 0, 0, 0, 0));
    CU_ASSERT(counts(run_cell(shared, "omp"), 1, 0, 0, 0, 0));
}

static void test_what_is_not_metered_is_null(void)
{
    scratch_write(
        "cuda.ini",
        "[variant]\nname = cuda\ntarget = cuda\nbuild = {cc} -shared -fPIC {source} -o {output}\n");
    g_autoptr(Run) run =
        breakeven("run dot --size mini --variant serial,opencl,@cuda.ini --no-meter" QUICK);

    CU_ASSERT(run_all_are(run, STATUS_OK, 3));
    CU_ASSERT(run_cell(run, "serial")->counters[COUNTER_LAUNCHES] == 0);
    CU_ASSERT(isnan(run_cell(run, "opencl")->counters[COUNTER_LAUNCHES]));
    CU_ASSERT(isnan(run_cell(run, "opencl")->phases_ns[PHASE_HOST]));
    CU_ASSERT(isnan(run_cell(run, "cuda")->counters[COUNTER_UPLOAD_BYTES]));
}

static void test_the_sanitizer_finds_what_values_do_not_show(void)
{
    g_autofree char *source = read_text("tests/harness/fixtures/scale.c");
    scratch_write("racy/scale.c", source);
    scratch_write(
        "racy/scale.cl",
        "__kernel void twice(__global const float *in, __global float *out, __global int *last)\n"
        "{\n    out[get_global_id(0)] = 2 * in[get_global_id(0)];\n"
        "    *last = get_global_id(0);\n}\n");
    scratch_write("racy/scale.host.c",
                  "#include <breakeven.h>\nBE_PROGRAM(program, 0, \"scale.cl\");\n"
                  "void scale(int n, float *in, float *out) {\n"
                  "    BeCall *call = be_begin(&program);\n"
                  "    BE_LAUNCH(call, \"twice\", be_range(n, 1), be_in(call, in, 4 * n),\n"
                  "              be_out(call, out, 4 * n), be_scratch(call, 4));\n"
                  "    be_end(call);\n}");
    g_autoptr(Run) plain = breakeven("check @racy/scale.c --size 9 --variant opencl");
    g_autoptr(Run) racy = breakeven("check @racy/scale.c --size 9 --variant opencl,omp --sanitize");
    g_autoptr(Run) by_default = breakeven("check average --variant omp --sanitize");
    g_autoptr(Run) overrun = breakeven("OVERRUN=1 check " FOREIGN " --sanitize");

    CU_ASSERT(run_all_are(by_default, STATUS_OK, 1));
    CU_ASSERT(run_is_offloaded(plain) && run_cell(racy, "omp")->status == STATUS_OK);
    CU_ASSERT_EQUAL(run_cell(racy, "opencl")->status, STATUS_WRONG);
    ASSERT_CONTAINS(run_cell(racy, "opencl")->reason, "data race");
    ASSERT_CONTAINS(run_cell(racy, "opencl")->reason, "at line 4 of the OpenCL source: *last = ");
    ASSERT_CONTAINS(run_cell(overrun, "foreign")->reason, "Invalid read");
}

static void test_pinned_memory_is_counted_once(void)
{
    g_autofree char *host = paths_absolute("tests/harness/fixtures/staged.c");
    g_autofree char *manifest = g_strdup_printf(
        "[variant]\nname = staged\nbuild = {cc} -DWAY={way} -shared -fPIC '%s' -o {output} "
        "-lOpenCL\n[options]\nway = 0\n",
        host);
    scratch_write("staged.ini", manifest);
    g_autoptr(Run) run = breakeven(
        "check tests/harness/fixtures/scale.c --size 1000 --variant @staged.ini:way=[0,1,2,3]");

    CU_ASSERT(run_all_are(run, STATUS_OK, 4));
    for (guint i = 0; i < run->results->cells->len; i++) {
        const Result *cell = run->results->cells->pdata[i];

        CU_ASSERT(counts(cell, 1, 1, 4000, 1, 4000) && cell->device_bytes == 4000);
    }
}

/* A copy of the loader that looks for its layers under another name has none, like NVIDIA's. */
static void make_loaders_without_layers(void)
{
    scratch_write(
        "deaf.sh",
        "mkdir -p \"$1\"; from=$(pkg-config --variable=libdir OpenCL)/libOpenCL.so.1\n"
        "LC_ALL=C sed s/OPENCL_LAYERS/OPENCL_DEAF__/ \"$from\" >\"$1/libOpenCL.so.1\"\n"
        "LC_ALL=C sed 's/OPENCL_LAYERS/OPENCL_DEAF__/; s/OCL_ICD_VENDORS/OWN_ICD_VENDORS/' "
        "\"$from\" >\"$1-alone.so\"\n"
        "mkdir -p \"$1-alone\"; mv \"$1-alone.so\" \"$1-alone/libOpenCL.so.1\"\n");
    g_autoptr(Outcome) made = run_program("sh @deaf.sh @deaf");

    CU_ASSERT(outcome_succeeded(made));
}

#define NAIVE_GATE "gate heat --size mini --base omp --candidate omp:transfers=naive --margin 9000 "

static void test_a_loader_without_layers_is_replaced(void)
{
    make_loaders_without_layers();
    g_autoptr(Run) gate = breakeven("LD_LIBRARY_PATH=@deaf " NAIVE_GATE "--out @deaf-gate");

    CU_ASSERT_EQUAL(gate->status, 1);
    ASSERT_CONTAINS(gate->outcome->out, "bytes uploaded rose from ");
}

/* Here only the loader without layers finds the device. */
#define UNMETERED "LD_LIBRARY_PATH=@deaf-alone OCL_ICD_VENDORS=/nonexistent "

static void test_without_the_meter_nothing_that_needs_it_passes(void)
{
    make_loaders_without_layers();
    if (g_file_test("build/conda", G_FILE_TEST_IS_DIR)) {
        support_note_lack("way to put another loader before conda-forge's");
    }
    g_autoptr(Run) run = breakeven(UNMETERED "check heat --size mini --variant omp");
    g_autoptr(Run) link = breakeven(UNMETERED "check heat --size mini --variant omp --link 1GB/s");
    g_autoptr(Run) gate = breakeven(UNMETERED NAIVE_GATE "--undecided pass --out @blind");
    g_autoptr(Run) timed = breakeven(UNMETERED NAIVE_GATE "--no-meter --out @timed");

    CU_ASSERT(run->status == 0 && isnan(run_cell(run, "omp")->counters[COUNTER_LAUNCHES]));
    ASSERT_CONTAINS(run_cell(run, "omp")->reason, "not metered: no OpenCL loader here");
    CU_ASSERT(link->status == 2 && gate->status == 2 && timed->status == 0);
    ASSERT_CONTAINS(link->outcome->err, "need the meter");
    ASSERT_CONTAINS(gate->outcome->out, "the meter did not see all");
}

static void test_the_khronos_loader_s_entry_installs_the_meter(void)
{
    typedef cl_int (*Init)(cl_uint, const cl_icd_dispatch *, cl_uint *, const cl_icd_dispatch **,
                           const cl_ulong *);
    static const cl_icd_dispatch below;
    void *meter = dlopen("build/lib/libbreakeven-meter.so", RTLD_NOW);
    Init init = meter != NULL ? (Init)dlsym(meter, "clInitLayerWithProperties") : NULL;
    const cl_icd_dispatch *layer = NULL;
    cl_uint count = 0;
    MeterReading reading;

    REQUIRE(init != NULL && init(sizeof below / sizeof(void *), &below, &count, &layer, NULL) == 0);
    ((MeterRead)dlsym(meter, METER_READ))(&reading);
    CU_ASSERT(reading.is_active && layer->clCreateBufferWithProperties != NULL);
}

static void test_events_that_lag_are_not_work_still_running(void)
{
    g_autoptr(Run) run = breakeven("RUSTICL_ENABLE=llvmpipe check blend --size mini --rounds 300 "
                                   "--variant opencl --device rusticl");

    CU_ASSERT(run_is_offloaded(run));
}

static void test_the_sanitizer_is_seen_to_run_the_kernels(void)
{
    g_autofree char *host = paths_absolute("tests/harness/fixtures/staged.c");
    g_autofree char *manifest = g_strdup_printf(
        "[variant]\nname = own\nbuild = {cc} -shared -fPIC '%s' -o {output} -lOpenCL\n"
        "[environment]\nOCL_ICD_VENDORS = /etc/OpenCL/vendors\nOCLGRIND_DATA_RACES =\n",
        host);
    scratch_write("own.ini", manifest);
    g_autoptr(Run) run =
        breakeven("OCL_ICD_FILENAMES=libpocl.so.2 check "
                  "tests/harness/fixtures/scale.c --size 9 --sanitize --variant @own.ini");
    g_autoptr(Run) unseen = breakeven("check average --variant omp --sanitize --no-meter --strict");

    CU_ASSERT(run_is_offloaded(run));
    ASSERT_TEXT(json_text_at(run_cell(run, "own")->environment, "OCLGRIND_DATA_RACES"), "1");
    ASSERT_CONTAINS(json_text_at(run_cell(run, "own")->environment, "OCL_ICD_FILENAMES"),
                    "oclgrind");
    ASSERT_CONTAINS(run->outcome->out, "Oclgrind cannot see: ");
    CU_ASSERT(unseen->status == 1 && run_cell(unseen, "omp")->weak);
}

SUITE(meter, TEST(test_pinned_memory_is_counted_once),
      TEST(test_a_loader_without_layers_is_replaced),
      TEST(test_without_the_meter_nothing_that_needs_it_passes),
      TEST(test_the_khronos_loader_s_entry_installs_the_meter),

      TEST(test_events_that_lag_are_not_work_still_running),
      TEST(test_the_sanitizer_is_seen_to_run_the_kernels), TEST(test_a_foreign_host_is_metered),
      TEST(test_only_the_selected_device_is_shown),
      TEST(test_returning_before_the_device_is_done_is_wrong),
      TEST(test_shared_memory_moves_nothing), TEST(test_what_is_not_metered_is_null),
      TEST(test_the_sanitizer_finds_what_values_do_not_show));
