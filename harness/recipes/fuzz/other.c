/* What a generated program keeps from its translator: memory, a thread, and handlers. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "other.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_ARRAYS 16
#define PAUSE_US 300

typedef struct {
    const char *name;
    const void *cells;
    int count;
    int size_bytes;
    int file; /* or -1 */
} Array;

typedef struct {
    volatile unsigned char *first;
    int pitch_bytes;
    int rows;
} Column;

static Array arrays[MAX_ARRAYS];
static int n_arrays;
static Column columns[MAX_ARRAYS];
static int n_columns;
static pthread_t neighbour;
static int rounds;
static int is_stopping;
static const int signals[] = { SIGFPE, SIGSEGV, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, 0 };

int other_number(int value)
{
    return value;
}

static long long element(const void *cells, int index, int size_bytes)
{
    switch (size_bytes) {
    case -8:
        return (long long)((const double *)cells)[index];
    case -4:
        return (long long)((const float *)cells)[index];
    case 1:
        return ((const unsigned char *)cells)[index];
    case 2:
        return ((const short *)cells)[index];
    case 4:
        return ((const int *)cells)[index];
    default:
        return ((const long long *)cells)[index];
    }
}

static void print_arrays(void)
{
    for (const Array *array = arrays; array < arrays + n_arrays; array++) {
        size_t length = (size_t)array->count * (size_t)abs(array->size_bytes);
        void *copy = array->file >= 0 ? malloc(length) : NULL;
        unsigned long long hash = 0;

        if (copy != NULL && pread(array->file, copy, length, 0) != (ssize_t)length) {
            abort();
        }
        for (int i = 0; i < array->count; i++) {
            hash = hash * 31 + (unsigned long long)element(copy != NULL ? copy : array->cells, i,
                                                           array->size_bytes);
        }
        printf("%s, in other.c at exit: %llu\n", array->name, hash);
        free(copy);
    }
}

void other_report(const char *name, const void *cells, int count, int size_bytes)
{
    Array array = { name, cells, count, size_bytes, -1 };

    if (n_arrays == 0) {
        other_at_exit(print_arrays);
    }
    arrays[n_arrays++] = array;
}

void *other_block(const char *name, int count, int size_bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t length = (size_t)count * (size_t)abs(size_bytes);
    size_t usable = (length + page - 1) / page * page;
    char *pages =
        (char *)mmap(NULL, 2 * usable + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (pages == MAP_FAILED || mprotect(pages, usable, PROT_READ | PROT_WRITE) != 0) {
        abort();
    }
    other_report(name, pages + usable - length, count, size_bytes);
    return pages + usable - length;
}

void *other_mapping(const char *name, int count, int size_bytes)
{
    size_t length = (size_t)count * (size_t)abs(size_bytes);
    int file = memfd_create(name, 0);
    void *cells = file >= 0 && ftruncate(file, (off_t)length) == 0
                      ? mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                      : MAP_FAILED;

    if (cells == MAP_FAILED) {
        abort();
    }
    other_report(name, cells, count, size_bytes);
    arrays[n_arrays - 1].file = file;
    return cells;
}

void other_at_exit(void (*handler)(void))
{
    if (atexit(handler) != 0) {
        abort();
    }
}

void other_watch(void *cells, int first_byte, int pitch_bytes, int rows)
{
    Column column = { (unsigned char *)cells + first_byte, pitch_bytes, rows };

    columns[n_columns++] = column;
}

static void *count_up(void *unused)
{
    for (; !__atomic_load_n(&is_stopping, __ATOMIC_SEQ_CST); rounds++) {
        for (const Column *column = columns; column < columns + n_columns; column++) {
            for (ptrdiff_t row = 0; row < column->rows; row++) {
                volatile unsigned char *count = column->first + row * column->pitch_bytes;

                *count = (unsigned char)(*count + 1);
            }
        }
        usleep(PAUSE_US);
    }
    return unused;
}

void other_start(void)
{
    if (pthread_create(&neighbour, NULL, count_up, NULL) != 0) {
        abort();
    }
}

void other_stop(void)
{
    int n_off = 0;

    __atomic_store_n(&is_stopping, 1, __ATOMIC_SEQ_CST);
    pthread_join(neighbour, NULL);
    for (const Column *column = columns; column < columns + n_columns; column++) {
        for (ptrdiff_t row = 0; row < column->rows; row++) {
            n_off += column->first[row * column->pitch_bytes] != (unsigned char)rounds;
            column->first[row * column->pitch_bytes] = 0;
        }
    }
    printf("counts of the second thread that are off: %d\n", n_off);
}

static void die(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void print_handlers(void)
{
    int n_gone = 0;

    for (const int *number = signals; *number != 0; number++) {
        n_gone += signal(*number, SIG_DFL) != die;
    }
    printf("signal handlers that are gone: %d\n", n_gone);
}

void other_catch_signals(void)
{
    for (const int *number = signals; *number != 0; number++) {
        signal(*number, die);
    }
    other_at_exit(print_handlers);
}

void other_round_up(void)
{
    fesetround(FE_UPWARD);
}
