/*
 * classes.h: what the front end has to know of C++ types. libclang shows no members of a class that
 * a template made, but for its fields; so some answers come from the template, and some from a
 * probe, which is the file parsed again with a few lines added.
 */
#pragma once

#include "signature/clang/cursor.h"
#include "signature/clang/unit.h"
#include "translators/core/ir/type.h"

typedef struct Classes Classes;

typedef enum { FORM_NONE, FORM_NUMBER, FORM_POINTER, FORM_ARRAY, FORM_CLASS, FORM_FUNCTION } Form;

/* A number or a pointer within an object. References count as pointers. */
typedef struct {
    int64_t offset;
    Type type; /* TYPE_VOID for a pointer */
} Leaf;

typedef enum { SPECIAL_DESTRUCTOR, SPECIAL_COPY, SPECIAL_CONSTRUCTOR } Special;

/* types.c */
CXType type_of(CXCursor cursor); /* canonical */
Form form_of(CXType type);
Type number_type(CXType type); /* TYPE_VOID if it is none */
bool is_half(CXType type);     /* _Float16, whose values are floats */
bool is_reference(CXType type);
CXType pointee_of(CXType type);        /* of a pointer, a reference or an array */
bool is_same_type(CXType a, CXType b); /* whatever their qualifiers */
bool is_standard(CXCursor declaration, const char *name); /* std::NAME */
bool is_closure(CXType type);
GArray *class_fields(CXType type); /* of CXCursor; only its own */

/* Each returns how code at the end of the file would write it, or NULL. The caller frees that. */
char *type_spelled(CXType type, bool needs_access);
char *variable_spelled(CXCursor variable);

/* classes.c */
Classes *classes_new(const Unit *unit);
void classes_free(Classes *classes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Classes, classes_free)

/* Returns the declarations in the class or, if a template made it, in that. */
GArray *class_members(CXType type);

/* Records that the program converts one to the other, which is how a template's bases are found. */
void classes_note_base(Classes *classes, CXType derived, CXType base);

/* Returns the CXTypes of the direct bases, or NULL if one that holds data is not known. */
GArray *classes_bases(const Classes *classes, CXType type);

/* Returns where `base` lies in `derived`, or -1 if that is not fixed or not known. */
int64_t classes_base_offset(Classes *classes, CXType derived, CXType base);

/* Returns the Leafs, or NULL if there are over `limit`, or some are not known or share bytes. */
GArray *classes_leaves(Classes *classes, CXType type, guint limit);

/* As far as is known: a byte in a base that the program never converts it to goes unseen. */
bool classes_is_empty(Classes *classes, CXType type);

/* Whether the class has such a member function, written by hand, that does something. */
bool class_defines(CXType type, Special special);

/* Whether it, or any part of it, may have. */
bool classes_may_define(const Classes *classes, CXType type, Special special);

/*
 * Returns the definition of `void f(TYPE &object) { BODY }`, in which `Type` stands for the type
 * too; or a null cursor if that does not compile. It lasts as long as `classes`.
 */
CXCursor classes_probe(Classes *classes, CXType type, const char *body);

/* Likewise, but it returns the whole file, in C or C++, with those lines added. */
CXCursor classes_probe_file(Classes *classes, const char *lines);
