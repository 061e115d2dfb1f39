/* Storage, pointers into it, and the loads and stores through those. */
#include "translators/image/storage/memory.h"

#include "translators/core/analysis/linear.h"

/* Past these, a pointer's alternatives become one, and its guesses are of storage alone. */
#define MAX_ALTERNATIVES 16
#define MAX_AIMS 32

/* Local objects are given addresses below all of the host's, with so much between them. */
#define LOCAL_GAP 4096

/* Each element of an array of so many pointers gets storage, in case its loop is unrolled. */
#define MAX_PLANES 8

#define KEY(offset) ((void *)(intptr_t)(offset))

static Storage *add_storage(Lowered *lowered, const char *label, CXType type, bool is_host)
{
    Storage *storage = module_allocate(lowered->module, sizeof *storage);

    g_ptr_array_add(lowered->storages, storage);
    *storage = (Storage){ .id = (int)lowered->storages->len,
                          .label = module_printf(lowered->module, "%s", label),
                          .type = type,
                          .aims = g_hash_table_new(NULL, NULL),
                          .names = g_hash_table_new(NULL, NULL),
                          .function = clang_getNullCursor(),
                          .is_host = is_host,
                          .variable = clang_getNullCursor() };
    return storage;
}

static Var *add_part(Module *module, Storage *storage, int part, const Expr *extent)
{
    Type type = part == PART_WHICH ? TYPE_I32 : part == PART_OFFSET ? TYPE_I64 : (Type)part;
    Origin *origin = module_allocate(module, sizeof *origin);

    *origin = (Origin){ storage, part, storage->label };
    storage->parts[part] = var_new_array(module, storage->label, type, extent);
    storage->parts[part]->origin = origin;
    return storage->parts[part];
}

Var *lowered_add_scratch(Lowered *lowered, const char *label, Type type, const Expr *count)
{
    Storage *storage = add_storage(lowered, label, (CXType){ .kind = CXType_Invalid }, true);

    storage->count = count;
    return add_part(lowered->module, storage, (int)type, NULL);
}

Storage *storage_new(Lowerer *lowerer, const char *label, CXType type, bool is_host)
{
    Storage *storage = add_storage(lowered_of(lowerer), label, type, is_host);
    g_autoptr(GArray) leaves = !is_host || form_of(type) == FORM_NUMBER
                                   ? classes_leaves(lowerer->source->classes, type, MAX_LEAVES)
                                   : NULL;

    for (guint i = 0; leaves != NULL && i < leaves->len; i++) {
        storage->types |= 1U << g_array_index(leaves, Leaf, i).type;
    }
    return storage;
}

const Storage *storage_of(const Var *array)
{
    return array->rank > 0 && array->origin != NULL ? ((const Origin *)array->origin)->storage
                                                    : NULL;
}

const char *storage_label(Module *module, const Storage *storage, int64_t offset)
{
    const char *field = g_hash_table_lookup(storage->names, KEY(offset));

    return field == NULL ? storage->label
           : g_str_equal(storage->label, "this")
               ? field
               : module_printf(module, "%s.%s", storage->label, field);
}

const Storage *storage_child(const Lowered *lowered, const Storage *storage, int64_t offset)
{
    for (guint i = 0; i < lowered->storages->len; i++) {
        const Storage *child = lowered->storages->pdata[i];

        if (child->parent == storage && child->parent_offset == offset) {
            return child;
        }
    }
    return NULL;
}

static void add_aim(Module *module, GPtrArray *aims, Storage *storage, int64_t hint)
{
    Aim own = { storage, aims->len < MAX_AIMS ? hint : NO_HINT };

    for (guint i = 0; i < aims->len; i++) {
        const Aim *aim = aims->pdata[i];

        if (aim->storage == storage && aim->hint == own.hint) {
            return;
        }
    }
    Aim *added = module_allocate(module, sizeof *added);

    *added = own;
    g_ptr_array_add(aims, added);
}

static void add_aims(Module *module, GPtrArray *aims, const GPtrArray *more)
{
    for (guint i = 0; more != NULL && i < more->len; i++) {
        const Aim *aim = more->pdata[i];

        add_aim(module, aims, aim->storage, aim->hint);
    }
}

static Pointer *pointer_copy(Lowerer *lowerer, const Pointer *pointer)
{
    Pointer *copy = module_allocate(lowerer->module, sizeof *copy);

    *copy = *pointer;
    return copy;
}

const Pointer *pointer_into(Lowerer *lowerer, Storage *storage)
{
    Module *module = lowerer->module;
    GPtrArray *aims = module_list(module);

    if (storage != NULL) {
        add_aim(module, aims, storage, 0);
    }
    return pointer_copy(
        lowerer,
        &(Pointer){ .which = expr_integer(module, TYPE_I32, storage != NULL ? storage->id : 0),
                    .offset = expr_i64(module, 0),
                    .aims = aims });
}

static const Pointer *pointer_moved(Lowerer *lowerer, const Pointer *pointer, const Expr *bytes)
{
    if (pointer == NULL || expr_is_integer(bytes, 0)) {
        return pointer;
    }
    Pointer *moved = pointer_copy(lowerer, pointer);
    GPtrArray *aims = module_list(lowerer->module);

    for (guint i = 0; i < pointer->aims->len; i++) {
        const Aim *aim = pointer->aims->pdata[i];

        add_aim(lowerer->module, aims, aim->storage,
                bytes->kind == EXPR_CONSTANT && aim->hint != NO_HINT
                    ? MAX(aim->hint + bytes->integer, NO_HINT)
                    : NO_HINT);
    }
    moved->aims = aims;
    moved->n_planes = 0;
    moved->offset = expr_binary(lowerer->module, OP_ADD, pointer->offset, bytes);
    moved->otherwise = pointer_moved(lowerer, pointer->otherwise, bytes);
    return moved;
}

const Pointer *pointer_at(Lowerer *lowerer, const Pointer *pointer, int64_t bytes)
{
    return pointer_moved(lowerer, pointer, expr_i64(lowerer->module, bytes));
}

static int64_t step_bytes(Value pointer)
{
    return MAX(clang_Type_getSizeOf(pointee_of(pointer.type)), 1);
}

const Pointer *pointer_decayed(Lowerer *lowerer, Value array)
{
    Pointer *first = pointer_copy(lowerer, array.pointer);

    first->n_planes = first->otherwise == NULL && clang_getArraySize(array.type) <= MAX_PLANES
                          ? clang_getArraySize(array.type)
                          : 0;
    return first;
}

const Pointer *pointer_advanced(Lowerer *lowerer, Value pointer, Op op, const Expr *count)
{
    Module *module = lowerer->module;
    int64_t size = step_bytes(pointer);
    const Expr *bytes = expr_binary(module, OP_MUL, expr_cast(module, TYPE_I64, count),
                                    expr_i64(module, op == OP_SUB ? -size : size));

    if (bytes->kind == EXPR_CONSTANT) {
        return pointer_moved(lowerer, pointer.pointer, bytes);
    }
    Pointer *moved =
        pointer_copy(lowerer, pointer_moved(lowerer, pointer.pointer,
                                            block_let(module, lowerer->block, "t", bytes)));
    GPtrArray *aims = module_list(module);

    for (int64_t i = 0; i < pointer.pointer->n_planes; i++) {
        add_aims(module, aims, pointer_at(lowerer, pointer.pointer, i * size)->aims);
    }
    moved->aims = pointer.pointer->n_planes > 0 ? aims : moved->aims;
    return moved;
}

/* Returns the same pointer without alternatives. */
static const Pointer *pointer_joined(Lowerer *lowerer, const Pointer *pointer)
{
    if (pointer->otherwise == NULL) {
        return pointer;
    }
    Module *module = lowerer->module;
    const Pointer *rest = pointer_joined(lowerer, pointer->otherwise);
    GPtrArray *aims = module_list(module);

    add_aims(module, aims, pointer->aims);
    add_aims(module, aims, rest->aims);
    return pointer_copy(lowerer, &(Pointer){ .which = expr_op(module, OP_SELECT, pointer->when,
                                                              pointer->which, rest->which),
                                             .offset = expr_op(module, OP_SELECT, pointer->when,
                                                               pointer->offset, rest->offset),
                                             .aims = aims });
}

static int count_alternatives(const Pointer *pointer)
{
    return pointer != NULL ? 1 + count_alternatives(pointer->otherwise) : 0;
}

const Pointer *pointer_choice(Lowerer *lowerer, const Expr *test, const Pointer *yes,
                              const Pointer *no)
{
    Pointer *first = pointer_copy(
        lowerer, count_alternatives(yes) > MAX_ALTERNATIVES ? pointer_joined(lowerer, yes) : yes);

    first->n_planes = 0;
    first->when =
        first->when != NULL ? expr_binary(lowerer->module, OP_AND, test, first->when) : test;
    first->otherwise =
        first->otherwise != NULL ? pointer_choice(lowerer, test, first->otherwise, no) : no;
    return first;
}

/* Returns the storage of each aim, once. */
static GPtrArray *storages_of(Module *module, const GPtrArray *aims)
{
    GPtrArray *storages = module_list(module);

    for (guint i = 0; i < aims->len; i++) {
        Storage *storage = ((const Aim *)aims->pdata[i])->storage;

        if (!g_ptr_array_find(storages, storage, NULL)) {
            g_ptr_array_add(storages, storage);
        }
    }
    return storages;
}

static const Expr *points_into(Module *module, const Pointer *pointer, int id)
{
    return expr_binary(module, OP_EQ, pointer->which, expr_integer(module, TYPE_I32, id));
}

static const Expr *start_of(Lowerer *lowerer, Storage *storage)
{
    if (!storage->is_host && storage->local_start == 0) {
        storage->local_start = lowered_of(lowerer)->least_start -=
            MAX(clang_Type_getSizeOf(storage->type), 0) + LOCAL_GAP;
    }
    if (!storage->is_host) {
        return expr_i64(lowerer->module, storage->local_start);
    }
    if (storage->start == NULL) {
        storage->start = var_new(lowerer->module, storage->label, TYPE_I64);
        g_ptr_array_add(lowered_of(lowerer)->function->params, storage->start);
    }
    return expr_var(lowerer->module, storage->start);
}

static const Expr *start_of_any(Lowerer *lowerer, const Pointer *pointer)
{
    Module *module = lowerer->module;
    const GPtrArray *storages = storages_of(module, pointer->aims);
    const Expr *start = expr_i64(module, 0);

    for (guint i = 0; i < storages->len; i++) {
        Storage *storage = storages->pdata[i];

        start = expr_op(module, OP_SELECT, points_into(module, pointer, storage->id),
                        start_of(lowerer, storage), start);
    }
    return start;
}

static const Expr *pointer_address(Lowerer *lowerer, const Pointer *pointer)
{
    pointer = pointer_joined(lowerer, pointer);
    return expr_binary(lowerer->module, OP_ADD, start_of_any(lowerer, pointer), pointer->offset);
}

const Expr *pointers_compared(Lowerer *lowerer, Op op, Value a, Value b)
{
    Module *module = lowerer->module;
    const Expr *first = pointer_address(lowerer, a.pointer);
    const Expr *result = expr_binary(module, op, first, pointer_address(lowerer, b.pointer));

    return op == OP_SUB ? expr_binary(module, OP_DIV, result, expr_i64(module, step_bytes(a)))
                        : result;
}

const Expr *pointer_is_set(Lowerer *lowerer, const Pointer *pointer)
{
    return expr_cast(lowerer->module, TYPE_BOOL,
                     start_of_any(lowerer, pointer_joined(lowerer, pointer)));
}

const Aim *pointer_only_aim(const Pointer *pointer)
{
    return pointer->otherwise == NULL && pointer->aims->len == 1 ? pointer->aims->pdata[0] : NULL;
}

const Pointer *pointer_to_member(Lowerer *lowerer, const Pointer *owner, CXCursor field,
                                 int64_t offset)
{
    const Pointer *pointer = pointer_at(lowerer, owner, offset);
    const Aim *aim = pointer_only_aim(pointer);
    g_autofree char *name = cursor_name(field);

    if (aim != NULL && *name != '\0' && !g_str_has_prefix(name, "_M_") &&
        !g_str_has_prefix(name, "__")) {
        g_hash_table_insert(aim->storage->names, KEY(aim->hint), (char *)g_intern_string(name));
    }
    return pointer;
}

static Var *part_of(Lowerer *lowerer, Storage *storage, int part)
{
    int64_t unit = (int64_t)(part >= N_TYPES ? sizeof(void *) : type_size((Type)part));
    long long size = clang_Type_getSizeOf(storage->type);

    return storage->parts[part] != NULL
               ? storage->parts[part]
               : add_part(lowerer->module, storage, part,
                          storage->is_host
                              ? NULL
                              : expr_i64(lowerer->module, MAX((size + unit - 1) / unit, 1)));
}

static void move_in(Lowerer *lowerer, Storage *storage, const Expr *offset, int part,
                    const Expr *value, bool is_store)
{
    const Expr *element = expr_element(lowerer->module, part_of(lowerer, storage, part), offset);

    if (storage->is_string) {
        unsupported(lowerer, "a string is not translated");
    } else if (storage->types != 0 &&
               !(storage->types & (1U << (part < N_TYPES ? part : TYPE_VOID)))) {
        unsupported(lowerer, "'%s' is used as another type than it has", storage->label);
    } else if (is_store && storage->is_frozen) {
        unsupported(lowerer, "it changes '%s', a lambda that was made before it", storage->label);
    } else {
        block_assign(lowerer->module, lowerer->block, is_store ? element : value,
                     is_store ? value : element);
    }
}

/* Stores `value`, or loads into it, with a branch for each storage that may be meant. */
static void move(Lowerer *lowerer, const Pointer *pointer, int part, const Expr *value,
                 bool is_store)
{
    Module *module = lowerer->module;
    Block *outer = lowerer->block;
    Block *rest = outer;

    for (; pointer != NULL; pointer = pointer->otherwise) {
        const GPtrArray *storages = storages_of(module, pointer->aims);
        const Stmt *alternative =
            pointer->when != NULL ? block_if(module, rest, pointer->when) : NULL;
        Block *block = alternative != NULL ? alternative->body : rest;

        rest = alternative != NULL ? alternative->otherwise : NULL;
        lowerer->block = block;
        for (guint i = 0; i < storages->len; i++) {
            Storage *storage = storages->pdata[i];
            const Stmt *branch =
                i + 1 < storages->len
                    ? block_if(module, block, points_into(module, pointer, storage->id))
                    : NULL;

            lowerer->block = branch != NULL ? branch->body : block;
            move_in(lowerer, storage, pointer->offset, part, value, is_store);
            block = branch != NULL ? branch->otherwise : block;
        }
        if (storages->len == 0) {
            unsupported(lowerer, "it follows a pointer that cannot be traced to an array");
        }
    }
    lowerer->block = outer;
}

static const Expr *load(Lowerer *lowerer, const Pointer *from, int part, Type type)
{
    const Expr *value = expr_var(lowerer->module, var_new(lowerer->module, "t", type));

    move(lowerer, from, part, value, false);
    return value;
}

const Expr *load_number(Lowerer *lowerer, const Pointer *from, Type type)
{
    return load(lowerer, from, (int)type, type);
}

void store_number(Lowerer *lowerer, const Pointer *to, const Expr *value)
{
    move(lowerer, to, (int)value->type, value, true);
}

/* What a pointer of the host's points to is storage of its own, until the run time finds overlap.
 */
static GPtrArray *aims_at(Lowerer *lowerer, Storage *storage, int64_t offset, bool is_load)
{
    GPtrArray *aims = g_hash_table_lookup(storage->aims, KEY(offset));

    if (aims == NULL) {
        aims = module_list(lowerer->module);
        g_hash_table_insert(storage->aims, KEY(offset), aims);
    }
    if (is_load && storage->is_host && offset != NO_HINT &&
        storage_child(lowered_of(lowerer), storage, offset) == NULL) {
        Storage *child = storage_new(lowerer, storage_label(lowerer->module, storage, offset),
                                     (CXType){ .kind = CXType_Invalid }, true);

        child->parent = storage;
        child->parent_offset = offset;
        add_aim(lowerer->module, aims, child, 0);
    }
    return aims;
}

/* An entry of the host's table is taken to point into the same storage as the first one does. */
static void gather_aims(Lowerer *lowerer, const Aim *place, int64_t field, GPtrArray *aims)
{
    Storage *storage = place->storage;

    if (storage->is_host && place->hint == NO_HINT && field >= 0) {
        add_aims(lowerer->module, aims, aims_at(lowerer, storage, field, true));
    }

    add_aims(lowerer->module, aims, aims_at(lowerer, storage, place->hint, true));
    add_aims(lowerer->module, aims, g_hash_table_lookup(storage->aims, KEY(NO_HINT)));
    for (int64_t offset = 0; place->hint == NO_HINT && offset < clang_Type_getSizeOf(storage->type);
         offset += (int64_t)sizeof(void *)) {
        add_aims(lowerer->module, aims, g_hash_table_lookup(storage->aims, KEY(offset)));
    }
}

const Pointer *load_pointer(Lowerer *lowerer, const Pointer *from)
{
    Module *module = lowerer->module;
    const GPtrArray *places = pointer_joined(lowerer, from)->aims;
    GPtrArray *aims = module_list(module);
    Pointer *pointer = pointer_copy(lowerer, &(Pointer){ .aims = aims });
    bool is_of_host = false;

    for (guint i = 0; i < places->len; i++) {
        gather_aims(lowerer, places->pdata[i], linear_of(module, from->offset).constant, aims);
        is_of_host |= ((const Aim *)places->pdata[i])->storage->is_host;
    }
    pointer->which = load(lowerer, from, PART_WHICH, TYPE_I32);
    pointer->offset = load(lowerer, from, PART_OFFSET, TYPE_I64);

    const GPtrArray *storages = storages_of(module, aims);
    const Expr *is_foreseen = points_into(module, pointer, 0);
    Block *outer = lowerer->block;

    for (guint i = 0; i < storages->len; i++) {
        is_foreseen =
            expr_binary(module, OP_OR, is_foreseen,
                        points_into(module, pointer, ((const Storage *)storages->pdata[i])->id));
    }
    lowerer->block = block_if(module, outer, expr_not(module, is_foreseen))->body;
    unsupported(lowerer, is_of_host && storages->len == 0
                             ? "it reads a pointer from an array"
                             : "a pointer changes from one array to another");
    lowerer->block = outer;
    return pointer;
}

void store_pointer(Lowerer *lowerer, const Pointer *to, const Pointer *value)
{
    const GPtrArray *places = pointer_joined(lowerer, to)->aims;

    value = pointer_joined(lowerer, value);
    for (guint i = 0; i < places->len; i++) {
        const Aim *place = places->pdata[i];

        add_aims(lowerer->module, aims_at(lowerer, place->storage, place->hint, false),
                 value->aims);
    }
    move(lowerer, to, PART_WHICH, value->which, true);
    move(lowerer, to, PART_OFFSET, value->offset, true);
}
