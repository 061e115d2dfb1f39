/* Takes a `#pragma omp` apart. Clang has checked it, and printed it with its macros expanded. */
#include "translators/omp/directive.h"

#include <string.h>

static const char *const directive_words[] = {
    "parallel", "for",    "simd",   "target", "teams",   "distribute", "loop", "sections",
    "taskloop", "master", "masked", "data",   "declare", "end",        NULL,
};

/* They say how to run the iterations, which is ours to decide, or repeat a default. */
static const char *const ignored_clauses[] = {
    "shared",  "default", "schedule", "num_threads", "proc_bind", "order", "safelen", "simdlen",
    "aligned", "update",  "write",    "read",        "relaxed",   "hint",  NULL,
};

static void clause_free(void *data)
{
    Clause *clause = data;

    for (int dim = 0; dim < MAX_RANK; dim++) {
        formula_free(clause->sections[dim].first);
        formula_free(clause->sections[dim].count);
    }
    g_free(clause->name);
    g_free(clause);
}

static bool obstruct(Directive *directive, const char *what, const char *name)
{
    if (directive->obstacle == NULL) {
        directive->obstacle = g_strdup_printf("%s '%s' is not translated", what, name);
    }
    return false;
}

/* Returns what stands between the parentheses that come next, or "" if none do. */
static char *scan_argument(const char **text)
{
    if (!formula_scan_symbol(text, "(")) {
        return g_strdup("");
    }
    const char *start = *text;
    for (int depth = 1; **text != '\0'; (*text)++) {
        depth += (**text == '(') - (**text == ')');
        if (depth == 0) {
            return g_strndup(start, (size_t)((*text)++ - start));
        }
    }
    return g_strdup(start);
}

/* Reads `[first:count]`, after its '['. */
static bool scan_section(Section *section, const char **text)
{
    if (!formula_scan_symbol(text, ":")) {
        section->first = formula_scan(text, NULL);
        if (section->first != NULL && formula_scan_symbol(text, "]")) {
            section->count = formula_parse("1", NULL);
            return true;
        }
        if (section->first == NULL || !formula_scan_symbol(text, ":")) {
            return false;
        }
    }
    if (formula_scan_symbol(text, "]")) {
        return true;
    }
    section->count = formula_scan(text, NULL);
    return section->count != NULL && formula_scan_symbol(text, "]");
}

static bool read_variables(Directive *directive, const char *text, Sharing sharing, Op op)
{
    const char *list = text + strspn(text, " ");

    do {
        Clause *clause = g_new0(Clause, 1);

        *clause = (Clause){ .name = formula_scan_name(&text), .sharing = sharing, .op = op };
        g_ptr_array_add(directive->clauses, clause);
        bool ok = clause->name != NULL;
        for (int dim = 0; ok && dim < MAX_RANK && formula_scan_symbol(&text, "["); dim++) {
            ok = scan_section(&clause->sections[dim], &text);
        }
        if (!ok) {
            return obstruct(directive, "the list", list);
        }
    } while (formula_scan_symbol(&text, ","));
    return *text == '\0' || obstruct(directive, "the list", list);
}

static bool read_reduction(Directive *directive, const char *argument)
{
    const char *colon = strchr(argument, ':');
    g_autofree char *symbol = g_strstrip(g_strndup(argument, strcspn(argument, ":")));
    Op op = OP_ADD;

    /* Partial results of a `-` reduction are added, as OpenMP has it. */
    if (colon == NULL || !(g_str_equal(symbol, "-") || op_by_symbol(symbol, 2, &op) ||
                           (op_by_name(symbol, &op) && (op == OP_MIN || op == OP_MAX)))) {
        return obstruct(directive, "the reduction", symbol);
    }
    return read_variables(directive, colon + 1, SHARING_REDUCTION, op);
}

static bool refuse_names(const char *name G_GNUC_UNUSED, void *context G_GNUC_UNUSED,
                         Number *value G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return false;
}

static bool read_collapse(Directive *directive, const char *argument)
{
    g_autoptr(Formula) formula = formula_parse(argument, NULL);
    Number depth;

    if (formula == NULL || !formula_evaluate(formula, refuse_names, NULL, &depth, NULL) ||
        !scalar_convert(SCALAR_U8, &depth)) {
        return obstruct(directive, "a collapse by", argument);
    }
    directive->collapse = MAX((int)depth.integer, 1);
    return true;
}

static bool read_clause(Directive *directive, const char *name, const char *argument)
{
    if (g_str_equal(name, "private") || g_str_equal(name, "firstprivate")) {
        return read_variables(directive, argument,
                              *name == 'p' ? SHARING_PRIVATE : SHARING_FIRSTPRIVATE, OP_ADD);
    }
    if (g_str_equal(name, "reduction")) {
        return read_reduction(directive, argument);
    }
    if (g_str_equal(name, "collapse")) {
        return read_collapse(directive, argument);
    }
    bool is_privatising = g_str_equal(name, "default") && strstr(argument, "private") != NULL;
    return (g_strv_contains(ignored_clauses, name) && !is_privatising) ||
           obstruct(directive, "the clause", name);
}

static char *scan_directive_name(const char **text)
{
    g_autofree char *first = formula_scan_name(text);
    GString *name = g_string_new(first);

    for (;;) {
        const char *ahead = *text;
        g_autofree char *word = formula_scan_name(&ahead);

        if (word == NULL || !g_strv_contains(directive_words, word)) {
            return g_string_free(name, FALSE);
        }
        g_string_append_printf(name, " %s", word);
        *text = ahead;
    }
}

static DirectiveKind kind_of(const char *name)
{
    if (g_str_equal(name, "parallel for") || g_str_equal(name, "parallel for simd")) {
        return DIRECTIVE_PARALLEL_FOR;
    }
    if (g_str_equal(name, "simd") || g_str_has_prefix(name, "declare") ||
        g_str_has_prefix(name, "end declare")) {
        return DIRECTIVE_HINT;
    }
    return g_str_equal(name, "atomic")          ? DIRECTIVE_ATOMIC
           : g_str_equal(name, "threadprivate") ? DIRECTIVE_THREADPRIVATE
                                                : DIRECTIVE_OTHER;
}

Directive *directive_parse(const char *text)
{
    Directive *directive = g_new0(Directive, 1);

    directive->name = scan_directive_name(&text);
    directive->kind = kind_of(directive->name);
    directive->collapse = 1;
    directive->clauses = g_ptr_array_new_with_free_func(clause_free);
    g_autofree char *own_argument = scan_argument(&text);
    if (directive->kind == DIRECTIVE_THREADPRIVATE) {
        read_variables(directive, own_argument, SHARING_PRIVATE, OP_ADD);
    } else if (directive->kind == DIRECTIVE_OTHER) {
        g_autofree char *whole = g_strconcat("omp ", directive->name, NULL);

        obstruct(directive, "the directive", whole);
    }
    while (directive->kind != DIRECTIVE_HINT && *text != '\0' && directive->obstacle == NULL) {
        g_autofree char *name = formula_scan_name(&text);
        g_autofree char *argument = scan_argument(&text);

        read_clause(directive, name != NULL ? name : text, argument);
        formula_scan_symbol(&text, ",");
    }
    return directive;
}

void directive_free(Directive *directive)
{
    if (directive == NULL) {
        return;
    }
    g_ptr_array_unref(directive->clauses);
    g_free(directive->obstacle);
    g_free(directive->name);
    g_free(directive);
}

const Clause *directive_find(const Directive *directive, const char *name)
{
    for (guint i = 0; i < directive->clauses->len; i++) {
        const Clause *clause = directive->clauses->pdata[i];

        if (g_strcmp0(clause->name, name) == 0) {
            return clause;
        }
    }
    return NULL;
}
