/* Reads the JSON that describes methods, their types and their fields. */
#include "translators/cil/decompiler/metadata.h"

#include <jansson.h>
#include <string.h>

/* A struct with more members than this, or with structs nested more deeply, is not taken apart. */
#define MAX_LEAVES 256
#define MAX_NESTING 16

typedef struct {
    Metadata *metadata;
    bool is_valid;
} Reader;

static const char *keep(const Reader *reader, const char *text)
{
    return module_keep_name(reader->metadata->memory, text != NULL ? text : "");
}

/* Returns NULL for an index that the list does not have. */
static void *entry_of(Reader *reader, const GPtrArray *list, const json_t *index)
{
    json_int_t at = json_is_integer(index) ? json_integer_value(index) : -1;

    reader->is_valid &= at >= 0 && at < list->len;
    return reader->is_valid ? list->pdata[at] : NULL;
}

static const CilType *type_at(Reader *reader, const json_t *object, const char *key)
{
    return entry_of(reader, reader->metadata->types, json_object_get(object, key));
}

static const char *text_at(const Reader *reader, const json_t *object, const char *key)
{
    return keep(reader, json_string_value(json_object_get(object, key)));
}

static int count_at(const json_t *object, const char *key)
{
    json_int_t count = json_integer_value(json_object_get(object, key));

    return (int)CLAMP(count, 0, G_MAXINT);
}

static bool flag_at(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static GPtrArray *list_at(Reader *reader, const GPtrArray *list, const json_t *object,
                          const char *key)
{
    const json_t *indices = json_object_get(object, key);
    GPtrArray *entries = module_list(reader->metadata->memory);

    for (size_t i = 0; i < json_array_size(indices); i++) {
        g_ptr_array_add(entries, entry_of(reader, list, json_array_get(indices, i)));
    }
    return entries;
}

/* Returns the place of the text under `key` among `choices`, or their number. */
static guint choice_at(const Reader *reader, const json_t *object, const char *key,
                       const char *const *choices)
{
    const char *text = text_at(reader, object, key);
    guint index = 0;

    while (choices[index] != NULL && !g_str_equal(choices[index], text)) {
        index++;
    }
    return index;
}

static void read_type(Reader *reader, const json_t *object, void *entry)
{
    static const char *const kinds[] = { "void",   "number",  "struct", "array",
                                         "object", "pointer", NULL };
    CilType *type = entry;

    *type = (CilType){ .name = text_at(reader, object, "name"),
                       .kind = choice_at(reader, object, "kind", kinds),
                       .rank = count_at(object, "rank"),
                       .size_bytes = count_at(object, "size"),
                       .is_instance = flag_at(object, "instance"),
                       .fields = list_at(reader, reader->metadata->fields, object, "fields") };
    for (Type scalar = TYPE_BOOL; scalar < N_TYPES; scalar++) {
        type->scalar = g_str_equal(type_name(scalar), text_at(reader, object, "scalar"))
                           ? scalar
                           : type->scalar;
    }
    if (type->kind == KIND_ARRAY || type->kind == KIND_POINTER) {
        type->element = type_at(reader, object, "element");
    }
    reader->is_valid &= (type->kind == KIND_NUMBER) == (type->scalar != TYPE_VOID) &&
                        (type->kind == KIND_ARRAY) == (type->rank > 0);
}

static const CilField *field_if_any(Reader *reader, const json_t *object, const char *key)
{
    const json_t *index = json_object_get(object, key);

    return index != NULL ? entry_of(reader, reader->metadata->fields, index) : NULL;
}

/* Returns NULL if there is no such text. */
static const guint8 *bytes_at(const Reader *reader, const json_t *object, const char *key,
                              size_t *size_bytes)
{
    const char *base64 = json_string_value(json_object_get(object, key));
    g_autofree guchar *bytes = base64 != NULL ? g_base64_decode(base64, size_bytes) : NULL;

    return bytes != NULL ? memcpy(module_allocate(reader->metadata->memory, *size_bytes + 1), bytes,
                                  *size_bytes)
                         : NULL;
}

static void read_field(Reader *reader, const json_t *object, void *entry)
{
    CilField *field = entry;

    field->name = text_at(reader, object, "name");
    field->type = type_at(reader, object, "type");
    field->owner = type_at(reader, object, "owner");
    field->offset_bytes = count_at(object, "offset");
    field->is_static = flag_at(object, "static");
    field->is_per_thread = flag_at(object, "per_thread");
    field->carrier = field_if_any(reader, object, "carrier");
    field->data = bytes_at(reader, object, "data", &field->data_bytes);
}

static GHashTable *tokens_at(Reader *reader, const GPtrArray *list, const json_t *object,
                             const char *key)
{
    GHashTable *tokens = g_hash_table_new(NULL, NULL);
    const char *token = NULL;
    json_t *index = NULL;

    json_object_foreach (json_object_get(object, key), token, index) {
        g_hash_table_insert(tokens, GUINT_TO_POINTER(g_ascii_strtoull(token, NULL, 16)),
                            entry_of(reader, list, index));
    }
    return tokens;
}

static void read_method(Reader *reader, const json_t *object, void *entry)
{
    const Metadata *metadata = reader->metadata;
    CilMethod *method = entry;

    *method = (CilMethod){ .index = method->index,
                           .owner = type_at(reader, object, "owner"),
                           .name = text_at(reader, object, "name"),
                           .has_this = flag_at(object, "this"),
                           .is_virtual = flag_at(object, "virtual"),
                           .is_library = flag_at(object, "library"),
                           .only_throws = flag_at(object, "only_throws"),
                           .has_constant = json_is_integer(json_object_get(object, "constant")),
                           .constant = count_at(object, "constant"),
                           .has_handlers = json_is_integer(json_object_get(object, "handled")),
                           .handled_offset = (unsigned)count_at(object, "handled"),
                           .params = list_at(reader, metadata->types, object, "params"),
                           .names = module_list(metadata->memory),
                           .result = type_at(reader, object, "result"),
                           .locals = list_at(reader, metadata->types, object, "locals"),
                           .types = tokens_at(reader, metadata->types, object, "types"),
                           .fields = tokens_at(reader, metadata->fields, object, "fields"),
                           .methods = tokens_at(reader, metadata->methods, object, "methods") };
    for (guint i = 0; i < method->params->len; i++) {
        g_ptr_array_add(method->names,
                        (char *)keep(reader, json_string_value(json_array_get(
                                                 json_object_get(object, "names"), i))));
    }
    method->code = bytes_at(reader, object, "code", &method->size_bytes);
    reader->is_valid &=
        !method->has_constant || (method->result != NULL && method->result->kind == KIND_NUMBER);
    reader->is_valid &= method->params->len >= method->has_this;
}

/* Entries refer to one another, so all are there before any is read. */
static GPtrArray *allocate_all(Module *memory, const json_t *objects, size_t size_bytes)
{
    GPtrArray *list = module_list(memory);

    for (size_t i = 0; i < json_array_size(objects); i++) {
        g_ptr_array_add(list, module_allocate(memory, size_bytes));
    }
    return list;
}

static void read_all(Reader *reader, const json_t *objects, const GPtrArray *list,
                     void (*read)(Reader *, const json_t *, void *))
{
    for (guint i = 0; i < list->len; i++) {
        read(reader, json_array_get(objects, i), list->pdata[i]);
    }
}

static int count_leaves(CilType *type, int depth)
{
    int count = 0;

    for (guint i = 0;
         type->n_leaves == 0 && depth < MAX_NESTING && i < type->fields->len && count <= MAX_LEAVES;
         i++) {
        count +=
            count_leaves((CilType *)((const CilField *)type->fields->pdata[i])->type, depth + 1);
    }
    if (type->kind == KIND_STRUCT && (depth == MAX_NESTING || count > MAX_LEAVES)) {
        type->kind = KIND_OTHER;
    }
    type->n_leaves = type->kind != KIND_STRUCT ? 1 : MAX(type->n_leaves, MAX(count, 1));
    return type->n_leaves;
}

static void read_annotation(Reader *reader, const json_t *object, void *entry)
{
    *(CilAnnotation *)entry =
        (CilAnnotation){ text_at(reader, object, "text"), text_at(reader, object, "file"),
                         (unsigned)count_at(object, "line"), flag_at(object, "shared") };
}

static void read_dispatch(Reader *reader, const json_t *object, void *entry)
{
    const GPtrArray *methods = reader->metadata->methods;

    *(CilDispatch *)entry =
        (CilDispatch){ field_if_any(reader, object, "field"),
                       entry_of(reader, methods, json_object_get(object, "called")),
                       entry_of(reader, methods, json_object_get(object, "target")),
                       field_if_any(reader, object, "closure") };
}

static bool lies_in_carrier(const CilField *field)
{
    const CilField *carrier = field->carrier;

    return carrier->carrier == NULL && type_is_integer(carrier->type->scalar) &&
           field->type->kind == KIND_NUMBER && field->type->scalar != TYPE_BOOL &&
           field->offset_bytes >= carrier->offset_bytes &&
           (size_t)(field->offset_bytes - carrier->offset_bytes) + type_size(field->type->scalar) <=
               type_size(carrier->type->scalar);
}

static void read_document(Reader *reader, const json_t *document)
{
    static const char *const forms[] = { "for", "for2d", "local", "nest", NULL };
    Metadata *metadata = reader->metadata;
    const json_t *types = json_object_get(document, "types");
    const json_t *fields = json_object_get(document, "fields");
    const json_t *methods = json_object_get(document, "methods");
    const json_t *dispatches = json_object_get(document, "dispatches");
    const json_t *annotations = json_object_get(document, "annotations");

    metadata->types = allocate_all(metadata->memory, types, sizeof(CilType));
    metadata->fields = allocate_all(metadata->memory, fields, sizeof(CilField));
    metadata->methods = allocate_all(metadata->memory, methods, sizeof(CilMethod));
    for (guint i = 0; i < metadata->fields->len; i++) {
        ((CilField *)metadata->fields->pdata[i])->index = (int)i;
    }
    for (guint i = 0; i < metadata->methods->len; i++) {
        ((CilMethod *)metadata->methods->pdata[i])->index = (int)i;
    }
    read_all(reader, types, metadata->types, read_type);
    read_all(reader, fields, metadata->fields, read_field);
    read_all(reader, methods, metadata->methods, read_method);
    metadata->form = choice_at(reader, document, "form", forms);
    metadata->locals = metadata->form == FORM_LOCAL ? type_at(reader, document, "locals") : NULL;
    metadata->rounds_once = flag_at(document, "rounds_once");
    metadata->saturates = flag_at(document, "saturates");
    metadata->orders_zeros = flag_at(document, "orders_zeros");
    metadata->uses_work_item = flag_at(document, "work_item");
    metadata->dispatches = allocate_all(metadata->memory, dispatches, sizeof(CilDispatch));
    read_all(reader, dispatches, metadata->dispatches, read_dispatch);
    metadata->annotations = allocate_all(metadata->memory, annotations, sizeof(CilAnnotation));
    read_all(reader, annotations, metadata->annotations, read_annotation);
    reader->is_valid &= metadata->form <= FORM_NEST && metadata->methods->len > 0;
    for (guint i = 0; reader->is_valid && i < metadata->types->len; i++) {
        count_leaves(metadata->types->pdata[i], 0);
    }
    for (guint i = 0; reader->is_valid && i < metadata->fields->len; i++) {
        const CilField *field = metadata->fields->pdata[i];

        reader->is_valid = field->carrier == NULL || lies_in_carrier(field);
    }
}

Metadata *metadata_read(const char *json, GError **error)
{
    json_t *document = json_loads(json, 0, NULL);
    g_autoptr(Metadata) metadata = g_new0(Metadata, 1);
    Reader reader = { metadata, true };

    metadata->memory = module_new();
    read_document(&reader, document);
    json_decref(document);
    if (!reader.is_valid) {
        ir_fail(error, "the description of the method is not valid");
        return NULL;
    }
    return g_steal_pointer(&metadata);
}

void metadata_free(Metadata *metadata)
{
    if (metadata == NULL) {
        return;
    }
    for (guint i = 0; i < metadata->methods->len; i++) {
        const CilMethod *method = metadata->methods->pdata[i];

        g_hash_table_unref(method->types);
        g_hash_table_unref(method->fields);
        g_hash_table_unref(method->methods);
    }
    module_free(metadata->memory);
    g_free(metadata);
}

char *metadata_place(const Metadata *metadata, Position position)
{
    const CilMethod *method =
        metadata->methods->pdata[CLAMP(position.line, 1, metadata->methods->len) - 1];

    return g_strdup_printf("%s.%s, at IL_%04x", method->owner->name, method->name, position.column);
}
