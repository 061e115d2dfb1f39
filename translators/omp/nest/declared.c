/*
 * Lowers reductions by `declare reduction`. Each strip of the loop has a copy, and the copies are
 * combined in the order of the loop. libclang does not show the directive's expressions, so a probe
 * has them in two functions.
 */
#include "translators/core/ir/walk.h"
#include "translators/omp/nest/nest.h"

#include <string.h>

/* The last two groups hold what stands in their parentheses. */
#define DECLARATION                                                                                \
    "^\\s*declare\\s+reduction\\s*\\(\\s*(?:operator\\s*)?([^\\s:]+)\\s*:((?:[^:]|::)+):((?:[^()]" \
    "|\\((?3)\\))*)\\)"                                                                            \
    "(?:\\s*initializer\\s*\\((.*)\\))?\\s*$"

typedef struct {
    CXCursor variable;
    CXCursor start; /* each takes a pointer to what it sets, and one to what it reads */
    CXCursor combine;
    Binding *own;
    Block *declaration;
} Declared;

static char *probe_text(const Source *source, const char *type, const char *combiner,
                        const char *initialiser)
{
    bool declares = g_regex_match_simple("^\\s*omp_priv\\b", initialiser, G_REGEX_RAW, 0);

    return g_strdup_printf(
        "\n# 1 \"declare reduction\" 3\ntypedef %s breakeven_type;\n"
        "void breakeven_start(breakeven_type *breakeven_to, breakeven_type *breakeven_from)\n"
        "{ breakeven_type omp_orig = *breakeven_from; breakeven_type %s%s; *breakeven_to = "
        "omp_priv; }\n"
        "void breakeven_combine(breakeven_type *breakeven_to, breakeven_type *breakeven_from)\n"
        "{ breakeven_type omp_out = *breakeven_to, omp_in = *breakeven_from; %s; *breakeven_to = "
        "omp_out; }\n",
        type,
        declares               ? ""
        : *initialiser != '\0' ? "omp_priv; "
        : source->is_cpp       ? "omp_priv = breakeven_type()"
                               : "omp_priv = { 0 }",
        initialiser, combiner);
}

/* A comma within a template's arguments parts no types. */
static bool try_types(const Source *source, const GMatchInfo *match, Declared *declared)
{
    g_autofree char *list = g_match_info_fetch(match, 2);
    g_autofree char *combiner = g_match_info_fetch(match, 3);
    g_autofree char *initialiser = g_match_info_fetch(match, 4);
    g_auto(GStrv) types = g_regex_split_simple(",(?![^<]*>)", list, G_REGEX_RAW, 0);

    for (char **type = types; *type != NULL; type++) {
        g_autofree char *text =
            probe_text(source, *type, combiner, initialiser != NULL ? initialiser : "");
        g_autoptr(GArray) all = cursor_children(classes_probe_file(source->classes, text));
        CXCursor last =
            all->len > 0 ? g_array_index(all, CXCursor, all->len - 1) : clang_getNullCursor();

        if (all->len > 0 && is_same_type(pointee_of(type_of(clang_Cursor_getArgument(last, 0))),
                                         cursor_object_type(declared->variable))) {
            declared->start = g_array_index(all, CXCursor, all->len - 2);
            declared->combine = last;
            return true;
        }
    }
    return false;
}

/* One in the function hides one of the file's, so the search goes backwards. */
static bool find_declaration(const Nest *nest, const char *symbol, Declared *declared)
{
    const Source *source = nest->frame->lowering->source;
    g_autoptr(GRegex) form = g_regex_new(DECLARATION, G_REGEX_RAW, 0, NULL);
    Span function = cursor_span(nest->construct->function);
    guint count = 0;

    for (guint i = source->marks->len; i-- > 0;) {
        const Mark *mark = source->marks->pdata[i];
        Declared candidate = *declared;
        g_autoptr(GMatchInfo) match = NULL;
        g_autofree char *own =
            mark->directive != NULL && g_regex_match(form, mark->directive->text, 0, &match)
                ? g_match_info_fetch(match, 1)
                : NULL;
        bool is_in_function =
            clang_File_isEqual(mark->file, function.file) && mark->pragma.start > function.start;

        if (g_strcmp0(own, symbol) != 0 ||
            (is_in_function &&
             mark->pragma.start > cursor_span(nest->construct->statement).start) ||
            !try_types(source, match, &candidate)) {
            continue;
        }
        *declared = candidate;
        count++;
        if (is_in_function) {
            break;
        }
    }
    return count == 1;
}

static bool is_declared(const Clause *clause, CXCursor variable)
{
    return clause->sharing == SHARING_REDUCTION &&
           (clause->op == N_OPS || cursor_declarator(variable).element.kind == CXType_Record);
}

GArray *declared_begin(const Nest *nest)
{
    Frame *frame = nest->frame;
    GArray *all = NULL;

    for (guint i = 0; i < frame->directive->clauses->len && frame->lowering->refusal == NULL; i++) {
        const Clause *clause = frame->directive->clauses->pdata[i];
        Declared declared = { .variable = nest_resolve(nest, clause->name),
                              .declaration = module_list(frame->module) };

        if (clause->sharing == SHARING_REDUCTION &&
            is_complex(cursor_declarator(declared.variable).element) && clause->op != OP_ADD &&
            clause->op != N_OPS) {
            refuse(frame, frame->body,
                   "only a sum of complex numbers is translated as a reduction");
        } else if (!is_declared(clause, declared.variable)) {
            continue;
        } else if (!frame->lowering->inlines || cursor_is_pointer(declared.variable) ||
                   !find_declaration(nest, clause->symbol, &declared)) {
            refuse(frame, frame->body, "the reduction that is declared for '%s' is not translated",
                   clause->name);
        } else {
            Block *outer = lowerer_enter(frame->lowerer, declared.declaration);

            declared.own = lower_new_local(frame, declared.variable);
            lowerer_enter(frame->lowerer, outer);
            all = g_array_append_val(all != NULL ? all : g_array_new(FALSE, FALSE, sizeof declared),
                                     declared);
        }
    }
    return all;
}

static void call(Frame *frame, Block *block, CXCursor function, const Pointer *to,
                 const Pointer *from)
{
    Lowerer *lowerer = frame->lowerer;
    g_autoptr(GHashTable) bindings = cursor_table_new(NULL);
    Activation activation = activation_new(
        lowerer, function, bindings, clang_getCanonicalType(clang_getCursorResultType(function)));

    lowerer_enter(lowerer, block);
    for (unsigned i = 0; i < 2; i++) {
        Value param = lowerer->representation->declare(lowerer, &activation,
                                                       clang_Cursor_getArgument(function, i));

        value_store(lowerer, param, pointer_of(i == 0 ? to : from, param.type));
    }
    activation_run(lowerer, &activation, NULL);
}

/* Returns the first of a copy for each strip. */
static View add_copies(const Nest *nest, const Declared *declared, const Expr *count)
{
    Frame *frame = nest->frame;
    CXType type = cursor_object_type(declared->variable);
    GPtrArray *arrays = module_list(frame->module);
    View view = { .rank = 1, .extents = { count } };

    view = cursor_is_record(declared->variable)
               ? record_view(frame, "copies", type, view)
               : view_with_array(frame, view, "copies", lower_type(frame, frame->body, type));
    if (view.record != NULL) {
        record_list_arrays(view.record, arrays);
    } else {
        g_ptr_array_add(arrays, view.array);
    }
    for (guint i = 0; i < arrays->len; i++) {
        block_declare_first(frame->module, frame->function->body, arrays->pdata[i]);
    }
    return view_decayed(frame, frame->body, view);
}

static void reduce(const Nest *nest, const NestStrips *strips, const Declared *declared)
{
    Frame *frame = nest->frame;
    Module *module = frame->module;
    CXType type = cursor_object_type(declared->variable);
    View copies = add_copies(nest, declared, strips->count);
    const Pointer *original = pointer_from_view(
        frame,
        view_of_binding(frame, frame->body, &nest_add_result(nest, declared->variable)->binding));
    const Pointer *own = pointer_to_local(frame, declared->own);
    const Stmt *each =
        block_count(module, nest_add_once(nest), "s", expr_i64(module, 0), strips->count);

    g_ptr_array_extend(strips->before, declared->declaration, NULL, NULL);
    call(frame, strips->before, declared->start, own, original);
    lowerer_enter(frame->lowerer, strips->after);
    value_store(
        frame->lowerer,
        place_of(pointer_from_view(frame, view_advanced(frame, copies, OP_ADD, strips->index)),
                 type),
        place_of(own, type));
    call(frame, each->body, declared->combine, original,
         pointer_from_view(frame,
                           view_advanced(frame, copies, OP_ADD, expr_var(module, each->var))));
}

void declared_end(const Nest *nest, GArray *declared)
{
    g_autoptr(GArray) all = declared;

    if (all == NULL || nest->frame->lowering->refusal != NULL) {
        return;
    }
    NestStrips strips = nest_strip_mine(nest);

    for (guint i = 0; i < all->len; i++) {
        reduce(nest, &strips, &g_array_index(all, Declared, i));
    }
    nest_close_strips(nest, &strips);
}
