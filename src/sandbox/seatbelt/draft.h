/* A profile that is being written. After a failure it takes no more, so one check will do.
 *
 * The last rule that matches wins, but one on a specific operation outranks one on a wildcard.
 * So the rules that undo each other name the same operations. */
#pragma once

#include "base/buffer.h"
#include "policy/rules.h"

enum {
    SEATBELT_STRING_LIMIT = 1023
};

struct draft {
    struct arena *arena;
    struct error *error;
    struct buffer text;
    string_list parameters;
    bool failed;
};

#define DRAFT(draft, ...) buffer_printf(&(draft)->text, __VA_ARGS__)

/* Returns the expression that stands for `value`, which is NULL if memory has run out. */
const char *draft_parameter(struct draft *draft, const char *value);

/* The same for a regular expression: `path` from its start, followed by the expression `rest`. */
const char *draft_pattern(struct draft *draft, const char *path, const char *rest);

/* The same in every spelling that a volume may take for the path. */
const char *draft_spellings(struct draft *draft, const char *path, const char *rest);

/* Keeps the folders above `path` from being moved away, and others from being moved there. */
void draft_pin_parents(struct draft *draft, const rule_set *rules, const char *path,
                       rule_set *pinned);

/* Origins by which rules are told apart. */
extern const char missing_secret_origin[], future_root_origin[];

/* What rules_decide says of every path. */
void draft_files(struct draft *draft, const rule_set *rules);

/* The denials that no later rule may undo. */
void draft_pins(struct draft *draft, const rule_set *rules, rule_set *pinned);
