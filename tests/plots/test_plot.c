/* The figures: their values, their names, their files, and their fitness for print. */
#include "plots/kinds/kinds.h"
#include "results/record/roof.h"
#include "tests/sample.h"
#include "tests/support.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* A digit follows each sign that is written as an octal escape. */
#define ODD_VARIANT "`touch ran`@x_1 <\"1'2\\3\xc3\xa9"
#define ODD_VARIANT_XML "`touch ran`@x_1 &lt;\"1'2\\3\xc3\xa9"
#define ODD_WORKLOAD "100%d_a^{b}"

/* Two workloads at two sizes on two thread counts: something for every kind of figure. */
static void write_everything(const char *folder, const char *workload, const char *mine)
{
    for (int threads = 1; threads <= 2; threads++) {
        g_autoptr(json_t) run = sample_run("here", threads);
        g_autoptr(json_t) roofs =
            json_pack("{so so}", "on_host", roof_to_json((Roof){ 1e10, 8e10, 4e10 }), "on_device",
                      roof_to_json((Roof){ 1e11, 1e12, NAN }));

        sample_write(folder, json_incref(run));
        sample_write(folder, roof_describe(roofs, run));
        for (int64_t n = 100; n <= 200; n *= 2) {
            for (int tile = 1; tile <= 2; tile++) {
                g_autofree char *variant = g_strdup_printf("%s:tile=%d", mine, tile);
                Result *cell = sample_cell(workload, variant, n, 2000 * tile);

                cell->resized_ns = 7000;
                json_array_append_new(cell->shares, json_pack("{ss si s[ff]}", "loop", "k.c:3",
                                                              "every", 4, "offloaded", 0.5, 0.25));
                sample_write_cell(folder, cell);
                sample_write_cell(folder,
                                  sample_fail(sample_cell("beta", variant, n, 1), STATUS_WRONG));
            }
            sample_write_cell(folder, sample_cell(workload, "serial", n, 8000));
            sample_write_cell(folder, sample_cell(workload, "opencl", n, 1000));
            sample_write_cell(folder, sample_cell("beta", "serial", n, 5000));
            sample_write_cell(folder, sample_cell("beta", "opencl", n, 5000));
        }
    }
}

static char *read_figure(const char *folder, const char *name, const char *suffix)
{
    g_autofree char *path = g_strdup_printf("%s/%s.%s", folder, name, suffix);

    return read_text(scratch_path(path));
}

static void test_figures_hold_the_right_values(void)
{
    static const char *const cases[][2] = {
        { "normalised",
          " 0.25 0.243902 0.25625 NaN \"alpha\" \"n=100, threads: 1\" \"mine:tile=1\" \"ok\"" },
        { "speedup", " 8 7.80488 8.2 NaN \"alpha\"" },
        { "speedup", " 4 NaN NaN NaN \"geomean\" \"threads: 2\" \"mine:tile=1\"" },
        { "overhead", " 300 290.244 310 NaN \"alpha\"" },
        { "phases", " 0 10 20 30 40 \"alpha\"" },
        { "first", " 2000 NaN NaN 1.002e+06 \"alpha\"" },
        { "bytes", " 1600 NaN NaN 5 \"alpha\"" },
        { "launches", " 1 NaN NaN NaN \"alpha\"" },
        { "size",
          "\"alpha\" \"serial\"\n# x y low high\n 100 8000 7800 8200\n 200 8000 7800 8200\n" },
        { "size-calls", "first after a change of size\"\n# x y low high\n 100 7000 " },
        { "share", "# x y low high\n 1 50 NaN NaN\n 5 25 NaN NaN\n" },
        { "scaling", "\"alpha\" \"opencl\"\n# x y low high\n 1 8 7.80488 8.2\n 2 8 " },
        { "option", "\"alpha\" \"mine\"\n# x y low high\n 1 2000 1950 2050\n 2 4000 3900 4100\n" },
        { "roofline", "\"opencl\"\n# x y low high\n 0.25 1 NaN NaN \"alpha\"\n" },
        { "roofline", "\n 8 80 NaN NaN\n" },
        { "status", "\"beta n=200, threads: 2\" \"mine:tile=2\" \"wrong\"" },
    };

    write_everything("values", "alpha", "mine");
    g_autoptr(Run) run = breakeven("plot @values");
    CU_ASSERT_EQUAL(run->status, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *data = read_figure("values", cases[i][0], "dat");

        ASSERT_CONTAINS(data, cases[i][1]);
    }
}

static void test_every_kind_shows_names_failures_and_conditions(void)
{
    write_everything("names", ODD_WORKLOAD, ODD_VARIANT);
    g_autoptr(Run) run = breakeven("plot @names --width 12in");

    for (const Kind *kind = kinds; kind->name != NULL; kind++) {
        g_autofree char *picture = read_figure("names", kind->name, "svg");

        ASSERT_CONTAINS(picture, ODD_VARIANT_XML);
        ASSERT_CONTAINS(picture, ">" ODD_WORKLOAD);
        ASSERT_CONTAINS(picture, "wrong");
        ASSERT_CONTAINS(picture, "device: Some GPU (gpu), memory: copy");
    }
    CU_ASSERT_FALSE(g_file_test(scratch_path("names/ran"), G_FILE_TEST_EXISTS));
}

static void test_flags_select_order_and_label(void)
{
    write_everything("flags", "alpha", "mine");
    g_autoptr(Run) run = breakeven(
        "plot @flags --kind speedup --baseline opencl --variant mine:tile=[2,1] --workload alpha "
        "--label 'mine:tile=2=Ours, a=b' --label opencl=Native -o '@chosen/`a` <b.svg'");
    g_autofree char *data = read_figure("chosen", "`a` <b", "dat");
    g_autofree char *picture = read_figure("chosen", "`a` <b", "svg");

    ASSERT_CONTAINS(picture, ">speedup over Native");
    CU_ASSERT(g_regex_match_simple(
        "^[^\n]*\n[^\n]* 0.25 [^\n]*\"Ours, a=b\" \"ok\"\n[^\n]* 0.5 [^\n]*\"mine:tile=1\"", data,
        0, 0));
    CU_ASSERT(strstr(data, "beta") == NULL && strstr(data, "serial") == NULL);
}

static void test_a_script_redraws_its_figure_alone(void)
{
    write_everything("alone", "alpha", "mine");
    g_autoptr(Run) run = breakeven("plot @alone --kind size -o @alone/figures");
    g_autofree char *before = read_figure("alone/figures", "size", "svg");

    CU_ASSERT(rename(scratch_path("alone/figures"), scratch_path("moved")) == 0 &&
              remove(scratch_path("moved/size.svg")) == 0);
    g_autoptr(Outcome) redrawn = run_program("env -C @moved gnuplot size.gp");
    g_autofree char *after = read_figure("moved", "size", "svg");
    CU_ASSERT(*before != '\0' && g_str_equal(before, after));
}

static bool file_holds(const char *name, const char *part)
{
    g_autofree char *bytes = NULL;
    size_t length = 0;

    return g_file_get_contents(scratch_path(name), &bytes, &length, NULL) &&
           memmem(bytes, length, part, strlen(part)) != NULL;
}

static void test_thirty_workloads_fit_one_column_of_one_page(void)
{
    static const char *const variants[] = { "serial", "threads", "opencl",
                                            "omp",    "polly",   "graphite" };

    sample_write("print", sample_run("here", 2));
    for (guint i = 0; i < 30 * G_N_ELEMENTS(variants); i++) {
        g_autofree char *workload = g_strdup_printf("workload-%u", i / 6);

        sample_write_cell("print",
                          sample_cell(workload, variants[i % 6], 100, 1000 + 37 * (i % 11)));
    }
    g_autoptr(Run) pdf =
        breakeven("plot @print --kind speedup --baseline polly --width one -o @print/one.pdf");
    g_autoptr(Run) png = breakeven("plot @print --kind speedup --format png");
    g_autoptr(Outcome) info = run_program("pdfinfo @print/one.pdf");
    g_autoptr(Outcome) fonts = run_program("pdffonts @print/one.pdf");

    CU_ASSERT(g_regex_match_simple("Page size: +240 x [56]\\d\\d pts", info->out, 0, 0));
    CU_ASSERT(g_regex_match_simple(" yes +yes +yes ", fonts->out, 0, 0) &&
              strstr(fonts->out, " no ") == NULL);
    CU_ASSERT_FALSE(g_file_test(scratch_path("print/one-2.pdf"), G_FILE_TEST_EXISTS));
    CU_ASSERT(file_holds("print/speedup.png", "\x89PNG"));
}

/* CIE lightness, from 0 to 100. */
static double lightness(const char *colour)
{
    static const double weights[] = { 0.0722, 0.7152, 0.2126 };
    guint64 rgb = g_ascii_strtoull(colour + 1, NULL, 16);
    double luminance = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(weights); i++) {
        double part = (double)(rgb >> (8 * i) & 255) / 255;

        luminance +=
            weights[i] * (part <= 0.04045 ? part / 12.92 : pow((part + 0.055) / 1.055, 2.4));
    }
    return 116 * cbrt(luminance) - 16;
}

static void test_the_colours_differ_in_lightness(void)
{
    for (guint a = 0; a < N_COLOURS; a++) {
        for (guint b = 0; b < a; b++) {
            CU_ASSERT(fabs(lightness(series_colour(a)) - lightness(series_colour(b))) > 9);
        }
    }
}

static void test_what_is_missing_is_named(void)
{
    static const char *const cases[][2] = {
        { "--baseline polly", "the baseline 'polly' has no timing" },
        { "--kind speedpu", "did you mean 'speedup'?" },
        { "--kind size", "cannot draw 'size': it needs a workload timed at several sizes" },
        { "--kind roofline", "'run --roofline' measures them there" },
        { "--variant mien", "unknown variant 'mien'; did you mean 'mine'?" },
        { "--workload alpah", "did you mean 'alpha'?" },
        { "--label mine", "cannot read the label" },
        { "--width 3px", "--width takes one, two, or a length" },
        { "-o @a.jpg", "unknown format 'jpg'" },
        { "-o @a.pdf --format svg", "does not go with" },
    };
    g_autofree char *text = read_text("tests/results/format-1/results.jsonl");

    scratch_write("bare/results.jsonl", text);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = breakeven("plot @bare %s", cases[i][0]);

        CU_ASSERT_EQUAL(run->status, 2);
        ASSERT_CONTAINS(run->outcome->err, cases[i][1]);
    }
    g_autoptr(Run) no_gnuplot = breakeven("PATH=/nonexistent plot @bare");
    ASSERT_CONTAINS(no_gnuplot->outcome->err, "install the package gnuplot-nox");
    CU_ASSERT(file_holds("bare/normalised.gp", "plot") && file_holds("bare/status.dat", "wrong"));
}

static void test_absurd_times_are_still_drawn(void)
{
    sample_write_cell("absurd", sample_cell("w", "serial", 1, 1e300));
    sample_write_cell("absurd", sample_cell("w", "omp", 1, 1e-5));
    g_autoptr(Run) run = breakeven("plot @absurd");

    CU_ASSERT(run->status == 0 && file_holds("absurd/first.svg", "omp"));
}

static void test_an_interrupt_stops_the_drawing(void)
{
    write_everything("stopped", "alpha", "mine");
    chmod(scratch_write("stopped/gnuplot", "#!/bin/sh\necho called >>calls\nkill $PPID\n"), 0700);
    g_autoptr(Run) run = breakeven("PATH=@stopped plot @stopped");
    g_autofree char *calls = read_text(scratch_path("stopped/calls"));

    CU_ASSERT_EQUAL(run->outcome->end, END_SIGNALLED);
    ASSERT_TEXT(calls, "called\n");
}

static void test_a_roof_is_measured_once_and_kept(void)
{
    g_autoptr(Run) run = breakeven("run dot --size mini --variant serial --processes 1");
    g_autoptr(Run) first = breakeven("plot '%s' --kind roofline", run->out);
    g_autoptr(Run) second = breakeven("plot '%s' --kind roofline", run->out);
    g_autoptr(Results) results = results_load(run->out, NULL);

    REQUIRE(first->status == 0 && second->status == 0 && results->findings->len == 1);
    for (int on_device = 0; on_device <= 1; on_device++) {
        Roof roof = roof_read(roof_find(results, results->origins->pdata[1]), on_device);

        CU_ASSERT(roof.bytes_per_s > 1e7 && roof.double_flops_per_s > 1e7 &&
                  roof.float_flops_per_s > 1e7);
    }
}

/* The baseline fails on one of three workloads. */
static void write_three(const char *folder)
{
    static const char *const workloads[] = { "alpha", "beta", "gamma" };

    sample_write(folder, sample_run("here", 2));
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++) {
        Result *serial = sample_cell(workloads[i], "serial", 100, 8000);

        sample_write_cell(folder, i == 0 ? sample_fail(serial, STATUS_CRASH) : serial);
        sample_write_cell(folder, sample_cell(workloads[i], "threads", 100, 4000));
        sample_write_cell(folder, sample_cell(workloads[i], "mine", 100, 1000));
    }
}

static void test_a_selection_keeps_colours_and_says_what_it_covers(void)
{
    write_three("three");
    g_autoptr(Run) mine = breakeven("plot @three --kind speedup --variant mine -o @three/mine.svg");
    g_autoptr(Run) host =
        breakeven("plot @three --kind speedup --variant threads -o @three/host.svg");
    g_autoptr(Run) table = breakeven("export @three --format markdown --variant mine");
    g_autofree char *of_mine = read_figure("three", "mine", "gp");
    g_autofree char *of_host = read_figure("three", "host", "gp");

    CU_ASSERT(strstr(of_mine, series_colour(2)) != NULL &&
              strstr(of_mine, series_colour(1)) == NULL);
    CU_ASSERT(strstr(of_host, series_colour(1)) != NULL &&
              strstr(of_host, series_colour(2)) == NULL);
    CU_ASSERT(strstr(of_mine, "device: ") != NULL && strstr(of_host, "device: ") == NULL);
    ASSERT_CONTAINS(of_mine, "covers the 2 of 3 cases");
    ASSERT_CONTAINS(table->outcome->out, "2 of 3 cases");
}

/* Draws the overheads of five workloads, of which `n_slow` take ten times as long as `opencl`. */
static bool cuts_bars_off(const char *folder, size_t n_slow)
{
    static const char *const workloads[] = { "alpha", "beta", "gamma", "delta", "epsilon" };

    sample_write(folder, sample_run("here", 2));
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++) {
        sample_write_cell(folder, sample_cell(workloads[i], "opencl", 100, 1000));
        sample_write_cell(folder,
                          sample_cell(workloads[i], "mine", 100, i < n_slow ? 10000 : 1500));
    }
    g_autoptr(Run) run = breakeven("plot @%s --kind overhead", folder);
    g_autofree char *script = read_figure(folder, "overhead", "gp");

    CU_ASSERT_EQUAL(run->status, 0);
    return strstr(script, "bars are cut off") != NULL;
}

static void test_only_outliers_are_cut_off(void)
{
    CU_ASSERT(cuts_bars_off("one-slow", 1));
    CU_ASSERT_FALSE(cuts_bars_off("most-slow", 4));
}

SUITE(plot, TEST(test_only_outliers_are_cut_off),
      TEST(test_a_selection_keeps_colours_and_says_what_it_covers),
      TEST(test_figures_hold_the_right_values),
      TEST(test_every_kind_shows_names_failures_and_conditions),
      TEST(test_flags_select_order_and_label), TEST(test_a_script_redraws_its_figure_alone),
      TEST(test_thirty_workloads_fit_one_column_of_one_page),
      TEST(test_the_colours_differ_in_lightness), TEST(test_what_is_missing_is_named),
      TEST(test_absurd_times_are_still_drawn), TEST(test_an_interrupt_stops_the_drawing),
      TEST(test_a_roof_is_measured_once_and_kept));
