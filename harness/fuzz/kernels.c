/* Generates parallel loops: with OpenMP's pragmas, as calls of Hybrid.Parallel, or plain for C++.
 */
#include "harness/fuzz/writer.h"

static const struct {
    const char *name;
    Scalar type;
    const char *clause;
    const char *identity; /* in C# */
} folds[] = {
    [FOLD_NONE] = { "", SCALAR_I32, "", NULL },
    [FOLD_TOTAL] = { "total", SCALAR_I64, " reduction(+ : total)", "0L" },
    [FOLD_TOP] = { "top", SCALAR_I32, " reduction(max : top)", "int.MinValue" },
    [FOLD_MASK] = { "mask", SCALAR_U32, " reduction(^ : mask)", "0U" },
    [FOLD_WEIGHT] = { "weight", SCALAR_F64, " reduction(+ : weight)", "0.0" },
    [FOLD_BINS] = { "", SCALAR_I32, " reduction(+ : bins[0 : " N_BINS "])", NULL },
    [FOLD_ATOMIC_BINS] = { "", SCALAR_I32, "", NULL },
};

const char *fold_name(Fold fold)
{
    return folds[fold].name;
}

static const char *spell_update(Writer *writer, Fold fold, const char *target, const char *value)
{
    return fold == FOLD_TOP
               ? text_of(writer, "%s = %s > %s ? %s : %s;", target, value, target, value, target)
               : text_of(writer, "%s %c= %s;", target, fold == FOLD_MASK ? '^' : '+', value);
}

void write_fold(Writer *writer, Gene gene)
{
    Fold fold = writer->kernel->fold;
    Term term = term_new(writer, gene, 0, folds[fold].type, 2);

    if (fold < FOLD_BINS) {
        term = fold == FOLD_MASK
                   ? term
                   : term_tame(writer, term, fold == FOLD_TOP ? TAME_BOUND : ADDEND_BOUND);
        write_line(writer, "%s",
                   spell_update(writer, fold,
                                spell(writer, folds[fold].name, "own", folds[fold].name),
                                term.text));
        return;
    }
    if (fold == FOLD_ATOMIC_BINS && writer->language == LANGUAGE_C) {
        write_line(writer, "#pragma omp atomic");
    }
    /* mcs can crash on a call in the subscript of a `ref`. */
    write_line(writer,
               writer->language == LANGUAGE_CSHARP
                   ? "{ int bin = %s & 7; Interlocked.Increment(ref bins[bin]); }"
                   : "bins[%s & 7]++;",
               term.text);
}

/* Parallel.For counts up by one, so any other loop is worked out from the number of its trip. */
static const char *spell_bounds(Writer *writer, const Loop *loop)
{
    return loop->step == 1 ? text_of(writer, "%s, %s", loop->first, loop->end)
                           : text_of(writer, "0, (%s - %s + %d) / %d", loop->end, loop->first,
                                     ABS(loop->step) - 1, ABS(loop->step));
}

static const char *spell_argument(Writer *writer, const Loop *loop)
{
    return text_of(writer, "%s%s", loop->counter.name, loop->step == 1 ? "" : "_trip");
}

static void open_lambda(Writer *writer, const Loop *loops, int rank, Fold fold)
{
    const char *bounds = spell_bounds(writer, &loops[0]);
    const char *argument = spell_argument(writer, &loops[0]);

    if (rank == 2) {
        write_line(writer, "Hybrid.Parallel.For2D(%s, %s, (%s, %s) => {", bounds,
                   spell_bounds(writer, &loops[1]), argument, spell_argument(writer, &loops[1]));
    } else if (folds[fold].identity != NULL) {
        write_line(writer, "Hybrid.Parallel.For(%s, () => %s, (%s, state, own) => {", bounds,
                   folds[fold].identity, argument);
    } else {
        write_line(writer, "Hybrid.Parallel.For(%s, %s => {", bounds, argument);
    }
    for (const Loop *loop = loops; loop < loops + rank; loop++) {
        if (loop->step != 1) {
            write_line(writer, "int %s = %s + %s * %d;", loop->counter.name,
                       loop->step < 0 ? text_of(writer, "%s - 1", loop->end) : loop->first,
                       spell_argument(writer, loop), loop->step);
        }
    }
}

static void close_lambda(Writer *writer, Fold fold)
{
    if (folds[fold].identity != NULL) {
        write_line(writer, "return own;");
        write_line(writer, "}, own => { lock (gate) %s });",
                   spell_update(writer, fold, folds[fold].name, "own"));
    } else {
        write_line(writer, "});");
    }
}

/* Returns how many of the loops are one lambda. */
static int open_parallel(Writer *writer, const Loop *loops, int rank, Fold fold)
{
    int n_joined = writer->language != LANGUAGE_CSHARP ? 0
                   : folds[fold].identity != NULL      ? 1
                                                       : rank;

    if (writer->language == LANGUAGE_C) {
        write_line(writer, "#pragma omp parallel for%s%s", rank == 2 ? " collapse(2)" : "",
                   folds[fold].clause);
    }
    if (n_joined > 0) {
        open_lambda(writer, loops, n_joined, fold);
    }
    for (int i = n_joined; i < rank; i++) {
        loop_open(writer, &loops[i]);
    }
    return n_joined;
}

static void choose_targets(Writer *writer, Gene gene, Kernel *kernel, int least_rank)
{
    g_autoptr(GArray) writable = g_array_new(FALSE, FALSE, sizeof(guint));

    for (guint i = 0; i < writer->variables->len; i++) {
        g_array_append_vals(writable, &i,
                            variable_at(writer, i)->rank >= least_rank &&
                                variable_at(writer, i)->use != USE_READ);
    }
    kernel->n_targets = 1 + choose(writer, gene, 2, MAX_TARGETS);
    for (guint i = 0; i < kernel->n_targets; i++) {
        kernel->targets[i] =
            g_array_index(writable, guint, choose(writer, gene, 3 + i, writable->len));
    }
}

static void choose_kernel(Writer *writer, Gene gene, Kernel *kernel, const Loop *loops, int rank)
{
    bool is_free = may_be_opaque(writer, gene, 16);
    guint fold = is_free ? choose(writer, gene, 0, 18) : FOLD_NONE;
    guint row = choose(writer, gene, 1, 10);
    const char *name = loops[0].counter.name;

    *kernel = (Kernel){ .row = row == 1 && is_free
                                   ? spell_place(writer, variable_at(writer, 0), name, NULL)
                               : row == 2 ? text_of(writer, "(n - 1 - %s)", name)
                                          : name,
                        .column = rank == 2 ? loops[1].counter.name : NULL,
                        .n_outside = writer->variables->len,
                        .fold = fold < G_N_ELEMENTS(folds) ? fold : FOLD_NONE };
    choose_targets(writer, gene, kernel, rank);
}

static void write_core(Writer *writer, Gene gene, int depth)
{
    Gene last = genome_child(writer->genome, gene, 7, ROLE_OF_DETAIL);

    write_statements(writer, gene, depth);
    write_store(writer, gene, 8, writer->kernel->targets[0]);
    if (writer->kernel->fold != FOLD_NONE && last != 0) {
        write_fold(writer, last);
    }
}

static void write_row(Writer *writer, Gene gene)
{
    write_statement(writer, gene, 12, 1);
    Loop columns = loop_new(writer, genome_child(writer->genome, gene, 15, ROLE_OF_DETAIL),
                            AXIS_COLUMNS, false);

    loop_open(writer, &columns);
    write_core(writer, gene, 1);
    write_line(writer, "}");
}

void write_kernel(Writer *writer, Gene gene)
{
    guint shape = choose(writer, gene, 6, 7);
    int rank = shape >= 5 ? 2 : 1;
    Lines lines = { count_lines(writer->program->text), 0 };
    Loop loops[2];
    Kernel kernel;

    for (int i = 0; i < rank; i++) {
        loops[i] =
            loop_new(writer, genome_child(writer->genome, gene, 13 + (guint)i, ROLE_OF_DETAIL),
                     (Axis)i, true);
    }
    choose_kernel(writer, gene, &kernel, loops, rank);
    int n_joined = open_parallel(writer, loops, rank, kernel.fold);

    writer->kernel = &kernel;
    if (shape >= 1 && shape <= 4) {
        write_row(writer, gene);
    } else {
        write_core(writer, gene, 2);
    }
    for (int i = n_joined; i < rank; i++) {
        write_line(writer, "}");
    }
    if (n_joined > 0) {
        close_lambda(writer, kernel.fold);
    }
    g_array_set_size(writer->variables, kernel.n_outside);
    writer->kernel = NULL;
    writer->n_counters = 0;
    lines.last = count_lines(writer->program->text) - 1;
    g_array_append_val(writer->program->kernels, lines);
}
