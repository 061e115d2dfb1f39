/* What generated code needs in order to run on the host's threads. */
#include "devices/include/breakeven.h"

#include "devices/process/driver.h"

#include <stdbool.h>
#include <stdlib.h>

#define ALIGNMENT 64
#define MAX_IDLE_BYTES ((size_t)512 << 20)
#define MAX_IDLE 256

void be_deal(BeShare *shares, int n_threads, long long items)
{
    for (int i = 0; i < n_threads; i++) {
        shares[i].next = items * i / n_threads;
        shares[i].end = items * (i + 1) / n_threads;
    }
}

/* A thread that gets the same items each time finds their data in its own cache. */
long long be_take(BeShare *shares, int n_threads, int thread)
{
    static _Thread_local bool is_deaf;

    if (thread != 0 && !is_deaf) { /* the program may know of no thread but its own */
        signals_block(NULL);
        is_deaf = true;
    }
    for (int i = 0; i < n_threads; i++) {
        BeShare *share = &shares[(thread + i) % n_threads];

        if (__atomic_load_n(&share->next, __ATOMIC_RELAXED) < share->end) {
            long long item = __atomic_fetch_add(&share->next, 1, __ATOMIC_RELAXED);

            if (item < share->end) {
                return item;
            }
        }
    }
    return -1;
}

/* It stands just before the memory that is lent. */
typedef struct {
    GList link;
    size_t size_bytes;
    const void *borrower;
} Loan;

static GMutex lock;
static GQueue idle = G_QUEUE_INIT; /* most recently used first */
static size_t idle_bytes;
static _Thread_local char this_thread;

/* Fresh pages cost more than most of what is done in them, and the thread's last are still cached.
 */
static Loan *take_idle(size_t size_bytes)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    Loan *best = NULL;

    for (GList *link = idle.head; link != NULL; link = link->next) {
        Loan *loan = link->data;

        if (loan->size_bytes >= size_bytes && loan->size_bytes / 2 <= size_bytes &&
            (best == NULL || (best->borrower != &this_thread && loan->borrower == &this_thread))) {
            best = loan;
        }
    }
    if (best != NULL) {
        g_queue_unlink(&idle, &best->link);
        idle_bytes -= best->size_bytes;
    }
    return best;
}

void *be_borrow(long long count, size_t element_bytes)
{
    size_t size_bytes =
        ((size_t)MAX(count, 0) * element_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    Loan *loan = take_idle(size_bytes);

    G_STATIC_ASSERT(sizeof(Loan) <= ALIGNMENT);
    if (loan == NULL) {
        loan = g_aligned_alloc(1, ALIGNMENT + size_bytes, ALIGNMENT);
        *loan = (Loan){ .link.data = loan, .size_bytes = size_bytes };
    }
    loan->borrower = &this_thread;
    return (char *)loan + ALIGNMENT;
}

void be_give_back(const void *pointer)
{
    Loan *loan = (Loan *)(*(char *const *)pointer - ALIGNMENT);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    g_queue_push_head_link(&idle, &loan->link);
    idle_bytes += loan->size_bytes;
    while (idle_bytes > MAX_IDLE_BYTES || idle.length > MAX_IDLE) {
        Loan *oldest = g_queue_pop_tail_link(&idle)->data;

        idle_bytes -= oldest->size_bytes;
        g_aligned_free(oldest);
    }
}
