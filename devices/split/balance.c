/* Divides a step's iterations, and fits a curve to how they were divided. */
#include "devices/split/balance.h"

#include <math.h>

/* A pivot smaller than this, relative to where it began, is rounding error. */
#define LEAST_PIVOT 1e-9

int balance_workers(int threads, bool needs_manager)
{
    return needs_manager && threads > 2 ? threads - 1 : threads;
}

/* With one device, this makes α = (N·cpu − workers·dep) / (acc·workers + cpu). */
static double common_end_ns(const Costs *costs, const bool *is_used)
{
    double iterations = costs->iterations;
    double per_ns = costs->workers / costs->iteration_ns;

    for (size_t i = 0; i < costs->n_devices; i++) {
        if (is_used[i]) {
            iterations += costs->devices[i].fixed_ns / costs->devices[i].iteration_ns;
            per_ns += 1 / costs->devices[i].iteration_ns;
        }
    }
    return iterations / per_ns;
}

void balance_divide(const Costs *costs, double alphas[MAX_DEVICES])
{
    bool is_used[MAX_DEVICES] = { false };

    for (size_t i = 0; i < costs->n_devices; i++) {
        is_used[i] = isfinite(costs->devices[i].iteration_ns);
    }
    for (bool has_dropped = true; has_dropped;) {
        double end_ns = common_end_ns(costs, is_used);
        size_t least = MAX_DEVICES;

        for (size_t i = 0; i < MAX_DEVICES; i++) {
            alphas[i] = is_used[i]
                            ? (end_ns - costs->devices[i].fixed_ns) / costs->devices[i].iteration_ns
                            : 0;
            least = is_used[i] && (least == MAX_DEVICES || alphas[i] < alphas[least]) ? i : least;
        }
        has_dropped = least < MAX_DEVICES && !(alphas[least] > 1);
        if (has_dropped) {
            is_used[least] = false;
        }
    }
}

double balance_time_ns(const Costs *costs, const double alphas[MAX_DEVICES])
{
    double left = costs->iterations;
    double end_ns = 0;

    for (size_t i = 0; i < costs->n_devices; i++) {
        if (alphas[i] > 0) {
            left -= alphas[i];
            end_ns = fmax(end_ns,
                          costs->devices[i].fixed_ns + alphas[i] * costs->devices[i].iteration_ns);
        }
    }
    return fmax(end_ns, left * costs->iteration_ns / costs->workers);
}

void fit_add(Fit *fit, double x, double y, double weight)
{
    fit->most_x = fmax(fit->most_x, x);
    if (y > 0 && (fit->least_x == 0 || x < fit->least_x)) {
        fit->least_x = x;
    }
    for (size_t power = 0; power < G_N_ELEMENTS(fit->x_powers); power++) {
        fit->x_powers[power] += weight;
        if (power < G_N_ELEMENTS(fit->y_times_x_powers)) {
            fit->y_times_x_powers[power] += weight * y;
        }
        weight *= x;
    }
}

/* Gaussian elimination on the normal equations, which stops at the first term that is not
 * determined.
 */
double fit_at(const Fit *fit, double x)
{
    double rows[3][4];
    double coefficients[3] = { 0, 0, 0 };
    int n_terms = 0;

    for (int i = 0; i < 3; i++) {
        for (int k = 0; k < 4; k++) {
            rows[i][k] = k < 3 ? fit->x_powers[i + k] : fit->y_times_x_powers[i];
        }
    }
    for (; n_terms < 3 && rows[n_terms][n_terms] > LEAST_PIVOT * fit->x_powers[n_terms + n_terms];
         n_terms++) {
        for (int i = n_terms + 1; i < 3; i++) {
            double factor = rows[i][n_terms] / rows[n_terms][n_terms];

            for (int k = 0; k < 4; k++) {
                rows[i][k] -= factor * rows[n_terms][k];
            }
        }
    }
    for (int i = n_terms; i-- > 0;) {
        coefficients[i] =
            (rows[i][3] - rows[i][1] * coefficients[1] - rows[i][2] * coefficients[2]) / rows[i][i];
    }
    return coefficients[0] + x * (coefficients[1] + x * coefficients[2]);
}
