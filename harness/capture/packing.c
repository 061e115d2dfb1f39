/* Gives each slice of each region a place in one of a worker's arguments. */
#include "harness/capture/packing.h"

#include "harness/base/error.h"

#include <string.h>
#include <sys/mman.h>

/* From so many arguments on, the further slices of each type share one. */
#define OWN_ARGUMENTS 48
#define SHARED_ALIGNMENT 64

static bool are_alike(const Element *one, const Element *other)
{
    bool are = one->size_bytes == other->size_bytes && one->n_fields == other->n_fields;

    for (int i = 0; are && i < one->n_fields; i++) {
        are = one->fields[i].type == other->fields[i].type &&
              one->fields[i].offset_bytes == other->fields[i].offset_bytes;
    }
    return are;
}

/* Takes the declared extents, if they fit. */
static void shape(Argument *argument, const Region *region, bool is_whole)
{
    size_t inner = 1;

    for (int i = 1; i < region->rank; i++) {
        inner *= region->extents[i];
    }
    bool fits = is_whole && inner > 0 && argument->count % inner == 0;

    argument->rank = fits && region->layout.home != HOME_GLOBAL ? region->rank
                     : fits                                     ? MAX(region->rank, 1)
                                                                : 1;
    memcpy(argument->extents, region->extents, sizeof argument->extents);
    argument->extents[0] = fits ? argument->count / inner : argument->count;
}

static Role role_of(const Region *region, const RecordedRegion *recorded)
{
    Home home = region->layout.home;

    return home == HOME_PARAMETER                         ? ROLE_SCALAR
           : home == HOME_RESULT                          ? ROLE_RESULT
           : home == HOME_GLOBAL || recorded->is_writable ? ROLE_OUTPUT
                                                          : ROLE_INPUT;
}

/* Returns NULL if there is no room. */
static Argument *find_argument(Size *size, const Region *region, const Slice *slice, Role role)
{
    bool is_shared =
        size->n_arguments >= OWN_ARGUMENTS && role != ROLE_SCALAR && role != ROLE_RESULT;

    for (int i = OWN_ARGUMENTS; is_shared && i < size->n_arguments; i++) {
        if (size->arguments[i].role == ROLE_OUTPUT &&
            are_alike(&size->arguments[i].element, &slice->element)) {
            return &size->arguments[i];
        }
    }
    if (size->n_arguments == MAX_PARAMS) {
        return NULL;
    }
    Argument *argument = &size->arguments[size->n_arguments++];

    *argument = (Argument){ .role = is_shared ? ROLE_OUTPUT : role,
                            .element = slice->element,
                            .is_from_file = true,
                            .tolerance = -1 };
    g_snprintf(argument->name, sizeof argument->name, is_shared ? "(%s%s and later ones)" : "%s%s",
               region->name, slice->path);
    return argument;
}

static bool pack_slice(Packing *packing, const Region *region, guint index, const Slice *slice)
{
    CaptureRegion *layout = &g_array_index(packing->layouts, CaptureRegion, index);
    Argument *argument =
        find_argument(&packing->size, region, slice, role_of(region, &packing->recorded[index]));

    if (argument == NULL) {
        return false;
    }
    bool is_whole = slice->size_bytes == layout->element_bytes && region->slices->len == 1;
    CapturePiece piece = { (int)index, slice->offset_bytes, slice->size_bytes,
                           (int)(argument - packing->size.arguments), argument->size_bytes };

    while (is_whole && layout->home == HOME_BLOCKS &&
           piece.argument_offset % SHARED_ALIGNMENT != 0) {
        piece.argument_offset += slice->element.size_bytes;
    }
    argument->size_bytes =
        piece.argument_offset + layout->size_bytes / layout->element_bytes * slice->size_bytes;
    argument->count = argument->size_bytes / slice->element.size_bytes;
    shape(argument, region,
          is_whole && piece.argument_offset == 0 &&
              slice->element.size_bytes == layout->element_bytes);
    if (is_whole && layout->home != HOME_GLOBAL) {
        layout->argument = piece.argument;
        layout->argument_offset = piece.argument_offset;
    }
    if (layout->home == HOME_PARAMETER && layout->detail >= DETAIL_NUMBER &&
        !scalar_is_real(slice->element.fields[0].type)) {
        argument->has_range = true; /* so it names the size */
        argument->low = argument->high =
            scalar_load(slice->element.fields[0].type, packing_contents(packing, index));
    }
    g_array_append_val(packing->pieces, piece);
    return true;
}

static bool pack_region(Packing *packing, const Region *region, guint index, GError **error)
{
    Home home = region->layout.home;
    bool is_literal = home == HOME_PARAMETER && region->type.kind == CXType_Pointer;
    CaptureRegion layout = region->layout;

    layout.size_bytes = is_literal ? 0 : packing->recorded[index].size_bytes;
    g_array_append_val(packing->layouts, layout);
    if (home <= HOME_RESULT &&
        (region->slices->len != 1 ||
         g_array_index(region->slices, Slice, 0).element.size_bytes != layout.element_bytes)) {
        return harness_fail(error,
                            "'%s' cannot be captured: what is passed by value must be a number, a "
                            "pointer, or a struct of up to %d of those",
                            region->name, ELEMENT_MAX_FIELDS);
    }
    if (packing->recorded[index].has_mixed_types && packing->mixed == NULL) {
        packing->mixed = g_strdup(region->name);
    }
    for (guint i = 0; layout.size_bytes > 0 && i < region->slices->len; i++) {
        if (!pack_slice(packing, region, index, &g_array_index(region->slices, Slice, i))) {
            return harness_fail(
                error,
                "'%s' cannot be captured: the call reaches memory of too many different types",
                region->name);
        }
    }
    return true;
}

Packing *packing_new(const Callee *callee, GMappedFile *file, GError **error)
{
    g_autoptr(Packing) packing = g_new0(Packing, 1);
    Size *size = &packing->size;
    bool has_output = false;

    packing->file = file;
    packing->recorded =
        (const RecordedRegion *)(g_mapped_file_get_contents(file) + sizeof(RecordingHeader));
    packing->layouts = g_array_new(FALSE, FALSE, sizeof(CaptureRegion));
    packing->pieces = g_array_new(FALSE, FALSE, sizeof(CapturePiece));
    size->is_captured = true;
    for (guint i = 0; i < callee->regions->regions->len; i++) {
        if (!pack_region(packing, regions_at(callee->regions, i), i, error)) {
            return NULL;
        }
    }
    for (int i = 0; i < size->n_arguments; i++) {
        size->total_bytes += size->arguments[i].rank > 0 ? size->arguments[i].size_bytes : 0;
        has_output |= role_is_checked(size->arguments[i].role);
    }
    return has_output || harness_fail(error,
                                      "'%s' has nothing to check: it returns nothing, and reaches "
                                      "no memory that it may write",
                                      callee->name)
               ? g_steal_pointer(&packing)
               : NULL;
}

const char *packing_contents(const Packing *packing, guint region)
{
    return g_mapped_file_get_contents(packing->file) + packing->recorded[region].start_bytes;
}

void packing_fill(const Packing *packing, char *const *inputs)
{
    for (guint i = 0; i < packing->pieces->len; i++) {
        const CapturePiece *piece = &g_array_index(packing->pieces, CapturePiece, i);
        const CaptureRegion *region =
            &g_array_index(packing->layouts, CaptureRegion, piece->region);
        bool is_whole = piece->size_bytes == region->element_bytes;
        size_t step_bytes = is_whole ? region->size_bytes : piece->size_bytes;
        char *packed = inputs[piece->argument] + piece->argument_offset;

        for (size_t start = 0; start < region->size_bytes;
             start += is_whole ? step_bytes : region->element_bytes, packed += step_bytes) {
            memcpy(packed,
                   packing_contents(packing, (guint)piece->region) + start + piece->offset_bytes,
                   step_bytes);
        }
        madvise(g_mapped_file_get_contents(packing->file), g_mapped_file_get_length(packing->file),
                MADV_DONTNEED);
    }
}

void packing_free(Packing *packing)
{
    g_array_unref(packing->pieces);
    g_array_unref(packing->layouts);
    g_mapped_file_unref(packing->file);
    g_free(packing->mixed);
    g_free(packing);
}
