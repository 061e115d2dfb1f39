/*
 * capture.h: what the harness, recorder.c and replayer.c agree on.
 *
 * A region is memory of one type: a parameter, a global, or all the blocks that one kind of pointer
 * leads to, end to end. In a recording, each pointer is a tag: a region, and an offset into it.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The recorder writes the file that this names. */
#define ENV_RECORDING "BREAKEVEN_RECORDING"

/* In place of a region. */
enum {
    TO_FUNCTION = 0xfff0, /* the offset is its place in the list of addresses */
    TO_UNCAPTURABLE,      /* a type of which only a null pointer can be recorded */
    TO_NOWHERE,           /* the pointer dangled, or was never set */
    TO_NEW_MEMORY,        /* the call allocated it */
};

#define TAG_SHIFT 48
#define TAG_BIAS ((int64_t)1 << 40) /* a pointer may lie a little before its block */
#define TAG(region, offset)                                                                        \
    (((uint64_t)(region) + 1) << TAG_SHIFT | (uint64_t)((offset) + TAG_BIAS))
#define TAG_REGION(tag) ((int)((tag) >> TAG_SHIFT) - 1)
#define TAG_OFFSET(tag) ((int64_t)((tag) & (((uint64_t)1 << TAG_SHIFT) - 1)) - TAG_BIAS)

/* A pointer below this is null, or an integer in disguise, and stays as it is. */
#define LEAST_ADDRESS 65536

typedef enum { HOME_PARAMETER, HOME_RESULT, HOME_GLOBAL, HOME_BLOCKS } Home;

/* A block that several pointers lead to takes the type of the one that says most about it. */
typedef enum { DETAIL_POINTERS, DETAIL_STRUCT, DETAIL_NUMBER, DETAIL_BYTES, N_DETAILS } Detail;

/* Pointers, side by side, in each element of a region. */
typedef struct {
    size_t offset_bytes;
    size_t count;
    int target;
    int is_const; /* nothing is written through them */
} CaptureLink;

typedef struct {
    Home home;
    int index; /* among the parameters, or in the list of addresses */
    Detail detail;
    int scalar; /* which type of number */
    size_t element_bytes;
    size_t size_bytes; /* 0 while it is not known */
    int first_link;
    int n_links;
    int argument; /* the worker's, in which it lies as it is; or -1 */
    size_t argument_offset;
} CaptureRegion;

/* What is copied between each element of a region and one of the worker's arguments. */
typedef struct {
    int region;
    size_t offset_bytes;
    size_t size_bytes;
    int argument;
    size_t argument_offset;
} CapturePiece;

typedef struct {
    long invocation;
    int n_addresses; /* the globals', then the functions' */
    int n_regions;
    int n_pieces;
    const CaptureRegion *regions;
    const CaptureLink *links;
    const CapturePiece *pieces;
} CaptureLayout;

/* The generated file that includes recorder.c or replayer.c defines it. */
extern const CaptureLayout breakeven_layout;

/* A recording starts with this, then a RecordedRegion for each, and then their contents. */
typedef struct {
    enum { RECORDED, NOT_CALLED, NOT_LOCATED } outcome;
    int link; /* that could not be followed; or -1, and it is a global of unknown size */
    long n_calls;
} RecordingHeader;

typedef struct {
    size_t start_bytes; /* in the file */
    size_t size_bytes;
    int is_writable;
    int has_mixed_types;
} RecordedRegion;
