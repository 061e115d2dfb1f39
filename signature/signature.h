/* signature.h: what a workload's source says about how to call it. */
#pragma once

#include "signature/base/element.h"
#include "signature/notes.h"

#define MAX_PARAMS 64

typedef enum {
    ROLE_SCALAR,  /* passed by value */
    ROLE_INPUT,   /* a const array */
    ROLE_OUTPUT,  /* any other array, which is checked */
    ROLE_SCRATCH, /* an array whose final contents are free */
    ROLE_RESULT,  /* the return value */
} Role;

static inline bool role_is_checked(Role role)
{
    return role == ROLE_OUTPUT || role == ROLE_RESULT;
}

typedef struct {
    char *name; /* "return" for the result */
    Role role;
    Element element;
    int rank;
    Formula *extents[MAX_RANK];
    bool is_status;    /* a result that is always a constant of the source, as in `return 0` */
    const Note *shape; /* if not NULL, it owns the extents */
} Param;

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

void signature_free(Signature *signature);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Signature, signature_free)

/* Returns NULL if no parameter is called `name`. */
const Param *signature_find(const Signature *signature, const char *name);

/* Fails, suggesting a name, if `note` is about something that the signature does not have. */
bool signature_check_note(const Signature *signature, const Note *note, GError **error);
