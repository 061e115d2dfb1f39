/* Finds the reads and writes in C code, and those of the functions that it calls. */
#include "translators/c/transfers/mod_ref.h"

#include "translators/c/lower/library.h"
#include "translators/clang/usage.h"
#include "translators/core/offload/plan.h"

struct ModRefAnalysis {
    const Program *program;
    GHashTable *own; /* by Routine: the ModRef of its own statements */
};

typedef struct {
    ModRefAnalysis *analysis;
    ModRef *mod_ref;
    bool follows_calls;
    bool in_arguments; /* of the planned call, which therefore comes later */
    bool has_others;   /* that are not in those arguments */
} Scan;

static void scan(Scan *state, CXCursor cursor, unsigned uses);

static int compare_numbers(const void *a, const void *b)
{
    return (GPOINTER_TO_INT(a) > GPOINTER_TO_INT(b)) - (GPOINTER_TO_INT(a) < GPOINTER_TO_INT(b));
}

ModRef mod_ref_new(void)
{
    return (ModRef){ .alias_classes = g_tree_new(compare_numbers) };
}

void mod_ref_clear(ModRef *mod_ref)
{
    g_tree_unref(mod_ref->alias_classes);
}

static void mod_ref_free(void *mod_ref)
{
    mod_ref_clear(mod_ref);
    g_free(mod_ref);
}

ModRefAnalysis *mod_ref_analysis_new(const Program *program)
{
    ModRefAnalysis analysis = { program, g_hash_table_new_full(NULL, NULL, NULL, mod_ref_free) };

    return g_memdup2(&analysis, sizeof analysis);
}

void mod_ref_analysis_free(ModRefAnalysis *analysis)
{
    g_hash_table_unref(analysis->own);
    g_free(analysis);
}

void mod_ref_add_alias_class(const Program *program, ModRef *mod_ref, int alias_class,
                             unsigned uses)
{
    void *key = GINT_TO_POINTER(alias_class);

    if (uses != 0 && program_may_hold(program, alias_class)) {
        g_tree_insert(
            mod_ref->alias_classes, key,
            GUINT_TO_POINTER(GPOINTER_TO_UINT(g_tree_lookup(mod_ref->alias_classes, key)) | uses));
    }
}

bool mod_ref_are_none(const ModRef *mod_ref)
{
    return g_tree_nnodes(mod_ref->alias_classes) == 0 && !mod_ref->is_opaque &&
           !mod_ref->reads_clock && !mod_ref->does_io && mod_ref->callee == NULL;
}

static void touch(Scan *state, int alias_class, unsigned uses)
{
    mod_ref_add_alias_class(state->analysis->program, state->mod_ref, alias_class, uses);
    state->has_others |=
        !state->in_arguments && program_may_hold(state->analysis->program, alias_class);
}

/* A directive starts threads or orders them, and what the other threads do is not known. */
static bool has_threads(const Source *source, CXCursor code, bool in_team)
{
    g_autoptr(GPtrArray) marks = source_marks_of(source, code);

    for (guint i = 0; i < marks->len; i++) {
        const Directive *directive = ((const Mark *)marks->pdata[i])->directive;
        DirectiveKind kind = directive != NULL ? directive->kind : DIRECTIVE_HINT;
        bool is_lock = kind == DIRECTIVE_CRITICAL || kind == DIRECTIVE_ATOMIC;

        if (kind != DIRECTIVE_HINT && kind != DIRECTIVE_DATA &&
            !(in_team && (is_lock || kind == DIRECTIVE_ONCE || kind == DIRECTIVE_BARRIER))) {
            return true;
        }
    }
    return false;
}

static const ModRef *own_mod_ref(ModRefAnalysis *analysis, const Routine *routine)
{
    ModRef *mod_ref = g_hash_table_lookup(analysis->own, routine);
    const Source *source = analysis->program->source;

    if (mod_ref == NULL) {
        mod_ref = g_new(ModRef, 1);
        *mod_ref = mod_ref_new();
        mod_ref->is_opaque = has_threads(source, routine->definition, false) ||
                             g_hash_table_contains(source->unsure, &routine->definition);
        scan(&(Scan){ .analysis = analysis, .mod_ref = mod_ref },
             cursor_last_child(routine->definition), USE_READS);
        g_hash_table_insert(analysis->own, (Routine *)routine, mod_ref);
    }
    return mod_ref;
}

static void add_host_routine(Scan *state, const Routine *routine)
{
    for (guint i = 0; i < routine->reach->len; i++) {
        const ModRef *own = own_mod_ref(state->analysis, routine->reach->pdata[i]);

        state->mod_ref->is_opaque |= own->is_opaque;
        state->mod_ref->reads_clock |= own->reads_clock;
        state->mod_ref->does_io |= own->does_io;
        state->has_others |= own->reads_clock || own->does_io;
        for (GTreeNode *node = g_tree_node_first(own->alias_classes); node != NULL;
             node = g_tree_node_next(node)) {
            touch(state, GPOINTER_TO_INT(g_tree_node_key(node)),
                  GPOINTER_TO_UINT(g_tree_node_value(node)));
        }
    }
}

static void scan_call(Scan *state, CXCursor call)
{
    const Program *program = state->analysis->program;
    const Routine *callee = program_callee(program, call);
    LibraryKind kind = library_kind(call);
    bool was_in_arguments = state->in_arguments;

    if (callee == NULL) {
        state->mod_ref->is_opaque |=
            kind == LIBRARY_UNKNOWN || (kind == LIBRARY_IO && program->has_streamed);
        state->mod_ref->reads_clock |= kind == LIBRARY_CLOCK;
        state->mod_ref->does_io |= kind == LIBRARY_IO && program->has_foreign;
        state->has_others |= kind == LIBRARY_CLOCK;
    } else if (state->follows_calls && callee->offloads) {
        state->mod_ref->is_opaque |= !callee->is_planned || state->mod_ref->callee != NULL;
        state->mod_ref->callee = callee;
        state->in_arguments = true;
    } else if (state->follows_calls) {
        add_host_routine(state, callee);
    }
    for (int i = 0; i < clang_Cursor_getNumArguments(call); i++) {
        CXCursor argument = clang_Cursor_getArgument(call, (unsigned)i);

        scan(state, argument, USE_READS);
        if (kind != LIBRARY_UNKNOWN && library_takes_data(argument)) {
            touch(state, points_to_of_target(program->points_to, argument),
                  library_writes(call, i) ? USE_READS | USE_WRITES : USE_READS);
        }
    }
    state->in_arguments = was_in_arguments;
}

/* The device never has a pointer variable, nor changes a pointer that is stored in a struct. */
static void scan_place(Scan *state, CXCursor place, unsigned uses)
{
    const Program *program = state->analysis->program;
    CXCursor variable = usage_variable(place);
    bool is_variable = place.kind == CXCursor_DeclRefExpr;
    bool is_in_memory = !is_variable || cursor_is_record(place) ||
                        (!clang_Cursor_isNull(variable) && !cursor_is_pointer(place) &&
                         (usage_of(program->source->uses, variable) & USE_ADDRESSED));

    if (is_in_memory && uses != 0 && (!cursor_is_pointer(place) || (uses & USE_WRITES))) {
        touch(state, points_to_of_place(program->points_to, place), uses);
    }
}

/* `uses` is what is done to the object that `cursor` names, if it names one. */
static void scan(Scan *state, CXCursor cursor, unsigned uses)
{
    g_autoptr(GArray) children = cursor_children(cursor);
    enum CXUnaryOperatorKind unary = cursor_unary(cursor);
    bool is_wrapper = cursor.kind == CXCursor_ParenExpr ||
                      (cursor.kind == CXCursor_UnexposedExpr && children->len == 1);
    bool is_dot =
        cursor.kind == CXCursor_MemberRefExpr && !cursor_is_pointer(cursor_child(cursor, 0));
    unsigned first_uses = is_wrapper                                  ? uses
                          : unary == CXUnaryOperator_AddrOf || is_dot ? 0
                          : cursor_is_step(cursor) || cursor_is_assignment(cursor)
                              ? USE_READS | USE_WRITES
                              : USE_READS;

    if (cursor.kind == CXCursor_CallExpr) {
        scan_call(state, cursor);
        return;
    }
    if (cursor.kind == CXCursor_DeclRefExpr || cursor.kind == CXCursor_ArraySubscriptExpr ||
        cursor.kind == CXCursor_MemberRefExpr || unary == CXUnaryOperator_Deref) {
        scan_place(state, cursor, uses);
    }
    state->mod_ref->is_opaque |= cursor_may_synchronise(cursor);
    for (guint i = 0; cursor.kind != CXCursor_UnaryExpr && i < children->len; i++) {
        scan(state, g_array_index(children, CXCursor, i), i == 0 ? first_uses : USE_READS);
    }
}

void mod_ref_add(ModRefAnalysis *analysis, ModRef *mod_ref, CXCursor code, bool in_team)
{
    Scan state = { .analysis = analysis,
                   .mod_ref = mod_ref,
                   .follows_calls = true,
                   .has_others = !mod_ref_are_none(mod_ref) };

    scan(&state, code, USE_READS);
    mod_ref->is_opaque |= has_threads(analysis->program->source, code, in_team) ||
                          (mod_ref->callee != NULL && state.has_others);
}
