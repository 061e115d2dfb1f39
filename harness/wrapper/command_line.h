/* command_line.h: the arguments of GCC, or of a compiler that takes the same, sorted by their jobs.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    ARGUMENT_FLAG,       /* for compiling, and perhaps for linking too */
    ARGUMENT_LINKING,    /* a library, an object, or a flag that is only for the linker */
    ARGUMENT_SOURCE,     /* in C or C++ */
    ARGUMENT_DEPENDENCY, /* -MD and its kin */
    ARGUMENT_DRIVER,     /* -c, -o and -x */
} ArgumentKind;

typedef struct {
    char *word;
    char *value; /* NULL, or the next word, which belongs to it */
    ArgumentKind kind;
    bool is_cpp;          /* of a source */
    const char *language; /* what the last -x before it says, or "none" */
} CompilerArgument;

typedef struct {
    GArray *arguments;
    const char *output;          /* may be NULL */
    const char *dependency_file; /* likewise */
    bool writes_dependencies;
    bool names_target; /* of those */
    bool only_compiles;
    bool links;           /* a program or a shared library */
    bool makes_no_object; /* it preprocesses, checks, or writes assembly */
    const char *obstacle; /* NULL, or a flag that gives code a meaning that kernels do not have */
} CommandLine;

/* It reads each @FILE. The caller ends with command_line_clear(). */
CommandLine command_line_read(char *const *words, bool is_cpp_driver);
void command_line_clear(CommandLine *line);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CommandLine, command_line_clear)

/* Adds its one or two words, which stay the command line's. */
void argument_add_to(const CompilerArgument *argument, GPtrArray *words);

/* Returns the flags that decide what a source means, with absolute paths. The caller frees them. */
GStrv command_line_for_translator(const CommandLine *line);
