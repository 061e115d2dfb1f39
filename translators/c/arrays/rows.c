/*
 * Lowers pointers that are read from memory, as in `a[i][j]` or `points[i].coordinates[k]`. All
 * that one member of a table's items points to is taken for one array, the rows, and a second array
 * says where each starts:
 *
 *     a[i][j]   becomes   rows[starts[i] + j]
 *
 * The run time makes both from the real pointers. The rows may be a table in their turn.
 */
#include "translators/c/arrays/frame.h"

static Capture *add_rows(Frame *frame, const Capture *table, const View *place,
                         int64_t pointer_bytes, CXType element)
{
    Module *module = frame->module;
    g_autofree char *member =
        place->field.kind == CXCursor_FieldDecl ? cursor_name(place->field) : NULL;
    const char *name = table->binding.var->name;
    Var *size_bytes =
        frame_add_derived(frame, table->text, var_new(module, "rows_bytes", TYPE_I64))->binding.var;
    Var *n_starts =
        frame_add_derived(frame, table->text, var_new(module, "n_starts", TYPE_I64))->binding.var;
    Capture *starts = frame_add_derived(
        frame, table->text, var_new_array(module, "starts", TYPE_I64, expr_var(module, n_starts)));
    View view = { .rank = 1,
                  .extents = { expr_binary(module, OP_DIV, expr_var(module, size_bytes),
                                           expr_i64(module, clang_Type_getSizeOf(element))) } };

    view =
        frame_takes_as_record(frame, element)
            ? record_view(frame, name, element, view)
            : view_with_array(frame, view, name, lower_type(frame, frame->lowerer->place, element));
    Capture *rows =
        frame_add_capture(frame, &table->path,
                          g_strconcat(table->text, "[]", member != NULL ? "." : NULL, member, NULL),
                          binding_of_view(view));

    rows->kind = CAPTURE_ROWS;
    rows->table = table;
    rows->pointer_bytes = pointer_bytes;
    rows->starts = starts;
    rows->size_bytes = size_bytes;
    return rows;
}

static const Capture *find_rows(const Frame *frame, const Capture *table, int64_t pointer_bytes)
{
    for (guint i = 0; i < frame->captures->len; i++) {
        const Capture *capture = frame->captures->pdata[i];

        if (capture->table == table && capture->pointer_bytes == pointer_bytes) {
            return capture;
        }
    }
    return NULL;
}

static View load_row(Frame *frame, const Capture *table, const View *place, int64_t pointer_bytes,
                     CXType pointee)
{
    Module *module = frame->module;
    View view = { .rank = 1, .depth = 1, .subscripts = { expr_i64(module, 0) } };

    for (; pointee.kind == CXType_ConstantArray && view.rank < IR_MAX_RANK;
         pointee = pointee_of(pointee)) {
        view.extents[view.rank++] = expr_i64(module, clang_getArraySize(pointee));
    }
    const Capture *rows = find_rows(frame, table, pointer_bytes);
    const Expr *item =
        expr_binary(module, OP_SUB, view_offset(frame, place), expr_i64(module, pointer_bytes));

    rows = rows != NULL ? rows : add_rows(frame, table, place, pointer_bytes, pointee);
    view.array = rows->binding.view.array;
    view.record = rows->binding.view.record;
    view.item_bytes = rows->binding.view.item_bytes;
    view.base =
        block_let(module, frame->lowerer->block, "row",
                  expr_element(module, rows->starts->binding.var,
                               expr_divide_exactly(module, item, place->record->item_bytes)));
    return view;
}

/* The end of a vector is in the same row as its start, which is the member before. */
static bool is_end_of_vector(const View *place)
{
    g_autofree char *name =
        place->field.kind == CXCursor_FieldDecl ? cursor_name(place->field) : NULL;

    return name != NULL && clang_Location_isInSystemHeader(clang_getCursorLocation(place->field)) &&
           (g_str_equal(name, "_M_finish") || g_str_equal(name, "__end_")) &&
           clang_Cursor_getOffsetOfField(place->field) == 8 * sizeof(void *);
}

const Pointer *rows_load(Frame *frame, const View *place, CXType pointee)
{
    Module *module = frame->module;
    const Capture *table = frame_capture_of(frame, place);
    int64_t pointer_bytes =
        table != NULL && !place->record->is_of_bytes && !frame_is_for_host(frame)
            ? record_phase(frame, place)
            : -1;
    CXType element = pointee;

    while (element.kind == CXType_ConstantArray) {
        element = pointee_of(element);
    }
    if (pointer_bytes < 0 || clang_Type_getSizeOf(element) <= 0 ||
        (number_type(element) == TYPE_VOID && !frame_takes_as_record(frame, element))) {
        return NULL;
    }
    if (!is_end_of_vector(place)) {
        return pointer_from_view(frame, load_row(frame, table, place, pointer_bytes, pointee));
    }
    View start = record_member(frame, *place, clang_getNullCursor(), -(int64_t)sizeof(void *),
                               frame->lowerer->place);
    const Expr *bytes = expr_binary(module, OP_SUB, record_scalar(frame, place, TYPE_I64),
                                    record_scalar(frame, &start, TYPE_I64));

    return pointer_from_view(
        frame,
        view_advanced(
            frame, load_row(frame, table, &start, pointer_bytes - (int64_t)sizeof(void *), pointee),
            OP_ADD,
            expr_binary(module, OP_DIV, bytes, expr_i64(module, clang_Type_getSizeOf(pointee)))));
}
