/* Owns the IR's nodes and names. */
#include "translators/core/ir/ir.h"

#include <string.h>

G_DEFINE_QUARK(breakeven - ir - error, ir_error)

bool ir_fail(GError **error, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(IR_ERROR, 0, format, args));
    va_end(args);
    return false;
}

Module *module_new(void)
{
    Module *module = g_new0(Module, 1);

    module->allocations = g_ptr_array_new_with_free_func(g_free);
    module->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    module->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    module->functions = module_list(module);
    return module;
}

void module_free(Module *module)
{
    if (module == NULL) {
        return;
    }
    g_ptr_array_unref(module->allocations);
    g_ptr_array_unref(module->lists);
    g_hash_table_unref(module->names);
    g_free(module);
}

void *module_allocate(Module *module, size_t size_bytes)
{
    void *memory = g_malloc0(size_bytes);

    g_ptr_array_add(module->allocations, memory);
    return memory;
}

GPtrArray *module_list(Module *module)
{
    GPtrArray *list = g_ptr_array_new();

    g_ptr_array_add(module->lists, list);
    return list;
}

const char *module_printf(Module *module, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    return memcpy(module_allocate(module, strlen(text) + 1), text, strlen(text) + 1);
}

const char *module_keep_name(Module *module, const char *name)
{
    char *kept = g_hash_table_lookup(module->names, name);

    if (kept == NULL) {
        kept = g_strdup(name);
        g_hash_table_add(module->names, kept);
    }
    return kept;
}

const char *module_fresh_name(Module *module, const char *hint)
{
    /* Names that start with '_' belong to the compilers that will read what we emit. */
    g_autofree char *base = g_strconcat(g_ascii_isalpha(*hint) ? "" : "v", hint, NULL);

    g_strcanon(base, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    g_autoptr(GString) name = g_string_new(base);
    for (guint number = 2; g_hash_table_contains(module->names, name->str);
         number = number < 100 ? number + 1 : MAX(number + 1, g_hash_table_size(module->names))) {
        g_string_printf(name, "%s%u", base, number);
    }
    return module_keep_name(module, name->str);
}

Function *module_entry(const Module *module)
{
    return module->functions->pdata[module->functions->len - 1];
}

Function *function_new(Module *module, FunctionKind kind, const char *hint, Type result)
{
    Function *function = module_allocate(module, sizeof *function);

    *function = (Function){ module_fresh_name(module, hint), kind, result, module_list(module),
                            module_list(module) };
    return function;
}

Var *var_new(Module *module, const char *hint, Type type)
{
    Var *var = module_allocate(module, sizeof *var);

    var->name = module_fresh_name(module, hint);
    var->type = type;
    return var;
}

Var *var_new_array(Module *module, const char *hint, Type type, const Expr *extent)
{
    Var *var = var_new(module, hint, type);

    var->rank = 1;
    var->extents[0] = extent;
    return var;
}

Stmt *block_add(Module *module, Block *block, StmtKind kind)
{
    Stmt *stmt = module_allocate(module, sizeof *stmt);

    stmt->kind = kind;
    stmt->position = module->position;
    stmt->body = module_list(module);
    stmt->otherwise = module_list(module);
    stmt->reductions = module_list(module);
    g_ptr_array_add(block, stmt);
    return stmt;
}
