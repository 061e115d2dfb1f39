/* Change points, and `history`. */
#include "results/stats/changes.h"
#include "tests/sample.h"
#include "tests/support.h"

#include <math.h>
#include <string.h>

static void test_steps_are_found_and_noise_is_not(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint n_false = 0;
    guint n_found = 0;

    for (int trial = 0; trial < 200; trial++) {
        guint step = (guint)g_rand_int_range(random, 5, 25);
        double values[30];

        for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
            values[i] = i == 2 ? NAN : g_rand_double_range(random, 95, 105) * (i == 27 ? 3 : 1);
        }
        g_autoptr(GArray) flat = changes_find(values, G_N_ELEMENTS(values));
        for (size_t i = step; i < G_N_ELEMENTS(values); i++) {
            values[i] *= 1.3;
        }
        g_autoptr(GArray) stepped = changes_find(values, G_N_ELEMENTS(values));
        const Change *change = (const Change *)stepped->data;

        n_false += flat->len;
        n_found += stepped->len == 1 && change->index == step && fabs(change->ratio - 1.3) < 0.12;
    }
    CU_ASSERT(n_false <= 4 && n_found >= 190);
}

/* The folders' names sort against their commits' dates. The machine slows at the fourth, `omp` at
 * the seventh. */
static char *write_nights(void)
{
    GString *folders = g_string_new(NULL);

    for (int night = 9; night > 0; night--) {
        g_autofree char *folder = g_strdup_printf("nights/%d", 10 - night);
        g_autofree char *commit = g_strdup_printf("c0ffee%d0000", night);
        g_autofree char *date = g_strdup_printf("2030-01-0%dT00:00:00Z", night);
        json_t *run = sample_run(folder, 2);
        double serial_ns = night >= 4 ? 2000 : 1000;

        json_object_set_new(run, "commit", json_string(commit));
        json_object_set_new(run, "commit_date", json_string(date));
        sample_write(folder, run);
        sample_write_cell(folder, sample_cell("w", "serial", 1, serial_ns));
        Result *omp = sample_cell("w", "omp", 1, serial_ns * (night >= 7 ? 0.75 : 0.5));
        sample_write_cell(folder, night == 2 ? sample_fail(omp, STATUS_CRASH) : omp);
        g_string_append_printf(folders, " @%s", folder);
    }
    return g_string_free(folders, FALSE);
}

static void test_history_follows_the_commits(void)
{
    g_autofree char *folders = write_nights();
    g_autoptr(Run) plain = breakeven("history %s -o @nights/plain.svg", folders);
    g_autoptr(Run) relative =
        breakeven("history %s --baseline serial -o @nights/relative.svg", folders);
    g_autoptr(Run) absent = breakeven("history %s --baseline polly -o @nights/absent.svg", folders);
    g_autofree char *picture = read_text(scratch_path("nights/relative.svg"));

    CU_ASSERT(plain->status == 0 && relative->status == 0 && absent->status == 2);
    ASSERT_CONTAINS(plain->outcome->out, "serial   c0ffee4  +100%");
    ASSERT_CONTAINS(relative->outcome->out, "omp      c0ffee7  +50%");
    CU_ASSERT_PTR_NULL(strstr(relative->outcome->out, "c0ffee4"));
    ASSERT_CONTAINS(picture, "omp: +50% from c0ffee7");
    ASSERT_CONTAINS(picture, "omp: crash, first at c0ffee2");
}

SUITE(history, TEST(test_steps_are_found_and_noise_is_not), TEST(test_history_follows_the_commits));
