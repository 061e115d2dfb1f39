/*
 * source.h: a C or C++ file as the translator sees it. With -fopenmp, libclang hides the loops
 * under directives, so the file is parsed without, and each pragma is tied to the statement it
 * precedes.
 */
#pragma once

#include "signature/notes.h"
#include "translators/access/wording.h"
#include "translators/clang/arguments.h"
#include "translators/clang/ast/classes.h"
#include "translators/clang/directive.h"
#include "translators/clang/scopes.h"

/* What `#pragma breakeven offload` and `host` say of the construct after them. */
typedef enum { MARKER_NONE, MARKER_OFFLOAD, MARKER_HOST, MARKER_UNCHOSEN } Marker;

typedef struct {
    CXFile file;
    guint file_end;       /* the index after the last Mark of that file */
    Pragma pragma;        /* without its text */
    Directive *directive; /* NULL if it is not OpenMP's */
    Directive *openacc;   /* NULL unless the file is read for OpenACC, and it is of that */
    bool binds_next;      /* nothing may come between it and its statement */
    Marker marker;
    Wording *wording; /* of a `#pragma breakeven access`; else NULL */
} Mark;

typedef enum {
    LANGUAGE_C,      /* or C++, if the file's name or a flag says so */
    LANGUAGE_OPENMP, /* likewise */
    LANGUAGE_CPP,    /* without marks, notes, `functions`, `uses` or `arguments` */
} Language;

typedef struct {
    Unit *unit;
    GPtrArray *marks;  /* of Mark, in order within each file */
    GArray *functions; /* of CXCursor: all that can run */
    GArray *unsure; /* of Span: the bodies in which a macro makes a directive that we cannot see */
    GHashTable *uses; /* of variables; see usage.h */
    GPtrArray *notes; /* from `#pragma breakeven` */
    CXCursor entry;   /* which they are about; a null cursor if there are none */
    bool has_chosen;  /* some construct is marked to be offloaded, so the rest are not */
    bool has_openmp;
    bool has_openacc; /* and no directive of OpenMP's */
    bool is_cpp;
    GError *bad_wording; /* the first */
    Arguments *arguments;
    bool reads_math_errno;
    Scopes *scopes;
    Classes *classes;
    unsigned kinds; /* a bit for each DirectiveKind among the marks */
} Source;

/*
 * `entry` may be NULL. Plain C is read as a compiler reads it without -fopenmp, and its marks have
 * no directives.  The caller frees the result with source_free().
 */
Source *source_read(const char *path, const char *entry, const char *const *flags,
                    Language language, GError **error);

void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

bool source_has(const Source *source, DirectiveKind kind);
bool source_is_unsure(const Source *source, CXCursor function);

/* Returns C that has to come before <breakeven.h>, if the file has its own rules for arithmetic. */
const char *source_liberties(const Source *source);

/* Returns the OpenMP directive of that kind on `statement`, or NULL. */
const Directive *source_directive_on(const Source *source, CXCursor statement, DirectiveKind kind);

/* Returns the Marks that stand right before `statement`. */
GPtrArray *source_marks_on(const Source *source, CXCursor statement);

/* Returns the offset at which `statement` starts, with the pragmas that are bound to it. */
unsigned source_start_of(const Source *source, CXCursor statement);

/* Returns the Marks that stand before `cursor` or within it. */
GPtrArray *source_marks_of(const Source *source, CXCursor cursor);

CXSourceLocation mark_location(const Source *source, const Mark *mark);

/* Sets `error` to a diagnostic at the mark, and returns false. */
bool mark_fail(const Source *source, const Mark *mark, const char *message, GError **error);

/* What explanations take a size to be, if the file suggests none. */
#define USUAL_SIZE 1000

/* Returns what the largest preset that is measured as a rule gives `name`, or else `otherwise`. */
int64_t source_suggested_size(const Source *source, const char *name, int64_t otherwise);

bool source_is_threadprivate(const Source *source, CXCursor variable);
