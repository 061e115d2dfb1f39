/* The caches of built objects and programs: used when nothing changed, and never otherwise. */
#include "harness/base/paths.h"
#include "tests/support.h"

#include <string.h>
#include <unistd.h>

static void write_project(void)
{
    scratch_write("cache/k.c", "#include \"k.h\"\n#ifdef _OPENMP\n#include \"late.h\"\n#endif\n"
                               "int k(const int a[2]) { return a[0] * FACTOR; }");
    scratch_write("cache/k.h", "#define FACTOR 2\n");
    scratch_write("cache/late.h", "");
    scratch_write("cache/rules/one", "");
    scratch_write("cache/tool.sh", "echo >>\"$0.log\"\n");
    scratch_write("cache/mine.ini", "[variant]\nname = mine\ndepends = rules\n"
                                    "translate = sh {manifest_dir}/tool.sh\n"
                                    "build = {cc} {cppflags} -shared -fPIC {source} -o {output}\n");
}

/* Returns how often the tool has run so far. */
static size_t builds_after(const char *flags)
{
    g_autoptr(Run) run = breakeven(
        "BREAKEVEN_CACHE_DIR=@cache/store check @cache/k.c --variant @cache/mine.ini %s", flags);
    g_autofree char *log = read_text(scratch_path("cache/tool.sh.log"));

    CU_ASSERT(run_all_are(run, STATUS_OK, 1));
    CU_ASSERT(run_cell(run, "mine")->translate_ns > 0);
    return strlen(log);
}

static void test_any_change_makes_a_new_build(void)
{
    static const char *const changes[][2] = {
        { "cache/k.h", "#define FACTOR 3\n" },
        { "cache/late.h", "/* read only under OpenMP */\n" },
        { "cache/rules/two", "" },
        { "cache/tool.sh", "echo >>\"$0.log\" # changed\n" },
    };
    size_t count = 1;

    write_project();
    CU_ASSERT_EQUAL(builds_after(""), count);
    CU_ASSERT_EQUAL(builds_after("--seed 5"), count);
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        scratch_write(changes[i][0], changes[i][1]);
        CU_ASSERT_EQUAL(builds_after(""), ++count);
    }
    CU_ASSERT_EQUAL(builds_after("-DX=1"), ++count);
    CU_ASSERT_EQUAL(builds_after(""), count);
}

static void test_a_script_that_lists_nothing_is_run_afresh(void)
{
    static const char *const edits[] = { "s/+/+/", "s/+/-/", "s/+/+/" };

    scratch_write("hidden/k.c", "int k(const int a[2]) { return a[0] + a[1]; }");
    scratch_write("hidden/tool.sh", "sed -f \"${0%/*}/edits\" \"$1\" >out.c\n");
    scratch_write("hidden/mine.ini",
                  "[variant]\nname = mine\ntranslate = sh {manifest_dir}/tool.sh {source}\n"
                  "build = {cc} -shared -fPIC out.c -o {output}\n");
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        scratch_write("hidden/edits", edits[i]);
        g_autoptr(Run) run = breakeven("check @hidden/k.c --variant @hidden/mine.ini");

        CU_ASSERT(run_all_are(run, i == 1 ? STATUS_WRONG : STATUS_OK, 1));
    }
}

static void test_damaged_entries_are_made_again(void)
{
    const char *command = "BREAKEVEN_CACHE_DIR=@damaged check average --size mini --variant opencl";
    g_autoptr(Run) first = breakeven("%s", command);
    g_autoptr(GPtrArray) programs = paths_list(scratch_path("damaged/programs"));
    g_autoptr(Outcome) damage = run_program("find @damaged ( -name *.so -o -path */programs/* ) "
                                            "-exec truncate -s 500 {} +");
    g_autoptr(Run) second = breakeven("%s", command);

    CU_ASSERT(programs->len == 1 && outcome_succeeded(damage));
    CU_ASSERT(run_is_offloaded(first) && run_is_offloaded(second));
}

static void test_two_runs_may_fill_one_cache(void)
{
    scratch_write(
        "both.sh",
        "export BREAKEVEN_CACHE_DIR=\"$1/both\"\n"
        "check() { build/bin/breakeven check average --variant serial,opencl --out \"$1\"; }\n"
        "check \"$1/both-1\" &\n"
        "check \"$1/both-2\" && wait $!\n");
    g_autoptr(Outcome) outcome = run_program("sh @both.sh @");

    CU_ASSERT(outcome_succeeded(outcome));
}

static void test_a_cold_run_neither_reads_nor_fills_the_program_cache(void)
{
    g_autoptr(Run) run = breakeven(
        "BREAKEVEN_CACHE_DIR=@cold run average --size mini --variant opencl --cold --processes 1");

    CU_ASSERT(run_is_offloaded(run) && run_cell(run, "opencl")->cold);
    CU_ASSERT(access(scratch_path("cold/programs"), F_OK) != 0);
}

SUITE(cache, TEST(test_a_script_that_lists_nothing_is_run_afresh),
      TEST(test_any_change_makes_a_new_build), TEST(test_damaged_entries_are_made_again),
      TEST(test_two_runs_may_fill_one_cache),
      TEST(test_a_cold_run_neither_reads_nor_fills_the_program_cache));
