/*
 * genome.h: the choices that make a program, as an endless tree of numbers that a seed decides.
 *
 * Any tree gives a valid program, and a gene of 0 the simplest of its kind. So a program shrinks by
 * edits that know nothing of its language.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef guint64 Gene;

/* A gene may take the place of one above it that has the same role. */
typedef enum { ROLE_OF_DETAIL, ROLE_OF_STATEMENT, ROLE_OF_TERM, ROLE_OF_CONDITION } GeneRole;

typedef struct {
    Gene place;
    Gene value;
} Edit;

typedef struct {
    Gene root;
    GArray *edits;  /* of Edit; a later one outranks an earlier */
    GArray *visits; /* what has been read since the last rewind */
} Genome;

/* The caller frees each result with genome_free(). */
Genome *genome_new(guint64 seed, guint64 number);
Genome *genome_edited(const Genome *genome, Edit edit);

void genome_free(Genome *genome);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Genome, genome_free)

/* Forgets the visits, and returns the root. */
Gene genome_rewind(Genome *genome);

Gene genome_child(Genome *genome, Gene parent, guint slot, GeneRole role);

/* Returns the Edits that may simplify what was visited, the boldest first. */
GArray *genome_list_edits(const Genome *genome);
