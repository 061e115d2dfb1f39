/*
 * Makes scalars of the elements whose subscripts have become constants.
 *
 *     before:  let pixel: f32[4]; set pixel[8] = image[16]         with `image` the host's
 *     after:   let pixel_b; set pixel_b = image_width              with `image_width` a parameter
 *
 * What the host has and the code only reads is an input. What the code also assigns is a variable
 * that starts as the input and, unless it is dead, ends as an output.
 */
#include "translators/image/regions/region.h"

#include "translators/clang/usage.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/walk.h"
#include "translators/frontend/analysis/liveness.h"

/* A kernel's arguments are limited. Past this many, real numbers stay in their arrays. */
#define MAX_INPUTS 80

#define KEY(offset) ((void *)(intptr_t)(offset))

typedef struct {
    bool has_loose_reads; /* whose subscripts are no constants */
    bool has_loose_stores;
    GHashTable *stored;  /* by offset */
    GHashTable *scalars; /* by offset: the Expr that has taken the element's place */
    Block *declarations;
} Uses;

typedef struct {
    Region *region;
    GHashTable *uses; /* by array */
    Block *prologue;
    Block *epilogue;
} Splitting;

static void uses_free(void *data)
{
    Uses *uses = data;

    g_hash_table_unref(uses->stored);
    g_hash_table_unref(uses->scalars);
    g_free(uses);
}

/* Returns NULL unless it is an element of some storage. */
static Uses *uses_of(const Splitting *splitting, const Expr *expr)
{
    if (expr == NULL || expr->kind != EXPR_ELEMENT || storage_of(expr->var) == NULL) {
        return NULL;
    }
    Uses *uses = g_hash_table_lookup(splitting->uses, expr->var);

    if (uses == NULL) {
        uses = g_new0(Uses, 1);
        uses->stored = g_hash_table_new(NULL, NULL);
        uses->scalars = g_hash_table_new(NULL, NULL);
        uses->declarations = module_list(splitting->region->module);
        g_hash_table_insert(splitting->uses, expr->var, uses);
    }
    return uses;
}

static bool note_element(const Expr *expr, void *splitting)
{
    Uses *uses = uses_of(splitting, expr);

    if (uses != NULL) {
        uses->has_loose_reads |= expr->operands[0]->kind != EXPR_CONSTANT;
    }
    return false;
}

static bool note_statement(Stmt *stmt, void *splitting)
{
    Uses *uses = uses_of(splitting, stmt->target);

    if (uses != NULL) {
        uses->has_loose_stores |= stmt->target->operands[0]->kind != EXPR_CONSTANT;
        g_hash_table_add(uses->stored, KEY(stmt->target->operands[0]->integer));
    }
    return walk_own_exprs(stmt, note_element, splitting);
}

static void give_label(Module *module, Var *scalar, const char *label)
{
    Origin *origin = module_allocate(module, sizeof *origin);

    origin->label = label;
    scalar->origin = origin;
}

static Cell *cell_new(Module *module, const Storage *storage, int64_t offset, int part)
{
    Cell *cell = module_allocate(module, sizeof *cell);

    *cell = (Cell){ storage, offset, part, NULL };
    return cell;
}

/* A pointer of the host's points at the start of its own storage. */
static const Expr *input_for(Region *region, const Storage *storage, int64_t offset, int part)
{
    Module *module = region->module;
    const Storage *child = storage_child(region->lowered, storage, offset);

    if (part >= N_TYPES) {
        return part == PART_OFFSET ? expr_i64(module, 0)
                                   : expr_integer(module, TYPE_I32, child != NULL ? child->id : -1);
    }
    for (guint i = 0; i < region->inputs->len; i++) {
        const Cell *cell = region->inputs->pdata[i];

        if (cell->storage == storage && cell->offset == offset && cell->part == part) {
            return expr_var(module, cell->var);
        }
    }
    Cell *cell = cell_new(module, storage, offset, part);

    cell->var = var_new(module, storage_label(module, storage, offset), (Type)part);
    give_label(module, cell->var, storage_label(module, storage, offset));
    g_ptr_array_add(region->inputs, cell);
    g_ptr_array_add(region->lowered->function->params, cell->var);
    return expr_var(module, cell->var);
}

static bool is_dead_after(const Region *region, CXCursor variable)
{
    CXType type = type_of(variable);

    if (form_of(pointee_of(type)) == FORM_NUMBER &&
        usage_is_array_of(region->function, region->statement, variable)) {
        return true;
    }
    return (variable.kind == CXCursor_ParmDecl || variable.kind == CXCursor_VarDecl) &&
           !is_reference(type) &&
           (form_of(type) != FORM_CLASS || clang_isPODType(type) ||
            !class_defines(type, SPECIAL_DESTRUCTOR)) &&
           !(usage_in_cpp(region->function, region->statement, variable) &
             (USE_ADDRESSED | USE_LENT)) &&
           !liveness_is_live_after(region->source->scopes, region->function, region->statement,
                                   variable);
}

static const Expr *variable_for(const Splitting *splitting, const Storage *storage, int64_t offset,
                                int part)
{
    Region *region = splitting->region;
    Module *module = region->module;
    const char *label = storage_label(module, storage, offset);
    const Expr *variable =
        block_let(module, splitting->prologue, label, input_for(region, storage, offset, part));

    if (storage->address == NULL || storage->is_global || clang_Cursor_isNull(storage->variable) ||
        !is_dead_after(region, storage->variable)) {
        Cell *cell = cell_new(module, storage, offset, part);

        cell->var = var_new_array(module, label, variable->type, expr_i64(module, 1));
        g_hash_table_insert(region->outputs, cell->var, cell);
        block_assign(module, splitting->epilogue,
                     expr_element(module, cell->var, expr_i64(module, 0)), variable);
    }
    give_label(module, variable->var, label);
    return variable;
}

static const Expr *scalar_for(const Splitting *splitting, Uses *uses, const Expr *element)
{
    Region *region = splitting->region;
    Module *module = region->module;
    const Storage *storage = storage_of(element->var);
    int64_t offset = element->operands[0]->integer;
    int part = ((const Origin *)element->var->origin)->part;

    if (storage->is_host && !g_hash_table_contains(uses->stored, KEY(offset))) {
        return region->inputs->len < MAX_INPUTS || !type_is_real(element->type)
                   ? input_for(region, storage, offset, part)
                   : NULL;
    }
    if (uses->has_loose_reads) {
        return NULL;
    }
    if (storage->is_host) {
        return variable_for(splitting, storage, offset, part);
    }
    const char *label = storage_label(module, storage, offset);
    Var *scalar = var_new(module, label, element->type);

    block_declare(module, uses->declarations, scalar, NULL);
    give_label(module, scalar, label);
    return expr_var(module, scalar);
}

static const Expr *split_element(Module *module G_GNUC_UNUSED, const Expr *expr, void *splitting)
{
    Uses *uses = uses_of(splitting, expr);

    if (uses == NULL || uses->has_loose_stores || expr->operands[0]->kind != EXPR_CONSTANT) {
        return expr;
    }
    void *key = KEY(expr->operands[0]->integer);

    if (!g_hash_table_contains(uses->scalars, key)) {
        g_hash_table_insert(uses->scalars, key, (Expr *)scalar_for(splitting, uses, expr));
    }
    const Expr *scalar = g_hash_table_lookup(uses->scalars, key);

    return scalar != NULL ? scalar : expr;
}

static void declare_scalars(const Splitting *splitting, Block *block)
{
    for (guint i = block->len; i-- > 0;) {
        const Stmt *stmt = block->pdata[i];
        const Uses *uses =
            stmt->kind == STMT_DECLARE ? g_hash_table_lookup(splitting->uses, stmt->var) : NULL;

        declare_scalars(splitting, stmt->body);
        declare_scalars(splitting, stmt->otherwise);
        if (uses != NULL && uses->declarations->len > 0) {
            block_replace(block, i, uses->declarations);
        }
    }
}

bool scalars_split(Region *region)
{
    Module *module = region->module;
    Block *body = module_entry(module)->body;
    g_autoptr(GHashTable) uses = g_hash_table_new_full(NULL, NULL, NULL, uses_free);
    Splitting splitting = { region, uses, module_list(module), module_list(module) };

    walk_stmts(body, note_statement, &splitting);
    if (!rewrite_exprs(module, body, split_element, &splitting)) {
        return false;
    }
    declare_scalars(&splitting, body);
    for (guint i = 0; i < splitting.prologue->len; i++) {
        g_ptr_array_insert(body, (gint)i, splitting.prologue->pdata[i]);
    }
    g_ptr_array_extend(body, splitting.epilogue, NULL, NULL);
    return true;
}
