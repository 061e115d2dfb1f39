/* Records a call, through the cache, and makes it a workload. */
#include "harness/capture/capture.h"

#include "harness/base/error.h"
#include "harness/base/log.h"
#include "harness/build/cache.h"
#include "harness/capture/emit.h"
#include "harness/job/compare.h"
#include "harness/program/execution.h"

#include <glib/gstdio.h>
#include <unistd.h>

static char *recording_path(const Build *build)
{
    g_autofree char *key = execution_fingerprint(build->workload->source);

    return g_strdup_printf("%s/%s.recording", build->folder, key);
}

static bool fail_unlocated(const Callee *callee, int index, GError **error)
{
    if (index < 0 || (guint)index >= callee->regions->links->len) {
        return harness_fail(error,
                            "the size of an array that '%s' uses is not known; state it where the "
                            "array is declared 'extern'",
                            callee->name);
    }
    const char *name = callee->regions->link_names->pdata[index];
    int target = g_array_index(callee->regions->links, CaptureLink, index).target;

    return harness_fail(
        error,
        "%s cannot be captured: %s; capture a function that does not reach it, or measure the "
        "whole --program",
        name,
        target == TO_FUNCTION
            ? "it is a function pointer into a library, or to a static function of another file"
        : target != TO_UNCAPTURABLE ? "it leads to memory that is not from malloc(), the stack or "
                                      "a global of the program, such as mmap() gives"
        : strstr(name, "FILE *") != NULL
            ? "an open stream means nothing in another process"
            : "its struct is not defined in this file, or ends in an array of unknown length");
}

static bool judge(const Execution *run, const char *path, const Callee *callee, int invocation,
                  GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    const RecordingHeader *header = file != NULL && g_mapped_file_get_length(file) >= sizeof *header
                                        ? (const void *)g_mapped_file_get_contents(file)
                                        : NULL;
    g_autoptr(GString) said = g_string_new(NULL);
    g_autofree char *err = execution_last_words(run, OUTPUT_STDERR);
    g_autofree char *out = execution_last_words(run, OUTPUT_STDOUT);

    if (run->status != STATUS_OK) {
        return harness_fail(error, "the program did not get to the call of '%s': %s", callee->name,
                            run->reason->str);
    }
    if (header != NULL && header->outcome != NOT_CALLED) {
        return header->outcome == RECORDED
                   ? run->code == 0 || harness_fail(error, "%s", g_strchomp(err))
                   : fail_unlocated(callee, header->link, error);
    }
    if (header != NULL && header->n_calls > 0) {
        return harness_fail(error, "'%s' is called %ld time%s, so there is no --invocation %d",
                            callee->name, header->n_calls, header->n_calls > 1 ? "s" : "",
                            invocation);
    }
    g_string_printf(said,
                    "'%s' is never called: the program exited with status %d; see that it has the "
                    "--arguments and files that it needs",
                    callee->name, run->code);
    log_append_excerpt(said, *err != '\0' ? err : out);
    return harness_fail(error, "%s", said->str);
}

static bool record(Build *build, const Site *site, const Callee *callee, const char *path,
                   GError **error)
{
    g_autofree char *draft = g_strdup_printf("%s.%d", path, getpid());
    g_autofree char *name = g_strconcat("../", build->workload->stem, NULL);

    build->command = build_command(build, site, name);
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv(build->environment), ENV_RECORDING, draft, TRUE);
    /* Some sanitisers cannot cope with all that a newer kernel randomises. */
    g_autoptr(Execution) run = execution_new(&(Start){ site, build, environment, true, NULL, 0 });
    bool ok = judge(run, draft, callee, MAX(build->workload->source->invocation, 1), error) &&
              (g_rename(draft, path) == 0 ||
               harness_fail(error, "cannot write the cache; set BREAKEVEN_CACHE_DIR"));

    g_unlink(draft);
    cache_note_growth();
    return ok;
}

static bool is_whole(GMappedFile *file, const Callee *callee)
{
    guint count = callee->regions->regions->len;
    size_t length = g_mapped_file_get_length(file);
    const RecordedRegion *regions =
        (const RecordedRegion *)(g_mapped_file_get_contents(file) + sizeof(RecordingHeader));

    return length > sizeof(RecordingHeader) + count * sizeof *regions &&
           (count == 0 || length > regions[count - 1].start_bytes + regions[count - 1].size_bytes);
}

static GMappedFile *find_recording(const Workload *workload, const Site *site, const Callee *callee,
                                   GError **error)
{
    g_autoptr(Manifest) manifest = manifest_load_own("recipes/capture", error);
    g_autofree char *text = manifest != NULL ? emit_recording_source(callee, error) : NULL;
    g_autofree char *recorder = emit_recorder(callee, MAX(workload->source->invocation, 1));
    Workload recording = *workload;

    if (text == NULL) {
        return NULL;
    }
    g_autoptr(Build) build = build_new_own(&recording, manifest);

    recording.caller = recorder;
    build->text = text;
    build_make(build, site);
    if (build->verdict.status != STATUS_OK) {
        harness_fail(error,
                     "cannot build the program to capture from; it needs a main(), and its other "
                     "files by --extra-source: %s",
                     build->verdict.reason->str);
        return NULL;
    }
    g_autofree char *path = recording_path(build);
    g_autoptr(GMappedFile) cached = g_mapped_file_new(path, FALSE, NULL);

    return cached != NULL && is_whole(cached, callee) ? g_steal_pointer(&cached)
           : record(build, site, callee, path, error) ? g_mapped_file_new(path, FALSE, error)
                                                      : NULL;
}

static void apply_notes(Size *size, const Workload *workload)
{
    const GPtrArray *notes = workload->source->notes;

    for (Argument *argument = size->arguments; argument < size->arguments + size->n_arguments;
         argument++) {
        const Note *own = notes_find(notes, NOTE_TOLERANCE, argument->name, NULL);
        const Note *note = own != NULL ? own : notes_find(notes, NOTE_TOLERANCE, NULL, NULL);

        argument->tolerance = note != NULL ? workload_tolerance(workload, note, NULL) : -1;
        if (argument->role == ROLE_OUTPUT &&
            notes_find(notes, NOTE_SCRATCH, argument->name, NULL) != NULL) {
            argument->role = ROLE_SCRATCH;
        }
    }
}

Packing *capture_take(Workload *workload, const Site *site, GError **error)
{
    g_autoptr(Callee) callee = callee_read(workload, error);
    Signature *signature = workload->signature;

    if (callee == NULL) {
        return NULL;
    }
    g_free(signature->entry);
    signature->entry = g_strdup(callee->name);
    signature->includes = unit_includes(callee_unit(callee));
    GMappedFile *file = find_recording(workload, site, callee, error);
    Packing *packing = file != NULL ? packing_new(callee, file, error) : NULL;

    if (packing != NULL) {
        apply_notes(&packing->size, workload);
        signature->prepared = emit_prepared_source(callee);
        workload->caller = emit_caller(callee, packing);
    }
    return packing;
}

bool capture_leads_to_new_memory(const Argument *argument, const char *values)
{
    const uint64_t tag = TAG(TO_NEW_MEMORY, 0);
    bool does = false;

    for (int field = 0; field < argument->element.n_fields; field++) {
        for (size_t i = 0;
             argument->element.fields[field].type == SCALAR_U64 && i < argument->count; i++) {
            does |=
                memcmp(values + place_at(argument, i, field).offset_bytes, &tag, sizeof tag) == 0;
        }
    }
    return does;
}
