/* Manifests, their placeholders, and the list that --variant takes. */
#include "harness/base/template.h"
#include "harness/catalog/variant.h"
#include "tests/support.h"

#define HEAD "[variant]\nname = mine\n"

static void test_words_are_split_before_they_are_filled(void)
{
    g_autoptr(Bindings) bindings = bindings_new();
    char *words[] = { "{flags}", "{none}",   "-o{path}", "x{flags}",
                      "${path}", "{{path}}", "{a b}",    NULL };

    bindings_set_words(bindings, "flags", (char *[]){ "-O2", "-g", NULL });
    bindings_set_words(bindings, "none", NULL);
    bindings_set(bindings, "path", "my {none}; $(file)");
    g_auto(GStrv) command = template_fill_command(words, bindings);
    g_autofree char *joined = g_strjoinv("|", command);
    ASSERT_TEXT(joined, "-O2|-g|-omy {none}; $(file)|x-O2 -g|${path}|{path}|{a b}");
}

static void test_a_manifest_may_come_from_any_editor(void)
{
    const char *path = scratch_write(
        "odd.ini", "\xef\xbb\xbf; a comment\r\n [variant] \r\n\tname=\xc2\xa0\"mine\" ; me \r\n"
                   "build.10 = c\r\nbuild.2 = b 'x y' \"\\\\n\"\r\nbuild   =   a");
    g_autoptr(Manifest) manifest = manifest_load(path, NULL);

    REQUIRE(manifest != NULL && manifest->steps[STEP_BUILD]->len == 3);
    g_autofree char *second = g_strjoinv("|", manifest->steps[STEP_BUILD]->pdata[1]);
    ASSERT_TEXT(manifest->name, "mine");
    ASSERT_TEXT(second, "b|x y|\\n");
}

static void test_bad_manifests_say_what_is_wrong(void)
{
    static const char *const cases[][2] = {
        { HEAD, "needs a 'build'" },
        { "[variant]\nbuild = cc", "needs a 'name'" },
        { HEAD "biuld = cc", "unknown key 'biuld'; did you mean 'build'?" },
        { HEAD "build = cc {sorce}", "unknown placeholder 'sorce'; did you mean 'source'?" },
        { HEAD "build = cc\ninput = rust", "unknown input 'rust'; the choices are c, opencl" },
        { HEAD "build = cc\n[option]\nx = 1", "did you mean 'options'?" },
        { HEAD "build = a\nbuild = b", "the key 'build' stands twice" },
        { HEAD "build = a && b", "no shell runs it" },
        { HEAD "build = cc 'open", "in 'build': " },
        { "just some words", "bad.ini: " },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;

        CU_ASSERT_PTR_NULL(manifest_load(scratch_write("bad.ini", cases[i][0]), &error));
        ASSERT_FAILED_WITH(error, cases[i][1]);
    }
}

static void test_lists_of_values_multiply(void)
{
    const char *path =
        scratch_write("tiled.ini", HEAD "build = cc\n[options]\ntile = 8\nfuse = no\n");
    g_autofree char *list = g_strdup_printf("serial, %s:tile=[16, 32]:fuse=yes", path);
    g_autoptr(GPtrArray) variants = variants_parse(list, NULL);

    REQUIRE(variants != NULL && variants->len == 3);
    const Variant *last = variants->pdata[2];
    ASSERT_TEXT(((const Variant *)variants->pdata[1])->label, "mine:tile=16:fuse=yes");
    ASSERT_TEXT(last->label, "mine:tile=32:fuse=yes");
    ASSERT_TEXT(((const Setting *)last->manifest->options->pdata[0])->value, "32");
}

SUITE(manifest, TEST(test_words_are_split_before_they_are_filled),
      TEST(test_a_manifest_may_come_from_any_editor), TEST(test_bad_manifests_say_what_is_wrong),
      TEST(test_lists_of_values_multiply));
