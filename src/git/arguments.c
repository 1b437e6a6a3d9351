#include "git/arguments.h"

#include "base/path.h"
#include "base/words.h"

#include <string.h>

const char *git_subcommand(const char *arguments, size_t length)
{
    bool is_value = false;
    if (strcmp(path_name(arguments), "git") != 0)
        return "";
    for (size_t at = strlen(arguments) + 1; at < length; at += strlen(arguments + at) + 1) {
        const char *word = arguments + at;
        if (!is_value && word[0] != '-')
            return word;
        is_value = !is_value && words_contain("-C -c --git-dir --work-tree --namespace", word);
    }
    return "";
}
