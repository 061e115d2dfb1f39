/* Parses a subcommand's words. */
#include "harness/options/invocation.h"
#include "harness/base/error.h"

#include <string.h>

/* GLib cannot read a value that touches its flag, as in -DN=100, so the two are parted. */
static void split_words(Invocation *invocation)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    char **word = invocation->words;

    for (; *word != NULL && !g_str_equal(*word, "--"); word++) {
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

/* GLib has no list of a context's flags, but its help text has. */
static bool fail_unknown_flag(const Invocation *invocation, const char *word, GError **error)
{
    g_autofree char *help = g_option_context_get_help(invocation->context, FALSE, NULL);
    g_autoptr(GRegex) flag = g_regex_new("^  (?:-., )?(--[-\\w]+)", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    g_autoptr(GMatchInfo) match = NULL;

    for (g_regex_match(flag, help, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_ptr_array_add(known, g_match_info_fetch(match, 1));
    }
    return harness_fail_unknown(error, "option", name, known);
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
            return fail_unknown_flag(invocation, *word, error);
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
