/*
 * Writes a program with HMPP's directives, as OMP2HMPP does. Each loop becomes a codelet, and those
 * of one function are a group, whose arrays stay on the device under their names.
 */
#include "translators/clang/usage.h"
#include "translators/omp/codelet.h"
#include "translators/omp/mapping.h"

typedef struct {
    const Program *program;
    const Mapping *mapping;
    Edits *edits;
    char *group;
    GPtrArray *pending; /* the Events of the callsites that may still be running */
} Writer;

/* How a callsite takes an array: as it was uploaded, as it is on the device, or only to fill it. */
typedef enum { TAKES_LOADED, TAKES_LEFT, TAKES_ROOM, N_TAKINGS } Taking;

static char *label_of(const Construct *construct)
{
    g_autofree char *function = cursor_name(construct->function);

    return g_strdup_printf("%s_loop_%u", function, construct->last->pragma.line);
}

static void append_arguments_io(GString *out, const Region *region)
{
    for (guint i = 0; i < region->captures->len; i++) {
        Named array = { region, region->captures->pdata[i] };
        const char *name = array.capture->text;
        unsigned uses = region_uses(region, array.capture);
        g_autofree char *first = NULL;
        g_autofree char *count = NULL;

        if (array.capture->binding.kind == BINDING_BOXED) {
            g_string_append_printf(out, ", args[%s" CODELET_BOX_SUFFIX "].io=inout", name);
        } else if (uses != 0) {
            g_string_append_printf(out, ", args[%s].io=%s", name,
                                   !(uses & USE_WRITES)          ? "in"
                                   : mapping_needs_input(&array) ? "inout"
                                                                 : "out");
        }
        if (uses != 0 &&
            clang_getCanonicalType(clang_getCursorType(array.capture->path.variable)).kind ==
                CXType_Pointer) {
            mapping_rows(&array, &first, &count);
            g_string_append_printf(out,
                                   g_str_equal(first, "0") ? ", args[%s].size={%.0s%s}"
                                                           : ", args[%s].size={(%s) + (%s)}",
                                   name, first, count);
        }
    }
}

static void write_codelet(const Writer *writer, const Construct *construct, const char *label)
{
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "#pragma hmpp %s %s codelet", writer->group, label);
    append_arguments_io(text, construct->region);
    g_string_append_c(text, '\n');
    codelet_append_definition(text, writer->program->source, construct, label);
    edits_add_line(writer->edits, cursor_span(construct->function).start, RANK_BEFORE, "%s",
                   text->str);
}

/* Waits for the callsites that use an alias class in a way that clashes with `uses`; or, for 0, for
 * all.
 */
static void synchronise(const Writer *writer, const Event *before, int alias_class, unsigned uses)
{
    for (guint i = 0; i < writer->pending->len;) {
        const Event *running = writer->pending->pdata[i];
        unsigned own = step_marks(running->step, alias_class) & (USE_READS | USE_WRITES);

        if (alias_class != 0 && before->outermost_at == 0 &&
            (own == 0 || !((own | uses) & USE_WRITES))) {
            i++;
            continue;
        }
        g_autofree char *label = label_of(running->construct);

        edits_add_line(writer->edits, before->outermost_at != 0 ? before->outermost_at : before->at,
                       before->outermost_at != 0 ? RANK_AFTER : before->rank,
                       "#pragma hmpp %s %s synchronize", writer->group, label);
        g_ptr_array_remove_index(writer->pending, i);
    }
}

static Taking taking_of(const Event *event, const Named *array)
{
    bool is_loaded =
        !(step_marks(event->step, array->capture->alias_class) & (PLAN_FROM_DEVICE | USE_WRITES));

    return !mapping_needs_input(array) ? TAKES_ROOM : is_loaded ? TAKES_LOADED : TAKES_LEFT;
}

/* Returns whether the plan manages all the arrays, so that the host need not wait for any. */
static bool append_takings(const Writer *writer, GString *out, const Event *event)
{
    const Region *region = event->construct->region;
    bool manages_all = true;

    for (Taking taking = 0; taking < N_TAKINGS; taking++) {
        g_autoptr(GString) names = g_string_new(NULL);

        for (guint i = 0; i < region->captures->len; i++) {
            Named array = { region, region->captures->pdata[i] };
            unsigned uses = region_uses(region, array.capture);
            bool is_managed =
                event->step != NULL && mapping_manages(writer->mapping, array.capture);

            manages_all &= uses == 0 || is_managed;
            if (uses != 0 && is_managed && taking_of(event, &array) == taking) {
                g_string_append_printf(names, "%s%s", names->len > 0 ? "," : "",
                                       array.capture->text);
                synchronise(writer, event, array.capture->alias_class, uses);
            }
        }
        if (names->len > 0) {
            g_string_append_printf(out, ", args[%s].%s=true", names->str,
                                   taking == TAKES_LOADED ? "advancedload" : "noupdate");
        }
    }
    return manages_all;
}

static void write_callsite(const Writer *writer, const Event *event)
{
    const Construct *construct = event->construct;
    g_autofree char *label = label_of(construct);
    g_autoptr(GString) clauses = g_string_new(NULL);
    g_autoptr(GString) call = g_string_new(NULL);
    unsigned start = cursor_span(construct->statement).start;

    if (append_takings(writer, clauses, event) && event->step != NULL && event->outermost_at == 0) {
        g_string_append(clauses, ", asynchronous");
        g_ptr_array_add(writer->pending, (Event *)event);
    }
    write_codelet(writer, construct, label);
    codelet_append_call(call, construct, label);
    edits_add_line(writer->edits, start, RANK_WITHIN, "#pragma hmpp %s %s callsite%s",
                   writer->group, label, clauses->str);
    edits_add_line(writer->edits, start, RANK_WITHIN, "%s", call->str);
    edits_remove(writer->edits, start,
                 statement_end(writer->program->source->unit, construct->statement));
}

/* A transfer is of some codelet's argument. */
static void write_transfer(const Writer *writer, const Event *event)
{
    const GArray *events = writer->mapping->events;
    int alias_class = event->array->capture->alias_class;
    const Event *user = NULL;

    for (guint i = events->len; i-- > 0;) {
        const Event *other = &g_array_index(events, Event, i);
        bool is_nearer =
            user == NULL || (event->kind == EVENT_UPLOAD ? other > event : user > event);

        user = other->step != NULL && step_marks(other->step, alias_class) != 0 && is_nearer ? other
                                                                                             : user;
    }
    g_assert(user != NULL);
    g_autofree char *label = label_of(user->construct);

    synchronise(writer, event, alias_class, event->kind == EVENT_UPLOAD ? USE_WRITES : USE_READS);
    edits_add_line(writer->edits, event->at, event->rank, "#pragma hmpp %s %s %s, args[%s]",
                   writer->group, label,
                   event->kind == EVENT_UPLOAD ? "advancedload" : "delegatestore",
                   event->array->capture->text);
}

static void write_group(const Writer *writer, CXCursor function)
{
    unsigned at = cursor_span(function).start;
    g_autoptr(GString) names = g_string_new(NULL);

    edits_add_line(writer->edits, at, RANK_BEFORE, "#pragma hmpp %s group, target=CUDA",
                   writer->group);
    for (guint i = 0; i < writer->mapping->arrays->len; i++) {
        g_string_append_printf(names, ", %s",
                               g_array_index(writer->mapping->arrays, Named, i).capture->text);
    }
    if (names->len > 0) {
        edits_add_line(writer->edits, at, RANK_BEFORE, "#pragma hmpp %s mapbyname%s", writer->group,
                       names->str);
    }
}

static void write_routine(const Program *program, const Routine *routine, const Mapping *mapping,
                          Edits *edits)
{
    g_autofree char *name = cursor_name(routine->definition);
    g_autofree char *group = g_strdup_printf("<%s_group>", name);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    Writer writer = { program, mapping, edits, group, pending };

    write_group(&writer, routine->definition);
    for (guint i = 0; i < mapping->events->len; i++) {
        const Event *event = &g_array_index(mapping->events, Event, i);

        if (event->kind == EVENT_KERNEL) {
            write_callsite(&writer, event);
        } else if (event->array != NULL) {
            write_transfer(&writer, event);
        } else if (event->kind != EVENT_BEGIN) {
            synchronise(&writer, event, 0, 0);
            edits_add_line(edits, event->at, event->rank, "#pragma hmpp %s release", group);
        }
    }
}

char *check_for_hmpp(const Program *program, const Construct *construct)
{
    char *objection = mapping_check(program, construct);

    if (objection == NULL && construct->directive->condition != NULL) {
        return g_strdup("a codelet cannot be made to run in order when the 'if' clause is false");
    }
    return objection != NULL ? objection : codelet_check(program->source, construct);
}

char *write_hmpp(const Program *program, const WriteOptions *options)
{
    g_autoptr(ModRefAnalysis) analysis = program_mod_ref(program);
    g_autoptr(GArray) edits = edits_new();

    for (guint i = 0; i < program->routines->len; i++) {
        g_autoptr(Mapping) mapping = mapping_new(analysis, program, program->routines->pdata[i],
                                                 options->plans_transfers, edits);

        if (mapping->events->len > 0) {
            write_routine(program, program->routines->pdata[i], mapping, edits);
        }
    }
    return mapping_assemble(program, edits, "HMPP");
}
