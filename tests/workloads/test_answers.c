/* Each workload's source against answers that did not come from it. See answers/README.md. */
#include "harness/base/paths.h"
#include "harness/catalog/catalog.h"
#include "harness/job/caller.h"
#include "harness/worker/worker.h"
#include "tests/support.h"

#include <dlfcn.h>
#include <math.h>

#define ANSWERS "tests/workloads/answers"

/* A number stands for a list of that number. */
static double number_at(const json_t *values, size_t index)
{
    return json_number_value(json_is_array(values) ? json_array_get(values, index) : values);
}

static Size *size_of_case(const Signature *signature, const json_t *args)
{
    SizeChoice choice = { .preset = "mini" };

    for (guint i = 0; i < signature->params->len; i++) {
        const Param *param = signature->params->pdata[i];

        choice.overrides[i] =
            param->role == ROLE_SCALAR && !scalar_is_real(param->element.fields[0].type);
        choice.values[i] = (int64_t)number_at(json_object_get(json_array_get(args, i), "in"), 0);
    }
    return size_resolve(signature, &choice, NULL);
}

static bool store_input(const Argument *argument, char *memory, const json_t *arg)
{
    const json_t *values = json_object_get(arg, "in");
    Scalar type = argument->element.fields[0].type;
    bool ok = text_matches(json_text_at(arg, "name"), argument->name, true) &&
              (!json_is_array(values) || json_array_size(values) == argument->count);

    for (size_t i = 0; ok && i < argument->count; i++) {
        Number value = number_real(number_at(values, i));

        ok = scalar_convert(type, &value);
        scalar_store(type, memory + i * scalar_size(type), value);
    }
    return ok;
}

static bool matches_output(const Argument *argument, const char *memory, const json_t *wanted)
{
    Scalar type = argument->element.fields[0].type;
    double tolerance = type == SCALAR_F64 ? 1e-12 : type == SCALAR_F32 ? 1e-5 : 0;
    double largest = 0;
    bool ok = json_array_size(wanted) == argument->count;

    for (size_t i = 0; i < argument->count; i++) {
        largest = fmax(largest, fabs(number_at(wanted, i)));
    }
    for (size_t i = 0; ok && i < argument->count; i++) {
        double got = number_as_real(scalar_load(type, memory + i * scalar_size(type)));

        ok = fabs(got - number_at(wanted, i)) <= tolerance * largest;
    }
    return ok;
}

static void *build(const Signature *signature, const char *name)
{
    g_autofree char *caller = caller_source(signature);
    g_autofree char *quoted = g_shell_quote(signature->path);

    scratch_write("caller.c", caller);
    g_autoptr(Outcome) outcome =
        run_program("cc -O1 -shared -fPIC -Wl,-Bsymbolic %s @caller.c -o @%s -lm", quoted, name);
    return outcome_succeeded(outcome) ? dlopen(scratch_path(name), RTLD_NOW) : NULL;
}

/* Every argument that a run would check must have an answer. */
static bool gives_answer(const json_t *known, const char *name)
{
    const json_t *args = json_object_get(known, "args");
    g_autofree char *path = catalog_find(CATALOG_WORKLOAD, json_text_at(known, "kernel"));
    g_autoptr(Signature) signature =
        path != NULL ? signature_read(path, &(SignatureOptions){ 0 }, NULL) : NULL;
    g_autofree Size *size = signature != NULL ? size_of_case(signature, args) : NULL;
    void *object = size != NULL ? build(signature, name) : NULL;

    if (object == NULL || json_array_size(args) != (size_t)size->n_arguments) {
        return false;
    }
    g_autoptr(Arena) arena = arena_new(size, 1, 0);
    void **memory = arena_arguments(arena, 0);
    bool ok = true;
    for (int i = 0; ok && i < size->n_arguments; i++) {
        ok = store_input(&size->arguments[i], memory[i], json_array_get(args, (size_t)i));
    }
    if (ok) {
        ((Caller)dlsym(object, CALLER_FUNCTION))(dlsym(object, signature->entry), memory, 1);
    }
    for (int i = 0; ok && i < size->n_arguments; i++) {
        const json_t *wanted = json_object_get(json_array_get(args, (size_t)i), "out");

        ok = role_is_checked(size->arguments[i].role)
                 ? matches_output(&size->arguments[i], memory[i], wanted)
                 : wanted == NULL;
    }
    return ok;
}

static void test_every_workload_gives_its_known_answer(void)
{
    g_autoptr(GPtrArray) files = paths_list(ANSWERS);
    g_autoptr(GPtrArray) workloads = catalog_names(CATALOG_WORKLOAD);
    g_autoptr(GHashTable) covered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = g_build_filename(ANSWERS, files->pdata[i], NULL);
        g_autoptr(json_t) known = json_load_file(path, 0, NULL);

        if (g_str_has_suffix(path, ".json")) {
            ASSERT_TEXT(gives_answer(known, files->pdata[i]) ? "the known answer" : path,
                        "the known answer");
            g_hash_table_add(covered, g_strdup(json_text_at(known, "kernel")));
        }
    }
    CU_ASSERT(workloads->len >= 10 && g_hash_table_size(covered) == workloads->len);
}

SUITE(answers, TEST(test_every_workload_gives_its_known_answer));
