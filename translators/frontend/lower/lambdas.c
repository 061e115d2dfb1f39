/* A closure is an object like any other, whose fields stand for the variables that it captures. */
#include "translators/clang/usage.h"
#include "translators/frontend/lower/lower.h"

typedef struct {
    CXSourceLocation location;
    CXCursor found;
} Search;

static enum CXChildVisitResult find_at(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                       CXClientData data)
{
    Search *search = data;

    if ((cursor.kind == CXCursor_VariableRef || cursor.kind == CXCursor_DeclRefExpr) &&
        clang_equalLocations(clang_getCursorLocation(cursor), search->location)) {
        search->found = cursor;
        return CXChildVisit_Break;
    }
    return CXChildVisit_Recurse;
}

/* A field has no name, but stands where its variable is first named. There is none for `this`. */
static CXCursor capture_for(CXCursor lambda, CXCursor field)
{
    Search search = { clang_getCursorLocation(field), clang_getNullCursor() };

    clang_visitChildren(lambda, find_at, &search);
    return search.found;
}

static void capture_variable(Lowerer *lowerer, Value field, CXCursor reference, bool is_stale)
{
    CXCursor variable = clang_getCursorReferenced(reference);
    g_autofree char *name = cursor_name(variable);
    bool is_own =
        clang_equalLocations(clang_getCursorLocation(variable), clang_getCursorLocation(reference));
    bool is_copy = !is_reference(field.type);

    if (is_stale &&
        (is_own || (is_copy && usage_may_change(lowerer->activation->definition, variable)))) {
        unsupported(lowerer, "a lambda has a copy of '%s', which may have changed since", name);
    } else if (is_copy && classes_may_define(lowerer->source->classes, field.type, SPECIAL_COPY)) {
        unsupported(lowerer, "a lambda copies '%s', which has a constructor for that", name);
    } else if (is_own) {
        initialise(lowerer, field, clang_Cursor_getVarDeclInitializer(variable));
    } else if (is_copy) {
        value_store(lowerer, field, lower_variable(lowerer, reference, variable));
    } else {
        lowerer->representation->store_pointer(
            lowerer, field.pointer,
            value_in_memory(lowerer, lower_variable(lowerer, reference, variable)).pointer);
    }
}

void lower_lambda(Lowerer *lowerer, Value closure, CXCursor lambda)
{
    g_autoptr(GArray) fields = class_fields(closure.type);
    GArray *variables = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    bool is_stale = lowerer->activation->caller == NULL &&
                    cursor_span(lambda).start < cursor_span(lowerer->statement).start;

    for (guint i = 0; i < fields->len; i++) {
        CXCursor field = g_array_index(fields, CXCursor, i);
        CXCursor reference = capture_for(lambda, field);
        CXCursor variable = clang_getCursorReferenced(reference);
        Value place = place_of(value_field(lowerer, closure, field), type_of(field));

        if (!clang_Cursor_isNull(reference)) {
            capture_variable(lowerer, place, reference, is_stale);
        } else if (place.type.kind == CXType_Pointer &&
                   is_same_type(pointee_of(place.type), lowerer->activation->self_type)) {
            lowerer->representation->store_pointer(lowerer, place.pointer,
                                                   lower_this(lowerer).pointer);
        } else {
            unsupported(lowerer, "a lambda captures something in a way that is not translated");
        }
        g_array_append_val(variables, variable);
    }
    cursor_table_insert(lowerer->closures, clang_getTypeDeclaration(closure.type), variables);
}

void bind_captures(Lowerer *lowerer, Activation *activation)
{
    CXCursor class = clang_getTypeDeclaration(activation->self_type);
    const GArray *variables = g_hash_table_lookup(lowerer->closures, &class);
    g_autoptr(GArray) fields = class_fields(activation->self_type);
    Value closure = place_of(g_steal_pointer(&activation->self), activation->self_type);
    Referent referent;

    if (fields->len > 0 &&
        (variables == NULL || !pointer_referent(lowerer, closure.pointer, &referent) ||
         !referent.is_local)) {
        unsupported(lowerer, "it calls a lambda that was made elsewhere");
        return;
    }
    for (guint i = 0; i < fields->len; i++) {
        CXCursor field = g_array_index(fields, CXCursor, i);
        CXCursor variable = g_array_index(variables, CXCursor, i);
        const Pointer *place = value_field(lowerer, closure, field);

        if (clang_Cursor_isNull(variable)) {
            activation->self =
                lowerer->representation->load_pointer(lowerer, place, type_of(field));
            activation->self_type = pointee_of(type_of(field));
        } else {
            cursor_table_insert(activation->bindings, variable,
                                (Pointer *)(is_reference(type_of(field))
                                                ? lowerer->representation->load_pointer(
                                                      lowerer, place, type_of(field))
                                                : place));
        }
    }
}
