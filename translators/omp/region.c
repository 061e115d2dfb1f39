/* Lowers one `parallel for`: its nest of loops, its clauses, and the scalars that it shares. */
#include "translators/omp/region.h"

#include "devices/protocol.h"
#include "translators/core/effects.h"
#include "translators/core/walk.h"
#include "translators/omp/lower.h"
#include "translators/omp/usage.h"

/* Returns the loop that is all of `body`, or a null cursor. */
static CXCursor sole_loop(CXCursor body)
{
    while (body.kind == CXCursor_CompoundStmt && clang_Cursor_isNull(cursor_child(body, 1))) {
        body = cursor_child(body, 0);
    }
    return body.kind == CXCursor_ForStmt ? body : clang_getNullCursor();
}

/* Appends the loop without its body. Its counter is private, wherever it was declared. */
static Stmt *lower_parallel_head(Frame *frame, CXCursor statement, const ForParts *parts)
{
    CXCursor counter = loop_counter(parts);

    frame_locate(frame, statement);
    Stmt *loop = block_add(frame->module, frame->block, STMT_FOR);
    if (clang_Cursor_isNull(counter)) {
        refuse(frame, statement, "the loop needs an integer counter that only its head changes");
        return loop;
    }
    frame_enter(frame, module_list(frame->module));
    loop->var = lower_new_local(frame, counter)->var;
    loop->declares = loop->is_parallel = true;
    if (loop->var->rank > 0 || !lower_loop_bounds(frame, parts, loop) ||
        expr_uses(loop->value, loop->var)) {
        refuse(frame, statement,
               "the loop's bounds must be integers, without side effects or its counter");
    } else if (loop->relation == OP_NE && !expr_is_integer(loop->step, 1) &&
               !expr_equal(loop->step, expr_integer(frame->module, loop->step->type, -1))) {
        refuse(frame, statement, "a loop that tests with '!=' must step by 1");
    }
    frame_enter(frame, loop->body);
    return loop;
}

static Stmt *lower_nest(Frame *frame, CXCursor statement)
{
    ForParts parts = lower_for_parts(frame, statement);
    Stmt *outermost = lower_parallel_head(frame, statement, &parts);

    for (int depth = 1; depth < frame->directive->collapse; depth++) {
        statement = sole_loop(parts.body);
        if (clang_Cursor_isNull(statement)) {
            refuse(frame, parts.body, "collapsed loops must have nothing between them");
            break;
        }
        parts = lower_for_parts(frame, statement);
        lower_parallel_head(frame, statement, &parts);
    }
    Block *body = module_list(frame->module);
    frame->privates = frame->block;
    lower_into(frame, body, parts.body);
    g_ptr_array_extend(frame->privates, body, NULL, NULL);
    return outermost;
}

static void lower_sections(Frame *frame, const Clause *clause, Reduction *reduction)
{
    Module *module = frame->module;
    const Var *array = reduction->array;

    for (int dim = 0; dim < array->rank; dim++) {
        const Section *section = &clause->sections[dim];
        const Expr *first = section->first != NULL ? lower_formula(frame, section->first, false)
                                                   : expr_integer(module, TYPE_I64, 0);
        const Expr *count = section->count != NULL
                                ? lower_formula(frame, section->count, false)
                                : expr_binary(module, OP_SUB, array->extents[dim], first);

        if (!expr_is_plain(first) || !expr_is_plain(count)) {
            refuse(frame, frame->body, "the loop changes the bounds of the section of '%s'",
                   clause->name);
        } else if (dim == 0) {
            reduction->first = expr_offset(module, array->rank, array->extents, 1, &first);
            reduction->count = expr_offset(module, array->rank, array->extents, 1, &count);
        } else if (!expr_equal(count, array->extents[dim])) {
            refuse(frame, frame->body, "the section of '%s' takes a part of each row",
                   clause->name);
        }
    }
}

static void lower_reductions(Frame *frame, Stmt *loop)
{
    for (guint i = 0; i < frame->directive->clauses->len; i++) {
        const Clause *clause = frame->directive->clauses->pdata[i];

        if (clause->sharing != SHARING_REDUCTION) {
            continue;
        }
        CXCursor variable = usage_resolve(frame->definition, frame->body, clause->name);
        const Binding *binding = g_hash_table_lookup(frame->captures, &variable);
        if (binding != NULL) { /* else the loop does not use it */
            Reduction *reduction = module_allocate(frame->module, sizeof *reduction);

            reduction->op = clause->op;
            reduction->array = binding->var;
            lower_sections(frame, clause, reduction);
            g_ptr_array_add(loop->reductions, reduction);
        }
    }
}

static bool assigns(Stmt *stmt, void *var)
{
    return stmt->kind == STMT_ASSIGN && stmt->target->var == var;
}

static bool reads(Stmt *stmt, void *var)
{
    return expr_uses(stmt->value, var) || expr_uses(stmt->limit, var) ||
           (stmt->target != NULL && stmt->target->var != var && expr_uses(stmt->target, var));
}

/* A flag that iterations only set is harmless. A scalar that they also read is a race. */
static void check_shared_scalar(Frame *frame, Var *box, const char *name)
{
    const Block *body = frame->function->body;

    if (directive_find(frame->directive, name) == NULL && walk_stmts(body, assigns, box) &&
        walk_stmts(body, reads, box)) {
        refuse(frame, frame->body,
               "iterations race on the shared '%s'; make it private or a reduction, or update it "
               "atomically",
               name);
    }
}

static GPtrArray *list_arguments(Frame *frame)
{
    GPtrArray *arguments = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < frame->captured->len; i++) {
        CXCursor declaration = g_array_index(frame->captured, CXCursor, i);
        const Binding *binding = g_hash_table_lookup(frame->captures, &declaration);
        g_autofree char *name = cursor_name(declaration);

        if (binding->kind == BINDING_BOXED) {
            check_shared_scalar(frame, binding->var, name);
            block_add(frame->module, frame->function->body, STMT_FETCH)->var = binding->var;
        }
        g_ptr_array_add(arguments,
                        g_strconcat(binding->kind == BINDING_BOXED ? "&" : "", name, NULL));
    }
    return arguments;
}

Region *region_lower(const Source *source, CXCursor function, CXCursor loop, const Mark *mark,
                     const char *name, char **warning)
{
    g_autoptr(Module) module = module_new();
    g_autoptr(GHashTable) helpers = cursor_table_new(NULL);
    Lowering lowering = { .source = source, .module = module, .helpers = helpers };
    Function *host = function_new(module, FUNCTION_HOST, name, TYPE_VOID);
    g_autoptr(Frame) frame = frame_new(&lowering, host, function, loop);

    frame->directive = mark->directive;
    Stmt *outermost = lower_nest(frame, loop);
    frame_locate(frame, loop);
    if (lowering.refusal == NULL) {
        lower_reductions(frame, outermost);
    }
    g_autoptr(GPtrArray) arguments = lowering.refusal == NULL ? list_arguments(frame) : NULL;
    if (lowering.refusal != NULL) {
        g_autofree char *reason = lowering.refusal;

        *warning = region_warning(source, mark, lowering.refused_at, reason);
        return NULL;
    }
    g_ptr_array_add(module->functions, host);
    Region region = { mark, loop, g_steal_pointer(&module), host->name,
                      g_steal_pointer(&arguments) };
    return g_memdup2(&region, sizeof region);
}

char *region_warning(const Source *source, const Mark *mark, CXSourceLocation location,
                     const char *reason)
{
    g_autofree char *message = g_strdup_printf("'omp %s' of line %u " MARK_ON_HOST "%s",
                                               mark->directive->name, mark->pragma.line, reason);

    return unit_diagnostic(source->unit, location, "warning", message);
}

void region_free(Region *region)
{
    g_ptr_array_unref(region->arguments);
    module_free(region->module);
    g_free(region);
}
