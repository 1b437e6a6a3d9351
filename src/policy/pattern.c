#include "policy/pattern.h"

#include <string.h>

bool glob_is_pattern(const char *path)
{
    return strpbrk(path, "*?[") || strchr(strchrnul(strchrnul(path, '{'), ','), '}');
}

char *glob_escape(struct arena *arena, const char *path)
{
    char *escaped = arena_alloc(arena, 2 * strlen(path) + 1);
    for (char *end = escaped; end && *path; path++) {
        if (strchr("*?[]{},\\", *path))
            *end++ = '\\';
        *end++ = *path;
    }
    return escaped;
}
