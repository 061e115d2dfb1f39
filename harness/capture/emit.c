/* Writes the C that records a call, and the C that makes it again. */
#include "harness/capture/emit.h"

#include "harness/base/error.h"
#include "harness/job/caller.h"
#include "signature/entry.h"
#include "signature/prepare.h"

#include <string.h>

#define LABEL_FORMAT "breakeven_static_%u"

/* A static local gets a symbol, by which the end of the file names it. The text has grown by
 * `growth` at `grown_at`. */
static void label_statics(GString *text, const Callee *callee, unsigned grown_at, size_t growth)
{
    guint count = callee->addressed->len;
    g_autofree size_t *ends = g_new0(size_t, count + 1);

    for (guint i = 0; i < count; i++) {
        CXCursor declaration = g_array_index(callee->addressed, CXCursor, i);

        ends[i] =
            declaration.kind == CXCursor_VarDecl ? callee_declarator_end(callee, declaration) : 0;
        ends[i] += ends[i] > grown_at ? growth : 0;
    }
    for (guint i = 0; i < count; i++) {
        g_autofree char *label =
            g_strdup_printf(" __asm__(\"" LABEL_FORMAT "\") __attribute__((used)) ", i);

        if (ends[i] > 0) {
            g_string_insert(text, (gssize)ends[i], label);
        }
        for (guint k = i + 1; ends[i] > 0 && k < count; k++) {
            ends[k] += ends[k] > ends[i] ? strlen(label) : 0;
        }
    }
}

/* What the file does not declare at its top level is named by its symbol. */
static void append_addresses(GString *text, const Callee *callee)
{
    g_autoptr(GString) body = g_string_new(NULL);

    g_string_append_c(text, '\n');
    for (guint i = 0; i < callee->addressed->len; i++) {
        CXCursor declaration = g_array_index(callee->addressed, CXCursor, i);
        g_autofree char *name = clang_getCursorLinkage(declaration) == CXLinkage_NoLinkage
                                    ? g_strdup_printf(LABEL_FORMAT, i)
                                    : cursor_name(declaration);

        if (clang_Cursor_getTranslationUnit(declaration) == callee_unit(callee)->clang &&
            clang_getCursorLexicalParent(declaration).kind == CXCursor_TranslationUnit) {
            g_string_append_printf(body, "    breakeven_list[%u] = (void *)&%s;\n", i, name);
        } else {
            g_string_append_printf(text, "extern char breakeven_symbol_%u[] __asm__(\"%s\");\n", i,
                                   name);
            g_string_append_printf(body, "    breakeven_list[%u] = breakeven_symbol_%u;\n", i, i);
        }
    }
    g_string_append_printf(text, "void " ADDRESSES_FUNCTION "(void **breakeven_list)\n{\n%s}\n",
                           body->str);
}

char *emit_recording_source(const Callee *callee, GError **error)
{
    const Unit *unit = callee_unit(callee);
    Span body = cursor_span(cursor_last_child(callee->function));
    g_autoptr(GString) call =
        g_string_new(" { extern void breakeven_record(void **); void *breakeven_parameters[] = { ");

    if (!clang_File_isEqual(body.file, unit->file) || unit->text[body.start] != '{') {
        harness_fail(error,
                     "'%s' cannot be captured, since its body comes from a macro or a header",
                     callee->name);
        return NULL;
    }
    for (guint i = 0; i < (guint)callee->n_params; i++) {
        g_string_append_printf(call, "(void *)&%s, ", regions_at(callee->regions, i)->name);
    }
    GString *text = g_string_new(unit->text);

    g_string_insert(text, body.start + 1,
                    g_string_append(call, "0 }; breakeven_record(breakeven_parameters); }")->str);
    label_statics(text, callee, body.start, call->len);
    append_addresses(text, callee);
    return g_string_free(text, FALSE);
}

char *emit_prepared_source(const Callee *callee)
{
    GString *text = g_string_new(callee_unit(callee)->text);

    prepare_export(text, callee_unit(callee), callee->function);
    size_t length = text->len;

    prepare_hide_main(text, callee_unit(callee), callee->function);
    label_statics(text, callee, cursor_span(entry_lookup(callee_unit(callee), "main")).start,
                  text->len - length);
    if (callee->addressed->len > 0) {
        append_addresses(text, callee);
    }
    return g_string_free(text, FALSE);
}

/* Each table has one more entry, since C has no empty ones. `packing` may be NULL. */
static void append_layout(GString *text, const Callee *callee, const Packing *packing,
                          int invocation)
{
    const Regions *regions = callee->regions;
    guint n_pieces = packing != NULL ? packing->pieces->len : 0;

    g_string_append(text, "static const CaptureRegion regions[] = {\n");
    for (guint i = 0; i < regions->regions->len; i++) {
        const CaptureRegion *region = packing != NULL
                                          ? &g_array_index(packing->layouts, CaptureRegion, i)
                                          : &regions_at(regions, i)->layout;

        g_string_append_printf(text, "    { %d, %d, %d, %d, %zu, %zu, %d, %d, %d, %zu },\n",
                               (int)region->home, region->index, (int)region->detail,
                               region->scalar, region->element_bytes, region->size_bytes,
                               region->first_link, region->n_links, region->argument,
                               region->argument_offset);
    }
    g_string_append(text, "    { 0 } };\nstatic const CaptureLink links[] = {\n");
    for (guint i = 0; i < regions->links->len; i++) {
        const CaptureLink *link = &g_array_index(regions->links, CaptureLink, i);

        g_string_append_printf(text, "    { %zu, %zu, %d, %d },\n", link->offset_bytes, link->count,
                               link->target, link->is_const);
    }
    g_string_append(text, "    { 0 } };\nstatic const CapturePiece pieces[] = {\n");
    for (guint i = 0; i < n_pieces; i++) {
        const CapturePiece *piece = &g_array_index(packing->pieces, CapturePiece, i);

        g_string_append_printf(text, "    { %d, %zu, %zu, %d, %zu },\n", piece->region,
                               piece->offset_bytes, piece->size_bytes, piece->argument,
                               piece->argument_offset);
    }
    g_string_append_printf(text,
                           "    { 0 } };\nconst CaptureLayout breakeven_layout = { %d, %u, %u, %u, "
                           "regions, links, pieces };\n",
                           invocation, callee->addressed->len, regions->regions->len, n_pieces);
}

char *emit_recorder(const Callee *callee, int invocation)
{
    GString *text = g_string_new("#include \"recorder.c\"\n");

    append_layout(text, callee, NULL, invocation);
    return g_string_free(text, FALSE);
}

/* A struct is passed like any other with the same numbers in the same places. */
static void append_type(GString *text, const Region *region, guint index)
{
    const Element *element = &g_array_index(region->slices, Slice, 0).element;

    if (region->type.kind != CXType_Record) {
        g_string_append_printf(
            text, "typedef %s Type%u;\n",
            region->type.kind == CXType_Pointer ? "void *" : caller_type_of(element), index);
        return;
    }
    g_string_append(text, "typedef struct {");
    for (int i = 0; i < element->n_fields; i++) {
        const Field *field = &element->fields[i];

        g_string_append_printf(text, " %s field%d __attribute__((aligned(%d)));",
                               scalar_c_name(field->type), i,
                               i > 0 ? 1 << MIN(g_bit_nth_lsf(field->offset_bytes, -1), 3) : 1);
    }
    g_string_append_printf(text, " } Type%u;\n", index);
}

static void append_value(GString *text, const Packing *packing, guint index)
{
    const CaptureRegion *region = &g_array_index(packing->layouts, CaptureRegion, index);
    uint64_t tag = 0;

    if (region->argument >= 0) {
        g_string_append_printf(text, "*(Type%u *)arguments[%d]", index, region->argument);
    } else {
        memcpy(&tag, packing_contents(packing, index), sizeof tag);
        g_string_append_printf(text, "breakeven_untag(%#" G_GINT64_MODIFIER "x)", tag);
    }
}

char *emit_caller(const Callee *callee, const Packing *packing)
{
    guint n_params = (guint)callee->n_params;
    GString *text = g_string_new("#include \"replayer.c\"\n");

    append_layout(text, callee, packing, 0);
    for (guint i = 0; i < n_params + callee->has_result; i++) {
        append_type(text, regions_at(callee->regions, i), i);
    }
    g_string_append(text, "void " CALLER_HOOK_FUNCTION "(void *function, void **arguments)\n{\n}\n"
                          "void " CALLER_FUNCTION
                          "(void *function, void **arguments, int count)\n{\n    ");
    if (callee->has_result) {
        append_value(text, packing, n_params);
        g_string_append_printf(text, " = ((Type%u (*)(", n_params);
    } else {
        g_string_append(text, "((void (*)(");
    }
    for (guint i = 0; i < n_params; i++) {
        g_string_append_printf(text, "%sType%u", i > 0 ? ", " : "", i);
    }
    g_string_append(text, "))function)(");
    for (guint i = 0; i < n_params; i++) {
        append_value(g_string_append(text, i > 0 ? ", " : ""), packing, i);
    }
    return g_string_free(g_string_append(text, ");\n}\n"), FALSE);
}
