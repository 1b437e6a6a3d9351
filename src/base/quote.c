#include "base/quote.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/words.h"

#include <string.h>

const char *shell_quote(struct arena *arena, const char *text)
{
    if (text[0] && word_is_plain(text, "./@+,:="))
        return text;
    char *quoted = arena_alloc(arena, strlen(text) * strlen("'\\''") + sizeof "$''");
    if (!quoted)
        return NULL;
    bool in_octal = escape_is_needed(text);
    char *end = stpcpy(quoted, in_octal ? "$'" : "'");
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        if (in_octal && (*next < ' ' || *next > '~' || strchr("'\\!", *next)))
            end += sprintf(end, "\\%03o", *next);
        else
            end = *next == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, next, 1);
    }
    *end = '\'';
    return quoted;
}

const char *shell_join(struct arena *arena, const string_list *words, const char *home)
{
    const char *text = "";
    VECTOR_EACH (each, words) {
        const char *below = path_below_home(*each, home);
        const char *word = shell_quote(arena, below ? below : *each);
        if (!word || !text)
            return NULL;
        text = arena_printf(arena, "%s%s%s%s", text, text[0] ? " " : "", below ? "~/" : "", word);
    }
    return text;
}
