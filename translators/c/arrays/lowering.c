/* Tries a region again and again, until its code has been lowered in the way that it needs. */
#include "translators/c/arrays/frame.h"
#include "translators/core/passes/driver.h"
#include "translators/core/passes/loop/loop.h"
#include "translators/core/passes/scalar/scalar.h"

#define MAX_LESSONS 1000
#define MAX_ROUNDS 20

Lowering lowering_new(const Source *source, unsigned flags)
{
    return (Lowering){ .source = source,
                       .flags = flags,
                       .inlines = source->is_cpp && (flags & LOWER_INLINING),
                       .lessons = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
}

static void end_try(Lowering *lowering)
{
    g_clear_pointer(&lowering->frame, frame_free);
    g_clear_pointer(&lowering->helpers, g_hash_table_unref);
    module_free(lowering->module);
    g_free(lowering->refusal);
    *lowering = (Lowering){ .source = lowering->source,
                            .flags = lowering->flags,
                            .inlines = lowering->inlines,
                            .lessons = lowering->lessons };
}

void lowering_clear(Lowering *lowering)
{
    end_try(lowering);
    g_hash_table_unref(lowering->lessons);
}

Frame *lowering_begin(Lowering *lowering, const char *name, CXCursor definition, CXCursor body)
{
    end_try(lowering);
    lowering->n_lessons = g_hash_table_size(lowering->lessons);
    lowering->module = module_new();
    lowering->module->has_implicit_vars = lowering->inlines;
    lowering->helpers = cursor_table_new(NULL);
    lowering->frame = frame_new(
        lowering, function_new(lowering->module, FUNCTION_HOST, name, TYPE_VOID), definition, body);
    if (lowering->source->is_cpp && !lowering->inlines) {
        refuse(lowering->frame, body, "C++ is not translated into directives");
    }
    return lowering->frame;
}

bool lowering_is_sound(const Lowering *lowering)
{
    return lowering->refusal == NULL && g_hash_table_size(lowering->lessons) == lowering->n_lessons;
}

bool lowering_goes_on(Lowering *lowering)
{
    if (g_hash_table_size(lowering->lessons) > lowering->n_lessons) {
        refuse(lowering->frame, lowering->frame->body, TOO_LARGE);
        return g_hash_table_size(lowering->lessons) < MAX_LESSONS;
    }
    bool goes_on =
        lowering->refusal != NULL && !lowering->inlines && (lowering->flags & LOWER_INLINING);

    lowering->inlines |= goes_on;
    return goes_on;
}

static char *key_of(Lesson lesson, const char *subject, int number)
{
    return g_strdup_printf("%d %d %s", lesson, number, subject);
}

bool lowering_knows(const Lowering *lowering, Lesson lesson, const char *subject, int number)
{
    g_autofree char *key = key_of(lesson, subject, number);

    return g_hash_table_contains(lowering->lessons, key);
}

void lowering_learn(Lowering *lowering, Lesson lesson, const char *subject, int number)
{
    g_hash_table_add(lowering->lessons, key_of(lesson, subject, number));
}

static void run(Lowering *lowering, const Pass *passes)
{
    g_autoptr(GError) error = NULL;

    if (lowering_is_sound(lowering) && !passes_run(lowering->module, passes, NULL, &error)) {
        refuse(lowering->frame, lowering->frame->body, "a fault in the translator: %s",
               error->message);
    }
}

static void close_walking_subscripts(Lowering *lowering)
{
    static const Pass closing[] = { PASS(evaluate_symbolically), PASS(dce),
                                    PASS_WHEN(WHEN_UNCHANGED, substitute_inductions),
                                    END_OF_PASSES };
    static const Pass passes[] = { REPEAT(MAX_ROUNDS, closing), PASS(sink), END_OF_PASSES };

    if (lowering_is_sound(lowering) && (lowering->flags & LOWER_INLINING) &&
        !frame_is_for_host(lowering->frame) && lowering->frame->atomics->len == 0 &&
        pass_substitute_inductions(lowering->module)) {
        run(lowering, passes);
    }
}

void lowering_finish(Lowering *lowering)
{
    Frame *frame = lowering->frame;
    /* Host code's reads count even if nothing comes of them; and a copy of an update would not be
     * among the frame's atomics. */
    const Pass simplifying[] = { PASS(sroa),
                                 PASS(evaluate_symbolically),
                                 frame_is_for_host(frame) ? (Pass)END_OF_PASSES : (Pass)PASS(dce),
                                 PASS(if_convert),
                                 frame->atomics->len > 0
                                     ? (Pass)END_OF_PASSES
                                     : (Pass)PASS_WHEN(WHEN_UNCHANGED, induction),
                                 END_OF_PASSES };
    const Pass passes[] = { REPEAT(MAX_ROUNDS, simplifying), PASS(sink), END_OF_PASSES };

    g_ptr_array_add(lowering->module->functions, frame->function);
    elements_check(frame);
    if (lowering->inlines) {
        failures_check(frame);
        declarations_mend(lowering->module, frame->function);
        lowering->module->has_implicit_vars = false;
        run(lowering, passes);
    }
    close_walking_subscripts(lowering);
}
