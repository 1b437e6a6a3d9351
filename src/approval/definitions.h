/* The three functions that a `.rules` file can call. */
#pragma once

#include "approval/rulebook.h"

enum term_kind {
    TERM_STRING,
    TERM_LIST,
    TERM_TUPLE,
};

struct term {
    enum term_kind kind;
    const char *string;
    VECTOR(struct term *) items;
};

enum {
    PARAMETER_LIMIT = 5
};

/* A rule's `match` or `not_match`. A later host_executable bears on it, so it is tried last. */
struct example {
    size_t rule;   /* its place in the book */
    size_t number; /* in its list, from 1 */
    string_list words;
    bool matches;
};

struct definitions {
    struct arena *arena;
    struct rulebook *book;
    struct error *error;
    const char *origin; /* of the current call */
    VECTOR(struct example) examples;
};

struct function {
    const char *name;
    const char *parameters; /* words */
    size_t required;        /* how many of the first */
    /* An argument that was not given is NULL. */
    int (*call)(struct definitions *definitions, const struct term *const *arguments);
};

#define FUNCTION_NAMES "prefix_rule host_executable network_rule"

/* NULL if there is none. */
const struct function *function_named(const char *name);

/* An error starts with the rule's origin. */
int definitions_try_examples(const struct definitions *definitions);
