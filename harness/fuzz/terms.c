/* Generates expressions, subscripts and conditions. Each text can stand as an operand. */
#include "harness/fuzz/homes.h"

#include <math.h>
#include <string.h>

#define MODULUS 997

static const Scalar computed_types[] = { SCALAR_I32, SCALAR_I32, SCALAR_U32,
                                         SCALAR_I64, SCALAR_F32, SCALAR_F64 };

static Scalar any_type(Writer *writer, Gene gene, guint slot)
{
    return computed_types[choose(writer, gene, slot, G_N_ELEMENTS(computed_types))];
}

/* Beyond this, arithmetic would overflow or round. An unsigned one wraps, alike in each language.
 */
static double exact_bound(Scalar type)
{
    return type == SCALAR_I32   ? G_MAXINT32
           : type == SCALAR_I64 ? 0x1p62
           : type == SCALAR_F32 ? 0x1p24
           : type == SCALAR_F64 ? 0x1p53
                                : INFINITY;
}

static Term cast(Writer *writer, Term term, Scalar type)
{
    return (Term){ text_of(writer, "(%s)%s", spell_type(writer->language, type), term.text), type,
                   type == SCALAR_U32 ? 0x1p32 : term.bound };
}

Term term_tame(Writer *writer, Term term, double bound)
{
    if (term.bound <= bound) {
        return term;
    }
    Term whole = scalar_is_real(term.type) ? cast(writer, term, SCALAR_I64) : term;
    Term rest = { text_of(writer, "(%s %% %d)", whole.text, MODULUS), whole.type, MODULUS };

    return scalar_is_real(term.type) ? cast(writer, rest, term.type) : rest;
}

/* Integers may lose their high bits. */
static Term convert(Writer *writer, Term term, Scalar type)
{
    if (term.type == type) {
        return term;
    }
    if (scalar_is_real(term.type) && type == SCALAR_U32) {
        return cast(writer, cast(writer, term, SCALAR_I64), type);
    }
    bool may_wrap = !scalar_is_real(term.type) && !scalar_is_real(type);

    return cast(writer, may_wrap ? term : term_tame(writer, term, exact_bound(type)), type);
}

static const LoopCounter *find_counter(Writer *writer, Gene gene, Axis axis)
{
    guint skipped = choose(writer, gene, 0, 3) / 2;
    const LoopCounter *found = NULL;

    for (int i = writer->n_counters; i-- > 0 && (found == NULL || skipped > 0);) {
        if (writer->counters[i].axis == axis) {
            skipped -= found != NULL;
            found = &writer->counters[i];
        }
    }
    return found;
}

static const char *index_by_data(Writer *writer, Gene gene, const char *extent, int depth)
{
    const char *type = spell_type(writer->language, SCALAR_U32);

    return text_of(writer, "(int)(%s %% (%s)%s)",
                   term_new(writer, gene, 1, SCALAR_U32, depth - 1).text, type, extent);
}

static const char *index_along(Writer *writer, Gene parent, Axis axis, bool is_stored, int depth)
{
    Gene gene = genome_child(writer->genome, parent, 20 + axis, ROLE_OF_DETAIL);
    const char *extent = axis == AXIS_ROWS ? "n" : "m";
    const LoopCounter *counter = find_counter(writer, gene, axis);
    const LoopCounter *across = find_counter(writer, gene, !axis);
    guint form = (guint)(gene % 20);

    form = (is_stored || form == 1 || form == 9) && !may_be_opaque(writer, gene, 2)
               ? (form % 5 == 1 ? 7 : 0)
               : form;

    if (form == 1 && depth > 0) {
        return index_by_data(writer, gene, extent, depth);
    }
    if (across != NULL && (form == 2 || (counter == NULL && form > 10))) {
        return text_of(writer, "(%s %% %s)", across->name, extent);
    }
    if (counter == NULL) {
        return form % 3 == 0 ? "0"
                             : text_of(writer, form % 3 == 1 ? "(%s - 1)" : "(%s / 2)", extent);
    }
    const char *name = counter->name;

    switch (form) {
    case 3:
    case 4:
        return counter->has_margin ? text_of(writer, "(%s - 1)", name)
                                   : text_of(writer, "(%s > 0 ? %s - 1 : 0)", name, name);
    case 5:
    case 6:
        return counter->has_margin ? text_of(writer, "(%s + 1)", name)
                                   : text_of(writer, "((%s + 1) %% %s)", name, extent);
    case 7:
        return text_of(writer, "(%s - 1 - %s)", extent, name);
    case 8:
        return text_of(writer, "(%s / 2)", name);
    case 9:
        return axis == AXIS_ROWS ? spell_place(writer, variable_at(writer, 0), name, NULL) : name;
    default:
        return name;
    }
}

static const char *subscript_of(Writer *writer, Gene gene, guint index, Axis axis, bool is_stored,
                                int depth)
{
    const Home *home = variable_at(writer, index)->home;
    const char *text = index_along(writer, gene, axis, is_stored, depth);

    if (home == NULL || !home->hides_size || strpbrk(text, "%[") == NULL) {
        return text;
    }
    const LoopCounter *counter = find_counter(writer, gene, axis);

    return counter != NULL ? counter->name : "0";
}

static const char *family_of(const Variable *variable)
{
    return variable->family != NULL ? variable->family : variable->name;
}

static bool is_owned(const Writer *writer, const Kernel *kernel, guint index)
{
    for (guint i = 0; i < kernel->n_targets; i++) {
        if (g_str_equal(family_of(variable_at(writer, kernel->targets[i])),
                        family_of(variable_at(writer, index)))) {
            return true;
        }
    }
    return false;
}

Place term_place(Writer *writer, Gene gene, guint index, int depth)
{
    int rank = variable_at(writer, index)->rank;
    const Kernel *kernel = writer->kernel;
    bool is_own = kernel != NULL && is_owned(writer, kernel, index);
    const char *row = rank == 0 ? NULL
                      : is_own  ? kernel->row
                                : subscript_of(writer, gene, index, AXIS_ROWS, false, depth);
    const char *column = rank < 2 ? NULL
                         : is_own && kernel->column != NULL
                             ? kernel->column
                             : subscript_of(writer, gene, index, AXIS_COLUMNS, is_own, depth);

    return (Place){ row, column };
}

static Term literal(Writer *writer, Gene gene, Scalar type)
{
    static const int values[] = { 1, 2, 3, 7, 0, 100, 255, -1, -5 };
    int value =
        values[choose(writer, gene, 0, G_N_ELEMENTS(values) - (type == SCALAR_U32 ? 2 : 0))];
    const char *suffix = type == SCALAR_U32   ? "U"
                         : type == SCALAR_I64 ? spell(writer, "LL", "L", "LL")
                         : type == SCALAR_F32 ? ".0F"
                         : type == SCALAR_F64 ? ".0"
                                              : "";

    return (Term){ text_of(writer, value < 0 ? "(%d%s)" : "%d%s", value, suffix), type,
                   ABS(value) };
}

static Term counter_term(Writer *writer, Gene gene, guint slot)
{
    guint index = choose(writer, gene, slot, 2 * (guint)writer->n_counters + 2);

    return (Term){ index < 2 * (guint)writer->n_counters ? writer->counters[index / 2].name
                   : index % 2 == 0                      ? "n"
                                                         : "m",
                   SCALAR_I32, TAME_BOUND };
}

/* The latest variables are the likeliest. */
static Term read_variable(Writer *writer, Gene gene, int depth)
{
    guint count = writer->variables->len;
    guint index = count - 1 - choose(writer, gene, 0, choose(writer, gene, 1, 4) == 0 ? 3 : count);
    const Variable variable = *variable_at(writer, index);

    if (writer->kernel != NULL && g_str_equal(variable.name, fold_name(writer->kernel->fold))) {
        return counter_term(writer, gene, 2);
    }
    return (Term){ spell_read(writer, &variable, term_place(writer, gene, index, depth)),
                   scalar_size(variable.type) < 4 ? SCALAR_I32 : variable.type, variable.bound };
}

/* A narrower right operand is left for the language to convert. */
static Term arithmetic(Writer *writer, Gene gene, Scalar type, char symbol, int depth)
{
    bool is_mixed = type != SCALAR_U32 && choose(writer, gene, 0, 3) == 1;
    Term left = term_new(writer, gene, 1, type, depth);
    Term right = term_new(writer, gene, 2, is_mixed ? SCALAR_I32 : type, depth);
    double most = exact_bound(type);

    if ((symbol == '*' ? MAX(left.bound, 1) * MAX(right.bound, 1) : left.bound + right.bound) >
        most) {
        left = term_tame(writer, left, symbol == '*' ? sqrt(most) : most / 2);
        right = term_tame(writer, right, symbol == '*' ? sqrt(most) : most / 2);
    }
    return (Term){ text_of(writer, "(%s %c %s)", left.text, symbol, right.text), type,
                   type == SCALAR_U32 ? 0x1p32
                   : symbol == '*'    ? left.bound * right.bound
                                      : left.bound + right.bound };
}

static Term on_integers(Writer *writer, Gene gene, Scalar type, int depth)
{
    guint form = choose(writer, gene, 0, 8);
    Term left = term_new(writer, gene, 1, type, depth);
    Term right = term_new(writer, gene, 2, form == 5 || form == 6 ? SCALAR_I32 : type, depth);

    switch (form) {
    case 3:
    case 4:
        return (
            Term){ text_of(writer, "(%s %c ((%s & 7) + 1))", left.text, "/%"[form - 3], right.text),
                   type, left.bound };
    case 5:
    case 6:
        return (Term){ text_of(writer, "(%s %s (%s & 15))", left.text,
                               form == 6 && type == SCALAR_U32 ? "<<" : ">>", right.text),
                       type, type == SCALAR_U32 ? 0x1p32 : left.bound };
    case 7:
        left = cast(writer, left, choose(writer, gene, 3, 2) == 0 ? SCALAR_U8 : SCALAR_I16);
        return cast(writer, (Term){ left.text, SCALAR_I32, 0x1p15 }, type);
    default:
        return (Term){ text_of(writer, "(%s %c %s)", left.text, "^&|"[form], right.text), type,
                       2 * MAX(left.bound, right.bound) };
    }
}

/* A fraction lives only until it is cut off. */
static Term on_reals(Writer *writer, Gene gene, Scalar type, int depth)
{
    const char *suffix = type == SCALAR_F32 ? "f" : "";
    guint form = choose(writer, gene, 0, 4);
    Term term = term_new(writer, gene, 1, type, depth);

    if (form == 0) {
        term.text = text_of(
            writer, "%s(%s)",
            spell(writer, text_of(writer, "fabs%s", suffix), "Math.Abs", "std::fabs"), term.text);
    } else if (form == 1) {
        Term other = term_new(writer, gene, 2, type, depth);

        term.text =
            text_of(writer, "%s(%s, %s)",
                    spell(writer, text_of(writer, "fmax%s", suffix), "Math.Max", "std::fmax"),
                    term.text, other.text);
        term.bound = MAX(term.bound, other.bound);
    } else {
        term.text = text_of(writer, "%s(%s * 0.25%s)",
                            form == 2 ? spell(writer, "floor", "Math.Floor", "std::floor")
                                      : spell(writer, "(long long)", "(long)", "(long long)"),
                            term.text, suffix);
        term = cast(writer, term, type);
    }
    return term;
}

static Term selection(Writer *writer, Gene gene, Scalar type, int depth)
{
    const char *condition = term_condition(writer, gene, 0, depth);
    Term first = term_new(writer, gene, 1, type, depth);
    Term second = term_new(writer, gene, 2, type, depth);

    return (Term){ text_of(writer, "(%s ? %s : %s)", condition, first.text, second.text), type,
                   MAX(first.bound, second.bound) };
}

static Term helper_call(Writer *writer, Gene gene, int depth)
{
    Term first = term_tame(writer, term_new(writer, gene, 1, SCALAR_I32, depth), ADDEND_BOUND);
    Term second = term_tame(writer, term_new(writer, gene, 2, SCALAR_I32, depth), ADDEND_BOUND);

    return (Term){ text_of(writer, "distance(%s, %s)", first.text, second.text), SCALAR_I32,
                   first.bound + second.bound };
}

static Term term_of_any_type(Writer *writer, Gene gene, Scalar type, int depth)
{
    guint form = (guint)(gene % (depth > 0 ? 20 : 8));

    switch (form) {
    case 0:
        return literal(writer, gene, type);
    case 1:
        return counter_term(writer, gene, 0);
    case 8:
    case 9:
    case 10:
    case 11:
    case 12:
        return arithmetic(writer, gene, type, "++-**"[form - 8], depth - 1);
    case 13:
    case 14:
    case 15:
        return (scalar_is_real(type) ? on_reals : on_integers)(writer, gene, type, depth - 1);
    case 16:
    case 17:
        return selection(writer, gene, type, depth - 1);
    case 18:
        return helper_call(writer, gene, depth - 1);
    case 19:
        return term_new(writer, gene, 1, any_type(writer, gene, 0), depth);
    default:
        return read_variable(writer, gene, depth);
    }
}

Term term_new(Writer *writer, Gene parent, guint slot, Scalar type, int depth)
{
    Gene gene = genome_child(writer->genome, parent, slot, ROLE_OF_TERM);

    return convert(writer, term_of_any_type(writer, gene, type, depth), type);
}

static const char *comparison(Writer *writer, Gene gene, bool is_affine, int depth)
{
    static const char *const relations[] = { "<", ">", "<=", ">=", "==", "!=" };
    Scalar type = any_type(writer, gene, 0);
    Term left = is_affine ? counter_term(writer, gene, 1) : term_new(writer, gene, 1, type, depth);
    Term right = !is_affine                        ? term_new(writer, gene, 2, type, depth)
                 : choose(writer, gene, 4, 2) == 0 ? literal(writer, gene, SCALAR_I32)
                                                   : counter_term(writer, gene, 2);

    guint relation = choose(writer, gene, 3, G_N_ELEMENTS(relations));

    /* mcs takes `x < (a[i, j]` for the start of a tuple type. */
    if (writer->language == LANGUAGE_CSHARP && relation == 0 && strchr(right.text, ',') != NULL) {
        return text_of(writer, "(%s > %s)", right.text, left.text);
    }
    return text_of(writer, "(%s %s %s)", left.text, relations[relation], right.text);
}

const char *term_condition(Writer *writer, Gene parent, guint slot, int depth)
{
    Gene gene = genome_child(writer->genome, parent, slot, ROLE_OF_CONDITION);
    guint form = (guint)(gene % (depth > 0 ? 9 : 6));

    if (form < 5) {
        return comparison(writer, gene, form < 2, depth - 1);
    }
    if (form == 5) {
        return text_of(writer, "(%s %% 3 == 1)", counter_term(writer, gene, 0).text);
    }
    const char *left = term_condition(writer, gene, 0, depth - 1);

    return form == 6 ? text_of(writer, "!%s", left)
                     : text_of(writer, "(%s %s %s)", left, form == 7 ? "&&" : "||",
                               term_condition(writer, gene, 1, depth - 1));
}
