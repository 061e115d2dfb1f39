/* Generates sequential statements, for the host and for the bodies of parallel loops. */
#include "harness/fuzz/writer.h"

#define TERM_DEPTH 2

static const char *value_for(Writer *writer, Gene gene, const Variable *variable)
{
    bool is_narrow = scalar_size(variable->type) < 4;
    Term term = term_new(writer, gene, 1, is_narrow ? SCALAR_I32 : variable->type,
                         TERM_DEPTH + (int)choose(writer, gene, 2, 2));

    if (is_narrow) {
        return text_of(writer, "(%s)%s", spell_type(writer->language, variable->type), term.text);
    }
    return variable->type == SCALAR_U32
               ? term.text
               : term_tame(writer, term, variable->use == USE_SUM ? ADDEND_BOUND : variable->bound)
                     .text;
}

static void store(Writer *writer, Gene gene, guint index)
{
    const Variable variable = *variable_at(writer, index);
    Place place = term_place(writer, gene, index, 1);
    guint form = variable.use == USE_SUM ? choose(writer, gene, 3, 4) : 0;

    write_update(writer, &variable, place, (const char *[]){ "=", "+=", "+=", "-=" }[form],
                 value_for(writer, gene, &variable));
}

void write_store(Writer *writer, Gene parent, guint slot, guint index)
{
    Gene gene = genome_child(writer->genome, parent, slot, ROLE_OF_DETAIL);

    if (gene != 0) {
        store(writer, gene, index);
    }
}

/* A kernel may change its targets and its own variables. */
static void write_assignment(Writer *writer, Gene gene)
{
    const Kernel *kernel = writer->kernel;
    guint count = writer->variables->len;
    guint n_locals = kernel != NULL ? count - kernel->n_outside : 0;
    guint index = kernel == NULL ? choose(writer, gene, 0, count)
                  : n_locals > 0 && choose(writer, gene, 4, 3) > 0
                      ? count - 1 - choose(writer, gene, 0, n_locals)
                      : kernel->targets[choose(writer, gene, 0, kernel->n_targets)];

    while (variable_at(writer, index)->use == USE_READ) {
        index = kernel != NULL ? kernel->targets[0] : (index + 1) % count;
    }
    store(writer, gene, index);
}

static void write_declaration(Writer *writer, Gene gene)
{
    static const Variable kinds[] = {
        { .type = SCALAR_I32, .use = USE_ASSIGN, .bound = ADDEND_BOUND },
        { .type = SCALAR_I16, .use = USE_ASSIGN, .bound = 0x1p15 },
        { .type = SCALAR_F32, .use = USE_ASSIGN, .bound = TAME_BOUND },
        { .type = SCALAR_U32, .use = USE_SUM, .bound = 0x1p32 },
        { .type = SCALAR_I64, .use = USE_SUM, .bound = SUM_BOUND },
        { .type = SCALAR_F64, .use = USE_SUM, .bound = SUM_BOUND },
    };
    Variable variable = kinds[choose(writer, gene, 0, G_N_ELEMENTS(kinds))];

    variable.name = fresh_name(writer, "t");
    write_line(writer, "%s %s = %s;", spell_type(writer->language, variable.type), variable.name,
               value_for(writer, gene, &variable));
    g_array_append_val(writer->variables, variable);
}

void write_statements(Writer *writer, Gene gene, int depth)
{
    write_statement(writer, gene, 10, depth);
    write_statement(writer, gene, 11, depth);
}

static void write_block(Writer *writer, Gene parent, guint slot, int depth)
{
    Gene gene = genome_child(writer->genome, parent, slot, ROLE_OF_DETAIL);
    guint n_variables = writer->variables->len;

    write_statement(writer, gene, 0, depth);
    Gene last = genome_child(writer->genome, gene, 1, ROLE_OF_STATEMENT);

    if (last != 0) {
        write_assignment(writer, last);
    }
    g_array_set_size(writer->variables, n_variables);
}

static void write_branch(Writer *writer, Gene gene, int depth)
{
    write_line(writer, "if (%s) {", term_condition(writer, gene, 0, TERM_DEPTH));
    write_block(writer, gene, 1, depth);
    if (choose(writer, gene, 2, 3) == 1) {
        write_line(writer, "} else {");
        write_block(writer, gene, 3, depth);
    }
    write_line(writer, "}");
}

static void write_loop(Writer *writer, Gene gene, int depth)
{
    Loop loop =
        loop_new(writer, gene, choose(writer, gene, 0, 3) == 1 ? AXIS_ROWS : AXIS_COLUMNS, false);

    loop_open(writer, &loop);
    writer->n_open_loops++;
    write_block(writer, gene, 1, depth);
    writer->n_open_loops--;
    writer->n_counters--;
    write_line(writer, "}");
}

static void write_while(Writer *writer, Gene gene, int depth)
{
    const char *name = fresh_name(writer, "left");

    write_line(writer, "int %s = %s & 255;", name, term_new(writer, gene, 0, SCALAR_I32, 1).text);
    write_line(writer, "while (%s > 0) {", name);
    write_line(writer, "%s /= 4;", name);
    writer->n_open_loops++;
    write_block(writer, gene, 1, MIN(depth, 0));
    writer->n_open_loops--;
    write_line(writer, "}");
}

/* As a stencil's window has, or a cipher's rounds. */
static void write_rounds(Writer *writer, Gene gene, int depth)
{
    Variable round = {
        .name = fresh_name(writer, "round"), .type = SCALAR_I32, .use = USE_READ, .bound = 4
    };
    guint n_variables = writer->variables->len;

    write_line(writer, "for (int %s = -1; %s < %u; %s++) {", round.name, round.name,
               1 + choose(writer, gene, 0, 3), round.name);
    g_array_append_val(writer->variables, round);
    writer->n_open_loops++;
    write_block(writer, gene, 1, MIN(depth, 0));
    writer->n_open_loops--;
    g_array_set_size(writer->variables, n_variables);
    write_line(writer, "}");
}

void write_statement(Writer *writer, Gene parent, guint slot, int depth)
{
    Gene gene = genome_child(writer->genome, parent, slot, ROLE_OF_STATEMENT);
    guint form = (guint)(gene % (depth > 0 ? 24 : 14));
    bool may_loop = writer->n_counters < MAX_LOOPS;

    if (form < 6) {
        return;
    }
    if (idiom_is_due(writer, gene, false)) {
        write_sequential_idiom(writer, gene);
    } else if (form < 9) {
        write_declaration(writer, gene);
    } else if (form < 11 && writer->n_open_loops > 0) {
        write_line(writer, "if (%s) %s;", term_condition(writer, gene, 0, 1),
                   form == 9 ? "break" : "continue");
    } else if (form == 11 && writer->kernel != NULL && writer->kernel->fold != FOLD_NONE) {
        write_fold(writer, gene);
    } else if (form >= 14 && form < 18) {
        write_branch(writer, gene, depth - 1);
    } else if (form == 22 && may_loop) {
        write_rounds(writer, gene, depth - 1);
    } else if (form >= 18 && form < 22 && may_loop) {
        write_loop(writer, gene, depth - 1);
    } else if (form == 23 && may_loop && may_be_opaque(writer, gene, 5)) {
        write_while(writer, gene, depth - 1);
    } else {
        write_assignment(writer, gene);
    }
}
