/* Models that are offered no patch tool write the patch as a here-document. */
#include "patch/patch.h"

#include <regex.h>
#include <string.h>

enum {
    PART_FOLDER = 2,
    PART_DELIMITER = 3,
    PART_COUNT,
    FIRST_LINE_LIMIT = 8192,
};

static const char first_line_pattern[] =
    "^(cd +('[^']+'|\"[^\"$`\\]+\"|[[:alnum:]_./][[:alnum:]_./@+-]*) *&& *)?"
    "apply_?patch *<< *('[[:alnum:]_]+'|\"[[:alnum:]_]+\"|[[:alnum:]_]+) *\r?$";

static const char *unquote(struct arena *arena, const char *line, regmatch_t part)
{
    regoff_t quote = strchr("'\"", line[part.rm_so]) ? 1 : 0;
    return arena_strndup(arena, line + part.rm_so + quote,
                         (size_t)(part.rm_eo - part.rm_so - 2 * quote));
}

static bool split_first_line(const char *line, regmatch_t parts[PART_COUNT])
{
    regex_t pattern;
    if (regcomp(&pattern, first_line_pattern, REG_EXTENDED) != 0)
        return false;
    bool matches = regexec(&pattern, line, PART_COUNT, parts, 0) == 0;
    regfree(&pattern);
    return matches;
}

const char *patch_in_script(struct arena *arena, const char *script, const char **folder)
{
    script += strspn(script, " \t\r\n");
    const char *body = strchr(script, '\n');
    if (!body || body - script > FIRST_LINE_LIMIT)
        return NULL;
    const char *line = arena_strndup(arena, script, (size_t)(body++ - script));
    regmatch_t parts[PART_COUNT];
    if (!line || !strstr(line, "patch") || !split_first_line(line, parts))
        return NULL;
    const char *delimiter = unquote(arena, line, parts[PART_DELIMITER]);
    bool moves = parts[PART_FOLDER].rm_so >= 0;
    *folder = moves ? unquote(arena, line, parts[PART_FOLDER]) : NULL;
    if (!delimiter || (moves && !*folder))
        return NULL;
    size_t length = strlen(delimiter);
    for (const char *end = body - 1; end; end = strchr(end + 1, '\n')) {
        if (strncmp(end + 1, delimiter, length) != 0)
            continue;
        const char *rest = end + 1 + length;
        if (!rest[strspn(rest, " \t\r\n")])
            return arena_strndup(arena, body, (size_t)(end + 1 - body));
        if (*rest == '\n')
            return NULL;
    }
    return NULL;
}
