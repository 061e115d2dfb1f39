/* Lowers every loop of a file, and then settles the teams, whose loops may be in other functions.
 */
#include "translators/omp/program.h"

#include "translators/c/library.h"
#include "translators/c/usage.h"

#include <string.h>

typedef struct {
    const Program *program;
    GPtrArray *found;
} Calls;

Routine *program_callee(const Program *program, CXCursor call)
{
    CXCursor definition = call_definition(call);

    return g_hash_table_lookup(program->by_definition, &definition);
}

static enum CXChildVisitResult add_callee(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                          CXClientData data)
{
    const Calls *calls = data;
    Routine *callee =
        cursor.kind == CXCursor_CallExpr ? program_callee(calls->program, cursor) : NULL;

    if (callee != NULL && !g_ptr_array_find(calls->found, callee, NULL)) {
        g_ptr_array_add(calls->found, callee);
    }
    return CXChildVisit_Recurse;
}

/* Returns the Routines that `code` calls by name. */
static GPtrArray *callees_of(const Program *program, CXCursor code)
{
    Calls calls = { program, g_ptr_array_new() };

    add_callee(code, code, &calls);
    clang_visitChildren(code, add_callee, &calls);
    return calls.found;
}

static void find_reaches(const Program *program)
{
    g_autoptr(GHashTable) direct =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);

    for (guint i = 0; i < program->routines->len; i++) {
        Routine *routine = program->routines->pdata[i];

        g_hash_table_insert(direct, routine, callees_of(program, routine->definition));
    }
    for (guint i = 0; i < program->routines->len; i++) {
        GPtrArray *reach = ((Routine *)program->routines->pdata[i])->reach;
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

        g_ptr_array_add(reach, program->routines->pdata[i]);
        g_hash_table_add(seen, program->routines->pdata[i]);
        for (guint next = 0; next < reach->len; next++) {
            const GPtrArray *callees = g_hash_table_lookup(direct, reach->pdata[next]);

            for (guint k = 0; k < callees->len; k++) {
                if (g_hash_table_add(seen, callees->pdata[k])) {
                    g_ptr_array_add(reach, callees->pdata[k]);
                }
            }
        }
    }
}

/* Whether a Routine that may run when `routine` is called has a region, or one for an orphan. */
static bool reaches_region(const Routine *routine, bool wants_orphan)
{
    for (guint i = 0; i < routine->reach->len; i++) {
        const GPtrArray *constructs = ((const Routine *)routine->reach->pdata[i])->constructs;

        for (guint k = 0; k < constructs->len; k++) {
            const Construct *construct = constructs->pdata[k];

            if (construct->region != NULL && (!wants_orphan || construct_is_orphan(construct))) {
                return true;
            }
        }
    }
    return false;
}

bool program_calls_in_parallel(const Program *program, CXCursor function)
{
    const Routine *wanted = g_hash_table_lookup(program->by_definition, &function);

    for (guint i = 0; i < program->constructs->len; i++) {
        g_autoptr(GPtrArray) callees =
            callees_of(program, ((const Construct *)program->constructs->pdata[i])->statement);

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
    g_autoptr(GPtrArray) callees = callees_of(program, team->statement);
    bool has_orphan = false;

    clang_visitChildren(team->statement, check_call, team);
    for (guint i = 0; i < callees->len; i++) {
        const Routine *callee = callees->pdata[i];

        has_orphan |= reaches_region(callee, true);
        for (guint k = 0; k < callee->reach->len; k++) {
            clang_visitChildren(((const Routine *)callee->reach->pdata[k])->definition, check_call,
                                team);
        }
    }
    return has_orphan;
}

/* A loop that stays on the host needs the team's threads, so all are offloaded or none is. */
static void settle_team(const Program *program, Construct *team)
{
    const GPtrArray *members =
        ((const Routine *)g_hash_table_lookup(program->by_definition, &team->function))->constructs;
    bool has_loops = check_callees(program, team);

    for (guint i = 0; i < members->len; i++) {
        Construct *member = members->pdata[i];

        if (member->team == team && member->reason != NULL && team->reason == NULL) {
            team->is_by_choice = member->is_by_choice;
            construct_refuse(team, member->reason_at, g_strdup(member->reason));
        }
        has_loops |= member->team == team;
    }
    if (!has_loops) {
        construct_refuse(team, mark_location(program->source, team->first),
                         g_strdup("it shares out no loop that can be offloaded"));
    }
    team->is_serial = team->reason == NULL;
    for (guint i = 0; !team->is_serial && i < members->len; i++) {
        Construct *member = members->pdata[i];

        if (member->team == team) {
            g_clear_pointer(&member->region, region_free);
            g_clear_pointer(&member->reason, g_free);
        }
    }
}

static void settle_constructs(const Program *program, RegionCheck check)
{
    for (guint i = 0; i < program->constructs->len; i++) {
        Construct *construct = program->constructs->pdata[i];
        g_autofree char *name = g_strdup_printf("breakeven_loop_%u", i + 1);

        if (construct_is_loop(construct) && construct->reason == NULL) {
            region_lower(program->source, program->origins, construct, name);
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
            settle_team(program, construct);
        }
    }
}

static void note_residents(Program *program, const Region *region)
{
    for (guint i = 0; i < region->captures->len; i++) {
        const Capture *capture = region->captures->pdata[i];

        if (region_uses(region, capture) != 0 && !region_fetches(region, capture)) {
            g_hash_table_add(program->resident, GINT_TO_POINTER(capture->family));
            program->has_outside |=
                (origins_flags(program->origins, capture->family) & ORIGIN_OUTSIDE) != 0;
        }
    }
}

static enum CXChildVisitResult find_addressed_literal(CXCursor cursor, CXCursor parent,
                                                      CXClientData unused G_GNUC_UNUSED)
{
    bool is_addressed = cursor_is_pointer(cursor) ||
                        clang_getCursorUnaryOperatorKind(parent) == CXUnaryOperator_AddrOf;

    return cursor.kind == CXCursor_CompoundLiteralExpr && is_addressed ? CXChildVisit_Break
                                                                       : CXChildVisit_Recurse;
}

/* Nothing may jump past what we put in, and no memory may end without a block that ends with it. */
static bool can_be_followed(const Source *source, CXCursor function)
{
    CXCursor body = cursor_last_child(function);
    Span span = cursor_span(body);
    g_autoptr(GPtrArray) marks = source_marks_of(source, body);

    if (!clang_File_isEqual(span.file, source->unit->file) ||
        source->unit->text[span.start] != '{' || g_hash_table_contains(source->unsure, &function)) {
        return false;
    }
    for (guint i = 0; i < marks->len; i++) {
        const Directive *directive = ((const Mark *)marks->pdata[i])->directive;

        if (directive != NULL && directive->kind == DIRECTIVE_FLUSH) {
            return false;
        }
    }
    return !cursor_holds(body, CXCursor_LabelStmt) &&
           g_strstr_len(source->unit->text + span.start, span.end - span.start, "alloca(") ==
               NULL &&
           clang_visitChildren(body, find_addressed_literal, NULL) == 0;
}

static void routine_free(void *data)
{
    Routine *routine = data;

    g_ptr_array_unref(routine->constructs);
    g_ptr_array_unref(routine->reach);
    g_free(routine);
}

static void add_routine(Program *program, CXCursor definition)
{
    Routine *routine = g_new(Routine, 1);

    *routine = (Routine){ .definition = definition,
                          .constructs = g_ptr_array_new(),
                          .reach = g_ptr_array_new() };
    constructs_find(program->source, definition, routine->constructs);
    g_ptr_array_extend(program->constructs, routine->constructs, NULL, NULL);
    g_ptr_array_add(program->routines, routine);
    cursor_table_insert(program->by_definition, definition, routine);
}

Program *program_new(const Source *source, RegionCheck check)
{
    g_autoptr(GArray) functions = unit_functions(source->unit);
    Program *program = g_new(Program, 1);

    *program =
        (Program){ .source = source,
                   .origins = origins_new(source->unit),
                   .routines = g_ptr_array_new_with_free_func(routine_free),
                   .by_definition = cursor_table_new(NULL),
                   .constructs = g_ptr_array_new_with_free_func((GDestroyNotify)construct_free),
                   .resident = g_hash_table_new(NULL, NULL),
                   .has_epilogue = g_regex_match_simple("atexit|on_exit|destructor|cleanup",
                                                        source->unit->text, G_REGEX_RAW, 0) };
    for (guint i = 0; i < functions->len; i++) {
        add_routine(program, g_array_index(functions, CXCursor, i));
    }
    find_reaches(program);
    settle_constructs(program, check);
    for (guint i = 0; i < program->constructs->len; i++) {
        const Construct *construct = program->constructs->pdata[i];

        if (construct->region != NULL) {
            note_residents(program, construct->region);
        }
    }
    for (guint i = 0; i < program->routines->len; i++) {
        Routine *routine = program->routines->pdata[i];

        routine->offloads = reaches_region(routine, false);
        routine->is_planned = routine->offloads && can_be_followed(source, routine->definition);
    }
    return program;
}

void program_free(Program *program)
{
    if (program == NULL) {
        return;
    }
    g_hash_table_unref(program->resident);
    g_ptr_array_unref(program->constructs);
    g_hash_table_unref(program->by_definition);
    g_ptr_array_unref(program->routines);
    origins_free(program->origins);
    g_free(program);
}

bool program_may_hold(const Program *program, int family)
{
    return g_hash_table_contains(program->resident, GINT_TO_POINTER(family)) ||
           (program->has_outside && (origins_flags(program->origins, family) & ORIGIN_OUTSIDE));
}

char *program_place(const Program *program, const Construct *construct)
{
    g_autofree char *file = g_path_get_basename(program->source->unit->path);

    return g_strdup_printf("%s:%u", file, construct->last->pragma.line);
}

bool routine_shares_work(const Program *program, const Routine *routine)
{
    g_autoptr(GPtrArray) marks = source_marks_of(program->source, routine->definition);

    for (guint i = 0; i < marks->len; i++) {
        const Mark *mark = marks->pdata[i];
        DirectiveKind kind = mark->directive != NULL ? mark->directive->kind : DIRECTIVE_HINT;
        bool is_orphan =
            kind == DIRECTIVE_FOR || kind == DIRECTIVE_ONCE || kind == DIRECTIVE_BARRIER;

        for (guint k = 0; is_orphan && k < routine->constructs->len; k++) {
            const Construct *construct = routine->constructs->pdata[k];

            is_orphan = construct_is_orphan(construct) ||
                        mark->pragma.start < construct->first->pragma.start ||
                        mark->pragma.start >= cursor_span(construct->statement).end;
        }
        if (is_orphan) {
            return true;
        }
    }
    return false;
}

bool routine_ends_program(const Program *program, const Routine *routine)
{
    return function_is_main(routine->definition) && !program->has_epilogue;
}
