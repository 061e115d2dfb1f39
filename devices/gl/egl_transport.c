/* Moves bytes through OpenGL's buffers. Each transfer has ended when it returns. */
#include "devices/gl/egl_context.h"

static bool end(MeterPhase phase, size_t size_bytes, const char *what, GError **error)
{
    bool ok = context_finish((MeterEntry){ .phase = phase, .size_bytes = (int64_t)size_bytes },
                             what, error);

    context_leave();
    return ok;
}

static void release(void *memory)
{
    GLuint buffer = GPOINTER_TO_UINT(memory);

    if (context_enter(NULL)) {
        gl.DeleteBuffers(1, &buffer);
        end(METER_SETUP, 0, "free a buffer", NULL);
    }
}

static void *allocate(const Runtime *runtime G_GNUC_UNUSED, size_t size_bytes, GError **error)
{
    GLuint buffer = 0;

    if (!context_enter(error)) {
        return NULL;
    }
    gl.CreateBuffers(1, &buffer);
    gl.NamedBufferData(buffer, (GLsizeiptr)(size_bytes + GL_SLACK_BYTES), NULL, GL_DYNAMIC_COPY);
    if (!end(METER_SETUP, 0, "make a buffer", error)) {
        release(GUINT_TO_POINTER(buffer));
        return NULL;
    }
    return GUINT_TO_POINTER(buffer);
}

static bool write_to(const Runtime *runtime, void *memory, size_t at, size_t size_bytes,
                     const void *host, GError **error)
{
    if (!context_enter(error)) {
        return false;
    }
    staged_move(runtime->staging, GPOINTER_TO_UINT(memory), at, size_bytes, (char *)host, true);
    return end(METER_UPLOAD, size_bytes, "upload", error);
}

static bool read_from(const Runtime *runtime, void *memory, size_t at, size_t size_bytes,
                      void *host, GError **error)
{
    if (!context_enter(error)) {
        return false;
    }
    staged_move(runtime->staging, GPOINTER_TO_UINT(memory), at, size_bytes, host, false);
    return end(METER_DOWNLOAD, size_bytes, "download", error);
}

static bool copy(const Runtime *runtime G_GNUC_UNUSED, void *to, size_t to_at, void *from,
                 size_t from_at, size_t size_bytes, GError **error)
{
    if (!context_enter(error)) {
        return false;
    }
    gl.CopyNamedBufferSubData(GPOINTER_TO_UINT(from), GPOINTER_TO_UINT(to), (GLintptr)from_at,
                              (GLintptr)to_at, (GLsizeiptr)size_bytes);
    return end(METER_SETUP, 0, "copy a buffer", error);
}

static void flush(const Runtime *runtime G_GNUC_UNUSED)
{
}

static bool finish(const Runtime *runtime G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return true;
}

const Transport gl_transport = { allocate, release, write_to, read_from, copy,
                                 flush,    finish,  NULL,     NULL };
