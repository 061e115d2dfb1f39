/* Machines that are not ours: their drivers, and a short visit to one. */
#include "harness/base/paths.h"
#include "tests/support.h"

#include <string.h>

static bool make_driver(const char *name, const char *source)
{
    scratch_write("driver.c", source);
    g_autoptr(Outcome) made = run_program("cc -shared -fPIC @driver.c -o @%s", name);

    return outcome_succeeded(made);
}

static void test_a_broken_driver_costs_only_its_own_devices(void)
{
    scratch_write("vendors/a.icd", "libpocl.so.2\n");
    scratch_write("vendors/b.icd", "libgone.so.1\n");
    scratch_write("vendors/c.icd", scratch_path("libcrash.so"));
    scratch_write("vendors/d.icd", scratch_path("libmute.so"));
    REQUIRE(make_driver("libcrash.so",
                        "__attribute__((constructor)) void f(void) { __builtin_trap(); }") &&
            make_driver("libmute.so", "int nothing;"));
    g_autoptr(Run) run =
        breakeven("OCL_ICD_VENDORS=@vendors check dot --size mini --variant opencl");

    CU_ASSERT(run_is_offloaded(run));
    ASSERT_CONTAINS(run->outcome->err, "libgone.so.1 cannot be loaded: libgone.so.1: cannot open");
    ASSERT_CONTAINS(run->outcome->err,
                    "libcrash.so is left out: the search for its devices was killed");
    ASSERT_CONTAINS(run->outcome->err, "libmute.so offers no platform");
}

static void test_a_vendor_s_driver_is_tried_though_no_file_registers_it(void)
{
    scratch_write("unlisted/.keep", "");
    REQUIRE(make_driver("unlisted/libamdocl64.so", "int nothing;"));
    g_autoptr(Run) found = breakeven("LD_LIBRARY_PATH=@unlisted devices");
    g_autoptr(Run) named =
        breakeven("LD_LIBRARY_PATH=@unlisted OCL_ICD_VENDORS=libpocl.so.2 devices");

    ASSERT_CONTAINS(found->outcome->out, "unlisted/libamdocl64.so offers no platform");
    ASSERT_CONTAINS(found->outcome->out, "Portable Computing Language");
    CU_ASSERT_PTR_NULL(strstr(named->outcome->out, "libamdocl64"));
}

#define STEPS "--steps sweep-heat,sweep-matmul "
#define SMALL " -- --to 20 --variant serial --processes 1 --rounds 2"

static void test_a_visit_keeps_to_its_time_and_goes_on_from_its_archive(void)
{
    gint64 start_us = g_get_monotonic_time();
    g_autoptr(Run) first = breakeven("visit --minutes 0.01 --out @stay");

    CU_ASSERT(first->status == 3 && g_get_monotonic_time() - start_us < 10LL * G_USEC_PER_SEC);
    ASSERT_CONTAINS(first->outcome->out, "polybench-large  left\n");
    g_autoptr(Run) taken = breakeven("visit --out @stay");

    ASSERT_CONTAINS(taken->outcome->err, "is in use; --resume");
    paths_remove_tree(scratch_path("stay"));
    g_autoptr(Run) second = breakeven("visit " STEPS "--resume @stay.tar.gz" SMALL);
    g_autoptr(Run) third = breakeven("visit " STEPS "--resume @stay" SMALL);
    g_autoptr(Outcome) listed = run_program("tar -tzf @stay.tar.gz");

    CU_ASSERT(second->status == 0 && third->status == 0);
    ASSERT_CONTAINS(second->outcome->err, "sweep-heat: breakeven sweep heat");
    CU_ASSERT_PTR_NULL(strstr(third->outcome->err, "breakeven sweep"));
    ASSERT_CONTAINS(listed->out, "stay/sweep-matmul/results.jsonl\n");
    ASSERT_CONTAINS(listed->out, "stay/devices.txt\n");
}

static void test_a_visit_refuses_what_it_cannot_do(void)
{
    static const char *const cases[][2] = {
        { "--minutes 0", "--minutes must be more than 0" },
        { "--steps cor", "unknown step 'cor'" },
        { "--resume @absent", "holds no visit" },
        { "--resume @bad.tar.gz", "'tar' exited" },
        { "--device nonesuch --out @none", "no device matches 'nonesuch'" },
    };

    scratch_write("bad.tar.gz", "text");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = breakeven("visit %s", cases[i][0]);

        CU_ASSERT_EQUAL(run->status, 2);
        ASSERT_CONTAINS(run->outcome->err, cases[i][1]);
    }
}

SUITE(nodes, TEST(test_a_broken_driver_costs_only_its_own_devices),
      TEST(test_a_vendor_s_driver_is_tried_though_no_file_registers_it),
      TEST(test_a_visit_keeps_to_its_time_and_goes_on_from_its_archive),
      TEST(test_a_visit_refuses_what_it_cannot_do));
