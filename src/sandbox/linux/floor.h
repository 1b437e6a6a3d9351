/* Builds the plan's Landlock rule set, in the finished view. */
#pragma once

#include "sandbox/linux/descriptors.h"
#include "sandbox/linux/plan.h"

/* Returns the rule set's descriptor, or -1. */
int floor_build(const struct floor *floor, const inherited_list *inherited, int stage,
                struct error *error);

/* Confines the calling thread. Sets errno. */
int floor_enter(int rule_set_fd);
