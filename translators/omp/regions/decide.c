/* Lowers every loop of a file, and then decides the teams, whose loops may be in other functions.
 */
#include "signature/clang/edits.h"
#include "translators/clang/ast/functions.h"
#include "translators/frontend/analysis/library.h"
#include "translators/omp/regions/constructs.h"
#include "translators/omp/regions/team.h"

bool program_calls_in_parallel(const Program *program, CXCursor function)
{
    const Routine *wanted = g_hash_table_lookup(program->by_definition, &function);

    for (guint i = 0; i < program->constructs->len; i++) {
        g_autoptr(GPtrArray) reach =
            program_reach(program, ((const Construct *)program->constructs->pdata[i])->statement);

        if (g_ptr_array_find(reach, wanted, NULL)) {
            return true;
        }
    }
    return false;
}

/* A team that tells its threads apart, or has them take locks, needs to have several. */
static enum CXChildVisitResult check_call(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                          CXClientData team)
{
    g_autofree char *name = cursor.kind == CXCursor_CallExpr ? cursor_name(cursor) : NULL;

    if (name != NULL && g_str_has_prefix(name, "omp_") && library_kind(cursor) == LIBRARY_UNKNOWN) {
        construct_refuse(team, clang_getCursorLocation(cursor),
                         g_strdup_printf("it calls '%s', which is about the host's threads", name));
    }
    return CXChildVisit_Recurse;
}

static void check_callees(const Program *program, Construct *team)
{
    g_autoptr(GPtrArray) reach = program_reach(program, team->statement);

    clang_visitChildren(team->statement, check_call, team);
    for (guint i = 0; i < reach->len; i++) {
        clang_visitChildren(((const Routine *)reach->pdata[i])->definition, check_call, team);
    }
}

/* Its members follow it. */
static Construct *member_at(const Program *program, guint team_index, guint index)
{
    Construct *member = index < program->constructs->len ? program->constructs->pdata[index] : NULL;

    return member != NULL && member->team == program->constructs->pdata[team_index] ? member : NULL;
}

typedef struct {
    const Program *program;
    RegionCheck check;
} Decision;

static void lower_loop_at(const void *data, Construct *construct)
{
    const Decision *decision = data;
    const Program *program = decision->program;
    guint index = 0;

    g_ptr_array_find(program->constructs, construct, &index);
    g_autofree char *name = g_strdup_printf("breakeven_loop_%u", index + 1);

    region_lower(program->source, program->points_to, construct, name, decision->check != NULL);
    char *objection = construct->region != NULL && decision->check != NULL
                          ? decision->check(program, construct)
                          : NULL;

    if (objection != NULL) {
        construct_refuse(construct, mark_location(program->source, construct->last), objection);
    }
}

/* Whether it matters which thread runs an iteration. */
static bool tells_threads_apart(const Program *program, const Construct *loop)
{
    bool does = loop->directive->needs_threads;

    for (guint i = 0; loop->region != NULL && i < loop->region->captures->len; i++) {
        const Capture *capture = loop->region->captures->pdata[i];

        does |= capture->kind == CAPTURE_THREAD ||
                (capture->path.variable.kind == CXCursor_VarDecl &&
                 source_is_threadprivate(program->source, capture->path.variable));
    }
    return does;
}

/* Returns why the threads cannot each offload the iterations that OpenMP would give them, or NULL.
 */
static const char *find_obstacle_to_chunks(const Program *program, const Construct *loop)
{
    const Unit *unit = program->source->unit;
    const Directive *own = loop->last->directive;
    Span span = cursor_span(loop->statement);
    g_autoptr(GPtrArray) marks = source_marks_on(program->source, loop->statement);
    bool is_plain = g_regex_match_simple("^(parallel )?for( simd)?$", own->name, G_REGEX_RAW, 0);

    for (guint i = 0; i < marks->len; i++) {
        const Mark *mark = marks->pdata[i];

        is_plain &= mark->pragma.start < loop->first->pragma.start ||
                    mark->pragma.start >= loop->last->pragma.start ||
                    g_str_equal(mark->directive->name, "parallel");
    }
    if (function_is_instance(loop->function)) {
        return "it needs its threads, and is in a template";
    }
    if (!is_plain || !g_str_has_prefix(unit->text + span.start, "for") ||
        statement_end(unit, loop->statement) == 0) {
        return "it needs its threads, and is no plain 'omp for' that is written out";
    }
    return own->collapse > 1 ||
                   g_regex_match_simple("schedule\\s*\\((\\w+\\s*:)?\\s*(static\\s*,|runtime)",
                                        own->rest->str, G_REGEX_RAW, 0)
               ? "it needs its threads, and its schedule deals iterations out among them in "
                 "another way than evenly"
               : NULL;
}

/* One that cannot go by chunks, and need not, stays as it is if it is an orphan: one thread may
 * come. */
static void lower_by_chunks(const Decision *decision, Construct *loop)
{
    const Program *program = decision->program;
    const char *obstacle = loop->region != NULL && !construct_is_per_thread(loop)
                               ? find_obstacle_to_chunks(program, loop)
                               : NULL;
    bool may_stay = construct_is_orphan(loop) && !tells_threads_apart(program, loop);

    if (loop->region == NULL || construct_is_per_thread(loop) || (obstacle != NULL && may_stay)) {
        return;
    }
    if (obstacle != NULL) {
        construct_refuse(loop, mark_location(program->source, loop->last), g_strdup(obstacle));
        return;
    }
    g_clear_pointer(&loop->region, region_free);
    loop->is_by_chunks = true;
    lower_loop_at(decision, loop);
    if (loop->region == NULL && may_stay) {
        g_clear_pointer(&loop->reason, g_free);
        loop->is_by_chunks = false;
        lower_loop_at(decision, loop);
    }
}

/* Returns the orphans of all that a team calls. */
static GPtrArray *orphans_of(const Program *program, const Construct *team)
{
    g_autoptr(GPtrArray) reach = program_reach(program, team->statement);
    GPtrArray *orphans = g_ptr_array_new();

    for (guint i = 0; i < reach->len; i++) {
        const GPtrArray *constructs = ((const Routine *)reach->pdata[i])->constructs;

        for (guint k = 0; k < constructs->len; k++) {
            if (construct_is_orphan(constructs->pdata[k]) &&
                !g_ptr_array_find(orphans, constructs->pdata[k], NULL)) {
                g_ptr_array_add(orphans, constructs->pdata[k]);
            }
        }
    }
    return orphans;
}

/* A team is left with one thread if nothing can tell, and none of its own loops needs the others.
 */
static void try_one_thread(const Program *program, Construct *team, const GPtrArray *loops)
{
    bool has_region = false;

    check_callees(program, team);
    for (guint i = 0; i < loops->len; i++) {
        const Construct *loop = loops->pdata[i];

        if (loop->reason != NULL && loop->team == team) {
            team->is_by_choice |= loop->is_by_choice && team->reason == NULL;
            construct_refuse(team, loop->reason_at, g_strdup(loop->reason));
        } else if (construct_is_per_thread(loop)) {
            construct_refuse(team, mark_location(program->source, loop->last),
                             g_strdup("a loop of it tells its threads apart"));
        }
        has_region |= loop->region != NULL;
    }
    if (function_is_instance(team->function)) { /* whose text is that of all the others too */
        construct_refuse(team, mark_location(program->source, team->first),
                         g_strdup("it is in a template"));
    }
    if (!has_region || team->directive->needs_threads) {
        construct_refuse(team, mark_location(program->source, team->first),
                         g_strdup(has_region ? "each of its threads is given a copy"
                                             : "it shares out no loop that can be offloaded"));
    }
    if (team->reason == NULL) {
        team_check(program, team);
    }
    team->is_serial = team->reason == NULL;
}

/* Directives cannot have each thread offload its own, so with those a team's loops share its fate.
 */
static void decide_team(const Decision *decision, guint index)
{
    const Program *program = decision->program;
    Construct *team = program->constructs->pdata[index];
    g_autoptr(GPtrArray) loops = orphans_of(program, team);
    bool is_closed = team->reason != NULL;
    bool has_loops = false;

    for (guint i = index + 1; member_at(program, index, i) != NULL; i++) {
        g_ptr_array_add(loops, member_at(program, index, i));
    }
    try_one_thread(program, team, loops);
    for (guint i = 0; !team->is_serial && !is_closed && i < loops->len; i++) {
        Construct *loop = loops->pdata[i];

        if (decision->check == NULL) {
            lower_by_chunks(decision, loop);
            has_loops |= construct_is_loop(loop);
        } else if (loop->team == team) {
            g_clear_pointer(&loop->region, region_free);
            g_clear_pointer(&loop->reason, g_free);
        }
    }
    if (has_loops) { /* each speaks for itself */
        team->why_threads = g_steal_pointer(&team->reason);
    }
    for (guint i = 0; !has_loops && i < loops->len; i++) {
        if (((Construct *)loops->pdata[i])->team == team && !team->is_serial) {
            g_clear_pointer(&((Construct *)loops->pdata[i])->reason, g_free);
        }
    }
}

static void decide_constructs(const Program *program, RegionCheck check)
{
    const Decision decision = { program, check };

    for (guint i = 0; i < program->constructs->len; i++) {
        Construct *construct = program->constructs->pdata[i];

        if (construct_is_loop(construct) && construct->reason == NULL) {
            lower_loop_at(&decision, construct);
        }
        if (check == NULL && tells_threads_apart(program, construct)) {
            lower_by_chunks(&decision, construct);
        }
    }
    for (guint i = 0; i < program->constructs->len; i++) {
        const Construct *construct = program->constructs->pdata[i];

        if (!construct_is_loop(construct) && construct->team == NULL) {
            decide_team(&decision, i);
        }
    }
}

char *program_place(const Program *program, const Construct *construct)
{
    g_autofree char *file = g_path_get_basename(program->source->unit->path);

    return g_strdup_printf("%s:%u", file, construct->last->pragma.line);
}

Program *program_of_openmp(const Source *source, RegionCheck check)
{
    Program *program = program_new(source);

    for (guint i = 0; i < program->routines->len; i++) {
        Routine *routine = program->routines->pdata[i];

        if (source->has_openacc) {
            openacc_decide(program, routine, lower_loop_at, &(Decision){ program, check });
        } else {
            constructs_find(source, routine->definition, routine->constructs);
            g_ptr_array_extend(program->constructs, routine->constructs, NULL, NULL);
        }
    }
    if (!source->has_openacc) {
        decide_constructs(program, check);
    }
    program_finish(program);
    return program;
}
