/* The check that holds the sources to their layers, on a tree of its own. */
#include "harness/base/paths.h"
#include "tests/support.h"

static Outcome *check_tree(const char *low, const char *high)
{
    g_autofree char *script = paths_absolute("ci/check-layers");

    scratch_write("tree/layers.txt", "devices:\n    devices/low\n    devices/high\n");
    scratch_write("tree/devices/low/low.h", "int low(void);\n");
    scratch_write("tree/devices/low/other.h", "#include \"devices/low/low.h\"\n");
    scratch_write("tree/devices/high/high.h", "int high(void);\n");
    scratch_write("tree/devices/low/low.c", low);
    scratch_write("tree/devices/high/high.c", high);
    scratch_write(
        "tree/run",
        "mkdir -p signature results plots harness translators obj/devices/low obj/devices/high\n"
        "for f in devices/*/*.c; do cc -I. -c $f -o obj/${f%.c}.o; done; \"$1\" obj\n");
    return run_program("env -C @tree sh run '%s'", script);
}

#define LOW "int low(void) { return 1; }\n"
#define HIGH "#include \"devices/low/low.h\"\nint high(void) { return low(); }\n"

static void test_only_a_tree_whose_uses_point_down_passes(void)
{
    static const char *const cases[][2] = {
        { LOW, "" },
        { "#include \"devices/high/high.h\"\n" LOW, "low.c may not include devices/high/high.h" },
        { "int high(void);\nint low(void) { return high(); }\n",
          "low.c may not use high of devices/high/high.c" },
        { "#include \"devices/low/other.h\"\n" LOW, "include one another in a circle" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Outcome) outcome = check_tree(cases[i][0], HIGH);

        CU_ASSERT(outcome_succeeded(outcome) == (i == 0));
        ASSERT_CONTAINS(outcome->err, cases[i][1]);
    }
}

SUITE(layers, TEST(test_only_a_tree_whose_uses_point_down_passes));
