/* Runs a shader over one tile. Textures are kept from one drawing to the next. */
#include "devices/gl/egl_context.h"

typedef struct {
    GLuint texture;
    unsigned components;
    int columns;
    int rows;
} Target;

static struct {
    GLuint uniforms; /* 0 until the rest is made */
    GLuint frame;
    GLuint vertices;
    GLuint views[GL_MAX_VIEWS];
    Target targets[GL_MAX_COLOURS];
} kept;

static void make_kept(void)
{
    gl.CreateBuffers(1, &kept.uniforms);
    gl.CreateFramebuffers(1, &kept.frame);
    gl.CreateVertexArrays(1, &kept.vertices);
    gl.CreateTextures(GL_TEXTURE_BUFFER, GL_MAX_VIEWS, kept.views);
    gl.BindVertexArray(kept.vertices);
    gl.BindFramebuffer(GL_FRAMEBUFFER, kept.frame);
}

static GLenum format_of(BeElements elements, unsigned element_bytes, unsigned components)
{
    static const GLenum formats[][3][3] = {
        [BE_REALS] = { [2] = { GL_R32F, GL_RG32F, GL_RGBA32F } },
        [BE_SIGNED] = { { GL_R8I, GL_RG8I, GL_RGBA8I },
                        { GL_R16I, GL_RG16I, GL_RGBA16I },
                        { GL_R32I, GL_RG32I, GL_RGBA32I } },
        [BE_UNSIGNED] = { { GL_R8UI, GL_RG8UI, GL_RGBA8UI },
                          { GL_R16UI, GL_RG16UI, GL_RGBA16UI },
                          { GL_R32UI, GL_RG32UI, GL_RGBA32UI } },
    };

    return element_bytes == 8 ? GL_RG32UI
                              : formats[elements][element_bytes / 2][MIN(components - 1, 2)];
}

/* With `shows` false, it lets go of the buffers, which could not be freed otherwise. */
static void bind_views(const Drawing *drawing, bool shows)
{
    GLuint counts[2] = { 0, 0 };

    for (size_t i = 0; i < drawing->shader->n_views; i++) {
        const BeView *view = &drawing->shader->views[i];
        const Window *window = &drawing->windows[i];
        GLenum format = format_of(view->elements, view->element_bytes,
                                  drawing->is_aligned ? view->components : 1);
        GLuint unit = counts[view->is_stored != 0]++;
        GLuint texture = shows && window->memory != NULL ? kept.views[i] : 0;

        gl.TextureBufferRange(kept.views[i], format, shows ? GPOINTER_TO_UINT(window->memory) : 0,
                              (GLintptr)window->at, (GLsizeiptr)window->size_bytes);
        if (view->is_stored) {
            gl.BindImageTexture(unit, texture, 0, GL_FALSE, 0, GL_READ_WRITE, format);
        } else {
            gl.BindTextureUnit(unit, texture);
        }
    }
}

static GLuint target_for(const Drawing *drawing, size_t index)
{
    Target *target = &kept.targets[index];
    unsigned components = drawing->canvases[index].components;

    if (target->components != components || target->columns < drawing->columns ||
        target->rows < drawing->rows) {
        gl.DeleteTextures(1, &target->texture);
        *target = (Target){ 0, components, drawing->columns, drawing->rows };
        gl.CreateTextures(GL_TEXTURE_2D, 1, &target->texture);
        gl.TextureStorage2D(target->texture, 1, format_of(BE_REALS, sizeof(float), components),
                            target->columns, target->rows);
    }
    return target->texture;
}

/* The colours go from their texture into the array's buffer, without leaving the device. */
static void keep_colours(const Drawing *drawing, const Canvas *canvas)
{
    static const GLenum layouts[] = { GL_RED, GL_RG, GL_RGB, GL_RGBA };
    long long pixel_bytes = (long long)sizeof(float) * canvas->components;
    bool is_one_block = canvas->stride_bytes > 0 && canvas->stride_bytes % pixel_bytes == 0;

    gl.BindBuffer(GL_PIXEL_PACK_BUFFER, GPOINTER_TO_UINT(canvas->memory));
    gl.PixelStorei(GL_PACK_ROW_LENGTH,
                   is_one_block ? (GLint)(canvas->stride_bytes / pixel_bytes) : 0);
    for (int row = 0; canvas->memory != NULL && row < (is_one_block ? 1 : drawing->rows); row++) {
        gl.ReadPixels(0, row, drawing->columns, is_one_block ? drawing->rows : 1,
                      layouts[canvas->components - 1], GL_FLOAT,
                      (void *)(canvas->at + (size_t)(row * canvas->stride_bytes)));
    }
    gl.BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
}

static void draw_fragments(const Drawing *drawing)
{
    GLenum attachments[GL_MAX_COLOURS];

    for (size_t i = 0; i < GL_MAX_COLOURS; i++) {
        attachments[i] = GL_COLOR_ATTACHMENT0 + (GLenum)i;
        gl.NamedFramebufferTexture(kept.frame, attachments[i],
                                   i < drawing->n_canvases ? target_for(drawing, i) : 0, 0);
    }
    gl.DrawBuffers((GLsizei)drawing->n_canvases, attachments);
    gl.Viewport(0, 0, drawing->columns, drawing->rows);
    gl.DrawArrays(GL_TRIANGLES, 0, 3);
    for (size_t i = 0; i < drawing->n_canvases; i++) {
        gl.ReadBuffer(attachments[i]);
        keep_colours(drawing, &drawing->canvases[i]);
    }
}

static bool run(const Drawing *drawing, GLuint program, GError **error)
{
    static const guint8 padding[4 * sizeof(float)];
    g_autoptr(GByteArray) block = g_byte_array_new();
    int height = group_rows(drawing);

    g_byte_array_append(g_byte_array_append(block, drawing->uniforms->data, drawing->uniforms->len),
                        padding, sizeof padding);
    gl.UseProgram(program);
    gl.NamedBufferData(kept.uniforms, block->len, block->data, GL_STREAM_DRAW);
    gl.BindBufferBase(GL_UNIFORM_BUFFER, 0, kept.uniforms);
    bind_views(drawing, true);
    if (drawing->shader->is_fragment) {
        draw_fragments(drawing);
    } else {
        gl.DispatchCompute((GLuint)(drawing->columns + GROUP_X - 1) / GROUP_X,
                           (GLuint)((drawing->rows + height - 1) / height), 1);
    }
    gl.MemoryBarrier(GL_ALL_BARRIER_BITS);
    bind_views(drawing, false);
    return context_finish((MeterEntry){ .phase = METER_KERNEL }, "run a shader", error);
}

bool gl_draw(const Drawing *drawing, GError **error)
{
    if (!context_enter(error)) {
        return false;
    }
    if (kept.uniforms == 0) {
        make_kept();
    }
    GLuint program = program_for(drawing, error);
    bool ok = program != 0 && run(drawing, program, error);

    context_leave();
    return ok;
}
