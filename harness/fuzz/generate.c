/* Generates a function: parallel loops, and the host code around them. */
#include "harness/fuzz/homes.h"

#define SLOTS_AROUND_KERNEL 3
#define MAX_ARRAYS 16

static const Variable host_scalars[] = {
    { .name = "total", .type = SCALAR_I64, .use = USE_SUM, .bound = SUM_BOUND },
    { .name = "top", .type = SCALAR_I32, .use = USE_ASSIGN, .bound = TAME_BOUND },
    { .name = "mask", .type = SCALAR_U32, .use = USE_SUM, .bound = 0x1p32 },
    { .name = "weight", .type = SCALAR_F64, .use = USE_SUM, .bound = SUM_BOUND },
};

/* `a` and `c` may go by other names, which swap; or a third name may be either. */
typedef enum { ALIAS_NONE, ALIAS_SWAPPED, ALIAS_EITHER } Alias;

static bool is_aliased(const Variable *array)
{
    return g_str_equal(array->name, "a") || g_str_equal(array->name, "c");
}

static void declare_alias(Writer *writer, const char *name, const char *value)
{
    write_line(writer, "%s = %s;",
               text_of(writer,
                       writer->language == LANGUAGE_C     ? "int (*%s)[m]"
                       : writer->language == LANGUAGE_CPP ? "int *%s"
                                                          : "var %s",
                       name),
               value);
}

static void add_variables(Writer *writer, Gene root, Alias alias)
{
    for (const Variable *array = fuzzed_arrays; array->name != NULL; array++) {
        Variable variable = *array;
        guint index = (guint)(array - fuzzed_arrays);

        if (writer->homes != NULL) {
            variable.home = &writer->homes[index];
            *variable.home =
                home_choose(writer, genome_child(writer->genome, root, 20 + index, ROLE_OF_DETAIL),
                            array, is_aliased(array) && alias != ALIAS_NONE);
        }
        if (is_aliased(array) && alias == ALIAS_SWAPPED) {
            variable.name = *array->name == 'a' ? "front" : "back";
            declare_alias(writer, variable.name, array->name);
        }
        variable.family = is_aliased(array) && alias == ALIAS_EITHER ? "a" : NULL;
        g_array_append_val(writer->variables, variable);
        if (alias == ALIAS_EITHER && g_str_equal(array->name, "c")) {
            variable.name = "either";
            declare_alias(writer, variable.name, "n % 2 == 0 ? a : c");
            g_array_append_val(writer->variables, variable);
        }
    }
    g_array_append_vals(writer->variables, host_scalars, G_N_ELEMENTS(host_scalars));
}

static void write_host(Writer *writer, Gene parent, guint slot, Alias alias, bool may_nest);

static void write_nested(Writer *writer, Gene gene, Alias alias, bool repeats)
{
    guint n_variables = writer->variables->len;

    if (repeats) {
        const char *name = fresh_name(writer, "step");

        write_line(writer, "for (int %s = 0; %s < %u; %s++) {", name, name,
                   2 + choose(writer, gene, 0, 2), name);
        g_array_append_vals(writer->variables,
                            &(Variable){ .name = name, .type = SCALAR_I32, .bound = 3 }, 1);
    } else {
        write_line(writer, "if (%s) {", term_condition(writer, gene, 0, 1));
    }
    write_host(writer, gene, 1, alias, false);
    write_host(writer, gene, 2, alias, false);
    if (alias == ALIAS_SWAPPED) {
        const char *held = fresh_name(writer, "held");

        declare_alias(writer, held, "front");
        write_line(writer, "front = back;");
        write_line(writer, "back = %s;", held);
    }
    write_line(writer, "}");
    g_array_set_size(writer->variables, n_variables);
}

static void write_host(Writer *writer, Gene parent, guint slot, Alias alias, bool may_nest)
{
    Gene gene = genome_child(writer->genome, parent, slot, ROLE_OF_STATEMENT);
    guint form = (guint)(gene % (may_nest ? 20 : 8));

    if (idiom_is_due(writer, gene, true)) {
        write_parallel_idiom(writer, gene);
    } else if (form >= 1 && form <= 3) {
        write_kernel(writer, gene);
    } else if (form >= 4 && form <= 10) {
        write_statement(writer, gene, 0, 3);
    } else if (form >= 11 && form <= 13) {
        write_nested(writer, gene, alias, form > 11);
    }
}

static bool mentions(const GString *text, const char *name)
{
    g_autofree char *pattern = g_strdup_printf("\\b%s\\b", name);

    return g_regex_match_simple(pattern, text->str, G_REGEX_RAW, 0);
}

static void write_body(Writer *writer, Gene root)
{
    guint form = choose(writer, root, 0, 12);
    Alias alias = form <= ALIAS_EITHER ? form : form == 3 ? ALIAS_SWAPPED : ALIAS_NONE;
    alias = alias == ALIAS_EITHER && !may_be_opaque(writer, root, 6) ? ALIAS_NONE : alias;
    guint middle = choose(writer, root, 1, SLOTS_AROUND_KERNEL);
    Gene kernel = genome_child(writer->genome, root, 2, ROLE_OF_STATEMENT);

    add_variables(writer, root, alias);
    for (guint slot = 0; slot < SLOTS_AROUND_KERNEL; slot++) {
        if (slot == middle && kernel != 0) {
            write_kernel(writer, kernel);
        }
        write_host(writer, root, 10 + slot, alias, true);
    }
}

void write_frame(Writer *writer, const GString *body)
{
    write_line(writer, "%s{", spell(writer, "", "{ unchecked ", ""));
    for (const Variable *scalar = host_scalars; scalar < host_scalars + G_N_ELEMENTS(host_scalars);
         scalar++) {
        if (mentions(body, scalar->name)) {
            write_line(writer, "%s %s = 1;", spell_type(writer->language, scalar->type),
                       scalar->name);
        }
    }
    program_shift(writer->program, count_lines(writer->program->text));
    g_string_append(writer->program->text, body->str);
    for (guint i = 0; i < G_N_ELEMENTS(host_scalars); i++) {
        if (mentions(body, host_scalars[i].name)) {
            write_line(writer, "totals[%u] = (%s)%s;", i, spell_type(writer->language, SCALAR_I64),
                       host_scalars[i].name);
        }
    }
    write_line(writer, "}%s", spell(writer, "", " }", ""));
}

/* The function has only the arrays and scalars that its body speaks of. */
static void write_function(Writer *writer, const GString *body)
{
    g_autoptr(GString) head = g_string_new(NULL);
    GString *call = g_string_new(NULL);

    g_string_printf(call, "%s(n, m", writer->name);
    for (const Variable *array = fuzzed_arrays; array->name != NULL; array++) {
        if (mentions(body, array->name)) {
            append_parameter(head, writer->language, array);
            g_string_append_printf(call, ", %s", array->name);
        }
    }
    writer->program->call = g_string_free(g_string_append(call, ", bins, totals);"), FALSE);
    write_line(writer, "static void %s(int n, int m%s, %s)", writer->name, head->str,
               spell_results(writer->language));
    write_frame(writer, body);
}

/* Some are tiny, and some large enough for an optimiser to tile and share. */
static int choose_extent(Writer *writer, Gene root, guint slot)
{
    guint range = choose(writer, root, 3, 16);
    guint least = range == 0 ? 1 : range < 11 ? 17 : 120;

    return (int)(least + choose(writer, root, slot, range == 0 ? 4 : 60));
}

Program *program_write(Genome *genome, Language audience, Language language, Form form,
                       const char *name)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1 << 12);
    g_autoptr(GArray) variables = g_array_new(FALSE, FALSE, sizeof(Variable));
    g_autoptr(GString) body = g_string_new(NULL);
    Program *program = g_new0(Program, 1);
    bool is_whole = form != FORM_FUNCTION;
    Home homes[MAX_ARRAYS];
    Writer writer = { genome,  audience,    language,
                      program, name,        is_whole ? homes : NULL,
                      texts,   .indent = 1, .variables = variables };
    Gene root = genome_rewind(genome);

    program->kernels = g_array_new(FALSE, FALSE, sizeof(Lines));
    program->n = choose_extent(&writer, root, 4);
    program->m = choose_extent(&writer, root, 5);
    if (form == FORM_SMALL_WHOLE) {
        program->n = extent_made_small(program->n);
        program->m = extent_made_small(program->m);
    }
    program->elsewhere = g_string_new(NULL);
    program->text = body;
    write_body(&writer, root);
    program->text = g_string_new(NULL);
    writer.indent = 0;
    if (is_whole) {
        write_whole(&writer, genome_child(genome, root, 19, ROLE_OF_DETAIL), body);
    } else {
        write_function(&writer, body);
    }
    return program;
}

void program_shift(Program *program, guint n_lines)
{
    for (guint i = 0; i < program->kernels->len; i++) {
        g_array_index(program->kernels, Lines, i).first += n_lines;
        g_array_index(program->kernels, Lines, i).last += n_lines;
    }
}

void program_free(Program *program)
{
    g_string_free(program->text, TRUE);
    g_array_unref(program->kernels);
    g_string_free(program->elsewhere, TRUE);
    g_free(program->call);
    g_free(program);
}
