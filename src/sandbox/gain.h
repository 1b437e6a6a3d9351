/* Sees to it that a running command gains a step, and nothing else. */
#pragma once

#include "sandbox/resolve.h"

/* Fails unless each path that `wider_rules` opens beyond `rules` is spelled out, with no symlink,
 * by an entry that `policy` lacks. */
int gain_check(const struct policy *policy, const rule_set *rules, const struct policy *wider,
               const rule_set *wider_rules, struct error *error);
