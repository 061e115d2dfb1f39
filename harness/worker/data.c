/* Lays one case's inputs and answers out in a memory file. */
#include "harness/worker/data.h"

#include <sys/mman.h>

#define ALIGNMENT 128
#define SCALES_BYTES (sizeof(Scale) * N_DATA_SETS * MAX_PARAMS * ELEMENT_MAX_FIELDS)

static bool is_same_in_all_sets(const Argument *argument, DataPart part)
{
    return part == DATA_INPUT && argument->is_from_file;
}

static size_t part_bytes(const Argument *argument, DataPart part, int set)
{
    if ((part != DATA_INPUT && !role_is_checked(argument->role)) ||
        (set > 0 && is_same_in_all_sets(argument, part))) {
        return 0;
    }
    return (argument->size_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static size_t all_parts_bytes(const Size *size, DataPart part)
{
    size_t total = 0;

    for (int i = 0; i < size->n_arguments; i++) {
        for (int set = 0; set < N_DATA_SETS; set++) {
            total += part_bytes(&size->arguments[i], part, set);
        }
    }
    return total;
}

size_t data_file_bytes(const Size *size)
{
    return SCALES_BYTES + all_parts_bytes(size, DATA_INPUT) + all_parts_bytes(size, DATA_ANSWER) +
           all_parts_bytes(size, DATA_WIDENED);
}

size_t data_peak_bytes(const Size *size)
{
    return data_file_bytes(size) - all_parts_bytes(size, DATA_WIDENED) + 2 * size->total_bytes;
}

bool data_map(Data *data, int fd, const Size *size, bool is_writable)
{
    char *next = mmap(NULL, data_file_bytes(size), PROT_READ | (is_writable ? PROT_WRITE : 0),
                      MAP_SHARED, fd, 0);

    if (next == MAP_FAILED) {
        return false;
    }
    data->scales = (void *)next;
    next += SCALES_BYTES;
    for (DataPart part = DATA_INPUT; part < N_DATA_PARTS; part++) {
        for (int set = 0; set < N_DATA_SETS; set++) {
            for (int i = 0; i < size->n_arguments; i++) {
                bool is_shared = set > 0 && is_same_in_all_sets(&size->arguments[i], part);

                data->parts[set][i][part] = is_shared ? data->parts[0][i][part] : next;
                next += part_bytes(&size->arguments[i], part, set);
            }
        }
    }
    return true;
}

void data_unmap(Data *data, const Size *size)
{
    munmap((void *)data->scales, data_file_bytes(size));
}
