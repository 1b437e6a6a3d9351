/* What stile does with a project's layer before, during and after a run. */
#pragma once

#include "sandbox/resolve.h"

/* Opens the layer, and gives the rules its `direct` folder. Where the state folder is of no use,
 * the run gets one for itself alone. */
int layering_begin(struct arena *arena, const struct policy *policy, bool overlays,
                   struct resolved *resolved, struct layer_locks *locks, struct error *error);

/* Gives a policy that was resolved during the run what layering_begin gave the first. */
int layering_carry_over(struct arena *arena, const struct caches *caches, struct resolved *wider,
                        struct error *error);

/* Once the command has ended. */
void layering_end(struct arena *arena, const struct caches *caches, struct layer_locks *locks,
                  string_list *notices);
