/*
 * shader.h: a parallel nest as a shader that runs once for each row and column. It sees every array
 * through a buffer texture, which is the one kind of memory that both stages read, at any length,
 * and in elements of 8 and 16 bits.
 */
#pragma once

#include "translators/core/emit/emit.h"

#define MAX_COMPONENTS 4

/* How the shader sees an array. */
typedef struct {
    Var *array;
    int components; /* of a texel */
    bool is_stored; /* through an image; else it is only read, through a sampler */

    /* If each invocation has one pixel of it to itself, and keeps that in variables to the end. */
    int n_parts; /* else 0 */
    Var *parts[MAX_COMPONENTS];
    const Expr *pixel;  /* the subscript of its first component */
    const Expr *origin; /* that in row 0 and column 0, and what each row adds */
    const Expr *stride;
} View;

/* The module of the code that it is made from owns it. */
typedef struct {
    bool is_fragment;
    bool has_doubles;
    const char *note;       /* NULL, or why it is not the stage that was asked for */
    const Expr *extents[2]; /* i64: rows, then columns */
    Var *tile[4];           /* first and end of the rows, then of the columns */
    HostCode code;
    const GPtrArray *tile_footprints; /* these may reach past the code's own */
    const Expr *trips;                /* f64: at most so many, in all loops of one invocation */
    Var *counters[2];
    Block *body;
    GPtrArray *views;
    Block *uniforms; /* declarations, whose values the host works out */
    const char *source;
} Shader;

/*
 * `code` is one or two parallel loops, perfectly nested, that count from 0. What they reduce are
 * sums of 32-bit integers. Returns NULL and sets
 * `flaw` if GLSL cannot say it.
 */
Shader *shader_new(const HostCode *code, bool is_fragment, const char **flaw);

/* views.c: fills in the views, and may take `is_fragment` back. */
void shader_choose_views(Module *module, Shader *shader);
View *shader_view(const Shader *shader, const Var *array); /* NULL for a private array */

/* glsl.c: returns GLSL 4.50 without its `#version`, or NULL. The caller frees it. */
char *emit_glsl(Module *module, const Shader *shader, const char **flaw);

/* library.c: whether library.glsl defines that. The second puts in what a shader names of it.
 */
bool glsl_library_has(const char *name);
void glsl_library_prepend(GString *shader);
