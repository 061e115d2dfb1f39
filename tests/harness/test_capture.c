/* Captured calls. Each kernel asserts what main() gave it, and the variant `slip` has a fault. */
#include "tests/support.h"

#include <string.h>

#define PRELUDE                                                                                    \
    "#include <assert.h>\n#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include "   \
    "<string.h>\n#include <sys/mman.h>\n"                                                          \
    "#ifndef SLIP\n#define SLIP 0\n#endif\n"

static Run *capture(const char *text, const char *flags)
{
    g_autofree char *whole = g_strconcat(PRELUDE, text, NULL);

    scratch_write("c/p.c", whole);
    scratch_write("c/slip.ini", "[variant]\nname = slip\nbuild = {cc} {cppflags} -DSLIP=1 -shared "
                                "-fPIC {source} {extra_sources} -o {output} {libs}\n");
    return breakeven("BREAKEVEN_VARIANT_PATH=@c check @c/p.c --capture --entry 'kernel*' %s",
                     flags);
}

static void test_memory_keeps_its_structure_and_all_of_it_is_checked(void)
{
    static const char *const cases[][2] = {
        { "static void kernel_rows(int n, double **a) { assert(a[0] == a[2] - 1 && a[1][1] == "
          "0.5); a[n - 1][1] = 2 + SLIP; }\n"
          "int main(void) { double *a[3]; a[0] = calloc(3, 8); a[1] = calloc(2, 8); a[2] = a[0] + "
          "1; a[1][1] = 0.5; kernel_rows(3, a); }",
          "a[][2]" },
        { "typedef struct Node { struct Node *next; int key; float *weight; } Node;\n"
          "void kernel(Node *list) { assert(list->next->next == list); *list->next->weight += "
          "list->key + SLIP; }\n"
          "int main(void) { float w = 1; Node *b = malloc(sizeof *b), a = { b, 4 }; *b = (Node){ "
          "&a, 5, &w }; kernel(&a); }",
          "list->weight" },
        { "void kernel(int n, const int *in, int *end) { assert(in + n == end); end[-1] += in[0] + "
          "SLIP; }\n"
          "int main(int n) { int a[n + 9]; memset(a, 1, sizeof a); kernel(n + 9, a, a + n + 9); }",
          "in[9]" },
        { "static int n; double *grid; struct { int steps; double t[99]; } state;\nstatic void "
          "helper(void) { state.t[n] = grid[1] + 1 + SLIP; }\n"
          "void kernel(void) { assert(n == 3 && state.steps == 2); helper(); }\nint main(void) { n "
          "= 3; state.steps = 2; grid = calloc(2, 8); kernel(); }",
          "state.t[3]" },
        { "struct Pair { char c; double *p; float x; };\nstatic double twice(double x) { return 2 "
          "* x; }\n"
          "struct Pair kernel(struct Pair s, double (*f)(double), const char *name) { assert(*name "
          "== '.'); s.x = f(*s.p) + s.c + SLIP; return s; }\n"
          "int main(int argc, char **argv) { double v = 3; kernel((struct Pair){ 1, &v, 0 }, "
          "twice, argv[0]); }",
          ".x" },
        { "double *now, *next; void kernel(void *raw) { double *t = raw; next[0] = *t; if (!SLIP) "
          "{ t = now; now = next; next = t; } }\n"
          "int main(void) { double v = 0.5; now = calloc(1, 8); next = calloc(1, 8); kernel(&v); }",
          "&n" },
        { "void kernel(void); int main(void) { kernel(); kernel(); }\n"
          "void kernel(void) { static int calls = 4, spare[2]; static double t[3]; assert(calls++ "
          "== 4); t[2] += 1 + spare[1] + SLIP; }",
          "t[2]" },
        { "void kernel(double a[9]) { for (int i = 1 + SLIP; i < 8; i++) a[i] = (a[i - 1] + a[i + "
          "1]) / 2; }\n"
          "int main(void) { double a[9]; for (int i = 0; i < 9; i++) a[i] = i; kernel(a); }",
          "reals moved" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = capture(cases[i][0], "--variant serial,slip");

        ASSERT_TEXT(run_cell(run, "serial")->reason, "");
        CU_ASSERT_EQUAL(run_cell(run, "serial")->status, STATUS_OK);
        CU_ASSERT_EQUAL(run_cell(run, "slip")->status, STATUS_WRONG);
        ASSERT_CONTAINS(run_cell(run, "slip")->reason, cases[i][1]);
    }
}

static void test_many_globals_and_those_of_other_files_are_checked(void)
{
    g_autoptr(GString) text = g_string_new("void other(void);\n");
    g_autoptr(GString) uses = g_string_new(NULL);

    for (int i = 0; i < 90; i++) {
        g_string_append_printf(text, "%s g%d;\n", i % 2 ? "int" : "double", i);
        g_string_append_printf(uses, "g%d += %d;", i, i);
    }
    g_string_append_printf(text,
                           "void kernel(void) { %s other(); }\nextern int far;\nint main(void) { "
                           "g89 = far = 1; kernel(); }",
                           uses->str);
    scratch_write("c/other.c",
                  "#include <assert.h>\n#ifndef SLIP\n#define SLIP 0\n#endif\nint far; extern int "
                  "g89; void other(void) { assert(far == 1 && g89 == 90); far += SLIP; }");
    g_autoptr(Run) run = capture(text->str, "--extra-source @c/other.c --variant serial,slip");

    CU_ASSERT_EQUAL(run_cell(run, "serial")->status, STATUS_OK);
    CU_ASSERT_EQUAL(run_cell(run, "slip")->status, STATUS_WRONG);
}

static void test_a_later_call_is_captured_once_for_each_size(void)
{
    static const char text[] =
        "static void kernel(int n, int step, double *a)\n{\n#pragma omp parallel for\nfor (int i = "
        "0; i < n; i++) a[i] += step + 0.5;\n}\n"
        "int main(int argc, char **argv) { int n = atoi(argv[1]); double *a = calloc(n, 8); FILE "
        "*log = fopen(LOG, \"a\"); fputc('.', log); fclose(log);\n"
        "for (int step = 0; step < 4; step++) kernel(n, step, a); }";

    for (int i = 0; i < 2; i++) {
        g_autoptr(Run) run = capture(
            text, "'-DLOG=\"@log\"' --arguments {n} --size 50,100 --invocation 3 --variant omp");

        CU_ASSERT(run_is_offloaded(run) && run_cell(run, "omp")->compared == 100);
    }
    g_autofree char *log = read_text(scratch_path("log"));
    g_autoptr(Run) fixed =
        capture(text, "'-DLOG=\"@log\"' --arguments 7 --invocation 3 --variant serial");

    ASSERT_TEXT(log, "..");
    ASSERT_CONTAINS(fixed->outcome->out, "n=7,step=2");
}

static void test_what_cannot_be_captured_is_named(void)
{
    static const char *const cases[][3] = {
        { "void kernel(int *a) { *a = 1; } int main(void) { return 0; }", "",
          "'kernel' is never called" },
        { "void kernel(int *a) { *a = 1; } int main(void) { int a; kernel(&a); }", "--invocation 2",
          "is called 1 time" },
        { "void kernel1(int *a) { } void kernel2(int *a) { } int main(void) { }", "", "kernel2" },
        { "int kernel(FILE *to) { return 1; } int main(void) { kernel(stdout); }", "",
          "'to' (a FILE *) cannot be captured" },
        { "double kernel(double (*f)(double)) { return f(1); } int main(void) { kernel(sin); }", "",
          "function pointer into a library" },
        { "void kernel(int *a) { *a = 1; } int main(void) { kernel(mmap(0, 9, 3, MAP_PRIVATE | "
          "MAP_ANONYMOUS, -1, 0)); }",
          "", "mmap()" },
        { "#define COUNT static int calls; return ++calls\n"
          "int kernel(void) { COUNT; } int main(void) { kernel(); }",
          "", "static variable 'calls'" },
        { "void kernel(int *a) { *a = 1; } int main(void) { abort(); }", "",
          "did not get to the call" },
        { "void kernel(int *a) { *a = 1; } int main(void) { int a; kernel(&a); }", "--scratch b",
          "no array called 'b'" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = capture(cases[i][0], cases[i][1]);

        CU_ASSERT_EQUAL(run->status, 2);
        ASSERT_CONTAINS(run->outcome->err, cases[i][2]);
    }
}

static void test_what_cannot_be_checked_is_said(void)
{
    static const char *const cases[][2] = {
        { "int *kernel(void) { return calloc(1, 4); } int main(void) { kernel(); }",
          MARK_WEAK "the call leaves in 'return' a pointer" },
        { "void kernel(int *a) { *a *= 2; } int main(void) { int a = 0; kernel(&a); }",
          MARK_WEAK "this call changes nothing" },
        { "void kernel(int *a) { *a = rand(); } int main(void) { int a; kernel(&a); }",
          "such as rand()" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = capture(cases[i][0], "--variant serial");

        ASSERT_CONTAINS(run_cell(run, "serial")->reason, cases[i][1]);
    }
}

static void test_unfilled_globals_suggest_a_capture(void)
{
    scratch_write("g.c", "int n; void g(double a[4]) { for (int i = 0; i < n; i++) a[i] *= 2; "
                         "}\nint main(void) { double a[4] = { 1 }; n = 4; g(a); }\n");
    g_autoptr(Run) run = breakeven("check @g.c --variant serial");

    CU_ASSERT_EQUAL(run->status, 2);
    ASSERT_CONTAINS(run->outcome->err, "reads the global 'n', which nothing has filled; take it "
                                       "from the program's own main() with --capture");
}

static void test_halves_and_complex_numbers_go_through_files(void)
{
    scratch_write("z.c", "#ifndef SLIP\n#define SLIP 0\n#endif\nvoid z(int n, _Float16 k, float "
                         "_Complex w, _Float16 h[n], double _Complex c[n])\n"
                         "{ for (int i = 0; i < n; i++) { c[i] = c[i] * w + h[i]; h[i] *= k; "
                         "__imag__ c[i] += SLIP; } }\n");
    scratch_write(
        "slip.ini",
        "[variant]\nname = slip\nbuild = {cc} -DSLIP=1 -shared -fPIC {source} -o {output}\n");
    g_autoptr(Run) saving =
        breakeven("check @z.c --size 9 --variant serial,@slip.ini --save h=@h.npy --save c=@c.npy");
    g_autoptr(Run) loading =
        breakeven("check @z.c --variant serial --input h=@h.npy --input c=@c.npy");
    g_autoptr(Outcome) headers = run_program("grep -aho \"<[fc][0-9]*\" @h.npy @c.npy");

    CU_ASSERT_EQUAL(run_cell(saving, "serial")->status, STATUS_OK);
    ASSERT_CONTAINS(run_cell(saving, "slip")->reason, "c[0].im");
    CU_ASSERT(run_all_are(loading, STATUS_OK, 1) && run_cell(loading, "serial")->compared == 27);
    CU_ASSERT(g_str_has_prefix(headers->out, "<f2\n") && strstr(headers->out, "<c16\n") != NULL);
}

SUITE(capture, TEST(test_memory_keeps_its_structure_and_all_of_it_is_checked),
      TEST(test_many_globals_and_those_of_other_files_are_checked),
      TEST(test_a_later_call_is_captured_once_for_each_size),
      TEST(test_what_cannot_be_captured_is_named), TEST(test_what_cannot_be_checked_is_said),
      TEST(test_unfilled_globals_suggest_a_capture),
      TEST(test_halves_and_complex_numbers_go_through_files));
