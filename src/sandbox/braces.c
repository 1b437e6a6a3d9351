#include "sandbox/braces.h"

#include <limits.h>
#include <string.h>

/* What follows the escape, class or plain byte at `text`. */
static const char *after_token(const char *text)
{
    if (text[0] == '\\' && text[1])
        return text + 2;
    if (text[0] != '[')
        return text + 1;
    const char *end = text + 1;
    end += *end == '!' || *end == '^';
    end += *end == ']';
    while (*end && *end != ']' && *end != '/')
        end += end[0] == '\\' && end[1] ? 2 : 1;
    return *end == ']' ? end + 1 : text + 1;
}

/* The first of `wanted` that is outside any group that opens in `text`, or the final NUL. */
static const char *find_outer(const char *text, const char *wanted)
{
    size_t depth = 0;
    for (; *text && (depth > 0 || !strchr(wanted, *text)); text = after_token(text)) {
        if (*text == '{')
            depth++;
        else if (*text == '}' && depth > 0)
            depth--;
    }
    return text;
}

static int split_group(struct arena *arena, const char *pattern, const char *open,
                       string_list *pending, struct error *error)
{
    const char *close = find_outer(open + 1, "}");
    /* Programs disagree on whether {a} means a or itself, and a wrong guess denies nothing. */
    if (!*close || find_outer(open + 1, ",}") == close)
        return error_set(error, "a { has no %s; write {a,b} for a choice, or \\{ for a brace",
                         *close ? "comma" : "closing }");
    for (const char *start = open + 1; start <= close;) {
        const char *end = find_outer(start, ",}");
        const char *choice = arena_printf(arena, "%.*s%.*s%s", (int)(open - pattern), pattern,
                                          (int)(end - start), start, close + 1);
        if (!choice || !VECTOR_PUSH(arena, pending, choice))
            return error_no_memory(error);
        start = end + 1;
    }
    return 0;
}

int braces_expand(struct arena *arena, const char *pattern, string_list *patterns,
                  struct error *error)
{
    if (strlen(pattern) >= PATH_MAX)
        return error_set(error, "it is longer than %d bytes; shorten it", PATH_MAX - 1);
    string_list pending = {0};
    if (!VECTOR_PUSH(arena, &pending, pattern))
        return error_no_memory(error);
    for (size_t finished = 0; pending.count > 0;) {
        if (finished + pending.count > BRACES_LIMIT)
            return error_set(error, "its braces give more than %d patterns; use * for some of them",
                             BRACES_LIMIT);
        const char *next = pending.items[--pending.count];
        const char *open = find_outer(next, "{");
        if (*open && split_group(arena, next, open, &pending, error) < 0)
            return -1;
        if (!*open && !VECTOR_PUSH(arena, patterns, next))
            return error_no_memory(error);
        finished += !*open;
    }
    return 0;
}
