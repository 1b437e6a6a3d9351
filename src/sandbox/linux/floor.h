/* Builds the plan's Landlock rule set, in the finished view. */
#pragma once

#include "sandbox/linux/descriptors.h"
#include "sandbox/linux/plan.h"

/* `stage` is -1 if there are no walls. Returns the rule set's descriptor, or -1. */
int floor_build(const struct floor *floor, const inherited_list *inherited, int stage,
                struct error *error);

/* Confines the calling thread. Sets errno. */
int floor_enter(int rule_set_fd);

/* Lets the calling thread make sockets only in and below `folder`. Sets errno. */
int floor_keep_sockets_in(int folder);
