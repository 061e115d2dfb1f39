/*
 * Puts in the calls that keep host and device coherent. Each is an expression, so that it can go
 * wherever code can, without a brace that would have to be closed:
 *
 *     HOOK; statement         if (HOOK, 0) {} else statement         while (HOOK, test)
 *
 * Host code is described by its footprints if it can be lowered, and else by its alias classes.
 */
#include "translators/c/transfers/hooks.h"

#include "devices/include/breakeven.h"
#include "translators/clang/usage.h"

#include "translators/c/transfers/aliases.h"
#include "translators/clang/ast/functions.h"
#include <string.h>

/* C for the call of the function that it stands in. */
#define SCOPE_CALL "breakeven_scope.call"

/* How many pieces of a file's host code get footprints. Each takes a millisecond, and a function.
 */
#define MAX_HOST_FOOTPRINTS 1500

typedef struct {
    Hooks *hooks;
    const Program *program;
    CXCursor function;
    const Site *site; /* at hand */
} Writer;

Hooks hooks_new(const Program *program, bool is_scheduled, bool splits)
{
    return (Hooks){ program,
                    is_scheduled,
                    splits,
                    program_mod_ref(program),
                    edits_new(),
                    g_string_new(NULL),
                    g_string_new(NULL),
                    g_hash_table_new(NULL, NULL),
                    MAX_HOST_FOOTPRINTS };
}

void hooks_clear(Hooks *hooks)
{
    mod_ref_analysis_free(hooks->analysis);
    g_array_unref(hooks->edits);
    g_string_free(hooks->prologue, TRUE);
    g_string_free(hooks->epilogue, TRUE);
    g_hash_table_unref(hooks->in_scope);
}

/* Appends ", ARGUMENT" for each capture, or for those whose first parameter `is_taken`. */
static void append_arguments(GString *out, const Source *source, const Region *region,
                             const bool *is_taken)
{
    for (guint i = 0; i < region->captures->len; i++) {
        const Capture *capture = region->captures->pdata[i];

        if (is_taken == NULL || is_taken[capture->first_param]) {
            g_string_append(out, ", ");
            capture_append_argument(out, source, capture);
        }
    }
}

/* Appends "HOOK, " for each scalar that is passed by value from memory that may be on the device.
 */
static void append_scalar_reads(GString *out, const Program *program, const Region *region)
{
    for (guint i = 0; i < region->captures->len; i++) {
        const Capture *capture = region->captures->pdata[i];

        if (capture_is_read_from_memory(program->source, capture) &&
            program_may_hold(program, capture->alias_class)) {
            g_string_append(out, "be_host_reads(" SCOPE_CALL ", ");
            capture_append_address(out, program->source, capture);
            g_string_append_printf(out, ", %zu), ", type_size(capture->binding.var->type));
        }
    }
}

/* Appends "HOOK, " that hands `callee` the arrays that may be on the device, or that `step`
 * uploads. */
static void append_notice(const Writer *writer, GString *out, const Region *region,
                          const char *callee, const Step *step)
{
    g_autofree bool *is_taken = g_new0(bool, region->code.function->params->len + 1);
    g_autofree char *name = g_strdup_printf("breakeven_%s_%u", step != NULL ? "after" : "before",
                                            cursor_span(writer->site->code).start);
    bool has_any = false;

    for (guint i = 0; i < region->captures->len; i++) {
        const Capture *capture = region->captures->pdata[i];
        unsigned uses = region_uses(region, capture);

        is_taken[capture->first_param] =
            step != NULL
                ? (uses & USE_WRITES) && (step_marks(step, capture->alias_class) & PLAN_UPLOAD)
                : uses != 0 && program_may_hold(writer->program, capture->alias_class);
        has_any |= is_taken[capture->first_param];
    }
    if (has_any) {
        g_autofree char *function = emit_notice(&region->code, name, callee, is_taken);

        g_string_append(writer->hooks->prologue, function);
        g_string_append_printf(out, "%s(" SCOPE_CALL, name);
        append_arguments(out, writer->program->source, region, is_taken);
        g_string_append(out, "), ");
    }
}

static void append_alias_classes(const Writer *writer, GString *out, const ModRef *mod_ref)
{
    for (GTreeNode *node = g_tree_node_first(mod_ref->alias_classes); node != NULL;
         node = g_tree_node_next(node)) {
        int alias_class = alias_class_at_run_time(writer->program->points_to,
                                                  GPOINTER_TO_INT(g_tree_node_key(node)));
        g_autofree char *hook =
            g_strdup_printf("be_host_%s_family(" SCOPE_CALL ", %d), ",
                            /* in C++, what is read may be returned as a reference */
                            writer->program->source->is_cpp ||
                                    (GPOINTER_TO_UINT(g_tree_node_value(node)) & USE_WRITES)
                                ? "writes"
                                : "reads",
                            alias_class);

        g_string_append(out, strstr(out->str, hook) == NULL ? hook : "");
    }
}

/* Returns the site's code with its footprints, if those say more than its alias classes do. */
static Region *lower_site(const Writer *writer, const Site *site)
{
    const ModRef *mod_ref = &site->mod_ref;
    bool is_wanted = g_tree_nnodes(mod_ref->alias_classes) > 0 && !mod_ref->is_opaque &&
                     !mod_ref_lends(mod_ref) && site->kind != SITE_SEVERAL &&
                     site->kind != SITE_CLAUSES;

    return is_wanted && --writer->hooks->allowance >= 0
               ? region_lower_host(writer->program->source, writer->program->points_to,
                                   writer->function, site->code)
               : NULL;
}

/* A planned function that other files can call has a symbol beside it, which is null for any other.
 */
static char *marker_of(CXCursor function)
{
    g_autofree char *symbol = string_take(clang_Cursor_getMangling(function));

    return g_strconcat("breakeven_planned_",
                       g_strcanon(symbol, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", '_'), NULL);
}

static void declare_marker(Hooks *hooks, const char *marker, bool is_defined)
{
    g_autofree char *line = g_strdup_printf(
        is_defined ? "BE_MARKER(%1$s);\nconst char %1$s = 1;\n" : "BE_MARKER(%s);\n", marker);

    g_string_append(hooks->prologue, strstr(hooks->prologue->str, line) == NULL ? line : "");
}

static void append_lending_out(Hooks *hooks, GString *out, CXCursor callee)
{
    g_autofree char *marker = marker_of(callee);

    declare_marker(hooks, marker, false);
    g_string_append_printf(out, "be_lend_if(" SCOPE_CALL ", &%s), ", marker);
}

static void append_hooks(const Writer *writer, GString *out, const Site *site, const Region *region)
{
    Path freed;

    if (site->mod_ref.is_opaque) {
        g_string_append(out, "be_host_anything(" SCOPE_CALL "), ");
        return;
    }
    if (site->mod_ref.does_io) {
        g_string_append(out, "be_host_does_io(" SCOPE_CALL "), ");
    }
    if (site->mod_ref.reads_clock) {
        g_string_append(out, "be_host_reads_family(" SCOPE_CALL ", BE_ANY_FAMILY), ");
    }
    if (g_tree_nnodes(site->mod_ref.alias_classes) > 0 &&
        path_of(site_freed_pointer(site), &freed)) {
        g_autofree char *pointer = path_text(&freed);

        g_string_append_printf(out, "be_host_frees(" SCOPE_CALL ", %s), ", pointer);
    } else if (region != NULL) {
        append_scalar_reads(out, writer->program, region);
        append_notice(writer, out, region, "be_host_uses", NULL);
    } else {
        append_alias_classes(writer, out, &site->mod_ref);
    }
    g_string_append(out, site->mod_ref.callee != NULL ? "be_lend(" SCOPE_CALL "), " : "");
    if (site->mod_ref.call_out.kind == CXCursor_CallExpr) {
        append_lending_out(writer->hooks, out, clang_getCursorReferenced(site->mod_ref.call_out));
    }
}

static void add_as_statement(const Writer *writer, unsigned at, Rank rank, const GString *hooks)
{
    if (hooks->len > 0) {
        edits_add_line(writer->hooks->edits, at, rank, "%.*s;", (int)(hooks->len - strlen(", ")),
                       hooks->str);
    }
}

static void write_site(const Writer *writer, const Step *step)
{
    const Site *site = step->source;
    g_autoptr(Region) region = lower_site(writer, site);
    g_autoptr(GString) before = g_string_new(NULL);
    g_autoptr(GString) after = g_string_new(NULL);

    append_hooks(writer, before, site, region);
    if (before->len > 0 && site->kind >= SITE_HEAD && site->code.kind != CXCursor_DeclStmt) {
        edits_add_text(writer->hooks->edits, cursor_span(site->code).start, before->str);
    } else if (before->len > 0 && site->after == 0) {
        edits_add_line(writer->hooks->edits, site->start, RANK_BEFORE, "if (%s0) {} else",
                       before->str);
    } else {
        add_as_statement(writer, site->start, RANK_BEFORE, before);
    }
    /* In a loop, the kernel that needs it is never far off, and it may need only a part. */
    if (region != NULL && site->kind == SITE_STATEMENT && site->after != 0 && !site->in_loop &&
        site->code.kind != CXCursor_DeclStmt && !site->may_return && !writer->hooks->is_scheduled &&
        !writer->hooks->splits) {
        append_notice(writer, after, region, "be_advance", step);
        add_as_statement(writer, site->after, RANK_AFTER, after);
    }
}

/* What is on the stack must leave the device before it is gone, and need not come back. */
static void write_doomed(const Writer *writer, CXCursor variable, unsigned at)
{
    const Program *program = writer->program;
    g_autofree char *name = cursor_name(variable);
    bool is_automatic = (variable.kind == CXCursor_VarDecl || variable.kind == CXCursor_ParmDecl) &&
                        clang_Cursor_hasVarDeclGlobalStorage(variable) != 1 &&
                        clang_Cursor_getStorageClass(variable) != CX_SC_Register;

    if (param_is_scratch(program->source, writer->function, variable)) {
        edits_add_line(writer->hooks->edits, at, RANK_AFTER,
                       "BE_DOOMED(breakeven_doomed_%s, " SCOPE_CALL ", %s, 0);", name, name);
    } else if (variable_may_free(program, variable)) {
        edits_add_line(writer->hooks->edits, at, RANK_AFTER,
                       "BE_RETURNED(breakeven_returned_%u, " SCOPE_CALL ");",
                       cursor_span(variable).end);
    } else if (is_automatic && *name != '\0' && !declares_pointer(variable) &&
               variable_may_be_held(program, variable) &&
               !classes_may_define(program->source->classes, type_of(variable),
                                   SPECIAL_DESTRUCTOR)) {
        edits_add_line(writer->hooks->edits, at, RANK_AFTER,
                       "BE_DOOMED(breakeven_doomed_%s, " SCOPE_CALL ", %s(%s), sizeof %s);", name,
                       program->source->is_cpp ? "breakeven::at" : "&", name, name);
    }
}

void hooks_write(Hooks *hooks, const Routine *routine)
{
    const Program *program = hooks->program;
    g_autoptr(Flow) flow = flow_new(hooks->analysis, program, routine, false);
    Writer writer = { hooks, program, routine->definition, NULL };
    unsigned top = cursor_span(cursor_last_child(writer.function)).start + 1;

    /* So that the new line starts one of its own, rather than breaking the one with the brace. */
    top += program->source->unit->text[top] == '\n';
    edits_add_line(hooks->edits, top, RANK_AFTER, "BE_SCOPE(breakeven_scope, be_leave, %s%s);",
                   routine_shares_work(program, flow->routine) ? "BE_IS_ALONE()" : "1",
                   hooks->is_scheduled ? " && be_device_may_pay()" : "");
    /* Its hooks cover all that a caller may have put on the device. */
    if (program->may_lend_out && program->has_outside && program->has_foreign &&
        clang_getCursorLinkage(writer.function) == CXLinkage_External &&
        !function_is_main(writer.function) &&
        (writer.function.kind == CXCursor_FunctionDecl ||
         writer.function.kind == CXCursor_CXXMethod) &&
        !clang_Cursor_hasAttrs(writer.function) &&
        !clang_Cursor_isFunctionInlined(writer.function)) {
        g_autofree char *marker = marker_of(writer.function);

        declare_marker(hooks, marker, true);
    }
    for (int i = 0; i < clang_Cursor_getNumArguments(writer.function); i++) {
        write_doomed(&writer, clang_Cursor_getArgument(writer.function, (unsigned)i), top);
    }
    for (guint i = 0; i < flow->steps->len; i++) {
        const Site *site = ((const Step *)flow->steps->pdata[i])->source;

        writer.site = site;
        g_hash_table_add(hooks->in_scope, (Construct *)site->construct);
        if (!mod_ref_are_none(&site->mod_ref)) {
            write_site(&writer, flow->steps->pdata[i]);
        }
        for (guint k = 0; site->after != 0 && k < site->declared->len; k++) {
            write_doomed(&writer, g_array_index(site->declared, CXCursor, k), site->after);
        }
    }
}

const char *hooks_call(const Hooks *hooks, const Construct *construct)
{
    return g_hash_table_contains(hooks->in_scope, construct) ? SCOPE_CALL : "0";
}

/* The types in a key may be declared anywhere, so it is known by a function at the end of the file.
 */
static void append_key_test(Hooks *hooks, GString *out, const Construct *construct)
{
    Keys keys = function_keys(construct->function);
    const char *name = construct->region->code.function->name;

    g_string_append_printf(hooks->prologue, "static const void *%s_key();\n", name);
    g_string_append_printf(hooks->epilogue, "\nstatic const void *%s_key()\n{\n    return %s;\n}\n",
                           name, keys.outside);
    g_string_append_printf(out, "%s == %s_key() && ", keys.inside, name);
    g_free(keys.outside);
    g_free(keys.inside);
}

char *hooks_attempt(Hooks *hooks, const Construct *construct)
{
    GString *attempt = g_string_new(NULL);

    if (function_is_instance(construct->function)) {
        append_key_test(hooks, attempt, construct);
    }
    if (g_hash_table_contains(hooks->in_scope, construct)) {
        append_scalar_reads(attempt, hooks->program, construct->region);
    }
    g_string_append_printf(attempt, "%s(%s", construct->region->code.function->name,
                           hooks_call(hooks, construct));
    append_arguments(attempt, hooks->program->source, construct->region, NULL);
    return g_string_free(g_string_append_c(attempt, ')'), FALSE);
}

const char *hooks_obstacle(CXCursor function)
{
    Keys keys = function_keys(function);
    g_autofree char *outside = keys.outside;
    g_autofree char *inside = keys.inside;

    return outside == NULL && function_is_instance(function)
               ? "it is in a template whose arguments, such as a lambda, cannot be named outside it"
               : NULL;
}
