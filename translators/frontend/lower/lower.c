/* The state that lowering keeps, and its reports of unsupported constructs. */
#include "translators/frontend/lower/lower.h"

/* Deeper code is refused, so that every later walk over it has room on the stack. */
#define MAX_DEPTH 500
#define MAX_INLINED 200000

Lowerer *lowerer_new(const Representation *representation, const Source *source, Module *module,
                     const Function *function, CXCursor definition, CXCursor statement)
{
    Activation *activation = g_new(Activation, 1);
    Lowerer lowerer = { .representation = representation,
                        .source = source,
                        .module = module,
                        .activation = activation,
                        .block = function->body,
                        .statement = statement,
                        .place = statement,
                        .labels = module_list(module),
                        .closures = cursor_table_new((GDestroyNotify)g_array_unref) };

    *activation = (Activation){ .definition = definition,
                                .bindings = cursor_table_new(NULL),
                                .self_type = type_of(clang_getCursorSemanticParent(definition)) };
    return g_memdup2(&lowerer, sizeof lowerer);
}

void lowerer_free(Lowerer *lowerer)
{
    g_hash_table_unref(lowerer->activation->bindings);
    g_free(lowerer->activation);
    g_hash_table_unref(lowerer->closures);
    g_free(lowerer);
}

Block *lowerer_enter(Lowerer *lowerer, Block *block)
{
    Block *outer = lowerer->block;

    lowerer->block = block;
    return outer;
}

CXCursor lowerer_locate(Lowerer *lowerer, CXCursor cursor)
{
    CXSourceLocation location = clang_getCursorLocation(cursor);
    CXCursor outer = lowerer->place;
    Position position = { 0, 0 };

    clang_getExpansionLocation(location, NULL, &position.line, &position.column, NULL);
    if (position.line > 0 &&
        (lowerer->activation->caller == NULL || !clang_Location_isInSystemHeader(location))) {
        lowerer->place = cursor;
        lowerer->module->position = position;
    }
    return outer;
}

bool lowerer_may_go_on(Lowerer *lowerer)
{
    lowerer->n_inlined += lowerer->activation->caller != NULL;
    if (!lowerer->has_given_up && lowerer->n_inlined > MAX_INLINED) {
        unsupported(lowerer, TOO_LARGE);
        lowerer->has_given_up = true;
    } else if (!lowerer->has_given_up && lowerer->depth >= MAX_DEPTH) {
        unsupported(lowerer, "expressions may nest only %d deep", MAX_DEPTH);
        return false;
    }
    return !lowerer->has_given_up;
}

void unsupported(Lowerer *lowerer, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *reason = g_strdup_vprintf(format, args);
    va_end(args);
    lowerer->representation->refuse(lowerer, reason, false);
}

void unsupported_if(Lowerer *lowerer, const Expr *test, const char *reason)
{
    if (!expr_is_integer(test, false)) {
        Block *outer =
            lowerer_enter(lowerer, block_if(lowerer->module, lowerer->block, test)->body);

        unsupported(lowerer, "%s", reason);
        lowerer_enter(lowerer, outer);
    }
}

void unsupported_type(Lowerer *lowerer, CXType type, const char *flaw)
{
    g_autofree char *name = string_take(clang_getTypeSpelling(clang_getUnqualifiedType(type)));

    unsupported(lowerer, "a value of type '%s' %s", name, flaw);
}

Value unsupported_cursor(Lowerer *lowerer, CXCursor cursor)
{
    static const struct {
        enum CXCursorKind kind;
        const char *name;
    } names[] = {
        { CXCursor_GotoStmt,
          "a 'goto' that leads backwards, or into or out of the loop or a block," },
        { CXCursor_GCCAsmStmt, "assembly" },
        { CXCursor_StmtExpr, "a jump out of a statement inside an expression" },
        { CXCursor_CaseStmt, "a 'case' inside another statement" },
        { CXCursor_DefaultStmt, "a 'default' inside another statement" },
        { CXCursor_CXXTryStmt, "'try'" },
        { CXCursor_CXXThrowExpr, "'throw'" },
        { CXCursor_CXXNewExpr, "'new'" },
        { CXCursor_CXXDeleteExpr, "'delete'" },
    };
    const char *name =
        clang_isExpression(cursor.kind) ? "this kind of expression" : "this statement";
    CXCursor outer = lowerer_locate(lowerer, cursor);
    CXType type = type_of(cursor);

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        name = names[i].kind == cursor.kind ? names[i].name : name;
    }
    if (clang_isExpression(cursor.kind) && type.kind != CXType_Void && form_of(type) == FORM_NONE) {
        unsupported_type(lowerer, type, "is not translated");
    } else {
        unsupported(lowerer, "%s is not translated", name);
    }
    lowerer_locate(lowerer, outer);
    return value_unknown(lowerer, type);
}
