#include "seatbelt.h"

#include "support.h"

#include "base/path.h"
#include "base/words.h"

#include <ctype.h>
#include <regex.h>

struct form {
    const char *text; /* of a word or a string; NULL for a list */
    bool is_string;
    struct form *first, *next;
    regex_t *compiled;
};

static VECTOR(regex_t *) expressions;

void seatbelt_forget(void)
{
    VECTOR_EACH (expression, &expressions)
        regfree(*expression);
    memset(&expressions, 0, sizeof expressions);
}

static bool is(const char *text, const char *other)
{
    return text && strcmp(text, other) == 0;
}

static bool starts_with(const char *text, const char *start)
{
    return text && strncmp(text, start, strlen(start)) == 0;
}

/* Turns (param NAME) and (string-append ...) into the strings that they stand for. */
static void reduce(const struct profile *profile, struct form *list)
{
    if (is(list->first->text, "param")) {
        for (const char **pair = profile->parameters.items; *pair; pair += 2)
            if (is(pair[0], list->first->next->text))
                list->text = pair[1];
    } else if (is(list->first->text, "string-append")) {
        list->text = "";
        for (const struct form *part = list->first->next; part; part = part->next)
            list->text = TEXT("%s%s", list->text, part->text);
    } else {
        return;
    }
    assert_non_null(list->text);
    assert_true(strlen(list->text) < 1025);
    list->is_string = true;
}

static struct form *parse_forms(const struct profile *profile, const char **rest)
{
    struct form *first = NULL;
    for (struct form **last = &first;; last = &(*last)->next) {
        while (isspace((unsigned char)**rest) || **rest == ';')
            *rest += **rest == ';' ? strcspn(*rest, "\n") : 1;
        if (!**rest || **rest == ')')
            return first;
        struct form *form = *last = arena_alloc(&fixture.arena, sizeof *form);
        if (**rest == '(') {
            (*rest)++;
            form->first = parse_forms(profile, rest);
            assert_int_equal(*(*rest)++, ')');
            reduce(profile, form);
            continue;
        }
        form->is_string = **rest == '"';
        *rest += form->is_string;
        size_t length = strcspn(*rest, form->is_string ? "\"\\" : " \n()");
        form->text = arena_strndup(&fixture.arena, *rest, length);
        *rest += length;
        if (form->is_string)
            assert_int_equal(*(*rest)++, '"');
    }
}

const struct form *seatbelt_parse(const struct profile *profile)
{
    const char *rest = profile->text;
    const struct form *version = parse_forms(profile, &rest);
    assert_string_equal(rest, "");
    assert_true(version && is(version->first->text, "version"));
    return version->next;
}

static bool matches_expression(struct form *pattern, const char *path)
{
    if (!pattern->compiled) {
        pattern->compiled = arena_alloc(&fixture.arena, sizeof(regex_t));
        assert_int_equal(regcomp(pattern->compiled, pattern->text, REG_EXTENDED | REG_NOSUB), 0);
        assert_true(VECTOR_PUSH(&fixture.arena, &expressions, pattern->compiled));
    }
    return path && regexec(pattern->compiled, path, 0, NULL, 0) == 0;
}

static bool matches(const struct form *filter, const struct act *act);

static bool matches_address(const struct form *filter, const struct act *act)
{
    const char *protocol = filter->first->next->text;
    const struct form *place = filter->first->next->next;
    bool is_unix = is(act->protocol, "unix-socket");
    if (!is(act->side, filter->first->text))
        return false;
    if (is(protocol, "unix-socket"))
        return is_unix && matches(place, act);
    assert_true(is(place->text, "*:*") || starts_with(place->text, "localhost:"));
    return (is(protocol, "ip") ? !is_unix : is(protocol, act->protocol)) &&
           (is(place->text, "*:*") || is(place->text, act->address));
}

static bool matches_argument(const char *kind, struct form *argument, const struct act *act)
{
    if (words_contain("require-any require-all", kind))
        return matches(argument, act);
    if (is(kind, "require-not"))
        return !matches(argument, act);
    if (is(kind, "literal"))
        return is(act->path, argument->text);
    if (is(kind, "subpath"))
        return act->path && path_within(act->path, argument->text);
    if (is(kind, "regex"))
        return matches_expression(argument, act->path);
    if (is(kind, "vnode-type"))
        return is(act->type, argument->text);
    if (words_contain("sysctl-name-prefix ipc-posix-name-prefix xpc-service-name-prefix", kind))
        return starts_with(act->name, argument->text) && !starts_with(kind, "xpc");
    if (!words_contain("global-name sysctl-name target extension ioctl-command fcntl-command "
                       "socket-domain socket-protocol iokit-registry-entry-class",
                       kind))
        fail_msg("unknown filter %s", kind);
    return is(act->name, argument->text);
}

static bool matches(const struct form *filter, const struct act *act)
{
    const char *kind = filter->first->text;
    if (is(kind, "local") || is(kind, "remote"))
        return matches_address(filter, act);
    bool needs_all = is(kind, "require-all");
    assert_non_null(filter->first->next);
    for (struct form *argument = filter->first->next; argument; argument = argument->next)
        if (matches_argument(kind, argument, act) != needs_all)
            return !needs_all;
    return needs_all;
}

/* 0 if the word is not about the operation; the more specific, the higher. */
static int rank_of(const char *word, const char *operation)
{
    size_t stem = strcspn(word, "*");
    if (is(word, "default"))
        /* These go on working under (deny default). */
        return words_contain("file-link file-clone system-fcntl", operation) ? 0 : 1;
    if (word[stem])
        return strncmp(word, operation, stem) == 0 ? 2 : 0;
    return is(word, operation) ? 3 : 0;
}

bool seatbelt_allows(const struct form *rules, struct act act)
{
    bool allowed = true;
    int best = 1;
    for (const struct form *rule = rules; rule; rule = rule->next) {
        assert_true(words_contain("allow deny", rule->first->text));
        const struct form *part = rule->first->next;
        int rank = 0;
        for (; part && part->text; part = part->next) {
            int own = rank_of(part->text, act.operation);
            rank = own > rank ? own : rank;
        }
        bool applies = !part;
        for (; rank >= best && part && !applies; part = part->next)
            applies = matches(part, &act);
        if (rank >= best && applies) {
            best = rank;
            allowed = is(rule->first->text, "allow");
        }
    }
    return allowed;
}
