/* Builds the forms of each shader that a process needs. Drivers keep them on disk. */
#include "devices/gl/egl_context.h"

#include "devices/process/driver.h"

#include <float.h>
#include <string.h>

#define LOG_BYTES 1024

/* One triangle that covers the viewport. */
static const char vertices[] = "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, "
                               "gl_VertexID == 2 ? 3 : -1, 0, 1); }\n";

typedef struct {
    GLuint program;
    guint32 zeros; /* the values that it takes to be 0 */
} Version;

/* For unaligned arrays and aligned ones, in a single row and in several. */
typedef struct {
    Version versions[2][2];
} Built;

static bool attach(GLuint program, GLenum kind, const char *heading, const char *source,
                   GError **error)
{
    GLuint shader = gl.CreateShader(kind);
    GLint is_compiled = GL_FALSE;
    char log[LOG_BYTES] = "";

    gl.ShaderSource(shader, 2, (const char *[]){ heading, source }, NULL);
    gl.CompileShader(shader);
    gl.GetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    gl.GetShaderInfoLog(shader, sizeof log, NULL, log);
    gl.AttachShader(program, shader);
    gl.DeleteShader(shader);
    return is_compiled || device_fail(error, DEVICE_ERROR_FAILED, "its shader does not compile: %s",
                                      g_strchomp(log));
}

static bool link_program(GLuint program, GError **error)
{
    GLint is_linked = GL_FALSE;
    char log[LOG_BYTES] = "";

    gl.LinkProgram(program);
    gl.GetProgramiv(program, GL_LINK_STATUS, &is_linked);
    gl.GetProgramInfoLog(program, sizeof log, NULL, log);
    return is_linked ||
           device_fail(error, DEVICE_ERROR_FAILED, "its shader does not link: %s", g_strchomp(log));
}

/* Which denormals a compute shader's arithmetic keeps. OpenGL cannot be asked, so this tries. */
typedef struct {
    double of_doubles;
    float of_floats;
} Denormals;

static Denormals find_denormals(void)
{
    static const char source[] = "layout(local_size_x = 1) in;\n"
                                 "layout(std430, binding = 0) buffer Both { double d; float f; };\n"
                                 "void main() { d *= 0.75lf; f *= 0.75; }\n";
    static Denormals found = { DBL_MIN / 2, FLT_MIN / 2 };
    static bool is_known;

    if (!is_known) {
        GLuint program = gl.CreateProgram();
        GLuint buffer = 0;

        gl.CreateBuffers(1, &buffer);
        gl.NamedBufferData(buffer, sizeof found, &found, GL_DYNAMIC_READ);
        found = (Denormals){ 0, 0 };
        if (attach(program, GL_COMPUTE_SHADER, "#version 450\n", source, NULL) &&
            link_program(program, NULL)) {
            gl.UseProgram(program);
            gl.BindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
            gl.DispatchCompute(1, 1, 1);
            gl.MemoryBarrier(GL_ALL_BARRIER_BITS);
            gl.GetNamedBufferSubData(buffer, 0, sizeof found, &found);
        }
        gl.DeleteBuffers(1, &buffer);
        gl.DeleteProgram(program);
        is_known = true;
    }
    return found;
}

/* Only a CPU is sure to round a quotient and a root correctly. */
static bool is_ieee(const BeShader *shader)
{
    return !shader->is_fragment && strstr(shader->program->source, "BE_IS_IEEE") != NULL &&
           gl_renderer(NULL)->is_cpu && find_denormals().of_floats != 0;
}

static GLuint build(const Drawing *drawing, guint32 zeros, GError **error)
{
    const BeShader *shader = drawing->shader;
    GUARD_DRIVER;

    if ((shader->program->needs & BE_NEEDS_FP64) && find_denormals().of_doubles == 0) {
        device_fail(error, DEVICE_ERROR_UNAVAILABLE,
                    "this OpenGL takes the smallest doubles for 0");
        return 0;
    }
    GLuint program = gl.CreateProgram();
    g_autofree char *heading =
        g_strdup_printf("#version 450\n#define BE_GROUP_X %d\n#define BE_GROUP_Y %d\n"
                        "#define BE_IS_ALIGNED %d\n#define BE_ZEROS %uu\n#define BE_IS_IEEE %d\n"
                        "#define BE_IS_GPU %d\n#line 1\n",
                        GROUP_X, group_rows(drawing), drawing->is_aligned, zeros, is_ieee(shader),
                        !gl_renderer(NULL)->is_cpu);
    bool ok =
        attach(program, shader->is_fragment ? GL_FRAGMENT_SHADER : GL_COMPUTE_SHADER, heading,
               shader->program->source, error) &&
        (!shader->is_fragment || attach(program, GL_VERTEX_SHADER, heading, vertices, error)) &&
        link_program(program, error);

    if (!context_finish((MeterEntry){ .phase = METER_SETUP, .is_build = true }, "build a shader",
                        ok ? error : NULL) ||
        !ok) {
        gl.DeleteProgram(program);
        return 0;
    }
    return program;
}

int group_rows(const Drawing *drawing)
{
    return drawing->rows > 1 || drawing->shader->is_fragment ? GROUP_Y : 1;
}

/* The first build bets that what is 0 stays so. If that is lost, the second assumes nothing. */
GLuint program_for(const Drawing *drawing, GError **error)
{
    BeProgram *program = drawing->shader->program;

    program->built = program->built != NULL ? program->built : g_new0(Built, 1);
    Version *version =
        &((Built *)program->built)->versions[drawing->is_aligned][group_rows(drawing) > 1];

    if (version->program == 0 || (version->zeros & ~drawing->zeros) != 0) {
        bool bets = version->program == 0 && strstr(program->source, "BE_ZEROS") != NULL;

        gl.DeleteProgram(version->program);
        version->zeros = bets ? drawing->zeros : 0;
        version->program = build(drawing, version->zeros, error);
    }
    return version->program;
}
