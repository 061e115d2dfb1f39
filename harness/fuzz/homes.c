/* Chooses where each array of a whole program lives, and spells what depends on that. */
#include "harness/fuzz/homes.h"

#define PADDING 3

bool home_is_at_file_scope(const Home *home)
{
    return home->holder == HOLDER_OBJECT || home->holder == HOLDER_EXTERNAL ||
           home->holder == HOLDER_POINTER;
}

static bool is_object(const Home *home)
{
    return home->holder == HOLDER_OBJECT || home->holder == HOLDER_EXTERNAL;
}

/* `name[i][j]` is what a jagged array looks like in C#. */
static Layout layout_of(const Writer *writer, const Variable *array, const Home *home)
{
    if (writer->language == LANGUAGE_CSHARP) {
        return array->layout == LAYOUT_JAGGED && home->is_padded ? LAYOUT_FLAT : array->layout;
    }
    return is_object(home) || (writer->language == LANGUAGE_C && home->holder <= HOLDER_UNDERSTATED)
               ? LAYOUT_JAGGED
               : LAYOUT_FLAT;
}

static const char *spell_holder(Writer *writer, const char *name, const Home *home)
{
    return home_is_at_file_scope(home) ? text_of(writer, "%s_%s", name, writer->name)
           : home->holder == HOLDER_MEMBER
               ? text_of(writer, "box%s%s", spell(writer, "->", ".", "->"), name)
           : home->holder == HOLDER_TRAILING ? text_of(writer, "%s->cells", name)
                                             : NULL;
}

static Holder choose_holder(Writer *writer, Gene gene)
{
    static const Holder holders[] = { HOLDER_PARAMETER, HOLDER_PARAMETER, HOLDER_UNDERSTATED,
                                      HOLDER_OBJECT,    HOLDER_OBJECT,    HOLDER_OBJECT,
                                      HOLDER_EXTERNAL,  HOLDER_POINTER,   HOLDER_MEMBER,
                                      HOLDER_MEMBER,    HOLDER_TRAILING };
    Holder holder = holders[choose(writer, gene, 0, G_N_ELEMENTS(holders))];

    return writer->audience != LANGUAGE_CSHARP ? holder
           : holder == HOLDER_EXTERNAL         ? HOLDER_OBJECT
           : holder == HOLDER_TRAILING         ? HOLDER_MEMBER
                                               : holder;
}

Home home_choose(Writer *writer, Gene gene, const Variable *array, bool has_aliases)
{
    const Program *program = writer->program;
    bool is_native = writer->audience != LANGUAGE_CSHARP;
    bool is_free = !has_aliases && array != fuzzed_arrays; /* the permutation is needed whole */
    guint memory = choose(writer, gene, 1, 6);
    guint guard = is_free ? choose(writer, gene, 2, 20) : 0;
    Home home = { .holder = has_aliases ? HOLDER_PARAMETER : choose_holder(writer, gene),
                  .guard = guard <= GUARD_AFFINE ? guard : GUARD_NONE,
                  .is_padded = is_free && array->rank == 2 && choose(writer, gene, 3, 6) == 1,
                  .is_used = has_aliases };

    if (is_native && !is_object(&home) && home.holder != HOLDER_TRAILING) {
        home.memory = home.guard != GUARD_NONE && memory > 3 ? MEMORY_FOREIGN
                      : memory <= MEMORY_MAPPED              ? memory
                                                             : MEMORY_OWN;
    }
    home.hides_size = is_native && home.holder != HOLDER_OBJECT && choose(writer, gene, 6, 8) != 1;
    home.has_helpers = home_is_at_file_scope(&home) && choose(writer, gene, 4, 2) == 1;
    home.report = !is_native || choose(writer, gene, 5, 3) != 1                 ? REPORT_AT_ONCE
                  : home.memory != MEMORY_OWN || home.holder == HOLDER_EXTERNAL ? REPORT_BY_OTHER
                  : home_is_at_file_scope(&home)                                ? REPORT_BY_HANDLER
                                                                                : REPORT_AT_ONCE;
    home.rows = home.guard != GUARD_NONE ? (program->n + 1) / 2 : program->n;
    home.columns = array->rank == 2 ? program->m + (home.is_padded ? PADDING : 0) : 1;
    home.pitch = home_is_at_file_scope(&home) ? text_of(writer, "%d", home.columns)
                 : home.is_padded             ? text_of(writer, "(m + %d)", PADDING)
                                              : "m";
    home.layout = layout_of(writer, array, &home);
    home.spelling = spell_holder(writer, array->name, &home);
    return home;
}

static const char *spell_subscripts(Writer *writer, const Variable *array, Place place)
{
    return array->rank == 2 ? text_of(writer, "%s, %s", place.row, place.column) : place.row;
}

static const char *spell_guard(Writer *writer, const Home *home, const char *row)
{
    return home->guard == GUARD_AFFINE ? text_of(writer, "%s < (n + 1) / 2", row)
                                       : text_of(writer, "exists_%s[%s] != 0", writer->name, row);
}

const char *spell_read(Writer *writer, const Variable *variable, Place place)
{
    const Home *home = variable->home;
    const char *read = spell_place(writer, variable, place.row, place.column);

    if (home != NULL && home->has_helpers) {
        read = text_of(writer, "get_%s(%s)", home->spelling,
                       spell_subscripts(writer, variable, place));
    }
    return home == NULL || home->guard == GUARD_NONE
               ? read
               : text_of(writer, "(%s ? %s : (%s)0)", spell_guard(writer, home, place.row), read,
                         spell_type(writer->language, variable->type));
}

void write_update(Writer *writer, const Variable *variable, Place place, const char *symbol,
                  const char *value)
{
    const Home *home = variable->home;
    const char *element = spell_place(writer, variable, place.row, place.column);
    const char *guard = home == NULL || home->guard == GUARD_NONE
                            ? ""
                            : text_of(writer, "if (%s) ", spell_guard(writer, home, place.row));

    if (home != NULL && home->has_helpers && *symbol == '=') {
        write_line(writer, "%sput_%s(%s, %s);", guard, home->spelling,
                   spell_subscripts(writer, variable, place), value);
    } else if (writer->language == LANGUAGE_CSHARP && *symbol != '=' &&
               g_regex_match_simple("\\w\\(", element, G_REGEX_RAW, 0)) {
        /* mcs can crash on a call in the subscript of a compound assignment. */
        write_line(writer, "%s%s = %s %c %s;", guard, element, element, *symbol, value);
    } else {
        write_line(writer, "%s%s %s %s;", guard, element, symbol, value);
    }
}

/* Each that a loop calls calls another. */
static void write_helpers(Writer *writer, const Variable *array)
{
    const char *type = spell_type(writer->language, array->type);
    const char *name = array->home->spelling;
    const char *element = spell_place(writer, array, "i", "j");
    const char *params = array->rank == 2 ? "int i, int j" : "int i";
    const char *subscripts = spell_subscripts(writer, array, (Place){ "i", "j" });

    write_line(writer, "static %s load_%s(%s) { return %s; }", type, name, params, element);
    write_line(writer, "static %s get_%s(%s) { return load_%s(%s); }", type, name, params, name,
               subscripts);
    if (array->use != USE_READ) {
        write_line(writer, "static void store_%s(%s, %s value) { %s = value; }", name, params, type,
                   element);
        write_line(writer, "static void put_%s(%s, %s value) { store_%s(%s, value); }", name,
                   params, type, name, subscripts);
    }
}

const char *spell_pointer(Writer *writer, const Variable *array, const char *name)
{
    static const char *const brackets[] = { "[]", "[,]", "[][]" };
    const Home *home = array->home;
    const char *type = spell_type(writer->language, array->type);
    Layout layout = array->rank == 2 ? home->layout : LAYOUT_FLAT;

    return writer->language == LANGUAGE_CSHARP
               ? text_of(writer, "%s%s %s", type, brackets[layout], name)
           : home->holder == HOLDER_TRAILING
               ? text_of(writer, "struct %s_%s *%s", array->name, writer->name, name)
           : layout == LAYOUT_FLAT ? text_of(writer, "%s *%s", type, name)
                                   : text_of(writer, "%s (*%s)[%s]", type, name, home->pitch);
}

const char *spell_parameter(Writer *writer, const Variable *array)
{
    const Home *home = array->home;
    bool is_understated = home->holder == HOLDER_UNDERSTATED;

    if (writer->language == LANGUAGE_CSHARP || home->holder == HOLDER_TRAILING ||
        (writer->language == LANGUAGE_CPP && !is_understated)) {
        return spell_pointer(writer, array, array->name);
    }
    return text_of(writer, "%s %s[%s]%s", spell_type(writer->language, array->type), array->name,
                   is_understated              ? "1"
                   : home->guard != GUARD_NONE ? ""
                                               : "n",
                   array->rank == 2 && home->layout == LAYOUT_JAGGED
                       ? text_of(writer, "[%s]", home->pitch)
                       : "");
}

void home_declare(Writer *writer, const Variable *array)
{
    const Home *home = array->home;
    const char *type = spell_type(writer->language, array->type);

    if (is_object(home) && writer->language != LANGUAGE_CSHARP) {
        const char *object =
            text_of(writer, "%s %s[%d]%s;", type, home->spelling, home->rows,
                    array->rank == 2 ? text_of(writer, "[%d]", home->columns) : "");

        write_line(writer, "%s %s", home->holder == HOLDER_OBJECT ? "static" : "extern", object);
        if (home->holder == HOLDER_EXTERNAL) {
            g_string_append_printf(writer->program->elsewhere, "%s\n", object);
        }
    } else if (home_is_at_file_scope(home)) {
        write_line(writer, "static %s;", spell_pointer(writer, array, home->spelling));
    } else if (home->holder == HOLDER_TRAILING) {
        write_line(writer, "struct %s_%s { long long rows; %s cells[1]; };", array->name,
                   writer->name, type);
    }
    if (home->has_helpers) {
        write_helpers(writer, array);
    }
}

static void allocate_in_csharp(Writer *writer, const Variable *array, const char *target)
{
    const Home *home = array->home;
    const char *type = spell_type(LANGUAGE_CSHARP, array->type);

    if (array->rank == 1 || home->layout == LAYOUT_FLAT) {
        write_line(writer, "%s = new %s[%d];", target, type, home->rows * home->columns);
    } else if (home->layout == LAYOUT_RECTANGULAR) {
        write_line(writer, "%s = new %s[%d, %d];", target, type, home->rows, home->columns);
    } else {
        write_line(writer, "%s = new %s[%d][];", target, type, home->rows);
        write_line(writer, "for (int i = 0; i < %d; i++) %s[i] = new %s[%d];", home->rows,
                   spell_name(array), type, home->columns);
    }
}

void home_allocate(Writer *writer, const Variable *array)
{
    const Home *home = array->home;
    bool is_local = !home_is_at_file_scope(home) && home->holder != HOLDER_MEMBER;
    const char *target = is_local ? spell_pointer(writer, array, array->name) : home->spelling;
    int count = home->rows * home->columns;
    int size_bytes = (int)scalar_size(array->type);
    const char *size =
        text_of(writer, "%d, %d", count, scalar_is_real(array->type) ? -size_bytes : size_bytes);

    if (writer->language == LANGUAGE_CSHARP) {
        allocate_in_csharp(writer, array, target);
    } else if (home->holder == HOLDER_EXTERNAL && home->report == REPORT_BY_OTHER) {
        write_line(writer, "other_report(\"%s\", %s, %s);", array->name, target, size);
    } else if (!is_object(home)) {
        write_line(
            writer, "%s = %s%s;", target,
            writer->language == LANGUAGE_CPP
                ? text_of(writer, "(%s)", spell_pointer(writer, array, ""))
                : "",
            home->memory != MEMORY_OWN
                ? text_of(writer, "other_%s(\"%s\", %s)",
                          home->memory == MEMORY_MAPPED ? "mapping" : "block", array->name, size)
            : home->holder == HOLDER_TRAILING
                ? text_of(writer, "calloc(1, sizeof *%s + %d)", array->name, count * size_bytes)
                : text_of(writer, "calloc(%d, %d)", count, size_bytes));
    }
}
