/* signature.h: what a workload's source says about how to call it. */
#pragma once

#include "signature/param.h"

#define MAX_PARAMS 64

typedef enum { INIT_NONE, INIT_PLAIN, INIT_WITH_DATA_SET } InitKind;

/* What the command line adds to a file. Any member may be NULL. */
typedef struct {
    const char *entry;
    const char *init_path;
    const char *const *cppflags;
    const GPtrArray *notes; /* they outrank the file's, and must outlive the signature */
} SignatureOptions;

typedef struct {
    char *path;
    char *entry;
    char *init; /* the name that the function that makes inputs valid has, or would have */
    InitKind init_kind;
    GPtrArray *params;     /* of Param, in order; a result comes last */
    GPtrArray *notes;      /* of Note: the file's, then those of the options that apply here */
    GPtrArray *file_notes; /* owns the file's */
    GHashTable *constants; /* the Number of each macro or constant that a note mentions */
    GPtrArray *includes;   /* the path of every included file */
    char *prepared;        /* the text that variants are built from; see prepare.h */
} Signature;

/* Reads the C file at `path`. The caller frees the result with signature_free(). */
Signature *signature_read(const char *path, const SignatureOptions *options, GError **error);

/* Returns one without parameters, includes or text. */
Signature *signature_new(const char *path, const char *entry);

/* Returns that of a `main`, whose parameters are the names in its command line and macros. `n` is
 * its size. */
Signature *signature_of_placeholders(const char *path, const GPtrArray *names,
                                     const GPtrArray *notes);

void signature_free(Signature *signature);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Signature, signature_free)

/* Returns NULL if no parameter is called `name`. */
const Param *signature_find(const Signature *signature, const char *name);

/* Fails, suggesting a name, if `note` is about something that the signature does not have. */
bool signature_check_note(const Signature *signature, const Note *note, GError **error);
