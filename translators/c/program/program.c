/* Finds a file's functions, what each calls, and which can keep data on the device. */
#include "translators/c/program/program.h"

#include "translators/clang/usage.h"
#include "translators/frontend/analysis/library.h"

#include "translators/clang/ast/functions.h"
#include <string.h>

typedef struct {
    const Program *program;
    GPtrArray *found;
} Calls;

Routine *program_callee(const Program *program, CXCursor call)
{
    CXCursor callee = clang_getCursorReferenced(call);
    CXCursor definition = callee.kind == CXCursor_CXXMethod && !clang_CXXMethod_isVirtual(callee)
                              ? clang_getCursorDefinition(callee)
                              : call_definition(call);

    return g_hash_table_lookup(program->by_definition, &definition);
}

bool program_calls_out(const Program *program, CXCursor call)
{
    CXCursor callee = clang_getCursorReferenced(call);

    return program->may_lend_out && call.kind == CXCursor_CallExpr &&
           (callee.kind == CXCursor_FunctionDecl ||
            (callee.kind == CXCursor_CXXMethod && !clang_CXXMethod_isVirtual(callee))) &&
           clang_Cursor_isNull(clang_getCursorDefinition(callee)) &&
           library_kind(call) == LIBRARY_UNKNOWN &&
           cursor_span(clang_getCanonicalCursor(callee)).file != NULL &&
           !clang_Location_isInSystemHeader(
               clang_getCursorLocation(clang_getCanonicalCursor(callee)));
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

GPtrArray *program_callees(const Program *program, CXCursor code)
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

        g_hash_table_insert(direct, routine, program_callees(program, routine->definition));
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

GPtrArray *program_reach(const Program *program, CXCursor code)
{
    g_autoptr(GPtrArray) direct = program_callees(program, code);
    GPtrArray *all = g_ptr_array_new();

    for (guint i = 0; i < direct->len; i++) {
        g_ptr_array_extend(all, ((const Routine *)direct->pdata[i])->reach, NULL, NULL);
    }
    return all;
}

static Span span_at(const Routine *routine, guint index)
{
    return cursor_span(((const Construct *)routine->constructs->pdata[index])->statement);
}

guint routine_construct_from(const Routine *routine, unsigned offset)
{
    guint low = 0;

    for (guint high = routine->constructs->len; low < high;) {
        guint middle = low + (high - low) / 2;

        if (span_at(routine, middle).start < offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const Construct *routine_construct_on(const Routine *routine, CXCursor statement)
{
    unsigned start = cursor_span(statement).start;

    for (guint i = routine_construct_from(routine, start);
         i < routine->constructs->len && span_at(routine, i).start == start; i++) {
        const Construct *construct = routine->constructs->pdata[i];

        if (construct->statement.kind == statement.kind) {
            return construct;
        }
    }
    return NULL;
}

static bool routine_reaches_region(const Routine *routine)
{
    for (guint i = 0; i < routine->reach->len; i++) {
        const GPtrArray *constructs = ((const Routine *)routine->reach->pdata[i])->constructs;

        for (guint k = 0; k < constructs->len; k++) {
            const Construct *construct = constructs->pdata[k];

            if (construct->region != NULL && !construct_is_per_thread(construct)) {
                return true;
            }
        }
    }
    return false;
}

static void note_residents(Program *program, const Region *region)
{
    for (guint i = 0; i < region->captures->len; i++) {
        const Capture *capture = region->captures->pdata[i];

        if (region_uses(region, capture) != 0 && !region_fetches(region, capture)) {
            g_hash_table_add(program->resident, GINT_TO_POINTER(capture->alias_class));
            program->has_outside |=
                (points_to_flags(program->points_to, capture->alias_class) & CLASS_OUTSIDE) != 0;
            program->has_streamed |=
                (points_to_flags(program->points_to, capture->alias_class) & CLASS_STREAMED) != 0;
            program->has_foreign |=
                points_to_may_be_foreign(program->points_to, capture->alias_class);
        }
    }
}

static enum CXChildVisitResult find_addressed_literal(CXCursor cursor, CXCursor parent,
                                                      CXClientData unused G_GNUC_UNUSED)
{
    bool is_addressed = cursor_is_pointer(cursor) || cursor_unary(parent) == CXUnaryOperator_AddrOf;

    return cursor.kind == CXCursor_CompoundLiteralExpr && is_addressed ? CXChildVisit_Break
                                                                       : CXChildVisit_Recurse;
}

/* One in an offloaded loop is no matter. */
static enum CXChildVisitResult find_label(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                          CXClientData routine)
{
    const Construct *construct =
        cursor_is_loop(cursor) ? routine_construct_on(routine, cursor) : NULL;

    return cursor.kind == CXCursor_LabelStmt ? CXChildVisit_Break
           : construct != NULL && construct->region != NULL && construct->directive != NULL
               ? CXChildVisit_Continue
               : CXChildVisit_Recurse;
}

/* Nothing may jump past what we put in, and no memory may end without a block that ends with it. */
static bool can_be_followed(const Source *source, const Routine *routine)
{
    CXCursor function = routine->definition;
    CXCursor body = cursor_last_child(function);
    Span span = cursor_span(body);
    g_autoptr(GPtrArray) marks = source_marks_of(source, body);

    if (!clang_File_isEqual(span.file, source->unit->file) ||
        source->unit->text[span.start] != '{' || source_is_unsure(source, function)) {
        return false;
    }
    for (guint i = 0; i < marks->len; i++) {
        const Directive *directive = ((const Mark *)marks->pdata[i])->directive;

        if (directive != NULL && directive->kind == DIRECTIVE_FLUSH) {
            return false;
        }
    }
    for (guint i = 0; i < routine->constructs->len; i++) { /* so that they are in order */
        if (!clang_File_isEqual(span_at(routine, i).file, span.file)) {
            return false;
        }
    }
    return !routine->is_instance &&
           clang_visitChildren(body, find_label, (Routine *)routine) == 0 &&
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

/* Another file would read such a scalar by its name, and never ask the device for it. */
static gboolean is_addressed_external(void *key, void *uses, void *unused G_GNUC_UNUSED)
{
    CXCursor variable = *(const CXCursor *)key;

    return (GPOINTER_TO_UINT(uses) & USE_ADDRESSED) && variable.kind == CXCursor_VarDecl &&
           clang_getCursorLinkage(variable) == CXLinkage_External &&
           form_of(type_of(variable)) == FORM_NUMBER;
}

static void add_routine(Program *program, CXCursor definition)
{
    Routine *routine = g_new(Routine, 1);

    *routine = (Routine){ .definition = definition,
                          .constructs = g_ptr_array_new(),
                          .reach = g_ptr_array_new(),
                          .is_instance = function_is_instance(definition) };

    g_ptr_array_add(program->routines, routine);
    cursor_table_insert(program->by_definition, definition, routine);
}

Program *program_new(const Source *source)
{
    const GArray *functions = source->functions;
    Program *program = g_new(Program, 1);

    *program =
        (Program){ .source = source,
                   .points_to = points_to_new(source),
                   .routines = g_ptr_array_new_with_free_func(routine_free),
                   .by_definition = cursor_table_new(NULL),
                   .constructs = g_ptr_array_new_with_free_func((GDestroyNotify)construct_free),
                   .outer_loops = g_ptr_array_new_with_free_func((GDestroyNotify)construct_free),
                   .resident = g_hash_table_new(NULL, NULL),
                   .may_lend_out =
                       g_hash_table_find(source->uses, is_addressed_external, NULL) == NULL };
    for (guint i = 0; i < functions->len; i++) {
        add_routine(program, g_array_index(functions, CXCursor, i));
    }
    find_reaches(program);
    return program;
}

typedef struct {
    const Program *program;
    bool is_in_loop;
} Search;

static enum CXChildVisitResult
find_repeated_call_out(CXCursor cursor, CXCursor parent G_GNUC_UNUSED, CXClientData data)
{
    const Search *search = data;

    if (!search->is_in_loop && cursor_is_loop(cursor)) {
        return clang_visitChildren(cursor, find_repeated_call_out,
                                   &(Search){ search->program, true }) != 0
                   ? CXChildVisit_Break
                   : CXChildVisit_Continue;
    }
    bool hands_memory = false;

    for (int i = 0; search->is_in_loop && i < clang_Cursor_getNumArguments(cursor) &&
                    cursor.kind == CXCursor_CallExpr;
         i++) {
        CXCursor argument = clang_Cursor_getArgument(cursor, (unsigned)i);

        hands_memory |= library_takes_data(argument) || cursor_is_record(argument);
    }
    return hands_memory && program_calls_out(search->program, cursor) ? CXChildVisit_Break
                                                                      : CXChildVisit_Recurse;
}

static enum CXChildVisitResult find_call_out(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                             CXClientData program)
{
    return program_calls_out(program, cursor) ? CXChildVisit_Break : CXChildVisit_Recurse;
}

void program_finish(Program *program)
{
    for (guint i = 0; i < program->constructs->len; i++) {
        const Construct *construct = program->constructs->pdata[i];

        if (construct->region != NULL) {
            note_residents(program, construct->region);
        }
    }
    for (guint i = 0; i < program->routines->len; i++) {
        Routine *routine = program->routines->pdata[i];

        bool is_followed =
            g_hash_table_size(program->resident) + routine_reaches_region(routine) > 0 &&
            can_be_followed(program->source, routine);

        /* A loop of calls may be one of time steps, whose loops are in another file. */
        routine->offloads = routine_reaches_region(routine) ||
                            (is_followed && g_hash_table_size(program->resident) > 0 &&
                             clang_visitChildren(routine->definition, find_repeated_call_out,
                                                 &(Search){ program, false }) != 0);
        routine->is_planned = routine->offloads && is_followed;
        if (routine->is_planned &&
            clang_visitChildren(routine->definition, find_call_out, program) != 0) {
            program->has_outside = program->has_foreign = true;
        }
    }
}

void program_free(Program *program)
{
    if (program == NULL) {
        return;
    }
    g_hash_table_unref(program->resident);
    g_ptr_array_unref(program->outer_loops);
    g_ptr_array_unref(program->constructs);
    g_hash_table_unref(program->by_definition);
    g_ptr_array_unref(program->routines);
    points_to_free(program->points_to);
    g_free(program);
}

bool program_may_hold(const Program *program, int alias_class)
{
    return g_hash_table_contains(program->resident, GINT_TO_POINTER(alias_class)) ||
           (program->has_outside &&
            (points_to_flags(program->points_to, alias_class) & CLASS_OUTSIDE));
}

bool routine_shares_work(const Program *program, const Routine *routine)
{
    g_autoptr(GPtrArray) marks = source_marks_of(program->source, routine->definition);
    unsigned covered = 0; /* up to here, by the constructs before `next` that start threads */
    guint next = 0;

    for (guint i = 0; program->source->has_openmp && i < marks->len; i++) {
        const Mark *mark = marks->pdata[i];
        DirectiveKind kind = mark->directive != NULL ? mark->directive->kind : DIRECTIVE_HINT;
        bool is_orphan =
            kind == DIRECTIVE_FOR || kind == DIRECTIVE_ONCE || kind == DIRECTIVE_BARRIER;

        for (; next < routine->constructs->len; next++) {
            const Construct *construct = routine->constructs->pdata[next];

            if (construct->first->pragma.start > mark->pragma.start) {
                break;
            }
            covered = MAX(covered, construct_is_orphan(construct) ? 0 : span_at(routine, next).end);
        }
        if (is_orphan && mark->pragma.start >= covered) {
            return true;
        }
    }
    return false;
}
