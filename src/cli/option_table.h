/* Every option, for the parser and the help. */
#pragma once

#include "cli/commands.h"

enum option_kind {
    OPTION_SWITCH,   /* bool */
    OPTION_TEXT,     /* const char *; the last one given counts */
    OPTION_LIST,     /* string_list */
    OPTION_DURATION, /* long long, in milliseconds */
};

/* In the order of GROUP_NAMES. As in Codex, any subcommand accepts all but the first, so that one
 * alias can hold them. */
enum option_group {
    GROUP_OWN,
    GROUP_BOUNDARY,
    GROUP_AGENT,
    GROUP_SETTINGS,
    GROUP_UNLISTED,
};

#define GROUP_NAMES "own boundary agent settings unlisted"

#define APPROVAL_CHOICES "on-request never"
#define WHEN_CHOICES "auto always never"

struct option {
    const char *names; /* words: perhaps a letter, and then the name */
    const char *argument;
    enum option_kind kind;
    enum option_group group;
    size_t offset;       /* in struct options */
    const char *summary; /* NULL leaves it out of the help */
};

/* One with no names ends it. */
extern const struct option option_table[];

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a name
#define OPTION_EACH(each) for (const struct option *each = option_table; each->names; each++)

/* As in "--sandbox". */
const char *option_name(const struct option *option);

/* Whether the command's `switches` have its name or its group. */
bool option_belongs_to(const struct option *option, const struct command *command);
