/* Finds what a profile can't keep a command from doing under --allow-git: a rule does not see into
 * a folder that is moved, and can't tell the removal of HEAD from its replacement. */
#pragma once

#include "policy/rules.h"

/* Adds a notice for each git folder that has lost its HEAD, or has a symlink among its data. */
void git_audit(struct arena *arena, const rule_set *rules, string_list *notices);
