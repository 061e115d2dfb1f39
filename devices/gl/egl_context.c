/* Loads EGL, and makes a context that needs no display. */
#include "devices/gl/egl_context.h"

#include "devices/base/clock.h"
#include "devices/base/metered.h"
#include "devices/base/protocol.h"
#include "devices/process/driver.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define MAX_RENDERERS 32
#define MAX_SIDE 8192

/* llvmpipe ends all loops of an invocation once they have made this many trips together. */
#define LLVMPIPE_TRIPS 65535

/* Mesa counts a buffer's bytes in 32 bits, and some drivers count them signed. */
#define MAX_BUFFER_BYTES ((cl_ulong)G_MAXINT32 - GL_SLACK_BYTES)

// clang-format off
#define FOR_EACH_EGL(X) \
    X(BindAPI, BINDAPI) X(CreateContext, CREATECONTEXT) X(GetCurrentContext, GETCURRENTCONTEXT) \
    X(GetCurrentDisplay, GETCURRENTDISPLAY) X(GetCurrentSurface, GETCURRENTSURFACE) \
    X(GetPlatformDisplay, GETPLATFORMDISPLAY) X(Initialize, INITIALIZE) X(MakeCurrent, MAKECURRENT) \
    X(QueryAPI, QUERYAPI) X(QueryDevicesEXT, QUERYDEVICESEXT)
// clang-format on

#define EGL_MEMBER(name, capitals) PFNEGL##capitals##PROC name;
static struct {
    FOR_EACH_EGL(EGL_MEMBER)
} egl;

typedef struct {
    EGLDisplay display;
    EGLSurface surfaces[2];
    EGLContext context;
    EGLenum api;
} Binding;

GlFunctions gl;

static Device device;
static Renderer renderer = { .runtime = { .transport = &gl_transport, .device = &device } };
static GError *failure;

static MeterDevice metered = { .target = "glsl" };

static GMutex lock;
static Binding ours;
static Binding theirs;
static int64_t start_ns;

static bool unavailable(const char *what)
{
    return device_fail(&failure, DEVICE_ERROR_UNAVAILABLE,
                       "%s; the packages libegl1, libegl-mesa0 and libgl1-mesa-dri bring an OpenGL "
                       "that needs no GPU",
                       what);
}

static bool load_functions(void)
{
    void *library = dlopen("libEGL.so.1", RTLD_NOW);
    PFNEGLGETPROCADDRESSPROC find =
        library != NULL ? (PFNEGLGETPROCADDRESSPROC)dlsym(library, "eglGetProcAddress") : NULL;
    bool ok = find != NULL;

#define LOAD(slot, symbol, type) ok = ok && ((slot) = (type)find(symbol)) != NULL;
#define LOAD_EGL(name, capitals) LOAD(egl.name, "egl" #name, PFNEGL##capitals##PROC)
#define LOAD_GL(name, capitals) LOAD(gl.name, "gl" #name, PFNGL##capitals##PROC)
    FOR_EACH_EGL(LOAD_EGL)
    FOR_EACH_GL(LOAD_GL)
    return ok || unavailable("EGL cannot be loaded");
}

static bool try_display(EGLenum platform, void *native)
{
    ours.display = egl.GetPlatformDisplay(platform, native, NULL);
    return ours.display != EGL_NO_DISPLAY && egl.Initialize(ours.display, NULL, NULL);
}

/* Older drivers of NVIDIA's have only the platform of devices. */
static bool open_display(void)
{
    const char *wanted = g_getenv(ENV_GL_DEVICE);
    bool is_named = wanted != NULL && *wanted != '\0';
    EGLDeviceEXT devices[MAX_RENDERERS];
    EGLint count = 0;
    guint64 index = 0;

    if (!is_named && try_display(EGL_PLATFORM_SURFACELESS_MESA, NULL)) {
        return true;
    }
    bool has_any = egl.QueryDevicesEXT(MAX_RENDERERS, devices, &count) && count > 0;

    if (is_named &&
        !(has_any && g_ascii_string_to_unsigned(wanted, 10, 0, (guint64)count - 1, &index, NULL))) {
        return device_fail(&failure, DEVICE_ERROR_UNAVAILABLE,
                           ENV_GL_DEVICE " is '%s', but it is an index among EGL's %d devices",
                           wanted, count);
    }
    return (has_any && try_display(EGL_PLATFORM_DEVICE_EXT, devices[index])) ||
           unavailable("EGL has no driver that works without a display");
}

static bool make_context(void)
{
    static const EGLint attributes[] = { EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5,
                                         EGL_NONE };
    EGLenum api = egl.QueryAPI();

    ours.api = EGL_OPENGL_API;
    ours.context = egl.BindAPI(ours.api) ? egl.CreateContext(ours.display, EGL_NO_CONFIG_KHR,
                                                             EGL_NO_CONTEXT, attributes)
                                         : EGL_NO_CONTEXT;
    egl.BindAPI(api);
    return ours.context != EGL_NO_CONTEXT || unavailable("EGL's driver has no OpenGL 4.5");
}

static size_t limit_of(GLenum name)
{
    GLint value = 0;

    gl.GetIntegerv(name, &value);
    return (size_t)MAX(value, 1);
}

static void describe(void)
{
    const char *limit = g_getenv(ENV_GL_LIMIT);
    guint64 texels = limit_of(GL_MAX_TEXTURE_BUFFER_SIZE);

    g_strlcpy(metered.name, (const char *)gl.GetString(GL_RENDERER), sizeof metered.name);
    metered.is_cpu =
        strstr(metered.name, "llvmpipe") != NULL || strstr(metered.name, "softpipe") != NULL;
    device = (Device){ .name = metered.name,
                       .memory_bytes = (cl_ulong)sysconf(_SC_PHYS_PAGES) * (cl_ulong)getpagesize(),
                       .max_buffer_bytes = MAX_BUFFER_BYTES };
    if (limit != NULL && !g_ascii_string_to_unsigned(limit, 10, 1, texels, &texels, NULL)) {
        device_fail(&failure, DEVICE_ERROR_FAILED,
                    ENV_GL_LIMIT " is '%s', but it is a count from 1 to %zu", limit,
                    (size_t)texels);
    }
    renderer.max_texels = texels;
    renderer.alignment_bytes = MAX(limit_of(GL_TEXTURE_BUFFER_OFFSET_ALIGNMENT), GL_SLACK_BYTES);
    renderer.max_side = (long long)MIN(limit_of(GL_MAX_TEXTURE_SIZE), MAX_SIDE);
    renderer.max_trips = metered.is_cpu ? LLVMPIPE_TRIPS : INFINITY;
    renderer.is_cpu = metered.is_cpu;
    staging_mode_read(!metered.is_cpu, &renderer.runtime.staging,
                      failure == NULL ? &failure : NULL);
}

/* A driver's threads do not survive fork(), so a child that used it would hang. */
static void give_up_in_child(void)
{
    static GError forked = { .code = DEVICE_ERROR_UNAVAILABLE,
                             .message = (char *)"OpenGL cannot be used after fork()" };

    forked.domain = DEVICE_ERROR;
    failure = &forked;
}

static void set_up(void)
{
    GUARD_DRIVER;
    int64_t began_ns = clock_ns();

    if (load_functions() && open_display() && make_context() && context_enter(&failure)) {
        start_ns = began_ns;
        describe();
        context_finish((MeterEntry){ .phase = METER_SETUP }, "set up",
                       failure == NULL ? &failure : NULL);
        context_leave();
        pthread_atfork(NULL, NULL, give_up_in_child);
    }
}

const Renderer *gl_renderer(GError **error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, set_up);
    if (failure != NULL) {
        g_propagate_error(error, g_error_copy(failure));
        return NULL;
    }
    return &renderer;
}

static bool make_current(const Binding *binding)
{
    egl.BindAPI(binding->api);
    return egl.MakeCurrent(binding->display, binding->surfaces[0], binding->surfaces[1],
                           binding->context);
}

bool context_enter(GError **error)
{
    g_mutex_lock(&lock);
    start_ns = clock_ns();
    theirs = (Binding){ egl.GetCurrentDisplay(),
                        { egl.GetCurrentSurface(EGL_DRAW), egl.GetCurrentSurface(EGL_READ) },
                        egl.GetCurrentContext(),
                        egl.QueryAPI() };
    if (!make_current(&ours)) {
        egl.BindAPI(theirs.api);
        g_mutex_unlock(&lock);
        return device_fail(error, DEVICE_ERROR_FAILED,
                           "the thread has an OpenGL context that is not EGL's");
    }
    return true;
}

void context_leave(void)
{
    theirs.display = theirs.context != EGL_NO_CONTEXT ? theirs.display : ours.display;
    make_current(&theirs);
    g_mutex_unlock(&lock);
}

bool context_finish(MeterEntry entry, const char *what, GError **error)
{
    gl.Finish();
    GLenum status = gl.GetError();
    int64_t end_ns = clock_ns();

    entry.elapsed_ns = end_ns - start_ns;
    entry.device = &metered;
    start_ns = end_ns;
    metered_add(&entry);
    return status == GL_NO_ERROR ||
           (status == GL_OUT_OF_MEMORY
                ? device_fail(error, DEVICE_ERROR_FAILED, "OpenGL has no memory to %s", what)
                : device_fail(error, DEVICE_ERROR_FAILED, "OpenGL cannot %s: error 0x%x", what,
                              status));
}
