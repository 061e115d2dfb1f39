/* The parts of Speck64/128 that the reference and the native host share. */
#pragma once

#include <stdint.h>

#define ROUNDS 27

static inline uint32_t rotate_left(uint32_t word, int bits)
{
    return word << bits | word >> (32 - bits);
}

/* The key schedule is the round function again, with the round's number as its key. */
static inline void expand_key(const uint32_t key[4], uint32_t keys[ROUNDS])
{
    uint32_t words[3] = { key[2], key[1], key[0] };

    keys[0] = key[3];
    for (uint32_t round = 0; round + 1 < ROUNDS; round++) {
        words[round % 3] = (rotate_left(words[round % 3], 24) + keys[round]) ^ round;
        keys[round + 1] = rotate_left(keys[round], 3) ^ words[round % 3];
    }
}
