/* Runs that are cut short and resumed, and shards that are merged. */
#include "results/grid/grid.h"
#include "tests/sample.h"
#include "tests/support.h"

#include <stdio.h>
#include <string.h>

#define QUICK " --variant serial,threads --processes 1 --warmup 0 --rounds 1"
#define THREE "@work/one.c @work/two.c @work/three.c --size 5" QUICK

/* `two` kills the harness if it is told to. */
static void write_work(void)
{
    static const char *const names[] = { "one", "two", "three" };

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_strdup_printf("work/%s.c", names[i]);
        g_autofree char *text =
            g_strdup_printf("#include <signal.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
                            "void %s(int n, int a[n]) { if (%d && getenv(\"DIE\")) kill(getppid(), "
                            "SIGKILL); a[0]++; }\n",
                            names[i], i == 1);

        scratch_write(path, text);
    }
}

static guint count_cells(const char *folder)
{
    g_autoptr(Results) results = results_load(folder, NULL);

    return results != NULL && results->warning == NULL ? results->cells->len : 0;
}

static void test_a_killed_run_is_resumed(void)
{
    write_work();
    g_autoptr(Run) killed = breakeven("DIE=1 run " THREE);
    g_autofree char *path = g_build_filename(killed->out, RESULTS_FILE, NULL);
    g_autofree char *before = read_text(path);
    g_autofree char *cut = g_strconcat(before, "{\"type\":\"result\",\"worklo", NULL);

    REQUIRE(killed->status == -1 && count_cells(killed->out) == 2 &&
            g_file_set_contents(path, cut, -1, NULL));
    g_autoptr(Outcome) resumed = run_program("build/bin/breakeven run --resume '%s'", killed->out);
    g_autoptr(Outcome) again =
        run_program("build/bin/breakeven run " THREE " --resume '%s'", killed->out);
    g_autofree char *after = read_text(path);

    CU_ASSERT(outcome_succeeded(resumed) && outcome_succeeded(again) &&
              count_cells(killed->out) == 6);
    CU_ASSERT(g_str_has_prefix(after, before));
    ASSERT_CONTAINS(resumed->err, "2 cells are there already");
    ASSERT_CONTAINS(resumed->out, "3 of 3 cases");
}

/* A limit on the size of files fails a write half-way, as a full disk does. */
static void test_a_full_disk_leaves_whole_lines(void)
{
    write_work();
    g_autoptr(Run) whole = breakeven("run " THREE);
    g_autofree char *path = g_build_filename(whole->out, RESULTS_FILE, NULL);
    g_autofree char *text = read_text(path);
    g_autoptr(GString) padded = g_string_new(NULL);

    /* The workers' memory files fall under the limit too, so the file starts out larger than they
     * are. */
    g_string_append_printf(padded, "%*s\n", 16 << 20, "");
    scratch_write("full/results.jsonl", padded->str);
    g_autoptr(Outcome) full =
        run_program("prlimit --fsize=%zu build/bin/breakeven run " THREE " --out @full",
                    padded->len + strlen(text) - 1500);
    guint n_kept = count_cells(scratch_path("full"));
    g_autoptr(Outcome) resumed = run_program("build/bin/breakeven run --resume @full");

    CU_ASSERT(full->code == 2 && n_kept > 0 && n_kept < 6);
    ASSERT_CONTAINS(full->err, "--resume completes the run: cannot write");
    CU_ASSERT(outcome_succeeded(resumed) && count_cells(scratch_path("full")) == 6);
}

static void test_a_sweep_is_resumed_without_repeating_itself(void)
{
    write_work();
    g_autoptr(Run) killed = breakeven("DIE=1 sweep @work/one.c @work/two.c --from 2 --to 3" QUICK);
    g_autoptr(Outcome) resumed =
        run_program("build/bin/breakeven sweep --resume '%s'", killed->out);
    g_autoptr(Results) results = results_load(killed->out, NULL);

    CU_ASSERT(killed->results->cells->len == 4 && killed->results->findings->len == 2);
    CU_ASSERT(outcome_succeeded(resumed) && results->cells->len == 8 &&
              results->findings->len == 4);
}

static void check_refusal(const char *folder, const char *flags, const char *said)
{
    g_autoptr(Outcome) outcome =
        run_program("build/bin/breakeven run --resume '%s' %s", folder, flags);

    CU_ASSERT_EQUAL(outcome->code, 2);
    ASSERT_CONTAINS(outcome->err, said);
}

static void test_resuming_is_refused_after_a_change(void)
{
    write_work();
    g_autoptr(Run) run = breakeven("run " THREE);
    g_autofree char *path = g_build_filename(run->out, RESULTS_FILE, NULL);
    g_autofree char *text = read_text(path);
    g_autoptr(GString) moved = g_string_new(text);

    g_string_replace(moved, "\"machine\":{\"host\":\"", "\"machine\":{\"host\":\"other-", 0);
    scratch_write("moved/results.jsonl", moved->str);
    check_refusal(scratch_path("moved"), "", "the machine changed from 'machine: other-");
    check_refusal(run->out, "--memory shared",
                  "the conditions changed from 'memory: copy' to 'memory: shared'");
    check_refusal(run->out, "--seed 7", "--seed changed from 1 to 7");
    check_refusal(run->out, "--range a=1:2", "the source of 'one' changed");
    check_refusal(scratch_path("work"), "", "there is nothing to resume");
    scratch_write("work/three.c", "void three(int n, int a[n]) { a[1]++; }");
    check_refusal(run->out, "", "the source of 'three' changed");
    g_autofree char *after = read_text(path);
    ASSERT_TEXT(after, text);
}

static void test_shards_merge_once_and_whole(void)
{
    write_work();
    g_autoptr(Run) first = breakeven("run " THREE " --shard 1/2");
    g_autoptr(Run) second = breakeven("run " THREE " --shard 2/2");
    g_autoptr(Run) twin = breakeven("run " THREE " --shard 2/2");
    g_autoptr(Run) killed = breakeven("DIE=1 run " THREE " --shard 2/2");
    g_autoptr(Run) missing = breakeven("merge '%s' --out @merged", first->out);
    g_autoptr(Run) duplicated =
        breakeven("merge '%s' '%s' '%s' --out @merged", first->out, second->out, twin->out);
    g_autoptr(Run) unfinished = breakeven("merge '%s' '%s' --out @merged", first->out, killed->out);
    g_autoptr(Run) merged = breakeven("merge '%s' '%s' --out @merged", second->out, first->out);
    g_autoptr(Run) again = breakeven("merge '%s' --partial --out @merged", first->out);

    CU_ASSERT(run_all_are(first, STATUS_OK, 4) && run_all_are(second, STATUS_OK, 2));
    ASSERT_TEXT(run_cell(second, "serial")->workload, "two");
    ASSERT_CONTAINS(missing->outcome->err, "missing: shard 2/2");
    ASSERT_CONTAINS(duplicated->outcome->err, "shard 2/2 is duplicated");
    ASSERT_CONTAINS(unfinished->outcome->err, "is unfinished, with 0 of 2");
    ASSERT_CONTAINS(again->outcome->err, "holds results already");
    CU_ASSERT(missing->status == 2 && duplicated->status == 2 && merged->status == 0 &&
              count_cells(scratch_path("merged")) == 6);
}

static void test_a_merge_keeps_machines_apart(void)
{
    sample_write("here", sample_run("here", 2));
    sample_write_cell("here", sample_cell("w", "serial", 1, 1000));
    sample_write("here", json_pack("{ss si}", "type", "future", "field", 7));
    sample_write("there", sample_run("there", 2));
    sample_write_cell("there", sample_cell("w", "omp", 1, 10));
    sample_write("newer", json_pack("{ss si}", "type", "run", "format", 2));
    g_autoptr(Run) merged = breakeven("merge @here @there --out @both");
    g_autoptr(Run) exported = breakeven("export @both --columns variant,machine,speedup");
    g_autoptr(Run) newer = breakeven("merge @here @newer --out @never");
    g_autofree char *text = read_text(scratch_path("both/results.jsonl"));

    ASSERT_CONTAINS(merged->outcome->out, "2 ok, from 2 machines");
    ASSERT_TEXT(exported->outcome->out, "variant,machine,speedup\nserial,here,1\nomp,there,\n");
    ASSERT_CONTAINS(text, "{\"type\":\"future\",\"field\":7,\"machine\":{\"host\":\"here\"");
    ASSERT_CONTAINS(newer->outcome->err, "newer/results.jsonl:1: format 2 is newer");
}

SUITE(campaigns, TEST(test_a_killed_run_is_resumed),
      TEST(test_a_sweep_is_resumed_without_repeating_itself),
      TEST(test_a_full_disk_leaves_whole_lines), TEST(test_resuming_is_refused_after_a_change),
      TEST(test_shards_merge_once_and_whole), TEST(test_a_merge_keeps_machines_apart));
