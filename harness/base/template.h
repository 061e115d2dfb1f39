/* template.h: fills in the {placeholders} of a manifest's words. No shell ever sees them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Maps each placeholder's name to its words. */
typedef GHashTable Bindings;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bindings, g_hash_table_unref)

/* The placeholders that every manifest may use. Ends with NULL. */
extern const char *const template_builtins[];

Bindings *bindings_new(void);

/* Each copies its arguments. `words` ends with NULL, or is NULL. */
void bindings_set(Bindings *bindings, const char *name, const char *word);
void bindings_set_words(Bindings *bindings, const char *name, char *const *words);

/* Returns the names of the placeholders in `text`. */
GPtrArray *template_names(const char *text);

/* Fills in one word. Within it, a placeholder's words are joined by spaces. The caller frees it. */
char *template_fill(const char *word, const Bindings *bindings);

/* Fills in a command, in which a word that is a placeholder becomes all of that one's words. */
GStrv template_fill_command(char *const *words, const Bindings *bindings);
