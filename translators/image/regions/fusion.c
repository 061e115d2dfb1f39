/*
 * Fuses the nests of a chain, where each reads of the earlier ones' results only the pixel that it
 * is at. That pixel then passes in variables, and an image that nothing else can see is not stored.
 *
 *     before:  for x { set t[x] = a[x - 1] + a[x + 1] }  for x { set b[x] = 2 * t[x] }
 *     after:   for x { let v = a[x - 1] + a[x + 1]; set b[x] = 2 * v }
 *
 * It is the proof that the fused loops are parallel which shows that no dependence was broken.
 */
#include "translators/image/regions/region.h"

#include "translators/clang/ast/syntax.h"
#include "translators/clang/usage.h"
#include "translators/core/analysis/linear.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/pipelines.h"
#include "translators/image/regions/holdings.h"

#define NOT_FUSED "its nests cannot be fused"

typedef struct {
    Region *region;
    Mode *mode;
    const Var *array;
    GPtrArray *subscripts;
} Pixel;

static void require(const Region *region, Mode *mode, const Expr *a, const Expr *b)
{
    Module *module = region->module;

    mode_add_guard(region, mode,
                   expr_equal(a, b) ? expr_integer(module, TYPE_BOOL, true)
                                    : expr_binary(module, OP_EQ, a, b),
                   region_unsupported(region, NOT_FUSED));
}

static bool is_plain_loop(const Region *region, const Stmt *loop)
{
    return loop != NULL && expr_is_integer(loop->value, 0) && region_keeps(region, loop->limit) &&
           !expr_may_trap(loop->limit) && !block_may_leave(loop->body);
}

static bool is_written_in(const Expr *expr, void *block)
{
    return expr->var != NULL && block_writes(block, expr->var);
}

/* Whether the statement, which follows `loop`, could as well come before it. */
static bool commutes(Module *module, const Stmt *stmt, const Stmt *loop)
{
    const Block *own = block_of(module, stmt);

    return !walk_exprs(own, is_written_in, block_of(module, loop)) &&
           !walk_exprs(block_of(module, loop), is_written_in, (Block *)own) &&
           !block_may_leave(own);
}

static Stmt *next_nest(Module *module, const Block *block, guint *at)
{
    while (*at < block->len && !stmt_stores_images(module, block->pdata[*at])) {
        ++*at;
    }
    Stmt *stmt = *at < block->len ? block->pdata[*at] : NULL;

    return stmt != NULL && stmt->kind == STMT_FOR ? stmt : NULL;
}

/* Joins the first two nests of `block`. Returns the body of the innermost loop that is fused. */
static Block *fuse(const Region *region, Mode *mode, Block *block)
{
    Module *module = region->module;
    guint at = 0;
    Stmt *first = next_nest(module, block, &at);
    guint later = at + 1;
    const Stmt *second = next_nest(module, block, &later);

    if (!is_plain_loop(region, first) || !is_plain_loop(region, second)) {
        return NULL;
    }
    for (guint i = at + 1; i < later; i++) {
        if (!commutes(module, block->pdata[i], first)) {
            return NULL;
        }
    }
    bool goes_deeper = block_find_nest(module, first->body, NULL) != NULL;

    if (goes_deeper != (block_find_nest(module, second->body, NULL) != NULL)) {
        return NULL;
    }
    require(region, mode, expr_cast(module, TYPE_I64, first->limit),
            expr_cast(module, TYPE_I64, second->limit));
    block_replace_expr(module, second->body, expr_var(module, second->var),
                       expr_cast(module, second->var->type, expr_var(module, first->var)));
    g_ptr_array_extend(first->body, second->body, NULL, NULL);
    block->pdata[later] = first;
    g_ptr_array_remove_index(block, at);
    return goes_deeper ? fuse(region, mode, first->body) : first->body;
}

static bool add_subscript(const Expr *expr, void *context)
{
    const Pixel *pixel = context;

    if (expr->var == pixel->array) {
        g_ptr_array_add(pixel->subscripts, (Expr *)expr->operands[0]);
    }
    return false;
}

/* Two filters may find one pixel from different origins, which then have to agree. */
static const Expr *at_same_pixel(Module *module, const Expr *expr, void *context)
{
    const Pixel *pixel = context;

    if (expr->var != pixel->array) {
        return expr;
    }
    const Expr *own = pixel->subscripts->pdata[0];
    Linear gap = linear_of(module, expr_binary(module, OP_SUB, expr->operands[0], own));
    const Expr *component = expr_i64(module, gap.constant);
    int signs = 0;

    for (int i = 0; i < gap.count; i++) {
        signs |= gap.terms[i].coefficient < 0 ? 1 : 2;
    }
    gap.constant = 0;
    const Expr *rest = linear_to_expr(module, &gap);

    if (gap.count > 0 &&
        (signs != 3 || !region_keeps(pixel->region, rest) || expr_may_trap(rest))) {
        return expr;
    }
    require(pixel->region, pixel->mode, rest, expr_i64(module, 0));
    return expr_element(module, expr->var,
                        expr_gathered(module, expr_binary(module, OP_ADD, own, component)));
}

static enum CXChildVisitResult find_pointer(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                            CXClientData unused G_GNUC_UNUSED)
{
    bool is_source = cursor.kind == CXCursor_DeclRefExpr || cursor.kind == CXCursor_MemberRefExpr ||
                     cursor.kind == CXCursor_CXXThisExpr;
    Form form = form_of(type_of(cursor));

    return form == FORM_NUMBER                  ? CXChildVisit_Continue
           : is_source && form != FORM_FUNCTION ? CXChildVisit_Break
           : cursor.kind == CXCursor_CallExpr &&
                   clang_getCursorReferenced(cursor).kind != CXCursor_Constructor
               ? CXChildVisit_Break
               : CXChildVisit_Recurse;
}

typedef struct {
    const GArray *chain;
    CXCursor variable;
} Naming;

static enum CXChildVisitResult find_name(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                         CXClientData data)
{
    const Naming *naming = data;

    for (guint i = 0; i < naming->chain->len; i++) {
        if (cursor_contains(g_array_index(naming->chain, CXCursor, i), cursor)) {
            return CXChildVisit_Continue;
        }
    }
    return clang_equalCursors(usage_variable(cursor), naming->variable) ? CXChildVisit_Break
                                                                        : CXChildVisit_Recurse;
}

static enum CXChildVisitResult find_repeat(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                           CXClientData data)
{
    const Naming *naming = data;

    return cursor.kind == CXCursor_LabelStmt ||
                   (cursor_is_loop(cursor) &&
                    cursor_span(cursor).start <
                        cursor_span(g_array_index(naming->chain, CXCursor, 0)).start &&
                    cursor_contains(cursor, g_array_index(naming->chain, CXCursor, 0)) &&
                    !cursor_contains(cursor, naming->variable))
               ? CXChildVisit_Break
               : CXChildVisit_Recurse;
}

/* Whether a local variable owns the memory, was made from numbers alone, and is named only here. */
static bool is_temporary(const Region *region, const Mode *mode, const Storage *storage)
{
    CXCursor variable = storage->parent != NULL ? storage->parent->variable : clang_getNullCursor();
    Naming naming = { region->chain, clang_getCanonicalCursor(variable) };
    g_autoptr(GArray) holdings =
        variable.kind == CXCursor_VarDecl && clang_Cursor_hasVarDeclGlobalStorage(variable) == 0
            ? holdings_of(region->source->classes, type_of(variable))
            : NULL;
    bool is = false;

    for (guint i = 0; holdings != NULL && i < holdings->len; i++) {
        is |= g_array_index(holdings, Holding, i).offset == storage->parent_offset;
    }
    for (guint i = 0; i < mode->outputs->len; i++) {
        is &= ((const Output *)mode->outputs->pdata[i])->pointee != storage;
    }
    return is && clang_visitChildren(variable, find_pointer, NULL) == 0 &&
           clang_visitChildren(region->function, find_name, &naming) == 0 &&
           clang_visitChildren(region->function, find_repeat, &naming) == 0;
}

static bool is_declared_in(const Expr *expr, void *block)
{
    return expr->kind == EXPR_ELEMENT || (expr->var != NULL && block_declares(block, expr->var));
}

/* Keeps the array's pixel in variables. Returns false if `body` reads others, or none that it
 * wrote. */
static bool forward(Region *region, Mode *mode, Block *body, const Var *array)
{
    Module *module = region->module;
    Pixel pixel = { region, mode, array, module_list(module) };
    Block *stores = module_list(module);

    walk_exprs(body, add_subscript, &pixel);
    rewrite_exprs(module, body, at_same_pixel, &pixel);
    g_ptr_array_set_size(pixel.subscripts, 0);
    walk_exprs(body, add_subscript, &pixel);
    for (guint i = 0; i < pixel.subscripts->len; i++) {
        const Expr *subscript = pixel.subscripts->pdata[i];

        if (expr_difference(module, subscript, pixel.subscripts->pdata[0])->kind != EXPR_CONSTANT ||
            walk_expr(subscript, is_declared_in, body)) {
            return false;
        }
    }
    bool is_whole = true;
    Block *all = module_list(module);

    for (guint i = 0; i < pixel.subscripts->len; i++) {
        const Expr *element = expr_element(module, (Var *)array, pixel.subscripts->pdata[i]);
        Var *part = var_new(module, array->name, array->type);
        Block *trial = module_list(module);

        for (guint k = 0; k < body->len; k++) {
            block_add_copy(module, trial, body->pdata[k]);
        }
        block_replace_expr(module, trial, element, expr_var(module, part));
        if (block_assigns_surely(trial, part)) {
            is_whole &= !block_reads_first(trial, part);
            block_declare(module, all, part, block_reads_first(trial, part) ? element : NULL);
            block_assign(module, stores, element, expr_var(module, part));
            block_replace_expr(module, body, element, expr_var(module, part));
        }
    }
    g_ptr_array_set_size(pixel.subscripts, 0);
    walk_exprs(body, add_subscript, &pixel);
    g_ptr_array_extend(all, body, NULL, NULL);
    if (is_whole && pixel.subscripts->len == 0 && is_temporary(region, mode, storage_of(array))) {
        g_ptr_array_add(mode->unstored, (Var *)array);
    } else {
        g_ptr_array_extend(all, stores, NULL, NULL);
    }
    g_ptr_array_set_size(body, 0);
    g_ptr_array_extend(body, all, NULL, NULL);
    return true;
}

/* Lists the arrays that one nest stores to and a later one uses. Returns false if one shares none.
 */
static bool list_shared(Module *module, const Block *block, GPtrArray *shared)
{
    Block *earlier = module_list(module);
    bool ok = true;

    for (guint i = 0; i < block->len; i++) {
        g_autoptr(GPtrArray) used = block_free_vars(block_of(module, block->pdata[i]));
        bool shares = earlier->len == 0;

        if (!stmt_stores_images(module, block->pdata[i])) {
            continue;
        }
        for (guint k = 0; k < used->len; k++) {
            if (storage_of(used->pdata[k]) != NULL && storage_of(used->pdata[k])->is_host &&
                block_writes(earlier, used->pdata[k])) {
                shares = true;
                g_ptr_array_remove(shared, used->pdata[k]);
                g_ptr_array_add(shared, used->pdata[k]);
            }
        }
        ok &= shares;
        g_ptr_array_add(earlier, block->pdata[i]);
    }
    return ok && earlier->len > 1;
}

static guint count_uses(Module *module, const Block *block, const Var *array)
{
    Pixel pixel = { .array = array, .subscripts = module_list(module) };

    walk_exprs(block, add_subscript, &pixel);
    return pixel.subscripts->len;
}

bool fusion_join_nests(Region *region, Mode *mode)
{
    Module *module = region->module;
    Block *body = mode->function->body;
    GPtrArray *shared = module_list(module);
    Block *innermost = NULL;
    bool ok = mode->folds->len == 0 && list_shared(module, body, shared);

    while (ok && block_find_nest(module, body, NULL) == NULL) {
        innermost = fuse(region, mode, body);
        ok = innermost != NULL;
    }
    for (guint i = 0; ok && i < shared->len; i++) {
        ok = innermost != NULL &&
             count_uses(module, innermost, shared->pdata[i]) ==
                 count_uses(module, body, shared->pdata[i]) &&
             forward(region, mode, innermost, shared->pdata[i]);
    }
    return ok ? mode_run_passes(
                    region, mode,
                    (Pass[]){ PASS(evaluate_symbolically), PASS(dce), PASS(sink), END_OF_PASSES })
              : mode_refuse(region, mode, NOT_FUSED);
}
