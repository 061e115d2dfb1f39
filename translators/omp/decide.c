/* Lowers every loop of a file, and then decides the teams, whose loops may be in other functions.
 */
#include "translators/frontend/analysis/library.h"
#include "translators/omp/constructs.h"
#include "translators/omp/team.h"

bool program_calls_in_parallel(const Program *program, CXCursor function)
{
    const Routine *wanted = g_hash_table_lookup(program->by_definition, &function);

    for (guint i = 0; i < program->constructs->len; i++) {
        g_autoptr(GPtrArray) callees =
            program_callees(program, ((const Construct *)program->constructs->pdata[i])->statement);

        for (guint k = 0; k < callees->len; k++) {
            if (g_ptr_array_find(((const Routine *)callees->pdata[k])->reach, wanted, NULL)) {
                return true;
            }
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

/* Checks all that a team calls. Returns whether an offloaded orphan is among that. */
static bool check_callees(const Program *program, Construct *team)
{
    g_autoptr(GPtrArray) callees = program_callees(program, team->statement);
    bool has_orphan = false;

    clang_visitChildren(team->statement, check_call, team);
    for (guint i = 0; i < callees->len; i++) {
        const Routine *callee = callees->pdata[i];

        has_orphan |= routine_reaches_region(callee, true);
        for (guint k = 0; k < callee->reach->len; k++) {
            clang_visitChildren(((const Routine *)callee->reach->pdata[k])->definition, check_call,
                                team);
        }
    }
    return has_orphan;
}

/* Its members follow it. */
static Construct *member_at(const Program *program, guint team_index, guint index)
{
    Construct *member = index < program->constructs->len ? program->constructs->pdata[index] : NULL;

    return member != NULL && member->team == program->constructs->pdata[team_index] ? member : NULL;
}

/* A loop that stays on the host needs the team's threads, so all are offloaded or none is. */
static void decide_team(const Program *program, guint index)
{
    Construct *team = program->constructs->pdata[index];
    Construct *member = NULL;
    bool has_loops = check_callees(program, team);

    for (guint i = index + 1; (member = member_at(program, index, i)) != NULL; i++) {
        if (member->reason != NULL && team->reason == NULL) {
            team->is_by_choice = member->is_by_choice;
            construct_refuse(team, member->reason_at, g_strdup(member->reason));
        }
        has_loops = true;
    }
    if (!has_loops) {
        construct_refuse(team, mark_location(program->source, team->first),
                         g_strdup("it shares out no loop that can be offloaded"));
    }
    if (team->reason == NULL) {
        team_check(program, team);
    }
    team->is_serial = team->reason == NULL;
    for (guint i = index + 1; !team->is_serial && (member = member_at(program, index, i)) != NULL;
         i++) {
        g_clear_pointer(&member->region, region_free);
        g_clear_pointer(&member->reason, g_free);
    }
}

static void decide_constructs(const Program *program, RegionCheck check)
{
    for (guint i = 0; i < program->constructs->len; i++) {
        Construct *construct = program->constructs->pdata[i];
        g_autofree char *name = g_strdup_printf("breakeven_loop_%u", i + 1);

        if (construct_is_loop(construct) && construct->reason == NULL) {
            region_lower(program->source, program->points_to, construct, name, check != NULL);
        }
        char *objection =
            construct->region != NULL && check != NULL ? check(program, construct) : NULL;

        if (objection != NULL) {
            construct_refuse(construct, mark_location(program->source, construct->last), objection);
        }
    }
    for (guint i = 0; i < program->constructs->len; i++) {
        Construct *construct = program->constructs->pdata[i];

        if (!construct_is_loop(construct) && construct->team == NULL) {
            decide_team(program, i);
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

        constructs_find(source, routine->definition, routine->constructs);
        g_ptr_array_extend(program->constructs, routine->constructs, NULL, NULL);
    }
    decide_constructs(program, check);
    program_finish(program);
    return program;
}
