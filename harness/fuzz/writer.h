/*
 * writer.h: what the parts of the generator share.
 *
 * Every value is a whole number with a known bound, reals too, and is reduced before it could
 * overflow or be rounded. So a program has one answer, in each language and in any order of its
 * sums.
 */
#pragma once

#include "harness/fuzz/program.h"
#include "signature/base/scalar.h"

/* What a reduced value keeps to; and what is added to a sum, which then stays exact. */
#define TAME_BOUND 1000.0
#define ADDEND_BOUND 0x1p20
#define SUM_BOUND 0x1p51

#define MAX_LOOPS 3
#define N_BINS "8"

typedef enum { USE_READ, USE_ASSIGN, USE_SUM } Use;

/* How C# holds an array of two dimensions. */
typedef enum { LAYOUT_FLAT, LAYOUT_RECTANGULAR, LAYOUT_JAGGED } Layout;

/* How the code names an array. */
typedef enum {
    HOLDER_PARAMETER,
    HOLDER_UNDERSTATED, /* a parameter that is declared with one row */
    HOLDER_OBJECT,      /* a static array */
    HOLDER_EXTERNAL,    /* an array that the other file defines */
    HOLDER_POINTER,     /* a static pointer */
    HOLDER_MEMBER,      /* a pointer in a struct */
    HOLDER_TRAILING,    /* the last member of a struct, declared with one element */
} Holder;

typedef enum { MEMORY_OWN, MEMORY_FOREIGN, MEMORY_MAPPED } Memory;

/* With a guard, only the first half of the rows exist, and each use is under a condition. */
typedef enum { GUARD_NONE, GUARD_DATA, GUARD_AFFINE } Guard;

/* Who prints its hash. The last two do so at exit. */
typedef enum { REPORT_AT_ONCE, REPORT_BY_HANDLER, REPORT_BY_OTHER } Reporter;

/* Where an array of a whole program lives. */
typedef struct {
    Holder holder;
    Memory memory;
    Guard guard;
    Reporter report;
    Layout layout;
    bool is_padded;  /* a second thread writes behind each row */
    bool hides_size; /* so its subscripts are affine, for a translator to find that from */
    bool has_helpers;
    bool is_used;
    int rows;
    int columns;
    const char *pitch;
    const char *spelling; /* NULL if it is the variable's name */
} Home;

typedef struct {
    const char *name;
    Scalar type;
    int rank; /* an array is [n] or [n][m] */
    Use use;
    Layout layout;
    double bound;
    const char *family; /* arrays that may be one have the same; NULL if it is its name */
    Home *home;         /* NULL, except for the arrays of a whole program */
} Variable;

/* Subscripts, as far as a variable has them. */
typedef struct {
    const char *row;
    const char *column;
} Place;

typedef enum { AXIS_ROWS, AXIS_COLUMNS } Axis;

typedef struct {
    const char *name;
    Axis axis;
    bool has_margin; /* it stays off both ends */
} LoopCounter;

typedef enum {
    FOLD_NONE,
    FOLD_TOTAL,
    FOLD_TOP,
    FOLD_MASK,
    FOLD_WEIGHT,
    FOLD_BINS,
    FOLD_ATOMIC_BINS
} Fold;

#define MAX_TARGETS 3

/* The parallel loop that is being written. An iteration has a row of each target, or one element.
 */
typedef struct {
    const char *row;
    const char *column; /* NULL if it has the whole row */
    guint targets[MAX_TARGETS];
    guint n_targets;
    guint n_outside; /* variables */
    Fold fold;
} Kernel;

typedef struct {
    Genome *genome;
    Language audience;
    Language language;
    Program *program;
    const char *name; /* the program's */
    Home *homes;      /* for each of fuzzed_arrays, if it is a whole program; or NULL */
    GStringChunk *texts;
    int indent;
    int n_names;
    GArray *variables; /* those in scope: the arrays, the host's scalars, and then locals */
    LoopCounter counters[MAX_LOOPS];
    int n_counters;
    int n_open_loops;     /* that a `break` could leave */
    const Kernel *kernel; /* NULL in host code */
} Writer;

typedef struct {
    const char *text;
    Scalar type;
    double bound;
} Term;

/* file.c: the entry's arrays, without `bins` and `totals`. They end with a NULL name. */
extern const Variable fuzzed_arrays[];

/* Returns the parameters for those two. */
const char *spell_results(Language language);

/* generate.c: moves its kernels down. */
void program_shift(Program *program, guint n_lines);

/* Writes the braces around the body, and the host's scalars. It moves the kernels to their lines.
 */
void write_frame(Writer *writer, const GString *body);

/* whole.c: writes all but the body, which it puts in its place. */
void write_whole(Writer *writer, Gene gene, const GString *body);

/* homes.c: each uses a variable, through its helpers and under its guard. */
const char *spell_read(Writer *writer, const Variable *variable, Place place);
void write_update(Writer *writer, const Variable *variable, Place place, const char *symbol,
                  const char *value);

/* writer.c */

/* Returns a number below `count`. */
guint choose(Writer *writer, Gene gene, guint slot, guint count);

/*
 * Nothing in C++ says that a loop is parallel, or how long an array is. So this mostly says no
 * there, to what a translator could not prove.
 */
bool may_be_opaque(Writer *writer, Gene gene, guint slot);

/* Returns text that lasts as long as the writer. */
const char *text_of(Writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *fresh_name(Writer *writer, const char *stem);

/* A line that ends with '{' indents what follows, up to one that starts with '}'. */
void write_line(Writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);

const char *spell(const Writer *writer, const char *c, const char *csharp, const char *cpp);
const char *spell_type(Language language, Scalar type);
void append_parameter(GString *out, Language language, const Variable *array);

Variable *variable_at(const Writer *writer, guint index);
guint count_lines(const GString *text);

/* Returns how the code names all of it. */
const char *spell_name(const Variable *variable);

/* Returns its name, or its element there. `column` counts only for two dimensions. */
const char *spell_place(Writer *writer, const Variable *variable, const char *row,
                        const char *column);

/* terms.c */
Term term_new(Writer *writer, Gene parent, guint slot, Scalar type, int depth);
Term term_tame(Writer *writer, Term term, double bound);
const char *term_condition(Writer *writer, Gene parent, guint slot, int depth);

/* Returns an element of a variable that the current iteration may use. */
Place term_place(Writer *writer, Gene gene, guint index, int depth);

/* loops.c: a loop that counts along an axis. */
typedef struct {
    LoopCounter counter;
    const char *first;
    const char *end;
    int step;          /* -1 runs from `end - 1` down */
    bool is_inclusive; /* it is written with <= */
} Loop;

/* Chooses one, and brings its counter into scope. A plain one's bounds use only `n` and `m`. */
Loop loop_new(Writer *writer, Gene gene, Axis axis, bool is_plain);
void loop_open(Writer *writer, const Loop *loop);

/* statements.c */
void write_statement(Writer *writer, Gene parent, guint slot, int depth);
void write_store(Writer *writer, Gene parent, guint slot, guint index);

/* Writes some statements. Their variables stay in scope. */
void write_statements(Writer *writer, Gene gene, int depth);

/* idioms.c */
extern const char idiom_headers[];

/* Whether to write one in the place of what the gene would make. */
bool idiom_is_due(Writer *writer, Gene gene, bool is_parallel);
void write_sequential_idiom(Writer *writer, Gene gene); /* its result stays in scope */
void write_parallel_idiom(Writer *writer, Gene gene);

/* kernels.c */
void write_kernel(Writer *writer, Gene gene);
void write_fold(Writer *writer, Gene gene);

/* Returns the name of the host's scalar that it reduces, or "". */
const char *fold_name(Fold fold);
