/* Reads and checks all that a run will measure, and has it built. */
#include "harness/plan/plan.h"

#include "harness/base/error.h"
#include "harness/build/cache.h"
#include "harness/build/make.h"
#include "harness/plan/sizes.h"

#include <string.h>

#define DEFAULT_VARIANTS "serial,threads,opencl,omp"
#define MAX_NAMED_FOLDERS 8
#define PROGRAM_VARIANTS "serial,threads,omp"

static void case_free(void *data)
{
    g_free(((Case *)data)->size);
    g_free(data);
}

static bool load_own_manifest(Manifest **manifest, const char *name, GError **error)
{
    *manifest = manifest_load_own(name, error);
    return *manifest != NULL;
}

/* For a sweep, that is the translator that suits the files, or both if they are of both kinds. */
static const char *default_variants(const GPtrArray *works, bool is_sweep)
{
    guint n_with_openmp = 0;
    guint n_with_main = 0;

    for (guint i = 0; i < works->len; i++) {
        const Work *work = works->pdata[i];
        bool has_openmp = false;

        for (char **file = work->files; is_sweep && *file != NULL; file++) {
            has_openmp |= workload_has_openmp(*file);
        }
        n_with_openmp += has_openmp;
        n_with_main += work->is_program || work->source->captures;
    }
    if (!is_sweep) {
        return n_with_main == works->len ? PROGRAM_VARIANTS : DEFAULT_VARIANTS;
    }
    return n_with_openmp == works->len ? "omp"
           : n_with_openmp == 0        ? "poly:target=opencl"
                                       : "omp,poly:target=opencl";
}

static bool load_variants(Plan *plan, const GPtrArray *works, GError **error)
{
    const Options *options = plan->site.options;
    bool is_sweep = options->purpose == PURPOSE_SWEEP;
    g_autofree char *list = options->variants != NULL ? g_strjoinv(",", options->variants)
                                                      : g_strdup(default_variants(works, is_sweep));
    const char *baseline = options->baseline != NULL ? options->baseline
                           : is_sweep                ? "serial"
                                                     : NULL;

    plan->variants = variants_parse(list, error);
    return plan->variants != NULL &&
           (baseline == NULL || variants_include(plan->variants, baseline, &plan->baseline, error));
}

static bool load_manifests(Plan *plan, const GPtrArray *works, GError **error)
{
    return (plan->variants != NULL || load_variants(plan, works, error)) &&
           load_own_manifest(&plan->reference, "recipes/reference", error) &&
           load_own_manifest(&plan->helpers[HELPER_GUARDED], "recipes/guarded", error) &&
           load_own_manifest(&plan->helpers[HELPER_CONTRACTED], "recipes/contracted", error) &&
           load_own_manifest(&plan->helpers[HELPER_WIDENED], "recipes/widened", error) &&
           load_own_manifest(&plan->init, "recipes/init", error) &&
           load_own_manifest(&plan->program, "recipes/program", error) &&
           load_own_manifest(&plan->site.link, "recipes/link", error) &&
           load_own_manifest(&plan->site.serial, "variants/serial", error) &&
           load_own_manifest(&plan->site.threads, "variants/threads", error);
}

static guint count_named(const GPtrArray *names, const char *name)
{
    guint count = 0;

    for (guint i = 0; i < names->len; i++) {
        count += g_str_equal(names->pdata[i], name);
    }
    return count;
}

/* Returns the last `depth` names of the path of its first file, without the suffix. */
static char *name_by_folders(const Workload *workload, int depth)
{
    g_autofree char *path = g_canonicalize_filename(workload->signature->path, NULL);
    const char *start = strrchr(path, '/');
    const char *end = start + 1 + strlen(workload->stem);

    while (start > path && depth > 0) {
        depth -= *--start == '/';
    }
    return g_strndup(start + 1, (size_t)(end - start - 1));
}

/* Of two functions' files with one name, the later goes by its path. Programs go by as many folders
 * as tell them apart. */
static bool name_uniquely(const Plan *plan, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

    for (int depth = 1; depth <= MAX_NAMED_FOLDERS + 1; depth++) {
        g_ptr_array_set_size(names, 0);
        for (guint i = 0; i < plan->subjects->len; i++) {
            g_ptr_array_add(names,
                            g_strdup(((const Subject *)plan->subjects->pdata[i])->workload->name));
        }
        for (guint i = 0; i < plan->subjects->len; i++) {
            Workload *workload = ((const Subject *)plan->subjects->pdata[i])->workload;
            guint first = 0;

            g_ptr_array_find_with_equal_func(names, workload->name, g_str_equal, &first);
            if (workload_has_main(workload) ? count_named(names, workload->name) == 1
                                            : first == i) {
                continue;
            }
            if (depth > MAX_NAMED_FOLDERS || workload->source->name != NULL) {
                return harness_fail(
                    error,
                    "two workloads would both be called '%s'; give each its own --name, in a suite",
                    workload->source->name != NULL ? workload->name : workload->stem);
            }
            g_free(workload->name);
            workload->name = workload_has_main(workload) ? name_by_folders(workload, depth)
                                                         : g_strdup(workload->signature->path);
        }
    }
    return true;
}

static bool add_subject(Plan *plan, const Work *work, GError **error)
{
    Workload *workload = workload_load(work, error);

    if (workload == NULL) {
        return false;
    }
    Subject *subject = subject_new(workload, work->is_program ? plan->program : plan->reference);

    if (workload->source->init != NULL) {
        subject->init = build_new_own(workload, plan->init);
        subject->init->path = workload->source->init;
    }
    for (guint i = 0; i < plan->variants->len; i++) {
        const Variant *variant = plan->variants->pdata[i];

        g_ptr_array_add(subject->builds, build_new(workload, variant->manifest));
    }
    g_ptr_array_add(plan->subjects, subject);
    g_ptr_array_unref(subject->inputs);
    subject->inputs = inputs_open(workload->signature, plan->site.options->inputs, error);
    return subject->inputs != NULL;
}

/* A flag may be meant for some of the workloads only, but it must be meant for one. */
static bool check_note_is_used(const Plan *plan, const Note *note, GError **error)
{
    for (guint i = plan->subjects->len; i-- > 0;) {
        const Subject *subject = plan->subjects->pdata[i];

        if (workload_check_note(subject->workload, note, i == 0 ? error : NULL)) {
            return true;
        }
    }
    return false;
}

/* A file is for an array, as a shape is. */
static bool check_files_are_used(const Plan *plan, const char *flag, const GArray *named,
                                 GError **error)
{
    bool ok = true;

    for (guint i = 0; ok && i < named->len; i++) {
        Note note = { .kind = NOTE_SHAPE,
                      .origin = (char *)flag,
                      .name = g_array_index(named, NamedFile, i).name };

        ok = check_note_is_used(plan, &note, error);
    }
    return ok;
}

void plan_add_case(Plan *plan, const Subject *subject, Size *size)
{
    Case added = { subject, size };

    g_ptr_array_add(plan->cases, g_memdup2(&added, sizeof added));
}

static bool add_cases(Plan *plan, const Subject *subject, GError **error)
{
    g_autoptr(GPtrArray) sizes =
        sizes_choose(subject->workload, subject->inputs, plan->site.options, error);

    if (sizes == NULL) {
        g_prefix_error(error, "%s: ", subject->workload->name);
        return false;
    }
    /* Only now is it known that each file's claim fits in memory. */
    for (guint i = 0; i < subject->inputs->len; i++) {
        const DataFile *file = subject->inputs->pdata[i];
        const Size *size = sizes->pdata[0];

        if (!datafile_read(file, &size->arguments[size_find_argument(size, file->name)], NULL,
                           error)) {
            return false;
        }
    }
    for (guint i = 0; i < sizes->len; i++) {
        plan_add_case(plan, subject, g_steal_pointer(&sizes->pdata[i]));
    }
    return true;
}

static bool check_program_flags_are_used(const Plan *plan, GError **error)
{
    const char *flag = source_options_program_flag(&plan->site.options->source);

    for (guint i = 0; i < plan->subjects->len; i++) {
        flag =
            workload_has_main(((const Subject *)plan->subjects->pdata[i])->workload) ? NULL : flag;
    }
    return flag == NULL || harness_fail(error, "%s goes with --program or --capture", flag);
}

static bool load_work(Plan *plan, const GPtrArray *works, GError **error)
{
    const Options *options = plan->site.options;
    const GPtrArray *notes = options->source.notes;
    bool ok = true;

    for (guint i = 0; ok && i < works->len; i++) {
        ok = add_subject(plan, works->pdata[i], error);
    }
    ok = ok && name_uniquely(plan, error) && check_program_flags_are_used(plan, error);
    for (guint i = 0; ok && i < notes->len; i++) {
        ok = check_note_is_used(plan, notes->pdata[i], error);
    }
    ok = ok && check_files_are_used(plan, "--input", options->inputs, error) &&
         check_files_are_used(plan, "--save", options->saves, error) && shard_keep(plan, error);
    for (guint i = 0; ok && !options->is_auto_size && options->purpose != PURPOSE_SWEEP &&
                      options->purpose != PURPOSE_FUZZ && i < plan->subjects->len;
         i++) {
        ok = add_cases(plan, plan->subjects->pdata[i], error);
    }
    return ok;
}

static bool add_setup(Plan *plan, const char *device, int threads, GError **error)
{
    const Options *options = plan->site.options;
    Platform *platform = platform_probe(
        &(PlatformChoice){ device, threads, options->sanitize, options->no_meter }, error);

    if (platform == NULL) {
        return false;
    }
    g_ptr_array_add(plan->setups, platform);
    if (platform->device != NULL && plan->setups->len == 1) {
        print_warnings(platform->faults);
    }
    if (platform->device != NULL && !platform->can_meter && !options->no_meter) {
        if (options->emulation.link != NULL || options->emulation.memory_bytes > 0) {
            return harness_fail(error, "--link and --device-memory need the meter: " NO_METER);
        }
        print_warning(NO_METER);
    }
    for (guint i = 0; i + 1 < plan->setups->len; i++) {
        const Platform *other = plan->setups->pdata[i];

        if (other->threads == threads && g_str_equal(json_text_at(other->device, "name"),
                                                     json_text_at(platform->device, "name"))) {
            return harness_fail(error,
                                "--device '%s' and '%s' have the same name, so their results could "
                                "not be told apart",
                                other->wanted, device);
        }
    }
    return true;
}

static bool add_setups(Plan *plan, GError **error)
{
    const Options *options = plan->site.options;

    for (guint d = 0; d < options->devices->len; d++) {
        for (guint t = 0; t < options->thread_counts->len; t++) {
            if (!add_setup(plan, options->devices->pdata[d],
                           g_array_index(options->thread_counts, int, t), error)) {
                return false;
            }
        }
    }
    plan->site.platform = plan->setups->pdata[0];
    return true;
}

Plan *plan_new(const Options *options, GPtrArray *variants, char *const *work, GError **error)
{
    g_autoptr(GPtrArray) works = work_expand(work, &options->source, error);
    g_autoptr(Plan) plan = g_new0(Plan, 1);

    plan->site.options = options;
    plan->baseline = G_MAXUINT;
    plan->variants = variants != NULL ? g_ptr_array_ref(variants) : NULL;
    plan->setups = g_ptr_array_new_with_free_func((GDestroyNotify)platform_free);
    plan->subjects = g_ptr_array_new_with_free_func((GDestroyNotify)subject_free);
    plan->cases = g_ptr_array_new_with_free_func(case_free);
    return works != NULL && load_manifests(plan, works, error) && load_work(plan, works, error) &&
                   cache_enter(error) && add_setups(plan, error)
               ? g_steal_pointer(&plan)
               : NULL;
}

void plan_enter_setup(Plan *plan, guint index)
{
    plan->site.platform = plan->setups->pdata[index];
    for (guint i = 0; i < plan->subjects->len; i++) {
        subject_forget_builds(plan->subjects->pdata[i]);
    }
}

const char *plan_baseline(const Plan *plan)
{
    return plan->baseline < plan->variants->len
               ? ((const Variant *)plan->variants->pdata[plan->baseline])->label
               : NULL;
}

char *case_title(const Case *measured)
{
    g_autofree char *size = size_to_text(measured->size);

    return g_strchomp(g_strjoin(" ", measured->subject->workload->name, size, NULL));
}

/* Which arrays a captured call has is known only now. */
static bool check_captured_name(const Plan *plan, const char *flag, const char *name,
                                GError **error)
{
    bool is_used = name == NULL || plan->cases->len == 0;

    for (guint i = 0; !is_used && i < plan->cases->len; i++) {
        const Case *measured = plan->cases->pdata[i];
        const Packing *captured =
            subject_at(measured->subject, measured->size, &plan->site)->captured;

        is_used = captured == NULL || size_find_argument(&captured->size, name) >= 0;
    }
    return is_used ||
           harness_fail(error, "%s: the captured call reaches no array called '%s'", flag, name);
}

static bool complete_cases(const Plan *plan, GError **error)
{
    const Options *options = plan->site.options;
    bool ok = true;

    for (guint i = 0; i < plan->cases->len; i++) {
        const Case *measured = plan->cases->pdata[i];
        const Subject *instance = subject_at(measured->subject, measured->size, &plan->site);

        if (instance->problem != NULL) {
            return harness_fail(error, "%s", instance->problem->message);
        }
        if (measured->subject->captured != NULL) {
            *measured->size = measured->subject->captured->size;
        }
    }
    for (guint i = 0; ok && i < options->source.notes->len; i++) {
        const Note *note = options->source.notes->pdata[i];

        ok = note->kind == NOTE_SET || check_captured_name(plan, note->origin, note->name, error);
    }
    for (guint i = 0; ok && i < options->saves->len; i++) {
        ok = check_captured_name(plan, "--save", g_array_index(options->saves, NamedFile, i).name,
                                 error);
    }
    return ok;
}

bool plan_build_references(Plan *plan, GError **error)
{
    g_autoptr(GPtrArray) builds = g_ptr_array_new();
    bool ok = true;

    for (guint i = 0; i < plan->subjects->len; i++) {
        Subject *subject = plan->subjects->pdata[i];

        if (subject->workload->has_placeholders) {
            continue;
        }
        if (!subject_capture(subject, &plan->site, error)) {
            return false;
        }
        g_ptr_array_add(builds, subject->reference);
        if (subject->init != NULL) {
            g_ptr_array_add(builds, subject->init);
        }
    }
    make_all(builds, &plan->site);
    for (guint i = 0; ok && i < plan->subjects->len; i++) {
        ok = subject_check_reference(plan->subjects->pdata[i], error);
    }
    return ok && complete_cases(plan, error);
}

void plan_build_variants(Plan *plan)
{
    g_autoptr(GPtrArray) builds = g_ptr_array_new();

    for (guint v = 0; v < plan->variants->len; v++) {
        for (guint i = 0; i < plan->subjects->len; i++) {
            const Subject *subject = plan->subjects->pdata[i];

            if (!subject->workload->has_placeholders) {
                g_ptr_array_add(builds, subject->builds->pdata[v]);
            }
        }
    }
    make_all(builds, &plan->site);
}

void plan_free(Plan *plan)
{
    if (plan == NULL) {
        return;
    }
    g_ptr_array_unref(plan->cases);
    g_ptr_array_unref(plan->subjects);
    g_clear_pointer(&plan->variants, g_ptr_array_unref);
    manifest_free(plan->site.threads);
    manifest_free(plan->site.serial);
    manifest_free(plan->site.link);
    manifest_free(plan->program);
    manifest_free(plan->init);
    for (Helper helper = 0; helper < N_HELPERS; helper++) {
        manifest_free(plan->helpers[helper]);
    }
    manifest_free(plan->reference);
    g_ptr_array_unref(plan->setups);
    g_free(plan->digest);
    g_free(plan);
}
