/* The installed tree, and the caches' limit. */
#include "harness/base/paths.h"
#include "tests/support.h"

#include <stdio.h>
#include <string.h>

static bool install(const char *what, const char *root)
{
    g_autoptr(Outcome) outcome = run_program("ci/package/install %s @%s", what, root);

    return outcome_succeeded(outcome) || text_matches(outcome->err, "", true);
}

static void test_an_installed_tree_works_wherever_it_is_moved(void)
{
    scratch_write("empty/.keep", "");
    REQUIRE(install("all", "first") && rename(scratch_path("first"), scratch_path("second")) == 0);
    g_autoptr(Outcome) links = run_program("find @second -type l");
    g_autoptr(Outcome) checked =
        run_program("env -C @empty @second/bin/breakeven check dot --size "
                    "mini --variant serial,opencl,omp,poly:target=cpu --strict");
    g_autoptr(Outcome) flags =
        run_program("env PKG_CONFIG_PATH=@second/lib/pkgconfig pkg-config --libs breakeven");
    g_autofree char *manual = read_text(scratch_path("second/share/man/man1/breakeven.1"));

    ASSERT_TEXT(links->out, "");
    ASSERT_CONTAINS(checked->err, "4 ok");
    ASSERT_CONTAINS(flags->out, "/second/lib");
    ASSERT_CONTAINS(manual, ".B \\-\\-base\\-ref=REV\n");

    scratch_write("second/share/breakeven/workloads/mine/mine.c", "");
    CU_ASSERT(install("remove", "second"));
    g_autoptr(Outcome) left = run_program("find @second -type f -printf %%f");
    ASSERT_TEXT(left->out, "mine.c");
}

static void test_the_harness_alone_says_what_it_lacks(void)
{
    REQUIRE(install("harness", "bare"));
    g_autoptr(Outcome) outcome = run_program(
        "@bare/bin/breakeven check dot --size mini --variant opencl,omp --out @bare/out");

    ASSERT_CONTAINS(outcome->err, "1 ok, 1 unavailable");
    ASSERT_CONTAINS(outcome->out, "built without its translators");
}

static void test_words_are_completed(void)
{
    static const char *const cases[][2] = {
        { "sw", "sweep" },
        { "run sud", "sudoku" },
        { "gate --base-w", "--base-workloads" },
        { "run --variant serial,thr", "serial,threads" },
        { "plot --kind roo", "roofline" },
        { "export --format gb", "gbench" },
    };

    scratch_write("complete",
                  ". ci/package/completion.bash; COMP_WORDS=(breakeven \"$@\"); COMP_CWORD=$#\n"
                  "_breakeven build/bin/breakeven \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; "
                  "printf %s \"${COMPREPLY[*]}\"");
    // zsh completes only in a terminal, so the words and a tab are typed into one.
    scratch_write("type",
                  "zmodload zsh/zpty; zpty terminal zsh -fi\n"
                  "zpty -w terminal 'path=(build/bin $path); autoload compinit; compinit -uD; "
                  "ours() { . ci/package/completion.zsh }; compdef ours breakeven; "
                  "show() { print -r \"<<\"${${(z)BUFFER}[-1]}\">>\"; exit }; "
                  "zle -N show; bindkey -e \"^O\" show; stty -iexten; PS1=rea\\dy'\n"
                  "zpty -r terminal text '*ready*'\n"
                  "zpty -wn terminal \"breakeven $*\"$'\\t\\C-o'\n"
                  "zpty -r terminal text '*<<*>>*'; print -rn -- ${${text##*<<}%%>>*}");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Outcome) in_bash = run_program("bash @complete %s", cases[i][0]);
        g_autoptr(Outcome) in_zsh = run_program("zsh -f @type %s", cases[i][0]);

        ASSERT_TEXT(in_bash->out, cases[i][1]);
        ASSERT_TEXT(in_zsh->out, cases[i][1]);
    }
}

static bool exists(const char *name)
{
    return g_file_test(scratch_path(name), G_FILE_TEST_EXISTS);
}

#define OLD "0123456789abcdef0123456789abcdef"

static void test_the_caches_follow_xdg_and_keep_to_their_limit(void)
{
    g_autofree char *megabyte = g_strnfill(1 << 20, 'x');

    scratch_write("xdg/breakeven/builds/" OLD "/old.so", megabyte);
    scratch_write("xdg/breakeven/programs/" OLD, megabyte);
    scratch_write("xdg/breakeven/builds/notes.txt", megabyte);
    g_autoptr(Run) roomy =
        breakeven("BREAKEVEN_CACHE_DIR= XDG_CACHE_HOME=@xdg BREAKEVEN_CACHE_LIMIT=lots check dot "
                  "--size mini --variant serial");
    CU_ASSERT(exists("xdg/breakeven/builds/" OLD));
    ASSERT_CONTAINS(roomy->outcome->err, "cannot read BREAKEVEN_CACHE_LIMIT=lots");

    g_autoptr(Run) tight =
        breakeven("BREAKEVEN_CACHE_DIR= XDG_CACHE_HOME=@xdg BREAKEVEN_CACHE_LIMIT=1.5M check dot "
                  "--size mini --variant opencl");
    g_autoptr(GPtrArray) builds = paths_list(scratch_path("xdg/breakeven/builds"));
    g_autoptr(GPtrArray) programs = paths_list(scratch_path("xdg/breakeven/programs"));
    CU_ASSERT(tight->status == 0 && !exists("xdg/breakeven/builds/" OLD) &&
              !exists("xdg/breakeven/programs/" OLD));
    /* Two variants, the reference and its guarded build, with their stamps; the lock; and the file
     * that is not ours. */
    CU_ASSERT(builds->len == 10 && programs->len == 1);
}

SUITE(install, TEST(test_an_installed_tree_works_wherever_it_is_moved),
      TEST(test_the_harness_alone_says_what_it_lacks), TEST(test_words_are_completed),
      TEST(test_the_caches_follow_xdg_and_keep_to_their_limit));
