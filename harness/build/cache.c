/* Shares the cache of builds among runs, and has it trimmed when none is using it. */
#include "harness/build/cache.h"

#include "devices/base/protocol.h"
#include "harness/base/error.h"
#include "harness/base/paths.h"
#include "harness/platform/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* A lock belongs to the whole process, so it is kept here rather than handed around. */
static int lock = -1;
static atomic_bool has_grown;

char *cache_of_builds(void)
{
    g_autofree char *cache = paths_cache();

    return g_build_filename(cache, CACHE_BUILDS, NULL);
}

bool cache_enter(GError **error)
{
    g_autofree char *folder = cache_of_builds();
    g_autofree char *path = g_build_filename(folder, "lock", NULL);

    if (lock < 0 && g_mkdir_with_parents(folder, 0700) == 0 && access(folder, W_OK) == 0) {
        lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    }
    if (lock < 0) {
        return harness_fail(error,
                            "cannot write the cache '%s': %s; set " ENV_CACHE_DIR " to another",
                            folder, g_strerror(errno));
    }
    flock(lock, LOCK_SH);
    return true;
}

char *cache_key_for_this_run(const char *key)
{
    static char *run = NULL;

    if (g_once_init_enter(&run)) {
        g_once_init_leave(&run, g_uuid_string_random());
    }
    g_autofree char *both = g_strconcat(key, run, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);

    return g_strndup(digest, strlen(key));
}

void cache_note_growth(void)
{
    has_grown = true;
}

void cache_leave(void)
{
    if (lock < 0) {
        return;
    }
    if (has_grown && flock(lock, LOCK_EX | LOCK_NB) == 0) {
        g_autoptr(json_t) answer = platform_ask((const char *[]){ "trim", NULL }, NULL, NULL);

        if (*json_text_at(answer, "problem") != '\0') {
            print_warning("%s", json_text_at(answer, "problem"));
        }
    }
    close(lock);
    lock = -1;
}
