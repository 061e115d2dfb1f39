/* Builds and runs the C++ fixtures. */
#include "tests/image/programs.h"

#include <math.h>
#include <string.h>

#define LINKING "-I" FIXTURES " -Ibuild/include -Lbuild/lib -lbreakeven -fopenmp"

bool prints_the_same(const char *text, const char *wanted)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_auto(GStrv) others = g_strsplit(wanted, "\n", -1);

    for (size_t i = 0; lines[i] != NULL && others[i] != NULL && *others[i] != '\0'; i++) {
        char *ends[2] = { NULL, NULL };
        double got = g_ascii_strtod(lines[i] + strcspn(lines[i], " "), &ends[0]);
        double right = g_ascii_strtod(others[i] + strcspn(others[i], " "), &ends[1]);

        if (!(fabs(got - right) <= 1e-5 * (1 + fabs(right))) || !g_str_equal(ends[0], ends[1])) {
            printf("line %zu is '%s', and not '%s'\n", i + 1, lines[i], others[i]);
            return false;
        }
    }
    return *wanted != '\0' && g_strv_length(lines) == g_strv_length(others);
}

Outcome *run_built(const char *environment, char **out)
{
    Outcome *ran =
        run_program("env LD_LIBRARY_PATH=build/lib %s sh -c 'exec \"$0\" >\"$1\"' @built @printed",
                    environment);

    *out = outcome_succeeded(ran) ? read_text(scratch_path("printed")) : g_strdup("");
    return ran;
}

char *output_of_original(Fixture fixture)
{
    char *out = NULL;
    g_autoptr(Outcome) built = run_program("c++ " FIXTURES "%s %s -o @built %s", fixture.name,
                                           fixture.flags, fixture.libs);
    g_autoptr(Outcome) ran = run_built("", &out);

    CU_ASSERT(outcome_succeeded(built));
    return out;
}

char *run_translated(Fixture fixture, const char *variant, const char *environment,
                     const char *wanted)
{
    g_autoptr(Run) translated =
        breakeven("translate --variant %s " FIXTURES "%s -o @translated.cpp -- %s", variant,
                  fixture.name, fixture.flags);
    g_autoptr(Outcome) built =
        run_program("c++ -Wall -Werror %s @translated.cpp -o @built " LINKING " %s", fixture.flags,
                    fixture.libs);
    g_autofree char *out = NULL;
    g_autoptr(Outcome) ran = run_built(environment, &out);

    CU_ASSERT_EQUAL(translated->status, 0);
    ASSERT_TEXT(built->err, "");
    CU_ASSERT(prints_the_same(out, wanted));
    return g_strconcat(translated->outcome->err, ran->err, NULL);
}

void check_marked_lines(const char *name, const char *marker, const char *text, const char *part)
{
    g_autofree char *path = g_strconcat(FIXTURES, name, NULL);
    g_autofree char *source = read_text(path);
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);

    CU_ASSERT_PTR_NOT_NULL(strstr(source, marker));
    for (int i = 0; lines[i] != NULL; i++) {
        const char *marked = strstr(lines[i], marker);
        g_autofree char *place = g_strdup_printf("%s:%d: ", strrchr(path, '/') + 1, i + 1);
        const char *said = marked != NULL ? strstr(text, place) : NULL;
        g_autofree char *line =
            said != NULL ? g_strndup(said, strcspn(said, "\n")) : g_strdup(place);

        if (marked != NULL) {
            ASSERT_CONTAINS(line, part != NULL ? part : marked + strlen(marker));
        }
    }
}

void check_offloaded(Fixture fixture, const char *const *variants)
{
    g_autofree char *wanted = output_of_original(fixture);
    g_autoptr(Run) explained = breakeven("explain --variant %s " FIXTURES "%s -- %s", variants[0],
                                         fixture.name, fixture.flags);
    g_autofree char *path = g_strconcat(FIXTURES, fixture.name, NULL);
    g_autofree char *source = read_text(path);
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);

    check_marked_lines(fixture.name, "// offloaded", explained->outcome->out, "is offloaded");
    for (; *variants != NULL; variants++) {
        g_autofree char *said = run_translated(fixture, *variants, "", wanted);

        for (int i = 0; lines[i] != NULL; i++) {
            g_autofree char *warning = g_strdup_printf(".cpp:%d: warning: this", i + 1);

            if (strstr(lines[i], "// offloaded") != NULL && strstr(said, warning) != NULL) {
                ASSERT_TEXT(strstr(said, warning), "");
            }
        }
    }
}
