#include "sandbox/seatbelt/draft.h"

#include "base/path.h"

#include <ctype.h>
#include <string.h>

/* The folders of users are there too, through firmlinks. */
#define DATA_VOLUME "/System/Volumes/Data"

enum {
    FOLDING_STEP = 16
};

const char *draft_parameter(struct draft *draft, const char *value)
{
    if (draft->failed)
        return "";
    if (value && strlen(value) > SEATBELT_STRING_LIMIT) {
        error_set(draft->error, "a path is too long for a Seatbelt profile: %.200s", value);
        error_advise(draft->error, "use a shorter one");
        draft->failed = true;
        return "";
    }
    const char *name = arena_printf(draft->arena, "P%zu", draft->parameters.count / 2);
    const char *copy = value ? arena_strdup(draft->arena, value) : NULL;
    const char *expression = name ? arena_printf(draft->arena, "(param \"%s\")", name) : NULL;
    if (expression && copy && VECTOR_PUSH(draft->arena, &draft->parameters, name) &&
        VECTOR_PUSH(draft->arena, &draft->parameters, copy))
        return expression;
    error_no_memory(draft->error);
    draft->failed = true;
    return "";
}

static void add_exactly(struct buffer *pattern, char character)
{
    buffer_printf(pattern, "%s%c", strchr(".[]()*+?{}|^$\\", character) ? "\\" : "", character);
}

const char *draft_pattern(struct draft *draft, const char *path, const char *rest)
{
    AUTO_BUFFER struct buffer pattern = {0};
    buffer_add_text(&pattern, "^");
    for (const char *next = path[1] ? path : ""; *next; next++)
        add_exactly(&pattern, *next);
    buffer_add_text(&pattern, rest);
    return draft_parameter(draft, pattern.failed ? NULL : pattern.bytes);
}

/* Case folding also takes the long s and the Kelvin sign for letters. */
static void add_folded(struct buffer *pattern, char character, bool thoroughly)
{
    int lower = tolower((unsigned char)character);
    if (lower < 'a' || lower > 'z')
        add_exactly(pattern, character);
    else if (thoroughly && (lower == 's' || lower == 'k'))
        buffer_printf(pattern, "([%c%c]|%s)", lower, toupper(lower),
                      lower == 's' ? "\xC5\xBF" : "\xE2\x84\xAA");
    else
        buffer_printf(pattern, "[%c%c]", lower, toupper(lower));
}

/* The kernel spells an existing folder as it is on disk. So where not all of a path can be folded,
 * its start is left as it is. */
const char *draft_spellings(struct draft *draft, const char *path, const char *rest)
{
    if (path_within(path, DATA_VOLUME) && *path_below(path, DATA_VOLUME))
        path += strlen(DATA_VOLUME);
    const char *name = path_name(path);
    for (const char *folded = path;; folded += FOLDING_STEP) {
        AUTO_BUFFER struct buffer pattern = {0};
        buffer_add_text(&pattern, "^(" DATA_VOLUME ")?");
        for (const char *next = path; *next; next++) {
            if (next < folded)
                add_exactly(&pattern, *next);
            else
                add_folded(&pattern, *next, next >= name);
        }
        buffer_add_text(&pattern, rest);
        if (pattern.length <= SEATBELT_STRING_LIMIT || strlen(folded) < 2 * (size_t)FOLDING_STEP)
            return draft_parameter(draft, pattern.failed ? NULL : pattern.bytes);
    }
}

void draft_pin_parents(struct draft *draft, const rule_set *rules, const char *path,
                       rule_set *pinned)
{
    char parent[PATH_MAX];
    path_copy(parent, path);
    while (!draft->failed && path_to_parent(parent) && parent[1])
        if (decision_allows_changes(rules_decide(rules, parent)))
            draft->failed =
                rules_add(draft->arena, pinned, (struct rule){.path = parent}, draft->error) < 0;
}
