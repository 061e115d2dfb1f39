/*
 * data.h: one case's inputs and answers. They lie in a memory file that the reference's process
 * fills and the variants' processes map read-only, so all of them share one copy.
 */
#pragma once

#include "signature/size.h"

#define N_DATA_SETS 2

typedef enum {
    DATA_INPUT,
    DATA_ANSWER,
    DATA_WIDENED, /* the answer computed in double; untouched, so free, until a miss needs it */
    N_DATA_PARTS,
} DataPart;

/* What the comparison needs to know of one field of one answer. */
typedef struct {
    double rms;
    double reference_error; /* its largest, against the widened answer */
} Scale;

typedef struct {
    Scale (*scales)[MAX_PARAMS][ELEMENT_MAX_FIELDS]; /* by data set, argument and field */
    char *parts[N_DATA_SETS][MAX_PARAMS][N_DATA_PARTS];
} Data;

size_t data_file_bytes(const Size *size);

/* Estimates the memory that measuring takes: the file, a working copy, and the device's copy. */
size_t data_peak_bytes(const Size *size);

bool data_map(Data *data, int fd, const Size *size, bool is_writable);
void data_unmap(Data *data, const Size *size);
