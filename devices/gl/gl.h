/* gl.h: what frame.c needs of OpenGL. `egl/` has it, or else absent.c. All of it is thread-safe. */
#pragma once

#include "devices/include/breakeven-image.h"
#include "devices/opencl/runtime.h"

#define GL_MAX_VIEWS 16
#define GL_MAX_COLOURS 8

/* A compute shader's group, and the most columns that every OpenGL dispatches at once. */
#define GROUP_X 64
#define GROUP_Y 4
#define GL_MAX_COLUMNS (65535LL * GROUP_X)

/* A texel may reach past the last element that is used, so every buffer is this much longer. */
#define GL_SLACK_BYTES 16

typedef struct {
    Runtime runtime;
    size_t max_texels;      /* of a buffer texture */
    size_t alignment_bytes; /* of where one begins */
    long long max_side;     /* of a tile */
    double max_trips;       /* of one invocation's loops */
    bool is_cpu;
} Renderer;

/* The part of a buffer that a view shows. */
typedef struct {
    void *memory;
    size_t at;
    size_t size_bytes;
} Window;

/* Where a tile's colours go. */
typedef struct {
    void *memory;
    unsigned components;
    size_t at;
    long long stride_bytes;
} Canvas;

typedef struct {
    const BeShader *shader;
    bool is_aligned;
    int columns;
    int rows;
    const GByteArray *uniforms;
    guint32 zeros; /* what BE_ZEROS may be */
    Window windows[GL_MAX_VIEWS];
    size_t n_canvases;
    Canvas canvases[GL_MAX_COLOURS];
} Drawing;

/* Sets OpenGL up on the first call. The result, or the failure, lasts as long as the process. */
const Renderer *gl_renderer(GError **error);

/* Builds the shader, unless it has been, and runs it. If it fails to build, nothing has changed. */
bool gl_draw(const Drawing *drawing, GError **error);
