/* Finds the numbers in a printed line. */
#include "harness/program/figures.h"

#include <math.h>
#include <string.h>

#define DIGITS "0123456789"
#define NUMBER_MARK '\n'

static bool is_in_word(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_';
}

/* Its length is 0 if there is none at `start`. */
static Figure read_figure(const char *start)
{
    const char *first = start + (*start == '-' || *start == '+');
    const char *point = first + strspn(first, DIGITS);
    const char *end =
        *point == '.' && g_ascii_isdigit(point[1]) ? point + 1 + strspn(point + 1, DIGITS) : point;
    Figure figure = { .start = start, .is_real = end > point };
    double power = end > point ? (double)(point + 1 - end) : 0;

    if ((g_ascii_strncasecmp(first, "nan", 3) == 0 || g_ascii_strncasecmp(first, "inf", 3) == 0) &&
        !is_in_word(first[3])) {
        return (Figure){ start, (int)(first + 3 - start), g_ascii_strtod(start, NULL),
                         .is_real = true };
    }
    if (end == first) {
        return figure;
    }
    for (const char *digit = first; digit < end; digit++) {
        figure.n_digits += *digit != '.' && (*digit != '0' || figure.n_digits > 0);
    }
    if (g_ascii_tolower(*end) == 'e' &&
        g_ascii_isdigit(end[1 + (end[1] == '-' || end[1] == '+')])) {
        power += (double)g_ascii_strtoll(end + 1, (char **)&end, 10);
        figure.is_real = true;
    }
    g_autofree char *text = g_strndup(start, (size_t)(end - start));

    figure.length = (int)(end - start);
    figure.value = g_ascii_strtod(text, NULL);
    figure.unit = pow(10, power);
    return figure;
}

Figures figures_read(const char *line)
{
    Figures figures = { g_string_new(NULL), g_array_new(FALSE, FALSE, sizeof(Figure)) };

    for (const char *next = line; *next != '\0';) {
        const char *start = next + strspn(next, " ");
        bool may_start = start == line || !is_in_word(start[-1]) ||
                         (*start == '-' && g_ascii_isdigit(start[-1]));
        Figure figure = may_start ? read_figure(start) : (Figure){ .length = 0 };

        if (figure.length > 0) {
            g_array_append_val(figures.figures, figure);
            g_string_append_c(figures.text, NUMBER_MARK);
            next = start + figure.length + strspn(start + figure.length, " ");
        } else {
            g_string_append_len(figures.text, next, MAX(start - next, 1));
            next += MAX(start - next, 1);
        }
    }
    return figures;
}

double figure_distance(const Figure *figure, const Figure *other)
{
    double distance = fabs(figure->value - other->value);

    if (figure->length == other->length &&
        memcmp(figure->start, other->start, (size_t)figure->length) == 0) {
        return 0;
    }
    if (!figure->is_real && !other->is_real && figure->value != 0) {
        return fmax(distance, 1);
    }
    return !isnan(distance) ? distance
           : figure->value == other->value || (isnan(figure->value) && isnan(other->value))
               ? 0
               : INFINITY;
}

void figures_clear(Figures *figures)
{
    g_array_unref(figures->figures);
    g_string_free(figures->text, TRUE);
}
