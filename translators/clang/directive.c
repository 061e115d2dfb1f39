/* Takes a `#pragma omp` apart. Its macros have been expanded. It is the compiler that checks it. */
#include "translators/clang/directive.h"

#include <string.h>

static const char *const directive_words[] = {
    "parallel", "for",    "simd", "target",  "teams", "distribute", "loop", "sections", "taskloop",
    "master",   "masked", "data", "declare", "end",   "enter",      "exit", NULL,
};

/* They say how to run the iterations, which is ours to decide, or repeat a default. */
static const char *const ignored_clauses[] = {
    "shared",  "default",    "schedule", "num_threads", "proc_bind",    "order",
    "safelen", "simdlen",    "aligned",  "update",      "write",        "read",
    "relaxed", "hint",       "nowait",   "num_teams",   "thread_limit", "dist_schedule",
    "device",  "defaultmap", "bind",     "copyprivate", "filter",       "nontemporal",
    "seq_cst", "acq_rel",    "acquire",  "release",     "weak",         "fail",
    NULL,
};

static void clause_clear(void *data)
{
    Clause *clause = data;

    for (int dim = 0; dim < MAX_RANK; dim++) {
        formula_free(clause->sections[dim].first);
        formula_free(clause->sections[dim].count);
    }
    g_free(clause->name);
    g_free(clause->symbol);
}

static void clause_unref(void *clause)
{
    g_rc_box_release_full(clause, clause_clear);
}

Clause *directive_add(Directive *directive, const char *name, Sharing sharing, Op op)
{
    Clause *clause = g_rc_box_new(Clause);

    *clause = (Clause){ .name = g_strdup(name), .sharing = sharing, .op = op };
    g_ptr_array_add(directive->clauses, clause);
    return clause;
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

/* Returns false at the first item that is more than a name with sections. */
static bool scan_variables(Directive *directive, const char *text, Sharing sharing, Op op)
{
    do {
        g_autofree char *name = formula_scan_name(&text);
        bool ok = name != NULL;

        Clause *clause = directive_add(directive, name, sharing, op);

        for (int dim = 0; ok && dim < MAX_RANK && formula_scan_symbol(&text, "["); dim++) {
            ok = scan_section(&clause->sections[dim], &text);
        }
        if (!ok || (*text != '\0' && *text != ',')) {
            g_ptr_array_remove(directive->clauses, clause);
            return false;
        }
    } while (formula_scan_symbol(&text, ","));
    return true;
}

static bool read_variables(Directive *directive, const char *text, Sharing sharing, Op op)
{
    return scan_variables(directive, text, sharing, op) ||
           obstruct(directive, "the list", text + strspn(text, " "));
}

/* Returns what follows the modifiers, as in `map(always,to: ...)` and `if(parallel: ...)`. */
static const char *after_modifiers(const char *argument)
{
    size_t length = strspn(argument, G_CSET_a_2_z "_, ");

    return argument[length] == ':' ? argument + length + 1 : argument;
}

static void add_condition(Directive *directive, const char *condition)
{
    g_autofree char *earlier = directive->condition;

    directive->condition =
        earlier != NULL ? g_strdup_printf("%s && %s", earlier, condition) : g_strdup(condition);
}

/* It is evaluated once more, so it must have no effects, and it must read no array. */
static bool read_condition(Directive *directive, const char *argument)
{
    g_autofree char *condition = g_strdup_printf("(%s)", argument + strspn(argument, " "));

    add_condition(directive, condition);
    return !g_regex_match_simple(
               "\\+\\+|--|[^=!<>]=[^=]|<<=|>>=|(?<!sizeof)(?<=\\w)\\(|\\[|\\*[^ ]", condition,
               G_REGEX_RAW, 0) ||
           obstruct(directive, "the condition", argument);
}

static bool read_reduction(Directive *directive, const char *argument)
{
    g_autoptr(GRegex) form =
        g_regex_new("^\\s*(?:(inscan|default)\\s*,\\s*)?(?:operator)?([^\\s,:]+)\\s*:(?!:)(.*)$",
                    G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(form, argument, 0);
    guint first = directive->clauses->len;
    Op op = OP_ADD;

    if (g_strv_length(parts) < 4) {
        g_autofree char *start = g_strndup(argument, strcspn(argument, ":"));

        return obstruct(directive, "the reduction", start);
    }
    /* Partial results of a `-` reduction are added, as OpenMP has it. */
    bool is_known = g_str_equal(parts[2], "-") || op_by_symbol(parts[2], 2, &op) ||
                    (op_by_name(parts[2], &op) && (op == OP_MIN || op == OP_MAX));
    bool ok = read_variables(directive, parts[3], SHARING_REDUCTION, is_known ? op : N_OPS);

    for (guint i = first; i < directive->clauses->len; i++) {
        Clause *clause = directive->clauses->pdata[i];

        clause->symbol = g_strdup(parts[2]);
        clause->is_scanned = g_str_equal(parts[1], "inscan");
    }
    return ok;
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
    if (g_str_equal(name, "if")) {
        return read_condition(directive, after_modifiers(argument));
    }
    if (!g_str_equal(name, "default")) {
        g_string_append_printf(directive->rest, *argument != '\0' ? " %s(%s)" : " %s", name,
                               argument);
    }
    if (g_str_equal(name, "private") || g_str_equal(name, "firstprivate") ||
        g_str_equal(name, "lastprivate")) {
        return read_variables(directive, after_modifiers(argument),
                              *name == 'p'   ? SHARING_PRIVATE
                              : *name == 'f' ? SHARING_FIRSTPRIVATE
                                             : SHARING_LASTPRIVATE,
                              OP_ADD);
    }
    if (g_str_equal(name,
                    "map")) { /* it only tells us sizes, so one that we cannot read does no harm */
        scan_variables(directive, after_modifiers(argument), SHARING_MAP, OP_ADD);
        return true;
    }
    if (g_str_equal(name, "capture")) {
        return directive->captures = true;
    }
    if (g_str_equal(name, "compare")) {
        return directive->compares = true;
    }
    if (g_str_equal(name, "is_device_ptr") || g_str_equal(name, "has_device_addr")) {
        return directive->uses_device = true;
    }
    if (g_str_equal(name, "copyin")) {
        return directive->needs_threads = true;
    }
    if (directive->kind == DIRECTIVE_SCAN) {
        directive->is_exclusive = g_str_equal(name, "exclusive");
        return read_variables(directive, argument, SHARING_MAP, OP_ADD);
    }
    if (g_str_equal(name, "reduction")) {
        return read_reduction(directive, argument);
    }
    if (g_str_equal(name, "collapse")) {
        return read_collapse(directive, argument);
    }
    bool changes_meaning = (g_str_equal(name, "default") && strstr(argument, "private") != NULL) ||
                           (g_str_equal(name, "bind") && strstr(argument, "thread") != NULL);
    return (g_strv_contains(ignored_clauses, name) && !changes_meaning) ||
           obstruct(directive, "the clause", name);
}

static char *scan_directive_name(const char **text)
{
    g_autofree char *first = formula_scan_name(text);
    GString *name = g_string_new(first);

    for (;;) {
        const char *ahead = *text;
        g_autofree char *word = formula_scan_name(&ahead);

        if (word == NULL || !(g_strv_contains(directive_words, word) ||
                              (g_str_equal(word, "update") && g_str_equal(name->str, "target")))) {
            return g_string_free(name, FALSE);
        }
        g_string_append_printf(name, " %s", word);
        *text = ahead;
    }
}

static DirectiveKind kind_of(const char *name)
{
    static const struct {
        const char *pattern;
        DirectiveKind kind;
    } kinds[] = {
        { "^(target )?(teams )?(distribute )?parallel (for|loop)( simd)?$",
          DIRECTIVE_PARALLEL_FOR },
        { "^(target )?teams (distribute|loop)( simd)?$", DIRECTIVE_PARALLEL_FOR },
        { "^(target )?parallel$", DIRECTIVE_PARALLEL },
        { "^(for|distribute)( simd)?$|^loop$", DIRECTIVE_FOR },
        { "^(target|teams|target teams)$", DIRECTIVE_TARGET },
        { "^(single|master|masked)$", DIRECTIVE_ONCE },
        { "^barrier$", DIRECTIVE_BARRIER },
        { "^(flush|taskwait)$", DIRECTIVE_FLUSH },
        { "^critical$", DIRECTIVE_CRITICAL },
        { "^atomic$", DIRECTIVE_ATOMIC },
        { "^target ((enter |exit )?data|update)$", DIRECTIVE_DATA },
        { "^scan$", DIRECTIVE_SCAN },
        { "^(simd$|unroll$|nothing$|(begin |end )?declare)", DIRECTIVE_HINT },
        { "^threadprivate$", DIRECTIVE_THREADPRIVATE },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_regex_match_simple(kinds[i].pattern, name, G_REGEX_RAW, 0)) {
            return kinds[i].kind;
        }
    }
    return DIRECTIVE_OTHER;
}

static Directive *directive_new(const char *text)
{
    Directive *directive = g_new(Directive, 1);

    *directive = (Directive){ .text = g_strdup(text),
                              .collapse = 1,
                              .clauses = g_ptr_array_new_with_free_func(clause_unref),
                              .rest = g_string_new(NULL) };
    return directive;
}

static void read_openacc_clause(Directive *directive, const char *name, const char *argument)
{
    g_string_append_printf(directive->rest, " %s", name);
    if (g_regex_match_simple("^((p|present_or_)?(copy(in|out)?|create)|present)$", name,
                             G_REGEX_RAW, 0)) {
        scan_variables(directive, after_modifiers(argument), SHARING_MAP, OP_ADD);
    } else if (g_str_equal(name, "private")) {
        scan_variables(directive, argument, SHARING_PRIVATE, OP_ADD);
    } else if (g_str_equal(name, "reduction")) {
        read_reduction(directive, argument);
    } else if (g_str_equal(name, "collapse") && g_ascii_isdigit(*argument)) {
        read_collapse(directive, argument);
    }
}

Directive *directive_parse_openacc(const char *text)
{
    Directive *directive = directive_new(text);
    g_autofree char *first = formula_scan_name(&text);

    directive->name = g_strdup(first != NULL ? first : "");
    directive->kind = DIRECTIVE_HINT;
    for (char *name = NULL; (name = formula_scan_name(&text)) != NULL; g_free(name)) {
        text += *text == '[' ? strspn(text, "[]" G_CSET_DIGITS) : 0; /* as in gang[1] */
        g_autofree char *argument = scan_argument(&text);

        read_openacc_clause(directive, name, argument);
        formula_scan_symbol(&text, ",");
    }
    return directive;
}

bool directive_says(const Directive *directive, const char *words)
{
    g_autofree char *pattern = g_strdup_printf("\\b(%s)\\b", words);
    g_autofree char *all = g_strconcat(directive->name, directive->rest->str, NULL);

    return g_regex_match_simple(pattern, all, G_REGEX_RAW, 0);
}

Directive *directive_parse(const char *text)
{
    Directive *directive = directive_new(text);

    directive->name = scan_directive_name(&text);
    directive->kind = kind_of(directive->name);
    directive->is_standalone =
        directive->kind == DIRECTIVE_BARRIER || directive->kind == DIRECTIVE_FLUSH ||
        directive->kind == DIRECTIVE_SCAN || directive->kind == DIRECTIVE_THREADPRIVATE ||
        (directive->kind == DIRECTIVE_DATA && !g_str_equal(directive->name, "target data"));

    g_autofree char *own_argument = scan_argument(&text);
    if (directive->kind == DIRECTIVE_THREADPRIVATE) {
        read_variables(directive, own_argument, SHARING_PRIVATE, OP_ADD);
    } else if (directive->kind == DIRECTIVE_OTHER) {
        g_autofree char *whole = g_strconcat("omp ", directive->name, NULL);

        obstruct(directive, "the directive", whole);
    }
    while (directive->kind != DIRECTIVE_HINT && directive->kind != DIRECTIVE_DATA &&
           *text != '\0' && directive->obstacle == NULL) {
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
    g_string_free(directive->rest, TRUE);
    g_free(directive->condition);
    g_free(directive->obstacle);
    g_free(directive->text);
    g_free(directive->name);
    g_free(directive);
}

const Clause *directive_find(const Directive *directive, const char *name, unsigned mask)
{
    for (guint i = 0; i < directive->clauses->len; i++) {
        const Clause *clause = directive->clauses->pdata[i];

        if ((clause->sharing & mask) && g_str_equal(clause->name, name)) {
            return clause;
        }
    }
    return NULL;
}

void directive_inherit(Directive *directive, const Directive *outer, unsigned mask)
{
    guint n_own = directive->clauses->len;

    for (guint i = 0; i < outer->clauses->len; i++) {
        Clause *clause = outer->clauses->pdata[i];
        const Clause *own =
            directive_find(directive, clause->name, SHARING_COPIED | SHARING_REDUCTION);
        guint index = 0;
        bool is_overruled = clause->sharing != SHARING_MAP &&
                            g_ptr_array_find(directive->clauses, own, &index) && index < n_own;

        if ((clause->sharing & mask) && !is_overruled) {
            g_ptr_array_add(directive->clauses, g_rc_box_acquire(clause));
        }
    }
    if (outer->condition != NULL) {
        add_condition(directive, outer->condition);
    }
    directive->needs_threads |= mask == ~0U && outer->needs_threads;
    if (directive->obstacle == NULL) {
        directive->obstacle = g_strdup(outer->obstacle);
    }
}

bool directive_may_be_in_loop(const Directive *directive)
{
    return directive->kind == DIRECTIVE_PARALLEL_FOR || directive->kind == DIRECTIVE_ATOMIC ||
           directive->kind == DIRECTIVE_CRITICAL || directive->kind == DIRECTIVE_HINT ||
           directive->kind == DIRECTIVE_SCAN || g_str_equal(directive->name, "loop");
}

char *directive_rest_without_loop(const Directive *directive)
{
    static const char *const of_loops[] = { "schedule", "collapse", "order",       "safelen",
                                            "simdlen",  "aligned",  "nontemporal", NULL };
    GString *kept = g_string_new(NULL);

    for (const char *text = directive->rest->str; *text != '\0';) {
        g_autofree char *name = formula_scan_name(&text);
        g_autofree char *argument = scan_argument(&text);

        if (name == NULL) {
            break;
        }
        if (!g_strv_contains(of_loops, name)) {
            g_string_append_printf(kept, *argument != '\0' ? " %s(%s)" : " %s", name, argument);
        }
    }
    return g_string_free(kept, FALSE);
}
