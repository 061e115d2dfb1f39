/* Lays one case's inputs and answers out in a memory file. */
#include "harness/job/data.h"

#include <sys/mman.h>
#include <unistd.h>

#define ALIGNMENT 128

static size_t aligned_bytes(const Argument *argument)
{
    return (argument->size_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* A captured call has its own data in every set but the mixed one. */
static bool repeats_first(const Size *size, DataSet set)
{
    return size->is_captured && set > SET_FIRST && set != SET_MIXED;
}

static bool shares_input(const Size *size, int index, DataSet set)
{
    return size->is_captured ? repeats_first(size, set)
                             : set > SET_FIRST && size->arguments[index].is_from_file;
}

static size_t answer_bytes(const Argument *argument)
{
    return role_is_checked(argument->role) ? aligned_bytes(argument) : 0;
}

static size_t all_answers_bytes(const Size *size)
{
    size_t total = 0;

    for (int i = 0; i < size->n_arguments; i++) {
        total += answer_bytes(&size->arguments[i]);
    }
    return total;
}

/* Of the sets below `end`. */
static size_t sets_bytes(const Size *size, DataSet end)
{
    size_t total = 0;

    for (DataSet set = SET_FIRST; set < end; set++) {
        total += repeats_first(size, set) ? 0 : all_answers_bytes(size);
        for (int i = 0; i < size->n_arguments; i++) {
            total += shares_input(size, i, set) ? 0 : aligned_bytes(&size->arguments[i]);
        }
    }
    return total;
}

static size_t rerun_offset(const Size *size)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);

    return (sets_bytes(size, N_DATA_SETS) / page_bytes + 1) * page_bytes;
}

size_t data_file_bytes(const Size *size)
{
    return rerun_offset(size) + all_answers_bytes(size);
}

size_t data_kept_bytes(const Size *size)
{
    return sets_bytes(size, size->total_bytes <= MIXED_MAX_BYTES ? N_DATA_SETS : SET_MIXED);
}

size_t data_peak_bytes(const Size *size)
{
    return data_kept_bytes(size) + 2 * size->total_bytes;
}

bool data_map(Data *data, int fd, const Size *size, bool is_writable)
{
    char *next = mmap(NULL, data_file_bytes(size), PROT_READ | (is_writable ? PROT_WRITE : 0),
                      MAP_SHARED, fd, 0);

    if (next == MAP_FAILED) {
        return false;
    }
    data->start = next;
    data->size_bytes = data_file_bytes(size);
    for (DataSet set = SET_FIRST; set < N_DATA_SETS; set++) {
        for (int i = 0; i < size->n_arguments; i++) {
            const Argument *argument = &size->arguments[i];

            data->inputs[set][i] = shares_input(size, i, set) ? data->inputs[SET_FIRST][i] : next;
            next += shares_input(size, i, set) ? 0 : aligned_bytes(argument);
            data->answers[set][i] = repeats_first(size, set) ? data->answers[SET_FIRST][i] : next;
            next += repeats_first(size, set) ? 0 : answer_bytes(argument);
        }
    }
    next = data->start + rerun_offset(size);
    for (int i = 0; i < size->n_arguments; i++) {
        data->rerun[i] = next;
        next += answer_bytes(&size->arguments[i]);
    }
    return true;
}

void data_protect(const Data *data, bool is_writable)
{
    mprotect(data->start, data->size_bytes, PROT_READ | (is_writable ? PROT_WRITE : 0));
}

void data_drop_rerun(const Data *data)
{
    madvise(data->rerun[0], (size_t)(data->start + data->size_bytes - data->rerun[0]), MADV_REMOVE);
}

void data_unmap(Data *data)
{
    if (data->start != NULL) {
        munmap(g_steal_pointer(&data->start), data->size_bytes);
    }
}
