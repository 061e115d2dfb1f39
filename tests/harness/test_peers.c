/* The manifests of Pluto and PPCG, and the rewrites that they ask for, with stand-ins for the
 * tools. */
#include "harness/base/paths.h"
#include "tests/support.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define NESTS "tests/harness/fixtures/nests.c --size 20 "
#define PEERS "pluto,ppcg,ppcg-opencl,ppcg-cuda"

static void test_rewritten_sources_suit_each_tool_and_keep_their_values(void)
{
    g_autofree char *stand_in = paths_absolute("tests/harness/fixtures/stand-in");

    scratch_write("empty.c", "");
    scratch_write("squares.c",
                  "void squares(int n, int a[n]) { for (int i = 0; i * i < n; i++) a[i * i]++; }");
    for (const char *const *name = (const char *const[]){ "polycc", "ppcg", "nvcc", NULL };
         *name != NULL; name++) {
        CU_ASSERT_EQUAL(symlink(stand_in, scratch_path(*name)), 0);
    }
    g_autoptr(Outcome) driver = run_program("cc -shared @empty.c -o @libcuda.so.1");
    g_autoptr(Run) run = breakeven("PATH='@:%s' LD_LIBRARY_PATH=@ check " NESTS "--variant " PEERS,
                                   g_getenv("PATH"));
    g_autoptr(Run) refused =
        breakeven("PATH='@:%s' check @squares.c --size 9 --variant pluto", g_getenv("PATH"));

    CU_ASSERT(outcome_succeeded(driver) && run_all_are(run, STATUS_OK, 4));
    CU_ASSERT_EQUAL(run_cell(refused, "pluto")->status, STATUS_UNSUPPORTED);
    ASSERT_CONTAINS(run_cell(refused, "pluto")->reason, "no loop nest that could be marked");
}

static void test_a_missing_tool_costs_only_its_own_cells(void)
{
    g_autoptr(Run) run = breakeven("PATH=/usr/bin:/bin check " NESTS "--variant serial," PEERS);

    CU_ASSERT(run->status == 0 && run_cell(run, "serial")->status == STATUS_OK);
    CU_ASSERT_EQUAL(run_cell(run, "ppcg-cuda")->status, STATUS_UNAVAILABLE);
    ASSERT_CONTAINS(run_cell(run, "pluto")->reason, "cannot find 'polycc'; build Pluto from");
}

SUITE(peers, TEST(test_rewritten_sources_suit_each_tool_and_keep_their_values),
      TEST(test_a_missing_tool_costs_only_its_own_cells));
