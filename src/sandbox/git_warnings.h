#pragma once

#include "sandbox/resolve.h"

/* Adds the folders of the submodules that are staged in each index which --allow-git opens in
 * `resolved`, and did not in `before`, which may be NULL. */
void git_list_staged(struct arena *arena, const struct resolved *resolved,
                     const struct resolved *before, string_list *staged);

/* Adds a notice for each file that a run under --allow-git has changed after `since_ns`, such that
 * the user's own git could do harm, and evicts a forged index. `staged` is from before the run. */
void git_warn(struct arena *arena, const char *state, const struct resolved *resolved,
              long long since_ns, string_list *staged, string_list *notices);
