/* Loads a C file to be measured. */
#include "harness/catalog/workload.h"

#include "harness/base/paths.h"
#include "harness/catalog/catalog.h"
#include "signature/entry.h"

#include <string.h>

Workload *workload_load(const char *path, const SourceOptions *options, GError **error)
{
    SignatureOptions reading = { options->entry, options->init,
                                 (const char *const *)options->cppflags, options->notes };
    Signature *signature = signature_read(path, &reading, error);

    if (signature == NULL) {
        return NULL;
    }
    Workload *workload = g_new0(Workload, 1);
    workload->signature = signature;
    workload->stem = entry_stem(path);
    workload->name = g_strdup(workload->stem);
    g_autofree char *listed = catalog_find(CATALOG_WORKLOAD, workload->stem);
    workload->word = g_strcmp0(listed, path) == 0 ? g_strdup(workload->stem)
                                                  : g_canonicalize_filename(path, NULL);
    return workload;
}

void workload_free(Workload *workload)
{
    if (workload == NULL) {
        return;
    }
    signature_free(workload->signature);
    g_free(workload->stem);
    g_free(workload->word);
    g_free(workload->name);
    g_free(workload);
}

/* A file that cannot be read counts as one that has, and workload_load() says what is wrong. */
bool workload_has_openmp(const char *path)
{
    static const char directive[] =
        "(?:/\\*.*?\\*/|//[^\\n]*|\"(?:\\\\.|[^\"\\\\\\n])*+\")(*SKIP)(*FAIL)|" /* comments, strings
                                                                                 */
        "(?:#[ \\t]*pragma[ \\t]|_Pragma\\s*\\(\\s*\")[ \\t]*omp[\\s\\\\]++(?!simd|declare)";
    g_autofree char *text = NULL;

    return !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
           !g_file_get_contents(path, &text, NULL, NULL) ||
           g_regex_match_simple(directive, text, G_REGEX_RAW | G_REGEX_DOTALL, 0);
}

char *workload_companion(const char *path, const char *suffix)
{
    return g_strdup_printf("%.*s%s", (int)(strlen(path) - strlen(".c")), path, suffix);
}
