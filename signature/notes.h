/* notes.h: what `#pragma breakeven` lines, or the flags that stand for them, say of a workload. */
#pragma once

#include "signature/base/formula.h"
#include "signature/clang/cursor.h"
#include "signature/clang/unit.h"

typedef enum {
    NOTE_SIZE,      /* size PRESET NAME=EXPR ... */
    NOTE_LET,       /* let NAME = EXPR */
    NOTE_SET,       /* --set NAME=EXPR, which outranks the two above */
    NOTE_SHAPE,     /* shape NAME[EXPR]... */
    NOTE_SCRATCH,   /* scratch NAME */
    NOTE_RANGE,     /* range NAME=LO:HI */
    NOTE_REQUIRE,   /* require EXPR */
    NOTE_TOLERANCE, /* tolerance [NAME=]EXPR */
    NOTE_FLOPS,     /* flops EXPR */
} NoteKind;

/* One fact. A pragma that lists several names makes a note for each. */
typedef struct {
    NoteKind kind;
    char *origin;  /* for messages: "file:line" or the flag */
    unsigned line; /* of its pragma; 0 for a flag */
    char *text;    /* as written, after the keyword */
    char *preset;  /* NOTE_SIZE */
    char *name;    /* NULL if the note is about the whole workload */
    int n_formulas;
    Formula *formulas[MAX_RANK];
} Note;

/* The names that `size` and `--size` accept, smallest first, then `bench`. Ends with NULL. */
extern const char *const size_presets[];

/* Returns an empty array of Note pointers, which owns them. */
GPtrArray *notes_new(void);

/* Adds the notes in `text`, which is what follows the keyword of that `kind`. */
bool notes_parse(GPtrArray *notes, NoteKind kind, const char *text, const char *origin,
                 GError **error);

/* Adds the notes of every `#pragma breakeven` in the unit's main file. */
bool notes_read(GPtrArray *notes, const Unit *unit, GError **error);

/* Returns the last note of that kind, name and preset, or NULL. Both strings may be NULL. */
const Note *notes_find(const GPtrArray *notes, NoteKind kind, const char *name, const char *preset);
