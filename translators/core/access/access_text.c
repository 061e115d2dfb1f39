/* Puts descriptions of accesses into words. */
#include "translators/core/access/access.h"

#include "translators/core/access/distribution.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/text.h"

#include <inttypes.h>

#define N_COLUMNS 8

const char *const pattern_names[] = { "linear", "complex", "arbitrary", NULL };
const char *const border_names[] = { "ignore",      "ring",  "next-dimension",
                                     "repeat-last", "fixed", NULL };

const char *access_direction_text(const ArrayAccess *access)
{
    return !access->writes ? (access->reads ? "read only" : "none")
           : access->reads ? "read write"
                           : "write only";
}

const char *access_frequency_text(Module *module, int frequency)
{
    static const char *const words[] = { "frequent", "seldom", "never", "once" };

    return frequency <= 1 ? words[frequency - FREQUENCY_FREQUENT]
                          : module_printf(module, "exactly %d times", frequency);
}

const char *access_vector_text(Module *module, const int64_t *values, int count)
{
    const char *text = count > 0 ? "" : "-";

    for (int i = 0; i < count; i++) {
        text = module_printf(module, "%s%s%" PRId64, text, i > 0 ? "," : "", values[i]);
    }
    return text;
}

static const char *border_text(Module *module, const ArrayAccess *access)
{
    static const char *const words[] = { "ignore", "ring", "next dimension", "repeat last",
                                         "fixed value" };
    const Expr *value =
        access->border_value != NULL ? expr_fold(module, access->border_value, NULL) : NULL;
    g_autoptr(GString) number = g_string_new(NULL);

    if (value == NULL || value->kind != EXPR_CONSTANT) {
        return words[access->border];
    }
    text_append_real(number, TYPE_F32,
                     type_is_real(value->type) ? value->real : (double)value->integer);
    return module_printf(module, "%s (%s)", words[access->border], number->str);
}

static void add_row(GPtrArray *cells, Module *module, const ArrayAccess *access, const char *label)
{
    const char *row[N_COLUMNS] = {
        module_printf(module, "%s%s", label, access->is_annotated ? " (annotated)" : ""),
        pattern_names[access->pattern],
        access_direction_text(access),
        access_frequency_text(module, access->frequency),
        access_vector_text(module, access->strides, access->rank),
        access->rank == 0 ? "-"
        : access->neighbors == 0
            ? "0"
            : module_printf(module, "%d (%dD)", access->neighbors, access->neighbor_rank),
        border_text(module, access),
        space_names[placement_by_rule(module, access)],
    };

    for (size_t i = 0; i < N_COLUMNS; i++) {
        g_ptr_array_add(cells, (char *)row[i]);
    }
}

void accesses_append(GString *out, const char *indent, Module *module, const GPtrArray *accesses,
                     const char *const *labels)
{
    static const char *const heads[N_COLUMNS] = { "array",  "pattern",   "access",  "frequency",
                                                  "stride", "neighbors", "borders", "suits" };
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    long widths[N_COLUMNS] = { 0 };

    for (size_t i = 0; i < N_COLUMNS; i++) {
        g_ptr_array_add(cells, (char *)heads[i]);
    }
    for (guint i = 0; i < accesses->len; i++) {
        const ArrayAccess *access = accesses->pdata[i];

        if (access != NULL && labels[i] != NULL && (access->reads || access->writes)) {
            add_row(cells, module, access, labels[i]);
        }
    }
    for (guint i = 0; i < cells->len; i++) {
        widths[i % N_COLUMNS] = MAX(widths[i % N_COLUMNS], g_utf8_strlen(cells->pdata[i], -1));
    }
    for (guint i = 0; cells->len > N_COLUMNS && i < cells->len; i++) {
        bool is_last = i % N_COLUMNS == N_COLUMNS - 1;
        int padding =
            is_last ? 0 : (int)(widths[i % N_COLUMNS] - g_utf8_strlen(cells->pdata[i], -1)) + 2;

        g_string_append_printf(out, "%s%s%*s%s", i % N_COLUMNS == 0 ? indent : "",
                               (const char *)cells->pdata[i], padding, "", is_last ? "\n" : "");
    }
}
