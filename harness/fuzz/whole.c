/* Generates what makes a function a whole program: its data, a second thread, and its output. */
#include "harness/fuzz/homes.h"

/* What the program does besides, which is about the process or about rounding. */
typedef enum { EXTRA_NONE, EXTRA_SIGNALS, EXTRA_ROUNDING, EXTRA_ORDERED_SUM } Extra;

static bool any_has(const GArray *arrays, bool (*has)(const Home *home))
{
    for (guint i = 0; i < arrays->len; i++) {
        if (has(g_array_index(arrays, Variable, i).home)) {
            return true;
        }
    }
    return false;
}

static bool is_member(const Home *home)
{
    return home->holder == HOLDER_MEMBER;
}

static bool is_padded(const Home *home)
{
    return home->is_padded;
}

static bool is_guarded_by_data(const Home *home)
{
    return home->guard == GUARD_DATA;
}

static bool has_handler(const Home *home)
{
    return home->report == REPORT_BY_HANDLER;
}

static const char *spell_sweep(Writer *writer, const Variable *array)
{
    return text_of(writer, "for (int i = 0; i < %d; i++) %s", array->home->rows,
                   array->rank == 2
                       ? text_of(writer, "for (int j = 0; j < %d; j++) ", writer->program->m)
                       : "");
}

static void write_reports(Writer *writer, const GArray *arrays, Reporter report)
{
    for (guint i = 0; i < arrays->len; i++) {
        const Variable *array = &g_array_index(arrays, Variable, i);

        if (array->home->report == report) {
            write_line(writer, "%smix((%s)%s);", spell_sweep(writer, array),
                       spell_type(writer->language, SCALAR_I64),
                       spell_place(writer, array, "i", "j"));
            write_line(writer, "show(\"%s%s\");", array->name,
                       report == REPORT_BY_HANDLER ? ", at exit" : "");
        }
    }
}

static void write_declarations(Writer *writer, const GArray *arrays)
{
    bool is_csharp = writer->language == LANGUAGE_CSHARP;

    for (guint i = 0; i < arrays->len; i++) {
        home_declare(writer, &g_array_index(arrays, Variable, i));
    }
    if (any_has(arrays, is_guarded_by_data)) {
        write_line(writer,
                   is_csharp ? "static int[] exists_%s = new int[%d];"
                             : "static int exists_%s[%d];",
                   writer->name, writer->program->n);
    }
    if (any_has(arrays, is_member)) {
        write_line(writer, "%s box_%s {", is_csharp ? "class" : "struct", writer->name);
        for (guint i = 0; i < arrays->len; i++) {
            const Variable *array = &g_array_index(arrays, Variable, i);

            if (is_member(array->home)) {
                write_line(writer, "%s%s;", is_csharp ? "public " : "",
                           spell_pointer(writer, array, array->name));
            }
        }
        write_line(writer, "}%s", is_csharp ? "" : ";");
    }
    if (any_has(arrays, has_handler)) {
        write_line(writer, "static void report_%s(void) {", writer->name);
        write_reports(writer, arrays, REPORT_BY_HANDLER);
        write_line(writer, "}");
    }
}

static void write_fill(Writer *writer, const Variable *array)
{
    const Home *home = array->home;
    const char *element = spell_place(writer, array, "i", "j");
    int size_bytes = (int)scalar_size(array->type);

    if (array->home == writer->homes) { /* the permutation */
        const char *other = spell_place(writer, array, "k", NULL);

        write_line(writer, "%s{ int k = (draw() + 999) %% (i + 1); %s = %s; %s = i; }",
                   spell_sweep(writer, array), element, other, other);
    } else {
        write_line(writer, "%s%s = (%s)draw();", spell_sweep(writer, array), element,
                   spell_type(writer->language, array->type));
    }
    if (home->is_padded) {
        write_line(writer, "other_watch(%s, %d, %d, %d);", spell_name(array),
                   writer->program->m * size_bytes, home->columns * size_bytes, home->rows);
    }
}

static void write_opening(Writer *writer, Gene gene, const GArray *arrays)
{
    bool is_csharp = writer->language == LANGUAGE_CSHARP;

    write_line(writer,
               choose(writer, gene, 2, 2) == 1 ? "int n = other_number(%d), m = other_number(%d);"
                                               : "int n = %d, m = %d;",
               writer->program->n, writer->program->m);
    write_line(writer, is_csharp ? "int[] bins = contended = new int[" N_BINS
                                   "]; long[] totals = new long[4];"
                                 : "int bins[" N_BINS "] = { 0 }; long long totals[4] = { 0 };");
    if (any_has(arrays, is_member)) {
        write_line(writer,
                   is_csharp ? "var box = new box_%s();" : "struct box_%s held, *box = &held;",
                   writer->name);
    }
    if (any_has(arrays, is_guarded_by_data)) {
        write_line(writer, "for (int i = 0; i < (n + 1) / 2; i++) exists_%s[i] = draw() %% 4;",
                   writer->name);
    }
    for (guint i = 0; i < arrays->len; i++) {
        home_allocate(writer, &g_array_index(arrays, Variable, i));
        write_fill(writer, &g_array_index(arrays, Variable, i));
    }
    if (any_has(arrays, has_handler)) {
        write_line(writer, "%s(report_%s);",
                   choose(writer, gene, 3, 2) == 1 ? "other_at_exit" : "atexit", writer->name);
    }
}

/* These reals are not whole numbers, so their bits are compared. */
static void write_extra(Writer *writer, Gene gene, Extra extra)
{
    const char *type = choose(writer, gene, 5, 2) == 0 ? "double" : "float";
    const char *term =
        choose(writer, gene, 6, 2) == 0 ? "terms[i][j]" : "PRODUCT(terms[i][j], terms[j][i])";

    if (extra < EXTRA_ROUNDING) {
        return;
    }
    write_line(writer, "static %s terms[256][256], sums[256];", type);
    write_line(writer, "for (int i = 0; i < 1 << 16; i++) terms[i >> 8][i & 255] = draw() / 7.0F;");
    if (extra == EXTRA_ROUNDING) {
        write_line(writer, "#pragma omp parallel");
        write_line(writer, "other_round_up();");
    }
    write_line(writer, "#pragma omp parallel for");
    write_line(writer, "for (int i = 0; i < 256; i++) for (int j = 0; j < 256; j++) sums[i] += %s;",
               term);
    write_line(writer, "for (int i = 0; i < 256; i++) mix((long long)ldexp(sums[i], 34));");
    write_line(writer, "show(\"sums%s\");", extra == EXTRA_ROUNDING ? ", rounded up" : "");
}

static void write_function(Writer *writer, const GArray *arrays, const GString *body,
                           GString *arguments)
{
    g_autoptr(GString) head = g_string_new(NULL);

    for (guint i = 0; i < arrays->len; i++) {
        const Variable *array = &g_array_index(arrays, Variable, i);

        if (!home_is_at_file_scope(array->home) && !is_member(array->home)) {
            g_string_append_printf(head, ", %s", spell_parameter(writer, array));
            g_string_append_printf(arguments, ", %s", array->name);
        }
    }
    if (any_has(arrays, is_member)) {
        g_string_append_printf(
            head, writer->language == LANGUAGE_CSHARP ? ", box_%s box" : ", struct box_%s *box",
            writer->name);
        g_string_append(arguments, ", box");
    }
    write_line(writer, "static void %s(int n, int m%s, %s)", writer->name, head->str,
               spell_results(writer->language));
    write_frame(writer, body);
}

void write_whole(Writer *writer, Gene gene, const GString *body)
{
    Program *program = writer->program;
    GString *declarations = program->text;
    g_autoptr(GArray) arrays = g_array_new(FALSE, FALSE, sizeof(Variable));
    g_autoptr(GString) arguments = g_string_new(NULL);
    guint form = choose(writer, gene, 1, 24);
    Extra extra = form <= (writer->audience == LANGUAGE_C     ? EXTRA_ORDERED_SUM
                           : writer->audience == LANGUAGE_CPP ? EXTRA_SIGNALS
                                                              : EXTRA_NONE)
                      ? form
                      : EXTRA_NONE;

    for (guint i = 0; fuzzed_arrays[i].name != NULL; i++) {
        Variable array = fuzzed_arrays[i];

        array.home = &writer->homes[i];
        g_array_append_vals(arrays, &array, array.home->is_used);
    }
    program->is_in_main = writer->audience != LANGUAGE_CSHARP && choose(writer, gene, 0, 4) == 1;
    write_declarations(writer, arrays);
    if (!program->is_in_main) {
        write_function(writer, arrays, body, arguments);
    }
    program->text = g_string_new("{\n");
    writer->indent = 2;
    write_opening(writer, gene, arrays);
    if (extra == EXTRA_SIGNALS) {
        write_line(writer, "other_catch_signals();");
    }
    if (any_has(arrays, is_padded)) {
        write_line(writer, "other_start();");
    }
    if (program->is_in_main) {
        write_frame(writer, body);
    } else {
        write_line(writer, "%s(n, m%s, bins, totals);", writer->name, arguments->str);
    }
    if (any_has(arrays, is_padded)) {
        write_line(writer, "other_stop();");
    }
    write_reports(writer, arrays, REPORT_AT_ONCE);
    write_line(writer,
               "for (int i = 0; i < " N_BINS "; i++) { mix(bins[i]); mix(totals[i / 2]); }");
    write_line(writer, "show(\"reductions\");");
    write_extra(writer, gene, extra);
    program->call = g_string_free(g_string_append(program->text, "    }"), FALSE);
    program->text = declarations;
}
