/*
 * Is linked into a program, and records at one call all the memory that the call can reach. The
 * program is built with AddressSanitizer, which knows where each array starts and ends.
 */
#include "capture.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define LARGE_BLOCK_BYTES 1024

const char *asan_locate(void *address, char *name, size_t size, void **start,
                        size_t *size_bytes) __asm__("__asan_locate_address");
int asan_is_poisoned(const void *address) __asm__("__asan_address_is_poisoned");
extern char *stack_end __asm__("__libc_stack_end");

void breakeven_list_addresses(void **list);
void breakeven_record(void **parameters);

typedef struct Block {
    char *start;
    size_t size_bytes;
    size_t lead_bytes; /* before its first whole element */
    int region;
    size_t offset_bytes; /* in that */
    struct Block *next;
} Block;

static RecordingHeader header = { NOT_CALLED, -1, 0 };
static RecordedRegion *recorded;
static void **addresses;
static void *tree;
static Block *first;
static Block **last = &first;

static void *allocate(size_t count, size_t size_bytes)
{
    void *memory = calloc(count + 1, size_bytes);

    if (memory == NULL) {
        perror("cannot record the call");
        _exit(EXIT_FAILURE);
    }
    return memory;
}

static void write_at(FILE *file, size_t offset_bytes, const void *data, size_t size_bytes)
{
    if (file == NULL || fseek(file, (long)offset_bytes, SEEK_SET) != 0 ||
        fwrite(data, 1, size_bytes, file) != size_bytes) {
        perror("cannot write the recording");
        _exit(EXIT_FAILURE);
    }
}

static FILE *open_recording(void)
{
    const char *path = getenv(ENV_RECORDING);

    return path != NULL ? fopen(path, "wb") : NULL;
}

static void finish(FILE *file)
{
    write_at(file, 0, &header, sizeof header);
    if (fclose(file) != 0) {
        perror("cannot write the recording");
        _exit(EXIT_FAILURE);
    }
}

__attribute__((destructor)) static void note_no_call(void)
{
    finish(open_recording());
}

static void give_up(const CaptureLink *link)
{
    header.outcome = NOT_LOCATED;
    header.link = link != NULL ? (int)(link - breakeven_layout.links) : -1;
    finish(open_recording());
    _exit(EXIT_SUCCESS);
}

static int compare_blocks(const void *one, const void *other)
{
    const Block *a = one;
    const Block *b = other;

    return a->start + a->size_bytes <= b->start ? -1 : b->start + b->size_bytes <= a->start;
}

static Block *find_block(char *address)
{
    void *node = tfind(&(Block){ .start = address, .size_bytes = 1 }, &tree, compare_blocks);

    return node != NULL ? *(Block **)node : NULL;
}

/* A block keeps its alignment, as far as vector code may rely on it. */
static Block *add_block(Block found, int region, const char *pointer)
{
    size_t element_bytes = breakeven_layout.regions[region].element_bytes;
    size_t alignment =
        found.size_bytes >= LARGE_BLOCK_BYTES && (uintptr_t)found.start % 64 == 0 ? 64 : 16;
    Block *block = allocate(1, sizeof *block);
    size_t offset_bytes = recorded[region].size_bytes;

    found.lead_bytes = pointer > found.start ? (size_t)(pointer - found.start) % element_bytes : 0;
    offset_bytes += found.lead_bytes > 0 ? element_bytes - found.lead_bytes : 0;
    while (found.lead_bytes == 0 && offset_bytes % alignment != 0) {
        offset_bytes += element_bytes;
    }
    *block = (Block){ found.start, found.size_bytes, found.lead_bytes, region, offset_bytes, NULL };
    recorded[region].size_bytes =
        (offset_bytes + found.size_bytes + element_bytes - 1) / element_bytes * element_bytes;
    *last = block;
    last = &block->next;
    tsearch(block, &tree, compare_blocks);
    return block;
}

/* The sanitiser does not list arrays of variable length, but it fences them like the others. */
static Block locate_on_stack(char *address)
{
    char *start = address - (asan_is_poisoned(address) != 0);
    char *end = start;

    while (end < stack_end && !asan_is_poisoned(end)) {
        end++;
    }
    while (end > start && start > (char *)__builtin_frame_address(0) &&
           !asan_is_poisoned(start - 1)) {
        start--;
    }
    return (Block){ .start = start, .size_bytes = (size_t)(end - start) };
}

static int is_mapped(char *address)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);

    return msync(address - (uintptr_t)address % page_bytes, 1, MS_ASYNC) == 0;
}

/* Its size is 0 if the pointer leads nowhere. A string, as from argv, needs no known bounds. */
static Block locate(char *address, const CaptureLink *link)
{
    Block block = { .size_bytes = 0 };
    const char *kind = asan_locate(address, NULL, 0, (void **)&block.start, &block.size_bytes);

    if (strcmp(kind, "stack") == 0 && address < stack_end) {
        return locate_on_stack(address);
    }
    if (strcmp(kind, "heap") == 0 || strcmp(kind, "global") == 0) {
        block.size_bytes = asan_is_poisoned(block.start) ? 0 : block.size_bytes;
    } else if (!is_mapped(address)) {
        block.size_bytes = 0;
    } else if (link != NULL && breakeven_layout.regions[link->target].element_bytes == 1 &&
               breakeven_layout.regions[link->target].scalar >= 0 && address > stack_end) {
        block = (Block){ .start = address, .size_bytes = strlen(address) + 1 };
    } else {
        give_up(link);
    }
    return block;
}

static uint64_t tag_function(const char *address, const CaptureLink *link)
{
    for (int i = 0; link->target == TO_FUNCTION && i < breakeven_layout.n_addresses; i++) {
        if (addresses[i] == address) {
            return TAG(TO_FUNCTION, i);
        }
    }
    give_up(link);
    return 0;
}

/* Adds the block that it leads to, if that is new. */
static uint64_t tag(char *address, const CaptureLink *link)
{
    if ((uintptr_t)address < LEAST_ADDRESS) {
        return (uintptr_t)address;
    }
    if (link->target >= TO_FUNCTION) {
        return tag_function(address, link);
    }
    Block *block = find_block(address);

    if (block == NULL) {
        Block found = locate(address, link);

        if (found.size_bytes == 0) {
            return TAG(TO_NOWHERE, 0);
        }
        block = find_block(found.start);
        block = block != NULL ? block : add_block(found, link->target, address);
    }
    const CaptureRegion *own = &breakeven_layout.regions[block->region];
    const CaptureRegion *seen = &breakeven_layout.regions[link->target];

    recorded[block->region].is_writable |= !link->is_const;
    recorded[block->region].has_mixed_types |= own->detail == DETAIL_NUMBER &&
                                               seen->detail == DETAIL_NUMBER &&
                                               own->scalar != seen->scalar;
    return TAG(block->region, (int64_t)block->offset_bytes + (address - block->start));
}

/* Follows the pointers whose targets have that detail; or, given a `copy` of the block, tags all in
 * it. */
static void follow(const Block *block, Detail detail, char *copy)
{
    const CaptureRegion *region = &breakeven_layout.regions[block->region];

    for (int i = 0; i < region->n_links; i++) {
        const CaptureLink *link = &breakeven_layout.links[region->first_link + i];
        int is_due = copy != NULL || link->target >= TO_FUNCTION ||
                     breakeven_layout.regions[link->target].detail == detail;

        for (size_t start = block->lead_bytes;
             is_due && start + region->element_bytes <= block->size_bytes;
             start += region->element_bytes) {
            for (size_t k = 0, at = start + link->offset_bytes; k < link->count;
                 k++, at += sizeof(char *)) {
                char *address = NULL;

                memcpy((void *)&address, block->start + at, sizeof address);
                uint64_t tagged = tag(address, link);

                memcpy(copy != NULL ? copy + at : (char *)&address, &tagged, sizeof tagged);
            }
        }
    }
}

static void add_roots(void **parameters)
{
    for (int i = 0; i < breakeven_layout.n_regions; i++) {
        const CaptureRegion *region = &breakeven_layout.regions[i];
        Block root = { .size_bytes = region->size_bytes };

        if (region->home == HOME_BLOCKS) {
            continue;
        }
        root.start = region->home == HOME_RESULT
                         ? allocate(1, root.size_bytes)
                         : (region->home == HOME_GLOBAL ? addresses : parameters)[region->index];
        add_block(root.size_bytes > 0 ? root : locate(root.start, NULL), i, NULL);
    }
}

static void write_regions(FILE *file)
{
    size_t end_bytes = sizeof header + (size_t)breakeven_layout.n_regions * sizeof *recorded;

    for (int i = 0; i < breakeven_layout.n_regions; i++) {
        recorded[i].start_bytes = end_bytes;
        end_bytes += recorded[i].size_bytes;
    }
    write_at(file, end_bytes, "", 1);
    for (const Block *block = first; block != NULL; block = block->next) {
        char *copy = breakeven_layout.regions[block->region].n_links > 0
                         ? allocate(block->size_bytes, 1)
                         : NULL;

        if (copy != NULL) {
            follow(block, N_DETAILS, memcpy(copy, block->start, block->size_bytes));
        }
        write_at(file, recorded[block->region].start_bytes + block->offset_bytes,
                 copy != NULL ? copy : block->start, block->size_bytes);
        free(copy);
    }
    write_at(file, sizeof header, recorded, (size_t)breakeven_layout.n_regions * sizeof *recorded);
}

void breakeven_record(void **parameters)
{
    if (++header.n_calls != breakeven_layout.invocation) {
        return;
    }
    recorded = allocate((size_t)breakeven_layout.n_regions, sizeof *recorded);
    addresses = (void **)allocate((size_t)breakeven_layout.n_addresses, sizeof *addresses);
    breakeven_list_addresses(addresses);
    add_roots(parameters);
    for (Detail detail = DETAIL_POINTERS; detail < N_DETAILS; detail++) {
        for (const Block *block = first; block != NULL; block = block->next) {
            follow(block, detail, NULL);
        }
    }
    FILE *file = open_recording();

    write_regions(file);
    header.outcome = RECORDED;
    finish(file);
    _exit(EXIT_SUCCESS);
}
