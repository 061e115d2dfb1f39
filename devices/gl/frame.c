/*
 * Cuts a shader's rows and columns into tiles that the device can take. The caller describes each
 * tile that it is asked for: first the whole, to place the arrays; then tiles that are halved until
 * all of them fit; and only then those that are drawn, so that no failure comes half-way.
 */
#include "devices/gl/gl.h"

#include "devices/base/protocol.h"
#include "devices/offload/region.h"
#include "devices/offload/resident.h"

typedef enum { STAGE_PLACING, STAGE_FITTING, STAGE_DRAWING, STAGE_DONE } Stage;

enum { ROWS, COLUMNS };

typedef struct {
    BeCall *call;
    BeRegion *region;
    const BeShader *shader;
    const Renderer *renderer;
    Stage stage;
    long long extents[2];
    long long sides[2]; /* of a tile */
    long long at[2];
    GArray *placed; /* of BeArray: the whole frame's */
} Tiling;

BeFrame be_frame(BeCall *call, BeRegion *region, const BeShader *shader, long long rows,
                 long long columns, double trips)
{
    KEEP_ERRNO;
    Tiling *tiling = g_new0(Tiling, 1);

    if (call == NULL) {
        call = be_begin(NULL);
        call->is_one_region = true;
    }
    *tiling = (Tiling){ .call = call,
                        .region = region,
                        .shader = shader,
                        .renderer = gl_renderer(&call->error),
                        .stage = rows > 0 && columns > 0 ? STAGE_PLACING : STAGE_DONE,
                        .extents = { rows, columns },
                        .sides = { rows, columns },
                        .placed = g_array_new(FALSE, FALSE, sizeof(BeArray)) };
    call->has_launched = false;
    call->program = shader->program;
    if (tiling->renderer == NULL && g_getenv(ENV_GL_REQUIRED) != NULL) {
        call_exit(call);
    } else if (tiling->renderer != NULL && trips > tiling->renderer->max_trips) {
        device_fail(&call->error, DEVICE_ERROR_FAILED,
                    "its loops may take %.0f trips for one pixel, and '%s' silently stops at %.0f",
                    trips, tiling->renderer->runtime.device->name, tiling->renderer->max_trips);
    } else if (tiling->renderer != NULL &&
               MAX(rows, columns) > G_MAXINT32 - tiling->renderer->max_side) {
        device_fail(&call->error, DEVICE_ERROR_FAILED,
                    "it has more iterations than a shader can count");
    } else if (tiling->renderer != NULL) {
        call->runtime = &tiling->renderer->runtime;
    }
    return (BeFrame){ .state = tiling };
}

int be_next_tile(BeFrame *frame)
{
    const Tiling *tiling = frame->state;

    frame->first_row = tiling->at[ROWS];
    frame->end_row = MIN(tiling->at[ROWS] + tiling->sides[ROWS], tiling->extents[ROWS]);
    frame->first_column = tiling->at[COLUMNS];
    frame->end_column = MIN(tiling->at[COLUMNS] + tiling->sides[COLUMNS], tiling->extents[COLUMNS]);
    return tiling->stage != STAGE_DONE && tiling->call->error == NULL;
}

static uintptr_t pixel_address(const BeArray *arrays, const BeColours *colours, long long row,
                               long long column)
{
    return (uintptr_t)arrays[colours->array].host +
           (uintptr_t)(colours->origin + row * colours->stride + column * colours->components) *
               sizeof(float);
}

/* Every pixel is drawn, those that the loop passes over with what they held. So all need room. */
static void make_canvases(const Tiling *tiling, const BeArray *arrays, size_t n_colours,
                          const BeColours *colours)
{
    BeCall *call = tiling->call;
    long long last_row = tiling->extents[ROWS] - 1;
    Range ranges[GL_MAX_COLOURS];

    for (size_t i = 0; call->error == NULL && i < n_colours; i++) {
        bool is_apart = last_row == 0 ||
                        ABS(colours[i].stride) >= tiling->extents[COLUMNS] * colours[i].components;

        ranges[i] =
            (Range){ pixel_address(arrays, &colours[i], colours[i].stride < 0 ? last_row : 0, 0),
                     pixel_address(arrays, &colours[i], colours[i].stride < 0 ? 0 : last_row,
                                   tiling->extents[COLUMNS]) };
        for (size_t k = 0; k < i; k++) {
            is_apart &= !range_overlaps(ranges[i], ranges[k]);
        }
        if (!is_apart) {
            device_fail(&call->error, DEVICE_ERROR_FAILED,
                        "the rows of '%s' would be drawn over others",
                        arrays[colours[i].array].name);
        } else {
            resident_cover(call, ranges[i], BE_ANY_FAMILY, &call->error);
        }
    }
}

static Range used_by(const BeArray *array)
{
    Footprint footprint;

    footprint_locate(array, &footprint);
    return footprint.used;
}

static const Buffer *buffer_of(const Tiling *tiling, size_t array)
{
    return g_array_index(tiling->placed, BeArray, array).memory.data;
}

static bool is_aligned(const Tiling *tiling)
{
    bool is = true;

    for (size_t i = 0; i < tiling->shader->n_views; i++) {
        const BeView *view = &tiling->shader->views[i];

        is &= g_array_index(tiling->placed, BeArray, view->array).offset %
                  ((long long)view->element_bytes * view->components) ==
              0;
    }
    return is;
}

static void append_value(GByteArray *uniforms, const void *value, size_t size_bytes)
{
    static const guint8 padding[sizeof(double)];

    g_byte_array_append(uniforms, padding,
                        (guint)((size_bytes - uniforms->len % size_bytes) % size_bytes));
    g_byte_array_append(uniforms, value, (guint)size_bytes);
}

/* A CPU reads each uniform again for every few pixels, and many are the 0 of an image's origin. */
static guint32 zeros_among(const BeArg *values, size_t n_values)
{
    static const guint8 zero[sizeof(double)];
    guint32 zeros = 0;

    for (size_t i = 0; i < MIN(n_values, 8 * sizeof zeros); i++) {
        zeros |= (guint32)(memcmp(values[i].data, zero, values[i].size_bytes) == 0) << i;
    }
    return zeros;
}

/* Returns whether each view's window is within the device's limit. */
static bool open_windows(const Tiling *tiling, const BeArray *arrays, Drawing *drawing,
                         GByteArray *uniforms)
{
    bool fits = true;

    for (size_t i = 0; i < tiling->shader->n_views; i++) {
        const BeView *view = &tiling->shader->views[i];
        const Buffer *buffer = buffer_of(tiling, view->array);
        long long texel_bytes =
            (long long)view->element_bytes * (drawing->is_aligned ? view->components : 1);
        Range used = buffer != NULL ? range_common(used_by(&arrays[view->array]), buffer->host)
                                    : (Range){ 0, 0 };
        Window *window = &drawing->windows[i];

        if (range_size(used) > 0) {
            window->memory = buffer->memory;
            window->at = (used.start - buffer->origin) / tiling->renderer->alignment_bytes *
                         tiling->renderer->alignment_bytes;
            window->size_bytes = used.end - buffer->origin - window->at + GL_SLACK_BYTES - 1;
            window->size_bytes -= window->size_bytes % (size_t)texel_bytes;
        }
        long long first =
            (g_array_index(tiling->placed, BeArray, view->array).offset - (long long)window->at) /
            texel_bytes;

        append_value(uniforms, &(uint32_t){ (uint32_t)first }, sizeof(uint32_t));
        fits &= window->size_bytes / (size_t)texel_bytes <= tiling->renderer->max_texels;
    }
    return fits;
}

static void halve(Tiling *tiling)
{
    long long *side = &tiling->sides[tiling->sides[ROWS] > 1 ? ROWS : COLUMNS];

    if (*side == 1) {
        device_fail(&tiling->call->error, DEVICE_ERROR_FAILED,
                    "one pixel reads more of an array than '%s' can show a shader",
                    tiling->renderer->runtime.device->name);
    }
    *side = (*side + 1) / 2;
    tiling->at[ROWS] = tiling->at[COLUMNS] = 0;
}

static void move_on(Tiling *tiling)
{
    for (int dim = COLUMNS; dim >= ROWS; dim--) {
        tiling->at[dim] += tiling->sides[dim];
        if (tiling->at[dim] < tiling->extents[dim]) {
            return;
        }
        tiling->at[dim] = 0;
    }
    tiling->stage++;
}

static void place(Tiling *tiling, size_t n_arrays, const BeArray *arrays, size_t n_colours,
                  const BeColours *colours)
{
    g_array_append_vals(tiling->placed, arrays, (guint)n_arrays);
    make_canvases(tiling, arrays, n_colours, colours);
    if (tiling->call->error == NULL) {
        region_place(tiling->call, n_arrays, (BeArray *)tiling->placed->data);
    }
    long long side = tiling->renderer->max_side;

    /* A compute shader draws on no texture, so its tile may be of any shape with that area. */
    tiling->sides[ROWS] = MIN(tiling->sides[ROWS], side);
    tiling->sides[COLUMNS] =
        MIN(tiling->sides[COLUMNS], tiling->shader->is_fragment
                                        ? side
                                        : MIN(side * side / tiling->sides[ROWS], GL_MAX_COLUMNS));
    tiling->stage++;
}

void be_shade(BeFrame *frame, size_t n_arrays, const BeArray *arrays, size_t n_values,
              const BeArg *values, size_t n_colours, const BeColours *colours)
{
    KEEP_ERRNO;
    Tiling *tiling = frame->state;

    if (tiling->stage == STAGE_PLACING) {
        place(tiling, n_arrays, arrays, n_colours, colours);
        return;
    }
    g_autofree BeArray *clipped = g_memdup2(arrays, n_arrays * sizeof *arrays);

    be_clip_footprints(n_arrays, clipped, (const BeArray *)tiling->placed->data);
    arrays = clipped;
    const int tile[] = { (int)frame->first_column, (int)frame->first_row, (int)frame->end_column,
                         (int)frame->end_row };
    g_autoptr(GByteArray) uniforms =
        g_byte_array_append(g_byte_array_new(), (const guint8 *)tile, sizeof tile);
    Drawing drawing = { .shader = tiling->shader,
                        .is_aligned = is_aligned(tiling),
                        .columns = tile[2] - tile[0],
                        .rows = tile[3] - tile[1],
                        .uniforms = uniforms,
                        .zeros = tiling->renderer->is_cpu ? zeros_among(values, n_values) : 0,
                        .n_canvases = n_colours };

    if (!open_windows(tiling, arrays, &drawing, uniforms)) {
        halve(tiling);
        return;
    }
    for (size_t i = 0; i < n_values; i++) {
        append_value(uniforms, values[i].data, values[i].size_bytes);
    }
    for (size_t i = 0; i < n_colours; i++) {
        const Buffer *buffer = buffer_of(tiling, colours[i].array);

        drawing.canvases[i] =
            (Canvas){ buffer != NULL ? buffer->memory : NULL, colours[i].components,
                      pixel_address(arrays, &colours[i], frame->first_row, frame->first_column) -
                          (buffer != NULL ? buffer->origin : 0),
                      colours[i].stride * (long long)sizeof(float) };
    }
    if (tiling->stage == STAGE_DRAWING && gl_draw(&drawing, &tiling->call->error)) {
        tiling->call->has_launched = true;
    }
    move_on(tiling);
}

int be_frame_end(BeFrame *frame)
{
    g_autofree Tiling *tiling = frame->state;
    g_autoptr(GArray) placed = tiling->placed;

    return be_region_end(tiling->call, tiling->region, placed->len, (const BeArray *)placed->data);
}
