/* path.h: a variable and the members that lead on from it, as in `grid->size.width`. */
#pragma once

#include "signature/clang/cursor.h"

#define PATH_MAX_MEMBERS 8

typedef struct {
    CXCursor variable; /* canonical; or a member function, for `*this` */
    int length;
    CXCursor members[PATH_MAX_MEMBERS]; /* their declarations */
    int64_t offsets[PATH_MAX_MEMBERS];  /* only in C++: bytes from the start of what comes before */
} Path;

Path path_of_variable(CXCursor variable);

/* Returns false if `expression` is anything else, or goes through a union or a bit-field. */
bool path_of(CXCursor expression, Path *path);

/* Appends the members of `rest`. Returns false if there is no room. */
bool path_extend(Path *path, const Path *rest);

/* Returns the declaration of what it ends in. */
CXCursor path_end(const Path *path);

bool path_equal(const Path *a, const Path *b);

/* Each returns C, which the caller frees. The guard holds if no pointer on the way is NULL; it is
 * NULL itself if there is none. */
char *path_text(const Path *path);
char *path_guard(const Path *path);

/*
 * Returns C++ for the address of what it names, which the caller frees. It is null if a pointer on
 * the way is. It names no member and no type, which may be private or differ between the instances
 * of a template.
 */
char *path_address_in_cpp(const Path *path);

/* Whether it is a variable that C++ can name from anywhere, once it is declared. */
bool variable_is_in_namespace(CXCursor variable);

/* Whether the variable or member that `declaration` declares is a pointer, rather than an array. */
bool declares_pointer(CXCursor declaration);

/* Whether it is a field of a named struct or class, is aligned as usual, and is no bit-field. */
bool member_is_plain(CXCursor field);
