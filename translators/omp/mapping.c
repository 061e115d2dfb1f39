/* Turns a planned flow into events, for the arrays that directives can name. */
#include "translators/omp/mapping.h"

#include "translators/clang/usage.h"
#include "translators/core/ir/walk.h"

typedef struct {
    const Program *program;
    Mapping *mapping;
    Edits *edits;
    const GPtrArray *top; /* the steps of the function's own block */
    guint first;          /* of those, that the events span */
    guint last;
    unsigned outermost_at;
} Builder;

static const Site *site_of(const void *step)
{
    return ((const Step *)step)->source;
}

static bool holds_kernel(const Step *step)
{
    bool holds = step->kind == STEP_KERNEL;

    for (guint i = 0; !holds && i < step->children->len; i++) {
        holds = holds_kernel(step->children->pdata[i]);
    }
    return holds;
}

bool mapping_manages(const Mapping *mapping, const Capture *capture)
{
    for (guint i = 0; i < mapping->arrays->len; i++) {
        if (path_equal(&g_array_index(mapping->arrays, Named, i).capture->path, &capture->path)) {
            return capture->binding.kind == BINDING_ARRAY;
        }
    }
    return false;
}

typedef struct {
    const Builder *builder;
    const Region *region;
    CXCursor statement;
} Naming;

static bool is_unfit(const Naming *naming, const Capture *capture)
{
    const Program *program = naming->builder->program;
    CXCursor variable = capture->path.variable;
    bool is_array =
        !declares_pointer(variable) && (cursor_is_pointer(variable) || cursor_is_record(variable));

    return (!is_array && usage_of(program->source->uses, variable) != 0) ||
           !scopes_can_name(program->source->scopes,
                            naming->builder->mapping->flow->routine->definition, naming->statement,
                            variable);
}

static bool is_unfit_extent(const Expr *expr, void *context)
{
    const Naming *naming = context;

    return expr->kind == EXPR_VAR && is_unfit(naming, region_capture(naming->region, expr->var));
}

/* Whether the array and its size mean the same, from the start of the top-level step `index` on. */
static bool can_name(const Builder *builder, const Named *array, guint index)
{
    Naming naming = { builder, array->region, site_of(builder->top->pdata[index])->code };
    const Expr *rows = array->capture->binding.view.extents[0];

    return rows != NULL && !is_unfit(&naming, array->capture) &&
           !walk_expr(rows, is_unfit_extent, &naming);
}

static bool same_rows(const Named *a, const Named *b)
{
    g_autofree char *first = region_text(a->region, a->capture->binding.view.extents[0], true);
    g_autofree char *second = region_text(b->region, b->capture->binding.view.extents[0], true);

    return path_equal(&a->capture->path, &b->capture->path) && g_str_equal(first, second);
}

static bool may_jump(CXCursor code)
{
    bool is_loop = code.kind == CXCursor_ForStmt || code.kind == CXCursor_WhileStmt;

    return cursor_holds(code, CXCursor_ReturnStmt) ||
           (!is_loop &&
            (cursor_holds(code, CXCursor_BreakStmt) || cursor_holds(code, CXCursor_ContinueStmt)));
}

/* Whether a directive can stand before the step and after it, and each way out of it passes one. */
static bool has_room(const Builder *builder, const Step *step, int alias_class)
{
    const Site *site = step->source;
    unsigned marks = step_marks(step, alias_class);

    if (site->kind == SITE_TEST || (site->may_return && site->code.kind != CXCursor_ReturnStmt)) {
        return site->kind == SITE_TEST && marks == 0;
    }
    if ((marks & PLAN_UPLOAD) && (site->kind >= SITE_CLAUSES || may_jump(site->code))) {
        return false;
    }
    return site->after != 0 || !(marks & (PLAN_UPLOAD | PLAN_DOWNLOAD)) ||
           statement_end(builder->program->source->unit, site->statement) != 0;
}

/* Adds the alias class's array, if it has just one that can be managed. */
static void consider_alias_class(const Builder *builder, int alias_class)
{
    const GPtrArray *steps = builder->mapping->flow->steps;
    Named found = { NULL, NULL };
    bool fits = true;

    for (guint i = 0; fits && i < steps->len; i++) {
        const Region *region = site_of(steps->pdata[i])->construct != NULL
                                   ? site_of(steps->pdata[i])->construct->region
                                   : NULL;

        fits = has_room(builder, steps->pdata[i], alias_class);
        for (guint k = 0; fits && region != NULL && k < region->captures->len; k++) {
            Named own = { region, region->captures->pdata[k] };

            if (own.capture->alias_class == alias_class && own.capture->kind != CAPTURE_EXTENT) {
                fits = own.capture->binding.kind == BINDING_ARRAY &&
                       !region_fetches(region, own.capture) &&
                       can_name(builder, &own, builder->first) &&
                       (found.capture == NULL || same_rows(&found, &own));
                found = own;
            }
        }
    }
    if (fits && found.capture != NULL) {
        g_array_append_val(builder->mapping->arrays, found);
    }
}

static bool has_marks(const Mapping *mapping, const Step *step, unsigned marks)
{
    bool has = false;

    for (guint i = 0; !has && i < mapping->arrays->len; i++) {
        has = (step_marks(step, g_array_index(mapping->arrays, Named, i).capture->alias_class) &
               marks) != 0;
    }
    return has;
}

static void add_event(const Builder *builder, Event event)
{
    event.outermost_at = builder->outermost_at;
    g_array_append_val(builder->mapping->events, event);
}

static bool holds_mark(const Step *step, int alias_class, unsigned mark)
{
    bool holds = (step_marks(step, alias_class) & mark) != 0;

    for (guint i = 0; !holds && i < step->children->len; i++) {
        holds = holds_mark(step->children->pdata[i], alias_class, mark);
    }
    return holds;
}

static bool holds_marks(const Mapping *mapping, const Step *step, unsigned marks)
{
    bool holds = false;

    for (guint i = 0; !holds && i < mapping->arrays->len; i++) {
        holds =
            holds_mark(step, g_array_index(mapping->arrays, Named, i).capture->alias_class, marks);
    }
    return holds;
}

static void add_transfers(const Builder *builder, const Step *step, EventKind kind, unsigned at,
                          Rank rank)
{
    for (guint i = 0; i < builder->mapping->arrays->len; i++) {
        const Named *array = &g_array_index(builder->mapping->arrays, Named, i);

        if (step_marks(step, array->capture->alias_class) &
            (kind == EVENT_UPLOAD ? PLAN_UPLOAD : PLAN_DOWNLOAD)) {
            add_event(builder, (Event){ .kind = kind, .at = at, .rank = rank, .array = array });
        }
    }
}

static void add_events(Builder builder, const Step *step)
{
    const Site *site = step->source;
    bool leaves = step->kind == STEP_HOST && site->may_return;
    unsigned after = site->after;

    if (after == 0 && (leaves || has_marks(builder.mapping, step, PLAN_UPLOAD | PLAN_DOWNLOAD))) {
        after = statement_end(builder.program->source->unit, site->statement);
        edits_add_line(builder.edits, site->start, RANK_BEFORE, "{");
    }
    add_transfers(&builder, step, EVENT_DOWNLOAD, site->start, RANK_BEFORE);
    if (leaves) {
        builder.mapping->is_block = false;
        add_event(&builder, (Event){ .kind = EVENT_LEAVE, .at = site->start, .rank = RANK_BEFORE });
    } else if (step->kind == STEP_KERNEL) {
        add_event(&builder, (Event){ .kind = EVENT_KERNEL,
                                     .at = site->start,
                                     .rank = RANK_BEFORE,
                                     .step = step,
                                     .construct = site->construct });
    }
    Builder inside = builder;

    inside.outermost_at = builder.outermost_at != 0 || site->code.kind == CXCursor_CompoundStmt
                              ? builder.outermost_at
                              : site->start;
    for (guint i = 0; i < step->children->len; i++) {
        add_events(inside, step->children->pdata[i]);
    }
    add_transfers(&builder, step, EVENT_UPLOAD, after, RANK_AFTER);
    if (after != site->after) {
        edits_add_line(builder.edits, after, RANK_CLOSING, "}");
    }
}

/* The span starts at the first upload from which all can be named, and ends at the last download.
 */
static void widen_span(Builder *builder)
{
    const Mapping *mapping = builder->mapping;
    bool can_name_all = true;

    for (guint i = builder->first; can_name_all && i-- > 0;) {
        for (guint k = 0; can_name_all && k < mapping->arrays->len; k++) {
            can_name_all = can_name(builder, &g_array_index(mapping->arrays, Named, k), i);
        }
        builder->first = can_name_all && holds_marks(mapping, builder->top->pdata[i], PLAN_UPLOAD)
                             ? i
                             : builder->first;
    }
    for (guint i = builder->last + 1; i < builder->top->len; i++) {
        builder->last = holds_marks(mapping, builder->top->pdata[i], PLAN_UPLOAD | PLAN_DOWNLOAD)
                            ? i
                            : builder->last;
    }
}

/* What the plan would have uploaded before the span goes up as that begins. */
static void add_beginning(const Builder *builder)
{
    const Mapping *mapping = builder->mapping;
    unsigned at = site_of(builder->top->pdata[builder->first])->start;

    add_event(builder, (Event){ .kind = EVENT_BEGIN, .at = at, .rank = RANK_BEFORE });
    for (guint k = 0; k < mapping->arrays->len; k++) {
        const Named *array = &g_array_index(mapping->arrays, Named, k);
        bool uploads = holds_mark(mapping->flow->root->children->pdata[0],
                                  array->capture->alias_class, PLAN_UPLOAD);

        for (guint i = 0; i < builder->first; i++) {
            uploads |= holds_mark(builder->top->pdata[i], array->capture->alias_class, PLAN_UPLOAD);
        }
        if (uploads) {
            add_event(
                builder,
                (Event){ .kind = EVENT_UPLOAD, .at = at, .rank = RANK_BEFORE, .array = array });
        }
    }
}

static void add_span(Builder *builder)
{
    Mapping *mapping = builder->mapping;

    widen_span(builder);
    const Step *last = builder->top->pdata[builder->last];
    /* Host code that needs only a download before it stays outside. */
    bool ends_before = last->kind == STEP_HOST && !has_marks(mapping, last, PLAN_UPLOAD);
    unsigned end = ends_before ? site_of(last)->start : site_of(last)->after;

    mapping->is_block = true;
    add_beginning(builder);
    for (guint i = builder->first; i < builder->last + !ends_before; i++) {
        mapping->is_block &= site_of(builder->top->pdata[i])->declared->len == 0;
        add_events(*builder, builder->top->pdata[i]);
    }
    for (guint k = 0; k < mapping->arrays->len; k++) {
        const Named *array = &g_array_index(mapping->arrays, Named, k);
        unsigned marks =
            step_marks(mapping->flow->root->children->pdata[2], array->capture->alias_class) |
            (ends_before ? step_marks(last, array->capture->alias_class) : 0);

        if (marks & PLAN_DOWNLOAD) {
            add_event(
                builder,
                (Event){ .kind = EVENT_DOWNLOAD, .at = end, .rank = RANK_BEFORE, .array = array });
        }
    }
    add_event(builder, (Event){ .kind = EVENT_END, .at = end, .rank = RANK_BEFORE });
}

static void plan(Builder *builder)
{
    const Flow *flow = builder->mapping->flow;

    builder->top = ((const Step *)flow->root->children->pdata[1])->children;
    builder->first = builder->top->len;
    for (guint i = 0; i < builder->top->len; i++) {
        if (holds_kernel(builder->top->pdata[i])) {
            builder->first = MIN(builder->first, i);
            builder->last = i;
        }
    }
    for (guint i = 0; builder->first < builder->top->len && i < flow->alias_classes->len; i++) {
        consider_alias_class(builder, g_array_index(flow->alias_classes, int, i));
    }
    if (builder->mapping->arrays->len > 0) {
        add_span(builder);
    }
}

static bool has_event(const Mapping *mapping, const Construct *construct)
{
    for (guint i = 0; i < mapping->events->len; i++) {
        if (g_array_index(mapping->events, Event, i).construct == construct) {
            return true;
        }
    }
    return false;
}

/* The plan takes the place of the user's own directives about data. */
static void remove_directives(const Program *program, const Routine *routine, Edits *edits)
{
    g_autoptr(GPtrArray) marks = source_marks_of(program->source, routine->definition);

    for (guint i = 0; i < marks->len; i++) {
        const Mark *mark = marks->pdata[i];
        bool goes = mark->marker == MARKER_OFFLOAD ||
                    (mark->directive != NULL && mark->directive->kind == DIRECTIVE_DATA);

        for (guint k = 0; k < routine->constructs->len; k++) {
            const Construct *construct = routine->constructs->pdata[k];

            goes |= (construct->region != NULL || construct->is_serial) && !construct->is_openacc &&
                    mark->pragma.start >= construct->first->pragma.start &&
                    mark->pragma.start <= construct->last->pragma.start;
        }
        if (goes && clang_File_isEqual(mark->file, program->source->unit->file)) {
            edits_remove(edits, mark->pragma.start, mark->pragma.end);
        }
    }
}

Mapping *mapping_new(ModRefAnalysis *analysis, const Program *program, const Routine *routine,
                     bool plans, Edits *edits)
{
    Mapping *mapping = g_new(Mapping, 1);
    Builder builder = { .program = program, .mapping = mapping, .edits = edits };

    *mapping =
        (Mapping){ plans && routine->is_planned ? flow_new(analysis, program, routine, true) : NULL,
                   g_array_new(FALSE, FALSE, sizeof(Named)),
                   g_array_new(FALSE, FALSE, sizeof(Event)), false };
    if (mapping->flow != NULL) {
        plan(&builder);
    }
    for (guint i = 0; i < routine->constructs->len; i++) {
        const Construct *construct = routine->constructs->pdata[i];

        if (construct->region != NULL && !has_event(mapping, construct)) {
            add_event(&builder, (Event){ .kind = EVENT_KERNEL, .construct = construct });
        }
    }
    remove_directives(program, routine, edits);
    return mapping;
}

void mapping_free(Mapping *mapping)
{
    g_clear_pointer(&mapping->flow, flow_free);
    g_array_unref(mapping->arrays);
    g_array_unref(mapping->events);
    g_free(mapping);
}

void mapping_write_events(const Program *program, bool plans, EventWriter write, Edits *edits)
{
    g_autoptr(ModRefAnalysis) analysis = program_mod_ref(program);

    for (guint i = 0; i < program->routines->len; i++) {
        g_autoptr(Mapping) mapping =
            mapping_new(analysis, program, program->routines->pdata[i], plans, edits);

        for (guint k = 0; k < mapping->events->len; k++) {
            write(program->source, mapping, &g_array_index(mapping->events, Event, k), edits);
        }
    }
}
