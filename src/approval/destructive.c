#include "approval/destructive.h"

#include "approval/shell.h"

#include <string.h>

/* Before any "--". A letter can be grouped with others, and a name cut short. */
static bool has_option(const string_list *words, char letter, const char *name)
{
    for (size_t i = 1; i < words->count && strcmp(words->items[i], "--") != 0; i++) {
        const char *word = words->items[i];
        size_t length = strcspn(word, "=" COMPUTED_WORD);
        if (word[0] != '-')
            continue;
        if (word[1] == '-' ? length > 2 && strncmp(word, name, length) == 0
                           : letter && strchr(word, letter))
            return true;
    }
    return false;
}

/* "+REF" forces one update, and ":REF" deletes. */
static bool has_refspec(const string_list *words, char sign)
{
    VECTOR_EACH (word, words)
        if ((*word)[0] == sign && (*word)[1])
            return true;
    return false;
}

static const char *git_act(const char *subcommand, const string_list *words)
{
    if (strcmp(subcommand, "reset") == 0)
        return has_option(words, 0, "--hard") ? "git reset --hard" : NULL;
    bool forced = has_option(words, 'f', "--force");
    if (strcmp(subcommand, "clean") == 0)
        return forced && !has_option(words, 'n', "--dry-run") ? "a forced git clean" : NULL;
    if (strcmp(subcommand, "push") != 0)
        return NULL;
    if (forced || has_option(words, 0, "--force-with-lease") || has_option(words, 0, "--mirror") ||
        has_refspec(words, '+'))
        return "a forced push";
    if (has_option(words, 'd', "--delete") || has_option(words, 0, "--prune") ||
        has_refspec(words, ':'))
        return "a push that deletes";
    return NULL;
}

const char *destructive_act(const char *program, const string_list *words)
{
    if (strcmp(program, "rm") == 0)
        return has_option(words, 'f', "--force") ? "a forced rm" : NULL;
    return strcmp(program, "git") == 0 && words->count > 1 ? git_act(words->items[1], words) : NULL;
}
