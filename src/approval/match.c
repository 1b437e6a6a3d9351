#include "approval/match.h"

#include "base/path.h"

#include <string.h>

size_t match_word(const string_list *choices, const char *word)
{
    size_t count = 0;
    VECTOR_EACH (choice, choices)
        count += strcmp(*choice, word) == 0;
    return count;
}

size_t match_count(const struct prefix_rule *rule, const char *program, const string_list *words)
{
    size_t count =
        rule->pattern.count <= words->count ? match_word(rule->pattern.items, program) : 0;
    for (size_t i = 1; count > 0 && i < rule->pattern.count; i++)
        if (!match_word(&rule->pattern.items[i], words->items[i]))
            return 0;
    return count;
}

const string_list *match_paths_of(const struct rulebook *book, const char *name)
{
    for (size_t i = book->executables.count; i-- > 0;)
        if (strcmp(book->executables.items[i].name, name) == 0)
            return &book->executables.items[i].paths;
    return NULL;
}

const char *match_name_of(const struct rulebook *book, const char *folder, const char *program,
                          char path[PATH_MAX])
{
    if (!strchr(program, '/') || !path_tidy(path, folder, program))
        return NULL;
    const string_list *paths = match_paths_of(book, path_name(path));
    return !paths || match_word(paths, path) ? path_name(path) : NULL;
}
