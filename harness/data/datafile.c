/* Chooses a data file's format, and opens, reads and writes the file. */
#include "harness/data/datafile.h"
#include "harness/base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* Text has no magic, so it stands last. */
static const DataFormat *const formats[] = { &format_npy, &format_png, &format_text };

static const DataFormat *format_by_suffix(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        for (const char *const *suffix = formats[i]->suffixes; *suffix != NULL; suffix++) {
            if (g_str_has_suffix(lower, *suffix)) {
                return formats[i];
            }
        }
    }
    return NULL;
}

static const DataFormat *format_by_contents(FILE *stream, const char *path, GError **error)
{
    const DataFormat *named = format_by_suffix(path);
    char start[8] = "";
    size_t length = fread(start, 1, sizeof start - 1, stream);
    size_t i = 0;

    while (i + 1 < G_N_ELEMENTS(formats) && !g_str_has_prefix(start, formats[i]->magic)) {
        i++;
    }
    if (length == 0 || fseek(stream, 0, SEEK_SET) != 0) {
        harness_fail(error, "the file is empty, or cannot be read");
        return NULL;
    }
    if (formats[i] == &format_text &&
        (g_str_has_prefix(start, "\xff\xd8\xff") || g_str_has_prefix(start, "PK\3\4") ||
         (named != NULL && named != &format_text))) {
        harness_fail(error, "it is no .npy file, PNG or text grid; convert it to one of them");
        return NULL;
    }
    return formats[i];
}

static bool open_file(DataFile *file, const Param *param, GError **error)
{
    int wanted_rank = param->rank + (param->element.n_fields > 1);
    GStatBuf info;

    if (g_stat(file->path, &info) != 0 || !S_ISREG(info.st_mode)) {
        return harness_fail(error, "there is no such file");
    }
    g_autoptr(FILE) stream = fopen(file->path, "rbe");
    if (stream == NULL) {
        return harness_fail(error, "%s", g_strerror(errno));
    }
    file->format = format_by_contents(stream, file->path, error);
    if (file->format == NULL ||
        !file->format->open(file, stream, (size_t)info.st_size, param, error)) {
        return false;
    }
    g_autofree char *shape = shape_to_text(file->rank, file->shape);
    if (file->rank != wanted_rank) {
        return harness_fail(error,
                            "the file is %s, but the parameter takes %d dimension%s; reshape "
                            "the data, or give a pointer the file's shape with --shape",
                            shape, wanted_rank, wanted_rank == 1 ? "" : "s");
    }
    return wanted_rank == param->rank ||
           file->shape[param->rank] == (size_t)param->element.n_fields ||
           harness_fail(error, "the file is %s, but its last extent must be the struct's %d fields",
                        shape, param->element.n_fields);
}

DataFile *datafile_open(const char *path, const Param *param, GError **error)
{
    g_autoptr(DataFile) file = g_new0(DataFile, 1);

    file->name = g_strdup(param->name);
    file->path = g_strdup(path);
    if (!open_file(file, param, error)) {
        g_prefix_error(error, "cannot read '%s' from '%s': ", param->name, path);
        return NULL;
    }
    return g_steal_pointer(&file);
}

bool datafile_read(const DataFile *file, const Argument *argument, char *memory, GError **error)
{
    g_autoptr(FILE) stream = fopen(file->path, "rbe");

    if (stream != NULL ? file->format->read(file, stream, argument, memory, error)
                       : harness_fail(error, "%s", g_strerror(errno))) {
        return true;
    }
    g_prefix_error(error, "cannot read '%s' from '%s': ", file->name, file->path);
    return false;
}

void datafile_free(DataFile *file)
{
    if (file == NULL) {
        return;
    }
    g_clear_pointer(&file->numbers, g_array_unref);
    g_free(file->path);
    g_free(file->name);
    g_free(file);
}

static bool blame_saving(const char *path, const Argument *argument, GError **error)
{
    g_prefix_error(error, "cannot save '%s' as '%s': ", argument->name, path);
    return false;
}

bool datafile_check_writable(const char *path, const Argument *argument, GError **error)
{
    const DataFormat *format = format_by_suffix(path);
    g_autofree char *folder = g_path_get_dirname(path);

    if (format == NULL) {
        harness_fail(error, "the name must end in .npy, .png, .txt or .csv");
    } else if (g_access(folder, W_OK) != 0) {
        harness_fail(error, "%s", g_strerror(errno));
    } else if (g_file_test(path, G_FILE_TEST_EXISTS) &&
               !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        harness_fail(error, "it is not a regular file");
    } else if (format->write(NULL, path, argument, NULL, error)) {
        return true;
    }
    return blame_saving(path, argument, error);
}

bool datafile_write(const char *path, const Argument *argument, const char *memory, GError **error)
{
    g_autofree char *target = paths_absolute(path);
    g_autofree char *draft = g_strconcat(target, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
    FILE *stream = fd >= 0 ? fdopen(fd, "wb") : NULL;
    bool ok = stream != NULL &&
              format_by_suffix(path)->write(stream, path, argument, memory, NULL) &&
              !ferror(stream);

    ok = stream != NULL && fclose(stream) == 0 && ok && g_rename(draft, target) == 0;
    if (!ok) {
        harness_fail(error, "%s", g_strerror(errno));
        g_unlink(draft);
    }
    return ok || blame_saving(path, argument, error);
}
