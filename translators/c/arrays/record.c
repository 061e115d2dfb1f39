/*
 * Lowers structs. The IR has none, so memory that holds structs is seen as one flat array for each
 * type of scalar in them, all over the same bytes. No two of those ever meet at a byte, so analyses
 * can take them for separate arrays, and the layout in memory stays C's. Where they would meet, as
 * in a union, there is only an array of bytes.
 */
#include "translators/c/arrays/frame.h"
#include "translators/core/ir/fold.h"

#define MAX_RUNS 1024

/* Scalars in a row, within a struct. */
typedef struct {
    Type type; /* void for pointers */
    int64_t offset_bytes;
    int64_t count;
} Run;

typedef struct {
    Frame *frame;
    GArray *runs;
    bool is_of_bytes;
    bool has_gaps; /* something in it is not understood, and so cannot be used or copied */
} Layout;

static void layout_clear(Layout *layout)
{
    g_array_unref(layout->runs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Layout, layout_clear)

static void lay_out(Layout *layout, CXType type, int64_t offset_bytes);

static void lay_out_class(Layout *layout, CXType type, int64_t offset_bytes)
{
    const Source *source = layout->frame->lowering->source;
    g_autoptr(GArray) fields = class_fields(type);
    g_autoptr(GArray) bases = source->is_cpp ? classes_bases(source->classes, type) : NULL;

    layout->has_gaps |= source->is_cpp && bases == NULL;
    layout->is_of_bytes |= clang_getTypeDeclaration(type).kind == CXCursor_UnionDecl;
    for (guint i = 0; bases != NULL && i < bases->len; i++) {
        int64_t at = classes_base_offset(source->classes, type, g_array_index(bases, CXType, i));

        layout->has_gaps |= at < 0;
        lay_out(layout, g_array_index(bases, CXType, i), offset_bytes + MAX(at, 0));
    }
    for (guint i = 0; i < fields->len; i++) {
        CXCursor field = g_array_index(fields, CXCursor, i);

        layout->is_of_bytes |=
            clang_Cursor_isBitField(field) ||
            (clang_Type_getAlignOf(type_of(field)) > clang_Type_getAlignOf(type) &&
             !is_reference(type_of(field)));
        lay_out(layout, type_of(field), offset_bytes + clang_Cursor_getOffsetOfField(field) / 8);
    }
}

static void lay_out(Layout *layout, CXType type, int64_t offset_bytes)
{
    Frame *frame = layout->frame;
    int64_t count = 1;

    for (type = clang_getCanonicalType(type); type.kind == CXType_ConstantArray || is_complex(type);
         type = clang_getElementType(type)) {
        count *= is_complex(type) ? 2 : clang_getArraySize(type);
    }
    if (type.kind == CXType_Record) {
        for (int64_t i = 0; i < count && layout->runs->len <= MAX_RUNS; i++) {
            lay_out_class(layout, type, offset_bytes + i * clang_Type_getSizeOf(type));
        }
    } else if (form_of(type) == FORM_POINTER) {
        g_array_append_val(layout->runs, ((Run){ TYPE_VOID, offset_bytes, count }));
    } else if (frame->lowering->inlines &&
               (number_type(type) == TYPE_VOID || clang_isVolatileQualifiedType(type))) {
        layout->has_gaps = true;
    } else {
        Run run = { lower_type(frame, frame->body, type), offset_bytes, count };

        layout->is_of_bytes |= offset_bytes % (int64_t)type_size(run.type) != 0;
        g_array_append_val(layout->runs, run);
    }
}

static Layout layout_of(Frame *frame, CXType type)
{
    Layout layout = { frame, g_array_new(FALSE, FALSE, sizeof(Run)), false, false };

    lay_out(&layout, type, 0);
    if (layout.runs->len > MAX_RUNS) {
        refuse(frame, frame->body, "a struct may have only %d members in all", MAX_RUNS);
    } else if (layout.is_of_bytes && !frame->lowering->inlines) {
        refuse(frame, frame->body, "a union, a bit-field or a packed struct is not translated");
    }
    return layout;
}

bool frame_takes_as_record(const Frame *frame, CXType element)
{
    return element.kind == CXType_Record ||
           (frame->lowering->inlines && (is_complex(element) || element.kind == CXType_Pointer));
}

static enum CXVisitorResult find_pointer(CXCursor field, CXClientData found)
{
    *(bool *)found |= declares_pointer(field) || is_reference(type_of(field)) ||
                      type_holds_pointers(cursor_declarator(field).element);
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

/* A base that is not known may hold any type. The addresses in memory from outside are i64. */
static bool needs_array(const Layout *layout, Type type, int64_t item_bytes)
{
    bool needs = layout->has_gaps && layout->frame->lowering->source->is_cpp &&
                 item_bytes % (int64_t)type_size(type) == 0;

    for (guint i = 0; i < layout->runs->len; i++) {
        Type own = g_array_index(layout->runs, Run, i).type;

        needs |= own == type ||
                 (own == TYPE_VOID && type == TYPE_I64 && layout->frame->lowering->inlines);
    }
    return layout->is_of_bytes ||
                   (layout->runs->len == 0 && !needs && layout->frame->lowering->inlines)
               ? type == TYPE_U8
               : needs;
}

View record_view(Frame *frame, const char *name, CXType type, View shape)
{
    Module *module = frame->module;
    g_auto(Layout) layout = layout_of(frame, type);

    if (shape.rank == 0) { /* a single struct is like what a pointer to it points to */
        shape = (View){ .rank = 1,
                        .extents = { expr_i64(module, 1) },
                        .depth = 1,
                        .subscripts = { expr_i64(module, 0) } };
    }
    shape.item_bytes = clang_Type_getSizeOf(type);
    if (shape.item_bytes <= 0) {
        return refuse_view(frame, frame->body,
                           "a struct whose members are not known is not translated");
    }
    shape.record = module_allocate(module, sizeof *shape.record);
    *shape.record = (Record){ .item_bytes = shape.item_bytes, .is_of_bytes = layout.is_of_bytes };
    shape.base = expr_i64(module, 0);
    for (Type own = N_TYPES; own-- > TYPE_BOOL;) {
        const Expr *each = expr_i64(module, shape.item_bytes / (int64_t)type_size(own));

        if (needs_array(&layout, own, shape.item_bytes)) {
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
        view.record->pointers = module_list(frame->module);
        view.record->block = frame->lowerer->block;
        view.record->loop_depth = frame->lowerer->block == frame->privates ? 0 : frame->loop_depth;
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

const Expr *record_scalar(Frame *frame, const View *view, Type type)
{
    return scalar_at(frame, view, type, 0, expr_i64(frame->module, 0));
}

int64_t record_phase(Frame *frame, const View *view)
{
    View within = *view;

    within.base = NULL;
    const Expr *moved = expr_fold(frame->module, view_offset(frame, &within), NULL);

    return view->item_bytes == view->record->item_bytes && view->phase <= 1 ? 0
           : view->phase > 0 && moved->kind == EXPR_CONSTANT ? view->phase - 1 + moved->integer
                                                             : -1;
}

View record_member(Frame *frame, View owner, CXCursor field, int64_t offset_bytes, CXCursor where)
{
    Module *module = frame->module;
    bool is_base = clang_Cursor_isNull(field);
    bool is_pointer = !is_base && (declares_pointer(field) || is_reference(type_of(field)));
    Declarator declarator = is_base || is_pointer ? (Declarator){ 0 } : cursor_declarator(field);

    if (owner.record == NULL || (is_pointer && !frame->lowering->inlines)) {
        return refuse_view(frame, where,
                           is_pointer
                               ? "a pointer that is stored in an array of structs is not translated"
                               : "an array is read as another type than its own");
    }
    int64_t phase = record_phase(frame, &owner);
    View member = { .array = owner.array,
                    .record = owner.record,
                    .rank = 1,
                    .depth = 1,
                    .subscripts = { expr_i64(module, 0) },
                    .base = expr_binary(module, OP_ADD, view_offset(frame, &owner),
                                        expr_i64(module, offset_bytes)),
                    .item_bytes = is_base      ? owner.item_bytes
                                  : is_pointer ? (int64_t)sizeof(void *)
                                               : clang_Type_getSizeOf(declarator.element),
                    .phase = phase >= 0 ? phase + offset_bytes + 1 : 0,
                    .field = field };

    if (!is_base && !is_pointer && !frame_takes_as_record(frame, declarator.element) &&
        !owner.record->is_of_bytes) {
        member =
            scalars_at(frame, &owner, lower_type(frame, where, declarator.element), offset_bytes);
    }
    for (int dim = 0; dim < declarator.rank; dim++) {
        member.extents[dim] = expr_i64(module, declarator.dimensions[dim].constant);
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

/* Returns the place of one scalar of a run, in a record of bytes. */
static View in_bytes(Frame *frame, const View *view, const Run *run, const Expr *index)
{
    Module *module = frame->module;
    const Expr *moved =
        expr_binary(module, OP_MUL, index, expr_i64(module, (int64_t)type_size(run->type)));

    return (View){ .array = view->array,
                   .record = view->record,
                   .rank = 1,
                   .base = expr_binary(module, OP_ADD,
                                       expr_binary(module, OP_ADD, view_offset(frame, view),
                                                   expr_i64(module, run->offset_bytes)),
                                       moved) };
}

static void copy_scalar(Frame *frame, const View *to, const View *from, const Run *run,
                        const Expr *index)
{
    const Expr *number = expr_integer(frame->module, run->type, 0);

    if (from != NULL && from->record != NULL && from->record->is_of_bytes) {
        View place = in_bytes(frame, from, run, index);

        number = bytes_load(frame, &place, run->type);
    } else if (from != NULL) {
        number = scalar_at(frame, from, run->type, run->offset_bytes, index);
    }
    if (to->record != NULL && to->record->is_of_bytes) {
        View place = in_bytes(frame, to, run, index);

        bytes_store(frame, &place, number);
    } else {
        block_assign(frame->module, frame->lowerer->block,
                     scalar_at(frame, to, run->type, run->offset_bytes, index), number);
    }
}

static void copy_run(Frame *frame, const View *to, const View *from, const Run *run,
                     int64_t most_unrolled)
{
    Module *module = frame->module;

    for (int64_t k = 0; run->count <= most_unrolled && k < run->count; k++) {
        copy_scalar(frame, to, from, run, expr_i64(module, k));
    }
    if (run->count > most_unrolled) {
        const Stmt *loop = block_count(module, frame->lowerer->block, "e", expr_i64(module, 0),
                                       expr_i64(module, run->count));
        Block *outer = lowerer_enter(frame->lowerer, loop->body);

        copy_scalar(frame, to, from, run, expr_var(module, loop->var));
        lowerer_enter(frame->lowerer, outer);
    }
}

void record_copy(Frame *frame, const View *to, const View *from, CXType type)
{
    g_auto(Layout) layout = layout_of(frame, type);

    for (guint i = 0; i < layout.runs->len; i++) {
        if (g_array_index(layout.runs, Run, i).type == TYPE_VOID) {
            refuse(frame, frame->body, "a copy of a struct that holds a pointer is not translated");
        }
    }
    if (layout.has_gaps) {
        unsupported_type(frame->lowerer, type,
                         "is copied, and not all of its members are translated");
    }
    if (frame->lowering->refusal == NULL && layout.is_of_bytes) {
        copy_run(frame, to, from, &(Run){ TYPE_U8, 0, clang_Type_getSizeOf(type) },
                 MAX_UNROLLED * sizeof(double));
    }
    for (guint i = 0;
         frame->lowering->refusal == NULL && !layout.is_of_bytes && i < layout.runs->len; i++) {
        copy_run(frame, to, from, &g_array_index(layout.runs, Run, i), MAX_UNROLLED);
    }
}
