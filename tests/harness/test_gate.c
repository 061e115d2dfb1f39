/* Whole gates. A slow side sleeps for many times as long, so no test here is a close race. */
#include "results/gate/verdict.h"
#include "tests/support.h"

#include <string.h>

#define QUICK " --warmup 0 --rounds 1 --margin 100"

static const char napper[] =
    "#include <unistd.h>\n#ifndef NAP\n#define NAP 1000\n#define SLIP 0\n#endif\n"
    "#pragma breakeven size medium n=4\n"
    "void napper(int n, int a[n]) { usleep(NAP); a[0] += 1 + SLIP; }\n";

static Run *gate_napper(const char *flags)
{
    scratch_write("gate/napper.c", napper);
    scratch_write("gate/nap.ini",
                  "[variant]\nname = nap\ntranslate = sh -c 'sleep {pause}; exit {status}'\n"
                  "build = {cc} -DNAP={nap} -DSLIP={slip} -shared -fPIC {source} -o {output}\n"
                  "[options]\nnap = 1000\nslip = 0\npause = 0\nstatus = 0\n");
    return breakeven("BREAKEVEN_VARIANT_PATH=@gate gate @gate/napper.c" QUICK " %s", flags);
}

static char *read_output(const Run *run, const char *name)
{
    g_autofree char *path = g_build_filename(run->out, name, NULL);

    return read_text(path);
}

static void test_each_kind_of_change_gets_its_verdict(void)
{
    static const struct {
        const char *flags;
        int status;
        const char *said;
    } cases[] = {
        { "--base nap --candidate nap:nap=900", 0, "verdict: pass (1 pass" },
        { "--base nap --candidate nap:nap=20000", 1, "the candidate takes over 100% longer in" },
        { "--base nap --candidate nap:slip=1", 1,
          "the candidate is 'wrong', where the base is 'ok'" },
        { "--base nap --candidate nap:status=3", 1,
          "the candidate is 'unsupported', where the base is 'ok'" },
        { "--base nap:slip=1,nap --candidate nap:slip=2,nap", 0,
          "the base is broken already (wrong)" },
        { "--base nap --candidate nap:pause=0.06 --metric translate", 1,
          "verdict: fail (1 fail; metric: translate" },
        { "--base nap:pause=0.01 --candidate nap:nap=20000 --metric translate", 0,
          "verdict: pass" },
        { "--base nap:slip=1 --candidate nap --undecided pass", 2, "verdict: error" },
        { "--base nap:status=3 --candidate nap:status=3 --undecided pass", 2, "verdict: error" },
        { "--variant nap --time-limit 0.000001 --undecided pass", 2, "verdict: error" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = gate_napper(cases[i].flags);

        CU_ASSERT_EQUAL(run->status, cases[i].status);
        ASSERT_CONTAINS(run->outcome->out, cases[i].said);
    }
}

/* A pair takes 0.4 s, and a ruling needs six. */
static void test_an_open_verdict_exits_as_asked(void)
{
    static const char *const flags[] = { "--undecided pass", "--undecided fail", NULL, "" };

    for (int status = 0; status < (int)G_N_ELEMENTS(flags); status++) {
        if (flags[status] == NULL) {
            continue;
        }
        g_autofree char *all =
            g_strconcat("--variant nap:nap=100000 --time-limit 2 ", flags[status], NULL);
        g_autoptr(Run) run = gate_napper(all);

        CU_ASSERT_EQUAL(run->status, status);
        ASSERT_CONTAINS(run->outcome->out, "verdict: undecided");
        ASSERT_CONTAINS(run->outcome->err, "the two sides of 'nap:nap=100000' are identical");
    }
}

static void test_extra_transfers_fail_and_are_written_up(void)
{
    g_autoptr(Run) run = breakeven("gate heat --size mini --base omp:locality=no --candidate "
                                   "omp:transfers=naive --time-limit 6 "
                                   "--junit @gate/extra.xml" QUICK);
    g_autoptr(Outcome) failures =
        run_program("xmllint --xpath 'count(//testcase/failure)' @gate/extra.xml");
    g_autofree char *markdown = read_output(run, "gate.md");

    CU_ASSERT_EQUAL(run->status, 1);
    ASSERT_TEXT(failures->out, "1\n");
    ASSERT_CONTAINS(markdown, "### Breakeven gate: fail\n");
    CU_ASSERT(g_regex_match_simple(
        "^    in a warm call, uploads rose from \\d+ to \\d+, bytes uploaded rose", markdown,
        G_REGEX_MULTILINE, 0));
}

static void test_waivers_need_a_reason_and_a_cell(void)
{
    scratch_write(
        "gate/waivers",
        "\xef\xbb\xbf# Known\r\n\r\n  napper/nap:slip=1:\tthe <fix> is on its way\r\nnapp old\r\n");
    scratch_write("gate/bare", "\nnapper/nap:slip=1\n");
    g_autoptr(Run) waived =
        gate_napper("--base nap --candidate nap,nap:slip=1 --accept @gate/waivers");
    g_autoptr(Run) all = gate_napper("--base nap --candidate nap:slip=1 --accept @gate/waivers");
    g_autoptr(Run) other = gate_napper("--base nap --candidate nap:slip=10 --accept @gate/waivers");
    g_autoptr(Run) bare = gate_napper("--base nap --candidate nap:slip=1 --accept @gate/bare");

    CU_ASSERT(waived->status == 0 && other->status == 1 && bare->status == 2 && all->status == 2);
    g_autoptr(Run) report = breakeven("report '%s' -o @gate/failed.html", other->out);
    g_autofree char *page = read_text(scratch_path("gate/failed.html"));

    ASSERT_CONTAINS(page, "verdict: fail");
    ASSERT_CONTAINS(
        waived->outcome->out,
        "napper/nap:slip=1/n=4: waived\n  the <fix> is on its way\n  the candidate is 'wrong'");
    ASSERT_CONTAINS(waived->outcome->err, "waivers:4: 'napp' names no cell");
    ASSERT_CONTAINS(bare->outcome->err, "bare:2: a waiver needs a cell and a reason");
}

static void test_recorded_pairs_can_be_replayed(void)
{
    g_autoptr(Run) run = gate_napper("--variant nap --use-all-time --time-limit 3");
    g_autoptr(Run) replayed =
        breakeven("calibrate '%s' --margin 100 --slowdown 0,900 --gates 50", run->out);

    CU_ASSERT(
        g_regex_match_simple("^480 s +0% +100.0% +0.0% +0.0% .*\n480 s +900% +0.0% +0.0% +100.0% ",
                             replayed->outcome->out, G_REGEX_MULTILINE, 0));
}

static bool in_repository(const char *commands)
{
    g_autofree char *script =
        g_strconcat("set -e; git() { command git -c user.name=test -c user.email=test \"$@\"; }\n",
                    commands, NULL);

    scratch_write("toy-step", script);
    g_autoptr(Outcome) outcome = run_program("env -C @toy sh @toy-step");
    return outcome_succeeded(outcome) || text_matches(outcome->err, "", true);
}

/* A compiler, itself compiled, that puts a pause into the code that it translates. */
static bool make_toy_repository(void)
{
    g_autoptr(Outcome) removed = run_program("rm -rf @toy");

    scratch_write("toy/toycc.c", "#include <stdio.h>\nint main(int argc, char **argv) {\n"
                                 "    fprintf(fopen(argv[2], \"w\"), \"#define NAP 1000\\n#define "
                                 "SLIP 0\\n#include \\\"%s\\\"\\n\", argv[1]);\n}\n");
    scratch_write("toy/toy.ini",
                  "[variant]\nname = toy\ntranslate = {root}/toycc {source} {dir}/out.c\nbuild = "
                  "{cc} -shared -fPIC {dir}/out.c -o {output}\n");
    scratch_write("toy/kernels/napper.c", napper);
    scratch_write("toy/.gitignore", "toycc\nout\n");
    return in_repository("git init -q .; git add .; git commit -qm first; git tag first");
}

static Outcome *run_action(const char *base)
{
    g_autofree char *script = g_canonicalize_filename("ci/action/gate", NULL);

    scratch_write("toy-output", "");
    return run_program("env -C @toy GITHUB_ACTIONS=true GITHUB_OUTPUT=@toy-output "
                       "GITHUB_STEP_SUMMARY=@toy-summary GATE_WORK=kernels/napper.c "
                       "GATE_VARIANT=./toy.ini 'GATE_PREPARE=cc toycc.c -o toycc' GATE_BASE_REF=%s "
                       "'GATE_FLAGS=" QUICK "' '%s'",
                       base, script);
}

static void test_the_action_passes_a_harmless_commit_and_fails_a_slowing_one(void)
{
    REQUIRE(make_toy_repository() &&
            in_repository("echo 'int version = 2;' >>toycc.c; git commit -qam harmless"));
    g_autoptr(Outcome) harmless = run_action("first");
    REQUIRE(in_repository("sed -i s/1000/20000/ toycc.c; git commit -qam slowing"));
    g_autoptr(Outcome) slowing = run_action("HEAD~1");
    g_autofree char *verdict = read_text(scratch_path("toy-output"));
    g_autofree char *summary = read_text(scratch_path("toy-summary"));
    g_autoptr(Outcome) unknown = run_action("no-such-branch");

    CU_ASSERT(outcome_succeeded(harmless) && slowing->code == 1 && unknown->code == 2);
    CU_ASSERT_PTR_NULL(strstr(harmless->err, "identical"));
    CU_ASSERT(g_regex_match_simple("^base +/\\S+/breakeven-\\w+/toy/toycc +(\\w{12})$.*^candidate "
                                   "+/.*/toy/toycc +(?!\\1)\\w{12}$",
                                   slowing->out, G_REGEX_MULTILINE | G_REGEX_DOTALL, 0));
    ASSERT_TEXT(verdict, "verdict=fail\n");
    CU_ASSERT(g_regex_match_simple("gate: pass.*gate: fail", summary, G_REGEX_DOTALL, 0));
    ASSERT_CONTAINS(unknown->err, "cannot check out 'no-such-branch'");
    CU_ASSERT(in_repository(
        "test -z \"$(git status --porcelain)\" && test \"$(git worktree list | wc -l)\" = 1"));
}

/* The branch has been slowed since the event's base, and the pull request is harmless. */
static void test_the_action_compares_a_merge_with_its_first_parent(void)
{
    g_autofree char *script = g_canonicalize_filename("ci/action/gate", NULL);

    REQUIRE(
        make_toy_repository() &&
        in_repository("sed -i s/1000/20000/ toycc.c; git commit -qam slowing; git tag tip\n"
                      "git checkout -q first; echo >notes; git add notes; git commit -qm notes\n"
                      "git tag request; git checkout -q tip; git merge -q --no-edit request"));
    g_autoptr(Outcome) outcome = run_program(
        "env -C @toy GITHUB_REF=refs/pull/1/merge GATE_EVENT_BASE=first GATE_WORK=kernels/napper.c "
        "GATE_VARIANT=./toy.ini 'GATE_PREPARE=cc toycc.c -o toycc' 'GATE_FLAGS=" QUICK "' "
        "sh -c 'GITHUB_SHA=$(git rev-parse HEAD) \"$0\"' '%s'",
        script);

    CU_ASSERT(outcome_succeeded(outcome));
    CU_ASSERT(in_repository("grep -q \"$(git rev-parse tip)\" out/gate/results.jsonl"));
}

static Outcome *gate_in_repository(const char *flags)
{
    g_autofree char *program = g_canonicalize_filename("build/bin/breakeven", NULL);

    return run_program("env -C @toy '%s' gate kernels/napper.c --base-ref first" QUICK " %s",
                       program, flags);
}

static void test_kernels_are_gated_only_when_asked(void)
{
    REQUIRE(make_toy_repository() &&
            in_repository("sed -i 's/usleep(NAP)/usleep(20 * NAP)/' kernels/napper.c"));
    g_autoptr(Outcome) tools = gate_in_repository("--variant serial");
    g_autoptr(Outcome) kernels = gate_in_repository("--variant serial --base-workloads");
    g_autoptr(Outcome) broken =
        gate_in_repository("--variant serial --prepare 'echo no compiler; false'");

    CU_ASSERT(outcome_succeeded(tools) && kernels->code == 1 && broken->code == 1);
    ASSERT_CONTAINS(tools->err, "are identical");
    ASSERT_CONTAINS(
        broken->err,
        "cannot prepare the head: 'echo no compiler; false' exited with status 1\nno compiler");
}

SUITE(gate, TEST(test_each_kind_of_change_gets_its_verdict),
      TEST(test_an_open_verdict_exits_as_asked), TEST(test_extra_transfers_fail_and_are_written_up),
      TEST(test_waivers_need_a_reason_and_a_cell), TEST(test_recorded_pairs_can_be_replayed),
      TEST(test_the_action_passes_a_harmless_commit_and_fails_a_slowing_one),
      TEST(test_the_action_compares_a_merge_with_its_first_parent),
      TEST(test_kernels_are_gated_only_when_asked));
