/* Random methods, full of jumps and of arithmetic that wraps, give on the device what they do on
 * Mono. */
#include "tests/cil/program.h"
#include "tests/omp/grammar.h"

#define N_BODIES 3
#define N_METHODS 5 /* in each */
#define N_LABELS 6

/* Every jump and loop burns fuel, so all end. A subscript is in range more often than can be
 * proved. */
static const Rule rules[] = {
    { 'E', "$X" },
    { 'E', "$K" },
    { 'E', "i" },
    { 'E', "t[$I]" },
    { 'E', "($E + $E)" },
    { 'E', "($E * $E)" },
    { 'E', "($E - $K)" },
    { 'E', "($E >> $E)" },
    { 'E', "($E << 3)" },
    { 'E', "($E / (($E & 7) + 1))" },
    { 'E', "($X % 5)" },
    { 'E', "($C ? $E : $E)" },
    { 'E', "(int)(byte)($X + $E)" },
    { 'E', "$X++" },
    { 'E', "($X = $E)" },
    { 'E', "(int)((long)$X * $E >> 20)" },
    { 'E', "System.Math.Min($E, $E)" },
    { 'K', "1" },
    { 'K', "-3" },
    { 'K', "7" },
    { 'K', "100" },
    { 'K', "own" },
    { 'I', "$X & 7" },
    { 'I', "(uint)$X % 8" },
    { 'I', "$X < 0 || $X > 7 ? 0 : $X" },
    { 'I', "($X % 4 + 4) % 8" },
    { 'I', "$X * ($X + 1) & 1" },
    { 'C', "$X < $Y" },
    { 'C', "($X & 3) == 1" },
    { 'C', "$E >= $E" },
    { 'C', "($C && $C)" },
    { 'C', "($C || $C)" },
    { 'C', "!($C)" },
    { 'C', "(uint)$X < (uint)$Y" },
    { 'S', "$X = $E;\n" },
    { 'S', "$X += $E;\n" },
    { 'S', "t[$I] ^= 0 * $X;\n" },
    { 'S', "$S$S" },
    { 'S', "if ($C) {\n$S}\n" },
    { 'S', "if ($C) {\n$S} else {\n$S}\n" },
    { 'S', "if ($C && --fuel > 0) goto $L;\n" },
    { 'S', "if ($C && $C) return $E;\n" },
    { 'S', "while ($C && --fuel > 0) {\n$B}\n" },
    { 'S', "do {\n$B} while (--fuel > 0 && $C);\n" },
    { 'S', "for ($X = 0; $X < 4 && --fuel > 0; $X++) {\n$B}\n" },
    { 'S', "switch ($X & 7) {\ncase 0: case 4:\n$Sbreak;\ncase 1:\n$Sgoto case 2;\ncase "
           "2:\n$Sbreak;\ncase 3: break;\ndefault:\n$Sbreak;\n}\n" },
    { 'B', "$S" },
    { 'B', "$Sif ($C) break;\n$B" },
    { 'B', "if ($C) {\n$Sif ($C) continue;\n}\n$B" },
    { 'B', "switch ($X & 3) {\ncase 0: continue;\ncase 1:\n$Sbreak;\ncase 2: return $Y;\n}\n$B" },
    { 'L', "l0" },
    { 'L', "l1" },
    { 'L', "l2" },
    { 'L', "l3" },
    { 'L', "l4" },
    { 'L', "l5" },
    { 0, NULL },
};

static void append_method(GString *out, GRand *random, int number)
{
    static const char *const names[] = { "a", "b", "c", "d", NULL };

    g_string_append_printf(out,
                           "static int M%d(int i, int[] t, int own) {\nint a = i, b = i * i - 40, "
                           "c = 3, d = -i, fuel = 25;\n",
                           number);
    for (int label = 0; label < N_LABELS; label++) {
        g_string_append_printf(out, "l%d:\n", label);
        grammar_expand(out, random, rules, names, "$S$S", 3);
    }
    g_string_append(out, "return a + 3 * b + 5 * c + 7 * d + fuel;\n}\n");
}

static void test_random_methods_agree(void)
{
    g_autoptr(GRand) random = grammar_random();
    g_autoptr(GString) text = g_string_new("static class Random {\n");

    for (int body = 0; body < N_BODIES; body++) {
        g_string_append_printf(text,
                               "public static void Body%d() => Check.Agrees(\"body %d\", run => {\n"
                               "int[] t = { 3, -1, 4, 0, 5, -9, 2, 1 << 30 }; var r = new int[300, "
                               "%d];\nrun(0, 300, i => {\n",
                               body, body, N_METHODS);
        for (int i = 0; i < N_METHODS; i++) {
            g_string_append_printf(text, "r[i, %d] = M%d(i - 20, t, 2000000000);\n", i,
                                   body * N_METHODS + i);
        }
        g_string_append(text, "});\nreturn r;\n});\n");
    }
    for (int i = 0; i < N_BODIES * N_METHODS; i++) {
        append_method(text, random, i);
    }
    scratch_write("Random.cs", g_string_append(text, "}\n")->str);
    REQUIRE(program_build("@Random.cs"));
    g_autoptr(Outcome) outcome = program_run("", "Random");

    ASSERT_TEXT(outcome->out, "all passed\n");
}

SUITE(cil_random, TEST(test_random_methods_agree));
