/* What the libFuzzer targets share. */
#include "tests/parsers/target.h"

#include "harness/base/paths.h"
#include "harness/data/inputs.h"

#include <stdlib.h>

static TemporaryFolder *folder;

static void remove_folder(void)
{
    temporary_folder_free(folder);
}

const char *target_write(const char *name, const void *data, size_t size_bytes)
{
    if (folder == NULL) {
        folder = temporary_folder_new(NULL);
        g_assert_true(folder != NULL && atexit(remove_folder) == 0);
    }
    g_autofree char *path = g_build_filename(folder, name, NULL);

    g_assert_true(g_file_set_contents_full(path, data, (gssize)size_bytes, G_FILE_SET_CONTENTS_NONE,
                                           0600, NULL));
    return g_intern_string(path);
}

Signature *target_signature(const char *source)
{
    Signature *signature =
        signature_read(target_write("k.c", source, strlen(source)), &(SignatureOptions){ 0 }, NULL);

    g_assert_nonnull(signature);
    return signature;
}

static void read_array(const Signature *signature, const char *path)
{
    g_autofree char *flag = g_strconcat("a=", path, NULL);
    g_autoptr(GArray) named = named_files_parse("--input", (char *[]){ flag, NULL }, NULL);
    g_autoptr(GPtrArray) inputs = inputs_open(signature, named, NULL);
    SizeChoice choice = { .preset = "medium" };

    if (inputs == NULL) {
        return;
    }
    inputs_choose(inputs, signature, &choice);
    g_autofree Size *size = size_resolve(signature, &choice, NULL);

    if (size != NULL && inputs_apply(inputs, size, NULL)) {
        const Argument *array = &size->arguments[size_find_argument(size, "a")];
        g_autofree char *memory = g_malloc(array->size_bytes);

        datafile_read(inputs->pdata[0], array, memory, NULL);
    }
}

void target_read_arrays(const char *name, const uint8_t *data, size_t size_bytes)
{
    static const char *const sources[] = {
        "void k(int n, double a[n]) {}",
        "void k(int n, int m, short a[n][m]) {}",
        "void k(int n, int m, float a[2][n + 1][m]) {}",
        "struct P { unsigned char x, y; };\nvoid k(int n, struct P a[n]) {}",
    };
    static Signature *signatures[G_N_ELEMENTS(sources)];
    const char *path = target_write(name, data, size_bytes);

    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        signatures[i] = signatures[i] != NULL ? signatures[i] : target_signature(sources[i]);
        read_array(signatures[i], path);
    }
}
