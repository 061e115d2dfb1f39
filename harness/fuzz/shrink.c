/* Prunes a failing program, for as long as it goes on failing. */
#include "harness/fuzz/batch.h"

#include "harness/base/process.h"

#include <string.h>

#define TRIES_AT_ONCE 4
#define MAX_TRIES 400

typedef struct {
    const Bench *bench;
    Genome *best;
    GHashTable *tried; /* the texts of programs */
} Search;

/* Returns its text and extents, and sets how large it is. This reads the genome anew. */
static char *describe(const Bench *bench, Genome *genome, gsize *size)
{
    g_autoptr(Program) program =
        program_write(genome, bench->language, bench->language, bench->form, "");

    *size = program->text->len + strlen(program->call) + (gsize)program->n + (gsize)program->m;
    return g_strdup_printf("%d %d %s %s", program->n, program->m, program->text->str,
                           program->call);
}

/* Returns smaller Genomes that have not been tried. Those with an edit in `spent` are passed over.
 */
static GPtrArray *list_candidates(Search *search, GHashTable *spent)
{
    GPtrArray *candidates = g_ptr_array_new_with_free_func((GDestroyNotify)genome_free);
    gsize best_size = 0;

    g_free(describe(search->bench, search->best, &best_size));
    g_autoptr(GArray) edits = genome_list_edits(search->best);

    for (guint i = 0; i < edits->len && candidates->len < TRIES_AT_ONCE; i++) {
        Edit edit = g_array_index(edits, Edit, i);
        g_autoptr(GBytes) key = g_bytes_new(&edit, sizeof edit);
        g_autoptr(Genome) candidate = genome_edited(search->best, edit);
        gsize size = best_size;
        g_autofree char *text =
            g_hash_table_contains(spent, key) ? NULL : describe(search->bench, candidate, &size);

        if (size < best_size && g_hash_table_add(search->tried, g_steal_pointer(&text))) {
            g_ptr_array_add(candidates, g_steal_pointer(&candidate));
        }
    }
    return candidates;
}

/* An edit that has hidden the failure once is likely to do so again. */
static void take_stock(Search *search, GPtrArray *candidates, const GArray *fates, Status status,
                       GHashTable *spent)
{
    for (guint i = fates->len; i-- > 0;) {
        const GArray *edits = ((const Genome *)candidates->pdata[i])->edits;

        if (g_array_index(fates, Fate, i).status != status) {
            g_hash_table_add(
                spent, g_bytes_new(&g_array_index(edits, Edit, edits->len - 1), sizeof(Edit)));
        } else {
            genome_free(search->best);
            search->best = g_ptr_array_steal_index(candidates, i);
        }
    }
}

Genome *batch_shrink(const Bench *bench, const Genome *genome, Status status, const char *folder,
                     GError **error)
{
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) spent =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    Search search = { bench, genome_edited(genome, (Edit){ 0, 0 }), tried };

    while (g_hash_table_size(tried) < MAX_TRIES && process_interrupt() == 0) {
        g_autoptr(GPtrArray) candidates = list_candidates(&search, spent);

        if (candidates->len == 0) {
            break;
        }
        g_autoptr(GArray) fates = batch_run(bench, candidates, folder, error);

        if (fates == NULL) {
            genome_free(search.best);
            return NULL;
        }
        take_stock(&search, candidates, fates, status, spent);
    }
    return search.best;
}
