/* Moves a loop's text into a function, whose parameters have the names of the variables that it
 * uses. */
#include "translators/omp/codelet.h"

#include "signature/clang/edits.h"
#include "translators/clang/usage.h"

#include <string.h>

typedef enum { ROLE_VALUE, ROLE_BOX, ROLE_ARRAY, ROLE_PRIVATE, N_ROLES } Role;

typedef struct {
    const Construct *construct;
    GArray *variables; /* each after those in its extents */
    char *objection;
} Census;

static enum CXChildVisitResult count(CXCursor cursor, CXCursor parent, CXClientData data);

static void object(Census *census, CXCursor named, const char *why)
{
    g_autofree char *name = cursor_name(named);

    census->objection =
        census->objection != NULL ? census->objection : g_strdup_printf("'%s' %s", name, why);
}

static void add_variable(Census *census, CXCursor variable)
{
    Declarator declarator = cursor_declarator(variable);

    for (guint i = 0; i < census->variables->len; i++) {
        if (clang_equalCursors(g_array_index(census->variables, CXCursor, i), variable)) {
            return;
        }
    }
    for (int dim = 0; dim < declarator.rank; dim++) {
        if (declarator.dimensions[dim].kind == DIMENSION_VARIABLE) {
            count(declarator.dimensions[dim].expression, variable, census);
            clang_visitChildren(declarator.dimensions[dim].expression, count, census);
        }
    }
    if (cursor_child(variable, 0).kind == CXCursor_TypeRef) {
        count(cursor_child(variable, 0), variable, census);
    }
    g_array_append_val(census->variables, variable);
}

static enum CXChildVisitResult count(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                     CXClientData data)
{
    Census *census = data;
    CXCursor named = clang_getCursorReferenced(cursor);
    CXCursor measured = cursor.kind == CXCursor_UnaryExpr ? usage_variable(cursor_child(cursor, 0))
                                                          : clang_getNullCursor();

    if (cursor_is_pointer(measured) && !declares_pointer(measured) &&
        !cursor_contains(census->construct->statement, measured)) {
        object(census, measured, "would have another size in a codelet");
    }
    if ((cursor.kind != CXCursor_DeclRefExpr && cursor.kind != CXCursor_TypeRef) ||
        cursor_contains(census->construct->statement, named)) {
        return CXChildVisit_Recurse;
    }
    if (!clang_Cursor_isNull(usage_variable(cursor))) {
        add_variable(census, usage_variable(cursor));
    } else if (cursor_contains(census->construct->function, named)) {
        object(census, named, "is declared in the function, where a codelet cannot see it");
    }
    return CXChildVisit_Recurse;
}

static Census take_census(const Construct *construct)
{
    Census census = { construct, g_array_new(FALSE, FALSE, sizeof(CXCursor)), NULL };

    clang_visitChildren(construct->statement, count, &census);
    return census;
}

static void census_clear(Census *census)
{
    g_array_unref(census->variables);
    g_free(census->objection);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Census, census_clear)

static Role role_of(const Construct *construct, CXCursor variable)
{
    g_autoptr(GHashTable) uses = usage_table_new();
    Role role = N_ROLES;

    for (guint i = 0; i < construct->region->captures->len; i++) {
        const Capture *capture = construct->region->captures->pdata[i];

        if (clang_equalCursors(capture->path.variable, variable)) {
            role = capture->is_privatised                   ? ROLE_PRIVATE
                   : capture->binding.kind == BINDING_BOXED ? ROLE_BOX
                   : capture->binding.kind == BINDING_ARRAY ? ROLE_ARRAY
                                                            : ROLE_VALUE;
        }
    }
    usage_scan(uses, construct->statement);
    return role != N_ROLES                                                ? role
           : cursor_is_pointer(variable) || usage_of(uses, variable) != 0 ? ROLE_PRIVATE
                                                                          : ROLE_VALUE;
}

char *codelet_check(const Source *source, const Construct *construct)
{
    g_auto(Census) census = take_census(construct);

    for (guint i = 0; i < census.variables->len; i++) {
        CXCursor variable = g_array_index(census.variables, CXCursor, i);

        if (cursor_is_record(variable) ||
            !scopes_can_name(source->scopes, construct->function, construct->statement, variable)) {
            object(&census, variable, "cannot be passed to a codelet");
        }
    }
    g_autoptr(GPtrArray) marks = source_marks_of(source, cursor_last_child(construct->statement));
    Span span = cursor_span(construct->statement);
    unsigned start = cursor_span(construct->function).start;
    g_autofree char *before = g_strndup(source->unit->text + start, span.start - start);

    for (guint i = 0; i < marks->len; i++) {
        const Directive *directive = ((const Mark *)marks->pdata[i])->directive;

        if (directive != NULL && directive->kind != DIRECTIVE_HINT) {
            return g_strdup_printf("HMPP has nothing like 'omp %s'", directive->name);
        }
    }
    for (guint i = 0; i < construct->region->captures->len; i++) {
        const Capture *capture = construct->region->captures->pdata[i];

        bool is_copied =
            directive_find(construct->directive, capture->text, SHARING_COPIED) != NULL;

        if (capture->kind == CAPTURE_EXTENT) {
            object(&census, capture->path.variable, "has extents that may have changed");
        } else if (capture->binding.kind == BINDING_ARRAY &&
                   (declares_pointer(capture->path.variable) ? capture->is_privatised
                                                             : is_copied)) {
            object(&census, capture->path.variable,
                   "is copied for each thread, which a codelet's argument cannot be");
        }
    }
    if (g_regex_match_simple("^\\s*#\\s*(define|undef|include)", before,
                             G_REGEX_RAW | G_REGEX_MULTILINE, 0) ||
        statement_end(source->unit, construct->statement) == 0) {
        return g_strdup("a macro would not mean the same in a codelet");
    }
    return g_steal_pointer(&census.objection);
}

/* Returns the declaration without its storage class or initialiser. */
static char *declaration_of(CXCursor variable)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(variable);

    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_SuppressInitializers, 1);
    g_autofree char *text = string_take(clang_getCursorPrettyPrinted(variable, policy));
    const char *start = text;

    clang_PrintingPolicy_dispose(policy);
    if (g_regex_match_simple("^(static|extern|register|auto) ", text, G_REGEX_RAW, 0)) {
        start = strchr(text, ' ') + 1;
    }
    return g_strdup(start);
}

typedef void (*VariableWriter)(GString *out, const char *declaration, const char *name, Role role);

static void append_each(GString *out, const Construct *construct, VariableWriter write)
{
    g_auto(Census) census = take_census(construct);

    for (Role role = 0; role < N_ROLES; role++) {
        for (guint i = 0; i < census.variables->len; i++) {
            CXCursor variable = g_array_index(census.variables, CXCursor, i);
            g_autofree char *name = cursor_name(variable);
            g_autofree char *declaration = declaration_of(variable);

            if (role_of(construct, variable) == role) {
                write(out, declaration, name, role);
            }
        }
    }
}

static const char *separator(const GString *out)
{
    return g_str_has_suffix(out->str, "(") ? "" : ", ";
}

static void write_param(GString *out, const char *declaration, const char *name G_GNUC_UNUSED,
                        Role role)
{
    if (role != ROLE_PRIVATE) {
        g_string_append_printf(out, "%s%s%s", separator(out), declaration,
                               role == ROLE_BOX ? CODELET_BOX_SUFFIX "[1]" : "");
    }
}

static void write_argument(GString *out, const char *declaration G_GNUC_UNUSED, const char *name,
                           Role role)
{
    if (role != ROLE_PRIVATE) {
        g_string_append_printf(out, "%s%s%s", separator(out), role == ROLE_BOX ? "&" : "", name);
    }
}

static void write_local(GString *out, const char *declaration, const char *name, Role role)
{
    if (role == ROLE_BOX) {
        g_string_append_printf(out, "    %s = %s" CODELET_BOX_SUFFIX "[0];\n", declaration, name);
    } else if (role == ROLE_PRIVATE) {
        g_string_append_printf(out, "    %s;\n", declaration);
    }
}

static void write_result(GString *out, const char *declaration G_GNUC_UNUSED, const char *name,
                         Role role)
{
    if (role == ROLE_BOX) {
        g_string_append_printf(out, "    %s" CODELET_BOX_SUFFIX "[0] = %s;\n", name, name);
    }
}

void codelet_append_definition(GString *out, const Source *source, const Construct *construct,
                               const char *name)
{
    unsigned start = cursor_span(construct->statement).start;

    g_string_append_printf(out, "static void %s(", name);
    append_each(out, construct, write_param);
    g_string_append(out, ")\n{\n");
    append_each(out, construct, write_local);
    g_string_append(out, "#pragma hmppcg parallel");
    for (guint i = 0; i < construct->region->captures->len; i++) {
        const Capture *capture = construct->region->captures->pdata[i];
        const OpInfo *op = capture->reduction != NULL ? op_info(capture->reduction->op) : NULL;

        if (op != NULL) {
            g_string_append_printf(out, ", reduce(%s:%s)",
                                   op->symbol != NULL ? op->symbol : op->name, capture->text);
        }
    }
    g_string_append_printf(out, "\n    %.*s\n",
                           (int)(statement_end(source->unit, construct->statement) - start),
                           source->unit->text + start);
    append_each(out, construct, write_result);
    g_string_append(out, "}\n");
}

void codelet_append_call(GString *out, const Construct *construct, const char *name)
{
    g_string_append_printf(out, "%s(", name);
    append_each(out, construct, write_argument);
    g_string_append(out, ");");
}
