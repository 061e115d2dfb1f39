/* Reads the flags that say where figures go, and puts them there. */
#include "harness/present/drawing.h"

#include "harness/base/error.h"

#include <stdio.h>
#include <string.h>

#define LEAST_INCHES 2
#define MOST_INCHES 40

void drawing_register(Drawing *drawing, Invocation *invocation)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[] = {
        { "format", 0, 0, text, (void *)&drawing->format,
          "The pictures' format (that of -o, else svg)", "svg|pdf|png" },
        { "width", 0, 0, text, (void *)&drawing->width,
          "one or two columns, or a length as in 3.5in, 84mm or 240pt (two)", "WIDTH" },
        { "output", 'o', 0, text, (void *)&drawing->output,
          "The picture's file, or a folder for all", "PATH" },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    invocation_add_flags(invocation, entries);
}

static double read_width_pt(const char *text)
{
    static const struct {
        const char *name;
        double points;
    } units[] = { { "", POINTS_PER_INCH },
                  { "in", POINTS_PER_INCH },
                  { "cm", POINTS_PER_INCH / 2.54 },
                  { "mm", POINTS_PER_INCH / 25.4 },
                  { "pt", 1 } };
    char *unit = NULL;
    double number = g_ascii_strtod(text, &unit);

    if (g_regex_match_simple("^(1|one)(-?col(umn)?)?$", text, G_REGEX_RAW, 0)) {
        return ONE_COLUMN_PT;
    }
    if (g_regex_match_simple("^(2|two)(-?col(umns?)?)?$", text, G_REGEX_RAW, 0)) {
        return TWO_COLUMNS_PT;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_str_equal(unit, units[i].name)) {
            return number * units[i].points;
        }
    }
    return 0;
}

static bool resolve_output(Drawing *drawing, GError **error)
{
    g_autofree char *name = g_path_get_basename(drawing->output);
    const char *dot = strrchr(name, '.');

    if (dot == NULL || g_str_has_suffix(drawing->output, "/") ||
        g_file_test(drawing->output, G_FILE_TEST_IS_DIR)) {
        return true;
    }
    if (!harness_check_choice("format", dot + 1, figure_formats, error)) {
        g_prefix_error(error, "-o %s: ", drawing->output);
        return false;
    }
    if (drawing->format != NULL && !g_str_equal(drawing->format, dot + 1)) {
        return harness_fail(error, "-o %s does not go with --format %s", drawing->output,
                            drawing->format);
    }
    g_free(drawing->format);
    drawing->format = g_strdup(dot + 1);
    drawing->stem = g_strndup(drawing->output, strlen(drawing->output) - strlen(dot));
    return true;
}

bool drawing_resolve(Drawing *drawing, GError **error)
{
    drawing->width_pt = read_width_pt(drawing->width != NULL ? drawing->width : "two");
    if (!(drawing->width_pt >= LEAST_INCHES * POINTS_PER_INCH &&
          drawing->width_pt <= MOST_INCHES * POINTS_PER_INCH)) {
        return harness_fail(error,
                            "--width takes one, two, or a length from %din to %din, not '%s'",
                            LEAST_INCHES, MOST_INCHES, drawing->width);
    }
    if (!harness_check_choice("format", drawing->format, figure_formats, error) ||
        (drawing->output != NULL && !resolve_output(drawing, error))) {
        return false;
    }
    drawing->format = drawing->format != NULL ? drawing->format : g_strdup(figure_formats[0]);
    return true;
}

bool drawing_write(Drawing *drawing, const GPtrArray *pages, const char *folder, const char *name,
                   GError **error)
{
    g_autofree char *stem =
        drawing->stem != NULL
            ? g_strdup(drawing->stem)
            : g_build_filename(drawing->output != NULL ? drawing->output : folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(stem);

    g_mkdir_with_parents(parent, 0777);
    for (guint i = 0; i < pages->len; i++) {
        g_autofree char *page_stem = figure_page_stem(stem, i);

        if (!figure_write(pages->pdata[i], page_stem, drawing->format, error)) {
            return false;
        }
        if (drawing->trouble == NULL &&
            figure_draw(page_stem, drawing->format, &drawing->trouble)) {
            printf("%s.%s\n", page_stem, drawing->format);
        } else {
            printf("%s.gp\n", page_stem);
        }
    }
    return true;
}

bool drawing_finish(Drawing *drawing, GError **error)
{
    return drawing->trouble == NULL ||
           harness_fail(
               error,
               "%s\nnote: the data and scripts are written; gnuplot draws each in its folder",
               drawing->trouble->message);
}

void drawing_clear(Drawing *drawing)
{
    g_clear_error(&drawing->trouble);
    g_free(drawing->stem);
    g_free(drawing->output);
    g_free(drawing->width);
    g_free(drawing->format);
}
