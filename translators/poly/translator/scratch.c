/* An array is scratch if its pragma says so, or if only the scop has a way to its elements. */
#include "translators/poly/translator/scratch.h"

#include "translators/c/transfers/flow.h"
#include "translators/clang/usage.h"
#include "translators/frontend/analysis/library.h"

typedef struct {
    const Construct *construct;
    CXCursor variable;
} Search;

static bool is_named(const Search *search, CXCursor expression)
{
    CXCursor bare = cursor_strip(expression);

    return bare.kind == CXCursor_CStyleCastExpr
               ? is_named(search, cursor_last_child(bare))
               : clang_equalCursors(usage_variable(bare), search->variable);
}

static bool reaches_no_element(const Search *search, CXCursor cursor)
{
    enum CXBinaryOperatorKind relation = cursor_binary(cursor);

    if (cursor.kind == CXCursor_UnaryExpr) { /* sizeof, which is evaluated only if not constant */
        return cursor_evaluate(cursor, &(Number){ 0 });
    }
    if (cursor.kind == CXCursor_CallExpr) {
        return library_kind(cursor) == LIBRARY_FREES && clang_Cursor_getNumArguments(cursor) == 1 &&
               is_named(search, clang_Cursor_getArgument(cursor, 0));
    }
    return (cursor_unary(cursor) == CXUnaryOperator_LNot ||
            ((relation == CXBinaryOperator_EQ || relation == CXBinaryOperator_NE) &&
             !cursor_holds(cursor_last_child(cursor), CXCursor_DeclRefExpr))) &&
           is_named(search, cursor_child(cursor, 0));
}

static enum CXChildVisitResult stop_at_other_use(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                                 CXClientData data)
{
    const Search *search = data;
    Span span = cursor_span(cursor);
    Span own = cursor_span(search->construct->statement);

    if (clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) &&
        clang_isDeclaration(cursor.kind)) {
        return CXChildVisit_Continue;
    }
    if (cursor.kind != CXCursor_DeclRefExpr) {
        return reaches_no_element(search, cursor) ? CXChildVisit_Continue : CXChildVisit_Recurse;
    }
    return is_named(search, cursor) &&
                   !(clang_File_isEqual(span.file, own.file) && span.start >= own.start &&
                     span.start < search->construct->end)
               ? CXChildVisit_Break
               : CXChildVisit_Continue;
}

static bool owns_its_memory(const Source *source, CXCursor variable)
{
    return variable.kind == CXCursor_VarDecl && !clang_Cursor_hasAttrs(variable) &&
           clang_getCursorLinkage(variable) != CXLinkage_External &&
           !(usage_of(source->uses, variable) & (USE_ADDRESSED | USE_ASSIGNED)) &&
           (clang_getArrayElementType(clang_getCanonicalType(clang_getCursorType(variable))).kind !=
                CXType_Invalid ||
            !clang_Cursor_isNull(library_allocation_of(variable)));
}

/* The pragma speaks of the function's end, before which another name could still read the array. */
static bool ends_function(const Construct *construct)
{
    CXCursor last = cursor_last_child(cursor_last_child(construct->function));

    return last.kind == CXCursor_ForStmt &&
           cursor_span(last).start >= cursor_span(construct->statement).start &&
           cursor_span(last).start < construct->end;
}

static bool is_scratch(const Source *source, const Construct *construct, CXCursor variable)
{
    if (param_is_scratch(source, construct->function, variable)) {
        return ends_function(construct) && !(usage_of(source->uses, variable) & USE_ASSIGNED);
    }
    CXCursor scope = clang_getCursorLinkage(variable) == CXLinkage_Internal
                         ? clang_getTranslationUnitCursor(source->unit->clang)
                         : clang_getCursorSemanticParent(variable);

    return owns_its_memory(source, variable) &&
           clang_visitChildren(scope, stop_at_other_use, &(Search){ construct, variable }) == 0;
}

void scratch_mark(const Source *source, const Scop *scop)
{
    const GPtrArray *captures = scop->construct->region->captures;

    for (guint i = 0; i < captures->len; i++) {
        const Capture *capture = captures->pdata[i];
        const Footprint *footprint = region_footprint(scop->construct->region, capture);

        /* Only an array that is written before it is read can be done without. */
        if (capture->kind == CAPTURE_PLAIN && capture->path.length == 0 && footprint != NULL &&
            footprint_writes(footprint) && !footprint_reads(footprint) &&
            is_scratch(source, scop->construct, capture->path.variable)) {
            ((Var *)footprint->array)->is_scratch = true;
        }
    }
}
