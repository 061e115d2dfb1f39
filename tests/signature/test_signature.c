/* Reading an entry and its pragmas. */
#include "signature/size.h"
#include "tests/support.h"

/* Returns, say, "int n, in float a[4][3]", with 4 for each free size; or the error's message. */
static char *describe(const char *name, const char *text)
{
    static const char *const roles[] = { "", "in ", "out ", "scratch ", "result " };
    g_autoptr(GError) error = NULL;
    g_autoptr(Signature) signature =
        signature_read(scratch_write(name, text), &(SignatureOptions){ 0 }, &error);
    SizeChoice choice = signature != NULL ? size_choose_number(signature, 4) : (SizeChoice){ 0 };
    g_autofree Size *size = signature != NULL ? size_resolve(signature, &choice, &error) : NULL;

    if (size == NULL) {
        return g_strdup(error->message);
    }
    GString *out = g_string_new(signature->entry);
    for (int i = 0; i < size->n_arguments; i++) {
        const Argument *argument = &size->arguments[i];

        g_string_append_printf(out, "%s %s%s %s", i > 0 ? "," : ":", roles[argument->role],
                               scalar_c_name(argument->element.fields[0].type), argument->name);
        for (int dim = 0; dim < argument->rank; dim++) {
            g_string_append_printf(out, "[%zu]", argument->extents[dim]);
        }
    }
    return g_string_free(out, FALSE);
}

static void test_roles_and_shapes_come_from_the_signature(void)
{
    g_autofree char *text =
        describe("k.c", "#pragma breakeven scratch t\n"
                        "long k(int n, float s, const double a[restrict n][n + 1],\n"
                        "       short b[static 2 * n][3], char t[n > 2 ? 7 : 1]) { return 0; }");

    ASSERT_TEXT(text, "k: int n, float s, in double a[4][5], out short b[8][3], "
                      "scratch signed char t[7], result long long return");
}

static void test_macros_and_typedefs_are_seen_through(void)
{
    g_autofree char *text = describe(
        "k.c", "#include <stddef.h>\n#include <omp.h>\n"
               "#define GRID(name, rows) name[rows + PAD][WIDTH]\n#define PAD (1 + 1)\n"
               "enum { WIDTH = 6 };\ntypedef const float Pixel[4];\ntypedef unsigned Count;\n"
               "#pragma breakeven shape p[n][PAD] rows[3][n]\n"
               "void k(size_t n, Pixel GRID(a, n), Count *p, const int (*rows)[n]) {}");

    ASSERT_TEXT(text, "k: unsigned long long n, in float a[6][6][4], out unsigned p[4][2], "
                      "in int rows[3][4]");
}

static void test_entry_is_chosen_by_name_then_linkage(void)
{
    g_autofree char *named = describe("my-sum.c", "int other(void) { return 1; }\n"
                                                  "static int my_sum(void) { return 2; }");
    g_autofree char *external =
        describe("x.c", "static int helper(void) { return 1; }\n"
                        "int work(void) { return helper(); }\n"
                        "void work_init(void) {}\nint main(void) { return 0; }");
    g_autofree char *unclear =
        describe("x.c", "int a(void) { return 1; }\nint b(void) { return 2; }");

    ASSERT_TEXT(named, "my_sum: result int return");
    ASSERT_TEXT(external, "work: result int return");
    ASSERT_CONTAINS(unclear, "give --entry one of a, b");
}

static void test_pragmas_are_read_as_the_preprocessor_does(void)
{
    g_autofree char *text =
        describe("k.c", "\xef\xbb\xbf  #  pragma\tbreakeven /* why */ shape \\\r\n"
                        "    a [ n ]\\\r\n[2] // note\r\n"
                        "#if 0\r\n#pragma breakeven scratch nothing\r\n#endif\r\n"
                        "/*\r\n#pragma breakeven nonsense\r\n*/\r\n"
                        "void k(int n, float *a) {}");

    ASSERT_TEXT(text, "k: int n, out float a[4][2]");
}

static void test_errors_name_the_place_and_the_fix(void)
{
    static const char *const cases[][2] = {
        { "void k(int n, float a[n])\n{\n    a[0] = ;\n}", "k.c:3:12: error: expected expression" },
        { "void k(int n, float *a) {}", "shape of 'a' is unknown: give it with --shape 'a[n]'" },
        { "void k(int n, float **a) {}",
          "'a' of type 'float **': declare it as an array of arrays" },
        { "void k(long double x, float a[2]) {}", "'x' of type 'long double'" },
        { "union U { int i; };\nvoid k(union U u[2]) {}", "cannot make data for 'u'" },
        { "void k(const float a[2]) {}", "nothing to check" },
        { "\n#pragma breakeven scrach a\nint k(int a[2]) {}",
          "k.c:2: unknown pragma 'breakeven scrach'; did you mean 'scratch'?" },
        { "#pragma breakeven scratch tnp\nint k(int tmp[2]) {}", "did you mean 'tmp'?" },
        { "#pragma breakeven size huge n=1\nint k(int n) {}", "expected mini, small" },
        { "#pragma breakeven shape a[m]\nvoid k(int n, int *a) {}",
          "'m' in 'a[m]' is no scalar parameter" },
        { "#pragma breakeven shape a[n]\nvoid k(int n, int a[][2]) {}", "'a' has 2 dimensions" },
        { "int k(int a[2]) {}\nvoid k_init(float a[2]) {}",
          "'k_init' must take the parameters of 'k'" },
        { "void k(int n, int steps, int a[n]) {}", "'steps' has no value: give --set steps=N" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *message = describe("k.c", cases[i][0]);

        ASSERT_CONTAINS(message, cases[i][1]);
    }
}

SUITE(signature, TEST(test_roles_and_shapes_come_from_the_signature),
      TEST(test_macros_and_typedefs_are_seen_through),
      TEST(test_entry_is_chosen_by_name_then_linkage),
      TEST(test_pragmas_are_read_as_the_preprocessor_does),
      TEST(test_errors_name_the_place_and_the_fix));
