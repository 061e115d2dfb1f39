/* The scheduler learns: on made-up times, and then in real processes, from spins of known length.
 */
#include "devices/model/history.h"
#include "tests/support.h"

#include <string.h>

/* What each place really takes: to start, and for each nanosecond of size. */
static const double start_ns[] = { 0, 2e4, 3e5 };
static const double slopes[] = { 8, 2, 0.1 };

/* The prediction has the device far too slow. Returns a digit for the place of each turn. */
static char *take_turns(History *history, double size_ns, unsigned count, double first_delay_ns)
{
    char *places = g_malloc0(count + 1);

    for (unsigned number = 0; number < count; number++) {
        Turn turn = { size_ns, false, number };
        Prediction prediction = { .one_core_ns = size_ns,
                                  .threads_ns = 5e3 + size_ns / 4,
                                  .device_ns = 5e4 + 3 * size_ns };

        history_correct(history, &turn, &prediction);
        BeTarget target = history_explore(history, &turn, &prediction,
                                          predict_target(&prediction, &(Regret){ 0 }));
        bool is_first = strchr(places, '0' + (int)target) == NULL;

        history_add(history, &turn, target,
                    start_ns[target] + slopes[target] * size_ns + (is_first ? first_delay_ns : 0));
        places[number] = (char)('0' + target);
    }
    return places;
}

static void test_the_break_even_is_found_by_the_tenth_turn(void)
{
    static const struct {
        double size_ns;
        char best;
    } cases[] = { { 100, '0' }, { 2e4, '1' }, { 1e6, '2' }, { 1e9, '2' } };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree History *history = g_new0(History, 1);
        g_autofree char *places = take_turns(history, cases[i].size_ns, 30, 1e9);

        CU_ASSERT_EQUAL(strspn(places + 9, (char[]){ cases[i].best, '\0' }), 21);
    }
}

static void test_a_size_learns_from_its_neighbours_and_close_calls_are_reviewed(void)
{
    g_autofree History *history = g_new0(History, 1);
    g_autofree char *first = take_turns(history, 1e6, 10, 0);
    g_autofree char *larger = take_turns(history, 4e6, 10, 0);
    g_autofree char *close = take_turns(history, 1.6e5, 40, 0);

    ASSERT_TEXT(larger, "2222222222");
    CU_ASSERT(close[31] == '2' && close[32] == '1' && close[33] == '2');
}

/* It prints the place of each turn. The device is told to be slow, and is the faster. */
static const char spinner[] =
    "#include <breakeven.h>\n#include <stdio.h>\n#include <unistd.h>\n"
    "int main(void)\n{\nstatic BeKernel kernel = { \"spin\" };\n"
    "for (int turn = 0; turn < 8; turn++) {\n"
    "BeWork work = { .operations = 1e8, .iterations = 1e6, .launches = 1, .kernel = &kernel };\n"
    "int is_on_device = be_choose(0, &work, 0, 0) == BE_ON_DEVICE;\n"
    "usleep(is_on_device ? 1000 : 40000);\nbe_chosen_done(&kernel);\nputchar(is_on_device ? 'd' : "
    "'h');\n}\n}\n";

static bool places_are(const char *settings, const char *wanted)
{
    g_autoptr(Outcome) outcome =
        run_program("env BREAKEVEN_CACHE_DIR=@learnt BREAKEVEN_CALIBRATION=@cpu.ini "
                    "LD_LIBRARY_PATH=build/lib OMP_NUM_THREADS=2 %s @spinner",
                    settings);

    return text_matches(outcome->out, wanted, true);
}

static void test_times_are_kept_by_threads_and_memory_mode(void)
{
    scratch_write("spinner.c", spinner);
    scratch_write("cpu.ini", "[device]\nkind = cpu\n[threads]\noperations_per_ns = "
                             "2\n[one_core]\noperations_per_ns = 1\n");
    g_autoptr(Outcome) built =
        run_program("cc -Ibuild/include @spinner.c -o @spinner -Lbuild/lib -lbreakeven");

    REQUIRE(outcome_succeeded(built));
    CU_ASSERT(places_are("BREAKEVEN_LEARN=no", "hhhhhhhh"));
    CU_ASSERT(places_are("BREAKEVEN_LEARN=process", "hhdddddd"));
    CU_ASSERT(places_are("", "hhdddddd"));
    CU_ASSERT(places_are("", "dddddddd"));
    CU_ASSERT(places_are("BREAKEVEN_LEARN=process", "hhdddddd"));
    CU_ASSERT(places_are("OMP_NUM_THREADS=3", "hhdddddd"));
    CU_ASSERT(places_are("BREAKEVEN_MEMORY=shared", "hhdddddd"));
}

SUITE(learning, TEST(test_the_break_even_is_found_by_the_tenth_turn),
      TEST(test_a_size_learns_from_its_neighbours_and_close_calls_are_reviewed),
      TEST(test_times_are_kept_by_threads_and_memory_mode));
