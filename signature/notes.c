/* Parses `#pragma breakeven` lines, and the flags that stand for them. */
#include "signature/notes.h"

#include "signature/base/error.h"
#include "signature/base/text.h"

const char *const size_presets[] = { "mini", "small", "medium", "large", "xlarge", "bench", NULL };

/* Reads one note's worth of `*text`. */
typedef bool (*NoteScanner)(Note *note, const char **text, GError **error);

static bool scan_formula(Note *note, const char **text, GError **error)
{
    note->formulas[note->n_formulas] = formula_scan(text, error);
    return note->formulas[note->n_formulas++] != NULL;
}

static bool scan_symbol(const char **text, const char *symbol, GError **error)
{
    return formula_scan_symbol(text, symbol) ||
           signature_fail(error, "expected '%s' at %s%.20s%s", symbol, **text ? "'" : "the end",
                          *text, **text ? "'" : "");
}

static bool scan_name(Note *note, const char **text, GError **error)
{
    note->name = formula_scan_name(text);
    return note->name != NULL || signature_fail(error, "expected a name");
}

static bool scan_assignment(Note *note, const char **text, GError **error)
{
    return scan_name(note, text, error) && scan_symbol(text, "=", error) &&
           scan_formula(note, text, error);
}

static bool scan_range(Note *note, const char **text, GError **error)
{
    return scan_assignment(note, text, error) && scan_symbol(text, ":", error) &&
           scan_formula(note, text, error);
}

static bool scan_shape(Note *note, const char **text, GError **error)
{
    if (!scan_name(note, text, error) || !scan_symbol(text, "[", error)) {
        return false;
    }
    do {
        if (note->n_formulas == MAX_RANK) {
            return signature_fail(error, "an array is limited to %d dimensions", MAX_RANK);
        }
        if (!scan_formula(note, text, error) || !scan_symbol(text, "]", error)) {
            return false;
        }
    } while (formula_scan_symbol(text, "["));
    return true;
}

static bool scan_tolerance(Note *note, const char **text, GError **error)
{
    const char *ahead = *text;
    g_autofree char *name = formula_scan_name(&ahead);

    if (name != NULL && formula_scan_symbol(&ahead, "=")) {
        return scan_assignment(note, text, error);
    }
    return scan_formula(note, text, error);
}

static const struct {
    const char *keyword; /* NULL if there is no such pragma */
    const char *example;
    NoteScanner scan;
    bool is_list;
} forms[] = {
    [NOTE_SIZE] = { "size", "small n=256 steps=10", scan_assignment, true },
    [NOTE_LET] = { "let", "m = 2 * n", scan_assignment, true },
    [NOTE_SET] = { NULL, "n=100,dt=0.01", scan_assignment, true },
    [NOTE_SHAPE] = { "shape", "a[n][m]", scan_shape, true },
    [NOTE_SCRATCH] = { "scratch", "tmp", scan_name, true },
    [NOTE_RANGE] = { "range", "index=0:n-1", scan_range, true },
    [NOTE_REQUIRE] = { "require", "n % 4 == 0", scan_formula, false },
    [NOTE_TOLERANCE] = { "tolerance", "1e-3", scan_tolerance, true },
    [NOTE_FLOPS] = { "flops", "2.0 * n * n", scan_formula, false },
};

static void note_free(void *data)
{
    Note *note = data;

    for (int i = 0; i < note->n_formulas; i++) {
        formula_free(note->formulas[i]);
    }
    g_free(note->origin);
    g_free(note->text);
    g_free(note->preset);
    g_free(note->name);
    g_free(note);
}

GPtrArray *notes_new(void)
{
    return g_ptr_array_new_with_free_func(note_free);
}

static bool scan_notes(GPtrArray *notes, NoteKind kind, const char *text, const char *origin,
                       GError **error)
{
    g_autofree char *preset = kind == NOTE_SIZE ? formula_scan_name(&text) : NULL;

    if (kind == NOTE_SIZE && (preset == NULL || !g_strv_contains(size_presets, preset))) {
        return signature_fail(error, "expected mini, small, medium, large, xlarge or bench");
    }
    do {
        Note *note = g_new0(Note, 1);
        const char *start = text;

        g_ptr_array_add(notes, note);
        *note = (Note){ .kind = kind, .origin = g_strdup(origin), .preset = g_strdup(preset) };
        if (!forms[kind].scan(note, &text, error)) {
            return false;
        }
        note->text = g_strstrip(g_strndup(start, (size_t)(text - start)));
        formula_scan_symbol(&text, ",");
        formula_scan_symbol(&text, ""); /* skips blanks */
    } while (*text != '\0' && forms[kind].is_list);
    return *text == '\0' || signature_fail(error, "unexpected '%.20s'", text);
}

bool notes_parse(GPtrArray *notes, NoteKind kind, const char *text, const char *origin,
                 GError **error)
{
    g_autoptr(GError) cause = NULL;

    return scan_notes(notes, kind, text, origin, &cause) ||
           signature_fail(error, "%s: cannot read '%.80s': %s\nnote: an example is '%s'", origin,
                          text, cause->message, forms[kind].example);
}

static bool read_pragma(GPtrArray *notes, const char *text, const char *origin, GError **error)
{
    static const char *const for_translators[] = { "access", "offload", "host", NULL };
    g_autofree char *keyword = formula_scan_name(&text);
    g_autoptr(GPtrArray) known = g_ptr_array_new();

    if (keyword != NULL && g_strv_contains(for_translators, keyword)) {
        return true; /* it speaks to translators, and changes nothing about a call */
    }
    formula_scan_symbol(&text, "");
    for (size_t kind = 0; kind < G_N_ELEMENTS(forms); kind++) {
        if (forms[kind].keyword == NULL) {
            continue;
        }
        if (g_strcmp0(keyword, forms[kind].keyword) == 0) {
            return notes_parse(notes, (NoteKind)kind, text, origin, error);
        }
        g_ptr_array_add(known, (char *)forms[kind].keyword);
    }
    for (const char *const *other = for_translators; *other != NULL; other++) {
        g_ptr_array_add(known, (char *)*other);
    }
    const char *word = keyword != NULL ? keyword : "";
    g_autofree char *hint = text_suggest(word, known);
    return signature_fail(error, "%s: unknown pragma 'breakeven %s'%s", origin, word, hint);
}

bool notes_read(GPtrArray *notes, const Unit *unit, GError **error)
{
    g_autoptr(GArray) pragmas = unit_pragmas(unit, unit->file);

    for (guint i = 0; i < pragmas->len; i++) {
        const Pragma *pragma = &g_array_index(pragmas, Pragma, i);
        const char *text = pragma->text;
        g_autofree char *owner = formula_scan_name(&text);
        g_autofree char *origin = g_strdup_printf("%s:%u", unit->path, pragma->line);
        guint first = notes->len;

        if (g_strcmp0(owner, "breakeven") == 0 && !read_pragma(notes, text, origin, error)) {
            return false;
        }
        for (guint k = first; k < notes->len; k++) {
            ((Note *)notes->pdata[k])->line = pragma->line;
        }
    }
    return true;
}

const Note *notes_find(const GPtrArray *notes, NoteKind kind, const char *name, const char *preset)
{
    for (guint i = notes->len; i-- > 0;) {
        const Note *note = notes->pdata[i];

        if (note->kind == kind && g_strcmp0(note->name, name) == 0 &&
            g_strcmp0(note->preset, preset) == 0) {
            return note;
        }
    }
    return NULL;
}
