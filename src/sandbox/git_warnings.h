#pragma once

#include "sandbox/resolve.h"

/* Adds a notice for each file that a run under --allow-git has changed after `since_ns`, such that
 * the user's own git could run a program. */
void git_warn(struct arena *arena, const char *state, const struct resolved *resolved,
              long long since_ns, string_list *notices);
