/* What the hosts of our hand-written shaders share. */
#pragma once

#include <breakeven-image.h>

/* An image of floats, and the rows around a tile that the shader reads of it. */
typedef struct {
    const char *name;
    const void *pixels;
    int rows_above;
    int rows_below;
} Plane;

/* Runs a shader whose views are `planes`, in order. It writes the one that is stored. */
static inline void shade(BeRegion *region, const BeShader *shader, int height, int width,
                         const Plane *planes, size_t n_values, const BeArg *values)
{
    BeFrame frame = be_frame(NULL, region, shader, height, width, 0);

    while (be_next_tile(&frame)) {
        BeArray arrays[shader->n_views];

        for (size_t i = 0; i < shader->n_views; i++) {
            long long first = frame.first_row - planes[i].rows_above;
            long long end = frame.end_row + planes[i].rows_below;

            arrays[i] = (BeArray){ .name = planes[i].name,
                                   .host = planes[i].pixels,
                                   .size_bytes = -1,
                                   .flags = BE_IN_BOUNDS,
                                   .is_filled = 1,
                                   .uses_pieces = 1 };
            (shader->views[i].is_stored ? be_writes : be_reads)(
                &arrays[i], (first > 0 ? first : 0) * width, (end < height ? end : height) * width,
                shader->views[i].components * sizeof(float));
        }
        be_shade(&frame, shader->n_views, arrays, n_values, values, 0, NULL);
    }
    be_frame_end(&frame);
}
