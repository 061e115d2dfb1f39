/* Finds the reads and writes in C and C++ code, and those of the functions that it calls. */
#include "translators/frontend/analysis/mod_ref.h"

#include "translators/clang/ast/syntax.h"
#include "translators/clang/usage.h"
#include "translators/core/offload/plan.h"
#include "translators/frontend/analysis/library.h"

struct ModRefAnalysis {
    const Source *source;
    Aliases aliases;
    GHashTable *summaries; /* by definition */
};

/* What a function's own statements do. */
typedef struct {
    ModRef mod_ref;
    GArray *callees; /* their definitions */
} Summary;

typedef struct {
    ModRefAnalysis *analysis;
    ModRef *mod_ref;
    CXCursor function; /* a null cursor in the code that was asked about */
    GArray *callees;   /* of that function */
    bool in_arguments; /* of the planned call, which therefore comes later */
    bool has_others;   /* that are not in those arguments */
} Scan;

static void scan(Scan *state, CXCursor parent, CXCursor cursor, unsigned uses);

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

static void summary_free(void *data)
{
    Summary *summary = data;

    mod_ref_clear(&summary->mod_ref);
    g_array_unref(summary->callees);
    g_free(summary);
}

ModRefAnalysis *mod_ref_analysis_new(const Source *source, Aliases aliases)
{
    ModRefAnalysis analysis = { source, aliases, cursor_table_new(summary_free) };

    return g_memdup2(&analysis, sizeof analysis);
}

void mod_ref_analysis_free(ModRefAnalysis *analysis)
{
    g_hash_table_unref(analysis->summaries);
    g_free(analysis);
}

void mod_ref_add_alias_class(ModRef *mod_ref, int alias_class, unsigned uses)
{
    void *key = GINT_TO_POINTER(alias_class);

    if (uses != 0 && alias_class != NO_ALIAS_CLASS) {
        g_tree_insert(
            mod_ref->alias_classes, key,
            GUINT_TO_POINTER(GPOINTER_TO_UINT(g_tree_lookup(mod_ref->alias_classes, key)) | uses));
    }
}

bool mod_ref_lends(const ModRef *mod_ref)
{
    return mod_ref->callee != NULL || mod_ref->call_out.kind == CXCursor_CallExpr;
}

bool mod_ref_are_none(const ModRef *mod_ref)
{
    return g_tree_nnodes(mod_ref->alias_classes) == 0 && !mod_ref->is_opaque &&
           !mod_ref->reads_clock && !mod_ref->does_io && !mod_ref_lends(mod_ref);
}

static void note_access(Scan *state, int alias_class, unsigned uses)
{
    mod_ref_add_alias_class(state->mod_ref, alias_class, uses);
    state->has_others |= !state->in_arguments && alias_class != NO_ALIAS_CLASS;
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

static const Summary *summary_of(ModRefAnalysis *analysis, CXCursor definition)
{
    Summary *summary = g_hash_table_lookup(analysis->summaries, &definition);

    if (summary == NULL) {
        summary = g_new(Summary, 1);
        *summary = (Summary){ mod_ref_new(), g_array_new(FALSE, FALSE, sizeof(CXCursor)) };
        summary->mod_ref.is_opaque = has_threads(analysis->source, definition, false) ||
                                     source_is_unsure(analysis->source, definition);
        scan(&(Scan){ .analysis = analysis,
                      .mod_ref = &summary->mod_ref,
                      .function = definition,
                      .callees = summary->callees },
             clang_getNullCursor(), definition, USE_READS);
        cursor_table_insert(analysis->summaries, definition, summary);
    }
    return summary;
}

/* Adds a function, and all that it may call. */
static void add_function(Scan *state, CXCursor definition)
{
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    g_array_append_val(waiting, definition);
    for (guint i = 0; i < waiting->len; i++) {
        const Summary *summary = summary_of(state->analysis, g_array_index(waiting, CXCursor, i));
        const ModRef *own = &summary->mod_ref;

        if (!g_hash_table_add(seen, (Summary *)summary)) {
            continue;
        }
        g_array_append_vals(waiting, summary->callees->data, summary->callees->len);
        state->mod_ref->is_opaque |= own->is_opaque;
        state->mod_ref->reads_clock |= own->reads_clock;
        state->mod_ref->does_io |= own->does_io;
        state->has_others |= own->reads_clock || own->does_io;
        for (GTreeNode *node = g_tree_node_first(own->alias_classes); node != NULL;
             node = g_tree_node_next(node)) {
            note_access(state, GPOINTER_TO_INT(g_tree_node_key(node)),
                        GPOINTER_TO_UINT(g_tree_node_value(node)));
        }
    }
}

static void note_library_call(Scan *state, CXCursor call, LibraryKind kind)
{
    const Aliases *aliases = &state->analysis->aliases;
    /* In C++, where any memory may be foreign, an assertion would otherwise always count. */
    bool does_io =
        kind == LIBRARY_IO && !(state->analysis->source->is_cpp && library_is_repeatable(call));

    state->mod_ref->is_opaque |= does_io && aliases->has_streamed;
    state->mod_ref->reads_clock |= kind == LIBRARY_CLOCK;
    state->mod_ref->does_io |= does_io && aliases->has_foreign;
    state->has_others |= kind == LIBRARY_CLOCK;
    for (int i = 0; i < clang_Cursor_getNumArguments(call); i++) {
        CXCursor argument = clang_Cursor_getArgument(call, (unsigned)i);

        if (library_takes_data(argument)) {
            note_access(state, aliases->class_of_target(aliases->context, argument),
                        library_writes(call, i) ? USE_READS | USE_WRITES : USE_READS);
        }
    }
}

/* It sets `in_arguments`, if what follows is a planned call's. */
static void note_call(Scan *state, CXCursor call)
{
    const Aliases *aliases = &state->analysis->aliases;
    CXCursor named = clang_getCursorReferenced(call);
    CXCursor definition = clang_getCursorDefinition(named);
    Callee callee = aliases->callee_of(aliases->context, call);
    LibraryKind kind = library_kind(call);

    if (kind != LIBRARY_UNKNOWN) {
        note_library_call(state, call, kind);
    } else if (named.kind == CXCursor_Constructor && clang_CXXMethod_isDefaulted(named)) {
        state->mod_ref->is_opaque |=
            clang_Cursor_getNumArguments(call) > 0 &&
            classes_may_define(state->analysis->source->classes, type_of(call), SPECIAL_COPY);
    } else if (callee.is_elsewhere && state->callees == NULL) {
        state->mod_ref->is_opaque |= mod_ref_lends(state->mod_ref);
        state->mod_ref->call_out = call;
        state->in_arguments = true;
    } else if (!callee.is_followed || clang_CXXMethod_isVirtual(named) ||
               cursor_last_child(definition).kind != CXCursor_CompoundStmt) {
        state->mod_ref->is_opaque = true;
    } else if (state->callees != NULL) {
        state->mod_ref->is_opaque |= callee.offloads != NULL && state->analysis->source->is_cpp;
        g_array_append_val(state->callees, definition);
    } else if (callee.offloads != NULL) {
        state->mod_ref->is_opaque |= !callee.is_planned || mod_ref_lends(state->mod_ref);
        state->mod_ref->callee = callee.offloads;
        state->in_arguments = true;
    } else {
        add_function(state, definition);
    }
}

/* No cursor calls a destructor. An object that a call makes lives on only if it initialises
 * something that does. */
static bool may_call_unseen(const Scan *state, CXCursor parent, CXCursor cursor)
{
    bool may_die = cursor.kind == CXCursor_LambdaExpr ||
                   (cursor.kind == CXCursor_VarDecl && !clang_Cursor_isNull(state->function)) ||
                   (cursor.kind == CXCursor_CallExpr && parent.kind != CXCursor_VarDecl &&
                    parent.kind != CXCursor_Constructor &&
                    !is_reference(clang_getCanonicalType(
                        clang_getCursorResultType(clang_getCursorReferenced(cursor)))));

    return cursor.kind == CXCursor_CXXDeleteExpr || cursor.kind == CXCursor_CXXForRangeStmt ||
           (may_die && classes_may_define(state->analysis->source->classes, type_of(cursor),
                                          SPECIAL_DESTRUCTOR));
}

/* `uses` is what is done to the object that `cursor` names, if any. `parent` looks through
 * conversions. */
static void scan(Scan *state, CXCursor parent, CXCursor cursor, unsigned uses)
{
    const Aliases *aliases = &state->analysis->aliases;
    g_autoptr(GArray) children = cursor_children(cursor);
    enum CXUnaryOperatorKind unary = cursor_unary(cursor);
    bool was_in_arguments = state->in_arguments;
    bool is_wrapper = cursor.kind == CXCursor_ParenExpr ||
                      cursor.kind == CXCursor_CXXFunctionalCastExpr ||
                      (cursor.kind == CXCursor_UnexposedExpr && children->len == 1);
    bool is_dot =
        cursor.kind == CXCursor_MemberRefExpr && !cursor_is_pointer(cursor_child(cursor, 0));
    unsigned first_uses = is_wrapper                                  ? uses
                          : unary == CXUnaryOperator_AddrOf || is_dot ? 0
                          : cursor_is_step(cursor) || cursor_is_assignment(cursor)
                              ? USE_READS | USE_WRITES
                              : USE_READS;

    if (cursor.kind == CXCursor_CallExpr) {
        note_call(state, cursor);
    } else if (uses != 0 &&
               (cursor.kind == CXCursor_DeclRefExpr || cursor.kind == CXCursor_ArraySubscriptExpr ||
                cursor.kind == CXCursor_MemberRefExpr || unary == CXUnaryOperator_Deref)) {
        note_access(
            state,
            aliases->class_of_place(aliases->context, state->function, cursor, uses & USE_WRITES),
            uses);
    }
    state->mod_ref->is_opaque |=
        cursor_may_synchronise(cursor) || may_call_unseen(state, parent, cursor);
    for (guint i = 0; cursor.kind != CXCursor_UnaryExpr && i < children->len; i++) {
        scan(state, is_wrapper ? parent : cursor, g_array_index(children, CXCursor, i),
             i == 0 ? first_uses : USE_READS);
    }
    state->in_arguments = was_in_arguments;
}

void mod_ref_add(ModRefAnalysis *analysis, ModRef *mod_ref, CXCursor code, bool in_team)
{
    Scan state = { .analysis = analysis,
                   .mod_ref = mod_ref,
                   .function = clang_getNullCursor(),
                   .has_others = !mod_ref_are_none(mod_ref) };

    scan(&state, clang_getNullCursor(), code, USE_READS);
    mod_ref->is_opaque |= has_threads(analysis->source, code, in_team) ||
                          (mod_ref_lends(mod_ref) && state.has_others);
}
