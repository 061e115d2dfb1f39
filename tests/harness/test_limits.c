/* Input past each documented limit is refused, with the cause, in little time and memory. */
#include "tests/support.h"

#define CPU_SECONDS "5"

/* A sanitizer reserves terabytes. */
#ifdef __SANITIZE_ADDRESS__
#define MEMORY_BYTES "unlimited"
#else
#define MEMORY_BYTES "1500000000"
#endif

typedef struct {
    const char *file;
    const char *parts[5]; /* the second and the fourth are repeated */
    int count;
    const char *command;
    const char *cause;
} Excess;

#define LOOP                                                                                       \
    "void k(int n, int a[n]) {\n#pragma omp parallel for\nfor (int i = 0; i < n; i++) a[i] = "
#define DIGITS                                                                                     \
    "1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32"
#define READ "check @plain.c --variant serial --input a=@"

static const Excess excesses[] = {
    { "k.c",
      { "#pragma breakeven let n = ", "(", "1", ")", "\nvoid k(int n, int a[n]) {}" },
      100000,
      "check @k.c",
      "256 terms" },
    { "k.c", { "void k(int a", "[2]", ") {}" }, 20, "check @k.c", "limited to 8 dimensions" },
    { "k.c", { "", "/* sixteen b. */" }, 4200000, "check @k.c", "64 MiB" },
    { "k.c", { LOOP, " + i", "; }" }, 3000, "translate --strict @k.c", "deep" },
    { "k.c", { LOOP, " + i", "; }" }, 3000, "translate --strict --variant poly @k.c", "deep" },
    { "k.c", { LOOP, "(", "1", ")", "; }" }, 100000, "translate @k.c", "nesting level" },
    { "a.txt", { "", "1 2 3 4 5 6 7 8 " }, 4200000, READ "a.txt", "64 MiB" },
    { "a.npy", { "\x93NUMPY\2\1\xff\xff\xff\x7f{", " " }, 100, READ "a.npy", "cannot read 'a'" },
    { "r/results.jsonl", { "{\"type\":", "[", "1", "]", "}\n\n" }, 100000, "export @r", "depth" },
    { "p.ini",
      { "[variant]\nname = p\nbuild = true\n[options]\na = 1\nb = 1\n" },
      0,
      "check @plain.c --variant @p.ini:a=[" DIGITS "]:b=[" DIGITS "]",
      "1000" },
};

static void write_excess(const Excess *excess)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(excess->parts) && excess->parts[i] != NULL; i++) {
        for (int k = 0; k < (i % 2 == 1 ? excess->count : 1); k++) {
            g_string_append(text, excess->parts[i]);
        }
    }
    scratch_write(excess->file, text->str);
}

static void test_each_excess_is_refused_under_a_cap(void)
{
    scratch_write("plain.c", "void plain(int n, int a[n]) { a[0]++; }\n");
    for (const Excess *excess = excesses; excess < excesses + G_N_ELEMENTS(excesses); excess++) {
        write_excess(excess);
        g_autoptr(Outcome) outcome = run_program("prlimit --cpu=" CPU_SECONDS " --as=" MEMORY_BYTES
                                                 " build/bin/breakeven %s",
                                                 excess->command);

        CU_ASSERT(outcome->end == END_EXITED && outcome->code >= 2);
        ASSERT_CONTAINS(outcome->err, excess->cause);
    }
}

SUITE(limits, TEST(test_each_excess_is_refused_under_a_cap));
