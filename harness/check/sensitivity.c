/* The rule by which a value is right or wrong. */
#include "harness/check/sensitivity.h"

#include "harness/job/job.h"

#include <float.h>

/* A value that cancels is taken to be this part of its terms' size, so no other one gains. */
#define TERMS_SHARE 0.25

/* The error of an honest order of evaluation, over its terms' size: 16 ulps for a float. */
#define FLOAT_BACKWARD_ERROR 0x1p-19
#define DOUBLE_BACKWARD_ERROR 0x1p-35

/* Each rerun is one draw of the noise, and a variant's may be larger by these factors. */
#define ROUNDED_FACTOR 4
#define DISTURBED_FACTOR 16
#define ONE_WAY_FACTOR 2
#define INTEGER_FACTOR 2
#define HOPELESS_FACTOR 256

static double find_rms(const Argument *argument, const char *answer, int field)
{
    long double sum = 0; /* the square of a double may not fit in one */

    for (size_t index = 0; index < argument->count; index++) {
        long double size = compare_size(place_at(argument, index, field), answer);

        sum += size * size;
    }
    return (double)sqrtl(sum / (long double)MAX(argument->count, 1));
}

Sensitivity *sensitivity_new(const Argument *argument, const char *answer)
{
    Sensitivity *sensitivity = g_new0(Sensitivity, 1);

    sensitivity->argument = argument;
    sensitivity->answer = answer;
    for (int field = 0; field < argument->element.n_fields; field++) {
        sensitivity->rms[field] = find_rms(argument, answer, field);
    }
    return sensitivity;
}

void sensitivity_free(Sensitivity *sensitivity)
{
    for (Evidence evidence = 0; sensitivity != NULL && evidence < N_EVIDENCES; evidence++) {
        g_free(sensitivity->farthest[evidence]);
    }
    g_free(sensitivity);
}

static double moved(const Sensitivity *sensitivity, Evidence evidence, Place place)
{
    const char *farthest = sensitivity->farthest[evidence];

    return farthest != NULL ? compare_distance(place, farthest, sensitivity->answer) : 0;
}

static void note_rounding(Sensitivity *sensitivity, Evidence evidence, Place place, double distance)
{
    double size = fmax(compare_size(place, sensitivity->answer), sensitivity->rms[place.field]);
    double *largest = &sensitivity->reference_error[place.field];

    sensitivity->feels_rounding |=
        DISTURBED_FACTOR * distance > compare_default_tolerance(place.type) * size;
    if (evidence == EVIDENCE_WIDENED && isfinite(distance)) {
        *largest = fmax(*largest, distance);
    }
}

void sensitivity_add(Sensitivity *sensitivity, Evidence evidence, const char *values)
{
    const Argument *argument = sensitivity->argument;

    if (memcmp(values, sensitivity->answer, argument->size_bytes) == 0 &&
        evidence != EVIDENCE_WIDENED) {
        return;
    }
    if (sensitivity->farthest[evidence] == NULL) {
        sensitivity->farthest[evidence] = g_memdup2(sensitivity->answer, argument->size_bytes);
    }
    FOR_PLACES (place, argument, 0, argument->count) {
        double distance = compare_distance(place, values, sensitivity->answer);
        bool is_slope = evidence == EVIDENCE_SHIFTED;

        if (distance > moved(sensitivity, evidence, place) && (!is_slope || isfinite(distance))) {
            memcpy(sensitivity->farthest[evidence] + place.offset_bytes,
                   values + place.offset_bytes, scalar_size(place.type));
        }
        if (evidence == EVIDENCE_ROUNDED || evidence == EVIDENCE_WIDENED) {
            note_rounding(sensitivity, evidence, place, distance);
        }
    }
}

void sensitivity_count_strays(Sensitivity *sensitivity, const char *values)
{
    double error = 0;

    FOR_PLACES (place, sensitivity->argument, 0, sensitivity->argument->count) {
        sensitivity->n_strays +=
            sensitivity_judge(sensitivity, place, values, &error) >= STANDING_UNEXPLAINED;
    }
}

static double moved_by_rounding(const Sensitivity *sensitivity, Place place)
{
    return fmax(moved(sensitivity, EVIDENCE_ROUNDED, place),
                moved(sensitivity, EVIDENCE_WIDENED, place));
}

bool sensitivity_is_firm(const Sensitivity *sensitivity, Place place)
{
    return moved_by_rounding(sensitivity, place) <=
           compare_default_tolerance(place.type) * compare_size(place, sensitivity->answer);
}

/* Inputs that sit on a threshold flip when they are disturbed, though no rounding would do that. */
static double moved_by_disturbing(const Sensitivity *sensitivity, Place place)
{
    return sensitivity->feels_rounding ? moved(sensitivity, EVIDENCE_DISTURBED, place) : 0;
}

static Standing judge_integer(const Sensitivity *sensitivity, Place place, double distance)
{
    if (!sensitivity->feels_rounding) {
        return STANDING_HOPELESS;
    }
    return distance <= INTEGER_FACTOR * fmax(moved_by_rounding(sensitivity, place),
                                             moved_by_disturbing(sensitivity, place))
               ? STANDING_SENSITIVE
               : STANDING_UNEXPLAINED;
}

/* The reference may happen to be exact at one place, and its neighbours then show what is usual. */
static double allowed_from_widened(const Sensitivity *sensitivity, Place place)
{
    double own = moved(sensitivity, EVIDENCE_WIDENED, place);
    double usual = fmin(ROUNDED_FACTOR * moved(sensitivity, EVIDENCE_ROUNDED, place),
                        sensitivity->reference_error[place.field]);

    return isfinite(own) ? ROUNDED_FACTOR * fmax(own, usual) : 0;
}

/*
 * Rounding every step one way overstates the error of a long sum by the root of its length. A
 * double can bear that. For a float, the widened answer says more, and is used unless `is_lenient`.
 */
static double allowed_by_conditioning(const Sensitivity *sensitivity, Place place, double terms)
{
    bool is_float = place.type != SCALAR_F64;
    double rounded = sensitivity->feels_rounding && (!is_float || sensitivity->is_lenient)
                         ? moved_by_rounding(sensitivity, place)
                         : 0;

    /* Where no real input moves a value, those are the only draws of its noise. */
    return fmax(fmax(terms * (is_float ? FLOAT_BACKWARD_ERROR : DOUBLE_BACKWARD_ERROR),
                     (terms == 0 ? DISTURBED_FACTOR : ONE_WAY_FACTOR) * rounded),
                DISTURBED_FACTOR * moved_by_disturbing(sensitivity, place));
}

/* A device may flush what is below the normal numbers to zero. */
static double allowed_for_rounding(const Sensitivity *sensitivity, Place place)
{
    return fmax(fmax(ROUNDED_FACTOR * moved_by_rounding(sensitivity, place),
                     DISTURBED_FACTOR * moved(sensitivity, EVIDENCE_DISTURBED, place)),
                place.type == SCALAR_F16   ? 0x1p-14
                : place.type == SCALAR_F32 ? FLT_MIN
                                           : DBL_MIN);
}

/* What reruns allow a value counts as its size, up to that of a usual one; beyond, it is an excuse.
 */
static Standing judge_real(const Sensitivity *sensitivity, Place place, const char *got,
                           double *error)
{
    const char *widened = sensitivity->farthest[EVIDENCE_WIDENED];
    double distance = compare_distance(place, got, sensitivity->answer);
    double tolerance = compare_tolerance(sensitivity->argument, place.type);
    /* A tolerance below the default shrinks what is allowed for rounding too. */
    double leniency = fmin(tolerance / compare_default_tolerance(place.type), 1);
    double terms = fmin(moved(sensitivity, EVIDENCE_SHIFTED, place) / SHIFT, DBL_MAX);
    double rounding = allowed_for_rounding(sensitivity, place);
    double rms = sensitivity->rms[place.field];
    double own_size = compare_size(place, sensitivity->answer);
    double size =
        fmax(own_size,
             fmin(rms, fmax(TERMS_SHARE * terms,
                            rounding / fmax(tolerance, compare_default_tolerance(place.type)))));
    bool is_ordinary = distance <= tolerance * fmax(own_size, rms);

    *error = distance / size;
    if (*error <= tolerance && isfinite(distance)) {
        return STANDING_RIGHT;
    }
    if (leniency == 0) {
        return STANDING_HOPELESS;
    }
    if (widened != NULL && compare_distance(place, got, widened) <=
                               leniency * allowed_from_widened(sensitivity, place)) {
        return is_ordinary ? STANDING_RIGHT : STANDING_NEAR_WIDENED;
    }
    double allowed = leniency * allowed_by_conditioning(sensitivity, place, terms);
    if (distance <= allowed) {
        return is_ordinary ? STANDING_RIGHT : STANDING_SENSITIVE;
    }
    return sensitivity->feels_rounding || is_ordinary || distance <= HOPELESS_FACTOR * allowed
               ? STANDING_UNEXPLAINED
               : STANDING_HOPELESS;
}

Standing sensitivity_judge(const Sensitivity *sensitivity, Place place, const char *got,
                           double *error)
{
    double distance = compare_distance(place, got, sensitivity->answer);

    *error = distance / fmax(compare_size(place, sensitivity->answer), 1);
    return distance == 0          ? STANDING_RIGHT
           : place_is_real(place) ? judge_real(sensitivity, place, got, error)
                                  : judge_integer(sensitivity, place, distance);
}
