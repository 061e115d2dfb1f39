/*
 * data.h: one case's inputs and answers. They lie in a memory file that the reference's processes
 * fill and the variants' processes map read-only, so all of them share one copy.
 */
#pragma once

#include "signature/size.h"

typedef enum {
    SET_FIRST,
    SET_SECOND,
    SET_FRESH, /* drawn anew for each of a variant's processes */
    SET_MIXED, /* with both signs, zeros and mixed magnitudes; for a captured call, see fill_vary()
                */
    N_DATA_SETS,
} DataSet;

/* Calls alternate between the sets below this. */
#define N_STANDING_SETS 2

/* Larger arrays than this are checked on mixed data at a smaller size. */
#define MIXED_MAX_BYTES ((size_t)128 << 20)

/* Each is by argument. Only checked ones have answers. */
typedef struct {
    char *start;
    size_t size_bytes;
    char *inputs[N_DATA_SETS][MAX_PARAMS];
    char *answers[N_DATA_SETS][MAX_PARAMS];
    char *rerun[MAX_PARAMS]; /* the answers of the last rerun; see job.h */
} Data;

size_t data_file_bytes(const Size *size);

/* Estimates how much of the file is written, and so takes memory. */
size_t data_kept_bytes(const Size *size);

/* Likewise for all of measuring, with a working copy and the device's copy. */
size_t data_peak_bytes(const Size *size);

bool data_map(Data *data, int fd, const Size *size, bool is_writable);
void data_protect(const Data *data, bool is_writable);

/* Gives the memory of the last rerun back. */
void data_drop_rerun(const Data *data);

/* Accepts data that was never mapped. */
void data_unmap(Data *data);
