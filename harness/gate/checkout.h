/* checkout.h: a revision of the user's repository, in a folder of its own. */
#pragma once

#include "harness/base/paths.h"

typedef struct {
    char *head_root; /* the working tree */
    char *root;
    char *commit;
    TemporaryFolder *folder;
} Checkout;

/*
 * Checks out a revision of the repository that holds the current folder. It changes nothing in
 * that, not even under .git. The caller ends with checkout_free(), which removes the folder.
 */
Checkout *checkout_new(const char *revision, GError **error);

void checkout_free(Checkout *checkout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checkout, checkout_free)

/* Returns what `path` of the working tree is in the checkout, or NULL if there is no such file. */
char *checkout_counterpart(const Checkout *checkout, const char *path);

/* Has a shell run `command` at the top of a tree. */
bool checkout_prepare(const char *root, const char *command, GError **error);
