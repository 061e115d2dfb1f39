/* The scheduler: its predictions on made-up machines, and how it comes by a calibration. */
#include "devices/model/predict.h"
#include "tests/support.h"

#include <string.h>

static const BeWork dense = {
    .operations = 2e10, .accessed_bytes = 8e10, .iterations = 2048, .launches = 1
};
static const Traffic dense_traffic = { 5e7, 2e7, 6e7, 0 };
static const BeWork streaming = {
    .operations = 3e7, .accessed_bytes = 1.2e8, .iterations = 1e7, .launches = 1
};
static const Traffic streaming_traffic = { 8e7, 4e7, 1.2e8, 0 };

static Calibration machine(const char *text)
{
    Calibration calibration = calibration_default(8);

    CU_ASSERT(calibration_from_text(&calibration, text, false, NULL));
    return calibration;
}

static BeTarget choice(const char *text, BeWork work, Traffic traffic)
{
    Calibration calibration = machine(text);
    Prediction prediction = predict_times(&calibration, &work, &traffic);

    return predict_target(&prediction, &(Regret){ 0 });
}

#define GPU "[device]\nkind = gpu\n"

static void test_each_place_gets_the_work_that_suits_it(void)
{
    BeWork serial = dense;
    BeWork unshared = dense;

    serial.iterations = 0;
    unshared.needs = BE_WITHOUT_THREADS;
    CU_ASSERT_EQUAL(choice(GPU, dense, dense_traffic), BE_ON_DEVICE);
    CU_ASSERT_EQUAL(choice(GPU, streaming, streaming_traffic), BE_ON_THREADS);
    CU_ASSERT_EQUAL(choice(GPU "shares_memory = true", streaming, streaming_traffic), BE_ON_DEVICE);
    CU_ASSERT_EQUAL(
        choice(
            GPU,
            (BeWork){ .operations = 300, .accessed_bytes = 800, .iterations = 100, .launches = 1 },
            (Traffic){ 800, 400, 800, 0 }),
        BE_ON_ONE_CORE);
    CU_ASSERT_EQUAL(choice(GPU, serial, dense_traffic), BE_ON_ONE_CORE);
    CU_ASSERT_EQUAL(choice("", unshared, dense_traffic), BE_ON_ONE_CORE);
}

static void test_a_device_must_be_able_and_clearly_faster(void)
{
    static const char *const unfit[] = {
        "",
        "[device]\nkind = cpu",
        GPU "has_fp64 = false",
        GPU "has_atomics64 = false",
        GPU "fp64_cost = 64",
        GPU "memory_bytes = 4e7",
        GPU "max_buffer_bytes = 1e7",
        GPU "operations_per_ns = 144",
    };
    BeWork demanding = dense;

    demanding.needs = BE_NEEDS_FP64 | BE_NEEDS_ATOMICS64;
    CU_ASSERT_EQUAL(choice(GPU, demanding, dense_traffic), BE_ON_DEVICE);
    for (size_t i = 0; i < G_N_ELEMENTS(unfit); i++) {
        CU_ASSERT_EQUAL(choice(unfit[i], demanding, dense_traffic), BE_ON_THREADS);
    }
}

static void test_work_follows_its_data(void)
{
    static const char slow[] = GPU "bytes_per_ns = 30";

    CU_ASSERT_EQUAL(choice(GPU, streaming, (Traffic){ 8e7, 4e7, 0, 0 }), BE_ON_DEVICE);
    CU_ASSERT_EQUAL(choice(slow, streaming, (Traffic){ 8e7, 4e7, 0, 0 }), BE_ON_THREADS);
    CU_ASSERT_EQUAL(choice(slow, streaming, (Traffic){ 8e7, 4e7, 0, 8e7 }), BE_ON_DEVICE);
}

static int turns_on_host(Prediction prediction, bool shares_a_call)
{
    Regret regret = { 0 };
    int turns = 0;

    while (turns < 1000 && predict_target(&prediction, &regret) != BE_ON_DEVICE) {
        regret.in_call_ns = shares_a_call ? regret.in_call_ns : 0;
        turns++;
    }
    return turns;
}

/* With the margin, each turn gains 90, and moving costs 1000. */
static void test_forgone_gains_pay_for_moving_and_for_setting_up(void)
{
    Prediction far = { .one_core_ns = 400, .threads_ns = 100, .device_ns = 8, .to_device_ns = 800 };
    Prediction cold = { .one_core_ns = 400, .threads_ns = 100, .device_ns = 8, .setup_ns = 1000 };
    Prediction slow = { .one_core_ns = 400, .threads_ns = 100, .device_ns = 90 };

    CU_ASSERT_EQUAL(turns_on_host(far, true), 11);
    CU_ASSERT_EQUAL(turns_on_host(far, false), 1000);
    CU_ASSERT_EQUAL(turns_on_host(cold, false), 11);
    CU_ASSERT_EQUAL(turns_on_host(slow, true), 1000);
}

static void test_loops_follow_a_move_and_moves_that_are_undone_grow_rare(void)
{
    Prediction far = { .one_core_ns = 100, .threads_ns = 100, .device_ns = 8, .to_device_ns = 800 };
    Regret regret = { .in_call_ns = 1000 };
    int moves = 0;

    CU_ASSERT_EQUAL(predict_target(&far, &regret), BE_ON_DEVICE);
    CU_ASSERT_EQUAL(predict_target(&far, &regret), BE_ON_DEVICE);
    for (int turn = 0; turn < 10000; turn++) {
        moves += predict_target(&far, &regret) == BE_ON_DEVICE;
    }
    CU_ASSERT(moves > 0 && moves < 50);
}

static void test_a_calibration_reads_back_and_a_bad_one_changes_nothing(void)
{
    static const char *const bad[] = { "\x01\x02", GPU "bytes_per_ns = 0", GPU "setup_ns = nan",
                                       GPU "has_fp64 = perhaps", "[device]\nkind = toaster" };
    Calibration written = machine(GPU "setup_ns = 0.125\nhas_fp64 = false");
    Calibration read = calibration_default(1);
    g_autofree char *text = calibration_to_text(&written);

    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        CU_ASSERT_FALSE(calibration_from_text(&read, bad[i], false, NULL));
    }
    CU_ASSERT_FALSE(calibration_from_text(&read, GPU, true, NULL));
    ASSERT_TEXT(read.kind, "none");
    REQUIRE(calibration_from_text(&read, text, true, NULL));
    CU_ASSERT(read.setup_ns == 0.125 && !read.has_fp64 && read.threads.width == 8);
}

static void test_the_program_times_a_device(void)
{
    g_autoptr(Outcome) outcome =
        run_program("build/libexec/breakeven-calibrate 2 --time-any-device");
    Calibration calibration = calibration_default(1);

    REQUIRE(outcome_succeeded(outcome) &&
            calibration_from_text(&calibration, outcome->out, true, NULL));
    ASSERT_TEXT(calibration.kind, "cpu");
    CU_ASSERT(calibration.setup_ns > 0 && calibration.threads.width == 2);
    CU_ASSERT_FALSE(predict_device_may_pay(&calibration));
}

/* It prints the choice for so many operations, errno, and whether a driver has been loaded. */
static const char chooser[] =
    "#include <breakeven.h>\n#include <errno.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
    "#include <string.h>\n"
    "int main(int argc, char **argv) {\n"
    "    BeWork work = { .operations = atof(argv[1]), .iterations = 1e6, .launches = 1 };\n"
    "    errno = 77;\n"
    "    int target = be_choose(NULL, &work, 0, NULL), kept = errno, has_driver = 0;\n"
    "    FILE *maps = fopen(\"/proc/self/maps\", \"r\");\n"
    "    for (char line[999]; fgets(line, sizeof line, maps);)\n"
    "        has_driver |= strstr(line, \"libpocl\") != NULL;\n"
    "    printf(\"%d %d %d\", target, kept, has_driver);\n"
    "}\n";

static bool build_chooser(void)
{
    scratch_write("chooser.c", chooser);
    g_autofree char *here = g_get_current_dir();
    g_autoptr(Outcome) built = run_program("cc -Ibuild/include @chooser.c -o @chooser -Lbuild/lib "
                                           "-lbreakeven '-Wl,-rpath,%s/build/lib'",
                                           here);

    return outcome_succeeded(built);
}

static bool chooses(const char *settings, const char *operations, BeTarget target)
{
    g_autoptr(Outcome) outcome =
        run_program("env OMP_NUM_THREADS=2 %s @chooser %s", settings, operations);
    g_autofree char *wanted = g_strdup_printf("%d 77 0", target);

    return text_matches(outcome->out, wanted, true);
}

/* Returns the one file that a scratch folder holds, or NULL. */
static char *only_file(const char *folder)
{
    g_autoptr(GDir) dir = g_dir_open(scratch_path(folder), 0, NULL);
    const char *name = dir != NULL ? g_dir_read_name(dir) : NULL;
    g_autofree char *path =
        name != NULL ? g_build_filename(scratch_path(folder), name, NULL) : NULL;

    return path != NULL && g_dir_read_name(dir) == NULL ? g_steal_pointer(&path) : NULL;
}

static void test_the_machine_is_measured_once_and_in_another_process(void)
{
    static const char cache[] = "BREAKEVEN_CACHE_DIR=@measured";
    Calibration gpu = machine(GPU);
    g_autofree char *text = calibration_to_text(&gpu);

    REQUIRE(build_chooser());
    CU_ASSERT(chooses(cache, "100", BE_ON_ONE_CORE) && chooses(cache, "1e6", BE_ON_THREADS));
    CU_ASSERT_FALSE(g_file_test(scratch_path("measured"), G_FILE_TEST_EXISTS));
    CU_ASSERT(chooses(cache, "1e12", BE_ON_THREADS));

    g_autofree char *path = only_file("measured/calibrations");
    REQUIRE(path != NULL);
    g_autofree char *measured = read_text(path);
    ASSERT_CONTAINS(measured, "kind=cpu");

    CU_ASSERT(g_file_set_contents(path, text, -1, NULL) && chooses(cache, "1e12", BE_ON_DEVICE));
    CU_ASSERT(g_file_set_contents(path, text, (gssize)strlen(text) - 30, NULL) &&
              chooses(cache, "1e12", BE_ON_THREADS));
    CU_ASSERT_FALSE(g_file_test(path, G_FILE_TEST_EXISTS));
}

static void test_trouble_means_no_device(void)
{
    REQUIRE(build_chooser());
    scratch_write("gpu.ini", GPU);
    scratch_write("bad.ini", GPU "width = -1\n");
    CU_ASSERT(chooses("BREAKEVEN_CALIBRATION=@gpu.ini", "1e12", BE_ON_DEVICE));
    CU_ASSERT(chooses("BREAKEVEN_CALIBRATION=@gpu.ini", "nan", BE_ON_ONE_CORE));
    CU_ASSERT(chooses("BREAKEVEN_CALIBRATION=@bad.ini", "1e12", BE_ON_THREADS));
    CU_ASSERT(chooses("BREAKEVEN_CACHE_DIR=@gpu.ini/below", "1e12", BE_ON_THREADS));
    CU_ASSERT(chooses("BREAKEVEN_CACHE_DIR=@failed BREAKEVEN_MEMORY=odd", "1e12", BE_ON_THREADS));

    g_autofree char *path = only_file("failed/calibrations");
    ASSERT_CONTAINS(path, ".failed");
}

SUITE(scheduler, TEST(test_each_place_gets_the_work_that_suits_it),
      TEST(test_a_device_must_be_able_and_clearly_faster), TEST(test_work_follows_its_data),
      TEST(test_forgone_gains_pay_for_moving_and_for_setting_up),
      TEST(test_loops_follow_a_move_and_moves_that_are_undone_grow_rare),
      TEST(test_a_calibration_reads_back_and_a_bad_one_changes_nothing),
      TEST(test_the_program_times_a_device),
      TEST(test_the_machine_is_measured_once_and_in_another_process),
      TEST(test_trouble_means_no_device));
