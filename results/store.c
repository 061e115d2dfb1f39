/* Appends to a results file, and reads one. */
#include "results/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

struct Store {
    char *path;
    int fd;
};

static bool fail_with_errno(const char *action, const char *path, GError **error)
{
    g_set_error(error, RESULTS_ERROR, 0, "cannot %s '%s': %s", action, path, g_strerror(errno));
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
        g_set_error(error, RESULTS_ERROR, 0, "another run is writing '%s'; choose another --out",
                    store->path);
        return NULL;
    }
    if (!ends_with_whole_line(store->fd)) {
        g_set_error(error, RESULTS_ERROR, 0,
                    "the last line of '%s' is cut off; remove it, or choose another --out",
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

Results *results_new(void)
{
    Results *results = g_new0(Results, 1);

    results->runs = json_array();
    results->cells = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    return results;
}

/* Lines of other types are for other readers. */
static bool add_line(Results *results, json_t *line, GError **error)
{
    const char *type = json_text_at(line, "type");

    if (g_str_equal(type, "run")) {
        double format = json_number_value(json_object_get(line, "format"));

        if (format > RESULTS_FORMAT) {
            g_set_error(error, RESULTS_ERROR, 0,
                        "format %g is newer than this version reads (%d); upgrade Breakeven",
                        format, RESULTS_FORMAT);
            return false;
        }
        json_array_append(results->runs, line);
    } else if (g_str_equal(type, "result")) {
        Result *result = result_from_json(line, error);

        if (result == NULL) {
            return false;
        }
        g_ptr_array_add(results->cells, result);
    } else if (*type == '\0') {
        g_set_error(error, RESULTS_ERROR, 0, "the line has no 'type'");
        return false;
    }
    return true;
}

static bool read_line(Results *results, const char *text, size_t length, const char *place,
                      GError **error)
{
    size_t mark = g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0;
    json_error_t problem;

    if (strspn(text + mark, " \t\r\n") == length - mark) {
        return true;
    }
    g_autoptr(json_t) line = json_loadb(text + mark, length - mark, 0, &problem);
    if (line == NULL && text[length - 1] != '\n') {
        results->warning = g_strdup_printf("%s: the last line is cut off, and is left out", place);
        return true;
    }
    if (line == NULL) {
        g_set_error(error, RESULTS_ERROR, 0, "%s: the line is damaged: %s", place, problem.text);
        return false;
    }
    if (!add_line(results, line, error)) {
        g_prefix_error(error, "%s: ", place);
        return false;
    }
    return true;
}

Results *results_load(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, RESULTS_FILE, NULL);
    g_autoptr(Results) results = results_new();
    g_autoptr(FILE) file = fopen(path, "re");
    g_autofree char *text = NULL;
    size_t capacity = 0;
    ssize_t length = 0;

    if (file == NULL) {
        fail_with_errno("read", path, error);
        return NULL;
    }
    for (size_t number = 1; (length = getline(&text, &capacity, file)) > 0; number++) {
        g_autofree char *place = g_strdup_printf("%s:%zu", path, number);

        if (!read_line(results, text, (size_t)length, place, error)) {
            return NULL;
        }
    }
    if (ferror(file)) {
        fail_with_errno("read", path, error);
        return NULL;
    }
    if (results->cells->len == 0) {
        g_set_error(error, RESULTS_ERROR, 0, "'%s' holds no results", path);
        return NULL;
    }
    return g_steal_pointer(&results);
}

void results_free(Results *results)
{
    if (results == NULL) {
        return;
    }
    json_decref(results->runs);
    g_ptr_array_unref(results->cells);
    g_free(results->warning);
    g_free(results);
}
