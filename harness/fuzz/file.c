/* Joins programs into one workload, so that a translator and its compilers start once for many. */
#include "harness/fuzz/writer.h"

/* The first is a permutation of the rows. */
const Variable fuzzed_arrays[] = {
    { "order", SCALAR_I32, 1, USE_READ, LAYOUT_FLAT, TAME_BOUND, NULL, NULL },
    { "bytes", SCALAR_U8, 2, USE_READ, LAYOUT_FLAT, 0x1p8, NULL, NULL },
    { "shorts", SCALAR_I16, 2, USE_READ, LAYOUT_RECTANGULAR, 0x1p15, NULL, NULL },
    { "a", SCALAR_I32, 2, USE_ASSIGN, LAYOUT_RECTANGULAR, TAME_BOUND, NULL, NULL },
    { "c", SCALAR_I32, 2, USE_ASSIGN, LAYOUT_RECTANGULAR, TAME_BOUND, NULL, NULL },
    { "b", SCALAR_I64, 2, USE_SUM, LAYOUT_FLAT, SUM_BOUND, NULL, NULL },
    { "u", SCALAR_U32, 2, USE_SUM, LAYOUT_FLAT, 0x1p32, NULL, NULL },
    { "p", SCALAR_U8, 2, USE_ASSIGN, LAYOUT_FLAT, 0x1p8, NULL, NULL },
    { "x", SCALAR_F32, 2, USE_ASSIGN, LAYOUT_JAGGED, TAME_BOUND, NULL, NULL },
    { "y", SCALAR_F64, 2, USE_SUM, LAYOUT_RECTANGULAR, SUM_BOUND, NULL, NULL },
    { "v", SCALAR_U32, 1, USE_SUM, LAYOUT_FLAT, 0x1p32, NULL, NULL },
    { "w", SCALAR_F32, 1, USE_ASSIGN, LAYOUT_FLAT, TAME_BOUND, NULL, NULL },
    { NULL, SCALAR_I32, 0, USE_READ, LAYOUT_FLAT, 0, NULL, NULL },
};

static const char *const openings[N_LANGUAGES] = {
    "#include <math.h>\n\n"
    "#pragma breakeven range a=-999:999 c=-999:999 b=-99999:99999 u=0:4294967295 x=-999:999 "
    "y=-999:999 w=-99:99\n"
    "#pragma breakeven tolerance 0\n\n",
    "using System;\nusing System.Threading;\n\npublic static class Fuzzed\n{\n"
    "static readonly object gate = new object();\n\n",
    "#include <cmath>\n\n",
};

static const char *const linkages[N_LANGUAGES] = { "", "public static ", "extern \"C\" " };

static const char helper[] = "static int distance(int from, int to)\n{\n"
                             "    if (from > to) return from - to;\n"
                             "    return to - from;\n}\n";

static const char initialiser[] = ")\n{\n"
                                  "    for (int i = 0; i < n; i++) {\n"
                                  "        int other = bytes[i][0] % (i + 1);\n\n"
                                  "        order[i] = order[other];\n"
                                  "        order[other] = i;\n"
                                  "        w[i] = truncf(w[i]);\n"
                                  "        for (int j = 0; j < m; j++) {\n"
                                  "            x[i][j] = truncf(x[i][j]);\n"
                                  "            y[i][j] = trunc(y[i][j]);\n"
                                  "        }\n    }\n}\n";

const char *spell_results(Language language)
{
    return (const char *[]){ "int bins[" N_BINS "], long long totals[4]",
                             "int[] bins, long[] totals",
                             "int *bins, long long *totals" }[language];
}

static void append_head(GString *out, Language language, bool is_init)
{
    g_string_append_printf(out, "\n%svoid " FUZZED "%s(int which, int n, int m", linkages[language],
                           is_init ? "_init" : "");
    for (const Variable *array = fuzzed_arrays; array->name != NULL; array++) {
        Variable parameter = *array;

        parameter.use = is_init ? USE_ASSIGN : parameter.use;
        append_parameter(out, language, &parameter);
    }
    g_string_append_printf(out, ", %s", spell_results(language));
}

char *programs_join(const GPtrArray *programs, Language language)
{
    GString *out = g_string_new(openings[language]);

    g_string_prepend(out, language == LANGUAGE_C ? idiom_headers : "");

    g_string_append(out, helper);
    for (guint i = 0; i < programs->len; i++) {
        program_shift(programs->pdata[i], count_lines(g_string_append_c(out, '\n')) + 1);
        g_string_append(out, ((const Program *)programs->pdata[i])->text->str);
    }
    append_head(out, language, false);
    g_string_append(out, ")\n{\n");
    for (guint i = 0; i < programs->len; i++) {
        g_string_append_printf(out, "    if (which == %u) %s\n", i,
                               ((const Program *)programs->pdata[i])->call);
    }
    g_string_append(out, language == LANGUAGE_CSHARP ? "}\n}\n" : "}\n");
    if (language == LANGUAGE_C) {
        append_head(out, language, true);
        g_string_append(out, initialiser);
    }
    return g_string_free(out, FALSE);
}

static const char whole_opening[] =
    "#include \"other.h\"\n\n#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n\n"
    "#define PRODUCT(a, b) ((a) * (b))\n\n"
    "static unsigned seed = 1;\nstatic unsigned long long hash;\n\n"
    "static void mix(long long value) { hash = hash * 31 + (unsigned long long)value; }\n"
    "static void show(const char *name) { printf(\"%s: %llu\\n\", name, hash); hash = 0; }\n";

static const char whole_opening_in_csharp[] =
    "static uint seed = 1;\nstatic ulong hash;\n\n"
    "static void mix(long value) { hash = hash * 31 + (ulong)value; }\n"
    "static void show(string name) { Console.WriteLine(name + \": \" + hash); hash = 0; }\n";

static const char generator[] = "static int draw(%s) { seed = seed * 1664525 + 1013904223; return "
                                "(int)((seed >> 8) %% 1999) - 999; }\n";

static void append_blocks(GString *out, const GPtrArray *programs, bool is_main)
{
    for (guint i = 0; i < programs->len; i++) {
        Program *program = programs->pdata[i];

        if (program->is_in_main == is_main) {
            program_shift(program, is_main ? count_lines(out) + 1 : 0);
            g_string_append_printf(out, "    if (which == %u) %s\n", i, program->call);
        }
    }
}

char *programs_join_whole(const GPtrArray *programs, Language language, const char *support)
{
    bool is_csharp = language == LANGUAGE_CSHARP;
    GString *out = g_string_new(language != LANGUAGE_C ? openings[language] : "");

    g_string_append(out, is_csharp ? support : whole_opening);
    g_string_append(out, language == LANGUAGE_C ? idiom_headers : "");
    g_string_append(out, is_csharp ? whole_opening_in_csharp : "");
    g_string_append_printf(out, generator, is_csharp ? "" : "void");
    g_string_append(out, helper);
    for (guint i = 0; i < programs->len; i++) {
        Program *program = programs->pdata[i];

        g_string_append_c(out, '\n');
        program_shift(program, program->is_in_main ? 0 : count_lines(out) + 1);
        g_string_append(out, program->text->str);
    }
    g_string_append_printf(out, "\n%svoid " FUZZED "(int which, %s)\n{\n", linkages[language],
                           is_csharp ? "int[] status" : "int status[1]");
    append_blocks(out, programs, false);
    g_string_append(out, "    status[0] = 0;\n}\n");
    if (!is_csharp) {
        g_string_append(out, "\nint main(int argc, char **argv)\n{\n    int which = argc > 1 ? "
                             "atoi(argv[1]) : 0;\n    int status = 1;\n\n"
                             "    " FUZZED "(which, &status);\n");
        append_blocks(out, programs, true);
        g_string_append(out, "    return status;\n");
    }
    return g_string_free(g_string_append(out, "}\n"), FALSE);
}
