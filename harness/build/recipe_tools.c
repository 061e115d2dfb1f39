/* Lists the programs and files that a recipe runs and depends on. */
#include "harness/base/paths.h"
#include "harness/build/recipe.h"
#include "results/base/groups.h"

#include <string.h>

static void add_tool(GPtrArray *tools, char *path)
{
    if (path != NULL && g_file_test(path, G_FILE_TEST_EXISTS) && !texts_contain(tools, path)) {
        g_ptr_array_add(tools, path);
    } else {
        g_free(path);
    }
}

static void add_command_tools(GPtrArray *tools, const Recipe *recipe, const Bindings *bindings,
                              char *const *words)
{
    for (char *const *word = words; *word != NULL; word++) {
        g_auto(GStrv) filled = template_fill_command((char *[]){ *word, NULL }, bindings);
        const char *path =
            *filled != NULL ? strchr(*filled, '/') : NULL; /* also in --plugin=/some/file */

        if (word == words && *filled != NULL) {
            add_tool(tools, recipe_find_tool(recipe, bindings, *filled));
        } else if (path != NULL && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                   !g_regex_match_simple("\\{(source|host|extra_sources)\\}", *word, G_REGEX_RAW,
                                         0)) {
            add_tool(tools, g_canonicalize_filename(path, NULL));
        }
    }
}

GPtrArray *recipe_tools(const Recipe *recipe)
{
    g_autoptr(Bindings) bindings = recipe_bind(recipe, "/nonexistent");
    g_autofree char *manifest_dir = g_path_get_dirname(recipe->manifest->path);
    g_auto(GStrv) required = template_fill_command(recipe->manifest->required, bindings);
    g_auto(GStrv) depends = template_fill_command(recipe->manifest->depends, bindings);
    GPtrArray *tools = g_ptr_array_new_with_free_func(g_free);

    for (Step step = 0; step < N_STEPS; step++) {
        for (guint i = 0; i < recipe->manifest->steps[step]->len; i++) {
            add_command_tools(tools, recipe, bindings, recipe->manifest->steps[step]->pdata[i]);
        }
    }
    add_command_tools(tools, recipe, bindings, recipe->manifest->run);
    for (char **name = required; *name != NULL; name++) {
        add_tool(tools, recipe_find_tool(recipe, bindings, *name));
    }
    for (char **pattern = depends; *pattern != NULL; pattern++) {
        g_autofree char *absolute = g_canonicalize_filename(*pattern, manifest_dir);
        g_autoptr(GPtrArray) found = paths_glob(absolute);

        for (guint i = 0; i < found->len; i++) {
            add_tool(tools, g_strdup(found->pdata[i]));
        }
    }
    return tools;
}
