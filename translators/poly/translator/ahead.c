/*
 * Predicts a nest's sizes from the constants of its file, and has its version made for them. A
 * version is used only at the sizes that it was made for, so a wrong prediction costs only time.
 */
#include "translators/poly/translator/ahead.h"

#include "translators/clang/usage.h"
#include "translators/core/analysis/work.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/fold.h"

/* With fewer, one call is over before the run time would look for a version. */
#define LEAST_OPERATIONS 2e6

/* Of variables and calls that are followed for one size. */
#define MAX_STEPS 64

typedef struct {
    const Program *program;

    int steps;
} Predictor;

static bool predict(Predictor *predictor, CXCursor expression, int64_t *value);

typedef struct {
    Predictor *predictor;
    CXCursor function;
    unsigned index;
    int n_calls;
    int64_t value;
} Callers;

static enum CXChildVisitResult note_argument(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                             CXClientData data)
{
    Callers *callers = data;
    const Routine *callee = cursor.kind == CXCursor_CallExpr
                                ? program_callee(callers->predictor->program, cursor)
                                : NULL;
    int64_t value = 0;

    if (callee == NULL || !clang_equalCursors(callee->definition, callers->function)) {
        return CXChildVisit_Recurse;
    }
    if (!predict(callers->predictor, clang_Cursor_getArgument(cursor, callers->index), &value) ||
        (callers->n_calls++ > 0 && value != callers->value)) {
        callers->n_calls = -1;
        return CXChildVisit_Break;
    }
    callers->value = value;
    return CXChildVisit_Recurse;
}

/* All calls in the file have to agree. */
static bool predict_parameter(Predictor *predictor, CXCursor param, int64_t *value)
{
    const GPtrArray *routines = predictor->program->routines;
    Callers callers = { predictor, clang_getCursorSemanticParent(param), 0, 0, 0 };

    while ((int)callers.index < clang_Cursor_getNumArguments(callers.function) &&
           !clang_equalCursors(clang_Cursor_getArgument(callers.function, callers.index), param)) {
        callers.index++;
    }
    for (guint i = 0; callers.n_calls >= 0 && i < routines->len; i++) {
        clang_visitChildren(((const Routine *)routines->pdata[i])->definition, note_argument,
                            &callers);
    }
    *value = callers.value;
    return callers.n_calls > 0;
}

static bool predict_variable(Predictor *predictor, CXCursor variable, int64_t *value)
{
    if ((variable.kind != CXCursor_ParmDecl && variable.kind != CXCursor_VarDecl) ||
        predictor->steps++ >= MAX_STEPS ||
        (usage_of(predictor->program->source->uses, variable) & (USE_ASSIGNED | USE_ADDRESSED))) {
        return false;
    }
    return variable.kind == CXCursor_ParmDecl
               ? predict_parameter(predictor, variable, value)
               : predict(predictor,
                         clang_Cursor_getVarDeclInitializer(clang_getCursorDefinition(variable)),
                         value);
}

static bool combine(enum CXBinaryOperatorKind kind, int64_t a, int64_t b, int64_t *value)
{
    switch (kind) {
    case CXBinaryOperator_Add:
        return !__builtin_add_overflow(a, b, value);
    case CXBinaryOperator_Sub:
        return !__builtin_sub_overflow(a, b, value);
    case CXBinaryOperator_Mul:
        return !__builtin_mul_overflow(a, b, value);
    case CXBinaryOperator_Div:
        *value = b > 0 ? a / b : 0;
        return b > 0;
    default:
        return false;
    }
}

static bool predict(Predictor *predictor, CXCursor expression, int64_t *value)
{
    Number number;
    int64_t sides[2];

    if (clang_Cursor_isNull(expression)) {
        return false;
    }
    if (cursor_evaluate(expression, &number)) {
        *value = number.integer;
        return !number.is_real;
    }
    CXCursor bare = cursor_strip(expression);

    if (bare.kind == CXCursor_BinaryOperator) {
        return predict(predictor, cursor_child(bare, 0), &sides[0]) &&
               predict(predictor, cursor_child(bare, 1), &sides[1]) &&
               combine(cursor_binary(bare), sides[0], sides[1], value);
    }
    return bare.kind == CXCursor_CStyleCastExpr
               ? predict(predictor, cursor_last_child(bare), value)
               : predict_variable(predictor, usage_variable(bare), value);
}

/* Returns whether it knows them all, and they are worth a version. */
static bool predict_sizes(const Program *program, const Scop *scop, long long *sizes)
{
    Module *module = scop->code->module;
    const Function *function = scop->code->function;
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < function->params->len; i++) {
        Var *param = function->params->pdata[i];
        int64_t value = 0;

        if (!g_hash_table_contains(scop->sizes, param)) {
            continue;
        }
        const Capture *capture = region_capture(scop->construct->region, param);

        if (capture == NULL || capture->kind != CAPTURE_PLAIN || capture->path.length > 0 ||
            !predict_variable(&(Predictor){ program, 0 }, capture->path.variable, &value)) {
            return false;
        }
        sizes[g_hash_table_size(values)] = value;
        g_hash_table_insert(values, param, (Expr *)expr_integer(module, param->type, value));
    }
    return expr_estimate(module, work_estimate(module, function->body).operations, values, 0) >=
           LEAST_OPERATIONS;
}

typedef struct {
    BeNest nest;
    const long long *sizes;
} Job;

static void *compile(void *data)
{
    const Job *job = data;

    return be_nest_compile(&job->nest, job->sizes);
}

static unsigned with_contraction(void)
{
    return BE_MAY_CONTRACT;
}

/* Only the flags that the output is compiled with will tell whether it may contract. */
GStrv ahead_compile(const Program *program, const Scop *scop, const BeNest *nest)
{
    g_autofree long long *sizes = g_new0(long long, nest->n_sizes + 1);
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    Job plain = { *nest, sizes };
    Job contracting = plain;

    plain.nest.liberties = NULL;
    contracting.nest.liberties = with_contraction;
    if (predict_sizes(program, scop, sizes)) {
        GThread *other = g_thread_new("compile", compile, &contracting);
        char *made[] = { compile(&plain), NULL };

        made[1] = g_thread_join(other);
        for (size_t i = 0; i < G_N_ELEMENTS(made); i++) {
            if (made[i] != NULL) {
                g_strv_builder_add(texts, made[i]);
            }
            g_free(made[i]);
        }
    }
    return g_strv_builder_end(texts);
}
