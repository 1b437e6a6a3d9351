/* A policy is the arguments and the environment that stile is started with. */
#pragma once

#include "library/child.h"

#include <stile.h>

struct stile_policy {
    struct arena arena;
    const char *folder; /* absolute */
    string_list flags;
    string_list environment; /* the host's when the policy was made; ends with NULL */
};

/* Starts a `stile sandbox` command line, to which more options can be added. */
bool policy_describe(struct arena *arena, const stile_policy *policy, struct child_setup *setup);
