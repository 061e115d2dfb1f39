/* distribution.h: the options, common to all translators, that say where data and work go. */
#pragma once

#include "translators/core/ir/ir.h"

#define PLACEMENT_CHOICES "auto|global|host|constant|local|image"
#define PLACEMENT_SUMMARY "The kind of device memory for arrays that are only read"
#define BALANCE_CHOICES "adaptive|fitted|SHARE"
#define BALANCE_SUMMARY "How target=split divides a loop"

typedef struct {
    bool chooses_places; /* placement=auto */
    Space space;         /* or else the one that is asked for */
    bool splits;
    double balance; /* as in a BeStep */
} Distribution;

/* The error names the option and its choices. */
bool distribution_read(Distribution *distribution, const char *target, const char *placement,
                       const char *balance, GError **error);

/* By Space. It ends with NULL. */
extern const char *const space_names[];
