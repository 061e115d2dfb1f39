/* Lowers the heads of an OpenMP loop's nest, and numbers its iterations. */
#include "translators/omp/nest/nest.h"

#include "translators/core/analysis/loops.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/footprint.h"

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

    lowerer_locate(frame->lowerer, statement);
    Stmt *loop = block_add(frame->module, frame->lowerer->block, STMT_FOR);
    if (clang_Cursor_isNull(counter)) {
        refuse(frame, statement, "the loop needs a counter that only its head changes");
        return loop;
    }
    lowerer_enter(frame->lowerer, module_list(frame->module));
    Binding *binding = lower_new_local(frame, counter);

    loop->var = binding->var;
    loop->declares = loop->is_parallel = true;
    if (loop->var->rank > 0 || !lower_loop_bounds(frame, parts, binding, loop) ||
        expr_uses(loop->value, loop->var)) {
        refuse(frame, statement,
               "the loop's bounds must be integers, without side effects or its counter");
    } else if (loop->relation == OP_NE && binding->kind == BINDING_POINTER &&
               loop->step->kind == EXPR_CONSTANT) {
        loop->relation = loop->step->integer > 0 ? OP_LT : OP_GT;
    } else if (loop->relation == OP_NE && !expr_is_integer(loop->step, 1) &&
               !expr_equal(loop->step, expr_integer(frame->module, loop->step->type, -1))) {
        refuse(frame, statement, "a loop that tests with '!=' must step by 1");
    }
    lowerer_enter(frame->lowerer, loop->body);
    return loop;
}

/* A range that has `size()` and `[]` is gone through by those, which a probe spells out. */
static Stmt *lower_range_head(Frame *frame, CXCursor statement)
{
    Lowerer *lowerer = frame->lowerer;
    Module *module = frame->module;
    Stmt *loop = block_count(module, lowerer->block, "k", expr_i64(module, 0), expr_i64(module, 0));
    Block *head = module_list(module);

    lowerer_enter(lowerer, head);
    Value range = lower_expr(lowerer, cursor_child(statement, 1));
    CXCursor class = clang_getTypeDeclaration(range.type);
    CXCursor probe =
        head->len == 0 && range.is_place &&
                (range.type.kind == CXType_ConstantArray || is_standard(class, "vector") ||
                 is_standard(class, "array") || is_standard(class, "span"))
            ? classes_probe(lowerer->source->classes, range.type,
                            range.form == FORM_ARRAY
                                ? "long long k; sizeof object / sizeof *object; object[k];"
                                : "long long k; object.size(); object[k];")
            : clang_getNullCursor();
    CXCursor code = cursor_last_child(probe);

    loop->is_parallel = true;
    if (!clang_Cursor_isNull(probe)) {
        cursor_table_insert(lowerer->activation->bindings, clang_Cursor_getArgument(probe, 0),
                            (Pointer *)range.pointer);
    }
    const Expr *size =
        !clang_Cursor_isNull(probe) ? lower_if_pure(lowerer, cursor_child(code, 2)) : NULL;

    lowerer_enter(lowerer, loop->body);
    if (size == NULL || frame->directive->collapse > 1) {
        refuse(frame, statement,
               "only a loop over one array, std::array, std::vector or std::span is translated");
        return loop;
    }
    loop->limit = expr_cast(module, TYPE_I64, size);
    lower_statement(lowerer, cursor_child(code, 1));
    CXCursor index = cursor_child(cursor_child(code, 1), 0);

    value_store(lowerer, lower_variable(lowerer, index, index),
                number_of(expr_var(module, loop->var), type_of(index)));
    bind_variable(lowerer, lowerer->activation, cursor_child(statement, 0), cursor_child(code, 3));
    return loop;
}

static void cut_to_chunk(Frame *frame, Stmt *loop, Chunk *chunk)
{
    Module *module = frame->module;
    const Expr *between[2];

    if (loop->relation == OP_NE && loop->step != NULL) {
        loop->relation = expr_is_integer(loop->step, 1) ? OP_LT : OP_GT;
    }
    if (frame->lowering->refusal != NULL || !loop_can_be_cut(module, loop)) {
        refuse(frame, frame->body,
               "its team keeps its threads, whose iterations are not known before the loop");
        return;
    }
    if (chunk->state == NULL) {
        Capture *state =
            frame_add_derived(frame, "&be_chunk", var_new_array(module, "chunk", TYPE_I64, NULL));

        state->kind = CAPTURE_CHUNK;
        *chunk = (Chunk){ state->binding.var,
                          loop_trip_count(module, loop),
                          { var_new(module, "first", TYPE_I64), var_new(module, "end", TYPE_I64) },
                          { frame_add_derived(frame, "first of its iterations",
                                              var_new(module, "from", loop->var->type))
                                ->binding.var },
                          { NULL } };
        chunk->between[1] = frame_add_derived(frame, "end of its iterations",
                                              var_new(module, "to", loop->var->type))
                                ->binding.var;
    }
    for (int i = 0; i < 2; i++) {
        between[i] = expr_var(module, (Var *)chunk->between[i]);
    }
    loop_cut(module, loop, between, expr_var(module, chunk->ends[0]),
             expr_var(module, chunk->ends[1]), chunk->bounds);
}

static void number_iterations(Nest *nest)
{
    Module *module = nest->frame->module;
    g_autoptr(GPtrArray) band = loop_parallel_band(nest->loop);

    nest->number = expr_i64(module, 0);
    nest->total = expr_i64(module, 1);
    for (guint i = 0; i < band->len; i++) {
        Stmt *head = module_allocate(module, sizeof *head);

        *head = *(const Stmt *)band->pdata[i];
        const Expr *trips = loop_trip_count(module, head);

        nest->number = expr_binary(module, OP_ADD, expr_binary(module, OP_MUL, nest->number, trips),
                                   loop_trips_before(module, head));
        nest->total = expr_binary(module, OP_MUL, nest->total, trips);
        g_ptr_array_add(nest->heads, head);
    }
    if (((const Stmt *)band->pdata[band->len - 1])->body != nest->frame->privates ||
        !expr_is_plain(nest->total)) {
        nest->total = NULL;
    }
}

CXCursor nest_body(Frame *frame, CXCursor statement)
{
    for (int depth = 1; depth < frame->directive->collapse &&
                        !clang_Cursor_isNull(sole_loop(cursor_last_child(statement)));
         depth++) {
        statement = sole_loop(cursor_last_child(statement));
    }
    return cursor_last_child(statement);
}

Nest nest_open(Frame *frame, const Construct *construct, Chunk *chunk)
{
    CXCursor statement = construct->statement;
    Nest nest = { frame, construct, .heads = module_list(frame->module), .chunk = chunk };

    frame->privates = NULL;
    lowerer_enter(frame->lowerer, frame->function->body);
    for (int depth = 0; depth < frame->directive->collapse && frame->lowering->refusal == NULL;
         depth++) {
        CXCursor inner = depth > 0 ? sole_loop(cursor_last_child(statement)) : statement;
        ForParts parts = inner.kind == CXCursor_ForStmt ? lower_for_parts(frame->lowerer, inner)
                                                        : (ForParts){ 0 };

        if (clang_Cursor_isNull(inner)) {
            refuse(frame, cursor_last_child(statement),
                   "collapsed loops must have nothing between them");
            break;
        }
        statement = inner;
        Stmt *loop = inner.kind == CXCursor_ForStmt ? lower_parallel_head(frame, inner, &parts)
                                                    : lower_range_head(frame, inner);

        nest.loop = depth == 0 ? loop : nest.loop;
    }
    frame->privates = frame->lowerer->block;
    if (chunk != NULL && nest.loop != NULL) {
        cut_to_chunk(frame, nest.loop, chunk);
    }
    if (frame->lowering->refusal == NULL) {
        number_iterations(&nest);
    }
    return nest;
}

static bool passes_on(Module *module, const Block *body, const Var *var, bool is_resumed)
{
    if (var == NULL || (!is_resumed && !block_writes(body, var))) {
        return false;
    }
    const Footprint *footprint =
        var->rank > 0 ? footprint_of(footprints_find(module, body), var) : NULL;

    return footprint != NULL ? footprint_reads(footprint) : block_reads_first(body, var);
}

/* Without a first value, or a schedule to go by, no iteration can know that it has a predecessor.
 */
static void check_copies(const Nest *nest, const Block *body, bool is_resumed)
{
    Frame *frame = nest->frame;
    bool has_chunks = g_regex_match_simple("schedule\\s*\\([^)]*,|num_threads\\s*\\(\\s*1\\s*\\)",
                                           frame->directive->rest->str, 0, 0);

    for (guint i = 0; i < frame->directive->clauses->len; i++) {
        const Clause *clause = frame->directive->clauses->pdata[i];
        bool is_checked =
            clause->sharing == SHARING_FIRSTPRIVATE || is_resumed || clause->is_inferred;
        CXCursor variable = (is_checked || has_chunks) && (clause->sharing & SHARING_COPIED)
                                ? nest_resolve(nest, clause->name)
                                : clang_getNullCursor();
        const Binding *copy = g_hash_table_lookup(frame->locals, &variable);
        GPtrArray *vars = module_list(frame->module);

        if (copy == NULL || (!is_checked && copy->var->rank > 0)) {
            continue;
        }
        if (copy->kind == BINDING_ARRAY && copy->view.record != NULL) {
            record_list_arrays(copy->view.record, vars);
        } else {
            g_ptr_array_add(vars, copy->var);
        }
        for (guint k = 0; frame->lowering->refusal == NULL && k < vars->len; k++) {
            bool is_counter = false;

            for (guint depth = 0; depth < nest->heads->len; depth++) {
                is_counter |= ((const Stmt *)nest->heads->pdata[depth])->var == vars->pdata[k];
            }
            if (!is_counter && passes_on(frame->module, body, vars->pdata[k], is_resumed)) {
                refuse(frame, frame->body, PASSES_VALUES, clause->name);
            }
        }
    }
}

void nest_fill(const Nest *nest, const CXCursor *statements, guint count, bool is_resumed)
{
    Frame *frame = nest->frame;
    Block *body = module_list(frame->module);

    for (guint i = 0; i < count; i++) {
        lower_into(frame->lowerer, body, statements[i]);
    }
    check_copies(nest, body, is_resumed);
    g_ptr_array_extend(frame->privates, body, NULL, NULL);
    lowerer_locate(frame->lowerer, nest->construct->statement);
}

Block *nest_add_once(const Nest *nest)
{
    Module *module = nest->frame->module;
    Stmt *once = block_count(module, nest->frame->function->body, "once", expr_i64(module, 0),
                             expr_i64(module, 1));

    once->is_parallel = true;
    return once->body;
}

Block *nest_add_if_last(const Nest *nest)
{
    Module *module = nest->frame->module;
    const Expr *next = expr_binary(module, OP_ADD, nest->number, expr_i64(module, 1));

    return block_if(module, nest->frame->privates, expr_binary(module, OP_EQ, next, nest->total))
        ->body;
}

Var *nest_add_temporary(const Nest *nest, const char *hint, Type type, const Expr *extent)
{
    Var *array = var_new_array(nest->frame->module, hint, type, extent);

    block_declare_first(nest->frame->module, nest->frame->function->body, array);
    return array;
}

Capture *nest_add_result(const Nest *nest, CXCursor variable)
{
    Frame *frame = nest->frame;
    Path path = path_of_variable(variable);
    Capture *result = frame_add_capture(frame, &path, cursor_name(variable),
                                        cursor_is_pointer(variable) || cursor_is_record(variable)
                                            ? lower_outer_array(frame, &path, frame->body)
                                            : lower_box(frame, variable, frame->body));

    result->kind = CAPTURE_RESULT;
    return result;
}

CXCursor nest_resolve(const Nest *nest, const char *name)
{
    return scopes_resolve(nest->frame->lowering->source->scopes, nest->frame->definition,
                          nest->frame->body, name);
}
