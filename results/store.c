/* Appends to a results file. */
#include "results/store.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

struct Store {
    char *path;
    int fd;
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

Store *store_open(const char *folder, GError **error)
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
    if (!ends_with_whole_line(store->fd)) {
        results_fail(error, "the last line of '%s' is cut off; remove it, or choose another --out",
                     store->path);
        return NULL;
    }
    return g_steal_pointer(&store);
}

bool store_append(Store *store, const json_t *line, GError **error)
{
    g_autofree char *json = json_dumps(line, JSON_COMPACT | JSON_REAL_PRECISION(15));
    g_autofree char *text = g_strconcat(json, "\n", NULL);
    off_t start = lseek(store->fd, 0, SEEK_END);

    for (const char *rest = text; *rest != '\0';) {
        ssize_t written = write(store->fd, rest, strlen(rest));

        if (written < 0 && errno != EINTR) {
            fail_with_errno("write", store->path, error);
            if (ftruncate(store->fd, start) != 0) {
                g_prefix_error(error, "its last line may be cut off: ");
            }
            return false;
        }
        rest += MAX(written, 0);
    }
    return true;
}

void store_close(Store *store)
{
    if (store == NULL) {
        return;
    }
    if (store->fd >= 0) {
        close(store->fd);
    }
    g_free(store->path);
    g_free(store);
}
