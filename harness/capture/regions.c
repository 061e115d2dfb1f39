/* Follows types to find the regions that a function can reach, and where their pointers and numbers
 * lie. */
#include "harness/capture/regions.h"

#include "harness/base/error.h"

#define MAX_REGIONS 4096
#define MAX_SLICES 4096
#define MAX_LINKS 65536

/* A member of a region's elements. */
typedef struct {
    Regions *regions;
    Region *region;
    const char *path;
    size_t offset_bytes;
    bool is_in_slice; /* its numbers are accounted for */
} Member;

static const Element byte = { .size_bytes = 1, .n_fields = 1, .fields = { { .type = SCALAR_U8 } } };

static void walk(Member member, CXType type);

static bool is_array(CXType type)
{
    return clang_getArrayElementType(type).kind != CXType_Invalid;
}

static CXType element_of(CXType type)
{
    type = clang_getCanonicalType(type);
    return is_array(type) ? element_of(clang_getArrayElementType(type)) : type;
}

static bool is_const(CXType type)
{
    return clang_isConstQualifiedType(type) ||
           (is_array(type) && is_const(clang_getArrayElementType(type)));
}

static bool is_function(CXType type)
{
    return type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto;
}

static size_t size_of(CXType type)
{
    return (size_t)MAX(clang_Type_getSizeOf(type), 0);
}

static void slice_clear(void *slice)
{
    g_free(((Slice *)slice)->path);
}

static void region_free(void *data)
{
    Region *region = data;

    g_array_unref(region->slices);
    g_free(region->name);
    g_free(region);
}

/* `type` is that of what it holds, with any extents. `n_outer` more come before those. */
static Region *add_region(Regions *regions, const char *name, CXType type, Home home, int n_outer)
{
    Region *region = g_new0(Region, 1);

    *region = (Region){ g_strdup(name),
                        element_of(type),
                        { .home = home, .scalar = -1, .argument = -1 },
                        g_array_new(FALSE, FALSE, sizeof(Slice)),
                        n_outer,
                        { 0 } };
    region->layout.element_bytes =
        region->type.kind != CXType_Void ? MAX(size_of(region->type), 1) : 1;
    for (; is_array(type) && region->rank < MAX_RANK; type = clang_getArrayElementType(type)) {
        region->extents[region->rank++] = (size_t)MAX(clang_getArraySize(type), 0);
    }
    g_array_set_clear_func(region->slices, slice_clear);
    g_ptr_array_add(regions->regions, region);
    return region;
}

static enum CXVisitorResult find_flexible(CXCursor field, CXClientData has)
{
    *(bool *)has |=
        clang_getCanonicalType(clang_getCursorType(field)).kind == CXType_IncompleteArray;
    return CXVisit_Continue;
}

/* The bytes of a stream or a lock mean nothing in another process, and hidden pointers cannot be
 * followed. */
static bool is_uncapturable(CXType type)
{
    g_autofree char *name = cursor_name(clang_getTypeDeclaration(type));
    bool has_flexible = false;

    if (type.kind != CXType_Record) {
        return false;
    }
    clang_Type_visitFields(type, find_flexible, &has_flexible);
    return has_flexible || size_of(type) == 0 || g_str_equal(name, "_IO_FILE");
}

/* Pointers of one name and type share a region, so a list or a tree ends. */
static int find_target(Regions *regions, const char *name, const char *key, CXType pointee)
{
    g_autofree char *spelling = string_take(clang_getTypeSpelling(pointee));
    g_autofree char *whole_key = g_strconcat(key, "\n", spelling, NULL);

    regions->has_functions |= is_function(pointee);
    if (is_function(pointee) || is_uncapturable(element_of(pointee))) {
        return is_function(pointee) ? TO_FUNCTION : TO_UNCAPTURABLE;
    }
    if (!g_hash_table_contains(regions->known, whole_key)) {
        add_region(regions, name, pointee, HOME_BLOCKS, 1);
        g_hash_table_insert(regions->known, g_strdup(whole_key),
                            GUINT_TO_POINTER(regions->regions->len - 1));
    }
    return GPOINTER_TO_INT(g_hash_table_lookup(regions->known, whole_key));
}

static void add_link(Member member, CXType pointer, size_t count)
{
    const char *owner = member.region->name + (*member.region->name == '&');
    bool is_root = member.region->layout.home != HOME_BLOCKS;
    CXType pointee = clang_getCanonicalType(clang_getPointeeType(pointer));
    g_autofree char *name = *member.path != '\0'
                                ? g_strconcat(owner, is_root ? "." : "->", member.path + 1, NULL)
                                : g_strconcat(owner, member.region->rank > 0 ? "[]" : "", NULL);
    g_autofree char *spelling = string_take(clang_getTypeSpelling(pointer));
    g_autofree char *container = string_take(clang_getTypeSpelling(member.region->type));
    g_autofree char *key = *member.path != '\0' && !is_root
                               ? g_strdup_printf("%.*s %s%s", (int)strcspn(owner, "-.["), owner,
                                                 container, member.path)
                               : g_strdup(name);
    CaptureLink link = { member.offset_bytes, count,
                         find_target(member.regions, name, key, pointee), is_const(pointee) };

    g_array_append_val(member.regions->links, link);
    g_ptr_array_add(
        member.regions->link_names,
        g_strdup_printf("'%s' (%s)", name,
                        strstr(spelling, "struct _IO_FILE *") != NULL ? "a FILE *" : spelling));
}

static void add_slice(Member member, size_t size_bytes, const Element *element)
{
    if (!member.is_in_slice && size_bytes > 0) {
        g_array_append_vals(
            member.region->slices,
            &(Slice){ g_strdup(member.path), member.offset_bytes, size_bytes, *element }, 1);
    }
}

static enum CXVisitorResult walk_field(CXCursor field, CXClientData data)
{
    Member member = *(const Member *)data;
    g_autofree char *name = cursor_name(field);
    g_autofree char *path = g_strconcat(member.path, ".", name, NULL);
    size_t bits = (size_t)clang_Cursor_getOffsetOfField(field);

    member.path = path;
    member.offset_bytes += bits / 8;
    if (clang_Cursor_isBitField(field)) {
        add_slice(member, (bits % 8 + (size_t)clang_getFieldDeclBitWidth(field) + 7) / 8, &byte);
    } else {
        walk(member, clang_getCursorType(field));
    }
    return CXVisit_Continue;
}

/* What has no layout that we know, such as a union, is compared byte by byte. */
static void walk(Member member, CXType type)
{
    CXType item = element_of(type);
    size_t size_bytes = item.kind != CXType_Void ? size_of(type) : 1;
    size_t item_bytes = MAX(size_of(item), 1);
    g_autofree Element *element = g_new0(Element, 1);
    bool is_struct = clang_getTypeDeclaration(item).kind == CXCursor_StructDecl;
    bool is_plain =
        item.kind != CXType_Void && element_read(element, item, true) && element->n_fields > 0;

    if (is_plain || !is_struct) {
        add_slice(member, size_bytes, is_plain ? element : &byte);
        member.is_in_slice = true;
    }
    if (item.kind == CXType_Pointer) {
        add_link(member, item, size_bytes / sizeof(void *));
    }
    for (size_t at = 0; is_struct && at < size_bytes && member.region->slices->len <= MAX_SLICES &&
                        member.regions->links->len <= MAX_LINKS;
         at += item_bytes) {
        guint n_links = member.regions->links->len;

        clang_Type_visitFields(item, walk_field, &member);
        member.offset_bytes += item_bytes;
        if (member.is_in_slice && n_links == member.regions->links->len) {
            break;
        }
    }
}

static void lay_out(Regions *regions, Region *region)
{
    CaptureRegion *layout = &region->layout;

    layout->first_link = (int)regions->links->len;
    walk((Member){ regions, region, "", 0, false }, region->type);
    layout->n_links = (int)regions->links->len - layout->first_link;
    const Element *first =
        region->slices->len > 0 ? &g_array_index(region->slices, Slice, 0).element : &byte;

    layout->scalar = region->type.kind != CXType_Void ? (int)first->fields[0].type : -1;
    layout->detail = layout->n_links > 0                              ? DETAIL_POINTERS
                     : layout->element_bytes == 1                     ? DETAIL_BYTES
                     : region->slices->len > 1 || first->n_fields > 1 ? DETAIL_STRUCT
                                                                      : DETAIL_NUMBER;
}

Regions *regions_new(void)
{
    Regions regions = { g_ptr_array_new_with_free_func(region_free),
                        g_array_new(FALSE, FALSE, sizeof(CaptureLink)),
                        g_ptr_array_new_with_free_func(g_free),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        0,
                        false };

    return g_memdup2(&regions, sizeof regions);
}

/* A parameter's canonical type is the pointer that it decays to only in its function's type. */
void regions_add_root(Regions *regions, CXCursor declaration, Home home, int index, CXType seen_as)
{
    g_autofree char *own_name = home == HOME_RESULT ? g_strdup("return") : cursor_name(declaration);
    CXType function =
        clang_getCanonicalType(clang_getCursorType(clang_getCursorSemanticParent(declaration)));
    CXType type =
        clang_getCanonicalType(home == HOME_RESULT ? clang_getCursorResultType(declaration)
                                                   : clang_getCursorType(declaration));

    if (home == HOME_PARAMETER && (is_array(type) || is_function(type))) {
        type = clang_getArgType(function, (unsigned)index);
    }
    g_autofree char *name =
        g_strconcat(home == HOME_GLOBAL && type.kind == CXType_Pointer ? "&" : "", own_name, NULL);
    Region *region =
        add_region(regions, name, seen_as.kind != CXType_Invalid ? seen_as : type, home, 0);

    region->layout.index = index;
    region->layout.size_bytes = size_of(type);
}

bool regions_close(Regions *regions, GError **error)
{
    for (; regions->n_laid_out < regions->regions->len; regions->n_laid_out++) {
        Region *region = regions_at(regions, regions->n_laid_out);

        lay_out(regions, region);
        if (regions->regions->len > MAX_REGIONS || region->slices->len > MAX_SLICES ||
            regions->links->len > MAX_LINKS) {
            return harness_fail(error,
                                "'%s' cannot be captured: its type has too many members, or leads "
                                "to too many others",
                                region->name);
        }
    }
    return true;
}

void regions_free(Regions *regions)
{
    g_hash_table_unref(regions->known);
    g_ptr_array_unref(regions->link_names);
    g_array_unref(regions->links);
    g_ptr_array_unref(regions->regions);
    g_free(regions);
}
