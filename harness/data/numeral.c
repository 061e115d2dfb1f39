/* Works out what the points and commas in a file's numbers mean. */
#include "harness/data/numeral.h"

#include "harness/base/error.h"

#include <string.h>

#define DIGITS "0123456789"

enum { POINT, COMMA };

static const char symbols[] = { [POINT] = '.', [COMMA] = ',' };

typedef enum { USE_NONE, USE_DECIMAL, USE_GROUPING, USE_EITHER } Use;

/* How a cell uses one mark. Only a number such as 1,234 leaves it open. */
static Use use_of(const char *cell, int mark)
{
    const char *at = cell + (*cell == '-' || *cell == '+');
    size_t n_leading = strspn(at, DIGITS);
    int n_groups = 0;

    if (strchr(cell, symbols[mark]) == NULL || strpbrk(cell, DIGITS) == NULL) {
        return USE_NONE;
    }
    if (n_leading == 0 || n_leading > 3 || *at == '0') {
        return USE_DECIMAL;
    }
    for (at += n_leading; *at == symbols[mark] && strspn(at + 1, DIGITS) == 3; at += 4) {
        n_groups++;
    }
    if (n_groups == 0 ||
        (*at != '\0' && (*at != symbols[!mark] || at[1 + strspn(at + 1, DIGITS)] != '\0'))) {
        return USE_DECIMAL;
    }
    return n_groups == 1 && *at == '\0' ? USE_EITHER : USE_GROUPING;
}

void numeral_note_marks(Marks *marks, const char *cell, Scalar type)
{
    for (int mark = POINT; mark <= COMMA; mark++) {
        Use use = use_of(cell, mark);
        bool is_no_fraction =
            mark == COMMA && !scalar_is_real(type) && !g_str_has_suffix(cell, "000");

        marks->are_decimal[mark] |= use == USE_DECIMAL;
        marks->are_grouping[mark] |= use == USE_GROUPING || (use == USE_EITHER && is_no_fraction);
    }
}

/* With no comma anywhere, a point in a real is a decimal point. */
static Use resolve(const Marks *marks, int mark, Scalar type)
{
    bool is_decimal = marks->are_decimal[mark] || marks->are_grouping[!mark];
    bool is_grouping = marks->are_grouping[mark] || (marks->are_decimal[!mark] && !is_decimal);

    /* Decimal commas beside 1.234 may as well be a file that was typed with both marks. */
    if (mark == POINT && marks->are_decimal[COMMA] && !marks->are_grouping[POINT] && !is_decimal) {
        return USE_EITHER;
    }

    if (is_decimal != is_grouping) {
        return is_decimal ? USE_DECIMAL : USE_GROUPING;
    }
    return mark == POINT && !is_decimal && scalar_is_real(type) ? USE_DECIMAL : USE_EITHER;
}

static void remove_all(char *text, char symbol)
{
    char *kept = text;

    for (; *text != '\0'; text++) {
        *kept = *text;
        kept += *text != symbol;
    }
    *kept = '\0';
}

bool numeral_normalise(char *cell, const Marks *marks, Scalar type, GError **error)
{
    Use uses[] = { use_of(cell, POINT), use_of(cell, COMMA) };

    for (int mark = POINT; mark <= COMMA; mark++) {
        Use use = uses[mark] == USE_EITHER ? resolve(marks, mark, type) : uses[mark];

        if (use == USE_EITHER) {
            return harness_fail(error,
                                "a number such as %s may have a decimal %s or mark thousands; save "
                                "the file without marks for thousands, and with decimal points",
                                cell, mark == COMMA ? "comma" : "point");
        }
        if (use == USE_GROUPING) {
            remove_all(cell, symbols[mark]);
        }
    }
    g_strdelimit(cell, uses[COMMA] != USE_NONE ? "," : "", '.');
    return true;
}

bool numeral_is_one(const char *text, Scalar type)
{
    return strpbrk(text, " \t,;") == NULL || use_of(text, COMMA) >= USE_GROUPING ||
           (scalar_is_real(type) &&
            (use_of(text, POINT) == USE_GROUPING ||
             g_regex_match_simple("^[-+]?\\d*,\\d+([eE][-+]?\\d+)?$", text, G_REGEX_RAW, 0)));
}
