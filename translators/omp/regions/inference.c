/* Scalar privatisation. A scalar that each iteration assigns before it reads it is private to that.
 */
#include "translators/clang/usage.h"
#include "translators/core/ir/effects.h"
#include "translators/frontend/analysis/library.h"
#include "translators/frontend/analysis/liveness.h"
#include "translators/omp/regions/sharing.h"

typedef struct {
    const Source *source;
    const Construct *construct;
    GHashTable *uses;
    GHashTable *reads; /* the variables that it names other than to assign them */
} Inference;

static enum CXChildVisitResult note_read(CXCursor cursor, CXCursor parent, CXClientData reads)
{
    if (cursor.kind == CXCursor_DeclRefExpr &&
        (cursor_binary(parent) != CXBinaryOperator_Assign ||
         cursor_span(cursor_child(parent, 0)).start != cursor_span(cursor).start)) {
        cursor_table_insert(reads, usage_variable(cursor), NULL);
    }
    return CXChildVisit_Recurse;
}

static enum CXChildVisitResult find_unknown_call(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                                 CXClientData unused G_GNUC_UNUSED)
{
    return cursor.kind == CXCursor_CallExpr && library_kind(cursor) == LIBRARY_UNKNOWN
               ? CXChildVisit_Break
               : CXChildVisit_Recurse;
}

/* Old programs keep temporaries in static variables. No function is to read one that it has not
 * set, or to call anything that might set it. */
static bool is_static_temporary(const Source *source, CXCursor variable)
{
    bool is = clang_getCursorLinkage(variable) != CXLinkage_External;

    for (guint i = 0; is && i < source->functions->len; i++) {
        CXCursor body = cursor_last_child(g_array_index(source->functions, CXCursor, i));
        const Parts *parts = scopes_parts(source->scopes, body);

        is = parts_next_mention(parts, variable, 0) == parts->cursors->len ||
             (!parts->has_labels && !liveness_reads_first(source->scopes, body, variable) &&
              clang_visitChildren(body, find_unknown_call, NULL) == 0);
    }
    return is;
}

/* `target` works on a copy of each scalar that it does not map, and drops that at its end. A clause
 * that hands a value on maps it too, if it stands in the same directive. */
static bool is_copied_by_target(const Construct *construct, CXCursor variable)
{
    const Directive *target = construct->first->directive;
    g_autofree char *name = cursor_name(variable);

    if (!g_str_has_prefix(target->name, "target") || directive_find(target, name, ~0U) != NULL) {
        return false;
    }
    return g_regex_match_simple("defaultmap\\s*\\(\\s*firstprivate", target->text, G_REGEX_RAW,
                                0) ||
           (!cursor_is_pointer(variable) && !cursor_is_record(variable) &&
            !g_regex_match_simple("defaultmap\\s*\\(\\s*tofrom\\s*(:\\s*scalar\\s*)?\\)",
                                  target->text, G_REGEX_RAW, 0));
}

static bool is_live_after(const Source *source, const Construct *construct, CXCursor variable)
{
    if ((usage_of(source->uses, variable) & USE_ADDRESSED) || is_reference(type_of(variable)) ||
        (source->is_cpp &&
         (usage_in_cpp(construct->function, construct->statement, variable) & USE_LENT))) {
        return true;
    }
    return clang_Cursor_hasVarDeclGlobalStorage(variable) == 1 && !source->is_cpp &&
                   is_static_temporary(source, variable)
               ? liveness_is_read_later(source->scopes, construct->function, construct->statement,
                                        variable)
               : liveness_is_live_after(source->scopes, construct->function, construct->statement,
                                        variable);
}

static bool is_counter(const Construct *construct, CXCursor variable)
{
    return clang_equalCursors(
        usage_variable(cursor_child(cursor_strip(cursor_child(construct->statement, 0)), 0)),
        variable);
}

/* A shared flag that iterations only set can stay shared. */
static bool may_be_private(const Inference *inference, CXCursor variable)
{
    const Construct *construct = inference->construct;
    unsigned uses = usage_of(inference->uses, variable);

    return construct_gives_each_thread(construct, variable) || construct->is_openacc
               ? uses != 0
               : uses == USE_ASSIGNED && g_hash_table_contains(inference->reads, &variable) &&
                     !source_is_threadprivate(inference->source, variable);
}

static enum CXChildVisitResult infer(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                     CXClientData data)
{
    const Inference *inference = data;
    const Source *source = inference->source;
    const Construct *construct = inference->construct;
    CXCursor variable =
        cursor.kind == CXCursor_DeclRefExpr ? usage_variable(cursor) : clang_getNullCursor();

    if (clang_Cursor_isNull(variable) || cursor_contains(construct->statement, variable) ||
        !may_be_private(inference, variable)) {
        return CXChildVisit_Recurse;
    }
    g_autofree char *name = cursor_name(variable);
    bool is_value = !is_reference(type_of(variable)) &&
                    (declares_pointer(variable) ||
                     !(cursor_is_pointer(variable) || cursor_is_record(variable)));

    /* OpenMP makes the counter private itself. */
    if (is_value &&
        directive_find(construct->directive, name, SHARING_COPIED | SHARING_REDUCTION) == NULL &&
        (is_counter(construct, variable)
             ? construct->is_by_hand || construct->is_openacc
             : !liveness_reads_first(source->scopes, cursor_last_child(construct->statement),
                                     variable))) {
        directive_add(construct->directive, name,
                      is_live_after(source, construct, variable) &&
                              !(is_copied_by_target(construct, variable) &&
                                clang_Cursor_hasVarDeclGlobalStorage(variable) != 1)
                          ? SHARING_LASTPRIVATE
                          : SHARING_PRIVATE,
                      OP_ADD)
            ->is_inferred = true;
    }
    return CXChildVisit_Recurse;
}

void sharing_infer_clauses(const Source *source, const Construct *construct)
{
    g_autoptr(GHashTable) uses = usage_table_new();
    g_autoptr(GHashTable) reads = cursor_table_new(NULL);
    CXCursor body = construct->statement;

    usage_scan(uses, body);
    clang_visitChildren(body, note_read, reads);
    for (int depth = 1; depth < construct->directive->collapse && !clang_Cursor_isNull(body);
         depth++) {
        ForParts parts;

        for (body = cursor_last_child(body); body.kind == CXCursor_CompoundStmt;
             body = cursor_child(body, 0)) {
        }
        if (body.kind == CXCursor_ForStmt && cursor_for_parts(body, &parts)) {
            CXCursor counter = loop_counter(&parts);

            g_hash_table_remove(reads, &counter);
        }
    }
    clang_visitChildren(construct->statement, infer,
                        &(Inference){ source, construct, uses, reads });
}

const char *sharing_find_dropped(const Construct *construct, const Frame *frame)
{
    for (guint i = 0; i < frame->captures->len; i++) {
        const Capture *capture = frame->captures->pdata[i];
        bool is_own = capture->path.length == 0 &&
                      (capture->kind == CAPTURE_PLAIN || capture->kind == CAPTURE_RESULT) &&
                      !declares_pointer(capture->path.variable);

        for (guint k = 0; is_own && k < capture->n_params; k++) {
            if (block_writes(frame->function->body,
                             frame->function->params->pdata[capture->first_param + k]) &&
                is_copied_by_target(construct, capture->path.variable)) {
                return capture->text;
            }
        }
    }
    return NULL;
}
