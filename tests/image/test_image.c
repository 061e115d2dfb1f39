/* The translator image: its workloads, and whole programs that have to print what they did before.
 */
#include "tests/image/programs.h"

#define OWN(name) ((Fixture){ name, "", "" })

static void test_the_workloads_are_right_and_offloaded(void)
{
    g_autoptr(Run) run =
        breakeven("check images --size small --variant image,image:stage=fragment");
    g_autoptr(Run) others =
        breakeven("check erosion convolution --size mini --variant image:target=opencl");
    g_autoptr(Run) by_hand = breakeven("check blend erosion --size mini --variant cpp,glsl");

    CU_ASSERT(run_is_offloaded(run) && run_all_are(run, STATUS_OK, 8));
    CU_ASSERT(run_is_offloaded(others) && run_all_are(by_hand, STATUS_OK, 4));
    ASSERT_TEXT(run_cell(run, "image")->target, "glsl");
    ASSERT_CONTAINS(run_cell(by_hand, "glsl")->device, "llvmpipe");
}

static void test_every_blend_mode_agrees_with_c(void)
{
    for (int mode = 0; mode <= 8; mode++) {
        g_autoptr(Run) run = breakeven(
            "check blend --set height=9,width=13,mode=%d --variant opencl,glsl,cpp,image", mode);

        CU_ASSERT(run_all_are(run, STATUS_OK, 4));
        CU_ASSERT_EQUAL(run_cell(run, "image")->counters[COUNTER_LAUNCHES], 1);
    }
}

static void test_only_the_result_of_a_chain_is_retrieved(void)
{
    const double image_bytes = sizeof(float) * 4 * 100 * 150;
    g_autoptr(Run) run = breakeven("run composite --size small --processes 1 --rounds 2 --variant "
                                   "image,image:transfers=naive");
    const Result *planned = run_cell(run, "image");

    CU_ASSERT_EQUAL(planned->counters[COUNTER_UPLOAD_BYTES], 2 * image_bytes);
#ifndef __SANITIZE_ADDRESS__ /* which replaces operator new, so that no image is known to die */
    CU_ASSERT_EQUAL(planned->counters[COUNTER_DOWNLOAD_BYTES], image_bytes);
#endif
    CU_ASSERT_EQUAL(run_cell(run, "image:transfers=naive")->counters[COUNTER_DOWNLOAD_BYTES],
                    3 * image_bytes);
    CU_ASSERT(planned->phases_ns[PHASE_UPLOAD] > 0 && planned->phases_ns[PHASE_KERNEL] > 0 &&
              planned->phases_ns[PHASE_DOWNLOAD] > 0);
}

static void test_other_peoples_classes(void)
{
    check_offloaded(OWN("styles.cpp"),
                    (const char *[]){ "image", "image:stage=fragment",
                                      "image:target=opencl:shape=gpu", "image:target=cpu", NULL });
}

static void test_statistics_planes_warps_rows_chains_and_windows(void)
{
    check_offloaded(OWN("filters.cpp"),
                    (const char *[]){ "image", "image:target=opencl", "image:target=cpu", NULL });
}

static void test_a_chain_is_one_launch(void)
{
    g_autoptr(Run) run =
        breakeven("check " FIXTURES "chain.c --size mini --variant image,image:fuse=no");
    g_autoptr(Run) explained = breakeven("explain --variant image " FIXTURES "chain.cpp");

    CU_ASSERT(run_all_are(run, STATUS_OK, 2));
    CU_ASSERT_EQUAL(run_cell(run, "image")->counters[COUNTER_LAUNCHES], 1);
    CU_ASSERT_EQUAL(run_cell(run, "image:fuse=no")->counters[COUNTER_LAUNCHES], 3);
    ASSERT_CONTAINS(explained->outcome->out, "'curved' is not stored");
}

static void test_rows_that_come_one_by_one_stay_on_the_host(void)
{
    scratch_write("rows.c", "void rows(int n, float a[n][300]) { for (int i = 0; i < n; i++) for "
                            "(int k = 0; k < 300; k++) a[i][k] *= 2; }\n");
    scratch_write("rows.cpp",
                  "void row(float *a, int n) { for (int k = 0; k < n; k++) a[k] *= 2; }\n"
                  "void (*volatile each)(float *, int) = row;\n"
                  "extern \"C\" void rows(int n, float *a) { for (int i = 0; i < n; i++) each(a + "
                  "300 * i, 300); }\n");
    g_autoptr(Run) run = breakeven("check @rows.c --size 50 --variant image");

    CU_ASSERT(run_all_are(run, STATUS_OK, 1));
    CU_ASSERT(run_cell(run, "image")->counters[COUNTER_LAUNCHES] <= 2);
}

/* The limit makes tiles of a few rows. */
static void test_spans_padding_tiles_and_a_host_that_looks_in(void)
{
    static const char *const cases[][2] = { { "image", "BREAKEVEN_GL_LIMIT=200" },
                                            { "image:stage=fragment:unswitch=no",
                                              "BREAKEVEN_GL_LIMIT=200" },
                                            { "image:target=opencl", "BREAKEVEN_MEMORY=shared" } };
    g_autofree char *wanted = output_of_original(OWN("library.cpp"));
    g_autoptr(Run) explained = breakeven("explain --variant image " FIXTURES "library.cpp");

    check_marked_lines("library.cpp", "// offloaded", explained->outcome->out, "is offloaded");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *said =
            run_translated(OWN("library.cpp"), cases[i][0], cases[i][1], wanted);

        CU_ASSERT_FALSE(g_regex_match_simple("^(blend|filters).hpp", said, G_REGEX_MULTILINE, 0));
    }
}

static void test_what_stays_on_the_host_is_right_and_explained(void)
{
    g_autofree char *wanted = output_of_original(OWN("refusals.cpp"));
    g_autofree char *said = run_translated(OWN("refusals.cpp"), "image", "", wanted);
    g_autofree char *out = NULL;
    g_autoptr(Outcome) without = run_built("__EGL_VENDOR_LIBRARY_DIRS=/nonexistent", &out);

    check_marked_lines("refusals.cpp", "// host: ", said, NULL);
    CU_ASSERT(prints_the_same(out, wanted));
    ASSERT_CONTAINS(without->err, "runs on the host: EGL ");
}

static void test_without_egl_the_glsl_targets_are_unavailable(void)
{
    g_autoptr(Run) run = breakeven(
        "__EGL_VENDOR_LIBRARY_DIRS=/nonexistent check erosion --size mini --variant image,glsl");

    CU_ASSERT(run_all_are(run, STATUS_UNAVAILABLE, 2));
    ASSERT_CONTAINS(run_cell(run, "image")->reason, "libegl-mesa0");
}

static void test_the_text_around_a_loop_is_kept(void)
{
    scratch_write("twice.hpp",
                  "\xef\xbb\xbf#pragma once\r\ntemplate <class T> void twice(T *a, int n){\r\n"
                  "  if (n > 1)\r\n#pragma GCC unroll 2\r\n  for (int i = 0; i < n; i++) a[i] *= "
                  "2; // \xc3\xa9\r\n  else *a = 7;\r\n}\r\n");
    scratch_write("mine.cpp", "#include \"twice.hpp\"\n#include \"twice.hpp\"\nextern \"C\" void "
                              "mine(int n, float *a){twice(a,n);}\n");
    scratch_write("mine.c",
                  "void mine(int n, float a[n]) { for (int i = 0; i < n; i++) a[i] *= 2; }\n");
    scratch_write("none.cpp", "int none() { return 1; }\n");
    g_autoptr(Run) run = breakeven("check @mine.c --size 999 --variant image");
    g_autoptr(Run) text = breakeven("translate --variant image @mine.cpp");
    g_autoptr(Run) passed = breakeven("translate --variant image @none.cpp");

    CU_ASSERT(run_is_offloaded(run));
    ASSERT_CONTAINS(text->outcome->out, "  for (int i = 0; i < n; i++) a[i] *= 2; // \xc3\xa9");
    ASSERT_TEXT(passed->outcome->out, "int none() { return 1; }\n");
}

/* The span of a tile or a slice has a row more than the loop reads, and a guard page follows the
 * array. */
static void test_no_more_is_uploaded_than_was_checked(void)
{
    static const char body[] =
        "for (unsigned y = 0; y < h; y++) for (unsigned x = 0; x < w; x++) {\nif (x == 0 || y + 1 "
        "== h || a[(y + 1) * w + x - 1] > 1.0f) continue;\nb[y * w + x] += 1;\n}\n}\n";
    g_autofree char *c = g_strconcat(
        "void below(unsigned h, unsigned w, const float a[h * w], float b[h * w]) {\n", body, NULL);
    g_autofree char *cpp =
        g_strconcat("extern \"C\" void below(unsigned h, unsigned w, const float *a, float *b) {\n",
                    body, NULL);

    scratch_write("below.c", c);
    scratch_write("below.cpp", cpp);
    g_autoptr(Run) run = breakeven("check @below.c --set h=5,w=3000 --variant "
                                   "image:stage=[compute,fragment],image:target=split:balance=1");

    CU_ASSERT(run_is_offloaded(run) && run_all_are(run, STATUS_OK, 3));
}

SUITE(image, TEST(test_no_more_is_uploaded_than_was_checked),
      TEST(test_the_workloads_are_right_and_offloaded), TEST(test_every_blend_mode_agrees_with_c),
      TEST(test_only_the_result_of_a_chain_is_retrieved), TEST(test_other_peoples_classes),
      TEST(test_statistics_planes_warps_rows_chains_and_windows), TEST(test_a_chain_is_one_launch),
      TEST(test_rows_that_come_one_by_one_stay_on_the_host),
      TEST(test_spans_padding_tiles_and_a_host_that_looks_in),
      TEST(test_what_stays_on_the_host_is_right_and_explained),
      TEST(test_without_egl_the_glsl_targets_are_unavailable),
      TEST(test_the_text_around_a_loop_is_kept));
