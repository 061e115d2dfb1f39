/*
 * Judges misses. Evidence only ever widens what a value is allowed, so it is gathered a rerun at a
 * time, until every miss is explained; and it is kept for the case's other processes.
 */
#include "harness/check/review.h"

#include "harness/base/process.h"
#include "harness/job/misses.h"

#include <fenv.h>

/* An excused value that is off by this much has lost its digits... */
#define LOST_ERROR 0.1
/* ...and a check is weak once one value in so many has. */
#define WEAK_ONE_IN 16

/* What it takes to doubt a miss that no rerun explains; see is_wrong(). */
#define LEAST_STRAYS 4
#define LOST_FOR_EACH 64

typedef struct {
    Helper helper;
    Change change;
    Evidence evidence;
    unsigned count;
    bool counts_strays;
    Standing futile_from; /* it is not made while a miss stands as badly as this */
} Rerun;

#define NEVER (STANDING_HOPELESS + 1)

static const Rerun reruns[] = {
    { HELPER_NONE, CHANGE_SHIFT, EVIDENCE_SHIFTED, 3, false, NEVER },
    { HELPER_NONE, CHANGE_ROUND_UP, EVIDENCE_ROUNDED, 1, false, NEVER },
    { HELPER_NONE, CHANGE_ROUND_DOWN, EVIDENCE_ROUNDED, 1, false, NEVER },
    { HELPER_CONTRACTED, CHANGE_NOTHING, EVIDENCE_ROUNDED, 1, true, NEVER },
    { HELPER_WIDENED, CHANGE_NOTHING, EVIDENCE_WIDENED, 1, false, STANDING_HOPELESS },
    { HELPER_NONE, CHANGE_SHIFT, EVIDENCE_SHIFTED, 5, false, STANDING_HOPELESS },
    { HELPER_NONE, CHANGE_DISTURB, EVIDENCE_DISTURBED, 4, false, STANDING_HOPELESS },
    /* What cancels exactly in the reference, on any inputs, leaves a remainder only when fused. */
    { HELPER_CONTRACTED, CHANGE_DISTURB, EVIDENCE_DISTURBED, 8, false, STANDING_HOPELESS },
    { HELPER_CONTRACTED, CHANGE_DISTURB, EVIDENCE_DISTURBED, 4, true, STANDING_HOPELESS },
};

/* How one output's misses stand. */
typedef struct {
    Standing worst;
    size_t n_unexplained;
    size_t n_firm; /* those of them whose answers rounding leaves within the tolerance */
    Place first_unexplained;
    size_t n_lost;
    bool has_integer; /* among those that are not right */
    double max_error;
} Findings;

static Sensitivity *sensitivity_of(Reference *reference, DataSet set, int index)
{
    Sensitivity **kept = &reference->sensitivities[set][index];

    if (*kept == NULL) {
        *kept = sensitivity_new(&reference->size->arguments[index],
                                reference->data.answers[set][index]);
        (*kept)->is_lenient = set == SET_MIXED;
    }
    return *kept;
}

static void note_value(Findings *findings, const Sensitivity *sensitivity, Place place,
                       const char *got)
{
    double error = 0;
    Standing standing = sensitivity_judge(sensitivity, place, got, &error);

    findings->max_error = fmax(findings->max_error, error);
    findings->worst = MAX(findings->worst, standing);
    if (standing >= STANDING_UNEXPLAINED && findings->n_unexplained++ == 0) {
        findings->first_unexplained = place;
    }
    if (standing >= STANDING_UNEXPLAINED) {
        findings->n_firm += sensitivity_is_firm(sensitivity, place);
    }
    if (standing != STANDING_RIGHT) {
        const char *truth = standing == STANDING_NEAR_WIDENED
                                ? sensitivity->farthest[EVIDENCE_WIDENED]
                                : sensitivity->answer;

        findings->has_integer |= !place_is_real(place);
        findings->n_lost +=
            compare_distance(place, got, truth) > LOST_ERROR * compare_size(place, truth);
    }
}

static Findings examine(Reference *reference, char *memory, DataSet set, int index)
{
    const Argument *argument = &reference->size->arguments[index];
    Misses misses = misses_in(memory, reference->size, set, index);
    size_t n_blocks = role_is_checked(argument->role) ? misses_count_blocks(argument) : 0;
    Findings findings = { STANDING_RIGHT };

    for (size_t block = 0; block < n_blocks; block++) {
        size_t start = block * BLOCK_ELEMENTS;
        size_t end =
            misses.blocks[block].first != 0 ? MIN(start + BLOCK_ELEMENTS, argument->count) : start;

        FOR_PLACES (place, argument, start, end) {
            if (compare_distance(place, misses.values, reference->data.answers[set][index]) > 0) {
                note_value(&findings, sensitivity_of(reference, set, index), place, misses.values);
            }
        }
    }
    return findings;
}

/* Returns the rerun that is the `number`th, from 0, or NULL. */
static const Rerun *rerun_at(unsigned number)
{
    for (const Rerun *rerun = reruns; rerun < reruns + G_N_ELEMENTS(reruns); rerun++) {
        if (number < rerun->count) {
            return rerun;
        }
        number -= rerun->count;
    }
    return NULL;
}

/* One that the reference does not survive shows nothing. */
static void gather(Reference *reference, DataSet set, const Rerun *rerun)
{
    const Size *size = reference->size;
    Task task = { .set = set, .number = reference->n_reruns[set]++, .change = rerun->change };
    bool has_run = reference_rerun(reference, rerun->helper, &task);

    for (int i = 0; has_run && i < size->n_arguments; i++) {
        if (!role_is_checked(size->arguments[i].role)) {
            continue;
        }
        Sensitivity *sensitivity = sensitivity_of(reference, set, i);
        if (rerun->counts_strays && sensitivity->feels_rounding) {
            sensitivity_count_strays(sensitivity, reference->data.rerun[i]);
        }
        sensitivity_add(sensitivity, rerun->evidence, reference->data.rerun[i]);
    }
    data_drop_rerun(&reference->data);
}

static bool could_explain(const Reference *reference, const Findings *findings, const Rerun *rerun)
{
    return rerun != NULL && findings->worst < rerun->futile_from &&

           (!findings->has_integer || reference->exceptions & FE_INEXACT);
}

static Findings examine_fully(Reference *reference, char *memory, DataSet set, int index)
{
    for (;;) {
        Findings findings = examine(reference, memory, set, index);
        const Rerun *rerun = rerun_at(reference->n_reruns[set]);

        if (findings.n_unexplained == 0 || process_interrupt() != 0 ||
            !could_explain(reference, &findings, rerun)) {
            return findings;
        }
        gather(reference, set, rerun);
    }
}

/*
 * Reruns are only samples. They may have overlooked a value if honest ones still stray in as many
 * places, or if it is itself unsteady, among many that have lost all their digits.
 */
static bool is_wrong(const Findings *findings, const Sensitivity *sensitivity)
{
    size_t count = findings->n_unexplained;

    return count > 0 &&
           (sensitivity->n_strays < LEAST_STRAYS || count > 2 * sensitivity->n_strays) &&
           (findings->n_firm > 0 || count * LOST_FOR_EACH > findings->n_lost);
}

const char *review_describe_set(const Size *size, DataSet set)
{
    return set == SET_MIXED && size->is_captured
               ? "\nnote: that call had the captured data with its reals moved a little"
           : set == SET_FRESH ? "\nnote: that call had data that the variant had not seen before"
           : set == SET_MIXED
               ? "\nnote: that call had inputs of both signs, zeros and mixed magnitudes; if the "
                 "function is not meant for those, say what it takes with --range"
               : "";
}

static void describe_miss(GString *reason, const Sensitivity *sensitivity, Misses misses,
                          Place place)
{
    Calls calls = misses.blocks[place.index / BLOCK_ELEMENTS];

    compare_describe(reason, sensitivity->argument, place, misses.values, sensitivity->answer);
    if (calls.first == calls.last) {
        g_string_append_printf(reason, ", in call %d", calls.first);
    } else {
        g_string_append_printf(reason, ", in one of the calls from %d to %d", calls.first,
                               calls.last);
    }
}

static void excuse(Review *review, const Size *size, const Argument *argument,
                   const Findings *findings)
{
    g_autofree char *name = compare_name(argument);
    bool is_weak = findings->has_integer || findings->n_unexplained > 0 ||
                   findings->n_lost * WEAK_ONE_IN >= argument->count;

    if (review->is_weak || (review->is_excused && !is_weak)) {
        return;
    }
    review->is_excused = true;
    review->is_weak = is_weak;
    if (findings->worst == STANDING_NEAR_WIDENED && !is_weak) {
        g_string_printf(review->reason,
                        "excused: %s misses the reference, but is about as near to the answer in "
                        "double as the reference is",
                        name);
        return;
    }
    g_string_printf(review->reason,
                    "%sthe problem is ill-conditioned on these inputs: rounding alone moves %s in "
                    "the reference as far as the variant differs from it%s; give it inputs that "
                    "suit it, with %s%s",
                    is_weak ? MARK_WEAK : "excused: ", name,
                    is_weak ? ", so a wrong value could pass too" : "",
                    size->is_captured ? "other --arguments or another --invocation"
                                      : "--range or an init function (--init)",
                    findings->has_integer ? ", or add -ffp-contract=off to --cflags" : "");
}

/* Returns false if the output is wrong. What is excused on mixed data is none of the user's. */
static bool review_output(Review *review, Reference *reference, char *memory, DataSet set,
                          int index)
{
    Findings findings = examine_fully(reference, memory, set, index);
    const Sensitivity *sensitivity = reference->sensitivities[set][index];

    review->is_wrong = is_wrong(&findings, sensitivity);
    if (review->is_wrong || set != SET_MIXED) {
        review->max_error = fmax(review->max_error, findings.max_error);
    }
    if (review->is_wrong) {
        describe_miss(review->reason, sensitivity, misses_in(memory, reference->size, set, index),
                      findings.first_unexplained);
        g_string_append(review->reason, review_describe_set(reference->size, set));
    } else if (findings.worst != STANDING_RIGHT && set != SET_MIXED) {
        excuse(review, reference->size, &reference->size->arguments[index], &findings);
    }
    return !review->is_wrong;
}

Review review_misses(Reference *reference, char *misses)
{
    Review review = { .reason = g_string_new(NULL) };
    bool is_right = true;

    for (DataSet set = SET_FIRST; set < N_DATA_SETS; set++) {
        for (int i = 0; is_right && i < reference->size->n_arguments; i++) {
            is_right = review_output(&review, reference, misses, set, i);
        }
    }
    return review;
}

void review_clear(Review *review)
{
    g_string_free(review->reason, TRUE);
}
