/* Spells lines, types and elements in each language. */
#include "harness/fuzz/writer.h"

guint choose(Writer *writer, Gene gene, guint slot, guint count)
{
    return (guint)(genome_child(writer->genome, gene, slot, ROLE_OF_DETAIL) % count);
}

bool may_be_opaque(Writer *writer, Gene gene, guint slot)
{
    return writer->audience != LANGUAGE_CPP || choose(writer, gene, slot, 40) == 1;
}

const char *text_of(Writer *writer, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    return g_string_chunk_insert(writer->texts, text);
}

const char *fresh_name(Writer *writer, const char *stem)
{
    return text_of(writer, "%s%d", stem, writer->n_names++);
}

void write_line(Writer *writer, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    writer->indent -= *line == '}';
    g_string_append_printf(writer->program->text, "%*s%s\n", *line == '#' ? 0 : 4 * writer->indent,
                           "", line);
    writer->indent += g_str_has_suffix(line, "{");
}

const char *spell(const Writer *writer, const char *c, const char *csharp, const char *cpp)
{
    return (const char *[N_LANGUAGES]){ c, csharp, cpp }[writer->language];
}

const char *spell_type(Language language, Scalar type)
{
    bool is_csharp = language == LANGUAGE_CSHARP;

    switch (type) {
    case SCALAR_U8:
        return is_csharp ? "byte" : "unsigned char";
    case SCALAR_I16:
        return "short";
    case SCALAR_U32:
        return is_csharp ? "uint" : "unsigned";
    case SCALAR_I64:
        return is_csharp ? "long" : "long long";
    case SCALAR_F32:
        return "float";
    case SCALAR_F64:
        return "double";
    default:
        return "int";
    }
}

void append_parameter(GString *out, Language language, const Variable *array)
{
    static const char *const brackets[] = { "[]", "[,]", "[][]" };
    const char *type = spell_type(language, array->type);
    const char *qualifier = array->use == USE_READ ? "const " : "";

    if (language == LANGUAGE_CSHARP) {
        g_string_append_printf(out, ", %s%s %s", type, brackets[array->layout], array->name);
    } else if (language == LANGUAGE_CPP) {
        g_string_append_printf(out, ", %s%s *%s", qualifier, type, array->name);
    } else {
        g_string_append_printf(out, ", %s%s %s[n]%s", qualifier, type, array->name,
                               array->rank > 1 ? "[m]" : "");
    }
}

Variable *variable_at(const Writer *writer, guint index)
{
    return &g_array_index(writer->variables, Variable, index);
}

const char *spell_name(const Variable *variable)
{
    const Home *home = variable->home;

    return home != NULL && home->spelling != NULL ? home->spelling : variable->name;
}

const char *spell_place(Writer *writer, const Variable *variable, const char *row,
                        const char *column)
{
    Home *home = variable->home;
    const char *name = spell_name(variable);
    Layout layout =
        (Layout[N_LANGUAGES]){ LAYOUT_JAGGED, variable->layout, LAYOUT_FLAT }[writer->language];

    if (home != NULL) {
        home->is_used = true;
        layout = home->layout;
    }
    if (variable->rank < 2) {
        return variable->rank == 0 ? name : text_of(writer, "%s[%s]", name, row);
    }
    return layout == LAYOUT_FLAT
               ? text_of(writer, "%s[%s * %s + %s]", name, row, home != NULL ? home->pitch : "m",
                         column)
               : text_of(writer, layout == LAYOUT_JAGGED ? "%s[%s][%s]" : "%s[%s, %s]", name, row,
                         column);
}

guint count_lines(const GString *text)
{
    guint count = 0;

    for (gsize i = 0; i < text->len; i++) {
        count += text->str[i] == '\n';
    }
    return count;
}
