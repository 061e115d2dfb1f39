/* Has the front end lower a statement to storage. */
#include "translators/image/storage/memory.h"

#include "translators/core/cfg/jumps.h"

char *cursor_place(CXCursor cursor)
{
    Span span = cursor_span(cursor);
    g_autofree char *path = string_take(clang_getFileName(span.file));
    g_autofree char *name = g_path_get_basename(path);

    return g_strdup_printf("%s:%u", name, span.line);
}

Unsupported *lowered_add_unsupported(Lowered *lowered, Block *block, const char *place,
                                     const char *reason)
{
    Module *module = lowered->module;
    Unsupported *added = module_allocate(module, sizeof *added);

    *added = (Unsupported){ var_new_array(module, "unsupported", TYPE_I32, expr_i64(module, 1)),
                            place, reason, false };
    g_hash_table_insert(lowered->unsupported, added->array, added);
    block_assign(module, block, expr_element(module, added->array, expr_i64(module, 0)),
                 expr_integer(module, TYPE_I32, 1));
    return added;
}

const Unsupported *lowered_unsupported(const Lowered *lowered, const Stmt *stmt)
{
    return stmt->target != NULL ? g_hash_table_lookup(lowered->unsupported, stmt->target->var)
                                : NULL;
}

static void refuse(Lowerer *lowerer, const char *reason, bool needs_caller)
{
    g_autofree char *place = cursor_place(lowerer->place);

    lowered_add_unsupported(lowered_of(lowerer), lowerer->block,
                            module_printf(lowerer->module, "%s", place),
                            module_printf(lowerer->module, "%s", reason))
        ->needs_caller = needs_caller;
}

static const Expr *load(Lowerer *lowerer, Value place)
{
    return load_number(lowerer, place.pointer, number_type(place.type));
}

static void store(Lowerer *lowerer, Value place, const Expr *number)
{
    store_number(lowerer, place.pointer, number);
}

static const Pointer *load_any_pointer(Lowerer *lowerer, const Pointer *from,
                                       CXType type G_GNUC_UNUSED)
{
    return load_pointer(lowerer, from);
}

static const Expr *may_overlap(Lowerer *lowerer, const Pointer *a, const Pointer *b)
{
    return a->otherwise == NULL && b->otherwise == NULL
               ? expr_binary(lowerer->module, OP_EQ, a->which, b->which)
               : expr_integer(lowerer->module, TYPE_BOOL, true);
}

/* The class of a host's object is known if it is a variable, and not what one refers to. */
static bool find_referent(const Pointer *pointer, Referent *referent)
{
    const Aim *aim = pointer_only_aim(pointer);

    if (aim != NULL) {
        const Storage *storage = aim->storage;
        bool is_whole = aim->hint == 0 &&
                        (!storage->is_host || type_of(storage->variable).kind == CXType_Record);

        *referent = (Referent){ is_whole ? storage->type : (CXType){ .kind = CXType_Invalid },
                                storage->function, !storage->is_host };
    }
    return aim != NULL;
}

static const Representation as_storage = {
    .refuse = refuse,
    .declare = storage_declare,
    .find = storage_find,
    .temporary = storage_temporary,
    .pointer_to = storage_pointer_to,
    .decay = pointer_decayed,
    .advance = pointer_advanced,
    .member = pointer_to_member,
    .choose = pointer_choice,
    .compare = pointers_compared,
    .is_set = pointer_is_set,
    .load_number = load,
    .store_number = store,
    .load_pointer = load_any_pointer,
    .store_pointer = store_pointer,
    .copy = storage_copy,
    .clear = storage_clear,
    .self = storage_self,
    .may_overlap = may_overlap,
    .referent = find_referent,
};

/* A pointer that a function returns may be made of variables that only one of its branches
 * declares. */
static void remove_declarations(Module *module, Block *block)
{
    for (guint i = block->len; i-- > 0;) {
        Stmt *stmt = block->pdata[i];

        remove_declarations(module, stmt->body);
        remove_declarations(module, stmt->otherwise);
        if (stmt->kind == STMT_DECLARE && !stmt_undeclare(module, stmt)) {
            g_ptr_array_remove_index(block, i);
        }
    }
}

Lowered *lowered_new(const Source *source, CXCursor function, const GArray *statements)
{
    CXCursor statement = g_array_index(statements, CXCursor, 0);
    Module *module = module_new();
    Lowered *lowered = module_allocate(module, sizeof *lowered);
    g_autofree char *place = cursor_place(statement);

    *lowered = (Lowered){ .module = module,
                          .function = function_new(module, FUNCTION_HOST, "nest", TYPE_VOID),
                          .storages = module_list(module),
                          .roots = g_hash_table_new(g_str_hash, g_str_equal),
                          .unsupported = g_hash_table_new(NULL, NULL),
                          .place = module_printf(module, "%s", place) };
    Block *body = lowered->function->body;
    g_autoptr(Lowerer) lowerer =
        lowerer_new(&as_storage, source, module, lowered->function, function, statement);

    g_ptr_array_add(module->functions, lowered->function);
    module->has_implicit_vars = true;
    lowerer->context = lowered;
    for (guint i = 0; i < statements->len; i++) {
        lower_statement(lowerer, g_array_index(statements, CXCursor, i));
    }
    if (lowerer->has_given_up) {
        g_ptr_array_set_size(body, 0);
        lowered_add_unsupported(lowered, body, lowered->place, TOO_LARGE);
    }
    remove_declarations(module, body);
    block_expand_switches(module, body);
    remove_declarations(module, body);
    declare_variables(lowered);
    return lowered;
}

void lowered_free(Lowered *lowered)
{
    for (guint i = 0; i < lowered->storages->len; i++) {
        const Storage *storage = lowered->storages->pdata[i];

        g_hash_table_unref(storage->aims);
        g_hash_table_unref(storage->names);
    }
    g_hash_table_unref(lowered->roots);
    g_hash_table_unref(lowered->unsupported);
    module_free(lowered->module);
}
