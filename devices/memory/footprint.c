/* Gathers the pieces of an array that some code uses, and turns them into addresses. */
#include "devices/memory/footprint.h"

#include "devices/process/heap.h"

/* Below this, one transfer is quicker than whatever could be left out of it. */
#define LEAST_SAVING_BYTES (32 << 10)
#define LONG_ROW_BYTES 1024

static bool contains(BeSpan outer, BeSpan inner)
{
    return outer.first <= inner.first && inner.end <= outer.end;
}

static void add_piece(BeArray *array, BePiece piece)
{
    BeSpan *hull = piece.is_written ? &array->written : &array->read;
    bool was_empty = hull->first >= hull->end;

    *hull = (BeSpan){ was_empty ? piece.span.first : MIN(hull->first, piece.span.first),
                      was_empty ? piece.span.end : MAX(hull->end, piece.span.end) };
    for (int i = 0; i < MIN(array->n_pieces, BE_MAX_PIECES); i++) {
        const BePiece *other = &array->pieces[i];

        if (other->is_written == piece.is_written && other->pitch_bytes == 0 &&
            contains(other->span, piece.span)) {
            return;
        }
    }
    if (array->n_pieces < BE_MAX_PIECES) {
        array->pieces[array->n_pieces] = piece;
    }
    array->n_pieces = MIN(array->n_pieces, BE_MAX_PIECES) + 1;
}

static void add_rows(BeArray *array, bool is_written, BeSpan elements, long long rows,
                     long long pitch, size_t element_bytes)
{
    long long unit = (long long)element_bytes;
    long long width =
        rows > 1 && pitch > 0 ? elements.end - elements.first - (rows - 1) * pitch : 0;
    bool has_gaps = width > 0 && width < pitch;

    if (elements.first < elements.end) {
        add_piece(array, (BePiece){ { elements.first * unit, elements.end * unit },
                                    has_gaps ? width * unit : 0,
                                    has_gaps ? pitch * unit : 0,
                                    is_written });
    }
}

void be_reads(BeArray *array, long long first, long long end, size_t element_bytes)
{
    add_rows(array, false, (BeSpan){ first, end }, 1, 0, element_bytes);
}

void be_writes(BeArray *array, long long first, long long end, size_t element_bytes)
{
    add_rows(array, true, (BeSpan){ first, end }, 1, 0, element_bytes);
}

void be_reads_rows(BeArray *array, long long first, long long end, long long rows, long long pitch,
                   size_t element_bytes)
{
    add_rows(array, false, (BeSpan){ first, end }, rows, pitch, element_bytes);
}

void be_writes_rows(BeArray *array, long long first, long long end, long long rows, long long pitch,
                    size_t element_bytes)
{
    add_rows(array, true, (BeSpan){ first, end }, rows, pitch, element_bytes);
}

void be_loses_track(BeArray *array)
{
    array->size_bytes = BE_SIZE_UNKNOWN;
    array->flags = (array->flags & ~(unsigned)BE_IN_BOUNDS) | BE_READS_ANY | BE_WRITES_ANY;
    array->is_filled = array->uses_pieces = array->fills_pieces = false;
}

static BeSpan span_within(BeSpan span, BeSpan bounds)
{
    BeSpan common = { MAX(span.first, bounds.first), MIN(span.end, bounds.end) };

    return common.first < common.end ? common : (BeSpan){ 0, 0 };
}

void be_clip_footprints(size_t n_arrays, BeArray *arrays, const BeArray *wholes)
{
    for (size_t i = 0; i < n_arrays; i++) {
        if (arrays[i].flags & wholes[i].flags & BE_IN_BOUNDS) {
            arrays[i].read = span_within(arrays[i].read, wholes[i].read);
            arrays[i].written = span_within(arrays[i].written, wholes[i].written);
        }
    }
}

static Range addresses_of(const BeArray *array, BeSpan span)
{
    return (Range){ (uintptr_t)array->host + (uintptr_t)span.first,
                    (uintptr_t)array->host + (uintptr_t)span.end };
}

void be_seek_block(BeArray *array, unsigned dropped_flags)
{
    Range block = heap_find(array->host, false);
    Range used = range_hull(addresses_of(array, array->read), addresses_of(array, array->written));

    if (range_size(block) > 0 && block.start <= used.start && used.end <= block.end &&
        (array->flags & BE_IN_BOUNDS)) {
        array->size_bytes = BE_SIZE_IN_PROCESS;
        array->flags &= ~dropped_flags;
    }
}

static Range locate(const BeArray *array, BeSpan span, bool is_any, Range extent)
{
    Range range = addresses_of(array, span);

    if (array->flags & BE_IN_BOUNDS) {
        return range;
    }
    return is_any || range.start > range.end ? extent : range_common(range, extent);
}

bool footprint_locate(const BeArray *array, Footprint *footprint)
{
    bool is_looked_up = array->size_bytes < 0 && !(array->flags & BE_IN_BOUNDS);
    Range extent = is_looked_up && array->size_bytes != BE_SIZE_UNKNOWN
                       ? heap_find(array->host, array->size_bytes == BE_SIZE_ON_HEAP)
                       : footprint_object(array);

    *footprint = (Footprint){ 0 };
    if (array->host == NULL) { /* an optional array, which the code then does not use */
        return true;
    }
    footprint->read = locate(array, array->read, array->flags & BE_READS_ANY, extent);
    footprint->written = locate(array, array->written, array->flags & BE_WRITES_ANY, extent);
    footprint->used = range_hull(footprint->read, footprint->written);
    footprint->whole = range_hull(footprint->used, extent);
    if ((array->flags & BE_MOVES_WHOLE) && range_size(footprint->used) > 0) {
        footprint->read = footprint->used = footprint->whole;
        footprint->written =
            range_size(footprint->written) > 0 ? footprint->whole : footprint->written;
    }
    return !is_looked_up || range_size(extent) > 0;
}

/* A hull that was cut to the array's size may have pieces that are too large to go through. */
static bool has_pieces(const BeArray *array, bool of_written, Range hull, Grain grain)
{
    Range spanned = addresses_of(array, of_written ? array->written : array->read);

    return grain != GRAIN_HULL && array->n_pieces > 0 && array->n_pieces <= BE_MAX_PIECES &&
           !(array->flags & (BE_MOVES_WHOLE | (of_written ? BE_WRITES_ANY : BE_READS_ANY))) &&
           spanned.start < spanned.end && range_size(spanned) / 2 <= range_size(hull) &&
           (grain == GRAIN_ROWS || range_size(hull) >= LEAST_SAVING_BYTES);
}

/* Long rows that are sure to be used do too, since the gaps between them would need a twin. */
static bool goes_by_rows(const BeArray *array, const BePiece *piece, Grain grain)
{
    bool is_sure = piece->is_written ? array->fills_pieces : array->uses_pieces;

    return piece->pitch_bytes > 0 &&
           (grain == GRAIN_ROWS || (is_sure && piece->row_bytes >= LONG_ROW_BYTES) ||
            (2 * piece->row_bytes <= piece->pitch_bytes && piece->pitch_bytes >= 256));
}

static void add_to_set(Ranges *set, const BeArray *array, const BePiece *piece, Range hull,
                       Grain grain)
{
    Range span = addresses_of(array, piece->span);
    bool is_by_rows = goes_by_rows(array, piece, grain);
    size_t row_bytes = is_by_rows ? (size_t)piece->row_bytes : range_size(span);
    size_t pitch_bytes = is_by_rows ? (size_t)piece->pitch_bytes : row_bytes;
    g_autoptr(Ranges) rows =
        g_array_set_size(ranges_new(), (guint)(range_size(span) / MAX(pitch_bytes, 1) + 1));
    guint count = 0;

    for (uintptr_t start = span.start; start < span.end; start += pitch_bytes) {
        Range row = range_common((Range){ start, start + row_bytes }, hull);

        g_array_index(rows, Range, count) = row;
        count += range_size(row) > 0;
    }
    ranges_add_all(set, g_array_set_size(rows, count));
}

static Ranges *set_of(const BeArray *array, bool of_written, Grain grain)
{
    Footprint footprint;

    footprint_locate(array, &footprint);
    Range hull = of_written ? footprint.written : footprint.read;

    if (!has_pieces(array, of_written, hull, grain)) {
        return ranges_of(hull);
    }
    Ranges *set = ranges_new();

    for (int i = 0; i < array->n_pieces; i++) {
        if (array->pieces[i].is_written == of_written) {
            add_to_set(set, array, &array->pieces[i], hull, grain);
        }
    }
    return set;
}

Ranges *footprint_written(const BeArray *array, Grain grain)
{
    return set_of(array, true, grain);
}

Ranges *footprint_needed(const BeArray *array, Grain grain)
{
    Ranges *needed = set_of(array, false, grain);
    g_autoptr(Ranges) written = array->is_filled ? ranges_new() : set_of(array, true, grain);

    ranges_add_all(needed, written);
    if (grain == GRAIN_HULL && !array->is_filled) {
        ranges_add(needed, ranges_hull(needed));
    }
    return needed;
}

Ranges *footprint_sure(const BeArray *array, bool of_written, Grain grain)
{
    Footprint footprint;

    footprint_locate(array, &footprint);
    Ranges *set = ranges_of(array->is_filled ? addresses_of(array, array->written) : (Range){ 0 });

    for (int i = 0; i < MIN(array->n_pieces, BE_MAX_PIECES); i++) {
        const BePiece *piece = &array->pieces[i];
        Range hull = piece->is_written ? footprint.written : footprint.read;
        bool is_by_rows =
            has_pieces(array, piece->is_written, hull, grain) && goes_by_rows(array, piece, grain);

        if ((piece->is_written ? array->fills_pieces : array->uses_pieces && !of_written) &&
            (piece->pitch_bytes == 0 || is_by_rows)) {
            add_to_set(set, array, piece, hull, grain);
        }
    }
    return set;
}

static double count_bytes(const BeArray *array, bool of_written, Range hull)
{
    double sum = 0;

    if (!has_pieces(array, of_written, hull, GRAIN_THRIFTY)) {
        return (double)range_size(hull);
    }
    for (const BePiece *piece = array->pieces; piece < array->pieces + array->n_pieces; piece++) {
        double filled = goes_by_rows(array, piece, GRAIN_THRIFTY)
                            ? (double)piece->row_bytes / (double)piece->pitch_bytes
                            : 1;

        sum += piece->is_written == of_written
                   ? filled * (double)(piece->span.end - piece->span.first)
                   : 0;
    }
    return MIN(sum, (double)range_size(hull));
}

double footprint_count_bytes(const BeArray *array, bool of_written)
{
    Footprint footprint;

    footprint_locate(array, &footprint);
    double written = count_bytes(array, true, footprint.written);
    double read = count_bytes(array, false, footprint.read);

    return of_written ? written : array->is_filled ? read : MAX(read, written);
}

size_t type_bytes(BeType type)
{
    return type <= BE_U8 ? 1 : type <= BE_U16 ? 2 : type <= BE_U32 || type == BE_F32 ? 4 : 8;
}

Range footprint_object(const BeArray *array)
{
    return range_of(array->host, (size_t)MAX(array->size_bytes, 0));
}
