/* program.h: generated programs, and the files that hold several. */
#pragma once

#include "harness/fuzz/genome.h"
#include "harness/job/launcher.h"

typedef enum { LANGUAGE_C, LANGUAGE_CSHARP, LANGUAGE_CPP, N_LANGUAGES } Language;

/* A whole program has its extents written into it, so a small one is a form of its own. */
typedef enum { FORM_FUNCTION, FORM_WHOLE, FORM_SMALL_WHOLE } Form;

/* Oclgrind interprets kernels, so it gets little to do. */
static inline int extent_made_small(int extent)
{
    return extent > 20 ? 9 + extent % 12 : extent;
}

typedef struct {
    guint first;
    guint last;
} Lines;

/* One function; or a whole program, whose `call` is a block that does all else. */
typedef struct {
    GString *text;
    char *call;
    GArray *kernels; /* of Lines, from 0 on: each parallel loop */
    int n;           /* the extents that it is to be run with */
    int m;
    bool is_in_main;    /* so is `call`, and the kernels are in that */
    GString *elsewhere; /* what the other file has to define */
} Program;

/*
 * generate.c: writes the program that the genome makes for translators of `audience`, in
 * `language`, which is that or C. The caller frees the result with program_free().
 */
Program *program_write(Genome *genome, Language audience, Language language, Form form,
                       const char *name);

void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/*
 * file.c: returns a workload whose parameter `which` picks one of the Programs. It makes the lines
 * of their kernels those of the file. The caller frees the result with g_free().
 */
char *programs_join(const GPtrArray *programs, Language language);

/* Likewise, for whole programs. `support` is other.cs. In C and C++, main()'s argument picks one.
 */
char *programs_join_whole(const GPtrArray *programs, Language language, const char *support);
