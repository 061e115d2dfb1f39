/* Reads and checks all that a run will measure, and has it built. */
#include "harness/plan/plan.h"

#include "harness/base/error.h"
#include "harness/base/paths.h"
#include "harness/build/cache.h"
#include "harness/catalog/catalog.h"
#include "harness/plan/sizes.h"

#define DEFAULT_VARIANTS "serial,threads,opencl,omp"

static void subject_free(void *data)
{
    Subject *subject = data;

    g_ptr_array_unref(subject->builds);
    g_clear_pointer(&subject->inputs, g_ptr_array_unref);
    build_free(subject->init);
    build_free(subject->reference);
    workload_free(subject->workload);
    g_free(subject);
}

static void case_free(void *data)
{
    g_free(((Case *)data)->size);
    g_free(data);
}

static bool load_own_manifest(Manifest **manifest, const char *name, GError **error)
{
    g_autofree char *relative = g_strdup_printf("share/breakeven/%s.ini", name);
    g_autofree char *path = paths_installed(relative);

    *manifest = manifest_load(path, error);
    return *manifest != NULL;
}

/* Returns the translator that suits the files, or both if they are of both kinds. */
static const char *swept_variants(const GPtrArray *paths)
{
    guint n_with_openmp = 0;

    for (guint i = 0; i < paths->len; i++) {
        n_with_openmp += workload_has_openmp(paths->pdata[i]);
    }
    return n_with_openmp == paths->len ? "omp"
           : n_with_openmp == 0        ? "poly:target=opencl"
                                       : "omp,poly:target=opencl";
}

static bool load_variants(Plan *plan, const GPtrArray *paths, GError **error)
{
    const Options *options = plan->site.options;
    bool is_sweep = options->purpose == PURPOSE_SWEEP;
    g_autofree char *list = options->variants != NULL
                                ? g_strjoinv(",", options->variants)
                                : g_strdup(is_sweep ? swept_variants(paths) : DEFAULT_VARIANTS);
    const char *baseline = options->baseline != NULL ? options->baseline
                           : is_sweep                ? "serial"
                                                     : NULL;

    plan->variants = variants_parse(list, error);
    return plan->variants != NULL &&
           (baseline == NULL || variants_include(plan->variants, baseline, &plan->baseline, error));
}

static bool load_manifests(Plan *plan, const GPtrArray *paths, GError **error)
{
    return (plan->variants != NULL || load_variants(plan, paths, error)) &&
           load_own_manifest(&plan->reference, "recipes/reference", error) &&
           load_own_manifest(&plan->helpers[HELPER_GUARDED], "recipes/guarded", error) &&
           load_own_manifest(&plan->helpers[HELPER_CONTRACTED], "recipes/contracted", error) &&
           load_own_manifest(&plan->helpers[HELPER_WIDENED], "recipes/widened", error) &&
           load_own_manifest(&plan->init, "recipes/init", error) &&
           load_own_manifest(&plan->serial, "variants/serial", error);
}

/* Of two files with one name, the later goes by its path. */
static void name_uniquely(const Plan *plan, Workload *workload)
{
    for (guint i = 0; i < plan->subjects->len; i++) {
        const Subject *other = plan->subjects->pdata[i];

        if (g_str_equal(other->workload->name, workload->name)) {
            g_free(workload->name);
            workload->name = g_strdup(workload->signature->path);
        }
    }
}

static bool add_subject(Plan *plan, const char *path, GError **error)
{
    const SourceOptions *source = &plan->site.options->source;
    Workload *workload = workload_load(path, source, error);

    if (workload == NULL) {
        return false;
    }
    name_uniquely(plan, workload);
    Subject *subject = g_new0(Subject, 1);
    subject->workload = workload;
    subject->reference = build_new_own(workload, plan->reference);
    if (source->init != NULL) {
        subject->init = build_new_own(workload, plan->init);
        subject->init->path = source->init;
    }
    subject->builds = g_ptr_array_new_with_free_func((GDestroyNotify)build_free);
    for (guint i = 0; i < plan->variants->len; i++) {
        const Variant *variant = plan->variants->pdata[i];

        g_ptr_array_add(subject->builds, build_new(workload, variant->manifest));
    }
    g_ptr_array_add(plan->subjects, subject);
    subject->inputs = inputs_open(workload->signature, plan->site.options->inputs, error);
    return subject->inputs != NULL;
}

/* A flag may be meant for some of the workloads only, but it must be meant for one. */
static bool check_note_is_used(const Plan *plan, const Note *note, GError **error)
{
    for (guint i = plan->subjects->len; i-- > 0;) {
        const Subject *subject = plan->subjects->pdata[i];

        if (signature_check_note(subject->workload->signature, note, i == 0 ? error : NULL)) {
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
        sizes_choose(subject->workload->signature, subject->inputs, plan->site.options, error);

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

static bool load_work(Plan *plan, const GPtrArray *paths, GError **error)
{
    const Options *options = plan->site.options;
    const GPtrArray *notes = options->source.notes;
    bool ok = true;

    for (guint i = 0; ok && i < paths->len; i++) {
        ok = add_subject(plan, paths->pdata[i], error);
    }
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
    g_autoptr(GPtrArray) paths = catalog_expand(work, error);
    g_autoptr(Plan) plan = g_new0(Plan, 1);

    plan->site.options = options;
    plan->baseline = G_MAXUINT;
    plan->variants = variants != NULL ? g_ptr_array_ref(variants) : NULL;
    plan->setups = g_ptr_array_new_with_free_func((GDestroyNotify)platform_free);
    plan->subjects = g_ptr_array_new_with_free_func(subject_free);
    plan->cases = g_ptr_array_new_with_free_func(case_free);
    return paths != NULL && load_manifests(plan, paths, error) && load_work(plan, paths, error) &&
                   cache_enter(error) && add_setups(plan, error)
               ? g_steal_pointer(&plan)
               : NULL;
}

void plan_enter_setup(Plan *plan, guint index)
{
    plan->site.platform = plan->setups->pdata[index];
    for (guint i = 0; i < plan->subjects->len; i++) {
        const GPtrArray *builds = ((const Subject *)plan->subjects->pdata[i])->builds;

        for (guint v = 0; v < builds->len; v++) {
            Build *old = builds->pdata[v];

            builds->pdata[v] = build_new(old->workload, old->manifest);
            build_free(old);
        }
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

bool plan_build_references(Plan *plan, GError **error)
{
    g_autoptr(GPtrArray) builds = g_ptr_array_new();

    for (guint i = 0; i < plan->subjects->len; i++) {
        const Subject *subject = plan->subjects->pdata[i];

        g_ptr_array_add(builds, subject->reference);
        if (subject->init != NULL) {
            g_ptr_array_add(builds, subject->init);
        }
    }
    build_make_all(builds, &plan->site);
    for (guint i = 0; i < builds->len; i++) {
        const Build *build = builds->pdata[i];

        if (build->verdict.status != STATUS_OK) {
            return harness_fail(error, "cannot build the reference for '%s': %s",
                                build->workload->name, build->verdict.reason->str);
        }
    }
    return true;
}

void plan_build_variants(Plan *plan)
{
    g_autoptr(GPtrArray) builds = g_ptr_array_new();

    for (guint v = 0; v < plan->variants->len; v++) {
        for (guint i = 0; i < plan->subjects->len; i++) {
            g_ptr_array_add(builds, ((const Subject *)plan->subjects->pdata[i])->builds->pdata[v]);
        }
    }
    build_make_all(builds, &plan->site);
}

void plan_free(Plan *plan)
{
    if (plan == NULL) {
        return;
    }
    g_ptr_array_unref(plan->cases);
    g_ptr_array_unref(plan->subjects);
    g_clear_pointer(&plan->variants, g_ptr_array_unref);
    manifest_free(plan->serial);
    manifest_free(plan->init);
    for (Helper helper = 0; helper < N_HELPERS; helper++) {
        manifest_free(plan->helpers[helper]);
    }
    manifest_free(plan->reference);
    g_ptr_array_unref(plan->setups);
    g_free(plan->digest);
    g_free(plan);
}
