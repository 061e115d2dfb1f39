/* `breakeven cc` in a user's own build, and `breakeven loops`. */
#include "tests/support.h"

#include <string.h>

/* Runs shell commands in a copy of the project, with the wrapper on the PATH. */
static Outcome *in_project(const char *commands)
{
    g_autofree char *script =
        g_strconcat("set -e\nunset MAKEFLAGS\nPATH=$PWD/build/bin:$PATH\n"
                    "test -d \"$1\" || cp -r tests/harness/fixtures/project \"$1\"\ncd \"$1\"\n",
                    commands, NULL);

    scratch_write("commands.sh", script);
    return run_program("sh @commands.sh @project");
}

static void test_make_builds_an_unedited_project(void)
{
    g_autoptr(Outcome) built = in_project("make CC='breakeven cc --variant omp'");
    g_autoptr(Outcome) ran = in_project("./program");
    g_autoptr(Outcome) listed = in_project("breakeven loops");
    g_autofree char *dependencies = read_text(scratch_path("project/steps.d"));

    ASSERT_CONTAINS(built->err,
                    "main.c:22:9: warning: 'omp parallel for' of line 20 runs on the host");
    ASSERT_TEXT(ran->out, "main.c 999991\n");
    ASSERT_TEXT(ran->err, "");
    CU_ASSERT(g_str_has_prefix(dependencies, "steps.o:") &&
              strstr(dependencies, "as-named") == NULL);
    ASSERT_CONTAINS(dependencies, " steps.c");
    ASSERT_CONTAINS(dependencies, "steps.h");
    ASSERT_CONTAINS(listed->out, "steps.c:18: 'omp parallel for' is offloaded");
    ASSERT_CONTAINS(listed->out,
                    "main.c:20: 'omp parallel for' runs on the host: it calls 'printf'");
    ASSERT_CONTAINS(listed->out, "2 of 3 offloaded");
}

static void test_cmake_does_too(void)
{
    g_autoptr(Outcome) built = in_project("CC='breakeven cc' cmake -S . -B made >&2\ncmake --build "
                                          "made >&2\nmade/program\nbreakeven loops");

    ASSERT_CONTAINS(built->out, "/main.c 999991\n");
    ASSERT_CONTAINS(built->out, "2 of 3 offloaded");
}

static void test_each_build_folder_keeps_its_list(void)
{
    g_autoptr(Outcome) listed =
        in_project("mkdir one two\n(cd one && breakeven cc -c ../steps.c)\n(cd two && breakeven cc "
                   "--variant omp:target=auto -c ../steps.c)\n"
                   "breakeven loops one\nbreakeven loops two");

    ASSERT_CONTAINS(listed->out, "steps.c:18: 'omp parallel for' is offloaded\n");
    ASSERT_CONTAINS(listed->out,
                    "steps.c:18: 'omp parallel for' is offloaded if that pays at run time\n");
}

static void test_each_function_has_its_own_shapes(void)
{
    scratch_write(
        "project/gather.c",
        "#pragma breakeven shape table[m]\nvoid first(int n, int m, const int *table, int *a)\n{\n"
        "#pragma omp parallel for\nfor (int i = 0; i < n; i++) a[i] = table[a[i]];\n}\n"
        "void second(int n, int m, const int *table, int *a)\n{\n#pragma breakeven shape table[2 * "
        "m]\n"
        "#pragma omp parallel for\nfor (int i = 0; i < n; i++) a[i] = table[a[i]];\n}\n");
    scratch_write("project/caller.c", "#include <stdio.h>\nvoid first(int, int, const int *, int "
                                      "*), second(int, int, const int *, int *);\n"
                                      "int main(void)\n{\nint table[] = { 3, 2, 70, 80 }, a[] = { "
                                      "0, 1 };\nfirst(2, 2, table, a);\nsecond(2, 2, table, a);\n"
                                      "printf(\"%d %d\", a[0], a[1]);\n}\n");
    g_autoptr(Outcome) ran =
        in_project("breakeven cc gather.c caller.c -o gather\n./gather\nrm gather.c");

    ASSERT_TEXT(ran->out, "80 70");
    ASSERT_TEXT(ran->err, "");
}

static void test_what_only_gcc_accepts_passes_through(void)
{
    scratch_write("nested.c",
                  "int main(void)\n{\nint a[9];\nint twice(int k) { return 2 * k; }\n"
                  "#pragma omp parallel for\nfor (int i = 0; i < 9; i++) a[i] = twice(i);\n"
                  "return a[4] - 8;\n}\n");
    g_autoptr(Outcome) built =
        in_project("breakeven cc --compiler gcc ../nested.c -o nested\n./nested");

    CU_ASSERT(outcome_succeeded(built));
    ASSERT_CONTAINS(built->err, "../nested.c: note: 'omp' compiles this file as it is");
}

static void test_the_compiler_has_the_last_word(void)
{
    scratch_write("broken.c", "int main(void) { return missing; }\n");
    g_autoptr(Outcome) plain = in_project("cc -c ../broken.c");
    g_autoptr(Outcome) wrapped = in_project("breakeven cc -c ../broken.c");
    g_autoptr(Outcome) asked = in_project("echo __STDC__ | breakeven cc -E -P -");

    CU_ASSERT_FALSE(outcome_succeeded(wrapped));
    ASSERT_TEXT(wrapped->err, plain->err);
    ASSERT_TEXT(asked->out, "1\n");
}

static void test_a_variant_has_to_translate(void)
{
    g_autoptr(Run) run = breakeven("cc --variant serial -c tests/harness/fixtures/project/steps.c");

    CU_ASSERT_EQUAL(run->status, 2);
    ASSERT_CONTAINS(run->outcome->err, "has no translate step");
}

SUITE(wrapper, TEST(test_make_builds_an_unedited_project), TEST(test_cmake_does_too),
      TEST(test_each_build_folder_keeps_its_list), TEST(test_each_function_has_its_own_shapes),
      TEST(test_what_only_gcc_accepts_passes_through), TEST(test_the_compiler_has_the_last_word),
      TEST(test_a_variant_has_to_translate));
