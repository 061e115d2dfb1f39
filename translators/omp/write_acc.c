/* Writes a program with OpenACC's directives in the place of its own. */
#include "translators/clang/usage.h"
#include "translators/omp/atomic_updates.h"
#include "translators/omp/mapping.h"

#include <string.h>

/* GCC reduces only scalars, so an array's updates are made atomic. */
static bool reduces_array(const Capture *capture)
{
    return capture->reduction != NULL && capture->binding.kind == BINDING_ARRAY;
}

static void append_clause(GString *out, const char *name, const Named *array)
{
    g_string_append_printf(out, " %s(", name);
    mapping_append_section(out, array);
    g_string_append_c(out, ')');
}

typedef struct {
    GString *clauses;
    GString *before; /* updates of the arrays that a caller may have on the device */
    GString *after;
} Kernel;

static void add_capture(const Kernel *kernel, const Named *array, bool is_managed)
{
    const Capture *capture = array->capture;
    unsigned uses = region_uses(array->region, capture);
    bool is_input = !(uses & USE_WRITES) || mapping_needs_input(array);

    if (capture->is_privatised) {
        g_string_append_printf(kernel->clauses, " private(%s)", capture->text);
    } else if (capture->reduction != NULL && !reduces_array(capture)) {
        mapping_append_reduction(kernel->clauses, array);
    } else if (uses != 0 && is_managed) {
        append_clause(kernel->clauses, "present", array);
    } else if (uses != 0) {
        append_clause(kernel->clauses,
                      !(uses & USE_WRITES) ? "copyin"
                      : is_input           ? "copy"
                                           : "copyout",
                      array);
        if (is_input && capture->binding.kind == BINDING_ARRAY) {
            append_clause(kernel->before, "device", array);
        }
        if ((uses & USE_WRITES) && capture->binding.kind == BINDING_ARRAY) {
            append_clause(kernel->after, "self", array);
        }
    }
}

static CXCursor variable_of(const Source *source, const Construct *construct, const Clause *clause)
{
    return scopes_resolve(source->scopes, construct->function, construct->statement, clause->name);
}

/* No iteration reads a `firstprivate` scalar that it changes, before it has set it. */
static void add_privates(const Source *source, const Construct *construct, GString *clauses)
{
    g_autoptr(GHashTable) uses = usage_table_new();

    usage_scan(uses, construct->statement);
    for (guint i = 0; i < construct->directive->clauses->len; i++) {
        const Clause *clause = construct->directive->clauses->pdata[i];

        if (clause->sharing == SHARING_PRIVATE ||
            (clause->sharing == SHARING_FIRSTPRIVATE &&
             usage_of(uses, variable_of(source, construct, clause)) != 0)) {
            g_string_append_printf(clauses, " private(%s)", clause->name);
        }
    }
}

static void write_kernel(const Source *source, const Mapping *mapping, const Event *event,
                         Edits *edits)
{
    const Construct *construct = event->construct;
    g_autoptr(GString) clauses = g_string_new(NULL);
    g_autoptr(GString) before = g_string_new(NULL);
    g_autoptr(GString) after = g_string_new(NULL);
    unsigned start = cursor_span(construct->statement).start;
    unsigned end = statement_end(source->unit, construct->statement);

    if (construct->directive->collapse > 1) {
        g_string_append_printf(clauses, " collapse(%d)", construct->directive->collapse);
    }
    add_privates(source, construct, clauses);
    for (guint i = 0; i < construct->region->captures->len; i++) {
        Named array = { construct->region, construct->region->captures->pdata[i] };

        if (directive_find(construct->directive, array.capture->text, SHARING_COPIED) == NULL ||
            declares_pointer(array.capture->path.variable)) {
            add_capture(&(Kernel){ clauses, before, after }, &array,
                        event->step != NULL && mapping_manages(mapping, array.capture));
        }
        if (reduces_array(array.capture)) {
            atomic_updates_mark(source, construct->statement, array.capture->path.variable, "acc",
                                edits);
        }
    }
    atomic_updates_respell(source, construct->statement, "acc", edits);
    if (before->len + after->len > 0) {
        edits_add_line(edits, start, RANK_WITHIN,
                       before->len > 0 ? "{\n#pragma acc update if_present%s" : "{%s", before->str);
        edits_add_line(edits, end, RANK_AFTER,
                       after->len > 0 ? "#pragma acc update if_present%s\n}" : "%s}", after->str);
    }
    edits_add_line(edits, start, RANK_WITHIN, "#pragma acc parallel loop%s", clauses->str);
}

/* GCC allows no directive of OpenMP's in an `acc data` region, so there is none. */
static void write_event(const Source *source, const Mapping *mapping, const Event *event,
                        Edits *edits)
{
    g_autofree char *all = mapping_all_sections(mapping);
    g_autoptr(GString) clause = g_string_new(NULL);

    if (event->kind == EVENT_KERNEL) {
        write_kernel(source, mapping, event, edits);
    } else if (event->kind == EVENT_UPLOAD || event->kind == EVENT_DOWNLOAD) {
        append_clause(clause, event->kind == EVENT_UPLOAD ? "device" : "self", event->array);
        edits_add_line(edits, event->at, event->rank, "#pragma acc update%s", clause->str);
    } else if (event->kind == EVENT_BEGIN) {
        edits_add_line(edits, event->at, event->rank, "#pragma acc enter data create(%s)", all);
    } else {
        edits_add_line(edits, event->at, event->rank, "#pragma acc exit data delete(%s)", all);
    }
}

/* Returns where `routine` can stand: before any use of the function. That is 0 if it cannot. */
static unsigned find_place_of_routine(const Unit *unit, CXCursor definition)
{
    CXCursor first = clang_getCanonicalCursor(definition);
    Span span = cursor_span(first);

    if (!clang_File_isEqual(span.file, unit->file) ||
        clang_getCursorLexicalParent(first).kind != CXCursor_TranslationUnit) {
        return 0;
    }
    return clang_isCursorDefinition(first) ? MAX(span.start, 1)
           : unit->text[span.end] == ';'   ? span.end + 1
                                           : 0;
}

static void write_routines(const Program *program, Edits *edits)
{
    const Source *source = program->source;
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < program->constructs->len; i++) {
        const Construct *construct = program->constructs->pdata[i];
        g_autoptr(GPtrArray) callees = program_reach(program, construct->statement);

        for (guint k = 0; construct->region != NULL && k < callees->len; k++) {
            CXCursor definition = ((const Routine *)callees->pdata[k])->definition;
            CXCursor first = clang_getCanonicalCursor(definition);
            g_autofree char *name = cursor_name(definition);

            if (!g_hash_table_add(done, callees->pdata[k])) {
                continue;
            }
            if (clang_isCursorDefinition(first)) {
                edits_add_line(edits, cursor_span(first).start, RANK_WITHIN,
                               "#pragma acc routine seq");
            } else {
                edits_add_line(edits, find_place_of_routine(source->unit, definition), RANK_AFTER,
                               "#pragma acc routine(%s) seq", name);
            }
        }
    }
}

static char *check_clauses(const Source *source, const Construct *construct)
{
    for (guint i = 0; i < construct->directive->clauses->len; i++) {
        const Clause *clause = construct->directive->clauses->pdata[i];
        CXCursor variable = variable_of(source, construct, clause);

        if (clause->sharing == SHARING_LASTPRIVATE) {
            return g_strdup_printf("OpenACC cannot hand back the last value of '%s'", clause->name);
        }
        if (clause->sharing == SHARING_FIRSTPRIVATE && !declares_pointer(variable) &&
            (cursor_is_pointer(variable) || cursor_is_record(variable))) {
            return g_strdup_printf("OpenACC cannot give each iteration the values of '%s'",
                                   clause->name);
        }
    }
    return construct->directive->condition != NULL
               ? g_strdup(
                     "OpenACC cannot run it in order on the device when the 'if' clause is false")
               : NULL;
}

static char *check_body(const Program *program, const Construct *construct)
{
    const Source *source = program->source;
    g_autoptr(GPtrArray) marks = source_marks_of(source, cursor_last_child(construct->statement));
    g_autoptr(GPtrArray) callees = program_reach(program, construct->statement);

    for (guint i = 0; i < marks->len; i++) {
        const Directive *directive = ((const Mark *)marks->pdata[i])->directive;

        if (directive != NULL && directive->kind != DIRECTIVE_HINT &&
            (directive->kind != DIRECTIVE_ATOMIC || directive->compares)) {
            return g_strdup_printf("OpenACC has nothing like the 'omp %s' in it", directive->name);
        }
    }
    for (guint i = 0; i < callees->len; i++) {
        if (find_place_of_routine(source->unit, ((const Routine *)callees->pdata[i])->definition) ==
            0) {
            return g_strdup(
                "a function that it calls is declared where no 'acc routine' can stand");
        }
    }
    return statement_end(source->unit, construct->statement) == 0
               ? g_strdup("a macro hides its end")
           : !source->has_openacc && mapping_callee_has_directive(program, construct)
               ? g_strdup("a function that it calls has a directive of OpenMP's")
               : NULL;
}

char *check_for_acc(const Program *program, const Construct *construct)
{
    char *objection = check_clauses(program->source, construct);

    for (guint i = 0; objection == NULL && i < construct->region->captures->len; i++) {
        const Capture *capture = construct->region->captures->pdata[i];

        objection = mapping_check_capture(program, construct, capture, reduces_array(capture));
    }
    objection = objection != NULL ? objection : check_body(program, construct);
    return objection != NULL ? objection : mapping_check(program, construct);
}

char *write_acc(const Program *program, const WriteOptions *options)
{
    g_autoptr(GArray) edits = edits_new();

    if (strstr(program->source->unit->text, "_OPENMP") != NULL) {
        edits_add_line(edits, 0, RANK_AFTER,
                       "#ifndef _OPENMP\n#error \"compile this file with -fopenmp too\"\n#endif");
    }
    write_routines(program, edits);
    mapping_write_events(program, options->plans_transfers, write_event, edits);
    return mapping_assemble(program, edits, "OpenACC");
}
