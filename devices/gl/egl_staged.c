/*
 * Moves bytes through a buffer that stays mapped, where that proves faster than leaving it to the
 * driver. It has two halves: the bus moves one while the host copies the other.
 */
#include "devices/base/clock.h"
#include "devices/gl/egl_context.h"
#include "devices/staging/copiers.h"

#define HALF_BYTES STAGING_MAX_CHUNK_BYTES
#define ACCESS (GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT)

static GLuint halves;
static char *mapped;
static Contest contests[2]; /* down, and up; staging is the challenger */

static bool has_halves(void)
{
    if (halves == 0) {
        gl.CreateBuffers(1, &halves);
        gl.NamedBufferStorage(halves, 2 * HALF_BYTES, NULL, ACCESS | GL_CLIENT_STORAGE_BIT);
        mapped = gl.MapNamedBufferRange(halves, 0, 2 * HALF_BYTES, ACCESS);
        while (mapped == NULL && gl.GetError() != GL_NO_ERROR) {
            /* the transfer does without, and has not failed */
        }
    }
    return mapped != NULL;
}

static void start_copy(GLuint from, size_t from_at, GLuint to, size_t to_at, size_t size_bytes)
{
    gl.CopyNamedBufferSubData(from, to, (GLintptr)from_at, (GLintptr)to_at, (GLsizeiptr)size_bytes);
    gl.Flush();
}

static void upload(GLuint buffer, size_t at, size_t size_bytes, const char *host)
{
    size_t chunk_bytes = staging_chunk_bytes(size_bytes);

    for (size_t done = 0, half = 0; done < size_bytes; done += chunk_bytes, half ^= HALF_BYTES) {
        size_t bytes = MIN(chunk_bytes, size_bytes - done);

        copiers_copy(mapped + half, host + done, bytes);
        gl.Finish();
        start_copy(halves, half, buffer, at + done, bytes);
    }
}

static void download(GLuint buffer, size_t at, size_t size_bytes, char *host)
{
    size_t chunk_bytes = staging_chunk_bytes(size_bytes);

    start_copy(buffer, at, halves, 0, MIN(chunk_bytes, size_bytes));
    for (size_t done = 0, half = 0; done < size_bytes; done += chunk_bytes, half ^= HALF_BYTES) {
        size_t next = done + chunk_bytes;

        gl.Finish();
        if (next < size_bytes) {
            start_copy(buffer, at + next, halves, half ^ HALF_BYTES,
                       MIN(chunk_bytes, size_bytes - next));
        }
        copiers_copy(host + done, mapped + half, MIN(chunk_bytes, size_bytes - done));
    }
}

void staged_move(StagingMode mode, GLuint buffer, size_t at, size_t size_bytes, char *host,
                 bool is_upload)
{
    Contest *contest = &contests[is_upload];
    bool stages = staging_is_chosen(mode, contest, size_bytes) && has_halves();
    int64_t start_ns = clock_ns();

    if (stages && is_upload) {
        upload(buffer, at, size_bytes, host);
    } else if (stages) {
        download(buffer, at, size_bytes, host);
    } else if (is_upload) {
        gl.NamedBufferSubData(buffer, (GLintptr)at, (GLsizeiptr)size_bytes, host);
    } else {
        gl.GetNamedBufferSubData(buffer, (GLintptr)at, (GLsizeiptr)size_bytes, host);
    }
    if (staging_is_trial(mode, contest, size_bytes)) {
        gl.Finish();
        contest_record(contest, clock_since_ns(start_ns) / (double)size_bytes);
    }
}
