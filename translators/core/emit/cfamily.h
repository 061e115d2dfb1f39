/*
 * cfamily.h: prints the IR in what C and its relatives have in common: names, literals, operators
 * and structured statements. An emitter adds its dialect.
 */
#pragma once

#include "translators/core/ir/ir.h"

typedef struct Printer Printer;

typedef struct {
    const char *types[N_TYPES];
    const char *long_suffix;
    const char *infinity; /* of type float, as is `nan` */
    const char *nan;
    const char
        *vector; /* a format for a Type and a number of lanes, which vloadN() and vstoreN() move */
    /* Each prints the node if it is the dialect's business, and returns whether it was. */
    bool (*print_expr)(Printer *printer, const Expr *expr);
    bool (*print_stmt)(Printer *printer, const Stmt *stmt);
} Dialect;

struct Printer {
    const Dialect *dialect;
    Module *module;
    GString *out;
    int depth;
    GHashTable *names; /* if not NULL, what to call some Vars */
};

/* A bool has no fixed size, so it cannot be in a buffer or be a kernel's argument. */
Type stored_type(const Var *var);

/*
 * Appends `format`, in which %s is a string, %e an expression, %v a Var and %t a Type. Each line is
 * indented, one level deeper after a '{' that ends a line, and back again before a '}'.
 */
void printer_write(Printer *printer, const char *format, ...);

/* Prints the statements, without braces. */
void printer_block(Printer *printer, const Block *block);

/* Prints one statement as C has it, without asking the dialect. */
void printer_plain_stmt(Printer *printer, const Stmt *stmt);

/* Prints `stmt` if it declares a vector, or is a loop over the lanes of some. Returns whether so.
 */
bool printer_vector_stmt(Printer *printer, const Stmt *stmt);

/* Prints the operands, between commas and parentheses. */
void printer_arguments(Printer *printer, const Expr *expr);

/* Appends `text` as a C string literal. */
void printer_string(Printer *printer, const char *text);

/* Likewise, with a literal for each of its lines. */
void printer_lines(Printer *printer, const char *text);
