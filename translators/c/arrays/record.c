/*
 * Lowers structs. The IR has none, so memory that holds structs is seen as one flat array for each
 * type of scalar in them, all over the same bytes. No two of those ever meet at a byte, so analyses
 * can take them for separate arrays, and the layout in memory stays C's.
 */
#include "translators/c/arrays/frame.h"

/* Longer arrays within a struct are copied by a loop. */
#define MAX_UNROLLED 4
#define MAX_RUNS 1024

/* Scalars in a row, within a struct. */
typedef struct {
    Type type; /* void for pointers */
    int64_t offset_bytes;
    int64_t count;
} Run;

typedef struct {
    Frame *frame;
    CXCursor where;
    int64_t offset_bytes;
    GArray *runs;
} Layout;

static void lay_out(Layout layout, CXType type);

static enum CXVisitorResult lay_out_field(CXCursor field, CXClientData data)
{
    Layout layout = *(const Layout *)data;

    if (!member_is_plain(field)) {
        refuse(layout.frame, layout.where,
               "a union, a bit-field or an unnamed struct is not translated");
        return CXVisit_Break;
    }
    layout.offset_bytes += clang_Cursor_getOffsetOfField(field) / 8;
    lay_out(layout, clang_getCursorType(field));
    return CXVisit_Continue;
}

static void lay_out(Layout layout, CXType type)
{
    int64_t count = 1;

    for (type = clang_getCanonicalType(type); type.kind == CXType_ConstantArray;
         type = clang_getArrayElementType(type)) {
        count *= clang_getArraySize(type);
    }
    int64_t size_bytes = clang_Type_getSizeOf(type);

    if (type.kind != CXType_Record) {
        Run run = { type.kind == CXType_Pointer ? TYPE_VOID
                                                : lower_type(layout.frame, layout.where, type),
                    layout.offset_bytes, count };

        g_array_append_val(layout.runs, run);
        return;
    }
    for (int64_t i = 0; i < count && layout.frame->lowering->refusal == NULL;
         i++, layout.offset_bytes += size_bytes) {
        clang_Type_visitFields(type, lay_out_field, &layout);
        if (layout.runs->len > MAX_RUNS) {
            refuse(layout.frame, layout.where, "a struct may have only %d members in all",
                   MAX_RUNS);
        }
    }
}

static GArray *runs_of(Frame *frame, CXType type)
{
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(Run));

    lay_out((Layout){ frame, frame->body, 0, runs }, type);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = &g_array_index(runs, Run, i);
        int64_t size_bytes = (int64_t)MAX(type_size(run->type), 1);

        if (run->offset_bytes % size_bytes != 0 || clang_Type_getSizeOf(type) % size_bytes != 0) {
            refuse(frame, frame->body, "a packed struct is not translated");
        }
    }
    return runs;
}

static enum CXVisitorResult find_pointer(CXCursor field, CXClientData found)
{
    *(bool *)found |=
        declares_pointer(field) || type_holds_pointers(cursor_declarator(field).element);
    return CXVisit_Continue;
}

bool type_holds_pointers(CXType type)
{
    bool found = false;

    if (type.kind == CXType_Record) {
        clang_Type_visitFields(type, find_pointer, &found);
    }
    return found;
}

View record_view(Frame *frame, const char *name, CXType type, View shape)
{
    Module *module = frame->module;
    g_autoptr(GArray) runs = runs_of(frame, type);

    if (shape.rank == 0) { /* a single struct is like what a pointer to it points to */
        shape = (View){ .rank = 1,
                        .extents = { expr_i64(module, 1) },
                        .depth = 1,
                        .subscripts = { expr_i64(module, 0) } };
    }
    shape.record = module_allocate(module, sizeof *shape.record);
    shape.item_bytes = clang_Type_getSizeOf(type);
    shape.base = expr_i64(module, 0);
    for (guint i = 0; i < runs->len; i++) {
        Type own = g_array_index(runs, Run, i).type;

        if (own != TYPE_VOID && shape.record->arrays[own] == NULL) {
            const Expr *each = expr_i64(module, shape.item_bytes / (int64_t)type_size(own));

            shape.array = shape.record->arrays[own] = var_new_array(
                module, name, own,
                shape.extents[0] != NULL
                    ? expr_binary(module, OP_MUL,
                                  expr_offset(module, shape.rank, shape.extents, 1, shape.extents),
                                  each)
                    : NULL);
        }
    }
    return shape.array != NULL ? shape
                               : refuse_view(frame, frame->body,
                                             "a struct without numbers in it is not translated");
}

void record_list_arrays(const Record *record, GPtrArray *list)
{
    for (Type type = 0; type < N_TYPES; type++) {
        if (record->arrays[type] != NULL) {
            g_ptr_array_add(list, record->arrays[type]);
        }
    }
}

View record_declare(Frame *frame, const char *name, CXType type, View shape)
{
    View view = record_view(frame, name, type, shape);
    GPtrArray *arrays = module_list(frame->module);

    if (view.record != NULL) {
        record_list_arrays(view.record, arrays);
    }
    for (guint i = 0; i < arrays->len; i++) {
        block_declare(frame->module, frame->lowerer->block, arrays->pdata[i], NULL);
    }
    return view;
}

/* Returns the scalars of one type from `offset_bytes` into the struct at `view` on. */
static View scalars_at(Frame *frame, const View *view, Type type, int64_t offset_bytes)
{
    Module *module = frame->module;

    if (view->record == NULL || view->record->arrays[type] == NULL) {
        View refused =
            refuse_view(frame, frame->body, "an array is read as another type than its own");

        refused.base = refused.subscripts[0];
        return refused;
    }
    const Expr *bytes =
        expr_binary(module, OP_ADD, view_offset(frame, view), expr_i64(module, offset_bytes));

    return (View){ .array = view->record->arrays[type],
                   .base = expr_divide_exactly(module, bytes, (int64_t)type_size(type)),
                   .rank = 1,
                   .depth = 1,
                   .subscripts = { expr_i64(module, 0) } };
}

static const Expr *scalar_at(Frame *frame, const View *view, Type type, int64_t offset_bytes,
                             const Expr *index)
{
    View scalars = scalars_at(frame, view, type, offset_bytes);

    return expr_element(frame->module, scalars.array,
                        expr_binary(frame->module, OP_ADD, scalars.base, index));
}

View record_member(Frame *frame, View owner, CXCursor field, CXCursor where)
{
    Declarator declarator = cursor_declarator(field);
    int64_t offset_bytes = clang_Cursor_getOffsetOfField(field) / 8;
    View member = { .array = owner.array,
                    .record = owner.record,
                    .rank = 1,
                    .depth = 1,
                    .subscripts = { expr_i64(frame->module, 0) } };

    if (declares_pointer(field) || !member_is_plain(field) || owner.record == NULL) {
        return refuse_view(frame, where,
                           declares_pointer(field)
                               ? "a pointer that is stored in an array of structs is not translated"
                               : "a member of a union, or a bit-field, is not translated");
    }
    if (declarator.element.kind == CXType_Record) {
        member.base = expr_binary(frame->module, OP_ADD, view_offset(frame, &owner),
                                  expr_i64(frame->module, offset_bytes));
        member.item_bytes = clang_Type_getSizeOf(declarator.element);
    } else {
        member =
            scalars_at(frame, &owner, lower_type(frame, where, declarator.element), offset_bytes);
    }
    for (int dim = 0; dim < declarator.rank; dim++) {
        member.extents[dim] = expr_i64(frame->module, declarator.dimensions[dim].constant);
        member.rank = declarator.rank;
        member.depth = 0;
    }
    return member;
}

void record_add_slices(Frame *frame, const View *view, const Record *params, GPtrArray *arguments)
{
    for (Type type = 0; type < N_TYPES; type++) {
        if (params->arrays[type] != NULL) {
            View scalars = scalars_at(frame, view, type, 0);

            g_ptr_array_add(arguments, (Expr *)expr_access(frame->module, EXPR_SLICE, scalars.array,
                                                           1, &scalars.base));
        }
    }
}

void record_copy(Frame *frame, const View *to, const View *from, CXType type)
{
    Module *module = frame->module;
    g_autoptr(GArray) runs = runs_of(frame, type);

    for (guint i = 0; i < runs->len; i++) {
        const Run *run = &g_array_index(runs, Run, i);

        if (run->type == TYPE_VOID) {
            refuse(frame, frame->body, "a copy of a struct that holds a pointer is not translated");
            return;
        }
        Stmt *loop = run->count > MAX_UNROLLED
                         ? block_count(module, frame->lowerer->block, "e", expr_i64(module, 0),
                                       expr_i64(module, run->count))
                         : NULL;

        for (int64_t k = 0; k < (loop != NULL ? 1 : run->count); k++) {
            const Expr *index = loop != NULL ? expr_var(module, loop->var) : expr_i64(module, k);

            block_assign(module, loop != NULL ? loop->body : frame->lowerer->block,
                         scalar_at(frame, to, run->type, run->offset_bytes, index),
                         from != NULL ? scalar_at(frame, from, run->type, run->offset_bytes, index)
                                      : expr_i64(module, 0));
        }
    }
}
