/* Keeps a workload's builds together; and for one with placeholders, those of each size. */
#include "harness/plan/subject.h"

#include "harness/base/error.h"
#include "harness/build/make.h"
#include "harness/plan/sizes.h"

Subject *subject_new(Workload *workload, const Manifest *reference)
{
    Subject subject = {
        .workload = workload,
        .inputs = g_ptr_array_new(),
        .reference = build_new_own(workload, reference),
        .builds = g_ptr_array_new_with_free_func((GDestroyNotify)build_free),
        .instances =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)subject_free),
        .bases = g_ptr_array_new_with_free_func((GDestroyNotify)workload_free),
    };

    return g_memdup2(&subject, sizeof subject);
}

bool subject_capture(Subject *subject, const Site *site, GError **error)
{
    if (!subject->workload->source->captures) {
        return true;
    }
    subject->captured = capture_take(subject->workload, site, error);
    if (subject->captured == NULL || !sizes_check_memory(&subject->captured->size, error)) {
        g_prefix_error(error, "%s: ", subject->workload->name);
        return false;
    }
    return true;
}

bool subject_check_reference(const Subject *subject, GError **error)
{
    const Build *failed =
        subject->reference->verdict.status != STATUS_OK ? subject->reference : subject->init;

    return failed == NULL || failed->verdict.status == STATUS_OK ||
           harness_fail(error, "cannot build the reference for '%s': %s", subject->workload->name,
                        failed->verdict.reason->str);
}

static Subject *instantiate(const Subject *subject, const Size *size, const Site *site)
{
    Subject *instance =
        subject_new(workload_at(subject->workload, size), subject->reference->manifest);

    for (guint v = 0; v < subject->builds->len; v++) {
        const Build *build = subject->builds->pdata[v];
        Workload *workload = instance->workload;

        if (build->workload != subject->workload) {
            workload = workload_at(build->workload, size);
            g_ptr_array_add(instance->bases, workload);
        }
        g_ptr_array_add(instance->builds, build_new(workload, build->manifest));
    }
    if (subject_capture(instance, site, &instance->problem)) {
        make_build(instance->reference, site);
        subject_check_reference(instance, &instance->problem);
    }
    return instance;
}

const Subject *subject_at(const Subject *subject, const Size *size, const Site *site)
{
    if (!subject->workload->has_placeholders) {
        return subject;
    }
    g_autofree char *key = size_to_text(size);

    if (!g_hash_table_contains(subject->instances, key)) {
        g_hash_table_insert(subject->instances, g_strdup(key), instantiate(subject, size, site));
    }
    return g_hash_table_lookup(subject->instances, key);
}

Build *subject_build_at(const Subject *subject, const Size *size, guint variant, const Site *site)
{
    const Subject *instance = subject_at(subject, size, site);
    Build *build = instance->builds->pdata[variant];

    if (instance->problem != NULL) {
        build->verdict.status = STATUS_ERROR;
        g_string_assign(build->verdict.reason, instance->problem->message);
    } else {
        make_build(build, site);
    }
    return build;
}

void subject_forget_builds(Subject *subject)
{
    g_hash_table_remove_all(subject->instances);
    for (guint v = 0; v < subject->builds->len; v++) {
        Build *old = subject->builds->pdata[v];

        subject->builds->pdata[v] = build_new(old->workload, old->manifest);
        build_free(old);
    }
}

void subject_free(Subject *subject)
{
    g_hash_table_unref(subject->instances);
    g_ptr_array_unref(subject->builds);
    g_ptr_array_unref(subject->bases);
    g_clear_pointer(&subject->inputs, g_ptr_array_unref);
    g_clear_pointer(&subject->captured, packing_free);
    g_clear_error(&subject->problem);
    build_free(subject->init);
    build_free(subject->reference);
    workload_free(subject->workload);
    g_free(subject);
}
