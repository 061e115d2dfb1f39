/* Stands in for egl/ where EGL's headers are not installed. */
#include "devices/gl/gl.h"

const Renderer *gl_renderer(GError **error)
{
    device_fail(
        error, DEVICE_ERROR_UNAVAILABLE,
        "this Breakeven was built without EGL: run `ci/install-packages run`, and then `make`");
    return NULL;
}

bool gl_draw(const Drawing *drawing G_GNUC_UNUSED, GError **error)
{
    return gl_renderer(error) != NULL;
}
