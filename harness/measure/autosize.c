/* Finds the size at which ten serial rounds take 2 to 10 seconds, the protocol of Hybrid.Parallel.
 */
#include "harness/measure/autosize.h"

#include "harness/base/error.h"
#include "harness/base/process.h"
#include "harness/job/data.h"
#include "harness/measure/trial.h"
#include "harness/platform/machine.h"
#include "results/base/columns.h"
#include "signature/search.h"

#include <math.h>
#include <stdio.h>

/* For one call. The search stops well inside the range, which leaves room for noise. */
#define LEAST_NS 2e8
#define GOOD_FROM_NS 2.8e8
#define AIM_NS 4e8
#define GOOD_TO_NS 7e8
#define MOST_NS 1e9

#define FIRST_N 4
#define MAX_TRIALS 24
#define MAX_GROWTH 16

typedef struct {
    int64_t n;
    double call_ns;
} Point;

/* Returns NULL where there is no valid size near `n`, or it would take most of the memory. */
static Size *size_near(const Signature *signature, int64_t n)
{
    SizeChoice choice = size_choose_number(signature, n);
    g_autofree Size *size =
        search_valid_size(signature, &choice) ? size_resolve(signature, &choice, NULL) : NULL;

    return size != NULL && data_peak_bytes(size) <= machine_free_bytes() / 4 * 3
               ? g_steal_pointer(&size)
               : NULL;
}

/* Follows the power law through the last two points that were too fast, while it stays below
 * `high`. */
static int64_t next_n(Point before, Point low, int64_t high)
{
    bool is_telling = before.call_ns > 2e4 && low.call_ns > before.call_ns;
    double power =
        is_telling ? log(low.call_ns / before.call_ns) / log((double)low.n / (double)before.n) : 0;
    double growth =
        is_telling ? fmin(pow(AIM_NS / low.call_ns, 1 / fmax(power, 1)), MAX_GROWTH) : 2;
    double n = ceil((double)low.n * growth);

    return n < (double)high ? (int64_t)n : (int64_t)round(sqrt((double)low.n * (double)high));
}

static double distance_from_aim(double call_ns)
{
    return fabs(log(call_ns / AIM_NS));
}

static Size *search(const Plan *plan, const Subject *subject, const Build *serial, double *best_ns)
{
    Point before = { 0, 0 };
    Point low = { 0, 0 };
    int64_t high = INT64_C(1) << 48;
    int64_t n = FIRST_N;
    Size *best = NULL;

    for (int trials = 0; trials < MAX_TRIALS && n > low.n && n < high && process_interrupt() == 0;
         n = next_n(before, low, high)) {
        g_autofree Size *size = size_near(subject->workload->signature, n);
        double call_ns = size != NULL ? trial_call_ns(plan, subject, size, serial) : NAN;

        trials += size != NULL;
        if (call_ns > 0 &&
            (best == NULL || distance_from_aim(call_ns) < distance_from_aim(*best_ns))) {
            g_free(best);
            best = g_steal_pointer(&size);
            *best_ns = call_ns;
        }
        if (call_ns < GOOD_FROM_NS || (isnan(call_ns) && best == NULL && n < 1024)) {
            before =
                low; /* a failure at a tiny size may only mean that the code needs a larger one */
            low = (Point){ n, call_ns };
        } else {
            high = n;
        }
        if ((call_ns >= GOOD_FROM_NS && call_ns <= GOOD_TO_NS) ||
            (double)high < 1.1 * (double)low.n) {
            break;
        }
    }
    return best;
}

static bool has_free_param(const Signature *signature)
{
    for (guint i = 0; i < signature->params->len; i++) {
        if (size_is_free(signature, signature->params->pdata[i])) {
            return true;
        }
    }
    return false;
}

static bool check_searchable(const Subject *subject, GError **error)
{
    const Signature *signature = subject->workload->signature;
    SizeChoice choice = size_choose_number(signature, FIRST_N);

    if (!has_free_param(signature) || subject->inputs->len > 0) {
        return harness_fail(error, "--size auto has nothing to choose: its extents are fixed, or "
                                   "given by --set or --input");
    }
    search_valid_size(signature, &choice);
    g_autofree Size *size = size_resolve(signature, &choice, error);
    return size != NULL;
}

static Size *find_size(const Plan *plan, const Subject *subject, GError **error)
{
    g_autoptr(Build) serial = build_new(subject->workload, plan->site.serial);
    double call_ns = NAN;

    if (!check_searchable(subject, error)) {
        return NULL;
    }
    if (!subject->workload->has_placeholders) {
        build_make(serial, &plan->site);
    }
    Size *size =
        serial->verdict.status == STATUS_OK ? search(plan, subject, serial, &call_ns) : NULL;
    if (size == NULL) {
        harness_fail(error,
                     "--size auto found no size at which 'serial' runs; see why with --size N");
    } else if (call_ns < LEAST_NS || call_ns > MOST_NS) {
        g_autofree char *text = size_to_text(size);

        print_warning("%s: no size that is valid and fits in memory takes 2 to 10 s for ten "
                      "serial rounds; the nearest is %s, with %s",
                      subject->workload->name, text, quantity_time(10 * call_ns).text);
    }
    return size;
}

static Size *earlier_size(const Workload *workload, const Results *earlier)
{
    const Signature *signature = workload->signature;
    SizeChoice choice = size_choose_number(signature, FIRST_N);

    for (guint i = earlier != NULL ? earlier->cells->len : 0; i-- > 0;) {
        const Result *cell = earlier->cells->pdata[i];

        if (!g_str_equal(cell->workload, workload->name)) {
            continue;
        }
        for (guint p = 0; p < signature->params->len; p++) {
            choice.values[p] = json_integer_value(
                json_object_get(cell->size, ((const Param *)signature->params->pdata[p])->name));
        }
        return size_resolve(signature, &choice, NULL);
    }
    return NULL;
}

bool autosize_add_cases(Plan *plan, const Results *earlier, GError **error)
{
    for (guint i = 0; plan->site.options->is_auto_size && i < plan->subjects->len; i++) {
        const Subject *subject = plan->subjects->pdata[i];
        Size *size = earlier_size(subject->workload, earlier);

        if (size == NULL) {
            fprintf(stderr, "finding a size for %s\n", subject->workload->name);
            size = find_size(plan, subject, error);
        }
        if (size == NULL) {
            g_prefix_error(error, "%s: ", subject->workload->name);
            return false;
        }
        plan_add_case(plan, subject, size);
    }
    return true;
}
