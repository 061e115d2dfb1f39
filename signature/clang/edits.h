/* edits.h: changes to a file's text, made all at once. Places are byte offsets into the original.
 */
#pragma once

#include "signature/clang/cursor.h"
#include "signature/clang/unit.h"

/* Orders what is put in at one place. Within a rank, it goes in the order in which it was added. */
typedef enum {
    RANK_AFTER,   /* it belongs to the statement that has just ended */
    RANK_CLOSING, /* a brace around that */
    RANK_BEFORE,  /* it comes before the next one */
    RANK_WITHIN,  /* it is part of that */
} Rank;

typedef GArray Edits;

Edits *edits_new(void);

/* Puts in text on a line of its own, or in the middle of one. */
void edits_add_line(Edits *edits, unsigned at, Rank rank, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void edits_add_text(Edits *edits, unsigned at, const char *text);

void edits_remove(Edits *edits, unsigned start, unsigned end);

/* Appends the edited text. With `keeps_lines`, `#line` gives the user's lines their old numbers. */
void edits_apply(Edits *edits, const char *text, bool keeps_lines, GString *out);

/* Appends generated code, which is spared the usual warnings, and then the edited file. */
void edits_append_file(Edits *edits, const Unit *unit, const char *prologue, GString *out);

/* Returns the offset after the `;` or `}` that ends a statement, or 0. */
unsigned statement_end(const Unit *unit, CXCursor statement);
