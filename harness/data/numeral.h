/* numeral.h: numbers as spreadsheets write them, with marks for thousands and a decimal comma. */
#pragma once

#include "signature/base/scalar.h"

#include <glib.h>

/* What the cells of one file show that their marks mean. Each pair is for points, then commas. */
typedef struct {
    bool are_decimal[2];
    bool are_grouping[2];
} Marks;

/* Adds what one cell shows. */
void numeral_note_marks(Marks *marks, const char *cell, Scalar type);

/* Rewrites `cell` as C would have it. Fails if the file leaves open what its mark means. */
bool numeral_normalise(char *cell, const Marks *marks, Scalar type, GError **error);

/* Whether the text is one number of that type, with any marks. */
bool numeral_is_one(const char *text, Scalar type);
