/* Writes a program with OpenMP's `target` directives in the place of its parallel ones. */
#include "translators/clang/usage.h"
#include "translators/omp/atomic_updates.h"
#include "translators/omp/mapping.h"

/* Compilers for a GPU have no private arrays of variable length, so its updates are made atomic. */
static bool reduces_variable_length(const Capture *capture)
{
    return capture->reduction != NULL && capture->reduction->count->kind != EXPR_CONSTANT;
}

/* An array that the plan does not manage may still be mapped, by a caller, so it moves `always`. */
static void append_capture(GString *out, const Named *array, bool is_managed)
{
    const Capture *capture = array->capture;
    unsigned uses = region_uses(array->region, capture);

    if (capture->is_privatised) {
        g_string_append_printf(out, " private(%s)", capture->text);
    } else if (uses != 0) {
        g_string_append(out, is_managed                   ? " map(alloc: "
                             : !(uses & USE_WRITES)       ? " map(always, to: "
                             : mapping_needs_input(array) ? " map(always, tofrom: "
                                                          : " map(always, from: ");
        mapping_append_section(out, array);
        g_string_append_c(out, ')');
    }
    if (capture->reduction != NULL && !reduces_variable_length(capture)) {
        mapping_append_reduction(out, array);
    }
}

static void write_kernel(const Source *source, const Mapping *mapping, const Event *event,
                         Edits *edits)
{
    const Construct *construct = event->construct;
    const Directive *directive = construct->directive;
    g_autoptr(GString) clauses = g_string_new(NULL);

    if (directive->collapse > 1) {
        g_string_append_printf(clauses, " collapse(%d)", directive->collapse);
    }
    /* With `target` in it, a false condition would leave the host to work on stale data. */
    if (directive->condition != NULL) {
        g_string_append_printf(clauses, " if(parallel: %s) num_teams(%s ? 1024 : 1)",
                               directive->condition, directive->condition);
    }
    for (guint i = 0; i < directive->clauses->len; i++) {
        const Clause *clause = directive->clauses->pdata[i];

        if (clause->sharing & SHARING_COPIED) {
            g_string_append_printf(clauses, " %s(%s)",
                                   clause->sharing == SHARING_PRIVATE        ? "private"
                                   : clause->sharing == SHARING_FIRSTPRIVATE ? "firstprivate"
                                                                             : "lastprivate",
                                   clause->name);
        }
    }
    for (guint i = 0; i < construct->region->captures->len; i++) {
        Named array = { construct->region, construct->region->captures->pdata[i] };

        if (directive_find(directive, array.capture->text, SHARING_COPIED) == NULL ||
            declares_pointer(array.capture->path.variable)) {
            append_capture(clauses, &array,
                           event->step != NULL && mapping_manages(mapping, array.capture));
        }
        if (reduces_variable_length(array.capture)) {
            atomic_updates_mark(source, construct->statement, array.capture->path.variable, "omp",
                                edits);
        }
    }
    atomic_updates_respell(source, construct->statement, "omp", edits);
    edits_add_line(edits, cursor_span(construct->statement).start, RANK_WITHIN,
                   "#pragma omp target teams distribute parallel for%s", clauses->str);
}

static void write_event(const Source *source, const Mapping *mapping, const Event *event,
                        Edits *edits)
{
    g_autofree char *all = mapping_all_sections(mapping);
    g_autoptr(GString) section = g_string_new(NULL);

    switch (event->kind) {
    case EVENT_BEGIN:
        edits_add_line(edits, event->at, event->rank,
                       mapping->is_block ? "#pragma omp target data map(alloc: %s)\n{"
                                         : "#pragma omp target enter data map(alloc: %s)",
                       all);
        break;
    case EVENT_UPLOAD:
    case EVENT_DOWNLOAD:
        mapping_append_section(section, event->array);
        edits_add_line(edits, event->at, event->rank, "#pragma omp target update %s(%s)",
                       event->kind == EVENT_UPLOAD ? "to" : "from", section->str);
        break;
    case EVENT_KERNEL:
        write_kernel(source, mapping, event, edits);
        break;
    default:
        if (mapping->is_block) {
            edits_add_line(edits, event->at, event->rank, "}");
        } else {
            edits_add_line(edits, event->at, event->rank,
                           "#pragma omp target exit data map(release: %s)", all);
        }
        break;
    }
}

char *check_for_target(const Program *program, const Construct *construct)
{
    for (guint i = 0; i < construct->region->captures->len; i++) {
        const Capture *capture = construct->region->captures->pdata[i];
        char *objection =
            mapping_check_capture(program, construct, capture, reduces_variable_length(capture));

        if (objection != NULL) {
            return objection;
        }
    }
    return program->source->has_openacc && mapping_callee_has_directive(program, construct)
               ? g_strdup("a function that it calls has an atomic update")
               : mapping_check(program, construct);
}

char *write_target(const Program *program, const WriteOptions *options)
{
    g_autoptr(GArray) edits = edits_new();

    mapping_write_events(program, options->plans_transfers, write_event, edits);
    return mapping_assemble(program, edits, "OpenMP offloading");
}
