/* Works genes out from their parents, and lists the ways to prune them. */
#include "harness/fuzz/genome.h"

#include "harness/job/fill.h"

typedef struct {
    Edit gene;
    Gene parent;
    GeneRole role;
} Visit;

static Genome *genome_of(Gene root, GArray *edits)
{
    const Genome genome = { root, edits, g_array_new(FALSE, FALSE, sizeof(Visit)) };

    return g_memdup2(&genome, sizeof genome);
}

static Gene derive(Gene parent, guint64 slot)
{
    return fill_mix(fill_mix(parent, slot), 0);
}

Genome *genome_new(guint64 seed, guint64 number)
{
    return genome_of(derive(seed, number), g_array_new(FALSE, FALSE, sizeof(Edit)));
}

Genome *genome_edited(const Genome *genome, Edit edit)
{
    return genome_of(genome->root, g_array_append_vals(g_array_copy(genome->edits), &edit, 1));
}

void genome_free(Genome *genome)
{
    g_array_unref(genome->visits);
    g_array_unref(genome->edits);
    g_free(genome);
}

Gene genome_rewind(Genome *genome)
{
    g_array_set_size(genome->visits, 0);
    return genome->root;
}

Gene genome_child(Genome *genome, Gene parent, guint slot, GeneRole role)
{
    Gene place = parent != 0 ? derive(parent, slot) : 0;
    Visit visit = { { place, place }, parent, role };

    for (guint i = 0; i < genome->edits->len; i++) {
        const Edit *edit = &g_array_index(genome->edits, Edit, i);

        visit.gene.value = edit->place == place ? edit->value : visit.gene.value;
    }
    g_array_append_vals(genome->visits, &visit, visit.gene.value != 0);
    return visit.gene.value;
}

/* Returns the nearest of the same role above the visit at `index`, or NULL. */
static const Visit *find_ancestor(const GArray *visits, guint index)
{
    const Visit *visit = &g_array_index(visits, Visit, index);
    Gene wanted = visit->parent;

    while (index-- > 0) {
        const Visit *other = &g_array_index(visits, Visit, index);

        if (other->gene.value == wanted && other->role == visit->role) {
            return other;
        }
        wanted = other->gene.value == wanted ? other->parent : wanted;
    }
    return NULL;
}

static void add_edits(GArray *edits, const GArray *visits, GeneRole role)
{
    for (guint i = 0; i < visits->len; i++) {
        const Visit *visit = &g_array_index(visits, Visit, i);
        const Visit *above = role != ROLE_OF_DETAIL ? find_ancestor(visits, i) : NULL;

        if (visit->role == role) {
            g_array_append_vals(edits, &(Edit){ visit->gene.place, 0 }, 1);
        }
        if (visit->role == role && above != NULL) {
            g_array_append_vals(edits, &(Edit){ above->gene.place, visit->gene.value }, 1);
        }
    }
}

GArray *genome_list_edits(const Genome *genome)
{
    GArray *edits = g_array_new(FALSE, FALSE, sizeof(Edit));

    for (GeneRole role = ROLE_OF_STATEMENT; role <= ROLE_OF_CONDITION; role++) {
        add_edits(edits, genome->visits, role);
    }
    add_edits(edits, genome->visits, ROLE_OF_DETAIL);
    return edits;
}
