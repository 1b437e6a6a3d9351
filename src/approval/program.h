/* Which file a command's first word runs, and whether a sandboxed command has a say in that. */
#pragma once

#include "policy/policy.h"
#include "sandbox/follow.h"

struct finder {
    struct follower follower;
    const struct policy *policy;
    string_list roots; /* the writable ones, canonical */
};

int finder_open(struct arena *arena, const struct policy *policy, struct finder *finder,
                struct error *error);

struct program {
    const char *path; /* absolute, with its symlinks; NULL if there is no such program */
    /* No command could have written it or a symlink on the way, or can put one before it. */
    bool is_fixed;
};

struct program finder_locate(struct finder *finder, const char *folder, const char *word);

/* Whether the same holds for all the code that the environment has the loader or bash bring in. */
bool finder_loads_fixed_code(struct finder *finder);
