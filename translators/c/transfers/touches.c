/* Finds the reads and writes in C code, and those of the functions that it calls. */
#include "translators/c/transfers/touches.h"

#include "translators/c/lower/library.h"
#include "translators/clang/usage.h"
#include "translators/core/offload/plan.h"

struct Surveyor {
    const Program *program;
    GHashTable *own; /* by Routine: the Touches of its own statements */
};

typedef struct {
    Surveyor *surveyor;
    Touches *touches;
    bool follows_calls;
    bool in_arguments; /* of the planned call, which therefore comes later */
    bool has_others;   /* that are not in those arguments */
} Scan;

static void scan(Scan *state, CXCursor cursor, unsigned uses);

static int compare_numbers(const void *a, const void *b)
{
    return (GPOINTER_TO_INT(a) > GPOINTER_TO_INT(b)) - (GPOINTER_TO_INT(a) < GPOINTER_TO_INT(b));
}

Touches touches_new(void)
{
    return (Touches){ .families = g_tree_new(compare_numbers) };
}

void touches_clear(Touches *touches)
{
    g_tree_unref(touches->families);
}

static void touches_free(void *touches)
{
    touches_clear(touches);
    g_free(touches);
}

Surveyor *surveyor_new(const Program *program)
{
    Surveyor surveyor = { program, g_hash_table_new_full(NULL, NULL, NULL, touches_free) };

    return g_memdup2(&surveyor, sizeof surveyor);
}

void surveyor_free(Surveyor *surveyor)
{
    g_hash_table_unref(surveyor->own);
    g_free(surveyor);
}

void touches_add_family(const Program *program, Touches *touches, int family, unsigned uses)
{
    void *key = GINT_TO_POINTER(family);

    if (uses != 0 && program_may_hold(program, family)) {
        g_tree_insert(
            touches->families, key,
            GUINT_TO_POINTER(GPOINTER_TO_UINT(g_tree_lookup(touches->families, key)) | uses));
    }
}

bool touches_are_none(const Touches *touches)
{
    return g_tree_nnodes(touches->families) == 0 && !touches->is_opaque && !touches->reads_clock &&
           !touches->does_io && touches->callee == NULL;
}

static void touch(Scan *state, int family, unsigned uses)
{
    touches_add_family(state->surveyor->program, state->touches, family, uses);
    state->has_others |= !state->in_arguments && program_may_hold(state->surveyor->program, family);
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

static const Touches *own_touches(Surveyor *surveyor, const Routine *routine)
{
    Touches *touches = g_hash_table_lookup(surveyor->own, routine);
    const Source *source = surveyor->program->source;

    if (touches == NULL) {
        touches = g_new(Touches, 1);
        *touches = touches_new();
        touches->is_opaque = has_threads(source, routine->definition, false) ||
                             g_hash_table_contains(source->unsure, &routine->definition);
        scan(&(Scan){ .surveyor = surveyor, .touches = touches },
             cursor_last_child(routine->definition), USE_READS);
        g_hash_table_insert(surveyor->own, (Routine *)routine, touches);
    }
    return touches;
}

static void add_host_routine(Scan *state, const Routine *routine)
{
    for (guint i = 0; i < routine->reach->len; i++) {
        const Touches *own = own_touches(state->surveyor, routine->reach->pdata[i]);

        state->touches->is_opaque |= own->is_opaque;
        state->touches->reads_clock |= own->reads_clock;
        state->touches->does_io |= own->does_io;
        state->has_others |= own->reads_clock || own->does_io;
        for (GTreeNode *node = g_tree_node_first(own->families); node != NULL;
             node = g_tree_node_next(node)) {
            touch(state, GPOINTER_TO_INT(g_tree_node_key(node)),
                  GPOINTER_TO_UINT(g_tree_node_value(node)));
        }
    }
}

static void scan_call(Scan *state, CXCursor call)
{
    const Program *program = state->surveyor->program;
    const Routine *callee = program_callee(program, call);
    LibraryKind kind = library_kind(call);
    bool was_in_arguments = state->in_arguments;

    if (callee == NULL) {
        state->touches->is_opaque |=
            kind == LIBRARY_UNKNOWN || (kind == LIBRARY_IO && program->has_streamed);
        state->touches->reads_clock |= kind == LIBRARY_CLOCK;
        state->touches->does_io |= kind == LIBRARY_IO && program->has_foreign;
        state->has_others |= kind == LIBRARY_CLOCK;
    } else if (state->follows_calls && callee->offloads) {
        state->touches->is_opaque |= !callee->is_planned || state->touches->callee != NULL;
        state->touches->callee = callee;
        state->in_arguments = true;
    } else if (state->follows_calls) {
        add_host_routine(state, callee);
    }
    for (int i = 0; i < clang_Cursor_getNumArguments(call); i++) {
        CXCursor argument = clang_Cursor_getArgument(call, (unsigned)i);

        scan(state, argument, USE_READS);
        if (kind != LIBRARY_UNKNOWN && library_takes_data(argument)) {
            touch(state, origins_of_target(program->origins, argument),
                  library_writes(call, i) ? USE_READS | USE_WRITES : USE_READS);
        }
    }
    state->in_arguments = was_in_arguments;
}

/* The device never has a pointer variable, nor changes a pointer that is stored in a struct. */
static void scan_place(Scan *state, CXCursor place, unsigned uses)
{
    const Program *program = state->surveyor->program;
    CXCursor variable = usage_variable(place);
    bool is_variable = place.kind == CXCursor_DeclRefExpr;
    bool is_in_memory = !is_variable || cursor_is_record(place) ||
                        (!clang_Cursor_isNull(variable) && !cursor_is_pointer(place) &&
                         (usage_of(program->source->uses, variable) & USE_ADDRESSED));

    if (is_in_memory && uses != 0 && (!cursor_is_pointer(place) || (uses & USE_WRITES))) {
        touch(state, origins_of_place(program->origins, place), uses);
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
    state->touches->is_opaque |= cursor_may_synchronise(cursor);
    for (guint i = 0; cursor.kind != CXCursor_UnaryExpr && i < children->len; i++) {
        scan(state, g_array_index(children, CXCursor, i), i == 0 ? first_uses : USE_READS);
    }
}

void touches_add(Surveyor *surveyor, Touches *touches, CXCursor code, bool in_team)
{
    Scan state = { .surveyor = surveyor,
                   .touches = touches,
                   .follows_calls = true,
                   .has_others = !touches_are_none(touches) };

    scan(&state, code, USE_READS);
    touches->is_opaque |= has_threads(surveyor->program->source, code, in_team) ||
                          (touches->callee != NULL && state.has_others);
}
