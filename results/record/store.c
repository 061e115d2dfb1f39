/* Appends to a results file. */
#include "results/record/store.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

struct Store {
    char *path;
    int fd;
    bool is_locked;
};

static bool fail_with_errno(const char *action, const char *path, GError **error)
{
    results_fail(error, "cannot %s '%s': %s", action, path, g_strerror(errno));
    return false;
}

/* New lines must not join a line that was cut off. */
static bool ends_with_whole_line(int fd)
{
    off_t size = lseek(fd, 0, SEEK_END);
    char last = '\n';

    return size <= 0 || pread(fd, &last, 1, size - 1) != 1 || last == '\n';
}

static Store *open_locked(const char *folder, GError **error)
{
    g_autoptr(Store) store = g_new0(Store, 1);

    store->path = g_build_filename(folder, RESULTS_FILE, NULL);
    store->fd = -1;
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        fail_with_errno("make the folder", folder, error);
        return NULL;
    }
    store->fd = open(store->path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (store->fd < 0) {
        fail_with_errno("write", store->path, error);
        return NULL;
    }
    if (flock(store->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        results_fail(error, "another run is writing '%s'; choose another --out", store->path);
        return NULL;
    }
    store->is_locked = true;
    return g_steal_pointer(&store);
}

Store *store_open(const char *folder, GError **error)
{
    g_autoptr(Store) store = open_locked(folder, error);

    if (store != NULL && !ends_with_whole_line(store->fd)) {
        results_fail(error,
                     "the last line of '%s' is cut off; use --resume, or choose another --out",
                     store->path);
        return NULL;
    }
    return g_steal_pointer(&store);
}

static bool append_text(Store *store, const char *text, size_t length, GError **error)
{
    off_t start = lseek(store->fd, 0, SEEK_END);

    for (size_t done = 0; done < length;) {
        ssize_t written = write(store->fd, text + done, length - done);

        if (written < 0 && errno != EINTR) {
            fail_with_errno("write", store->path, error);
            if (ftruncate(store->fd, start) != 0) {
                g_prefix_error(error, "its last line may be cut off: ");
            }
            return false;
        }
        done += (size_t)MAX(written, 0);
    }
    return true;
}

/* A line that lacks only its end is whole, and is kept. */
static bool mend(Store *store, GError **error)
{
    g_autofree char *text = NULL;
    size_t length = 0;

    if (!g_file_get_contents(store->path, &text, &length, error)) {
        return false;
    }
    const char *end = memrchr(text, '\n', length);
    size_t start = end != NULL ? (size_t)(end - text) + 1 : 0;
    g_autoptr(json_t) line = json_loadb(text + start, length - start, 0, NULL);
    if (line != NULL) {
        return append_text(store, "\n", 1, error);
    }
    return ftruncate(store->fd, (off_t)start) == 0 || fail_with_errno("write", store->path, error);
}

Store *store_reopen(const char *folder, GError **error)
{
    g_autoptr(Store) store = open_locked(folder, error);

    return store != NULL && (ends_with_whole_line(store->fd) || mend(store, error))
               ? g_steal_pointer(&store)
               : NULL;
}

bool store_is_empty(const Store *store)
{
    return lseek(store->fd, 0, SEEK_END) == 0;
}

bool store_append_all(Store *store, const json_t *lines, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (size_t i = 0; i < json_array_size(lines); i++) {
        g_autofree char *json =
            json_dumps(json_array_get(lines, i), JSON_COMPACT | JSON_REAL_PRECISION(15));

        g_string_append_c(g_string_append(text, json), '\n');
    }
    return append_text(store, text->str, text->len, error);
}

bool store_append(Store *store, const json_t *line, GError **error)
{
    g_autoptr(json_t) lines = json_pack("[O]", line);

    return store_append_all(store, lines, error);
}

void store_close(Store *store)
{
    if (store == NULL) {
        return;
    }
    if (store->is_locked && store_is_empty(store) &&
        !g_file_test(store->path, G_FILE_TEST_IS_SYMLINK)) {
        unlink(store->path);
    }
    if (store->fd >= 0) {
        close(store->fd);
    }
    g_free(store->path);
    g_free(store);
}
