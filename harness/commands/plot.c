/* breakeven plot. */
#include "harness/base/error.h"
#include "harness/commands/commands.h"
#include "harness/measure/roof.h"
#include "harness/options/options.h"
#include "harness/present/drawing.h"
#include "harness/present/view.h"
#include "plots/kinds/kinds.h"

static void describe_kinds(Invocation *invocation)
{
    g_autoptr(GString) text = g_string_new("Kinds:\n");

    for (const Kind *kind = kinds; kind->name != NULL; kind++) {
        g_string_append_printf(text, "  %-12s%s\n", kind->name, kind->summary);
    }
    invocation_describe(invocation, text->str);
}

/* Returns the Kinds that `texts` name. There are none for "all". */
static GPtrArray *find_kinds(char *const *texts, GError **error)
{
    g_autoptr(GPtrArray) names = options_split(texts);
    g_autoptr(GPtrArray) known = kind_names();
    g_autoptr(GPtrArray) found = g_ptr_array_new();

    for (guint i = 0; i < names->len && !texts_contain(names, "all"); i++) {
        guint index = 0;

        if (!harness_find("kind", names->pdata[i], known, &index, error)) {
            return NULL;
        }
        g_ptr_array_add(found, (Kind *)&kinds[index]);
    }
    return g_steal_pointer(&found);
}

static bool draw_named(View *view, const char *folder, const GPtrArray *named, Drawing *drawing,
                       GError **error)
{
    if (named->len > 1 && drawing->stem != NULL) {
        return harness_fail(error, "-o names one file, but --kind several figures; name a folder");
    }
    for (guint i = 0; i < named->len; i++) {
        const Kind *kind = named->pdata[i];

        if (kind->draw == draw_roofline && !roof_add_missing(view->results, folder, error)) {
            return false;
        }
        g_autoptr(GPtrArray) pages = kind_draw(kind, view->grid, &view->look, error);
        if (pages == NULL) {
            g_prefix_error(error, "cannot draw '%s': ", kind->name);
            return false;
        }
        if (!drawing_write(drawing, pages, folder, kind->name, error)) {
            return false;
        }
    }
    return true;
}

/* Draws every kind that the folder has the cells for or, into a single file, the first. */
static bool draw_all(const View *view, const char *folder, Drawing *drawing, GError **error)
{
    for (const Kind *kind = kinds; kind->name != NULL; kind++) {
        g_autoptr(GPtrArray) pages =
            kind_suits(kind, view->grid) ? kind_draw(kind, view->grid, &view->look, NULL) : NULL;

        if (pages != NULL && !drawing_write(drawing, pages, folder, kind->name, error)) {
            return false;
        }
        if (pages != NULL && drawing->stem != NULL) {
            break;
        }
    }
    return true;
}

static bool plot(const char *folder, const ViewOptions *options, char *const *kind_texts,
                 Drawing *drawing, GError **error)
{
    g_autoptr(GPtrArray) named = find_kinds(kind_texts, error);
    g_autoptr(View) view = named != NULL ? view_open(folder, options, OPEN_ALONE, error) : NULL;

    if (view == NULL) {
        return false;
    }
    view->look.width_pt = drawing->width_pt;
    return (named->len > 0 ? draw_named(view, folder, named, drawing, error)
                           : draw_all(view, folder, drawing, error)) &&
           drawing_finish(drawing, error);
}

ExitStatus cmd_plot(Invocation *invocation, GError **error)
{
    g_auto(ViewOptions) options = { 0 };
    g_auto(Drawing) drawing = { 0 };
    g_auto(GStrv) kind_texts = NULL;
    const GOptionEntry entries[] = {
        { "kind", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&kind_texts,
          "Which figures to draw (all that the folder has the cells for)", "LIST" },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    invocation_add_flags(invocation, entries);
    view_options_register(&options, VIEW_SELECTION | VIEW_BASELINE | VIEW_LABELS, invocation);
    drawing_register(&drawing, invocation);
    describe_kinds(invocation);
    return invocation_parse(invocation, 1, 1, error) && drawing_resolve(&drawing, error) &&
                   plot(invocation->words[0], &options, kind_texts, &drawing, error)
               ? EXIT_FINE
               : EXIT_USAGE;
}
