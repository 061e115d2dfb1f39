/* What a record says of how it was made, and what becomes of a run that cannot finish. */
#include "tests/support.h"

#include <string.h>

#define SCALE "tests/harness/fixtures/scale.c"

static void test_a_record_says_how_it_was_made(void)
{
    scratch_write("made/tool", "#!/bin/sh\n[ \"$1\" != --version ] || exec echo 'Tool 4.2'\n"
                               "echo \"$1:1: warning: a dull loop\" >&2; cp \"$1\" \"$2\"\n");
    scratch_write("made/made.ini",
                  "[variant]\nname = made\ntranslate = ./tool {source} {dir}/out.c {tile}\n"
                  "build = {cc} -shared -fPIC {dir}/out.c -o {output}\n[options]\ntile = 32\n"
                  "[environment]\nTILE = {tile}\nTOOL_TOKEN = sesame\n");
    g_autoptr(Outcome) allowed = run_program("chmod +x @made/tool");

    for (int is_cached = 0; is_cached <= 1; is_cached++) {
        g_autoptr(Run) run =
            breakeven("PRIVATE=mine OMP_SCHEDULE=static OMP_PLACES=cores check " SCALE
                      " --size 9 --variant @made/made.ini:tile=8");
        const Result *cell = run_cell(run, "made:tile=8");
        const json_t *command = json_array_get(json_object_get(cell->steps, "translate"), 0);
        const json_t *tool = json_array_get(cell->tools, 0);

        ASSERT_TEXT(json_string_value(json_array_get(command, 3)), "8");
        ASSERT_TEXT(json_text_at(tool, "version"), "Tool 4.2");
        CU_ASSERT(strlen(json_text_at(tool, "sha256")) == 64 && json_array_size(cell->tools) == 2);
        ASSERT_CONTAINS(json_string_value(json_array_get(cell->warnings, 0)),
                        "warning: a dull loop");
        ASSERT_TEXT(json_text_at(cell->environment, "TILE"), "8");
        ASSERT_TEXT(json_text_at(cell->environment, "OMP_SCHEDULE"), "static");
        ASSERT_TEXT(json_text_at(cell->environment, "TOOL_TOKEN"), "(hidden)");
        CU_ASSERT(json_is_null(json_object_get(cell->environment, "OMP_PLACES")));
        CU_ASSERT_PTR_NULL(json_object_get(cell->environment, "PRIVATE"));
    }
}

static void test_a_busy_machine_is_noticed(void)
{
    scratch_write("busy.sh", "for i in $(seq \"$(nproc)\"); do (while :; do :; done) & done\n"
                             "build/bin/breakeven run matmul --variant serial --processes 2 "
                             "--out \"$1\"\n");
    g_autoptr(Outcome) outcome = run_program("sh @busy.sh @busy");
    g_autoptr(Results) results = results_load(scratch_path("busy"), NULL);

    REQUIRE(results != NULL);
    CU_ASSERT(((const Result *)results->cells->pdata[0])->busy);
    CU_ASSERT(((const Result *)results->cells->pdata[0])->other_load > 0.33);
    ASSERT_CONTAINS(outcome->out, "warning: the machine was busy with other work");
}

static void test_a_step_that_hangs_times_out(void)
{
    scratch_write("hang.ini", "[variant]\nname = hang\ntranslate = sleep 1000\nbuild = true\n");
    g_autoptr(Run) run =
        breakeven("check " SCALE " --size 9 --variant @hang.ini --build-timeout 0.2");
    g_autoptr(Run) alone = breakeven("translate " SCALE " --variant @hang.ini --build-timeout 0.2");

    CU_ASSERT(run_all_are(run, STATUS_TIMEOUT, 1) && alone->status != 0);
    ASSERT_CONTAINS(run_cell(run, "hang")->reason, "'sleep' ran out of time after 0.2 s");
    ASSERT_CONTAINS(alone->outcome->err, "ran out of time");
}

static void test_a_full_disk_leaves_no_empty_file(void)
{
    scratch_write("full.sh", "b=build/bin/breakeven; from=tests/results/format-1; mkdir \"$1\"\n"
                             "$b check " SCALE " --size 9 --variant serial --out \"$1-warm\"\n"
                             "echo kept >\"$1/old.csv\"; ulimit -f 0\n"
                             "$b check " SCALE " --size 9 --variant serial --out \"$1\" && exit 1\n"
                             "$b report $from -o \"$1/report.html\" && exit 1\n"
                             "$b export $from --format csv -o \"$1/old.csv\" && exit 1\n"
                             "$b plot $from -o \"$1\" && exit 1\n"
                             "echo \"left: $(ls \"$1\") $(cat \"$1/old.csv\")\"\n");
    g_autoptr(Outcome) outcome = run_program("sh @full.sh @full");

    ASSERT_CONTAINS(outcome->out, "left: old.csv kept\n");
}

SUITE(records, TEST(test_a_record_says_how_it_was_made), TEST(test_a_busy_machine_is_noticed),
      TEST(test_a_step_that_hangs_times_out), TEST(test_a_full_disk_leaves_no_empty_file));
