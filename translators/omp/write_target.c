/* Writes a program with OpenMP's `target` directives in the place of its parallel ones. */
#include "translators/clang/usage.h"
#include "translators/omp/atomic_updates.h"
#include "translators/omp/mapping.h"

static void append_section(GString *out, const Named *array)
{
    g_autofree char *first = NULL;
    g_autofree char *count = NULL;

    g_string_append(out, array->capture->text);
    if (cursor_is_pointer(array->capture->path.variable)) {
        mapping_rows(array, &first, &count);
        g_string_append_printf(out, "[%s:%s]", first, count);
    }
}

static char *all_sections(const Mapping *mapping)
{
    GString *out = g_string_new(NULL);

    for (guint i = 0; i < mapping->arrays->len; i++) {
        g_string_append(out, i > 0 ? ", " : "");
        append_section(out, &g_array_index(mapping->arrays, Named, i));
    }
    return g_string_free(out, FALSE);
}

/* Compilers for a GPU have no private arrays of variable length, so its updates are made atomic. */
static bool reduces_variable_length(const Capture *capture)
{
    return capture->reduction != NULL && capture->reduction->count->kind != EXPR_CONSTANT;
}

static void write_atomics(const Source *source, const Construct *construct, const Capture *capture,
                          Edits *edits)
{
    g_autoptr(GArray) updates =
        atomic_updates_find(source, construct->statement, capture->path.variable);

    for (guint i = 0; i < updates->len; i++) {
        CXCursor update = g_array_index(updates, CXCursor, i);

        if (source_directive_on(source, update, DIRECTIVE_ATOMIC) == NULL) {
            edits_add_line(edits, cursor_span(update).start, RANK_WITHIN, "#pragma omp atomic");
        }
    }
}

static void append_reduction(GString *out, const Named *array)
{
    const Reduction *reduction = array->capture->reduction;
    const OpInfo *op = op_info(reduction->op);
    const Var *var = reduction->array;
    Module *module = array->region->code.module;

    g_string_append_printf(out, " reduction(%s: %s", op->symbol != NULL ? op->symbol : op->name,
                           array->capture->text);
    if (array->capture->binding.kind == BINDING_ARRAY) {
        const Expr *one = expr_i64(module, 1);
        const Expr *row = expr_offset(module, var->rank, var->extents, 1, &one);
        g_autofree char *first =
            region_text(array->region, expr_binary(module, OP_DIV, reduction->first, row), false);
        g_autofree char *count =
            region_text(array->region, expr_binary(module, OP_DIV, reduction->count, row), false);

        g_string_append_printf(out, "[%s:%s]", first, count);
    }
    g_string_append_c(out, ')');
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
        append_section(out, array);
        g_string_append_c(out, ')');
    }
    if (capture->reduction != NULL && !reduces_variable_length(capture)) {
        append_reduction(out, array);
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
            write_atomics(source, construct, array.capture, edits);
        }
    }
    edits_add_line(edits, cursor_span(construct->statement).start, RANK_WITHIN,
                   "#pragma omp target teams distribute parallel for%s", clauses->str);
}

static void write_event(const Source *source, const Mapping *mapping, const Event *event,
                        Edits *edits)
{
    g_autofree char *all = all_sections(mapping);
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
        append_section(section, event->array);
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
    const Directive *directive = construct->directive;

    for (guint i = 0; i < construct->region->captures->len; i++) {
        const Capture *capture = construct->region->captures->pdata[i];

        g_autoptr(GArray) updates =
            reduces_variable_length(capture)
                ? atomic_updates_find(program->source, construct->statement, capture->path.variable)
                : NULL;

        if (reduces_variable_length(capture) && updates == NULL) {
            return g_strdup_printf(
                "a GPU cannot reduce into '%s', whose length varies, unless each "
                "update is a statement like 'a[i] += x'",
                capture->text);
        }
        if (capture->is_made_atomic) {
            return g_strdup_printf("a critical section does not guard '%s' against other teams",
                                   capture->text);
        }
        if (capture->is_conditional ||
            (capture->kind == CAPTURE_RESULT &&
             directive_find(directive, capture->text, SHARING_FIRSTPRIVATE) != NULL)) {
            return g_strdup_printf("teams cannot hand back '%s' unless the last iteration sets it",
                                   capture->text);
        }
        if (capture->binding.kind == BINDING_ARRAY && declares_pointer(capture->path.variable) &&
            (capture->is_privatised ||
             directive_find(directive, capture->text, SHARING_COPIED) != NULL)) {
            return g_strdup_printf("the pointer '%s' cannot be both mapped and private",
                                   capture->text);
        }
    }
    return mapping_check(program, construct);
}

char *write_target(const Program *program, const WriteOptions *options)
{
    g_autoptr(ModRefAnalysis) analysis = program_mod_ref(program);
    g_autoptr(GArray) edits = edits_new();

    for (guint i = 0; i < program->routines->len; i++) {
        g_autoptr(Mapping) mapping = mapping_new(analysis, program, program->routines->pdata[i],
                                                 options->plans_transfers, edits);

        for (guint k = 0; k < mapping->events->len; k++) {
            write_event(program->source, mapping, &g_array_index(mapping->events, Event, k), edits);
        }
    }
    return mapping_assemble(program, edits, "OpenMP offloading");
}
