/*
 * claim.h: keeps threads from undoing one another's writes.
 *
 * A call moves whole ranges of memory, and may write only a part of one: some columns, say. If
 * another thread wrote the rest meanwhile, a download would bring the old values back. So a call
 * claims the ranges that it uses, and one that needs what another writes takes its turn.
 */
#pragma once

#include "devices/base/ranges.h"

typedef struct Claim Claim;

/* The caller frees the result with claim_free(). */
Claim *claim_new(void);
void claim_free(Claim *claim);

/* Adds to the claim, of which `written` is a part of `used`, unless that would cross another's. */
bool claim_try(Claim *claim, Range used, Range written);

/* Gives all of it up. */
void claim_release(Claim *claim);

/* Gives all of it up, so that no two wait for each other, and waits until these would be free. */
void claim_wait(Claim *claim, Range used, Range written);
