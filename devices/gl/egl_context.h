/* egl_context.h: the process's one OpenGL context, which threads take in turns. */
#pragma once

#include "devices/base/meter.h"
#include "devices/gl/gl.h"

#include <GL/glcorearb.h>

// clang-format off
#define FOR_EACH_GL(X) \
    X(BindBufferBase, BINDBUFFERBASE) X(BindBuffer, BINDBUFFER) X(BindFramebuffer, BINDFRAMEBUFFER) \
    X(BindImageTexture, BINDIMAGETEXTURE) X(BindTextureUnit, BINDTEXTUREUNIT) \
    X(BindVertexArray, BINDVERTEXARRAY) X(AttachShader, ATTACHSHADER) \
    X(CompileShader, COMPILESHADER) X(CopyNamedBufferSubData, COPYNAMEDBUFFERSUBDATA) \
    X(CreateBuffers, CREATEBUFFERS) X(CreateFramebuffers, CREATEFRAMEBUFFERS) \
    X(CreateProgram, CREATEPROGRAM) X(CreateShader, CREATESHADER) X(CreateTextures, CREATETEXTURES) \
    X(CreateVertexArrays, CREATEVERTEXARRAYS) X(DeleteBuffers, DELETEBUFFERS) \
    X(DeleteProgram, DELETEPROGRAM) X(DeleteShader, DELETESHADER) X(DeleteTextures, DELETETEXTURES) \
    X(DispatchCompute, DISPATCHCOMPUTE) X(DrawArrays, DRAWARRAYS) X(DrawBuffers, DRAWBUFFERS) \
    X(Flush, FLUSH) X(MapNamedBufferRange, MAPNAMEDBUFFERRANGE) \
    X(NamedBufferStorage, NAMEDBUFFERSTORAGE) \
    X(Finish, FINISH) X(GetError, GETERROR) X(GetIntegerv, GETINTEGERV) \
    X(GetNamedBufferSubData, GETNAMEDBUFFERSUBDATA) X(GetProgramInfoLog, GETPROGRAMINFOLOG) \
    X(GetProgramiv, GETPROGRAMIV) X(GetShaderInfoLog, GETSHADERINFOLOG) X(GetShaderiv, GETSHADERIV) \
    X(GetString, GETSTRING) X(LinkProgram, LINKPROGRAM) X(MemoryBarrier, MEMORYBARRIER) \
    X(NamedBufferData, NAMEDBUFFERDATA) X(NamedBufferSubData, NAMEDBUFFERSUBDATA) \
    X(NamedFramebufferTexture, NAMEDFRAMEBUFFERTEXTURE) X(PixelStorei, PIXELSTOREI) \
    X(ReadBuffer, READBUFFER) X(ReadPixels, READPIXELS) X(ShaderSource, SHADERSOURCE) \
    X(TextureBufferRange, TEXTUREBUFFERRANGE) X(TextureStorage2D, TEXTURESTORAGE2D) \
    X(UseProgram, USEPROGRAM) X(Viewport, VIEWPORT)
// clang-format on

#define GL_MEMBER(name, capitals) PFNGL##capitals##PROC name;
typedef struct {
    FOR_EACH_GL(GL_MEMBER)
} GlFunctions;

extern GlFunctions gl;
extern const Transport gl_transport;

/* Takes the context. Unless this fails, context_leave() has to follow. */
bool context_enter(GError **error);

/* Gives the thread back the context that it had. */
void context_leave(void);

/*
 * Waits for the commands since the context was entered or this was last called, since drivers' own
 * timers cannot be trusted, and tells the meter. Fails, naming `what`, if one of them did.
 */
bool context_finish(MeterEntry entry, const char *what, GError **error);

/* egl_staged.c: moves bytes between a buffer and the host, within the context. */
void staged_move(StagingMode mode, GLuint buffer, size_t at, size_t size_bytes, char *host,
                 bool is_upload);

/* programs.c: returns a program that suits the drawing, and builds one if need be; or 0. */
GLuint program_for(const Drawing *drawing, GError **error);

/* Returns the height of a compute shader's groups. */
int group_rows(const Drawing *drawing);
