/* Parses a subcommand's words. */
#include "harness/options/invocation.h"
#include "harness/base/error.h"

#include <string.h>

/* GLib gives a flag one value, so each file gets a --program of its own, after an empty one. */
static char **add_program(GStrvBuilder *words, char **word)
{
    g_strv_builder_add(words, "--program=");
    if (strchr(*word, '=') != NULL) {
        g_strv_builder_add(words, *word);
    }
    for (; word[1] != NULL && *word[1] != '-'; word++) {
        g_strv_builder_add_many(words, "--program", word[1], NULL);
    }
    return word;
}

/* GLib cannot read a value that touches its flag, as in -DN=100, so the two are parted. */
static void split_words(Invocation *invocation)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    char **word = invocation->words;

    for (; *word != NULL && !g_str_equal(*word, "--"); word++) {
        if (g_str_equal(*word, "--program") || g_str_has_prefix(*word, "--program=")) {
            word = add_program(words, word);
            continue;
        }
        /* Their values may look like flags. */
        if (word[1] != NULL &&
            g_strv_contains(
                (const char *[]){ "--arguments", "--cflags", "--ignore", "--time", NULL }, *word)) {
            g_autofree char *joined = g_strconcat(word[0], "=", word[1], NULL);

            g_strv_builder_add(words, joined);
            word++;
            continue;
        }
        bool is_joined = (*word)[0] == '-' && strlen(*word) > 2 && strchr("IDLlo", (*word)[1]);
        g_autofree char *start = g_strndup(*word, is_joined ? 2 : strlen(*word));

        g_strv_builder_add(words, start);
        if (is_joined) {
            g_strv_builder_add(words, *word + 2);
        }
    }
    invocation->rest = g_strdupv(*word != NULL ? word + 1 : word);
    g_strfreev(invocation->words);
    invocation->words = g_strv_builder_end(words);
}

void invocation_add_flags(Invocation *invocation, const GOptionEntry *entries)
{
    g_option_context_add_main_entries(invocation->context, entries, NULL);
    for (; entries->long_name != NULL; entries++) {
        g_ptr_array_add(invocation->flags, g_strconcat("--", entries->long_name, NULL));
    }
}

bool invocation_parse(Invocation *invocation, guint least, guint most, GError **error)
{
    split_words(invocation);
    g_option_context_set_ignore_unknown_options(invocation->context, TRUE);
    if (!g_option_context_parse_strv(invocation->context, &invocation->words, error)) {
        return false;
    }
    g_auto(GStrv) parsed = invocation->words;
    invocation->words = g_strdupv(parsed + 1);
    for (char **word = invocation->words; *word != NULL; word++) {
        if (**word == '-') {
            g_autofree char *name = g_strndup(*word, strcspn(*word, "="));

            return harness_fail_unknown(error, "option", name, invocation->flags);
        }
    }
    guint count = g_strv_length(invocation->words);
    if (count > most) {
        return harness_fail(error, "unexpected '%s'; see '%s --help'", invocation->words[most],
                            g_get_prgname());
    }
    return count >= least ||
           harness_fail(error, "an operand is missing; see '%s --help'", g_get_prgname());
}

void invocation_describe(Invocation *invocation, const char *section)
{
    g_autofree char *text =
        g_strjoin("\n", section, g_option_context_get_description(invocation->context), NULL);

    g_option_context_set_description(invocation->context, text);
}
