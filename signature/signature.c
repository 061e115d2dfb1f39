/* Reads a workload's signature, and makes sure that its notes fit it. */
#include "signature/signature.h"

#include "signature/base/error.h"
#include "signature/base/text.h"
#include "signature/entry.h"
#include "signature/globals.h"
#include "signature/param.h"
#include "signature/prepare.h"

static Unit *parse_file(const char *path, const SignatureOptions *options, GError **error)
{
    g_autofree char *text = text_load(path, error);

    return text != NULL ? unit_parse(path, text, options->cppflags, error) : NULL;
}

static bool read_params(Signature *signature, const Unit *unit, CXCursor entry,
                        const GPtrArray *notes, GError **error)
{
    int count = clang_Cursor_getNumArguments(entry);
    bool has_result = clang_getCanonicalType(clang_getCursorResultType(entry)).kind != CXType_Void;
    bool has_output = false;

    if (count >= MAX_PARAMS || clang_Cursor_isVariadic(entry)) {
        return signature_fail(error, "%s: '%s' must take a fixed list of under %d parameters",
                              unit->path, signature->entry, MAX_PARAMS);
    }
    for (int i = 0; i < count + has_result; i++) {
        Param *param =
            i < count ? param_read(unit, clang_Cursor_getArgument(entry, (unsigned)i), notes, error)
                      : param_read_result(unit, entry, error);

        if (param == NULL) {
            return false;
        }
        g_ptr_array_add(signature->params, param);
        has_output = has_output || role_is_checked(param->role);
    }
    return has_output ||
           signature_fail(error,
                          "%s: '%s' has nothing to check: it needs a return value, or an array "
                          "that is neither const nor scratch; --capture checks globals too",
                          unit->path, signature->entry);
}

/* Whether `note` can be about `param`, which may be NULL. */
static bool note_fits(const Note *note, const Param *param)
{
    if (param == NULL) {
        return note->name == NULL || note->kind == NOTE_LET;
    }
    switch (note->kind) {
    case NOTE_SHAPE:
    case NOTE_SCRATCH:
        return param->rank > 0;
    case NOTE_RANGE:
        return param->role != ROLE_RESULT;
    case NOTE_TOLERANCE:
        return role_is_checked(param->role);
    default:
        return param->role == ROLE_SCALAR;
    }
}

static bool note_applies(const Signature *signature, const Note *note)
{
    const Param *param = note->name != NULL ? signature_find(signature, note->name) : NULL;
    bool sets_let = (note->kind == NOTE_SET || note->kind == NOTE_SIZE) && param == NULL &&
                    notes_find(signature->file_notes, NOTE_LET, note->name, NULL) != NULL;

    return sets_let || note_fits(note, param);
}

bool signature_check_note(const Signature *signature, const Note *note, GError **error)
{
    g_autoptr(GPtrArray) fitting = g_ptr_array_new();

    if (note_applies(signature, note)) {
        return true;
    }
    for (guint i = 0; i < signature->params->len; i++) {
        const Param *param = signature->params->pdata[i];

        if (note_fits(note, param)) {
            g_ptr_array_add(fitting, param->name);
        }
    }
    g_autofree char *hint = text_suggest(note->name, fitting);
    return signature_fail(error, "%s: '%s' has no parameter '%s' that this could apply to%s",
                          note->origin, signature->entry, note->name, hint);
}

/* Evaluates each name in `formula` that is no scalar and no `let` as a constant of the file. */
static bool bind_constants(Signature *signature, const Unit *unit, const Note *note,
                           const Formula *formula, GError **error)
{
    if (formula == NULL) {
        return true;
    }
    if (formula->kind != FORMULA_NAME) {
        return bind_constants(signature, unit, note, formula->operands[0], error) &&
               bind_constants(signature, unit, note, formula->operands[1], error) &&
               bind_constants(signature, unit, note, formula->operands[2], error);
    }
    const Param *param = signature_find(signature, formula->name);
    Number value;
    if ((param != NULL && param->role == ROLE_SCALAR) ||
        notes_find(signature->notes, NOTE_LET, formula->name, NULL) != NULL ||
        g_hash_table_contains(signature->constants, formula->name)) {
        return true;
    }
    if (!unit_constant(unit, formula->name, &value)) {
        return signature_fail(error,
                              "%s: '%s' in '%s' is no scalar parameter of '%s' and no constant",
                              note->origin, formula->name, note->text, signature->entry);
    }
    g_hash_table_insert(signature->constants, formula->name, g_memdup2(&value, sizeof value));
    return true;
}

/* One command line may serve several workloads, so those of its notes that miss are passed over. */
static bool adopt_notes(Signature *signature, const Unit *unit, const GPtrArray *all,
                        GString *prepared, GError **error)
{
    g_autoptr(GPtrArray) from_options = g_ptr_array_new();

    for (guint i = 0; i < all->len; i++) {
        Note *note = all->pdata[i];

        if (i < signature->file_notes->len) {
            if (!signature_check_note(signature, note, error)) {
                return false;
            }
            g_ptr_array_add(signature->notes, note);
        } else if (note_applies(signature, note)) {
            g_ptr_array_add(signature->notes, note);
            g_ptr_array_add(from_options, note);
        }
    }
    prepare_append_notes(prepared, from_options);
    for (guint i = 0; i < signature->notes->len; i++) {
        const Note *note = signature->notes->pdata[i];

        for (int k = 0; k < note->n_formulas; k++) {
            if (!bind_constants(signature, unit, note, note->formulas[k], error)) {
                return false;
            }
        }
    }
    return true;
}

static bool same_kind_of_param(CXCursor a, CXCursor b)
{
    Declarator first = cursor_declarator(a);
    Declarator second = cursor_declarator(b);

    return (first.rank > 0) == (second.rank > 0) && first.element.kind == second.element.kind;
}

static bool read_init_kind(Signature *signature, const char *path, CXCursor entry, CXCursor init,
                           GError **error)
{
    int count = clang_Cursor_getNumArguments(entry);
    int extra = clang_Cursor_getNumArguments(init) - count;
    bool fits = extra == 0 || extra == 1;

    for (unsigned i = 0; fits && i < (unsigned)count; i++) {
        fits = same_kind_of_param(clang_Cursor_getArgument(entry, i),
                                  clang_Cursor_getArgument(init, i));
    }
    signature->init_kind = extra == 1 ? INIT_WITH_DATA_SET : INIT_PLAIN;
    return fits || signature_fail(error,
                                  "%s:%u: '%s' must take the parameters of '%s', less const, and "
                                  "perhaps a last 'unsigned data_set'",
                                  path, cursor_span(init).line, signature->init, signature->entry);
}

static bool read_init(Signature *signature, const Unit *unit, CXCursor entry,
                      const SignatureOptions *options, GString *prepared, GError **error)
{
    if (options->init_path == NULL) {
        CXCursor init = entry_lookup(unit, signature->init);

        if (clang_Cursor_isNull(init)) {
            return true;
        }
        prepare_export(prepared, unit, init);
        return read_init_kind(signature, unit->path, entry, init, error);
    }
    g_autoptr(Unit) apart = parse_file(options->init_path, options, error);
    if (apart == NULL) {
        return false;
    }
    CXCursor init = entry_lookup(apart, signature->init);
    if (clang_getCursorLinkage(init) != CXLinkage_External) {
        return signature_fail(error, "%s: it must define an external function '%s'", apart->path,
                              signature->init);
    }
    return read_init_kind(signature, apart->path, entry, init, error);
}

Signature *signature_new(const char *path, const char *entry)
{
    Signature *signature = g_new0(Signature, 1);

    signature->path = g_strdup(path);
    signature->entry = g_strdup(entry);
    signature->init = g_strconcat(entry, "_init", NULL);
    signature->params = g_ptr_array_new_with_free_func((GDestroyNotify)param_free);
    signature->notes = g_ptr_array_new();
    signature->file_notes = notes_new();
    signature->constants = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    return signature;
}

static bool check_globals(const Signature *signature, const Unit *unit, CXCursor entry,
                          const SignatureOptions *options, GError **error)
{
    CXCursor unfilled = options->init_path == NULL
                            ? globals_find_unfilled(entry, entry_lookup(unit, signature->init))
                            : clang_getNullCursor();
    g_autofree char *name = cursor_name(unfilled);

    return clang_Cursor_isNull(unfilled) ||
           signature_fail(error,
                          "%s: '%s' reads the global '%s', which nothing has filled; take it from "
                          "the program's own main() with --capture, or fill it in a function '%s'",
                          unit->path, signature->entry, name, signature->init);
}

Signature *signature_read(const char *path, const SignatureOptions *options, GError **error)
{
    g_autoptr(Unit) unit = parse_file(path, options, error);
    CXCursor entry;

    if (unit == NULL || !entry_find(unit, options->entry, &entry, error)) {
        return NULL;
    }
    g_autofree char *name = cursor_name(entry);
    g_autoptr(Signature) signature = signature_new(unit->path, name);
    g_autoptr(GString) prepared = g_string_new(unit->text);
    g_autoptr(GPtrArray) notes = g_ptr_array_new();

    signature->includes = unit_includes(unit);
    if (!notes_read(signature->file_notes, unit, error) ||
        !check_globals(signature, unit, entry, options, error)) {
        return NULL;
    }
    g_ptr_array_extend(notes, signature->file_notes, NULL, NULL);
    if (options->notes != NULL) {
        g_ptr_array_extend(notes, (GPtrArray *)options->notes, NULL, NULL);
    }
    prepare_export(prepared, unit, entry);
    if (!read_params(signature, unit, entry, notes, error) ||
        !adopt_notes(signature, unit, notes, prepared, error) ||
        !read_init(signature, unit, entry, options, prepared, error)) {
        return NULL;
    }
    prepare_hide_main(prepared, unit, entry);
    signature->prepared = g_strdup(prepared->str);
    return g_steal_pointer(&signature);
}

Signature *signature_of_placeholders(const char *path, const GPtrArray *names,
                                     const GPtrArray *notes)
{
    Signature *signature = signature_new(path, "main");

    for (guint i = 0; i < names->len; i++) {
        const Note *set = notes_find(notes, NOTE_SET, names->pdata[i], NULL);
        const Formula *value = set != NULL ? set->formulas[0] : NULL;

        value = value != NULL && value->kind == FORMULA_NEGATE ? value->operands[0] : value;
        Param *param = param_new_scalar(
            names->pdata[i], value != NULL && value->kind == FORMULA_NUMBER && value->number.is_real
                                 ? SCALAR_F64
                                 : SCALAR_I64);

        param->is_size = g_str_equal(param->name, "n");
        g_ptr_array_add(signature->params, param);
    }
    for (guint i = 0; i < notes->len; i++) {
        const Note *note = notes->pdata[i];

        if ((note->kind == NOTE_SET || note->name == NULL) && note_applies(signature, note)) {
            g_ptr_array_add(signature->notes, notes->pdata[i]);
        }
    }
    return signature;
}

const Param *signature_find(const Signature *signature, const char *name)
{
    for (guint i = 0; i < signature->params->len; i++) {
        const Param *param = signature->params->pdata[i];

        if (g_str_equal(param->name, name)) {
            return param;
        }
    }
    return NULL;
}

void signature_free(Signature *signature)
{
    if (signature == NULL) {
        return;
    }
    g_ptr_array_unref(signature->params);
    g_ptr_array_unref(signature->notes);
    g_hash_table_unref(signature->constants);
    g_ptr_array_unref(signature->file_notes);
    g_clear_pointer(&signature->includes, g_ptr_array_unref);
    g_free(signature->prepared);
    g_free(signature->init);
    g_free(signature->entry);
    g_free(signature->path);
    g_free(signature);
}
