/*
 * Offers a loop around parallel loops to the optimiser as one sequential nest, so that it can be
 * blocked over time, or become a contraction. Running iterations in order is one of the things that
 * a parallel loop allows, as long as no clause gives a variable a second copy that could show.
 */
#include "translators/omp/regions/enclosing.h"

#include "signature/clang/edits.h"
#include "translators/clang/usage.h"
#include "translators/core/ir/walk.h"

typedef struct {
    const Program *program;
    const Routine *routine;
    const KernelGoal *goal;
    GPtrArray *found;
    GError **error;
    bool has_failed;
} Search;

static void enclosing_free(void *data)
{
    Enclosing *enclosing = data;

    offload_clear(&enclosing->offload);
    g_free((char *)enclosing->offload.place);
    scop_free(enclosing->scop);
    g_free(enclosing);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Enclosing, enclosing_free)

static GPtrArray *constructs_in(const Routine *routine, CXCursor cursor)
{
    GPtrArray *members = g_ptr_array_new();

    for (guint i = routine_construct_from(routine, cursor_span(cursor).start);
         i < routine->constructs->len &&
         cursor_contains(cursor, ((const Construct *)routine->constructs->pdata[i])->statement);
         i++) {
        g_ptr_array_add(members, routine->constructs->pdata[i]);
    }
    return members;
}

static bool is_plain_loop(const Construct *loop, const Construct *team)
{
    const Region *region = loop->region;

    return region != NULL && loop->team == team && (team == NULL || team->is_serial) &&
           !construct_is_per_thread(loop) && !construct_is_orphan(loop) &&
           loop->directive->condition == NULL && region->scout.module == NULL &&
           (region->code.annotations == NULL || region->code.annotations->len == 0);
}

/* Whether its loops' directives, and barriers, are all that it has. Its callees have none. */
static bool has_plain_directives(const Program *program, CXCursor loop, const GPtrArray *members)
{
    g_autoptr(GPtrArray) marks = source_marks_of(program->source, loop);
    g_autoptr(GPtrArray) reach = program_reach(program, loop);
    const Construct *team = ((const Construct *)members->pdata[0])->team;
    bool has = true;
    guint n_loops = 0;

    for (guint i = 0; i < marks->len; i++) {
        const Directive *directive = ((const Mark *)marks->pdata[i])->directive;
        DirectiveKind kind = directive != NULL ? directive->kind : DIRECTIVE_HINT;
        bool shares = kind == DIRECTIVE_FOR || kind == DIRECTIVE_PARALLEL_FOR;

        n_loops += shares;
        has &= shares || kind == DIRECTIVE_HINT || kind == DIRECTIVE_BARRIER;
    }
    for (guint i = 0; i < members->len; i++) {
        has &= is_plain_loop(members->pdata[i], team);
    }
    for (guint i = 0; i < reach->len; i++) {
        has &= ((const Routine *)reach->pdata[i])->constructs->len == 0;
    }
    return has && n_loops == members->len;
}

static bool is_only_shared(const Capture *capture, const GPtrArray *members)
{
    g_autofree char *name = cursor_name(capture->path.variable);
    bool is = capture->binding.kind != BINDING_BOXED || capture->kind != CAPTURE_PLAIN;

    for (guint i = 0; is && i < members->len; i++) {
        is = directive_find(((const Construct *)members->pdata[i])->directive, name,
                            SHARING_COPIED | SHARING_REDUCTION) == NULL;
    }
    return is;
}

/* The host's code has hooks only for what the loops themselves may leave on the device. */
static bool adopt_captures(const Program *program, const Region *region, const GPtrArray *members)
{
    bool ok = region->code.rows == NULL;

    for (guint i = 0; ok && i < region->captures->len; i++) {
        const Capture *capture = region->captures->pdata[i];

        ok = is_only_shared(capture, members);
        for (guint k = 0; k < capture->n_params; k++) {
            ((HostParam *)region->code.params)[capture->first_param + k].is_fetched |=
                !program_may_hold(program, capture->alias_class);
        }
    }
    return ok;
}

static void mark_parallel(const Block *block, const GPtrArray *members)
{
    for (guint i = 0; i < block->len; i++) {
        Stmt *stmt = block->pdata[i];

        for (guint k = 0; stmt->kind == STMT_FOR && k < members->len; k++) {
            stmt->is_parallel |=
                stmt->position.line ==
                cursor_span(((const Construct *)members->pdata[k])->statement).line;
        }
        if (!stmt->is_parallel) {
            mark_parallel(stmt->body, members);
            mark_parallel(stmt->otherwise, members);
        }
    }
}

static bool is_written_out(const Source *source, CXCursor loop)
{
    Span span = cursor_span(loop);

    return clang_File_isEqual(span.file, source->unit->file) &&
           g_str_has_prefix(source->unit->text + span.start, "for") &&
           statement_end(source->unit, loop) != 0;
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data);

/* Where it cannot be tiled, a loop in it may be. Failing that, one work-item may run it all. */
static bool shape(Search *search, CXCursor loop, Offload *offload)
{
    guint n_found = search->found->len;

    search->has_failed = !offload_shape_alternative(offload, search->goal, true, search->error);
    if (!search->has_failed && !offload->alternative.is_offered) {
        clang_visitChildren(loop, visit, search);
    }
    if (!search->has_failed && !offload->alternative.is_offered && search->found->len == n_found) {
        search->has_failed =
            !offload_shape_alternative(offload, search->goal, false, search->error);
    }
    return offload->alternative.is_offered;
}

/* Returns whether the loops in it have been seen to. */
static bool try_loop(Search *search, CXCursor loop, const GPtrArray *members)
{
    const Program *program = search->program;
    g_autoptr(GArray) statements = g_array_append_val(g_array_new(FALSE, FALSE, sizeof loop), loop);
    g_autoptr(Enclosing) enclosing = g_new0(Enclosing, 1);
    Leftover refusal = { 0 };

    if (*search->goal->optimiser_runs <= 0 || !is_written_out(program->source, loop) ||
        !has_plain_directives(program, loop, members)) {
        return false;
    }
    Scop *scop = enclosing->scop =
        scop_lower(program, search->routine->definition, statements, &refusal);

    g_free(refusal.reason);
    if (scop == NULL || !adopt_captures(program, scop->construct->region, members)) {
        return false;
    }
    mark_parallel(scop->code->function->body, members);
    scop->start = source_start_of(program->source, loop);
    enclosing->first = members->pdata[0];
    enclosing->offload = (Offload){ .code = *scop->code,
                                    .place = scop_place(program->source, scop),
                                    .obstacle = "NULL" };
    if (shape(search, loop, &enclosing->offload)) {
        g_ptr_array_add(search->found, g_steal_pointer(&enclosing));
    }
    return true;
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                     CXClientData data)
{
    Search *search = data;
    g_autoptr(GPtrArray) members = constructs_in(search->routine, cursor);
    const Construct *own = routine_construct_on(search->routine, cursor);

    if (search->has_failed) {
        return CXChildVisit_Break;
    }
    if (members->len == 0 || cursor.kind == CXCursor_LambdaExpr ||
        (own != NULL && construct_is_loop(own))) {
        return CXChildVisit_Continue;
    }
    return cursor.kind == CXCursor_ForStmt && own == NULL && try_loop(search, cursor, members)
               ? CXChildVisit_Continue
               : CXChildVisit_Recurse;
}

GPtrArray *enclosing_find(const Program *program, const Routine *routine, const KernelGoal *goal,
                          GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(enclosing_free);
    Search search = { program, routine, goal, found, error, false };

    if (routine->constructs->len > 0 && !routine->is_instance && !program->source->has_openacc &&
        !source_has(program->source, DIRECTIVE_DATA)) {
        clang_visitChildren(routine->definition, visit, &search);
    }
    return search.has_failed ? NULL : g_steal_pointer(&found);
}
