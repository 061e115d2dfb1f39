/* Generates, from patterns, the constructs that are particular to a language. */
#include "harness/fuzz/patterns.h"
#include "harness/fuzz/writer.h"

const char idiom_headers[] =
    "#include <assert.h>\n#include <complex.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
    "#ifdef _OPENMP\n#include <omp.h>\n#else\n"
    "#define omp_get_thread_num() 0\n#define omp_get_num_threads() 1\n#endif\n";

bool idiom_is_due(Writer *writer, Gene gene, bool is_parallel)
{
    return writer->audience != (is_parallel ? LANGUAGE_CSHARP : LANGUAGE_CPP) && gene != 0 &&
           choose(writer, gene, 30, 7) == 1;
}

static const char *pick(Writer *writer, Gene gene, const Patterns *patterns)
{
    return patterns->texts[choose(writer, gene, 31, patterns->count)];
}

static const char *operand(Writer *writer, Gene gene, guint slot)
{
    return term_tame(writer, term_new(writer, gene, slot, SCALAR_I32, 1), TAME_BOUND).text;
}

static void write_pattern(Writer *writer, Gene gene, const char *pattern, const char *suffix)
{
    g_autoptr(GString) text = g_string_new(pattern);

    g_string_prepend(text, "int $r = 0;\n");
    g_string_replace(text, "$for", "for (int $i = 0; $i < n; $i++)", 0);
    g_string_replace(text, "$i", "row$u", 0);
    g_string_replace(text, "$r", "result$u", 0);
    g_string_replace(text, "$u", suffix, 0);
    g_string_replace(text, "$a", operand(writer, gene, 32), 0);
    g_string_replace(text, "$b", operand(writer, gene, 33), 0);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text->str), "\n", -1);

    for (char **line = lines; *line != NULL; line++) {
        write_line(writer, "%s", *line);
    }
}

void write_sequential_idiom(Writer *writer, Gene gene)
{
    const char *suffix = fresh_name(writer, "");
    Variable result = { .name = text_of(writer, "result%s", suffix),
                        .type = SCALAR_I32,
                        .bound = ADDEND_BOUND };

    write_pattern(
        writer, gene,
        writer->audience == LANGUAGE_C
            ? pick(writer, gene, &sequential_patterns)
            : managed_patterns.texts[2 * choose(writer, gene, 31, managed_patterns.count / 2) +
                                     (writer->language == LANGUAGE_CSHARP)],
        suffix);
    g_array_append_val(writer->variables, result);
}

void write_parallel_idiom(Writer *writer, Gene gene)
{
    const char *suffix = fresh_name(writer, "");
    Lines lines = { count_lines(writer->program->text), 0 };
    Kernel kernel = { .n_outside = writer->variables->len };

    writer->kernel = &kernel;
    writer->counters[writer->n_counters++] =
        (LoopCounter){ text_of(writer, "row%s", suffix), AXIS_ROWS, false };
    write_line(writer, "{");
    write_pattern(writer, gene,
                  pick(writer, gene,
                       writer->audience == LANGUAGE_CPP   ? &filter_patterns
                       : choose(writer, gene, 34, 3) == 1 ? &nest_patterns
                                                          : &parallel_patterns),
                  suffix);
    write_line(writer, "mask = mask * 31 + (unsigned)result%s;", suffix);
    write_line(writer, "}");
    writer->kernel = NULL;
    writer->n_counters = 0;
    lines.last = count_lines(writer->program->text) - 1;
    g_array_append_val(writer->program->kernels, lines);
}
